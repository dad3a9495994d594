"""A report as Markdown that fits a job summary on GitHub. Text from the repository stays in code spans and blocks."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

from interlock.model.changed_tests import ChangedTest, ChangeKind
from interlock.model.text import listed, plural, printable, shorten
from interlock.report.content import TITLES, Report, fates_in_words, place_of

_SECTION_BYTES = 90_000  # there are ten at most, and GitHub drops a summary of over 1 MiB
_MOST_ROWS = 200
_MOST_UNFOLDED = 20
_MOST_NAMES = 8
_MOST_CHECKS = 6
_CELL_CHARACTERS = 500
_MOST_BACKTICKS = 60  # GitHub takes no run of over 80 for a fence


def as_markdown(report: Report, result: str = "") -> str:
    """Return the report. `result` is the verdict in words, for the heading."""
    verdict, gap = report.verdict, report.gap
    findings = [(each.level, each.rule, place_of(each), each.message, each.id) for each in report.findings]
    approvals = [(each.rule, each.path, each.finding, each.reason, each.id) for each in verdict.approved]
    stopped = [(e.fate, e.finding.rule, e.agent, place_of(e.finding), e.finding.message) for e in report.stopped]
    counts = [(row.rule, row.agent, fates_in_words(row.fates)) for row in report.by_rule_and_agent]
    found = _table(report.findings_title, ("Level", "Rule", "Place", "What", "Id"), findings)
    sections = (
        f"## interlock: {result or 'report'}\n",
        f"{_as_text(report.scope.title)}: {report.headline}.\n",
        f"This report is incomplete, which does not change the result: {_as_text(gap)}\n" if gap else "",
        _table("Could not check", ("Cause", "Next step"), [(error.message, error.hint) for error in verdict.errors]),
        found if verdict.blocking else "",
        f"To let what blocks stand, run {_code_span(report.approve)}.\n" if report.approve else "",
        _promises(report),
        _tests(report, "removed", "Why"),
        _tests(report, "added", "Run"),
        _tests(report, "edited", "Run"),
        "" if verdict.blocking else found,
        _table("Approved in this change", ("Rule", "File", "Finding", "Reason", "Id"), approvals),
        _table("Stopped at the gates", ("Then", "Rule", "Agent", "Place", "What"), stopped),
        _table("By rule and agent", ("Rule", "Agent", "Findings"), counts),
        _table("Skipped", ("File", "Reason"), [(each.path, each.reason) for each in verdict.skipped]),
    )
    return "\n".join(filter(None, sections))


def _promises(report: Report) -> str:
    """Return the rewritten tests as a diff. Each of its lines starts with a mark of ours, so none can end the block."""
    entries = ["".join(_diff_lines(report, test, others)) for test, others in report.promises]
    return _section(TITLES["rewritten"], "```diff\n", entries, "```\n")


def _diff_lines(report: Report, test: ChangedTest, others: Sequence[ChangedTest]) -> list[str]:
    lines = [("@@", f"{test.latest.path}:{test.latest.line} {test.latest.name} @@")]
    for check in test.checks[:_MOST_CHECKS]:
        lines += zip("-+#", check, strict=True)
    if more := len(test.checks[_MOST_CHECKS:]):
        lines.append(("#", f"and {plural(more, 'more check')}"))
    lines.append(("#", report.remarks(test)))
    if others:
        lines.append(("#", f"the same edit in {listed([each.latest.name for each in others])}"))
    return [f"{mark} {shorten(printable(text), _CELL_CHARACTERS)}\n" for mark, text in lines if text]


def _tests(report: Report, kind: ChangeKind, column: str) -> str:
    rows = [
        (path, listed([shorten(test.latest.name, 55) for test in tests], _MOST_NAMES), words)
        for path, tests, words in report.by_file(kind)
    ]
    return _table(TITLES[kind], ("File", "Tests", column), rows)


def _table(title: str, columns: tuple[str, ...], rows: Sequence[Sequence[str]]) -> str:
    head = _row(columns) + _row(["---"] * len(columns))
    return _section(title, head, [_row([_as_text(cell).replace("|", "\\|") for cell in row]) for row in rows])


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def _section(title: str, head: str, entries: Sequence[str], foot: str = "") -> str:
    """Return as many entries as fit. Past the first few they are folded, so that the next heading stays in sight."""
    if not entries:
        return ""
    count = bisect(list(accumulate(len(entry.encode()) for entry in entries[:_MOST_ROWS])), _SECTION_BYTES)
    first, folded = entries[: min(count, _MOST_UNFOLDED)], entries[_MOST_UNFOLDED:count]
    text = f"### {title}\n\n{head}{''.join(first)}{foot}"
    if folded:
        text += f"\n<details><summary>{len(folded)} more</summary>\n\n{head}{''.join(folded)}{foot}\n</details>\n"
    if count < len(entries):
        text += f"\n… and {len(entries) - count} more, which `interlock report --format json` lists.\n"
    return text


def _as_text(text: str) -> str:
    """Return text as a code span of one short line."""
    return _code_span(shorten(printable(text), _CELL_CHARACTERS))


def _code_span(text: str) -> str:
    """Return text as a code span, where nothing is a link, a mention or HTML. No backticks in it can end the span."""
    line = re.sub(f"(`{{{_MOST_BACKTICKS}}})`+", r"\1…", printable(text).replace("\n", " "))
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    space = " " if "`" in line else ""  # Markdown takes one off each end
    return f"{fence}{space}{line}{space}{fence}" if line else ""
