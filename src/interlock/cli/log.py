"""Show what the gates blocked in this checkout, and whether it was then repaired, approved or left.

examples:
  interlock log
  interlock log 3f9a1c07                   one finding, with the text that was lost"""

import argparse
import sys
import time
from collections import Counter
from typing import get_args

from interlock.cli.terminal import add_format, positive, print_json
from interlock.cli.verdict_text import Pen, finding_lines
from interlock.git.repository import Repository
from interlock.model.errors import InterlockError
from interlock.model.text import printable, shorten
from interlock.session.log import Fate, Log, LogEntry

_FATES = get_args(Fate)
_INTERNAL = ("finding", "was_shown", "earlier")
_STYLE_OF_FATE = {"left": "block", "repaired": "pass", "approved": "warn"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="a finding's id, or the start of it")
    parser.add_argument("-n", type=positive, default=20, metavar="COUNT", help="how many to list as text; default: 20")
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    entries = [entry for entry in Log(Repository.here()).entries() if entry.finding.id.startswith(arguments.id or "")]
    if arguments.id and not entries:
        raise InterlockError(f"the log has no finding `{arguments.id}`", "`interlock log` lists them.")
    pen = Pen(sys.stdout)
    if arguments.format == "json":
        print_json({"entries": [_as_json(entry) for entry in entries], "summary": _summary(entries)})
    elif arguments.id:
        for entry in entries:
            _print_in_full(entry, pen)
    elif entries:
        _print_list(entries, arguments.n, pen)
    else:
        print("Nothing has been blocked in this checkout.")
    return 0


def _as_json(entry: LogEntry) -> dict[str, object]:
    details = {name: value for name, value in entry._asdict().items() if name not in _INTERNAL}
    return entry.finding.as_json() | details


def _summary(entries: list[LogEntry]) -> list[dict[str, str | int]]:
    counts = Counter((entry.finding.rule, entry.agent, entry.fate) for entry in entries)
    return [
        {"rule": rule, "agent": agent, **{fate: counts[rule, agent, fate] for fate in _FATES}}
        for rule, agent in sorted({key[:2] for key in counts})
    ]


def _when(entry: LogEntry) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.time))


def _print_list(entries: list[LogEntry], count: int, pen: Pen) -> None:
    for entry in entries[-count:]:
        finding, fate = entry.finding, pen(_STYLE_OF_FATE[entry.fate], f"{entry.fate:8}")
        print(f"{pen('dim', _when(entry))} {finding.id} {fate} {finding.rule} ({entry.agent}, {entry.gate} gate)")
        print(f"    {printable(shorten(f'{finding.path} {finding.message}', 110))}")
    print("\n" + pen("bold", f"{'rule':27}{'agent':10}" + "".join(f"{fate:>10}" for fate in _FATES)))
    for row in _summary(entries):
        print(f"{row['rule']:27}{row['agent']:10}" + "".join(f"{row[fate]:>10}" for fate in _FATES))


def _print_in_full(entry: LogEntry, pen: Pen) -> None:
    print(*finding_lines(entry.finding, pen), sep="\n")
    reason = f": {printable(entry.reason)}" if entry.reason else ""
    print(f"Last blocked {_when(entry)} at the {entry.gate} gate, for {entry.agent}. Then {entry.fate}{reason}.")
    if entry.lost:
        print("", pen("bold", "The text as it was:"), "", printable(entry.lost), sep="\n")
