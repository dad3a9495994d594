"""Walks through a test as its runner would, with symbols for values: helpers are entered and tables unrolled."""

from collections.abc import Iterator

from interlock.languages.testing.assertions import chain, is_handle, of_type, read_assertion
from interlock.languages.testing.evaluator import Evaluator, Frame, Library
from interlock.languages.testing.outline import Declaration
from interlock.languages.testing.values import held, rows_of, truth_of
from interlock.languages.testing.vocabulary import is_among
from interlock.model.terms import FALSE, NOTHING, TRUE, Term, block, name, operator, raised, sequence
from interlock.model.tests import Claim, Hindrance, Test

_MOST_CHECKS = 5_000
"""Past this, tables are no longer unrolled."""


def read_test(declaration: Declaration, library: Library) -> Test:
    run = Interpreter(Frame(declaration.scope), library)
    program = run.dialect.program(declaration, run.expand)
    program.line, program.source = declaration.line, declaration.title
    run.execute(program)
    record = run.record
    made = [check for check in record.checks if check.can_fail or check.hindrances[0].kind == "skip"]
    if not made:
        record.check_that_it_runs(program, declaration.path)
    asserts = bool(made) or any(is_handle(each) for step in record.steps for each in step.arguments)
    place = declaration.path, declaration.names, declaration.line, declaration.text
    return Test(*place, tuple(record.checks), asserts, tuple(record.steps), tuple(record.unused.values()))


