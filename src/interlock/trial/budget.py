"""The budget: money is reserved before it can be spent, so neither parallel runs nor a kill can pass it."""

import math
from collections import Counter
from dataclasses import dataclass

from interlock.trial.errors import OutOfBudget
from interlock.trial.journal import Charge, Journal
from interlock.trial.wording import dollars

_DUST = 1e-9


@dataclass(frozen=True)
class Spending:
    budget: float
    spent: float
    unknown_costs: int  # charged at their reservation
    dearest_run: float | None
    runs: Counter[str]  # by ending


class Budget:
    """The journal's charges to one account, which is one trial or optimization through all its restarts."""

    def __init__(self, journal: Journal, account: str, limit: float) -> None:
        self._journal = journal
        self._account = account
        self._limit = limit
        self._charges = [charge for charge in journal.charges if charge.account == account]
        self.kept_back = 0.0  # for the held-out cases

    def run_costs(self) -> list[float]:
        return [charge.cost for charge in self._charges if charge.kind == "run" and charge.cost is not None]

    def worst_case(self, cap: float | None) -> float:
        """What a run is taken to cost until it says."""
        return max(self.run_costs(), default=0) if cap is None else cap

    def spent(self) -> float:
        dearest = self.worst_case(None)
        return math.fsum(_amount(charge, dearest) for charge in self._charges)

    def reserve(self, cap: float | None, kind: str) -> int | None:
        """A ticket to settle with the journal, or None if the money is not there."""
        if self.spent() + self.worst_case(cap) + self.kept_back > self._limit + _DUST:
            return None
        ticket = self._journal.reserve(self._account, cap, kind)
        self._charges.append(self._journal.charges[ticket])
        return ticket

    def exhausted(self, left_undone: str) -> OutOfBudget:
        kept = f" and {dollars(self.kept_back)} kept for the held-out cases" if self.kept_back else ""
        message = f"the budget of {dollars(self._limit)} ran out, with {dollars(self.spent())} spent{kept}"
        return OutOfBudget(f"{message}: {left_undone}", "Raise `budget` and run this again to carry on.")

    def spending(self) -> Spending:
        return Spending(
            budget=self._limit,
            spent=round(self.spent(), 9),
            unknown_costs=sum(charge.cost is None for charge in self._charges),
            dearest_run=max(self.run_costs(), default=None),
            runs=Counter(charge.ending for charge in self._charges if charge.kind == "run"),
        )


def _amount(charge: Charge, dearest: float) -> float:
    if charge.cost is not None:
        return charge.cost
    return dearest if charge.cap is None else charge.cap
