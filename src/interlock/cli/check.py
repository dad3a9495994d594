"""Judge a change. With no flags: the working tree, untracked files included, against HEAD.

examples:
  interlock check                          what is not committed yet
  interlock check --staged                 what the next commit would hold
  interlock check --base origin/main       this branch, from where it forked
  interlock check --base A --head B        two revisions, from git's objects alone"""

import argparse
import json
import os

from interlock.cli.ci_formats import github_annotations, github_summary, sarif
from interlock.cli.terminal import add_format, print_error
from interlock.cli.verdict_text import print_verdict
from interlock.gates.check import check_repository
from interlock.gates.decision import never_raising
from interlock.git.repository import Repository
from interlock.model.verdict import Verdict

EXIT_STATUS = {"pass": 0, "block": 1, "error": 2}


def configure(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--staged", action="store_true", help="judge the index")
    what.add_argument("--base", metavar="REV", help="judge all since the merge base with REV")
    parser.add_argument("--head", metavar="REV", help="with --base: judge REV, not the working tree")
    parser.add_argument("--run", action="store_true", help="also run the policy's checks and script shields")
    add_format(parser, "sarif", "github")


def run(arguments: argparse.Namespace) -> int:
    what = {name: getattr(arguments, name) for name in ("staged", "base", "head", "run")}
    verdict = never_raising(lambda: check_repository(Repository.here(), **what))
    _print(verdict, arguments.format)
    return EXIT_STATUS[verdict.outcome]


def _print(verdict: Verdict, form: str) -> None:
    if form == "text":
        print_verdict(verdict)
    elif form == "github":  # the runner takes commands from stderr too, so errors go out only as annotations
        print(*github_annotations(verdict), sep="\n")
        if summary_file := os.environ.get("GITHUB_STEP_SUMMARY"):
            with open(summary_file, "a", encoding="utf-8") as file:
                file.write(github_summary(verdict))
    else:
        print(json.dumps(sarif(verdict) if form == "sarif" else verdict.as_json(), indent=2))
        for error in verdict.errors:
            print_error(error)
