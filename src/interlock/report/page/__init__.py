"""A report as one HTML page. It reads without its script, which only filters the tests."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from interlock.gates.messages import described
from interlock.model.changed_tests import ChangedCheck, ChangedTest, ChangeKind
from interlock.model.text import plural
from interlock.model.verdict import Approval, Finding
from interlock.page import Child, Markup, asset, document, tag
from interlock.report.content import TITLES, Report, outcome, place_of
from interlock.report.page.side_by_side import marked, side_by_side
from interlock.report.page.timeline import timeline
from interlock.session.log import LogEntry

Item = TypeVar("Item")
_MOST_UNFOLDED = 15
_MOST_UNFOLDED_ROWS = 6
_MOST_ROWS = 1000
_MOST_CHECKS = 4
_TEXT_CHARACTERS = 3_000_000
"""Of the code of all tests together. The tests past it are listed without theirs."""
_LEADS: dict[ChangeKind, str] = {
    "rewritten": "These tests now check something else. Only you can say whether that was wanted.",
    "removed": "",
    "added": "A test is proven if it passes, and fails without the change to the source.",
    "edited": "Renamed, moved, tidied or made stronger.",
}
_TONES = {
    **dict.fromkeys(("block", "fails", "lost", "left"), "bad"),
    **dict.fromkeys(("warn", "unproven", "skipped", "replaced", "approved"), "doubt"),
    **dict.fromkeys(("proven", "repaired"), "good"),
}


def as_page(report: Report) -> str:
    cards = Cards(report)
    verdict = report.verdict
    errors = [_row("could not check", "block", error.path, error.as_text()) for error in verdict.errors]
    approve = tag("p.next", "To let what blocks stand, run ", tag("code", report.approve)) if report.approve else None
    findings = _section(
        "findings", report.findings_title, [_rows(report.findings, _finding), approve], len(report.findings)
    )
    body = tag(
        "main",
        _header(report),
        _section("errors", "Could not check", errors, len(errors)),
        findings if verdict.blocking else None,
        _filter() if len(verdict.tests) > _MOST_UNFOLDED else None,
        [_section(kind, TITLES[kind], cards.of(kind), len(report.tests(kind)), _LEADS[kind]) for kind in TITLES],
        None if verdict.blocking else findings,
        _section("approved", "Approved", _rows(verdict.approved, _approval), len(verdict.approved)),
        _section(
            "timeline", "Findings over time", timeline(report), len(report.log), "By rule and agent, from the log."
        ),
        _section("stopped", "Stopped at the gates", _rows(report.stopped, _log_entry), len(report.stopped)),
        _section(
            "skipped",
            "Skipped",
            _rows(verdict.skipped, lambda each: tag("p.note", _prose(described(each)))),
            len(verdict.skipped),
        ),
    )
    return document(
        f"{report.project}: interlock report", body, asset(__name__, "page.css"), asset(__name__, "filter.js")
    )


def _header(report: Report) -> Markup:
    verdict, kinds = report.verdict, Counter(test.kind for test in report.verdict.tests)
    proven = sum(test.proof is not None and test.proof.result == "proven" for test in report.tests("added"))
    with_subject = sum(test.cause == "subject gone" for test in verdict.tests)
    blocking, repaired = len(verdict.blocking), sum(entry.fate == "repaired" for entry in report.log)
    figures = (
        _figure("rewritten", TITLES["rewritten"], kinds["rewritten"], "", "doubt"),
        _figure("removed", TITLES["removed"], kinds["removed"], f"{with_subject:,} with the tested code", "doubt"),
        _figure("added", TITLES["added"], kinds["added"], f"{proven:,} proven by a run", "plain"),
        _figure(
            "findings",
            report.findings_title,
            len(report.findings),
            f"{blocking:,} blocking",
            "bad" if blocking else "plain",
        ),
        _figure("stopped", "Stopped at the gates", len(report.stopped), f"{repaired:,} repaired", "plain"),
    )
    made = time.strftime("%Y-%m-%d %H:%M", time.localtime(report.made))
    return tag(
        "header",
        tag("p.brand", tag("b", "interlock"), " report", tag("time", made)),
        tag("h1", report.project),
        tag("p.scope", f"{report.scope.title}: {report.headline}."),
        tag("nav.figures", figures, aria_label="Summary"),
    )


def _figure(target: str, label: str, count: int, detail: str, tone: str) -> Markup:
    parts = tag("span", label), tag("strong", f"{count:,}"), tag("small", detail if count else None)
    return tag(f"a.figure.{tone}", parts, href=f"#{target}") if count else tag("div.figure.none", parts)


def _filter() -> Markup:
    field = tag("input", type="search", placeholder="Filter tests by name, file or code", aria_label="Filter tests")
    return tag("div", field, tag("output"), id="filter", hidden=True)


def _section(name: str, title: str, content: Child, count: int, lead: str = "") -> Markup | None:
    heading = tag("h2", title, tag("span.count", f"{count:,}"))
    return tag("section", heading, tag("p.lead", lead) if lead else None, content, id=name) if count else None


class Cards:
    """Builds a card for each test, with its code for as long as the page has room."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._room = _TEXT_CHARACTERS

    def of(self, kind: ChangeKind) -> Iterator[Markup]:
        """Yield the first few cards, and the others folded by file."""
        groups = self._report.promises if kind == "rewritten" else [(test, []) for test in self._report.tests(kind)]
        is_open = kind == "rewritten" or (kind != "edited" and len(groups) <= 3)
        for test, alike in groups[:_MOST_UNFOLDED]:
            yield self._card(test, is_open=is_open)
            if alike:
                yield self._folded(f"The same edit in {len(alike):,} more tests", alike)
        if rest := [each for test, alike in groups[_MOST_UNFOLDED:] for each in (test, *alike)]:
            yield self._folded(f"{len(rest):,} more", rest)

    def _folded(self, label: str, tests: Sequence[ChangedTest]) -> Markup:
        by_file = defaultdict(list)
        for test in tests:
            by_file[test.latest.path].append(self._card(test, is_open=False))
        if len(tests) <= _MOST_UNFOLDED or len(by_file) == 1:
            return tag("details.more", tag("summary", label), by_file.values())
        files = (
            tag("details.more.file", tag("summary", tag("code", path), tag("span.count", len(cards))), cards)
            for path, cards in by_file.items()
        )
        return tag("details.more", tag("summary", f"{label}, in {plural(len(by_file), 'file')}"), files)

    def _card(self, test: ChangedTest, *, is_open: bool) -> Markup:
        latest, findings = test.latest, self._report.findings_of(test)
        badges = [_badge(rule, level) for rule, level in dict.fromkeys((each.rule, each.level) for each in findings)]
        if test.cause:
            badges.append(_badge(outcome(test), test.cause))
        if test.proof and (test.kind == "added" or test.proof.result == "fails"):
            badges.append(_badge(test.proof.result, test.proof.result))
        more = len(test.checks[_MOST_CHECKS:])
        summary = tag(
            "summary",
            tag("span.title", tag("b", latest.name), tag("span.place", f"{latest.path}:{latest.line}")),
            tag("span.badges", badges),
            map(_check, test.checks[:_MOST_CHECKS]),
            tag("span.check.note", f"and {plural(more, 'more check')}") if more else None,
        )
        self._room -= sum(len(side.text) for side in (test.old, test.new) if side)
        code = side_by_side(test.old, test.new) if self._room >= 0 else tag("p.note", "Its code is in --format json.")
        by_running = [finding.message for finding in findings if finding.rule == "tests/broken-promise"]
        run = outcome(test) if test.proof else ""
        notes = [tag("p.note", _prose(text[0].upper() + text[1:])) for text in (*by_running, run) if text]
        return tag("details.test", summary, code, notes, open=is_open)


