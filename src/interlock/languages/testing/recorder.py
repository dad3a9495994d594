"""Keeps the account of one test while the interpreter walks through it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from interlock.model.terms import NOTHING, Term, sequence
from interlock.model.tests import Check, Claim, Hindrance


class Circumstances(NamedTuple):
    """What holds for every check within some stretch of code."""

    hindrances: tuple[Hindrance, ...] = ()
    row: tuple[Term, ...] = ()
    site: Term | None = None
    prepares: bool = False
    in_callback: bool = False
    caught: Term | None = None
    """The exception that is being handled."""


class Recorder:
    def __init__(self) -> None:
        self.checks: list[Check] = []
        self.steps: list[Term] = []
        self.unused: dict[str, Term] = {}
        """Results that have been named or printed, and not yet read."""
        self.mocks: dict[str, Hindrance] = {}
        self.skips: tuple[Hindrance, ...] = ()
        self.now = Circumstances()
        self._recent: list[Term] = []
        self._history = 0
        self._has_checked = False

    @contextmanager
    def within(self, circumstances: Circumstances) -> Iterator[None]:
        outer, self.now = self.now, circumstances
        yield
        self.now = outer

    def hindered(self, *hindrances: Hindrance) -> Circumstances:
        return self.now._replace(hindrances=self.now.hindrances + hindrances)

    @contextmanager
    def case(self, *row: Term) -> Iterator[None]:
        """A table row or a subtest. What happens in it is no part of the next one's past."""
        outer = self.skips, self._history, self._has_checked, self._recent
        self._recent, first_check, first_step = list(self._recent), len(self.checks), len(self.steps)
        with self.within(self.now._replace(row=(*self.now.row, *row))):
            yield
        if len(self.checks) > first_check:
            self.skips, self._history, self._has_checked, self._recent = outer
        else:
            self._recent = (outer[3] if not outer[2] else []) + self.steps[first_step:]

    def step(self, action: Term, *, for_value: bool = False) -> None:
        """A call that is made for its value is part of whichever subject uses that value."""
        self.steps.append(action)
        self._history = hash((self._history, action.digest))
        if not for_value:
            self.unused.clear()  # what was named before this only prepared for it
            self._recent = [action] if self._has_checked else [*self._recent, action]
            self._has_checked = False

    def check(self, claim: Claim, written: Term, path: str, *more: Hindrance) -> None:
        now = self.now
        hindrances = (*self.skips, *now.hindrances, *more, *self._mocks_of(claim))
        site, steps = now.site or written, tuple(self._recent)
        self.checks.append(Check(claim, written, path, site, now.row, steps, self._history, hindrances, now.prepares))
        self._has_checked = True

    def check_that_it_runs(self, written: Term, path: str, since: int = 0) -> None:
        self.check(Claim("runs", sequence(self.steps[since:])), written, path)

    def last_step(self, since: int) -> Term:
        return self.steps[-1] if len(self.steps) > since else NOTHING

    def _mocks_of(self, claim: Claim) -> list[Hindrance]:
        """The mocks that answer in place of the call whose result is checked."""
        subject = claim.subject
        while subject.parts and (subject.kind != "call" or subject.title == "len"):
            subject = subject.parts[-1 if subject.kind == "call" else 0]
        return [self.mocks[subject.title]] if subject.kind == "call" and subject.title in self.mocks else []
