"""Undo the wiring, and put back the hooks and settings that were there. The policy stays.

example:
  interlock uninstall"""

import argparse

from interlock.cli.init import print_report
from interlock.cli.terminal import add_format
from interlock.git.repository import Repository
from interlock.install.setup import uninstall


def configure(parser: argparse.ArgumentParser) -> None:
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    print_report(uninstall(Repository.here()), arguments.format, "Restored or removed", "Nothing was wired.")
    return 0