def _check(check: ChangedCheck) -> Markup:
    old, new = marked(check.old, check.new)
    parts: list[Child] = [tag("code.old", old)] if check.old else []
    if check.old:
        parts.append(tag("span.arrow", "→") if check.new else tag("span.note", "is gone"))
    parts += [tag("code.new", new) if check.new else None, tag("span.note", _prose(check.note)) if check.note else None]
    return tag("span.check", parts)


def _rows(items: Sequence[Item], row: Callable[[Item], Markup]) -> Iterator[Markup]:
    yield from map(row, items[:_MOST_UNFOLDED_ROWS])
    if rest := items[_MOST_UNFOLDED_ROWS:]:
        left_out = len(rest[_MOST_ROWS:])
        note = tag("p.note", f"… and {left_out:,} more, which --format json lists.") if left_out else None
        yield tag("details.more", tag("summary", f"{len(rest):,} more"), map(row, rest[:_MOST_ROWS]), note)


def _finding(finding: Finding) -> Markup:
    about = f"{finding.rule} · {place_of(finding)} · {finding.id}"
    return _row(finding.level, finding.level, about, finding.message, finding.why if finding.level == "block" else "")


def _approval(approval: Approval) -> Markup:
    return _row(
        "approved", "approved", f"{approval.rule} · {approval.path}", approval.finding, f"Reason: {approval.reason}"
    )


def _log_entry(entry: LogEntry) -> Markup:
    when = time.strftime("%b %d %H:%M", time.localtime(entry.time))
    about = f"{entry.finding.rule} · {place_of(entry.finding)} · {entry.agent}, {entry.gate} gate · {when}"
    return _row(entry.fate, entry.fate, about, entry.finding.message, entry.reason and f"Reason: {entry.reason}")


def _row(label: str, state: str, about: str, message: str, note: str = "") -> Markup:
    text = tag("p", _prose(message)), tag("p.place", about), tag("p.note", _prose(note)) if note else None
    return tag("div.row", _badge(label, state), tag("div", text))


def _badge(label: str, state: str) -> Markup:
    return tag(f"span.badge.{_TONES.get(state, 'plain')}", label)


def _prose(message: str) -> list[Child]:
    """Return a message with what it quotes set as code."""
    return [tag("code", part) if index % 2 else part for index, part in enumerate(re.split("`([^`]*)`", message))]
