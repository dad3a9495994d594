"""Write the policy, and wire git and the agents in use. It keeps the hooks and settings that are there, and is safe to
run again. It finds the test suites and asks whether to run them as checks.

examples:
  interlock init
  interlock init --strict --agent claude --agent codex
  interlock init --checks                  in a script: run the suites that it finds
  interlock init --ci github               also write the CI job, and print the CODEOWNERS lines
  interlock init --local                   for you alone, with nothing to commit"""

import argparse
import shlex
from dataclasses import asdict

from interlock.cli.consent import TerminalConsent
from interlock.cli.terminal import add_format, print_json
from interlock.git.repository import Repository
from interlock.hosts import HOSTS
from interlock.install.ci import CI_FILES
from interlock.install.setup import InstallReport, init
from interlock.model.errors import InterlockError
from interlock.model.text import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="set every rule to block")
    parser.add_argument("--local", action="store_true", help="for this person only")
    parser.add_argument("--agent", action="append", default=[], choices=HOSTS, help="default: those in use")
    parser.add_argument(
        "--checks", action=argparse.BooleanOptionalAction, help="run the test suites as checks; default: ask"
    )
    parser.add_argument("--ci", choices=CI_FILES, help="write the job that judges pull requests")
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.ci and arguments.local:
        raise InterlockError("--ci writes a file to commit, and --local writes none", "Give one of them.")
    consent = TerminalConsent(arguments.checks, may_ask=arguments.format == "text")
    report = init(
        Repository.here(),
        arguments.agent,
        strict=arguments.strict,
        local=arguments.local,
        consent=consent,
        ci=arguments.ci,
    )
    print_report(report, arguments.format, "Wrote", "Everything was wired already.")
    return 0


def print_report(report: InstallReport, form: str, verb: str, nothing: str) -> None:
    if form == "json":
        print_json(asdict(report))
        return
    print(*([f"{verb}:", *(f"  {path}" for path in report.changed)] if report.changed else [nothing]), sep="\n")
    if report.commit:
        print(f"\nTo share this with your team, commit these:\n  git add {shlex.join(report.commit)}")
    if report.notes:
        print("", *map(printable, report.notes), sep="\n")
