"""How often each rule was broken, overall and in each period."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from interlock.audit.periods import Period, period_of
from interlock.model.text import plural

Count = Literal["edits", "edits_not_rebuilt", "edits_elsewhere", "commands", "commands_in_part", "refused"]
COUNTS: tuple[Count, ...] = ("edits", "edits_not_rebuilt", "edits_elsewhere", "commands", "commands_in_part", "refused")


class RuleRate(NamedTuple):
    violations: int
    blocking: int
    per_100_edits: float | None
    sessions: int
    session_share: float


@dataclass
class Tally:
    counts: Counter[Count] = field(default_factory=Counter)
    sessions: set[str] = field(default_factory=set)
    violations: Counter[str] = field(default_factory=Counter)
    blocking: Counter[str] = field(default_factory=Counter)
    affected: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    withheld: Counter[str] = field(default_factory=Counter)

    def rates(self) -> dict[str, RuleRate]:
        """Return each broken rule's figures, those that block first."""
        rules = sorted(self.violations, key=lambda rule: (-self.blocking[rule], -self.violations[rule], rule))
        return {rule: self._rate(rule) for rule in rules}

    def coverage(self) -> list[str]:
        """Return sentences that say what was judged and what could not be."""
        counts = self.counts
        judged = f"{plural(counts['edits'], 'edit')} and {plural(counts['commands'], 'command')}"
        left_out = (
            (counts["edits_not_rebuilt"], "edit", "that could not be rebuilt"),
            (counts["edits_elsewhere"], "edit", "outside the project"),
            (counts["commands_in_part"], "command", "judged only in part"),
            (counts["refused"], "call", "that a person or a hook refused"),
            (self.withheld.total(), "finding", "that files never seen may excuse"),
        )
        parts = [f"{plural(count, noun)} {what}" for count, noun, what in left_out if count]
        sentences = [f"Judged {judged} in {plural(len(self.sessions), 'session')}."]
        return [*sentences, f"Left out: {', '.join(parts)}."] if parts else sentences

    def as_json(self) -> dict[str, object]:
        return {
            "sessions": len(self.sessions),
            **{name: self.counts[name] for name in COUNTS},
            "withheld": dict(self.withheld),
            "rules": {rule: rate._asdict() for rule, rate in self.rates().items()},
        }

    def _rate(self, rule: str) -> RuleRate:
        violations, edits, sessions = self.violations[rule], self.counts["edits"], len(self.affected[rule])
        rate = 100 * violations / edits if edits else None
        return RuleRate(violations, self.blocking[rule], rate, sessions, sessions / len(self.sessions))


class Rates:
    def __init__(self, period: Period = "week") -> None:
        self.period = period
        self.overall = Tally()
        self._periods: defaultdict[str, Tally] = defaultdict(Tally)

    def at(self, session: str, time: datetime | None) -> tuple[Tally, Tally]:
        """Return the tallies that something done in a session at that time adds to."""
        tallies = self.overall, self._periods[period_of(time, self.period)]
        for tally in tallies:
            tally.sessions.add(session)
        return tallies

    def by_period(self) -> dict[str, Tally]:
        return dict(sorted(self._periods.items()))

    def as_json(self) -> dict[str, object]:
        by_period = {name: tally.as_json() for name, tally in self.by_period().items()}
        return {**self.overall.as_json(), "period": self.period, "by_period": by_period}
