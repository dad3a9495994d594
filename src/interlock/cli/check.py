"""Judge a change. With no flags: the working tree, untracked files included, against HEAD.

examples:
  interlock check                          what is not committed yet
  interlock check --staged                 what the next commit would hold
  interlock check --base origin/main       this branch, from where it forked
  interlock check --base A --head B        two revisions, from git's objects alone"""

import argparse
import json
import os
import sys
from typing import Any

from interlock.cli.ci_formats import github_annotations, sarif
from interlock.cli.terminal import add_format, print_error
from interlock.cli.verdict_text import print_verdict, summary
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
    if arguments.format == "github" and (summary_file := os.environ.get("GITHUB_STEP_SUMMARY")):
        sys.stdout.flush()  # the report may run tests, and the job may be ended meanwhile
        _write_job_summary(verdict, what, summary_file)
    return EXIT_STATUS[verdict.outcome]


def _write_job_summary(verdict: Verdict, what: dict[str, Any], summary_file: str) -> None:
    """Append the report to the job summary. No failure here changes the verdict."""
    from interlock.report.content import report_of_verdict
    from interlock.report.markdown import as_markdown

    try:
        text = as_markdown(report_of_verdict(verdict, **what), summary(verdict))
        with open(summary_file, "a", encoding="utf-8") as file:
            file.write(text)
    except Exception as error:  # its message may hold foreign text, which a workflow command must not
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else type(error).__name__
        print(f"::warning title=interlock::The job summary could not be written: {cause}")


def _print(verdict: Verdict, form: str) -> None:
    if form == "text":
        print_verdict(verdict)
    elif form == "github":  # the runner takes commands from stderr too, so errors go out only as annotations
        print(*github_annotations(verdict), sep="\n")
    else:
        print(json.dumps(sarif(verdict) if form == "sarif" else verdict.as_json(), indent=2))
        for error in verdict.errors:
            print_error(error)
