"""The half of the interpreter that works out expressions: names, calls, helpers and assertions."""

from abc import ABC, abstractmethod
from typing import Any, Protocol

from interlock.languages.testing.assertions import is_named_as_assertion, read_assertion
from interlock.languages.testing.conditions import settle
from interlock.languages.testing.outline import Scope, dialect_of
from interlock.languages.testing.recorder import Circumstances, Recorder
from interlock.languages.testing.values import held, item, simplified, truth_of
from interlock.languages.testing.vocabulary import ITERATORS, PRINTS, is_among
from interlock.model.terms import (
    NOTHING,
    TRUE,
    Term,
    call,
    cases,
    name,
    number,
    operator,
    patterns_of,
    raised,
    sequence,
    text,
)
from interlock.model.tests import Claim, Hindrance

_DEEPEST_CALL = 5
_STATEMENTS = ("block", "bind", "if", "each", "try", "with", "leave", "throw", "skip")
_HELPER_PREFIXES = ("assert", "check", "verify", "expect", "require", "must")


class Library(Protocol):
    """The names that test code can see, in its own file and in others."""

    def lookup(self, scope: Scope, word: str) -> list[tuple[Scope, Term]]:
        """Each definition of a helper or a constant, with the scope that it stands in."""

    def namespace(self, scope: Scope, word: str) -> Scope | None:
        """The class or module of test code that a name stands for."""

    def original(self, scope: Scope, word: str) -> str:
        """What a name was called before it was imported. Nothing if it stands for a whole module."""

    def imported_from(self, scope: Scope, module: str) -> list[str]: ...

    def is_assertion(self, word: str) -> bool:
        """Whether the policy says so."""


class Frame:
    """One function while it runs."""

    def __init__(self, scope: Scope, variables: dict[str, Term] | None = None) -> None:
        self.scope = scope
        self.variables = dict(variables or {})
        self.results: list[Term] = []


