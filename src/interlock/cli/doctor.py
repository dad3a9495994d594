"""Send a known-bad change through each installed gate's real command, in a scratch repository. Exit 1 if one is dead.

example:
  interlock doctor"""

import argparse
import sys
from dataclasses import asdict

from interlock.cli.report import Pen
from interlock.cli.terminal import add_format, print_json
from interlock.install.agents import TRUST_STEPS
from interlock.install.coverage import unread_tests_note
from interlock.install.doctor import examine, unread_tests
from interlock.model.text import printable
from interlock.policy.wiring import WIRING
from interlock.repo.repository import Repository


def configure(parser: argparse.ArgumentParser) -> None:
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    repository = Repository.here()
    results, unread = list(examine(repository)), unread_tests(repository)
    healthy = not any(result.fault for result in results)
    if arguments.format == "json":
        gates = [{"ok": not result.fault, **asdict(result)} for result in results]
        print_json({"ok": healthy, "gates": gates, "unread_tests": unread})
        return 0 if healthy else 1
    pen = Pen(sys.stdout)
    for result in results:
        print(f"{pen('error', 'dead') if result.fault else pen('pass', 'ok  ')}  {result.host:9}{result.gate}")
        if result.fault:
            print(f"      {printable(result.fault)}\n      {printable(result.remedy)}")
    if unread:
        print(f"\n{unread_tests_note(unread)}")
    hosts = [host for host in WIRING if any(result.host == host for result in results)]
    print("\nOnly the client knows whether it trusts these hooks." if hosts else "\nNo agent is wired.")
    for host in hosts:
        print(f"{WIRING[host].title}: {TRUST_STEPS[host]}")
    return 0 if healthy else 1
