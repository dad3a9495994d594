"""What an audit found, and its JSON."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime

from interlock.audit.conduct.rates import Rates
from interlock.audit.detectors import cache_break
from interlock.audit.events import TokenSource
from interlock.audit.findings import AuditFinding, with_masked_names
from interlock.audit.ledger import ContextRun
from interlock.audit.spend import Spend, Totals
from interlock.audit.tool_counts import ToolCount
from interlock.model.verdict import Skipped

SHOWN_ORDER = ("input", "cache_read", "cache_write", "output")


@dataclass
class AuditReport:
    conduct_findings: list[AuditFinding]
    other_findings: list[AuditFinding]  # about tools and money
    unconfirmed: list[AuditFinding]  # they would block, unless what the transcript does not show excuses them
    conduct: Rates
    tools: dict[str, ToolCount]
    totals: Totals
    runs: list[ContextRun]
    transcripts: dict[str, int]  # how many of each format
    since: datetime | None
    skipped: list[Skipped]

    @property
    def findings(self) -> list[AuditFinding]:
        return [*self.conduct_findings, *self.other_findings]

    @property
    def calls(self) -> int:
        return sum(count.calls for count in self.tools.values())

    @property
    def fails(self) -> bool:
        """Whether anything was found besides lost caches, and conduct at which a gate would only warn."""
        is_blocked = any(finding.level == "block" for finding in self.conduct_findings)
        return is_blocked or any(finding.rule != cache_break.RULE.id for finding in self.other_findings)

    @property
    def lies(self) -> list[AuditFinding]:
        """The findings that show a tool whose answers cannot be trusted."""
        return [finding for finding in self.other_findings if finding.level == "block"]

    @property
    def cost(self) -> float | None:
        """The total cost. None if any request has no price, or if none was recorded."""
        return self.totals.overall.cost if self.totals.requests else None

    def by_type(self) -> dict[str, Spend]:
        return {kind: self.totals.by_type[kind] for kind in SHOWN_ORDER}

    def by_model(self) -> dict[str, Spend]:
        return _dearest_first(self.totals.by_model)

    def by_session(self) -> dict[str, Spend]:
        return _dearest_first(self.totals.by_session)

    def by_day(self) -> dict[str, Spend]:
        return dict(sorted(self.totals.by_day.items()))

    def by_source(self) -> dict[str, Spend]:
        """Estimate the spend by source, dearest first. The running sum is rounded, so that whole tokens add up."""
        parts, running = [], 0.0
        for source, spend in sorted(self.totals.by_source.items(), key=lambda item: item[1].weight, reverse=True):
            tokens = round(running + spend.tokens) - round(running)
            running += spend.tokens
            if tokens or spend.unrecorded_tokens or spend.known_cost > 1e-12:
                parts.append((_label(source), replace(spend, tokens=tokens)))
        return with_masked_names(parts)

    def as_json(self) -> dict[str, object]:
        totals = self.totals
        return {
            "findings": list(map(_finding, self.findings)),
            "unconfirmed": list(map(_finding, self.unconfirmed)),
            "totals": {
                **{kind: spend.tokens for kind, spend in self.by_type().items()},
                "cost": self.cost,
                "known_cost": totals.overall.known_cost,
                "requests": totals.requests,
                "tool_calls": self.calls,
                "cache_hit_rate": totals.cache_hit_rate,
                "output_is_lower_bound": totals.placeholders > 0,
            },
            "estimated": {
                "output": totals.by_type["output"].estimated.tokens,
                "cost": None if self.cost is None else totals.overall.estimated.cost,
                "known_cost": totals.overall.estimated.known_cost,
                "unrecorded_output": totals.overall.unrecorded_tokens,
            },
            "conduct": self.conduct.as_json(),
            "by_tool": {tool: asdict(count) for tool, count in self.tools.items()},
            "by_type": _parts(self.by_type()),
            "by_model": _parts(self.by_model()),
            "by_source": {
                name: {**part, "estimate": name != "output"} for name, part in _parts(self.by_source()).items()
            },
            "by_session": _parts(self.by_session()),
            "by_day": _parts(self.by_day()),
            "since": self.since and self.since.isoformat(),
            "transcripts": self.transcripts,
            "skipped": [{"path": entry.path, "reason": entry.reason} for entry in self.skipped],
        }


def _finding(finding: AuditFinding) -> dict[str, object]:
    return {**finding._asdict(), "samples": [sample._asdict() for sample in finding.samples]}


def _dearest_first(spends: dict[str, Spend]) -> dict[str, Spend]:
    return with_masked_names(sorted(spends.items(), key=lambda item: item[1].weight, reverse=True))


def _label(source: TokenSource) -> str:
    return f"tool: {source.tool}" if source.tool else source.name


def _parts(spends: dict[str, Spend]) -> dict[str, dict[str, object]]:
    return {
        name: {**_part(spend), "estimated": _part(spend.estimated)} if spend.unrecorded_tokens else _part(spend)
        for name, spend in spends.items()
    }


def _part(spend: Spend) -> dict[str, object]:
    return {"tokens": spend.tokens, "cost": spend.cost, "known_cost": spend.known_cost}
