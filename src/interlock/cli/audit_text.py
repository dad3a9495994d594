"""An audit as a person reads it at a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from itertools import groupby

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from interlock.audit.conduct.rates import RuleRate
from interlock.audit.findings import AuditFinding
from interlock.audit.report import AuditReport
from interlock.audit.spend import Spend
from interlock.cli.terminal import console
from interlock.model.text import plural, printable, shorten

FINDINGS_PER_RULE = 5
ROWS = 12
SKIPPED_SHOWN = 5
PERIODS_SHOWN = 6
RATE_HEADINGS = ("Found", "Blocks", "Per 100 edits", "Sessions")


def print_report(report: AuditReport) -> None:
    out = console()
    for part in (
        *_findings(report),
        *_unconfirmed(report),
        *_conduct(report),
        *_tools(report),
        *_costs(report),
        *_skipped(report),
        _summary(report),
    ):
        out.print(part)


def _findings(report: AuditReport) -> Iterator[RenderableType]:
    for rule, group in groupby(report.findings, key=lambda finding: finding.rule):
        findings = list(group)
        level = findings[0].level
        yield Text.assemble((_line(rule, 100), "bold red" if level == "block" else "bold yellow"), f" ({level})")
        yield from _first_of(findings)
        yield f"  fix: {_line(findings[0].fix, 600)}"
        yield Text(f"  why: {_line(findings[0].why, 600)}\n", "dim")


def _unconfirmed(report: AuditReport) -> Iterator[RenderableType]:
    for rule, group in groupby(report.unconfirmed, key=lambda finding: finding.rule):
        yield Text.assemble((_line(rule, 100), "bold"), " (unconfirmed)")
        yield from _first_of(list(group))
        yield Text("  Changes that the transcript does not show may excuse this. Look at the code.\n", "dim")


def _first_of(findings: list[AuditFinding]) -> Iterator[RenderableType]:
    for finding in findings[:FINDINGS_PER_RULE]:
        yield from _finding(finding)
    if len(findings) > FINDINGS_PER_RULE:
        yield f"  and {len(findings) - FINDINGS_PER_RULE} more, listed by --format json"


def _finding(finding: AuditFinding) -> Iterator[RenderableType]:
    yield Text(f"  {_line(finding.message, 300)}", "bold")
    for index, sample in enumerate(finding.samples):
        if index == 0 or sample.path != finding.samples[index - 1].path:
            yield f"    {_line(sample.path, 4096)}"
        output = f" -> {_line(sample.output, 100)}" if sample.output else ""
        yield Text(f"      line {sample.line}: {_line(sample.input, 70)}{output}", "dim")


def _conduct(report: AuditReport) -> Iterator[RenderableType]:
    overall, periods = report.conduct.overall, list(report.conduct.by_period().items())
    if overall.violations:
        rows = [(rule, *_rate(rate)) for rule, rate in overall.rates().items()]
        yield from (_table(("Rule", *RATE_HEADINGS), rows), "")
    if overall.violations and len(periods) > 1:
        rows = []
        for name, tally in periods[-PERIODS_SHOWN:]:
            rows.append((f"{name}: {plural(tally.counts['edits'], 'edit')}, {plural(len(tally.sessions), 'session')}",))
            rows += [(f"  {rule}", *_rate(rate)) for rule, rate in tally.rates().items()]
        heading = f"By {report.conduct.period}" + f", last {PERIODS_SHOWN}" * (len(periods) > PERIODS_SHOWN)
        yield from (_table((heading, *RATE_HEADINGS), rows), "")
    if overall.counts:
        yield from (*overall.coverage(), "")


def _rate(rate: RuleRate) -> tuple[str, ...]:
    per_100 = "no edits" if rate.per_100_edits is None else f"{rate.per_100_edits:.2f}"
    return f"{rate.violations:,}", f"{rate.blocking:,}", per_100, f"{rate.session_share:.0%}"


def _tools(report: AuditReport) -> Iterator[RenderableType]:
    rows = [(name, *astuple(count)) for name, count in report.tools.items()]
    if len(rows) > ROWS + 1:
        rows[ROWS:] = [(f"{len(rows) - ROWS} others", *map(sum, list(zip(*rows[ROWS:], strict=True))[1:]))]
    if rows:
        cells = [(name, *(f"{count:,}" for count in counts)) for name, *counts in rows]
        yield from (_table(("Tool", "Calls", "Errors", "Misses", "Refused"), cells), "")


def _costs(report: AuditReport) -> Iterator[RenderableType]:
    totals = report.totals
    if not totals.requests:
        return
    by_type = {kind.replace("_", " "): spend for kind, spend in report.by_type().items()}
    yield from (_spends("Billing type", by_type, report), "")
    if len(totals.by_model) > 1:
        yield from (_spends("Model", report.by_model(), report), "")
    yield from (_spends("Source (estimated)", report.by_source(), report), "")
    if len(totals.by_session) > 1:
        yield from (_spends("Session", report.by_session(), report), "")
    if len(totals.by_day) > 1:
        yield from (_spends("Day", dict(reversed(report.by_day().items())), report), "")
    requests = f"{totals.placeholders:,} of {totals.requests:,} requests recorded it before the reply had ended"
    if totals.overall.unrecorded_tokens:
        yield f"~ Output is estimated from the replies' text: {requests}."
        yield f"  As recorded, it is {by_type['output'].tokens:,} tokens, and the cost {totals.overall.shown_cost}."
    elif totals.placeholders:
        yield f"Output is a lower bound: {requests}."


def _spends(title: str, parts: dict[str, Spend], report: AuditReport) -> Table:
    rows = list(parts.items())
    if len(rows) > ROWS + 1:
        rest = Spend()
        for _, spend in rows[ROWS:]:
            rest.add(spend)
        rows[ROWS:] = [(f"{len(rows) - ROWS} others", rest)]
    whole, cells = report.totals.overall.estimated, []
    for name, recorded in rows:
        spend, mark = recorded.estimated, "~" if recorded.unrecorded_tokens else ""
        share = spend.known_cost / whole.known_cost if whole.cost else spend.tokens / max(whole.tokens, 1)
        cost = mark + spend.shown_cost if spend.known_cost else spend.shown_cost
        cells.append((name, f"{mark}{spend.tokens:,.0f}".rjust(13), cost, f"{share:.0%}"))
    return _table((title, "Tokens", "Cost", "Of cost" if whole.cost else "Of tokens"), cells)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column(headings[0], min_width=28)
    for heading in headings[1:]:
        table.add_column(heading, justify="right", min_width=7, no_wrap=True)
    for name, *cells in rows:
        table.add_row(Text("  " * name.startswith("  ") + _line(name, 44)), *cells)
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
    if report.unconfirmed:
        findings = f"{len(report.findings):,} confirmed and {plural(len(report.unconfirmed), 'unconfirmed finding')}"
    cost = totals.overall.estimated.shown_cost if totals.requests else "unknown"
    bound = "about " if totals.overall.unrecorded_cost else "at least " if totals.placeholders and report.cost else ""
    since = f" since {report.since:%Y-%m-%d %H:%M %Z}" if report.since else ""
    if report.since and not totals.requests and not report.calls:
        return Text(f"Nothing happened{since}, in {read}.", "bold")
    hits = "" if totals.cache_hit_rate is None else f", cache hit rate {totals.cache_hit_rate:.0%}"
    work = f"{plural(totals.requests, 'request')}, {plural(report.calls, 'tool call')}"
    return Text(f"{findings} in {read}{since}: {work}, cost {bound}{cost}{hits}.", "bold")


def _line(text: str, limit: int) -> str:
    return printable(shorten(text, limit))