class Interpreter(Evaluator):
    """Each statement's method gives the way in which it leaves the block (`return`, `break`…), if it surely does."""

    def execute(self, statement: Term) -> str:
        handler = getattr(self, f"_run_{statement.kind}", self._run_expression)
        leaves: str = handler(statement, *statement.parts)
        return leaves

    def _run_block(self, _: Term, *statements: Term) -> str:
        with self.record.within(self.record.now):
            for statement in statements:
                if leaves := self.execute(statement):
                    return leaves
                if guard := self._early_exit(statement):
                    self.record.now = self.record.hindered(guard)
        return ""

    def _early_exit(self, statement: Term) -> Hindrance | None:
        """After `if x: return`, the rest of the block depends on `x`."""
        if statement.kind != "if":
            return None
        then = list(_statements(statement.parts[1]))
        if not then or then[-1].kind != "leave" or then[-1].name == "yield" or any(map(self._reports, then)):
            return None
        return self.hindrance("guard", statement)

    def _run_expression(self, statement: Term, *_: Term) -> str:
        if statement.kind == "function":
            return self._run_bind(statement, NOTHING, statement)
        if self._fails(statement):
            self._fail(statement)
            return ""
        is_loose = any(link.name in self.dialect.promises for link in chain(statement))
        with self.record.within(self.record.hindered(*[self.hindrance("unawaited", statement)] * is_loose)):
            self.perform(statement)
        return ""

    def _run_bind(self, statement: Term, pattern: Term, written: Term) -> str:
        if written.kind == "function" and pattern.kind == "name" and len(written.parts) == 2:
            self.frame.variables[pattern.name] = written  # it runs when it is called or handed over
            return ""
        if pattern == name("_") and written.kind == "name":
            return ""  # this only quiets the compiler
        checks = len(self.record.checks)
        with self.record.within(self.record.now._replace(prepares=self.record.now.prepares or _is_call(written))):
            value = self.assertion(written) or self.evaluate(written)
        if written == TRUE and self.record.now.caught:
            value = self.record.now.caught  # `catch (E e) { threw = true; }`
        if pattern.kind in ("member", "item"):
            self.assign(pattern, value, statement)
            return ""
        if _is_call(written) or written.name == "class":
            self.record.step(value, for_value=True)
        if _is_call(written) and value.kind != "raised" and len(self.record.checks) == checks:
            self._await_use(pattern, statement)
        self.bind(pattern, held(value) if written.is_fixed else value)
        return ""

    def _await_use(self, pattern: Term, statement: Term) -> None:
        is_checked = statement.name == "typed" or statement.parts[1].title in ("unwrap", "expect")
        if self.is_in_test_itself and pattern.kind == "name" and pattern.name != "_" and not is_checked:
            self.record.unused[pattern.name] = statement

    def _run_if(self, statement: Term, written: Term, then: Term, otherwise: Term) -> str:
        condition = self.evaluate(written)
        truth = truth_of(condition)
        for failing, passing, negated in ((then, otherwise, True), (otherwise, then, False)):
            if any(map(self._fails, _statements(failing))):
                header = Term("if", "", [written], statement)
                header.source = statement.source.partition("\n")[0].removesuffix("{").strip()
                self.claim(Claim("truthy", condition, negated=negated), header, is_constant=truth == (not negated))
                return self.execute(passing)
        if truth is not None:
            return self.execute(then if truth else otherwise)
        before = dict(self.frame.variables)
        for branch, holds in ((then, condition), (otherwise, operator("not", condition))):
            with self.record.within(self.record.hindered(self.hindrance("guard", statement, holds))):
                self.execute(branch)
        self.blur(before)
        return ""

    def _run_each(self, statement: Term, pattern: Term, written: Term, body: Term) -> str:
        table = self.evaluate(written)
        rows = rows_of(table)
        if rows is None or len(self.record.checks) + len(rows) > _MOST_CHECKS:
            before = dict(self.frame.variables)
            self.bind(pattern, Term("other", "element", [table]))
            self.execute(body)
            self.blur(before)
            return ""
        for row in rows:
            with self.record.case(row):
                self.bind(pattern, row)
                self.fixtures.clear()
                leaves = self.execute(body)
            if leaves in ("return", "break") and statement.name != "cases":
                return leaves if leaves == "return" else ""
        return ""

    def _run_try(self, statement: Term, body: Term, otherwise: Term, *catches: Term) -> str:
        actions, start = list(_statements(body)), len(self.record.steps)
        expects_error = bool(catches) and any(map(self._fails, [*actions[-1:], *_statements(otherwise)]))
        swallows = [self.hindrance("swallowed", catch) for catch in catches if self._swallows(catch)]
        with self.record.within(self.record.hindered(*swallows * (not expects_error))):
            leaves = self.execute(block(*(action for action in actions if not self._fails(action))))
        error = raised(self.record.last_step(start))
        for catch in catches:
            types, pattern, handler = catch.parts
            if expects_error or self.counts_assertions:
                self.claim(of_type(error, self.evaluate(types)), catch)
            self.bind(pattern, error)
            with self.record.within(self.record.now._replace(caught=error)):
                self.execute(handler)
        return "" if expects_error else self.execute(otherwise) or ("" if catches else leaves)

    def _swallows(self, catch: Term) -> bool:
        types, _, handler = catch.parts
        is_caught = types is NOTHING or any(each.title in self.dialect.catches_failure for each in types.walk())
        return is_caught and not any(each.kind == "throw" or self._reports(each) for each in handler.walk())

    def _run_with(self, _: Term, manager: Term, pattern: Term, body: Term) -> str:
        start = len(self.record.steps)
        claims = read_assertion(self.expand_callee(manager), self.dialect) if manager.kind == "call" else None
        if claims:
            with self.record.within(self.expecting(claims, manager)):
                self.execute(body)
            action = self.record.last_step(start)
            for claim in claims:
                subject = raised(action) if claim.subject == raised(NOTHING) else action
                self.claim(claim._replace(subject=subject, expected=self.evaluate(claim.expected)), manager)
            self.bind(pattern, raised(action))
            return ""
        self.bind(pattern, self.perform(manager))
        suppressed = Term("catch", "", [sequence(manager.arguments), NOTHING, NOTHING], manager)
        swallows = manager.title == "suppress" and self._swallows(suppressed)
        with self.record.within(self.record.hindered(*[self.hindrance("swallowed", manager)] * swallows)):
            return self.execute(body)

    def _run_leave(self, statement: Term, *values: Term) -> str:
        for value in values:
            if self._fails(value):
                self._fail(value)
            elif value is not NOTHING:
                self.frame.results.append(self.perform(value))
        return "" if statement.name == "yield" else statement.name

    def _run_throw(self, statement: Term, *values: Term) -> str:
        if self._fails(statement):
            self._fail(statement)
        elif values and is_among(name(values[0].title), self.dialect.skips):
            self.skip(statement)
        else:
            self.record.step(statement)
        return ""

    def _run_skip(self, statement: Term, condition: Term) -> str:
        self.skip(statement, self.evaluate(condition))
        return ""

    def _fails(self, statement: Term) -> bool:
        """Whether to reach it is to fail the test."""
        if statement.kind == "throw":
            error = statement.parts[0].title if statement.parts else ""
            is_rethrown = self.record.now.caught is not None and "Assertion" not in error
            is_failure = "Assertion" in error or not (self.record.now.in_callback or is_rethrown)
            return is_failure and error not in self.dialect.skips
        if statement.kind != "call":
            return False
        is_refuted = statement.title in ("assert", "assertTrue") and statement.arguments[:1] == [FALSE]
        return is_refuted or is_among(statement.parts[0], self.dialect.fails)

    def _reports(self, statement: Term) -> bool:
        if statement.kind != "call":
            return self._fails(statement)
        return self._fails(statement) or bool(read_assertion(statement, self.dialect))

    def _fail(self, statement: Term) -> None:
        caught = self.record.now.caught
        self.claim(Claim("runs", caught.parts[0]) if caught else Claim("never", NOTHING), statement)


def _statements(body: Term) -> Iterator[Term]:
    if body.kind != "block":
        yield body
    for statement in body.parts if body.kind == "block" else ():
        yield from _statements(statement)


def _is_call(written: Term) -> bool:
    return written.kind == "call" or (written.kind == "await" and _is_call(written.parts[0]))
