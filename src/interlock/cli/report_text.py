"""A report as text for a terminal."""

from collections.abc import Iterator, Sequence

from interlock.cli.verdict_text import Pen
from interlock.gates.messages import described
from interlock.model.changed_tests import ChangedTest, ChangeKind
from interlock.model.text import listed, plural, printable, shorten
from interlock.report.content import TITLES, Report, fates_in_words, place_of

_MOST_ENTRIES = 20
_MOST_NAMES = 5
_MOST_CHECKS = 4
_LINE_CHARACTERS = 400


def report_lines(report: Report, pen: Pen) -> Iterator[str]:
    verdict = report.verdict
    findings = [
        [f"{pen(each.level, f'{each.level} {each.rule}')} {_line(f'{place_of(each)}: {each.message}')} [{each.id}]"]
        for each in report.findings
    ]
    stopped = [
        [_line(f"{each.fate:8} {each.finding.rule} ({each.agent}) {place_of(each.finding)}: {each.finding.message}")]
        for each in report.stopped
    ]
    sections = {
        TITLES["rewritten"]: [list(_promise(report, test, others, pen)) for test, others in report.promises],
        **{TITLES[kind]: _by_file(report, kind, pen) for kind in TITLES if kind != "rewritten"},
        report.findings_title: findings,
        "Approved": [[_line(f"{each.rule} {each.path}: {each.finding} ({each.reason})")] for each in verdict.approved],
        "Stopped at the gates": stopped,
        "By rule and agent": [
            [_line(f"{row.rule} ({row.agent}): {fates_in_words(row.fates)}")] for row in report.by_rule_and_agent
        ],
        "Skipped": [[pen("warn" if each.unread else "dim", _line(described(each)))] for each in verdict.skipped],
    }
    yield pen("bold", _line(f"{report.scope.title}: {report.headline}."))
    for title, entries in sections.items():
        if entries:
            yield from ("", pen("bold", title))
            yield from (f"  {line}" for entry in entries[:_MOST_ENTRIES] for line in entry)
        if more := len(entries[_MOST_ENTRIES:]):
            yield pen("dim", f"  … and {more} more. --html FILE and --format json have them all.")
    if report.approve:
        yield from ("", f"To let what blocks stand: {_line(report.approve)}")


def _promise(report: Report, test: ChangedTest, others: Sequence[ChangedTest], pen: Pen) -> Iterator[str]:
    yield f"{pen('dim', _line(f'{test.latest.path}:{test.latest.line}'))} {_line(test.latest.name)}"
    for check in test.checks[:_MOST_CHECKS]:
        parts = zip(("block", "pass", "dim"), "-+ ", check, strict=True)
        yield from (pen(style, f"  {mark} {_line(text)}") for style, mark, text in parts if text)
    if more := len(test.checks[_MOST_CHECKS:]):
        yield pen("dim", f"    and {plural(more, 'more check')}")
    if remarks := report.remarks(test):
        yield pen("dim", f"    {_line(remarks)}")
    if others:
        yield pen("dim", f"    the same edit in {_line(_names(others))}")


def _by_file(report: Report, kind: ChangeKind, pen: Pen) -> list[list[str]]:
    return [
        [f"{pen('dim', _line(path))} {_line(_names(tests))}: {_line(words)}".removesuffix(": ")]
        for path, tests, words in report.by_file(kind)
    ]


def _names(tests: Sequence[ChangedTest]) -> str:
    return listed([shorten(test.latest.name, 70) for test in tests], _MOST_NAMES)


def _line(text: str) -> str:
    """Return foreign text as one line that cannot drive a terminal."""
    line = printable(text).replace("\n", " ")
    return line if len(line) <= _LINE_CHARACTERS else f"{line[:_LINE_CHARACTERS]}…"
