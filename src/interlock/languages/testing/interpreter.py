"""Walks through a test as its runner would, with symbols for values: helpers are entered and tables unrolled."""

from collections.abc import Iterator
from contextlib import ExitStack

from interlock.languages.testing.assertions import chain, is_handle, of_type, read_assertion
from interlock.languages.testing.conditions import settle
from interlock.languages.testing.environment import Environment, Library
from interlock.languages.testing.evaluator import Evaluator
from interlock.languages.testing.mocks import Target
from interlock.languages.testing.outline import Declaration
from interlock.languages.testing.recorder import Recorder
from interlock.languages.testing.values import as_record, element_of, held, rows_of, truth_of, unnarrowed
from interlock.languages.testing.vocabulary import (
    ANY_ERROR,
    PLAIN_ASSERTIONS,
    STAND_INS,
    SUPPRESSORS,
    UNWRAPPERS,
    is_among,
)
from interlock.model.terms import (
    FALSE,
    NOTHING,
    NULL,
    STATEMENTS,
    TRUE,
    Term,
    block,
    name,
    number,
    operator,
    raised,
    sequence,
)
from interlock.model.tests import Claim, Test


def read_test(declaration: Declaration, library: Library) -> Test:
    environment = Environment(declaration.scope, library)
    record = Recorder(environment)
    program = environment.dialect.program(declaration, environment.expand)
    program.line, program.source = declaration.line, declaration.title
    Interpreter(environment, record).execute(program)
    asserts = any(check.can_fail or check.is_skipped for check in record.checks)
    if not asserts:
        record.check_that_it_runs(program)
    return Test(
        declaration.path,
        declaration.names,
        declaration.line,
        declaration.text,
        tuple(record.checks),
        asserts or any(is_handle(argument) for step in record.steps for argument in step.arguments),
        tuple(record.steps),
        tuple(record.unused.values()),
    )


