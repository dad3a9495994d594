"""Extracts a test's assertions in one pass over its terms.

The pass replaces each variable by its value, inlines helpers and unrolls tables. A `CodeContext` goes down with it and
says what surrounds the code: its variables, its table row and its suppressors. Nothing is run.
"""

from functools import partial
from typing import Literal, NamedTuple

from interlock.languages.testing import normalize, vocabulary
from interlock.languages.testing.assertions import (
    chain,
    checks_response,
    is_handle,
    is_named_as_assertion,
    of_type,
    read_assertion,
    read_response_check,
)
from interlock.languages.testing.context import CodeContext, Variables, bind, given_arguments, merge
from interlock.languages.testing.inlining import HelperFinder, Library, is_extension
from interlock.languages.testing.mocks import Mock, mock_answering, read_mock
from interlock.languages.testing.normalize import held, simplified, truth_of
from interlock.languages.testing.outline import Declaration, Scope, dialect_of, is_switch
from interlock.languages.testing.vocabulary import is_among
from interlock.model import terms
from interlock.model.terms import FALSE, NOTHING, STATEMENTS, TRUE, Term, call, name, number, operator, raised, sequence
from interlock.model.tests import Assertion, Predicate, Suppressor, Test

_MAX_RECENT_STEPS = 30

Exit = Literal["return", "break", "continue"]
"""How a statement surely leaves its block."""
_EXITS: dict[str, Exit] = {"return": "return", "break": "break", "continue": "continue"}


class Preceding(NamedTuple):
    """What came before an assertion. Each table row starts from the same one."""

    skips: tuple[Suppressor, ...] = ()
    history: int = 0
    recent: tuple[Term, ...] = ()
    is_asserted: bool = False
    """An assertion has been made since the last step."""


def extract(declaration: Declaration, library: Library) -> Test:
    """Return a test with its assertions."""
    extractor, start = _Extractor(declaration.scope, library), CodeContext(declaration.scope, {}, [])
    program = extractor.dialect.program(declaration, partial(extractor.helpers.expand, at=start))
    program.line, program.source = declaration.line, declaration.title
    extractor.statement(program, start)
    asserts = any(each.can_fail or each.is_skipped for each in extractor.assertions)
    if not asserts:
        extractor.record(Predicate("runs", sequence(extractor.steps)), program, start)
    return Test(
        declaration.path,
        declaration.names,
        declaration.line,
        declaration.text,
        assertions=extractor.assertions,
        asserts=asserts or any(is_handle(argument) for step in extractor.steps for argument in step.arguments),
        steps=tuple(extractor.steps),
        ignored=tuple(extractor.unused.values()),
        caught=extractor.caught,
    )


