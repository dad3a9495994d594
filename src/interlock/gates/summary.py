"""Which warnings are for the person, and how to say many of them in a few lines."""

import re
from collections.abc import Iterable

from interlock.model.text import listed, shorten
from interlock.model.verdict import Finding, Skipped

_ABOUT_BEHAVIOUR = ("check/", "tests/broken-promise", "tests/expectation-changed", "tests/unproven")
_TEST_NAME = re.compile(r"^\S*?::(.+?) fails\b|`([^`]+)`")
_MESSAGE_CHARACTERS = 200
_NAME_CHARACTERS = 60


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
    return _TEST_NAME.sub("", finding.message, count=1).partition(":")[0] if finding.rule.startswith("check/") else ""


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
    found = finding.rule.startswith(("tests/", "check/")) and _TEST_NAME.search(finding.message)
    return f"`{shorten(found[1] or found[2], _NAME_CHARACTERS)}`" if found else f"line {finding.line}"