class Interpreter:
    """Each kind of statement has a method, which says how it leaves its block, if it surely does: `return`, say."""

    def __init__(self, environment: Environment, record: Recorder) -> None:
        self._names = environment
        self._dialect = environment.dialect
        self._record = record
        self._values = Evaluator(environment, record, self.execute)

    def execute(self, statement: Term) -> str:
        if statement.kind not in STATEMENTS:
            return self._expression(statement)
        leaves: str = getattr(self, f"_{statement.kind}")(statement, *statement.parts)
        return leaves

    def _expression(self, statement: Term) -> str:
        if self._fails(statement):
            return self._fail(statement)
        is_promise = any(link.name in self._dialect.promises for link in chain(statement))
        with self._record.hindered("unawaited", statement if is_promise else None):
            self._values.perform(statement)
        return ""

    def _block(self, body: Term, *_: Term) -> str:
        with ExitStack() as guards:
            for statement in _statements(body):
                if leaves := self.execute(statement):
                    return leaves
                if self._may_leave(statement):
                    guards.enter_context(self._record.hindered("guard", statement, statement.parts[0]))
        return ""

    def _may_leave(self, statement: Term) -> bool:
        """After `if x: return`, the rest of the block depends on `x`."""
        then = list(_statements(statement.parts[1])) if statement.kind == "if" else []
        leaves = bool(then) and then[-1].kind == "leave" and then[-1].name != "yield"
        return leaves and not any(map(self._reports, then))

    def _hook(self, _: Term, body: Term) -> str:
        with self._record.within(for_value=True):
            self.execute(body)
        return ""

    def _bind(self, statement: Term, pattern: Term, written: Term) -> str:
        if written.kind == "function" and pattern.kind == "name" and not written.parts[2:]:
            self._names.bind(pattern, written)  # it runs when it is called or handed over
        elif pattern.kind in ("member", "item"):
            self._store(statement, pattern, self._values.evaluate(written))
        elif written.kind in ("call", "await") or written.name == "class":
            self._bind_result(statement, pattern, written)
        elif written == TRUE and (event := self._event()):
            self._names.bind(pattern, event)
        elif pattern != name("_"):  # `_ = x` only quiets the compiler
            value = self._values.evaluate(written)
            self._names.bind(pattern, held(value) if written.is_fixed else value)
        return ""

    def _event(self) -> Term | None:
        """What a flag that is set here stands for: `threw = true` in a catch, `found = true` under a condition."""
        guards = [each.condition for each in self._record.now.hindrances if each.kind == "guard"]
        return self._record.now.caught or (Term("ever", "", guards[-1:]) if guards else None)

    def _bind_result(self, statement: Term, pattern: Term, written: Term) -> None:
        checks = len(self._record.checks)
        with self._record.within(for_value=True):
            value = self._values.evaluate(written)
        self._record.step(value, for_value=True)
        self._names.bind(pattern, value)
        is_checked = len(self._record.checks) > checks or statement.name == "typed" or written.title in UNWRAPPERS
        is_named = pattern.kind == "name" and pattern.name != "_" and written.kind != "other"
        if is_named and not is_checked and self._names.is_in_test_itself:
            self._record.unused[pattern.name] = statement

    def _store(self, statement: Term, target: Term, value: Term) -> None:
        place = target.with_parts(map(self._values.evaluate, target.parts))
        self._record.step(Term("bind", "", [place, value], statement))
        if value.kind == "callback" or value.title in STAND_INS:
            self._record.mock(Target(target.title, place.parts[0]), statement)

    def _if(self, statement: Term, written: Term, then: Term, otherwise: Term) -> str:
        condition = self._values.evaluate(written)
        truth = truth_of(condition)
        for failing, passing, wanted in ((then, otherwise, False), (otherwise, then, True)):
            if any(map(self._fails, _statements(failing))):
                claim = Claim("truthy", condition, negated=not wanted)
                self._record.check(claim, _header(statement), is_constant=truth is wanted)
                return self.execute(passing)
        if truth is not None:
            return self.execute(then if truth else otherwise)
        with self._names.perhaps():
            for branch, holds in ((then, condition), (otherwise, operator("not", condition))):
                with self._record.hindered("guard", statement, holds):
                    self.execute(branch)
        return ""

    def _each(self, statement: Term, pattern: Term, written: Term, body: Term) -> str:
        table = self._values.evaluate(written)
        # A part that has a name of its own is a table of its own.
        is_named = (
            written.arguments[0] if written.title == "enumerate" and written.arguments else written
        ).kind == "name"
        whole = table if is_named or rows_of(table) is not None else unnarrowed(table)
        with self._record.hindered("guard", None if whole is table else written, table):
            return self._rounds(statement, pattern, whole, body)

    def _rounds(self, statement: Term, pattern: Term, table: Term, body: Term) -> str:
        rows = rows_of(table)
        if rows is None or not self._names.can_afford(len(rows)):
            with self._names.perhaps():
                self._names.bind(pattern, element_of(table))
                self.execute(body)
            return ""
        for row in rows:
            with self._record.case(row):
                self._names.bind(pattern, as_record(row))
                self._names.fixtures.clear()
                leaves = self.execute(body)
            if leaves in ("return", "break") and statement.name != "cases":
                return leaves if leaves == "return" else ""
        return ""

    def _try(self, _: Term, body: Term, otherwise: Term, *catches: Term) -> str:
        actions, start = list(_statements(body)), len(self._record.steps)
        expects_error = bool(catches) and any(map(self._fails, [*actions[-1:], *_statements(otherwise)]))
        with self._record.hindered("swallowed", None if expects_error else next(filter(self._swallows, catches), None)):
            leaves = self.execute(block(*(action for action in actions if not self._fails(action))))
        error = raised(self._record.last_step(start))
        for catch in catches:
            types, pattern, handler = catch.parts
            if expects_error or self._record.counts_assertions:
                self._record.check(of_type(error, self._values.evaluate(types)), _header(catch))
            self._names.bind(pattern, error)
            with self._record.within(caught=error):
                self.execute(handler)
        return "" if expects_error else self.execute(otherwise) or ("" if catches else leaves)

    def _swallows(self, catch: Term) -> bool:
        types, error, handler = catch.parts
        is_handled = any(each.kind == "throw" or self._may_fail(each, error) for each in handler.walk())
        return (types is NOTHING or self._covers_failure(types)) and not is_handled

    def _may_fail(self, statement: Term, error: Term) -> bool:
        """Whether a handler's statement can fail the test. `assert True` cannot, nor that there is an error."""
        claims = read_assertion(statement, self._dialect) if statement.kind == "call" else None
        settled = (each for claim in claims or () for each in settle(claim, self._dialect))
        return self._fails(statement) or not all(_holds_of_any_error(claim, error) for claim in settled)

    def _covers_failure(self, types: Term) -> bool:
        return any(each.title in self._dialect.catches_failure for each in types.walk())

    def _with(self, _: Term, manager: Term, pattern: Term, body: Term) -> str:
        start = len(self._record.steps)
        claims = read_assertion(self._names.unaliased(manager), self._dialect) if manager.kind == "call" else None
        if not claims:
            self._names.bind(pattern, self._values.perform(manager))
            swallows = manager.title in SUPPRESSORS and self._covers_failure(sequence(manager.arguments))
            with self._record.hindered("swallowed", manager if swallows else None):
                return self.execute(body)
        with self._record.expecting(claims, manager):
            self.execute(body)
        action = self._record.last_step(start)
        for claim in claims:
            subject = raised(action) if claim.subject.kind == "raised" else action
            is_operand = claim.subject.kind == "number" and not claim.expected.parts  # `assertNumQueries(1)`
            expected = self._values.evaluate(claim.subject if is_operand else claim.expected)
            self._record.check(claim._replace(subject=subject, expected=expected), manager)
        self._names.bind(pattern, raised(action))
        return ""

    def _leave(self, statement: Term, value: Term = NOTHING, *_: Term) -> str:
        if self._fails(value):
            self._fail(value)
        elif (
            factory := self._names.frame.variables.get(value.name, value)
        ).kind == "function" and self._is_in_fixture():
            self._names.frame.results.append(factory)  # it runs when the test calls it
        elif value is not NOTHING:
            self._names.frame.results.append(self._values.perform(value))
        return "" if statement.name == "yield" else statement.name

    def _is_in_fixture(self) -> bool:
        now = self._record.now
        return now.site is not None and now.site.kind == "fixture" and not now.in_callback

    def _throw(self, statement: Term, error: Term = NOTHING, *_: Term) -> str:
        if self._fails(statement):
            self._fail(statement)
        elif error.title in self._dialect.skips:
            self._record.skip(statement)
        else:
            self._record.step(statement)
        return ""

    def _skip(self, statement: Term, condition: Term) -> str:
        self._record.skip(statement, self._values.evaluate(condition))
        return ""

    def _fails(self, statement: Term) -> bool:
        """Whether to reach it is to fail the test. What a callback throws is for the code under test to handle."""
        if statement.kind == "throw":
            error, now = next(iter(statement.parts), NOTHING).title, self._record.now
            return "Assertion" in error or not (now.in_callback or now.caught or error in self._dialect.skips)
        if statement.kind == "leave":
            return any(map(self._fails, statement.parts[:1]))
        is_refuted = statement.title in PLAIN_ASSERTIONS and statement.arguments[:1] in ([FALSE], [number(0)])
        return statement.kind == "call" and (is_refuted or is_among(statement.parts[0], self._dialect.fails))

    def _reports(self, statement: Term) -> bool:
        return self._fails(statement) or (statement.kind == "call" and bool(read_assertion(statement, self._dialect)))

    def _fail(self, statement: Term) -> str:
        caught = self._record.now.caught
        self._record.check(Claim("runs", caught.parts[0]) if caught else Claim("never", NOTHING), statement)
        return ""


def _statements(body: Term) -> Iterator[Term]:
    if body.kind != "block":
        yield body
    for statement in body.parts if body.kind == "block" else ():
        yield from _statements(statement)


def _holds_of_any_error(claim: Claim, error: Term) -> bool:
    if claim.subject.is_fixed:
        is_true = claim.relation == "truthy" and truth_of(claim.subject) != claim.negated
        return is_true or (claim.relation == "equal" and (claim.subject == claim.expected) != claim.negated)
    is_there = (claim.relation, claim.negated, claim.expected) in (("truthy", False, NOTHING), ("equal", True, NULL))
    return claim.subject == error and (is_there or (claim.relation == "type" and claim.expected.title in ANY_ERROR))


def _header(statement: Term) -> Term:
    """An `if` or a `catch`, less its body."""
    header = statement.with_parts(statement.parts[:1])
    header.source = statement.source.partition("\n")[0].removesuffix("{").strip()
    return header
