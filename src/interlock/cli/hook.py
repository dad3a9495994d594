"""What the agents and git call. It reads the host's payload from stdin, and answers in the host's own protocol.

`interlock init` wires it, and `interlock doctor` tries it."""

import sys
from typing import TYPE_CHECKING

from interlock.hosts import HOSTS
from interlock.hosts.respond import respond
from interlock.model.errors import InterlockError
from interlock.policy.wiring import ORIGINS

if TYPE_CHECKING:
    import argparse


def configure(parser: "argparse.ArgumentParser") -> None:
    parser.add_argument("host", choices=(*HOSTS, "git"))
    parser.add_argument("--from", dest="origin", choices=ORIGINS, default="", help="where the hook is wired")


def run(arguments: "argparse.Namespace") -> int:
    return serve(arguments.host, arguments.origin)


def serve(host: str, origin: str = "") -> int:
    if host == "git":
        return _commit_gate()
    if host not in HOSTS:
        raise InterlockError(f"unknown host `{host}`", f"The hosts are {', '.join(HOSTS)} and git.")
    answer = respond(host, sys.stdin.buffer.read(), origin)
    for text, stream in ((answer.stdout, sys.stdout), (answer.stderr, sys.stderr)):
        if text:
            print(text, file=stream)
    return answer.status


def _commit_gate() -> int:
    from interlock.cli.verdict_text import print_verdict
    from interlock.gates.commit import agent_in_environment, in_git_hook

    decision = in_git_hook()
    verdict = decision.verdict
    if agent_in_environment():
        summary = decision.notice if decision.allowed else ""
        for text in filter(None, (decision.message, summary and f"Tell the user this:\n{summary}")):
            print(text, file=sys.stderr)
    elif verdict.findings or verdict.errors or verdict.unread:
        print_verdict(verdict, sys.stderr)
        if not decision.allowed:
            advice = " If a finding should stand, run `interlock approve`." if verdict.blocking else ""
            print(f"interlock rejected this commit.{advice}", file=sys.stderr)
    return 0 if decision.allowed else 1
