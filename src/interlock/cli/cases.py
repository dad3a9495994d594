"""Make trial cases from this repository's history: commits whose tests fail before them and pass after.

It runs the policy's checks, or the command that --run gives, on old commits in a copy of the project. Each case is
printed as a line of JSON. With --out, it writes a whole trial instead, with harnesses made from your agents' files.

exit status: 0 it found some, 1 it found none, 2 could not run

examples:
  interlock cases -n 30 --out ../trial
  interlock trial ../trial/trial.toml --candidate ../trial/instructions    does my CLAUDE.md help?
  interlock trial ../trial/trial.toml --candidate ../trial/gates           do the gates help?
  interlock cases --run "python -m pytest" > cases.jsonl
"""

import argparse
import json
import sys
from collections import Counter
from dataclasses import asdict
from itertools import islice
from pathlib import Path

from interlock.cli.terminal import positive
from interlock.engine.policies import local_policy
from interlock.git.history import Commit
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.install.discovery import discover
from interlock.model.errors import InterlockError
from interlock.model.text import plural, printable, shorten
from interlock.policy.settings import Table
from interlock.runner.suite import Suites
from interlock.session.store import StateStore
from interlock.trial.commits import find_cases
from interlock.trial.spec import AGENTS
from interlock.trial.starter import write_trial


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-n", type=positive, default=30, metavar="N", help="how many cases to find (default: 30)")
    parser.add_argument("--run", metavar="COMMAND", help="the test command (default: the policy's checks)")
    parser.add_argument("--depth", type=positive, default=1000, metavar="N", help="commits to try (default: 1000)")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write a trial into this new folder")
    parser.add_argument("--agent", choices=AGENTS, default="claude", help="the agent of that trial (default: claude)")


def run(arguments: argparse.Namespace) -> int:
    if arguments.out and arguments.out.exists():
        raise InterlockError(f"{arguments.out} is there already", "--out takes the name of a new folder.")
    repository, reasons, lines = Repository.here(), Counter[str](), []
    checks = _checks(repository, arguments.run)

    def passed_over(_: Commit, reason: str) -> None:
        reasons[reason] += 1

    for case in islice(find_cases(repository, checks, arguments.depth, passed_over), arguments.n):
        lines.append(json.dumps(asdict(case)))
        subject = shorten(case.task.partition("\n")[0], 70)
        _say(f"{len(lines):3}  {case.commit[:9]}  {subject} ({plural(len(case.fail_to_pass), 'test')})")
        if not arguments.out:
            print(lines[-1], flush=True)
    _say(f"Found {plural(len(lines), 'case')} in {plural(len(lines) + reasons.total(), 'commit')}.")
    for reason, count in reasons.most_common():
        _say(f"{count:5} passed over: {reason}")
    if lines and arguments.out:
        candidates = write_trial(arguments.out, repository, lines, checks, arguments.agent)
        _say(f"Set the model and the budget in {arguments.out / 'trial.toml'}, and then run:")
        for name in candidates:
            _say(f"  interlock trial {arguments.out / 'trial.toml'} --candidate {arguments.out / name}")
    return 0 if lines else 1


def _checks(repository: Repository, command: str | None) -> list[Table]:
    given: list[Table] = [{"name": "tests", "run": command}] if command else list(local_policy(repository).checks)
    disk, suites = Disk(repository.git), Suites(repository, given, (), StateStore.of(repository, "runs"))
    if checks := [suite.check for suite in suites if suite.runs_tests(disk)]:
        return checks
    offered = next((offer.run for offer in discover(repository)), "COMMAND")
    problem = f"`{command}` starts no test runner that is known" if command else "no check in the policy runs tests"
    raise InterlockError(problem, f"Give the test command, as in: interlock cases --run {json.dumps(offered)}")


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)
