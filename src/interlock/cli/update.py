"""Fetch the policies that `extends` names, and write their copies under .interlock/extends. The gates read only those
copies, so commit them. If a source cannot be read, or brings a command that nobody accepts, nothing is changed.

Exit status: 0 done or up to date, 1 out of date (with --check), 2 nothing could be changed.

examples:
  interlock update           refresh the copies
  interlock update --check   only say whether they are out of date"""

import argparse
from dataclasses import asdict

from interlock.cli.consent import TerminalConsent
from interlock.cli.terminal import add_format, hanging, print_json
from interlock.git.repository import Repository
from interlock.install.update import UpdateReport, update
from interlock.model.secrets import mask
from interlock.policy.settings import COPIES_FOLDER, POLICY_FILE

_ACCEPT = "--accept-commands"


def configure(parser: argparse.ArgumentParser) -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="write nothing, and exit 1 if a copy is out of date")
    mode.add_argument(_ACCEPT, action="store_true", help="accept new checks and script shields; default: ask")
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    consent = TerminalConsent(arguments.accept_commands or None, may_ask=arguments.format == "text", flag_name=_ACCEPT)
    report = update(Repository.here(), None if arguments.check else consent)
    if arguments.format == "json":
        print_json(asdict(report) | {"commands": list(map(mask, report.commands))})
    else:
        _print_report(report, is_written=not arguments.check)
    return int(arguments.check and bool(report.changed))


def _print_report(report: UpdateReport, *, is_written: bool) -> None:
    if not report.changed:
        print("The copy is up to date." if report.sources else f"{POLICY_FILE} extends no other policy.")
    else:
        print(
            "Updated:" if is_written else "Out of date:", *(f"  {hanging(path)}" for path in report.changed), sep="\n"
        )
        if report.commands:
            print("\nThese commands are new. Read them, since committing the copy lets the gates run them:")
            print(*(f"  {hanging(mask(command))}" for command in report.commands), sep="\n")
        then = f"`interlock check` shows whether it allows more. To commit it: git add -A {COPIES_FOLDER}"
        print(f"\n{then if is_written else 'Run: interlock update'}")
    for note in report.notes:
        print(note)
