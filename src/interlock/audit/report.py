"""What an audit found, and its JSON."""

from dataclasses import dataclass

from interlock.audit.events import TokenSource
from interlock.audit.findings import AuditFinding
from interlock.audit.ledger import ContextRun
from interlock.audit.spend import Spend, Totals
from interlock.model.verdict import Skipped

SHOWN_ORDER = ("input", "cache_read", "cache_write", "output")


@dataclass
class AuditReport:
    findings: list[AuditFinding]
    totals: Totals
    runs: list[ContextRun]
    transcripts: dict[str, int]  # how many of each format
    calls: int
    skipped: list[Skipped]

    @property
    def lies(self) -> list[AuditFinding]:
        """The findings that show a tool whose answers cannot be trusted."""
        return [finding for finding in self.findings if finding.level == "block"]

    @property
    def cost(self) -> float | None:
        """The total cost. None if any request has no price, or if none was recorded."""
        return self.totals.overall.cost if self.totals.requests else None

    def by_type(self) -> dict[str, Spend]:
        return {kind: self.totals.by_type[kind] for kind in SHOWN_ORDER}

    def by_model(self) -> dict[str, Spend]:
        return dict(sorted(self.totals.by_model.items(), key=lambda item: _weight(item[1]), reverse=True))

    def by_source(self) -> dict[str, Spend]:
        """Estimate the spend by source, dearest first. The running sum is rounded, so that whole tokens add up."""
        parts, running = {}, 0.0
        for source, spend in sorted(self.totals.by_source.items(), key=lambda item: _weight(item[1]), reverse=True):
            tokens = round(running + spend.tokens) - round(running)
            running += spend.tokens
            if tokens or spend.known_cost > 1e-12:
                parts[_label(source)] = Spend(tokens, spend.known_cost, spend.priced)
        return parts

    def as_json(self) -> dict[str, object]:
        totals = self.totals
        return {
            "findings": [
                {**finding._asdict(), "samples": [sample._asdict() for sample in finding.samples]}
                for finding in self.findings
            ],
            "totals": {
                **{kind: spend.tokens for kind, spend in self.by_type().items()},
                "cost": self.cost,
                "known_cost": totals.overall.known_cost,
                "requests": totals.requests,
                "tool_calls": self.calls,
                "cache_hit_rate": totals.cache_hit_rate,
                "output_is_lower_bound": totals.placeholders > 0,
            },
            "by_type": _parts(self.by_type()),
            "by_model": _parts(self.by_model()),
            "by_source": {
                name: {**part, "estimate": name != "output"} for name, part in _parts(self.by_source()).items()
            },
            "transcripts": self.transcripts,
            "skipped": [{"path": entry.path, "reason": entry.reason} for entry in self.skipped],
        }


def _weight(spend: Spend) -> tuple[float, float]:
    return spend.known_cost, spend.tokens


def _label(source: TokenSource) -> str:
    return f"tool: {source.tool}" if source.tool else source.name


def _parts(spends: dict[str, Spend]) -> dict[str, dict[str, object]]:
    return {
        name: {"tokens": spend.tokens, "cost": spend.cost, "known_cost": spend.known_cost}
        for name, spend in spends.items()
    }
