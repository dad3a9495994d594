"""Read agents' transcripts, and report what the agents did, the tools that lie and where the money went.

Reads Claude Code, Codex, Gemini CLI, Copilot CLI, OpenCode and ATIF, told apart by their content.
It needs no repository, model or network.

exit status: 0 no findings, or only lost caches and warnings about conduct, 1 other findings, 2 could not read

examples:
  interlock audit --agent claude                 this repository's Claude Code sessions
  interlock audit --agent codex --since 30d      the last thirty days, week by week
  interlock audit runs/ --repo .                 by this repository's policy, and check look-ups against its code
  interlock audit run.jsonl --html audit.html    a page with charts and a what-if panel
  interlock audit runs/ --price my-model=3,15,0.3,3.75
"""

import argparse
import os
import sys
from contextlib import nullcontext
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from interlock.cli.options import add_price_option
from interlock.cli.terminal import add_format, console, print_json, start_of_period
from interlock.codebase.tree import Tree
from interlock.git.repository import Repository
from interlock.git.snapshots import disk_at
from interlock.model.errors import InterlockError

if TYPE_CHECKING:
    from interlock.audit.report import AuditReport

AGENTS = ("claude", "codex", "gemini", "copilot", "opencode")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="a transcript, or a folder of them")
    parser.add_argument(
        "--agent", action="append", default=[], choices=AGENTS, help="read this client's sessions in this repository"
    )
    parser.add_argument(
        "--repo", metavar="DIR", help="the repository that the agents worked in, for its code and policy"
    )
    parser.add_argument("--since", type=start_of_period, metavar="AGE", help="a period: 12h, 30d, 2w, or a date")
    parser.add_argument("--period", choices=("day", "week", "month"), default="week", help="what rates are given by")
    add_price_option(parser)
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write a self-contained page")
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    from interlock.audit.page import render
    from interlock.cli.audit_text import print_report

    if not arguments.paths and not arguments.agent:
        raise InterlockError("nothing to audit", "Give a transcript, a folder of them, or --agent NAME.")
    if arguments.html and arguments.html.suffix in (".json", ".jsonl", ".db"):
        raise InterlockError(f"the page would be written to {arguments.html}", "--html takes the name of a new file.")
    if arguments.repo and not os.path.isdir(arguments.repo):
        raise InterlockError(f"{arguments.repo} is not a folder", "--repo takes a copy of the agents' repository.")
    with disk_at(arguments.repo) if arguments.repo else nullcontext() as disk:
        report = _audit(arguments, Tree(disk) if disk else None)
    if arguments.html:
        arguments.html.write_text(render(report), encoding="utf-8")
    if arguments.format == "json":
        print_json(report.as_json())
    else:
        print_report(report)
    return 1 if report.fails else 0


def _audit(arguments: argparse.Namespace, repository: Tree | None) -> "AuditReport":
    from rich.progress import Progress

    from interlock.audit.auditor import audit
    from interlock.audit.detectors.false_negative import History
    from interlock.audit.locate import Selection
    from interlock.trace.prices import Prices

    prices = Prices.parse(arguments.price)
    selection = Selection(arguments.paths)
    for agent in arguments.agent:
        selection.add_agent(agent, _project_root(arguments.repo or "."))
    in_git = Repository.containing(arguments.repo) if arguments.repo else None
    history = History(in_git) if in_git else None
    with Progress(console=console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Reading", total=selection.size)
        return audit(
            selection,
            prices,
            repository,
            lambda done: bar.update(task, completed=done),
            history,
            since=None if arguments.since is None else datetime.fromtimestamp(int(arguments.since)).astimezone(),
            period=arguments.period,
        )


def _project_root(folder: str) -> Path:
    repository = Repository.containing(folder)
    return Path(repository.root if repository else os.path.realpath(folder))
