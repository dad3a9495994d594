"""Keeps the account of one test while the interpreter walks through it."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NamedTuple

from interlock.languages.testing.conditions import settle
from interlock.languages.testing.environment import Environment
from interlock.languages.testing.mocks import EVERYTHING, Target, answering_call, is_made_by_the_test, replaces
from interlock.languages.testing.values import truth_of
from interlock.languages.testing.vocabulary import SET_UP_CALLS
from interlock.model.terms import NOTHING, NULL, TRUE, Term, sequence
from interlock.model.tests import Check, Claim, Hindrance, HindranceKind

_MOST_RECENT = 30


class Circumstances(NamedTuple):
    """What holds for every check within some stretch of code."""

    hindrances: tuple[Hindrance, ...] = ()
    row: tuple[Term, ...] = ()
    site: Term | None = None
    for_value: bool = False
    """A helper that is called here `prepares`."""
    prepares: bool = False
    in_callback: bool = False
    caught: Term | None = None
    """The exception that is being handled."""


class Past(NamedTuple):
    """What has happened so far."""

    skips: tuple[Hindrance, ...] = ()
    history: int = 0
    recent: tuple[Term, ...] = ()
    is_checked: bool = False
    """A check has been made since the last step."""


class Recorder:
    def __init__(self, environment: Environment) -> None:
        self.checks: list[Check] = []
        self.steps: list[Term] = []
        self.unused: dict[str, Term] = {}
        """Results that have been named or printed, and not yet read."""
        self.counts_assertions = False
        """The test fails unless its assertions are reached, as after `expect.assertions(1)`."""
        self.now = Circumstances()
        self._past = Past()
        self._mocks: dict[Target, Hindrance] = {}
        self._environment = environment

    @contextmanager
    def within(self, **circumstances: Any) -> Iterator[None]:
        outer, self.now = self.now, self.now._replace(**circumstances)
        yield
        self.now = outer

    def hindered(
        self, kind: HindranceKind, cause: Term | None, condition: Term = NOTHING
    ) -> AbstractContextManager[None]:
        """With no cause, there is no hindrance."""
        if cause is None:
            return nullcontext()
        return self.within(hindrances=(*self.now.hindrances, self._hindrance(kind, cause, condition)))

    def expecting(self, claims: list[Claim], written: Term) -> AbstractContextManager[None]:
        """Where any exception is expected, so is the failure of an assertion."""
        errors = [claim for claim in claims if claim.subject.kind == "raised"]
        is_narrow = any(each.relation == "type" and "Assertion" not in each.expected.title for each in errors)
        return self.hindered("inverted", written if errors and not is_narrow else None)

    @contextmanager
    def case(self, *row: Term) -> Iterator[None]:
        """A table row or a subtest. If it makes checks, what happens in it is no part of the next one's past."""
        past, checks = self._past, len(self.checks)
        with self.within(row=(*self.now.row, *row)):
            yield
        if len(self.checks) > checks:
            self._past = past

    def step(self, action: Term, *, for_value: bool = False) -> None:
        """A call that is made for its value is part of whichever subject uses that value."""
        self.steps.append(action)
        past = self._past = self._past._replace(history=hash((self._past.history, action.digest)))
        if not for_value:
            self._past = past._replace(
                recent=(action,) if past.is_checked else (*past.recent[-_MOST_RECENT:], action), is_checked=False
            )
            self.unused.clear()  # what was named before this only prepared for it

    def last_step(self, since: int) -> Term:
        return self.steps[-1] if len(self.steps) > since else NOTHING

    def skip(self, cause: Term, condition: Term = TRUE) -> None:
        truth = truth_of(condition)
        conditions = [each.condition for each in self.now.hindrances if each.kind == "guard"]
        conditions += [] if truth else [condition]
        if truth is not False:
            skip = self._hindrance("conditional skip" if conditions else "skip", cause, sequence(conditions))
            self._past = self._past._replace(skips=(*self._past.skips, skip))

    def mock(self, target: Target, cause: Term) -> None:
        self._mocks[target] = self._hindrance("mock", cause)

    def check(self, claim: Claim, written: Term, *, is_constant: bool = False) -> None:
        now, past, path = self.now, self._past, self._environment.path
        for settled in settle(claim, self._environment.dialect):
            if not self._environment.is_in_test_itself and _guards_set_up(settled):
                continue
            hindrances = (*past.skips, *now.hindrances, *self._mocks_of(settled.subject))
            if is_constant or _always_holds(settled):
                hindrances += (self._hindrance("constant", written),)
            site = now.site or written
            self.checks.append(
                Check(settled, written, path, site, now.row, past.recent, past.history, hindrances, now.prepares)
            )
        self._past = past._replace(is_checked=True)

    def check_that_it_runs(self, written: Term, since: int = 0) -> None:
        self.check(Claim("runs", sequence(self.steps[since:])), written)

    def _hindrance(self, kind: HindranceKind, cause: Term, condition: Term = NOTHING) -> Hindrance:
        source = cause.source.partition("\n")[0] if cause.kind in ("if", "catch") else cause.source
        return Hindrance(kind, source, self._environment.path, cause.line, condition)

    def _mocks_of(self, subject: Term) -> list[Hindrance]:
        """The mock that answers in place of the call whose result is checked."""
        if whole := self._mocks.get(Target(EVERYTHING)):
            return [whole]
        invocation = answering_call(subject)
        if invocation is NOTHING:
            return []
        if is_made_by_the_test(invocation):
            return [self._hindrance("mock", invocation.parts[0])]
        return [mock for target, mock in self._mocks.items() if replaces(target, invocation)][-1:]


def _guards_set_up(claim: Claim) -> bool:
    """Whether it only says that the standard library opened a file, compiled a pattern or the like."""
    is_success = not claim.negated and (claim.expected == NULL or claim.expected.title == "Ok")
    action = claim.subject.parts[0] if claim.subject.kind == "item" else claim.subject
    action = action.parts[0].parts[0] if action.title == "unwrap" and action.parts[0].parts else action
    return is_success and action.kind == "call" and re.match(SET_UP_CALLS, action.source) is not None


def _always_holds(claim: Claim) -> bool:
    """`x or True`, and `assert (x, "message")`."""
    is_tuple = claim.subject.kind == "list" and bool(claim.subject.parts)
    return claim.relation == "truthy" and not claim.negated and (claim.subject is TRUE or is_tuple)
