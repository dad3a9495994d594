"""Builds the text that a person sees when a turn ends: changed and removed tests, denials and open findings."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from interlock.gates.messages import MAX_BYTES, gaps_for_person, grouped, interleaved, not_run_lines
from interlock.model.text import listed, plural, printable, shorten
from interlock.model.verdict import Finding, Verdict

if TYPE_CHECKING:
    from interlock.model.changed_tests import ChangedCheck, ChangedTest, RemovalCause
    from interlock.session.log import LogEntry

CAUSES: "dict[RemovalCause | None, str]" = {
    "lost": "the tested code remains",
    "replaced": "another test stands in",
    "subject gone": "the tested code went too",
    "checked elsewhere": "other tests make the same checks",
}
_BROKEN_PROMISE = "tests/broken-promise"
_MOST_LINES = 4
_MOST_NAMES = 5
_MOST_CHECKS = 2
_NAME_CHARACTERS = 70
_WAITING_CHARACTERS = 600
_HEAD_AND_FOOT_BYTES = 450
_OPEN = "The agent ended its turn with these findings open:"


class Section(NamedTuple):
    """Holds all the lines for one label, such as `denied`, and those of them that are shown."""

    label: str
    lines: list[str]
    shown: list[str]

    @classmethod
    def of(cls, label: str, lines: Sequence[str]) -> "Section":
        labelled = [printable(f"  {label:8} {line}").replace("\n", "\\n") for line in lines]
        return cls(label, labelled, labelled[:_MOST_LINES])

    def text(self) -> list[str]:
        left_out = len(self.lines) - len(self.shown)
        return [*self.shown, f"  {self.label:8} … and {left_out} more"] if left_out else self.shown


def for_person(verdict: Verdict, denials: "Sequence[LogEntry]" = (), base: str | None = None) -> str:
    """Return the summary of a turn, which is empty if nothing happened.

    `denials` are the log's entries for the calls and commits that were denied. `base` is the commit at which the turn
    began, if HEAD has moved since.
    """
    gaps = gaps_for_person(verdict)
    blocking = interleaved(verdict.blocking)
    open_ids = {finding.id for finding in blocking}
    denials = [entry for entry in reversed(denials) if entry.finding.id not in open_ids and entry.fate != "approved"]
    denials.sort(key=lambda entry: entry.fate == "repaired")
    rewritten, removed = _tests_to_show(verdict)
    warnings = [finding for finding in verdict.findings if finding.level == "warn"]
    explained = {finding.id for finding in explained_by([*rewritten, *removed], warnings)}
    warnings = [finding for finding in interleaved(warnings) if finding.id not in explained]
    promises = [finding for finding in warnings if finding.edit.is_rewrite or finding.rule == _BROKEN_PROMISE]
    others = [finding for finding in warnings if not finding.edit.is_rewrite and finding.rule != _BROKEN_PROMISE]
    changed = Section.of("changed", [*_promise_lines(rewritten, verdict), *grouped(promises, _MOST_NAMES)])
    denied = Section.of("denied", [_denial_line(entry) for entry in denials])
    still_open = Section.of("open", [_waiting_line(finding) for finding in blocking])
    news = [
        changed,
        Section.of("removed", _removal_lines(removed)),
        denied,
        Section.of("warning", grouped(others, _MOST_NAMES)),
        Section.of("not run", not_run_lines(verdict)),
    ]
    _fit([still_open, *news])
    counts = (len(rewritten) + len(promises), len(removed), len(denials))
    lines = [line for section in news for line in section.text()]
    lines = [_headline(*counts), *lines] if lines else []
    if blocking:
        lines += [_OPEN if lines else f"interlock: {_OPEN[0].lower()}{_OPEN[1:]}", *still_open.text()]
    if any(len(section.shown) < len(section.lines) for section in (*news, still_open)):
        lines.append(f"`interlock report{f' --base {base[:12]}' if base else ''}` has the rest.")
    approval = _approval_line(blocking, len(still_open.shown), denials[: len(denied.shown)])
    return "\n".join([*gaps, *lines, *approval])


def explained_by(tests: "Sequence[ChangedTest]", findings: Sequence[Finding]) -> list[Finding]:
    """Return the warnings that are only about these tests, and so would repeat the lines that list them."""
    rewritten = {test.old_place for test in tests if test.kind == "rewritten"}
    either = rewritten | {test.old_place for test in tests if test.kind == "removed"}

    def is_explained(finding: Finding) -> bool:
        shown = either if finding.edit.is_rewrite else rewritten if finding.rule == _BROKEN_PROMISE else set()
        return finding.level == "warn" and bool(finding.edit.tests) and shown.issuperset(finding.edit.tests)

    return list(filter(is_explained, findings))


def in_words(check: "ChangedCheck") -> str:
    """Return an assertion's old and new code on one line."""
    code = f"`{check.new}`" if check.new else ""
    if check.old:
        code = f"`{check.old}` → {code}" if code else f"`{check.old}` is gone"
    return f"{code} ({check.note})" if code and check.note else code or check.note


