"""Works out expressions as far as test code goes: names are replaced, helpers entered and assertions recorded."""

import re
from collections.abc import Callable

from interlock.languages.testing.assertions import checks_response, is_named_as_assertion, read_assertion
from interlock.languages.testing.environment import Environment, Frame
from interlock.languages.testing.mocks import is_stubbed_after, targets_of
from interlock.languages.testing.outline import Scope, is_switch
from interlock.languages.testing.recorder import Recorder
from interlock.languages.testing.responses import as_written, response_claims
from interlock.languages.testing.values import held, simplified
from interlock.languages.testing.vocabulary import (
    ASSERTION_COUNTERS,
    ITERATORS,
    PAGE_QUERY,
    PRINTS,
    UNWRAPPERS,
    is_among,
)
from interlock.model import terms
from interlock.model.terms import FALSE, NOTHING, STATEMENTS, TRUE, Term, call, name, patterns_of, sequence
from interlock.model.tests import Claim


class Evaluator:
    def __init__(self, environment: Environment, record: Recorder, execute: Callable[[Term], object]) -> None:
        """`execute` runs a statement, such as a function's body."""
        self._names = environment
        self._dialect = environment.dialect
        self._record = record
        self._execute = execute

    def evaluate(self, term: Term) -> Term:
        if term.is_fixed or term is NOTHING:
            return term
        match term.kind:
            case "name":
                return self._named(term)
            case "function":
                return self._callback(term)
            case "call":
                return self._assertion(term) or self._call(term)
            case "fixture":
                return self._fixture(term)
            case "await":
                return self.evaluate(term.parts[0])
            case "member" if unqualified := self._unqualified(term):
                return unqualified
            case kind if kind in STATEMENTS:
                start = len(self._record.steps)
                self._execute(term)
                return sequence(self._record.steps[start:])
        return simplified(term.with_parts(map(self.evaluate, term.parts)))

    def perform(self, term: Term) -> Term:
        """Evaluates an expression that stands for what it does."""
        term = term.parts[0] if term.kind == "await" else term
        if term.kind in ("call", "member") and (value := self._assertion(term)):
            return value
        start = len(self._record.steps)
        value = self._call(term) if term.kind == "call" else self.evaluate(term)
        is_printed = term.kind == "call" and term.title in PRINTS
        if value is not NOTHING and not value.is_fixed and (value.kind == "call" or start == len(self._record.steps)):
            self._record.step(value, for_value=is_printed)
        if term.kind == "call" and term.title in UNWRAPPERS and term.parts[0].kind == "member":
            self._record.check(Claim("type", value, name("Ok")), term)
        if term.kind == "call" and (query := re.fullmatch(PAGE_QUERY, term.title)) and query[1] != "query":
            self._check_presence(term, value)
        is_shown = is_printed and not all(argument.is_fixed for argument in term.arguments)
        is_compared = term.kind == "operator" and term.name in ("==", "!=", "in")
        if self._names.is_in_test_itself and (is_shown or is_compared):
            self._record.unused[term.source] = term
        return value

    def _check_presence(self, query: Term, found: Term) -> None:
        """A query that stands alone is there to throw, as `expect(…).toBeInTheDocument()` would."""
        if "@testing-library/" in self._names.frame.scope.file.text and not self._record.now.in_callback:
            self._record.check(Claim("?inthedocument", found, sequence([])), query)

    def _named(self, term: Term) -> Term:
        self._record.unused.pop(term.name, None)
        if value := self._names.frame.variables.get(term.name):
            return self._callback(value) if value.kind == "function" else value
        found = self._names.definition(term.name)
        return self._constant(term.name, *found) if found else self._names.expand(term)

    def _constant(self, word: str, home: Scope, written: Term) -> Term:
        """A helper that is not being called stays a name."""
        if written.kind == "function" or written is NOTHING or not self._names.may_enter(written):
            return name(word)
        if written in (TRUE, FALSE) and is_switch(home, word):
            return written
        with self._names.entering(written, Frame(home)):
            return held(self.evaluate(written))

    def _unqualified(self, term: Term) -> Term | None:
        """`cart.total` is `total` if `cart` is a module."""
        owner, library, scope = term.parts[0], self._names.library, self._names.frame.scope
        if owner.kind != "name" or owner.name in self._names.frame.variables:
            return None
        namespace = library.namespace(scope, owner.name)
        if namespace and (found := library.lookup(namespace, term.name)):
            return self._constant(term.name, *found[-1])
        return None if library.original(scope, owner.name) else Term("name", term.name, at=term)

    def _fixture(self, term: Term) -> Term:
        fixtures, variables = self._names.fixtures, self._names.frame.variables
        home, fixture = self._names.definition(term.name) or (None, NOTHING)
        if home and fixture.kind == "function" and term.name not in fixtures:
            fixtures[term.name] = name(term.name)  # a fixture may ask for the one that it overrides
            with self._record.within(prepares=True, site=self._record.now.site or term):
                wanted = [pattern.name for pattern in patterns_of(fixture)]
                values = [variables.get(word) or self._fixture(Term("fixture", word)) for word in wanted]
                fixtures[term.name] = self._enter(fixture, Frame(home, variables), call(term.name, *values))
        return fixtures.get(term.name) or name(term.name)

    def _assertion(self, term: Term) -> Term | None:
        """Records the term's claims if it is an assertion, and gives its value."""
        if term.kind == "call" and self._names.helper(term):
            return None
        if checks_response(term, self._dialect):
            return self._check_response(term)
        claims = read_assertion(self._names.unaliased(term), self._dialect)
        if claims is None and term.kind == "call" and self._names.library.is_assertion(term.title):
            claims = [Claim(f"?{term.title}", next(iter(term.arguments), NOTHING), sequence(term.parts[2:]))]
        if claims is None:
            return None
        operands = (each for claim in claims for each in (claim.subject, claim.expected, claim.tolerance))
        actions = {claim.subject for claim in claims if claim.relation == "runs"}
        with self._record.expecting(claims, term):
            values = {each: self._operand(each, each in actions) for each in dict.fromkeys(operands)}
        for relation, subject, expected, negated, tolerance in claims:
            claim = Claim(relation, values[subject], values[expected], negated, values[tolerance])
            is_constant = subject.is_fixed and (expected.is_fixed or expected is NOTHING)
            self._record.check(claim, term, is_constant=is_constant)
        return values[claims[0].subject] if claims else NOTHING

    def _check_response(self, link: Term) -> Term:
        response = self.evaluate(link.parts[0].parts[0])
        for claim in response_claims(response, call(link.title, *map(self.evaluate, link.arguments))):
            self._record.check(claim, as_written(link))
        return response

    def _operand(self, operand: Term, is_action: bool) -> Term:
        """An action that is given as a function is the last thing that the function does."""
        if operand.kind == "raised":
            return terms.raised(self._operand(operand.parts[0], is_action=True))
        value = self.evaluate(operand)
        return value.parts[-1] if is_action and value.kind == "callback" and value.parts else value

    def _call(self, term: Term) -> Term:
        if helper := self._names.helper(term):
            return self._inline(term, *helper)
        callee = self._names.unaliased(term).parts[0]
        if self._directs_runner(term, callee):
            return NOTHING
        if (is_among(callee, self._dialect.mocks) and term.get("wraps") is None) or is_stubbed_after(callee):
            for target in targets_of(term, callee, self._names, self.evaluate):
                self._record.mock(target, term)
        with self._record.hindered("inverted", term if callee.title in self._dialect.catchers else None):
            return simplified(term.with_parts([self._callee(term.parts[0]), *map(self.evaluate, term.parts[1:])]))

    def _callee(self, term: Term) -> Term:
        """A method is not a field, so it is not looked up in its owner."""
        if term.kind == "member":
            return self._unqualified(term) or term.with_parts([self.evaluate(term.parts[0])])
        return self.evaluate(term)

    def _directs_runner(self, term: Term, callee: Term) -> bool:
        """Carries out a call that is really a loop, a subtest or a skip."""
        arguments = term.arguments
        body = next((argument for argument in arguments if argument.kind == "function"), None)
        if body and callee.kind == "member" and callee.name in ITERATORS:
            self._execute(terms.cases(next(iter(patterns_of(body)), NOTHING), callee.parts[0], body.parts[1]))
        elif body and body is not arguments[0] and is_among(callee, self._dialect.subtests):
            self._subtest(term, body)
        elif is_among(callee, self._dialect.skips):
            self._record.skip(term, *(self.evaluate(each) for each in arguments[:1] if _is_condition(each)))
        elif callee.title in self._dialect.assumes and arguments:
            condition = self.evaluate(next((each for each in arguments if each.kind != "text"), NOTHING))
            skips_if_true = self._dialect.assumes[callee.title]
            self._record.skip(term, condition if skips_if_true else terms.operator("not", condition))
        elif callee.title in ASSERTION_COUNTERS:
            self._record.counts_assertions = True
        else:
            return False
        return True

    def _subtest(self, term: Term, body: Term) -> None:
        """One that is named after a table's row is that row."""
        title, checks, steps = term.arguments[0], len(self._record.checks), len(self._record.steps)
        is_row = bool(self._record.now.row) and not title.is_fixed
        with self._record.case(*([] if is_row else [Term("subtest", "", [self.evaluate(title)], term)])):
            self._enter(body, self._names.closure(), call(""))
            if len(self._record.checks) == checks:
                self._record.check_that_it_runs(term, since=steps)

    def _inline(self, term: Term, frame: Frame, helper: Term) -> Term:
        arguments = (each if self._can_move(each, frame) else self.evaluate(each) for each in term.parts[1:])
        invocation = call(term.title, *arguments)
        checks, outer, now = len(self._record.checks), self._names.frame, self._record.now
        with self._record.within(site=now.site or term, prepares=now.prepares or now.for_value):
            value = self._enter(helper, frame, invocation)
        if frame.scope.parent:  # a method may set the test's fields
            outer.variables = frame.variables | outer.variables
        is_assertion = is_named_as_assertion(term.title) or self._names.library.is_assertion(term.title)
        if is_assertion and len(self._record.checks) == checks:
            self._record.check(Claim("opaque", sequence(invocation.parts[1:])), term)
        return value

    def _can_move(self, argument: Term, frame: Frame) -> bool:
        """Whether it is a predicate that means the same in a helper's frame, so that it can run where it is called."""
        here = self._names.frame
        if argument.kind != "function" or frame.scope.file is not here.scope.file or not patterns_of(argument):
            return False
        used = {each.name for each in argument.walk() if each.kind == "name"}
        is_comparison = argument.parts[1].kind == "leave" and argument.parts[1].parts[0].kind == "operator"
        return is_comparison and used.isdisjoint(here.variables)

    def _callback(self, function: Term) -> Term:
        """A function that is handed to other code is taken to be called. Its value is what it does."""
        if not self._names.may_enter(function):
            return Term("callback")
        decorators = [self.evaluate(decorator) for decorator in function.parts[2:]]
        patterns, start, inner = patterns_of(function), len(self._record.steps), self._names.closure()
        unknowns = [Term("other", "parameter", [terms.number(index)]) for index in range(len(patterns))]
        own = {each.name for pattern in patterns for each in pattern.walk()}
        with self._record.within(in_callback=True, for_value=False), self._names.perhaps():
            self._enter(function, inner, call("", *unknowns))
            variables = self._names.frame.variables
            variables |= {word: inner.variables[word] for word in variables if word not in own}
        return Term("callback", "", [*decorators, *(self._record.steps[start:] or inner.results)], function)

    def _enter(self, function: Term, frame: Frame, invocation: Term) -> Term:
        with self._names.entering(function, frame), self._record.within(caught=None):
            self._pass(function, invocation)
            self._execute(function.parts[1])
        results = list(dict.fromkeys(frame.results))
        results = [each for each in results if not each.is_fixed] or results  # the rest are its ways to give up
        return invocation if results[1:] else next(iter(results), NOTHING)

    def _pass(self, function: Term, invocation: Term) -> None:
        arguments = invocation.arguments
        for index, (pattern, default) in enumerate(parameter.parts for parameter in function.parts[0].parts):
            if pattern.kind == "rest":
                self._names.bind(pattern.parts[0], sequence(arguments[index:]))
                arguments = []
            elif given := arguments[index] if index < len(arguments) else invocation.get(pattern.name):
                self._names.bind(pattern, given)
            else:
                self._names.bind(pattern, pattern if default is NOTHING else self.evaluate(default))


def _is_condition(argument: Term) -> bool:
    """Playwright's `test.skip(condition)`, as opposed to a reason."""
    return argument.kind == "operator" and argument.name not in ("+", "%")
