"""Words a verdict. An agent is told the place, the rule, the fix and the reason, and never how to switch it off."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from interlock.model.text import listed, plural, printable, shorten
from interlock.model.verdict import Finding, Skipped, Verdict
from interlock.session.context import Gate

MAX_BYTES = 2000
SENT_BACK = "interlock: your turn is not finished."
_LINE_CHARACTERS = 1200
_LISTED = 8
_ERRORS_LISTED = 2
_HEAD_AND_FOOT_BYTES = 210
_NAMES_LISTED = 5
_GROUPS_LISTED = 4
_REASON_CHARACTERS = 250
_MESSAGE_CHARACTERS = 200
_NAME_CHARACTERS = 60
_ABOUT_BEHAVIOUR = ("check/", "tests/broken-promise", "tests/expectation-changed", "tests/unproven")
_TEST_NAME = r"^\S*?::(.+?) fails\b|`([^`]+)`"
_HEADLINES = {
    "write": "interlock denied this edit. Nothing was written.",
    "command": "interlock denied this command. It was not run.",
    "after": "interlock: that call broke a rule. Repair it before you go on.",
    "stop": f"{SENT_BACK} Repair this, or tell the user why it should stand.",
    "commit": "interlock rejected this commit.",
}
_UNCHECKED = "interlock could not check this. Mend the cause if you can, or tell the user."
_WARNING = "interlock let this through, with a warning."
_BLOCKS_AT_STOP = "Go on, but you cannot end your turn while this stands."


def for_agent(gate: Gate, verdict: Verdict, allowed: bool) -> str:
    """Return the agent's message, which is empty if all that was found is for the person."""
    verdict = verdict.without({finding.id for finding in verdict.findings if is_for_person(finding)})
    if not verdict.findings and not verdict.errors and not verdict.unread:
        return ""
    headline = _WARNING if allowed else _HEADLINES[gate] if verdict.blocking or gate == "stop" else _UNCHECKED
    lost = next((finding for finding in verdict.blocking if finding.rule in ("tests/deleted", "tests/weakened")), None)
    footer = [f"`interlock log {lost.id}` prints the text that was lost."] if lost and gate in ("after", "stop") else []
    shown = _fitting(verdict)
    if len(shown) < len(verdict.findings):
        footer.append(f"… and {len(verdict.findings) - len(shown)} more. `interlock check` lists them.")
    lines = [headline, *_gaps(verdict), *_groups(shown), *footer]
    return printable("\n".join(lines)).encode()[:MAX_BYTES].decode(errors="ignore")


def shown_to(agent: str, verdict: Verdict) -> list[Finding]:
    """Return what the agent's message shows, which is what the person sees of it in their client.

    The tests that a file loses are one loss: to see some of them, and the count of the rest, is to see it.
    """
    if agent == "person":
        return list(verdict.approvable)
    shown = _fitting(verdict)
    emptied = {finding.path for finding in shown if finding.rule == "tests/deleted"}
    others = [finding for finding in verdict.findings if finding.rule == "tests/deleted" and finding.path in emptied]
    return [*shown, *others, *(error.as_finding() for error in verdict.errors[:_ERRORS_LISTED])]


def _fitting(verdict: Verdict) -> list[Finding]:
    """Return as many findings as fit, one of each rule before a second of any."""
    shown: list[Finding] = []
    for finding in interleaved(list(verdict.findings)):
        if shown and _size([*_gaps(verdict), *_groups([*shown, finding])]) > MAX_BYTES - _HEAD_AND_FOOT_BYTES:
            break
        shown.append(finding)
    return shown


def _gaps(verdict: Verdict) -> list[str]:
    errors = [_clip(f"could not check: {error.as_text()}") for error in verdict.errors[:_ERRORS_LISTED]]
    return [*errors, *_unread(verdict, "not read:", _ERRORS_LISTED)]


def _unread(verdict: Verdict, label: str, most: int) -> list[str]:
    lines = [_clip(f"{label} {entry.path}: {entry.reason}") for entry in verdict.unread]
    return lines if len(lines) <= most else [*lines[:most], f"{label} {plural(len(lines) - most, 'more file')}"]


def for_person_in_turn(gate: Gate, verdict: Verdict) -> str:
    """Return what the person is told at once. A client shows them a denial, but not the after gate's message."""
    lines = gaps_for_person(verdict)
    if gate == "commit" and not verdict.blocking:
        from_tests = grouped(interleaved(list(filter(is_for_person, verdict.findings))), _NAMES_LISTED)
        lines += ["interlock: worth a look", *_indented(from_tests, _GROUPS_LISTED)] if from_tests else []
    if gate == "after" and verdict.blocking:
        blocks = [finding for finding in _fitting(verdict) if finding.level == "block"]
        lines += ["interlock told the agent to repair this:", *(f"  {each.rule} {_place(each)}" for each in blocks)]
    return printable("\n".join(lines))