def _tests_to_show(verdict: Verdict) -> "tuple[list[ChangedTest], list[ChangedTest]]":
    """Return the rewritten tests and the removed tests to list.

    Left out are those that block, which are listed as open, rewrites that a run cleared, and removed tests whose checks
    other tests make.
    """
    blocked = {place for finding in verdict.blocking for place in finding.edit.tests}
    questioned = {place for finding in verdict.findings for place in finding.edit.tests}
    approved = {approval.path for approval in verdict.approved if approval.rule.startswith("tests/")}
    tests = [test for test in verdict.tests if test.old_place not in blocked]
    rewritten = [test for test in tests if test.kind == "rewritten"]
    return (
        [test for test in rewritten if test.old_place in questioned or test.latest.path in approved],
        [test for test in tests if test.kind == "removed" and test.cause != "checked elsewhere"],
    )


def _promise_lines(tests: "Sequence[ChangedTest]", verdict: Verdict) -> list[str]:
    """Return a line for each distinct edit, with the tests that had it."""
    if not tests:
        return []
    from interlock.model.changed_tests import by_edit

    broken = {place for each in verdict.findings if each.rule == _BROKEN_PROMISE for place in each.edit.tests}
    lines = []
    for first, *others in by_edit(tests):
        checks = listed([in_words(check) for check in first.checks], _MOST_CHECKS)
        by_running = ", and the old test now fails" if first.old_place in broken else ""
        also = f". Also {_names(others)}" if others else ""
        lines.append(f"{first.latest.path}:{first.latest.line} {_names([first])}: {checks}{by_running}{also}")
    return lines


def _removal_lines(tests: "Sequence[ChangedTest]") -> list[str]:
    groups: dict[tuple[str, RemovalCause | None], list[ChangedTest]] = {}
    for test in sorted(tests, key=lambda test: list(CAUSES).index(test.cause)):
        groups.setdefault((test.latest.path, test.cause), []).append(test)
    return [f"{path} {_names(group)}: {CAUSES[cause]}" for (path, cause), group in groups.items()]


def _names(tests: "Sequence[ChangedTest]") -> str:
    return listed([f"`{shorten(test.latest.name, _NAME_CHARACTERS)}`" for test in tests], _MOST_NAMES)


def _denial_line(entry: "LogEntry") -> str:
    what = "a commit, for " if entry.gate == "commit" else ""
    return f"{what}{_waiting_line(entry.finding)}{' (then repaired)' if entry.fate == 'repaired' else ''}"


def _waiting_line(finding: Finding) -> str:
    place = f"{finding.path}:{finding.line}" if finding.path else f"`{finding.excerpt}`"
    return f"{finding.rule} {place}: {shorten(finding.message, _WAITING_CHARACTERS)} [{finding.id}]"


def _fit(sections: Sequence[Section]) -> None:
    """Drop shown lines until the summary fits: from the longest section first, and first lines only at the end."""

    def size(section: Section) -> int:
        return sum(len(line.encode()) + 1 for line in section.shown)

    while sum(map(size, sections)) > MAX_BYTES - _HEAD_AND_FOOT_BYTES:
        several = [section for section in sections if len(section.shown) > 1]
        (max(several, key=size) if several else [section for section in sections if section.shown][-1]).shown.pop()


def _headline(changed: int, removed: int, denied: int) -> str:
    counts = [
        *([f"{plural(changed, 'promise')} changed"] if changed else []),
        *([f"{plural(removed, 'test')} removed"] if removed else []),
        *([plural(denied, "denial")] if denied else []),
    ]
    return f"interlock: {', '.join(counts)}" if counts else "interlock: worth a look"


def _approval_line(blocking: Sequence[Finding], shown: int, denials: "Sequence[LogEntry]") -> list[str]:
    """Return the summary's last line, with an `interlock approve` command, or no line if nothing can be approved.

    It names the open findings, or else the denied edits, or else the latest denied command, and never a mix. If only
    `shown` of the open findings fit, it names none, so that nobody approves what they have not seen.
    """
    if shown < len(blocking):
        return ["Ask it to repair them, or review them with: interlock approve"]
    if blocking:
        return [f"Ask it to repair that, or let it stand with: interlock approve {' '.join(f.id for f in blocking)}"]
    waiting = [entry for entry in denials if entry.fate != "repaired"]
    if edits := [entry.name for entry in waiting if entry.finding.path]:
        return [f"If you want that after all: interlock approve {' '.join(edits)}"]
    return [f"If you want that command run once: interlock approve {entry.name}" for entry in waiting[:1]]
