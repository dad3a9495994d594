"""A verdict as text for people."""

import os
import sys
from typing import TextIO

from interlock.cli.terminal import hanging, print_error
from interlock.gates.messages import described, grouped, is_for_person
from interlock.model.text import plural, printable
from interlock.model.verdict import Finding, Verdict

_ANSI = {"block": "1;31", "warn": "1;33", "error": "1;31", "pass": "1;32", "bold": "1", "dim": "2"}
_MOST_IN_FULL = 3
_NAMES_LISTED = 20


class Pen:
    """Colour without `rich`, which would double the time of the commit gate."""

    def __init__(self, stream: TextIO) -> None:
        self._coloured = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def __call__(self, style: str, text: str) -> str:
        return f"\x1b[{_ANSI[style]}m{hanging(text)}\x1b[0m" if self._coloured else hanging(text)


def print_verdict(verdict: Verdict, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    pen = Pen(stream)
    about_behaviour = list(filter(is_for_person, verdict.findings))
    summarised = about_behaviour if len(about_behaviour) > _MOST_IN_FULL else []
    in_full = verdict.without({finding.id for finding in summarised}).findings
    for finding, following in zip(in_full, (*in_full[1:], None), strict=False):
        advised_next = following is not None and (following.fix, following.why) == (finding.fix, finding.why)
        print(*finding_lines(finding, pen, advise=not advised_next), sep="\n", file=stream)
    if summarised:
        print(pen("bold", "Worth a look") + pen("dim", " (`interlock check --format json` has each):"), file=stream)
        for line in grouped(summarised, _NAMES_LISTED):
            print(f"  {pen('warn', 'warn')} {hanging(line)}", file=stream)
        print(file=stream)
    for approval in verdict.approved:
        note = f"approved: {approval.path} {approval.rule} [{approval.id}] {approval.finding} ({approval.reason})"
        print(pen("dim", note), file=stream)
    for skipped in verdict.skipped:
        print(pen("warn" if skipped.unread else "dim", f"skipped: {described(skipped)}"), file=stream)
    stream.flush()
    for error in verdict.errors:
        print_error(error)
    print(pen(verdict.outcome, summary(verdict)), file=stream)


def summary(verdict: Verdict) -> str:
    headline = {"pass": "Passed", "block": "Blocked", "error": "Could not check"}[verdict.outcome]
    blocking = len(verdict.blocking)
    counts = ((blocking, "finding"), (len(verdict.findings) - blocking, "warning"), (len(verdict.errors), "error"))
    details = [plural(count, noun) for count, noun in counts if count]
    if unread := {skipped.path for skipped in verdict.skipped if skipped.unread}:
        details.append(f"{plural(len(unread), 'file')} not fully read")
    detail = ", ".join(details)
    return f"{headline}: {detail}." if detail else f"{headline}."


def finding_lines(finding: Finding, pen: Pen, *, advise: bool = True) -> list[str]:
    place = f"{finding.path}:{finding.line}:{finding.column}".replace("\n", "\\n") if finding.path else "command"
    level = pen(finding.level, f"{finding.level} {finding.rule}")
    lines = [f"{pen('bold', place)}: {level} {pen('dim', f'[{finding.id}]')}"]
    lines += [f"  {line}" for line in printable(finding.message).splitlines()]
    if finding.excerpt:
        lines.append(f"  {pen('dim', f'{finding.line:>4} |')} {printable(finding.excerpt)}")
    if advise:
        advice = (("fix:", finding.fix), ("why:", finding.why))
        lines += [f"  {pen('bold', label)} {hanging(text)}" for label, text in advice if text]
    return [*lines, ""]