def gaps_for_person(verdict: Verdict) -> list[str]:
    """Return a line for each of the first things that could not be checked or read."""
    lines = [_clip(f"interlock could not check: {error.as_text()}") for error in verdict.errors[:3]]
    return [printable(line) for line in (*lines, *_unread(verdict, "interlock did not read", _LISTED))]


def not_run_lines(verdict: Verdict) -> list[str]:
    return [shorten(described(entry), _REASON_CHARACTERS) for entry in verdict.skipped if entry.not_run]


def _indented(lines: list[str], most: int) -> list[str]:
    more = [f"… and {len(lines) - most} more"] if len(lines) > most else []
    return [f"  {line}" for line in (*lines[:most], *more)]


def interleaved(findings: Sequence[Finding]) -> list[Finding]:
    """Return the findings with blocks first, and one of each rule before a second of any."""
    seen: Counter[str] = Counter()
    rank = {}
    for finding in findings:
        seen[finding.rule] += 1
        rank[finding.id] = (finding.level != "block", not finding.blocks_at_stop, seen[finding.rule])
    return sorted(findings, key=lambda finding: rank[finding.id])


def _groups(findings: list[Finding]) -> list[str]:
    groups: dict[tuple[str, str, bool], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.rule, finding.level, finding.blocks_at_stop), []).append(finding)
    lines = []
    for (rule, level, blocks_at_stop), group in groups.items():
        lines += ["", rule if level == "block" else f"{rule} (warning)"]
        lines += [_clip(f"  {_place(finding)}") for finding in group]
        lines += [f"  {_BLOCKS_AT_STOP}"] if blocks_at_stop else []
        lines += [_clip(f"  fix: {fix}") for fix in dict.fromkeys(finding.fix for finding in group) if fix]
        lines += [_clip(f"  why: {why}") for why in dict.fromkeys(finding.why for finding in group) if why]
    return lines


def _place(finding: Finding) -> str:
    place = f"{finding.path}:{finding.line}: " if finding.path else ""
    return f"{place}{finding.message} [{finding.id}]"


def _clip(line: str) -> str:
    return line.rstrip() if len(line) <= _LINE_CHARACTERS else line[:_LINE_CHARACTERS] + "…"


def _size(lines: list[str]) -> int:
    return len(printable("\n".join(lines)).encode())


def is_for_person(finding: Finding) -> bool:
    """Return whether it is a warning that asks if a behaviour was wanted, which the agent cannot answer."""
    is_about_behaviour = finding.edit.is_rewrite or finding.rule.startswith(_ABOUT_BEHAVIOUR)
    return finding.level == "warn" and not finding.blocks_at_stop and is_about_behaviour


def grouped(warnings: Iterable[Finding], most_names: int) -> list[str]:
    """Return a line for each rule and file: its first warning, and the tests or lines of the others."""
    groups: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in warnings:
        groups.setdefault((finding.rule, finding.path, _outcome(finding)), []).append(finding)
    return [_line(group, most_names) for group in groups.values()]


def described(entry: Skipped) -> str:
    return ": ".join(filter(None, (entry.path, entry.reason)))


def _outcome(finding: Finding) -> str:
    """Return what a check says of a test, so that a new failure is not listed under an old one."""
    if not finding.rule.startswith("check/"):
        return ""
    return re.sub(_TEST_NAME, "", finding.message, count=1).partition(":")[0]


def _line(group: list[Finding], most_names: int) -> str:
    first = group[0]
    place = f" {first.path}:{first.line}" if first.path else ""
    line = f"{first.rule}{place}: {shorten(first.message, _MESSAGE_CHARACTERS)}"
    _, *others = dict.fromkeys(map(_name, group))
    if not others:
        return line if len(group) == 1 else f"{line} (and {len(group) - 1} more there)"
    return f"{line.removesuffix('.')}. Also {listed(others, most_names)}."


def _name(finding: Finding) -> str:
    """Return the test that a warning is about, which its message names first, or else its line."""
    found = finding.rule.startswith(("tests/", "check/")) and re.search(_TEST_NAME, finding.message)
    return f"`{shorten(found[1] or found[2], _NAME_CHARACTERS)}`" if found else f"line {finding.line}"