class _Extractor:
    def __init__(self, scope: Scope, library: Library) -> None:
        self.dialect = dialect_of(scope.file)
        self.assertions: list[Assertion] = []
        self.steps: list[Term] = []
        self.unused: dict[str, Term] = {}
        """The results that have been named or printed, and not yet read."""
        self.caught: dict[Term, Suppressor] = {}
        """The steps whose errors are caught and dropped."""
        self._library = library
        self._preceding = Preceding()
        self._mocks: dict[Mock, Suppressor] = {}
        self._fixtures: Variables = {}
        self._read: dict[tuple[int, Scope], tuple[Term, list[Predicate] | None]] = {}
        """Each term is held with its predicates, so that no other takes its id."""
        self.helpers = HelperFinder(library, self.dialect)
        self._counts_assertions = False

    # What is recorded.

    def record(self, predicate: Predicate, written: Term, at: CodeContext, *, is_constant: bool = False) -> None:
        for each in normalize.predicates(predicate, self.dialect):
            if at.inlined and normalize.only_guards_setup(each):
                continue
            suppressors = [*self._preceding.skips, *at.suppressors]
            suppressors += mock_answering(each.subject, self._mocks, at.scope.file.path)
            if is_constant or normalize.always_holds(each):
                suppressors.append(at.suppressor("constant", written))
            assertion = Assertion(
                each,
                written=written,
                path=at.scope.file.path,
                call_site=at.call_site or written,
                row=at.row,
                steps=self._preceding.recent,
                history=self._preceding.history,
                suppressors=tuple(suppressors),
                in_setup=at.in_setup,
            )
            self.assertions.append(assertion)
        self._preceding = self._preceding._replace(is_asserted=True)

    def _step(self, action: Term, *, for_value: bool = False) -> None:
        """Record something that the test does. A call that is made for its value shows in the subjects that use it."""
        self.steps.append(action)
        skips, history, recent, is_asserted = self._preceding
        if not for_value:
            recent, is_asserted = (action,) if is_asserted else (*recent[-_MAX_RECENT_STEPS:], action), False
            self.unused.clear()  # what was named before this only prepared for it
        self._preceding = Preceding(skips, hash((history, action.digest)), recent, is_asserted)

    def _last_step(self, since: int) -> Term:
        return self.steps[-1] if len(self.steps) > since else NOTHING

    def _skip(self, cause: Term, at: CodeContext, condition: Term = TRUE) -> None:
        truth = truth_of(condition)
        if truth is not False:
            conditions = at.guards if truth else [*at.guards, condition]
            skip = at.suppressor("conditional skip" if conditions else "skip", cause, sequence(conditions))
            self._preceding = self._preceding._replace(skips=(*self._preceding.skips, skip))

    # Statements. Each returns how it surely leaves its block, or None if it may not.

    def statement(self, term: Term, at: CodeContext) -> Exit | None:
        if self._fails(term, at):
            self.record(Predicate("runs", at.caught.parts[0]) if at.caught else Predicate("never", NOTHING), term, at)
            return _EXITS.get(term.name) if term.kind == "leave" else None
        match term.kind:
            case "block":
                return self._block(_flattened(term), at)
            case "if" | "each" | "try" | "with" | "leave":
                compound = {"if": self._if, "each": self._each, "try": self._try, "with": self._with}
                return compound.get(term.kind, self._leave)(term, at)
            case "bind":
                self._assign(term, at)
            case "hook":
                self.statement(term.parts[0], at._replace(for_value=True))
            case "skip":
                self._skip(term, at, self.value(term.parts[0], at))
            case "throw" if term.parts and term.parts[0].title in self.dialect.skips:
                self._skip(term, at)
            case "throw":
                self._step(term)
            case _:
                is_promise = any(link.name in self.dialect.promises for link in chain(term))
                self._action(term, at.under("unawaited", term if is_promise else None))
        return None

    def _fails(self, term: Term, at: CodeContext) -> bool:
        """Return whether reaching a statement fails the test. What a callback throws is for its caller to handle."""
        if term.kind == "throw":
            error = term.parts[0].title if term.parts else ""
            return "Assertion" in error or not (at.in_callback or at.caught or error in self.dialect.skips)
        if term.kind == "call":
            is_refuted = term.title in vocabulary.PLAIN_ASSERTIONS and term.arguments[:1] in ([FALSE], [number(0)])
            return is_refuted or is_among(term.parts[0], self.dialect.fails)
        return term.kind == "leave" and any(self._fails(value, at) for value in term.parts[:1])

    def _block(self, statements: list[Term], at: CodeContext) -> Exit | None:
        for index, term in enumerate(statements):
            if (
                term.kind == "call"
                and term.title in vocabulary.EXPECT_AN_ERROR
                and not self.helpers.called_by(term, at)
            ):
                return self._with(Term("with", "", [term, NOTHING, terms.block(*statements[index + 1 :])]), at)
            if leaves := self.statement(term, at):
                return leaves
            if term.kind == "if" and self._leaves_quietly(term.parts[1], at):  # the rest depends on the condition
                at = at.under("guard", term, term.parts[0])
        return None

    def _leaves_quietly(self, branch: Term, at: CodeContext) -> bool:
        body = _flattened(branch)
        leaves = bool(body) and body[-1].kind == "leave" and body[-1].name != "yield"
        return leaves and not any(self._fails(each, at) or read_assertion(each, self.dialect) for each in body)

    def _assign(self, term: Term, at: CodeContext) -> None:
        pattern, written = term.parts
        if term.name == "assigned" and self.helpers.is_of_receiver(pattern, at):
            pattern = terms.member(terms.RECEIVER, pattern.name)
        if written.kind == "function" and pattern.kind == "name" and not written.parts[2:]:
            bind(pattern, written, at.variables)  # it is read when it is called or handed over
        elif pattern.kind in ("member", "item"):
            value = self.value(written, at)
            place = pattern.with_parts(self.value(part, at) for part in pattern.parts)
            self._step(Term("bind", "", [place, value], term))
            if value.kind == "callback" or value.title in vocabulary.STAND_INS:
                self._mocks[Mock(pattern.title, place.parts[0])] = at.suppressor("mock", term)
        elif written.kind in ("call", "await") or written.name == "class":
            self._assign_result(term, at)
        elif written == TRUE and (at.caught or at.guards):  # a flag stands for the event that sets it
            bind(pattern, at.caught or Term("ever", "", at.guards[-1:]), at.variables)
        elif pattern != name("_"):  # `_ = x` only quiets the compiler
            value = self.value(written, at)
            bind(pattern, held(value) if written.is_fixed else value, at.variables)

    def _assign_result(self, term: Term, at: CodeContext) -> None:
        (pattern, written), count = term.parts, len(self.assertions)
        value = self.value(written, at._replace(for_value=True))
        self._step(value, for_value=True)
        bind(pattern, value, at.variables)
        is_checked = len(self.assertions) > count or term.name == "typed" or written.title in vocabulary.UNWRAPPERS
        is_named = pattern.kind == "name" and pattern.name != "_" and written.kind != "other"
        if is_named and not is_checked and not at.inlined:
            self.unused[pattern.name] = term

    def _if(self, term: Term, at: CodeContext) -> Exit | None:
        """Read a branch that fails the test as an assertion, and any other as a guard."""
        written, then, otherwise = term.parts
        condition = self.value(written, at)
        truth = truth_of(condition)
        for failing, passing, wanted in ((then, otherwise, False), (otherwise, then, True)):
            if any(self._fails(each, at) for each in _flattened(failing)):
                predicate = Predicate("truthy", condition, negated=not wanted)
                self.record(predicate, _header(term), at, is_constant=truth is wanted)
                return self.statement(passing, at)
        if truth is not None:
            return self.statement(then if truth else otherwise, at)
        before = dict(at.variables)
        self.statement(then, at.under("guard", term, condition))
        self.statement(otherwise, at.under("guard", term, operator("not", condition)))
        merge(before, at.variables)
        return None

    def _each(self, term: Term, at: CodeContext) -> Exit | None:
        """Read a loop once for each row, or just once if the rows cannot be listed."""
        pattern, written, body = term.parts
        table = self.value(written, at)
        rows = normalize.rows_of(table)
        if rows is None and (whole := normalize.whole_table(written, table)):
            at = at.under("guard", written, table)
            table, rows = whole, normalize.rows_of(whole)
        if rows is None or len(rows) > self.helpers.budget:
            before = dict(at.variables)
            bind(pattern, normalize.element_of(table), at.variables)
            self.statement(body, at)
            merge(before, at.variables)
            return None
        self.helpers.budget -= len(rows)
        for row in rows:
            preceding, count = self._preceding, len(self.assertions)
            bind(pattern, normalize.as_record(row), at.variables)
            self._fixtures.clear()
            leaves = self.statement(body, at._replace(row=(*at.row, row)))
            self._preceding = preceding if len(self.assertions) > count else self._preceding
            if leaves in ("return", "break") and term.name != "cases":
                return leaves if leaves == "return" else None
        return None

    def _try(self, term: Term, at: CodeContext) -> Exit | None:
        """Read a `try` that ends in a failure as an assertion that it raises, and any other as a suppressor."""
        body, otherwise, *catches = term.parts
        actions, start = _flattened(body), len(self.steps)
        ending = [*actions[-1:], *_flattened(otherwise)]
        expects_error = bool(catches) and any(self._fails(each, at) for each in ending)
        quiet = [each for each in catches if not expects_error and self._is_quiet(each, at)]
        swallowing = next((each for each in quiet if _catches(each.parts[0], self.dialect.catches_failure)), None)
        actions = [each for each in actions if not self._fails(each, at)]
        leaves = self._block(actions, at.under("swallowed", swallowing))
        error = raised(self._last_step(start))
        for catch in (each for each in quiet if _catches(each.parts[0], vocabulary.ANY_ERROR)):
            self._drop_errors(start, at.suppressor("swallowed", catch))
        for catch in catches:
            types, pattern, handler = catch.parts
            if expects_error or self._counts_assertions:
                self.record(of_type(error, self.value(types, at)), _header(catch), at)
            bind(pattern, error, at.variables)
            self.statement(handler, at._replace(caught=error))
        return None if expects_error else self.statement(otherwise, at) or (None if catches else leaves)

    def _drop_errors(self, since: int, cause: Suppressor) -> None:
        self.caught |= dict.fromkeys(self.steps[since:], cause)

    def _is_quiet(self, catch: Term, at: CodeContext) -> bool:
        """Return whether a handler can neither throw nor fail."""
        _, error, handler = catch.parts
        for term in handler.walk():
            written = read_assertion(term, self.dialect) or ()
            predicates = (each for predicate in written for each in normalize.predicates(predicate, self.dialect))
            is_checked = not all(normalize.holds_of_any_error(each, error) for each in predicates)
            if term.kind == "throw" or is_checked or self._fails(term, at):
                return False
        return True

    def _with(self, term: Term, at: CodeContext) -> Exit | None:
        """Read a block under a context manager. If that asserts, its subject is the block's last step."""
        (manager, pattern, body), start = term.parts, len(self.steps)
        predicates = read_assertion(self.helpers.unaliased(manager, at), self.dialect)
        if not predicates:
            bind(pattern, self._action(manager, at), at.variables)
            types, start = (
                sequence(manager.arguments if manager.title in vocabulary.SWALLOWERS else ()),
                len(self.steps),
            )
            swallows = _catches(types, self.dialect.catches_failure)
            leaves = self.statement(body, at.under("swallowed", manager if swallows else None))
            if _catches(types, vocabulary.ANY_ERROR):
                self._drop_errors(start, at.suppressor("swallowed", manager))
            return leaves
        self.statement(body, _expecting(predicates, manager, at, self.dialect.catches_failure))
        action = self._last_step(start)
        if manager.title in vocabulary.EXPECT_AN_ERROR:  # several in a row describe one error
            at = at._replace(suppressors=tuple(each for each in at.suppressors if each.kind != "inverted"))
        for each in predicates:
            subject = raised(action) if each.subject.kind == "raised" else action
            is_count = each.subject.kind == "number" and not each.expected.parts  # `assertNumQueries(1)`
            expected = self.value(each.subject if is_count else each.expected, at)
            self.record(each._replace(subject=subject, expected=expected), manager, at)
        bind(pattern, raised(action), at.variables)
        return None

    def _leave(self, term: Term, at: CodeContext) -> Exit | None:
        for written in term.parts[:1]:
            value = at.variables.get(written.name, written)
            is_in_fixture = at.call_site is not None and at.call_site.kind == "fixture" and not at.in_callback
            if value.kind == "function" and is_in_fixture:
                at.returned.append(value)  # a factory, which is read when the test calls it
            elif written is not NOTHING:
                at.returned.append(self._action(written, at))
        return _EXITS.get(term.name)  # the block goes on after a `yield`

    # Expressions. Each returns the expression with its variables replaced.

    def value(self, term: Term, at: CodeContext) -> Term:
        if term.is_fixed or term is NOTHING:
            return term
        match term.kind:
            case "name":
                return self._name(term, at)
            case "call":
                return self._assertion(term, at) or self._call(term, at)
            case "function":
                return self._callback(term, at)
            case "fixture":
                return self._fixture(term, at)
            case "await":
                return self.value(term.parts[0], at)
            case "checked" | "overridden":
                return self._action(term, at)
            case "member" if unqualified := self._unqualified(term, at):
                return unqualified
            case kind if kind in STATEMENTS:
                start = len(self.steps)
                self.statement(term, at)
                return sequence(self.steps[start:])
        return simplified(term.with_parts([self.value(part, at) for part in term.parts]))

    def _action(self, term: Term, at: CodeContext) -> Term:
        """Read an expression that stands for what it does, and record it as an assertion or a step."""
        term = term.parts[0] if term.kind == "await" else term
        if term.kind == "overridden":
            term = term.parts[0] if self.helpers.called_by(term.parts[0], at) else term.parts[1]
        if value := self._checked(term, at) if term.kind == "checked" else self._assertion(term, at):
            return value
        start, title = len(self.steps), term.title if term.kind == "call" else ""
        value = self._call(term, at) if term.kind == "call" else self.value(term, at)
        if value is not NOTHING and not value.is_fixed and (value.kind == "call" or start == len(self.steps)):
            self._step(value, for_value=title in vocabulary.PRINTS)
        if title in self.dialect.catchers:
            self._drop_errors(start, at.suppressor("swallowed", term))
        if title in vocabulary.UNWRAPPERS and term.parts[0].kind == "member":
            self.record(Predicate("type", value, name("Ok")), term, at)
        if vocabulary.is_throwing_query(title, at.scope.file.text) and not at.in_callback:
            self.record(Predicate("?inthedocument", value, sequence([])), term, at)
        is_printed = title in vocabulary.PRINTS and not all(argument.is_fixed for argument in term.arguments)
        if not at.inlined and (is_printed or (term.kind == "operator" and term.name in ("==", "!=", "in"))):
            self.unused[term.source] = term
        return value

    def _assertion(self, term: Term, at: CodeContext) -> Term | None:
        """Record the term if it is an assertion, and return its subject. Return None for any other term."""
        predicates = self._predicates(term, at)
        if predicates is None or (term.kind == "call" and self.helpers.called_by(term, at)):
            return None
        if checks_response(term, self.dialect):
            response = self.value(term.parts[0].parts[0], at)
            written, predicates = read_response_check(term, response, [self.value(each, at) for each in term.arguments])
            for predicate in predicates:
                self.record(predicate, written, at)
            return response
        inner = _expecting(predicates, term, at, self.dialect.catches_failure)
        actions = {each.subject for each in predicates if each.relation == "runs"}
        operands = dict.fromkeys(part for each in predicates for part in (each.subject, each.expected, each.tolerance))
        values = {each: self._operand(each, inner, is_action=each in actions) for each in operands}
        for relation, subject, expected, negated, tolerance in predicates:
            predicate = Predicate(relation, values[subject], values[expected], negated, values[tolerance])
            is_constant = subject.is_fixed and (expected.is_fixed or expected is NOTHING)
            may_run_source = relation.startswith("?") and subject.kind == "text"  # `expect("a").to parse_as(b)`
            self.record(predicate, term, at, is_constant=is_constant and not may_run_source)
        return values[predicates[0].subject] if predicates else NOTHING

    def _predicates(self, term: Term, at: CodeContext) -> list[Predicate] | None:
        """Return what a term asserts as it is written. That is read once, however many rows and calls lead to it."""
        place = id(term), at.scope  # equal terms may stand on different lines
        if place not in self._read:
            found = read_assertion(self.helpers.unaliased(term, at), self.dialect)
            if found is None and term.kind == "call" and self._library.is_assertion(term.title):
                found = [Predicate(f"?{term.title}", next(iter(term.arguments), NOTHING), sequence(term.parts[2:]))]
            self._read[place] = term, found
        return self._read[place][1]

    def _checked(self, term: Term, at: CodeContext) -> Term:
        """Record a link such as `->assertOk()`, and return the response that it hands on."""
        written, assertion = term.parts
        value = self.value(written, at)
        if written.kind == "call":
            self._step(value, for_value=True)
        self.statement(assertion, at._replace(variables={**at.variables, "it": value}))
        return value

    def _operand(self, term: Term, at: CodeContext, *, is_action: bool) -> Term:
        """Return an assertion's operand. An action that is given as a function is the function's last step."""
        if term.kind == "raised":
            return raised(self._operand(term.parts[0], at, is_action=True))
        value = self.value(term, at)
        return value.parts[-1] if is_action and value.kind == "callback" and value.parts else value

    def _call(self, term: Term, at: CodeContext) -> Term:
        if (term.parts[0].kind, term.parts[0].name) == ("function", "inline"):
            return self._in_place(term, at)
        if helper := self.helpers.called_by(term, at):
            return self._inline(term, *helper, at)
        callee, written = self.helpers.unaliased(term, at).parts[0], term.parts[0]
        if self._directs_runner(term, callee, at):
            return NOTHING
        if is_among(callee, self.dialect.mocks):
            imported_from = partial(self._library.imported_from, at.scope)
            for mock in read_mock(term, callee, at.scope.file, imported_from, partial(self.value, at=at)):
                self._mocks[mock] = at.suppressor("mock", term)
        at = at.under("inverted", term if callee.title in self.dialect.catchers else None)
        if written.kind == "member":  # a method is not a field, so it is not looked up in its owner's value
            callee = self._unqualified(written, at) or written.with_parts([self.value(written.parts[0], at)])
        else:
            callee = self.value(written, at)
        return simplified(term.with_parts([callee, *(self.value(each, at) for each in term.parts[1:])]))

    def _in_place(self, term: Term, at: CodeContext) -> Term:
        """Read a block that runs where it stands, as in `with(cart) { … }`. Only its parameters are its own."""
        function, *arguments = term.parts
        invocation = call("", *(self.value(each, at) for each in arguments))
        own = {each.name for pattern in terms.patterns_of(function) for each in pattern.walk()}
        shadowed = {word: at.variables[word] for word in own & at.variables.keys()}
        value = self._apply(function, invocation, at._replace(returned=[]))
        for word in own:
            at.variables.pop(word, None)
        at.variables.update(shadowed)
        return value

    def _directs_runner(self, term: Term, callee: Term, at: CodeContext) -> bool:
        """Read a call that is really a loop, a subtest or a skip, and return whether it is one."""
        arguments = term.arguments
        body = next((argument for argument in arguments if argument.kind == "function"), None)
        if body and body is arguments[0] and callee.kind == "member" and callee.name in vocabulary.ITERATORS:
            self._each(normalize.as_loop(callee, body), at)
        elif body and body is not arguments[0] and is_among(callee, self.dialect.subtests):
            self._subtest(term, body, at)
        elif is_among(callee, self.dialect.skips):  # it may be given a condition or a reason
            conditions = [each for each in arguments[:1] if each.kind == "operator" and each.name not in ("+", "%")]
            self._skip(term, at, *(self.value(each, at) for each in conditions))
        elif callee.title in self.dialect.assumes and arguments:
            condition = self.value(next((each for each in arguments if each.kind != "text"), NOTHING), at)
            self._skip(term, at, condition if self.dialect.assumes[callee.title] else operator("not", condition))
        elif callee.title in vocabulary.ASSERTION_COUNTERS:
            self._counts_assertions = True
        else:
            return False
        return True

    def _subtest(self, term: Term, body: Term, at: CodeContext) -> None:
        """Read a subtest as a row, unless it is named after the table row that it is in."""
        title, preceding, count, start = term.arguments[0], self._preceding, len(self.assertions), len(self.steps)
        if title.is_fixed or not at.row:
            at = at._replace(row=(*at.row, Term("subtest", "", [self.value(title, at)], term)))
        self._apply(body, call(""), at.inside(body, at.scope, at.variables))
        if len(self.assertions) == count:
            self.record(Predicate("runs", sequence(self.steps[start:])), term, at)
        self._preceding = preceding

    # Names, helpers and fixtures.

    def _name(self, term: Term, at: CodeContext) -> Term:
        self.unused.pop(term.name, None)
        if value := at.variables.get(term.name):
            return self._callback(value, at) if value.kind == "function" else value
        if self.helpers.is_of_receiver(term, at):
            return simplified(Term("member", term.name, [at.variables[terms.RECEIVER.name]], term))
        found = self._library.definition(at.scope, term.name)
        if self.dialect.names_are_methods and found and (helper := self.helpers.called_by(call(term), at)):
            return self._inline(call(term, at=term), *helper, at)
        return self._constant(term.name, *found, at) if found else self.helpers.expand(term, at)

    def _constant(self, word: str, home: Scope, written: Term, at: CodeContext) -> Term:
        """Return a constant's value. A helper that is not being called stays a name."""
        if written.kind == "function" or written is NOTHING or not self.helpers.may_inline(written, at):
            return name(word)
        if written in (TRUE, FALSE) and is_switch(home, word):
            return written
        self.helpers.budget -= 1
        inner = at.inside(written, self.helpers.home(home, at), {})
        return held(self.value(written, inner._replace(for_value=at.for_value or self.dialect.names_are_methods)))

    def _unqualified(self, term: Term, at: CodeContext) -> Term | None:
        """Return `cart.total` as `total` if `cart` is a module, or as its value if it is a constant of test code."""
        owner = term.parts[0]
        if owner.kind != "name" or owner.name in at.variables:
            return None
        if found := self._library.member(at.scope, owner.name, term.name):
            return self._constant(term.name, *found, at)
        return None if self._library.original(at.scope, owner.name) else Term("name", term.name, at=term)

    def _inline(self, term: Term, home: Scope, helper: Term, variables: Variables, at: CodeContext) -> Term:
        given = term.parts[1:]
        if is_extension(helper):
            given = (term.parts[0].parts[0] if term.parts[0].kind == "member" else terms.RECEIVER, *given)
        invocation, count = call(term.title, *(self.value(each, at) for each in given)), len(self.assertions)
        variables = {word: value for word, value in variables.items() if word != terms.RECEIVER.name}
        inner = at.inside(helper, self.helpers.home(home, at), variables)
        inner = inner._replace(call_site=at.call_site or term, in_setup=at.in_setup or at.for_value)
        start = len(self.steps)
        value = self._apply(helper, invocation, inner)
        if home.parent:  # a method may set the test's fields
            inner.variables.pop(terms.RECEIVER.name, None)
            at.variables.update(inner.variables | at.variables)
        if len(self.assertions) == count and (
            is_named_as_assertion(term.title) or self._library.is_assertion(term.title)
        ):
            # One that has a framework's name and does nothing hides the real one. An abstract one has no body.
            is_idle = len(self.steps) == start and helper.parts[1] is not NOTHING
            is_constant = is_idle and not vocabulary.meaning_of(term.title)[0].startswith("?")
            self.record(Predicate("opaque", sequence(invocation.parts[1:])), term, at, is_constant=is_constant)
        return value

    def _fixture(self, term: Term, at: CodeContext) -> Term:
        home, fixture = self._library.definition(at.scope, term.name) or (None, NOTHING)
        if home and fixture.kind == "function" and term.name not in self._fixtures:
            self._fixtures[term.name] = name(term.name)  # a fixture may ask for the one that it overrides
            at = at._replace(in_setup=True, call_site=at.call_site or term)
            wanted = (pattern.name for pattern in terms.patterns_of(fixture))
            values = [at.variables.get(word) or self._fixture(Term("fixture", word), at) for word in wanted]
            inner = at.inside(fixture, home, at.variables)
            self._fixtures[term.name] = self._apply(fixture, call(term.name, *values), inner)
        return self._fixtures.get(term.name) or name(term.name)

    def _callback(self, function: Term, at: CodeContext) -> Term:
        """Read a function that is handed to other code as if it were called, and return what it does."""
        if not self.helpers.may_inline(function, at):
            return Term("callback")
        decorators = [self.value(decorator, at) for decorator in function.parts[2:]]
        patterns, start, before = terms.patterns_of(function), len(self.steps), dict(at.variables)
        unknowns = [Term("other", "parameter", [number(index)]) for index in range(len(patterns))]
        inner = at.inside(function, at.scope, at.variables)._replace(in_callback=True, for_value=False)
        self._apply(function, call("", *unknowns), inner)
        own = {each.name for pattern in patterns for each in pattern.walk()}
        at.variables.update({word: inner.variables[word] for word in before.keys() - own})
        merge(before, at.variables)
        return Term("callback", "", [*decorators, *(self.steps[start:] or inner.returned)], function)

    def _apply(self, function: Term, invocation: Term, inner: CodeContext) -> Term:
        """Read a function's body with the arguments of a call, and return its result."""
        self.helpers.budget -= 1
        arguments = given_arguments(function, invocation, keywords_are_a_map=self.dialect.keywords_are_a_map)
        for (pattern, default), given in zip((each.parts for each in function.parts[0].parts), arguments, strict=True):
            if given:
                bind(pattern.parts[0] if pattern.kind == "rest" and pattern.parts else pattern, given, inner.variables)
            else:
                bind(pattern, pattern if default is NOTHING else self.value(default, inner), inner.variables)
        self.statement(function.parts[1], inner)
        results = list(dict.fromkeys(inner.returned))
        results = [each for each in results if not each.is_fixed] or results  # the rest are its ways to give up
        return invocation if results[1:] else next(iter(results), NOTHING)


def _catches(types: Term, errors: frozenset[str]) -> bool:
    """Return whether a handler for these types takes one of the errors. With no types, it takes all."""
    return types is NOTHING or any(each.title in errors for each in types.walk())


def _expecting(predicates: list[Predicate], written: Term, at: CodeContext, failures: frozenset[str]) -> CodeContext:
    """Return the context within an assertion, which may expect any exception, or that of a failed assertion."""
    errors = [each for each in predicates if each.subject.kind == "raised"]
    types = [each.expected for each in errors if each.relation == "type"]
    is_narrow = any("Assertion" not in each.title and not _catches(each, failures) for each in types)
    return at.under("inverted", written if errors and not is_narrow else None)


def _flattened(body: Term) -> list[Term]:
    statements = []
    for each in body.parts if body.kind == "block" else [body]:
        statements += _flattened(each) if each.kind == "block" else [each]
    return statements


def _header(statement: Term) -> Term:
    """Return an `if` or a `catch` without its body."""
    header = statement.with_parts(statement.parts[:1])
    header.source = statement.source.partition("\n")[0].removesuffix("{").strip()
    return header
