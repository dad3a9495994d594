"""Judge a change. With no flags: the working tree, untracked files included, against HEAD.

examples:
  interlock check                          what is not committed yet
  interlock check --staged                 what the next commit would hold
  interlock check --base origin/main       this branch, from where it forked
  interlock check --base A --head B        two revisions, from git's objects alone"""

import argparse

from interlock.cli.report import print_verdict
from interlock.cli.terminal import add_format, print_json
from interlock.gates.review import review
from interlock.model.errors import InterlockError
from interlock.model.verdict import Failure, Verdict
from interlock.repo.repository import Repository

EXIT_STATUS = {"pass": 0, "block": 1, "error": 2}


def configure(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--staged", action="store_true", help="judge the index")
    what.add_argument("--base", metavar="REV", help="judge all since the merge base with REV")
    parser.add_argument("--head", metavar="REV", help="with --base: judge REV, not the working tree")
    parser.add_argument("--run", action="store_true", help="also run the policy's checks and script shields")
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    try:
        verdict = review(
            Repository.here(), staged=arguments.staged, base=arguments.base, head=arguments.head, run=arguments.run
        )
    except InterlockError as error:
        verdict = Verdict(errors=(Failure(error.message, error.hint),))
    if arguments.format == "json":
        print_json(verdict.as_json())
    else:
        print_verdict(verdict)
    return EXIT_STATUS[verdict.outcome]
