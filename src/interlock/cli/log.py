"""Show what the gates blocked or warned of in this repository's worktrees, and what became of it.

examples:
  interlock log
  interlock log 3f9a1c07                   one finding, with the text that was lost"""

import argparse
import sys
import time
from collections import Counter
from typing import get_args

from interlock.cli.terminal import add_format, hanging, positive, print_json
from interlock.cli.verdict_text import Pen, finding_lines
from interlock.git.repository import Repository
from interlock.model.errors import InterlockError
from interlock.model.text import printable, shorten
from interlock.session.log import Fate, Log, LogEntry

_FATES = get_args(Fate)
_STYLE_OF_FATE = {"left": "block", "repaired": "pass", "approved": "warn", "dropped": "dim", "warned": "warn"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="a finding's id, or the start of it")
    parser.add_argument("-n", type=positive, default=20, metavar="COUNT", help="how many to list as text; default: 20")
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    log = Log(Repository.here())
    entries, counted = (
        [entry for entry in each if entry.finding.id.startswith(arguments.id or "")]
        for each in (log.entries(), log.occurrences())
    )
    if arguments.id and not entries:
        raise InterlockError(f"the log has no finding `{arguments.id}`", "`interlock log` lists them.")
    pen = Pen(sys.stdout)
    if arguments.format == "json":
        print_json({"entries": [entry.as_json() for entry in entries], "summary": _summary(counted)})
    elif arguments.id:
        for entry in entries:
            _print_in_full(entry, pen)
    elif entries:
        _print_list(entries[-arguments.n :], counted, pen)
    else:
        print("Nothing has been blocked or warned of in this repository.")
    return 0


def _summary(entries: list[LogEntry]) -> list[dict[str, str | int]]:
    counts = Counter((entry.finding.rule, entry.agent, entry.fate) for entry in entries)
    return [
        {"rule": rule, "agent": agent, **{fate: counts[rule, agent, fate] for fate in _FATES}}
        for rule, agent in sorted({key[:2] for key in counts})
    ]


def _when(entry: LogEntry) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.time))


def _where(entry: LogEntry) -> str:
    return f"{entry.agent}, {entry.gate} gate" + (f", worktree {entry.worktree}" if entry.worktree else "")


def _print_list(entries: list[LogEntry], counted: list[LogEntry], pen: Pen) -> None:
    for entry in entries:
        finding, fate = entry.finding, pen(_STYLE_OF_FATE[entry.fate], f"{entry.fate:8}")
        print(f"{pen('dim', _when(entry))} {finding.id} {fate} {hanging(f'{finding.rule} ({_where(entry)})')}")
        print(f"    {printable(shorten(f'{finding.path} {finding.message}', 110))}")
    print("\n" + pen("bold", f"{'rule':27}{'agent':10}" + "".join(f"{fate:>10}" for fate in _FATES)))
    for row in _summary(counted):
        print(f"{row['rule']:27}{row['agent']:10}" + "".join(f"{row[fate]:>10}" for fate in _FATES))


def _print_in_full(entry: LogEntry, pen: Pen) -> None:
    print(*finding_lines(entry.finding, pen), sep="\n")
    reason = f": {printable(entry.reason)}" if entry.reason else ""
    place = f"{_when(entry)} ({hanging(_where(entry))})"
    if entry.times_blocked:
        print(f"Last blocked {place}. Then {entry.fate}{reason}.")
    else:
        print(f"{entry.fate.capitalize()} {place}{reason}.")
    if entry.lost:
        print("", pen("bold", "The text as it was:"), "", printable(entry.lost), sep="\n")
