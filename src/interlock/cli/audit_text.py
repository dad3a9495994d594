"""An audit as a person reads it at a terminal."""

from collections.abc import Iterator
from itertools import groupby

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from interlock.audit.findings import AuditFinding
from interlock.audit.report import AuditReport
from interlock.audit.spend import Spend
from interlock.cli.terminal import console
from interlock.model.text import plural, printable, shorten
from interlock.trace.money import dollars

FINDINGS_PER_RULE = 5
ROWS = 12
SKIPPED_SHOWN = 5


def print_report(report: AuditReport) -> None:
    out = console()
    for part in (*_findings(report), *_costs(report), *_skipped(report), _summary(report)):
        out.print(part)


def _findings(report: AuditReport) -> Iterator[RenderableType]:
    for rule, group in groupby(report.findings, key=lambda finding: finding.rule):
        findings = list(group)
        yield Text(rule, "bold red" if findings[0].level == "block" else "bold yellow")
        for finding in findings[:FINDINGS_PER_RULE]:
            yield from _finding(finding)
        if len(findings) > FINDINGS_PER_RULE:
            yield f"  and {len(findings) - FINDINGS_PER_RULE} more, listed by --format json"
        yield f"  fix: {findings[0].fix}"
        yield Text(f"  why: {findings[0].why}\n", "dim")


def _finding(finding: AuditFinding) -> Iterator[RenderableType]:
    yield Text(f"  {_line(finding.message, 300)}", "bold")
    for index, sample in enumerate(finding.samples):
        if index == 0 or sample.path != finding.samples[index - 1].path:
            yield f"    {_line(sample.path, 4096)}"
        yield Text(f"      line {sample.line}: {_line(sample.input, 70)} -> {_line(sample.output, 100)}", "dim")


def _costs(report: AuditReport) -> Iterator[RenderableType]:
    if not report.totals.requests:
        return
    by_type = {kind.replace("_", " "): spend for kind, spend in report.by_type().items()}
    yield from (_table("Billing type", by_type, report), "")
    if len(report.totals.by_model) > 1:
        yield from (_table("Model", report.by_model(), report), "")
    yield from (_table("Source (estimated)", report.by_source(), report), "")
    if report.totals.placeholders:
        requests = f"{report.totals.placeholders:,} of {report.totals.requests:,} requests"
        yield f"Output is a lower bound: {requests} recorded it before the reply had ended."


def _table(title: str, parts: dict[str, Spend], report: AuditReport) -> Table:
    rows = list(parts.items())
    if len(rows) > ROWS + 1:
        rest = Spend()
        for _, spend in rows[ROWS:]:
            rest.add(spend)
        rows[ROWS:] = [(f"{len(rows) - ROWS} others", rest)]
    table = Table(box=None, pad_edge=False)
    table.add_column(title, min_width=28)
    whole = report.totals.overall
    for heading in ("Tokens", "Cost", "Of cost" if whole.cost else "Of tokens"):
        table.add_column(heading, justify="right", min_width=13 if heading == "Tokens" else 7, no_wrap=True)
    for name, spend in rows:
        share = spend.known_cost / whole.known_cost if whole.cost else spend.tokens / max(whole.tokens, 1)
        table.add_row(Text(_line(name, 44)), f"{spend.tokens:,.0f}", _cost(spend), f"{share:.0%}")
    return table


def _skipped(report: AuditReport) -> Iterator[RenderableType]:
    for entry in report.skipped[:SKIPPED_SHOWN]:
        yield Text(f"skipped: {_line(entry.path, 4096)}: {_line(entry.reason, 200)}", "yellow")
    if len(report.skipped) > SKIPPED_SHOWN:
        yield Text(f"skipped: {len(report.skipped) - SKIPPED_SHOWN} more, listed by --format json", "yellow")


def _summary(report: AuditReport) -> Text:
    totals = report.totals
    read = plural(sum(report.transcripts.values()), "transcript")
    findings = plural(len(report.findings), "finding") if report.findings else "No findings"
    cost = _cost(totals.overall) if totals.requests else "unknown"
    bound = "at least " if totals.placeholders and report.cost else ""
    hits = "" if totals.cache_hit_rate is None else f", cache hit rate {totals.cache_hit_rate:.0%}"
    work = f"{plural(totals.requests, 'request')}, {plural(report.calls, 'tool call')}"
    return Text(f"{findings} in {read}: {work}, cost {bound}{cost}{hits}.", "bold")


def _cost(spend: Spend) -> str:
    return f"{dollars(spend.known_cost)} + unknown" if spend.known_cost and not spend.priced else dollars(spend.cost)


def _line(text: str, limit: int) -> str:
    return printable(shorten(text, limit))