class Evaluator(ABC):
    def __init__(self, frame: Frame, library: Library) -> None:
        self.frame = frame
        self.library = library
        self.dialect = dialect_of(frame.scope.facts)
        self.record = Recorder()
        self.counts_assertions = False
        """The test fails unless its assertions are reached, as after `expect.assertions(1)`."""
        self._entered: list[Term] = []
        self.fixtures: dict[str, Term] = {}

    @abstractmethod
    def execute(self, statement: Term) -> str: ...

    def evaluate(self, term: Term) -> Term:
        if term.is_fixed or term is NOTHING:
            return term
        if term.kind == "name":
            return self._named(term)
        if term.kind == "function":
            return self._callback(term)
        if term.kind == "call":
            return self.assertion(term) or self._call(term)
        if term.kind == "fixture":
            return self._fixture(term)
        if term.kind == "await":
            return self.evaluate(term.parts[0])
        if term.kind == "hook":
            with self.record.within(self.record.now._replace(prepares=True)):
                self.execute(term.parts[0])
            return NOTHING
        if term.kind in _STATEMENTS:
            start = len(self.record.steps)
            self.execute(term)
            return sequence(self.record.steps[start:])
        if term.kind == "member" and (unqualified := self._unqualified(term)):
            return unqualified
        return simplified(term.with_parts(map(self.evaluate, term.parts)))

    def perform(self, term: Term) -> Term:
        """Evaluates an expression that stands for what it does."""
        term = term.parts[0] if term.kind == "await" else term
        if term.kind in ("call", "member") and (value := self.assertion(term)):
            return value
        start = len(self.record.steps)
        value = self._call(term) if term.kind == "call" else self.evaluate(term)
        is_printed = term.kind == "call" and term.title in PRINTS
        if value is not NOTHING and not value.is_fixed and (value.kind == "call" or start == len(self.record.steps)):
            self.record.step(value, for_value=is_printed)
        is_shown = is_printed and not all(argument.is_fixed for argument in term.arguments)
        if self.is_in_test_itself and (is_shown or (term.kind == "operator" and term.name in ("==", "!=", "in"))):
            self.record.unused[term.source] = term
        return value

    def assertion(self, term: Term) -> Term | None:
        """Records the term's claims if it is an assertion, and gives its value."""
        if term.kind not in ("call", "member") or (term.kind == "call" and self._helper(term)):
            return None
        claims = read_assertion(self.expand_callee(term), self.dialect)
        if claims is None and term.kind == "call" and self.library.is_assertion(term.title):
            claims = [Claim(f"?{term.title}", next(iter(term.arguments), NOTHING), sequence(term.parts[2:]))]
        if claims is None:
            return None
        values: dict[Term, Term] = {}  # a subject is worked out once, however many claims there are about it
        with self.record.within(self.expecting(claims, term)):
            for claim in claims:
                for operand in (claim.subject, claim.expected, claim.tolerance):
                    values[operand] = values.get(operand) or self._operand(operand, claim)
        with self.record.within(self.record.now._replace(prepares=self.record.now.prepares and bool(self._entered))):
            for claim in claims:
                subject, expected, tolerance = values[claim.subject], values[claim.expected], values[claim.tolerance]
                is_constant = claim.subject.is_fixed and (claim.expected.is_fixed or claim.expected is NOTHING)
                self.claim(Claim(claim.relation, subject, expected, claim.negated, tolerance), term, is_constant)
        return values[claims[0].subject] if claims else NOTHING

    def expecting(self, claims: list[Claim], written: Term) -> Circumstances:
        """Where any exception is expected, so is the failure of an assertion."""
        errors = [claim for claim in claims if claim.subject.kind == "raised"]
        is_narrow = any(each.relation == "type" and "Assertion" not in each.expected.title for each in errors)
        return self.record.hindered(*[self.hindrance("inverted", written)] * (bool(errors) and not is_narrow))

    def _operand(self, operand: Term, claim: Claim) -> Term:
        is_raised = operand.kind == "raised"
        if not is_raised and (claim.relation != "runs" or operand is not claim.subject):
            return self.evaluate(operand)
        value = self.evaluate(operand.parts[0] if is_raised else operand)
        action = value.parts[-1] if value.kind == "callback" and value.parts else value
        return raised(action) if is_raised else action

    def claim(self, claim: Claim, written: Term, is_constant: bool = False) -> None:
        for settled in settle(claim, self.dialect):
            is_folded = settled.relation == "truthy" and settled.subject is TRUE
            is_tuple = settled.relation == "truthy" and settled.subject.kind == "list" and not settled.negated
            is_idle = is_constant or is_folded or (is_tuple and bool(settled.subject.parts))
            self.record.check(settled, written, self.path, *[self.hindrance("constant", written)] * is_idle)

    def skip(self, statement: Term, condition: Term = TRUE) -> None:
        guards = [each.condition for each in self.record.now.hindrances if each.kind == "guard"]
        truth = truth_of(condition)
        if truth is not False:
            kind = "skip" if truth and not guards else "conditional skip"
            self.record.skips += (self.hindrance(kind, statement, sequence([*guards, *[condition] * (not truth)])),)

    def hindrance(self, kind: Any, statement: Term, condition: Term = NOTHING) -> Hindrance:
        return Hindrance(kind, statement.source.partition("\n")[0], self.path, statement.line, condition)

    @property
    def is_in_test_itself(self) -> bool:
        return not self._entered

    @property
    def path(self) -> str:
        return self.frame.scope.facts.path

    def bind(self, pattern: Term, value: Term) -> None:
        if pattern.kind == "name":
            self.frame.variables[pattern.name] = value
        elif pattern.kind == "map":
            for entry in pattern.parts:
                if entry.kind == "pair":
                    self.bind(entry.parts[1], item(value, entry.parts[0]))
        elif pattern.kind in ("list", "call"):
            for index, part in enumerate(pattern.arguments if pattern.kind == "call" else pattern.parts):
                self.bind(part, value if pattern.kind == "call" else item(value, number(index)))

    def assign(self, target: Term, value: Term, statement: Term) -> None:
        place = target.with_parts(map(self.evaluate, target.parts))
        self.record.step(Term("bind", "", [place, value], statement))
        if value.kind == "callback" or value.title.endswith(("Mock", "fn", "stub")):
            self.record.mocks[target.title] = self.hindrance("mock", statement)

    def blur(self, before: dict[str, Term]) -> None:
        """After code that may or may not have run, a variable that it set has either value."""
        for word, value in before.items():
            now = self.frame.variables[word]
            if now is not value and now.kind != "raised" and now.kind != "function":
                self.frame.variables[word] = Term("other", "either", [value, now])

    def expand(self, term: Term) -> Term:
        if term.kind == "name" and term.name not in self.frame.variables:
            found = self.library.lookup(self.frame.scope, term.name)
            return found[-1][1] if found else name(self.library.original(self.frame.scope, term.name) or term.name)
        return term

    def expand_callee(self, term: Term) -> Term:
        if term.kind == "call" and term.parts[0].kind == "name":
            original = self.library.original(self.frame.scope, term.title)
            return term if original in ("", term.title) else term.with_parts([name(original), *term.parts[1:]])
        return term

    def _named(self, term: Term) -> Term:
        self.record.unused.pop(term.name, None)
        if value := self.frame.variables.get(term.name):
            return self._callback(value) if value.kind == "function" else value
        return self._defined(self.frame.scope, term.name) or self.expand(term)

    def _defined(self, scope: Scope, word: str) -> Term | None:
        """The value of a constant. A helper that is not being called stays a name."""
        for home, written in self.library.lookup(scope, word)[-1:]:
            if written.kind == "function" or written in self._entered or written is NOTHING:
                return name(word)
            outer, self.frame = self.frame, Frame(home)
            self._entered.append(written)
            value = held(self.evaluate(written))
            self._entered.pop()
            self.frame = outer
            return value
        return None

    def _unqualified(self, term: Term) -> Term | None:
        """`cart.total` is `total` if `cart` is a module."""
        owner = term.parts[0]
        if owner.kind != "name" or owner.name in self.frame.variables:
            return None
        home = self.library.namespace(self.frame.scope, owner.name)
        if home and (value := self._defined(home, term.name)):
            return value
        return None if self.library.original(self.frame.scope, owner.name) else Term("name", term.name, at=term)

    def _fixture(self, term: Term) -> Term:
        for home, fixture in self.library.lookup(self.frame.scope, term.name)[-1:]:
            if fixture.kind == "function" and term.name not in self.fixtures:
                self.fixtures[term.name] = name(term.name)  # a fixture may ask for the one that it overrides
                with self.record.within(self.record.now._replace(prepares=True)):
                    values = [self._given(pattern.name) for pattern in patterns_of(fixture)]
                    value = self._enter(Frame(home, self.frame.variables), fixture, call(term.name, *values), term)
                self.fixtures[term.name] = value
        return self.fixtures.get(term.name) or name(term.name)

    def _given(self, word: str) -> Term:
        return self.frame.variables.get(word) or self._fixture(Term("fixture", word))

    def _callback(self, function: Term) -> Term:
        """A function that is handed to other code is taken to be called. Its value is what it does."""
        if not self._may_enter(function):
            return Term("callback")
        decorators = [self.evaluate(decorator) for decorator in function.parts[2:]]
        before, start = dict(self.frame.variables), len(self.record.steps)
        unknowns = [Term("other", "parameter", [number(index)]) for index in range(len(patterns_of(function)))]
        inner = Frame(self.frame.scope, before)
        with self.record.within(self.record.now._replace(in_callback=True)):
            self._enter(inner, function, call("", *unknowns), None)
        own = {each.name for pattern in patterns_of(function) for each in pattern.walk()}
        self.frame.variables |= {word: inner.variables[word] for word in before if word not in own}
        self.blur(before)
        return Term("callback", "", [*decorators, *(self.record.steps[start:] or inner.results)], function)

    def _call(self, term: Term) -> Term:
        if helper := self._helper(term):
            return self._inline(*helper, term)
        callee, arguments = self.expand_callee(term).parts[0], term.arguments
        body = next((argument for argument in arguments if argument.kind == "function"), None)
        if body and callee.title in ITERATORS and callee.kind == "member":
            self.execute(cases(next(iter(patterns_of(body)), NOTHING), callee.parts[0], body.parts[1]))
        elif body and is_among(callee, self.dialect.subtests) and body is not arguments[0]:
            self._subtest(term, body)
        elif is_among(callee, self.dialect.skips):
            conditions = [each for each in arguments[:1] if callee.title.islower() and each.kind == "operator"]
            self.skip(term, *map(self.evaluate, conditions))
        elif callee.title in self.dialect.assumes and arguments:
            condition = self.evaluate(next((each for each in arguments if each.kind != "text"), NOTHING))
            self.skip(term, condition if self.dialect.assumes[callee.title] else operator("not", condition))
        elif callee.title in ("assertions", "hasAssertions"):
            self.counts_assertions = True
        else:
            self._note_mock(callee, term)
            catches = callee.title in self.dialect.catchers
            with self.record.within(self.record.hindered(*[self.hindrance("inverted", term)] * catches)):
                return simplified(term.with_parts([self._callee(term.parts[0]), *map(self.evaluate, term.parts[1:])]))
        return NOTHING

    def _callee(self, term: Term) -> Term:
        """A method is not a field, so it is not looked up in its owner."""
        if term.kind == "member":
            return self._unqualified(term) or term.with_parts([self.evaluate(term.parts[0])])
        return self.evaluate(term)

    def _subtest(self, term: Term, body: Term) -> None:
        title = self.evaluate(term.arguments[0])
        in_table = bool(self.record.now.row) and not term.arguments[0].is_fixed
        with self.record.case(*[Term("subtest", "", [title], term)] * (not in_table)):
            start, steps = len(self.record.checks), len(self.record.steps)
            self._enter(Frame(self.frame.scope, self.frame.variables), body, call(""), None)
            if len(self.record.checks) == start:
                self.record.check_that_it_runs(term, self.path, steps)

    def _note_mock(self, callee: Term, term: Term) -> None:
        if not is_among(callee, self.dialect.mocks):
            return
        owner = callee.parts[0] if callee.kind == "member" else NOTHING
        arguments = (owner if owner.kind == "call" else term).arguments  # `spyOn(cart, "total").mockReturnValue(1)`
        target = next((each for each in arguments[:2] if each.kind in ("text", "call")), text(""))
        if term.get("wraps") is None:
            imported = self.library.imported_from(self.frame.scope, target.name) if "/" in target.name else []
            for word in imported or [target.title or target.name.rpartition(".")[2]]:
                self.record.mocks[word] = self.hindrance("mock", term)

    def _helper(self, term: Term) -> tuple[Frame, Term] | None:
        """The function of test code that a call goes to, and the frame to run it in."""
        callee, scope = term.parts[0], self.frame.scope
        if callee.kind == "function" or (callee.kind == "name" and callee.name in self.frame.variables):
            local = self.frame.variables.get(callee.name, callee)
            is_function = local.kind == "function" and self._may_enter(local)
            return (Frame(scope, self.frame.variables), local) if is_function else None
        if callee.kind == "member":
            owner = callee.parts[0]
            home = self.library.namespace(scope, owner.name) if owner.kind == "name" else None
            if home is None and not (self.dialect.shares_folder and callee.name.lower().startswith(_HELPER_PREFIXES)):
                return None
            scope = home or scope
        found = [each for each in self.library.lookup(scope, callee.title) if each[1].kind == "function"]
        fitting = [each for each in found if len(patterns_of(each[1])) == len(term.parts) - 1]
        for home, helper in [each for each in fitting or found if self._may_enter(each[1])][-1:]:
            if not self.library.is_assertion(callee.title) or home.facts is self.frame.scope.facts:
                return Frame(home, self.frame.variables if home.parent else None), helper
        return None

    def _may_enter(self, function: Term) -> bool:
        return len(self._entered) < 2 * _DEEPEST_CALL and not any(function is each for each in self._entered)

    def _inline(self, frame: Frame, helper: Term, term: Term) -> Term:
        invocation = term.with_parts([name(term.title), *map(self.evaluate, term.parts[1:])])
        start = len(self.record.checks)
        value = self._enter(frame, helper, invocation, term)
        is_assertion = is_named_as_assertion(term.title) or self.library.is_assertion(term.title)
        if is_assertion and len(self.record.checks) == start:
            self.claim(Claim("opaque", sequence(invocation.parts[1:])), term)
        return value

    def _enter(self, frame: Frame, function: Term, invocation: Term, site: Term | None) -> Term:
        outer, self.frame = self.frame, frame
        self._entered.append(function)
        self._pass(function, invocation)
        with self.record.within(self.record.now._replace(site=self.record.now.site or site, caught=None)):
            self.execute(function.parts[1])
        self._entered.pop()
        self.frame = outer
        if frame.scope.parent:  # a method may set the test's fields
            outer.variables = frame.variables | outer.variables
        results = list(dict.fromkeys(frame.results))
        return Term("other", "either", results) if results[1:] else next(iter(results), NOTHING)

    def _pass(self, function: Term, invocation: Term) -> None:
        arguments = invocation.arguments
        for index, (pattern, default) in enumerate(parameter.parts for parameter in function.parts[0].parts):
            if pattern.kind == "rest":
                self.bind(pattern.parts[0], sequence(arguments[index:]))
                arguments = []
            elif given := arguments[index] if index < len(arguments) else invocation.get(pattern.name):
                self.bind(pattern, given)
            else:
                self.bind(pattern, pattern if default is NOTHING else self.evaluate(default))
