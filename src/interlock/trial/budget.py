"""The budget: money is reserved before it can be spent, so neither parallel runs nor a kill can pass it."""

from collections import Counter
from dataclasses import dataclass

from interlock.trace.money import dollars
from interlock.trial.errors import OutOfBudget
from interlock.trial.journal import Journal

_DUST = 1e-9  # of float sums, which must not refuse a run that fits exactly


@dataclass(frozen=True)
class Spending:
    budget: float
    spent: float
    unknown_costs: int  # charged at their reservation
    dearest_run: float | None
    runs: Counter[str]  # by ending


class Budget:
    """The journal's charges to one account, which is one trial or optimization through all its restarts."""

    def __init__(self, journal: Journal, name: str, limit: float) -> None:
        self._journal, self._name, self._limit = journal, name, limit
        self._account = journal.accounts[name]
        self.kept_back = 0.0  # for the held-out cases

    @property
    def knows_a_cost(self) -> bool:
        return self._account.dearest_run is not None

    def worst_case(self, cap: float | None) -> float:
        """What a run is taken to cost until it says."""
        return (self._account.dearest_run or 0) if cap is None else cap

    def spent(self) -> float:
        with self._journal.lock:
            return self._account.paid + sum(map(self.worst_case, self._account.reserved.values()))

    def reserve(self, cap: float | None, kind: str) -> int | None:
        """A ticket to settle with the journal, or None if the money is not there."""
        if self.spent() + self.worst_case(cap) + self.kept_back > self._limit + _DUST:
            return None
        return self._journal.reserve(self._name, cap, kind)

    def exhausted(self, left_undone: str) -> OutOfBudget:
        kept = f" and {dollars(self.kept_back)} kept for the held-out cases" if self.kept_back else ""
        message = f"the budget of {dollars(self._limit)} ran out, with {dollars(self.spent())} spent{kept}"
        return OutOfBudget(f"{message}: {left_undone}", "Raise `budget` and run this again to carry on.")

    def spending(self) -> Spending:
        account = self._account
        return Spending(self._limit, round(self.spent(), 9), len(account.reserved), account.dearest_run, account.runs)
