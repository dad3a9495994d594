"""Let findings through, with a reason. Only a person can: it needs a terminal, outside any agent.

With no ID it offers the findings in files. A denied command is approved only by its ID, and may then run once.
The same line works as the first line of a prompt. There, --path also covers that turn's test findings in advance.

examples:
  interlock approve                        list what is blocked, and ask
  interlock approve 3f9a1c07 --reason "The feature is gone"
  interlock approve --base origin/main     what CI found on this branch"""

import argparse
import sys

from interlock.approvals import grant
from interlock.cli.terminal import add_format, print_json
from interlock.cli.verdict_text import Pen
from interlock.gates.approve import add_approve_arguments, blocked_now
from interlock.gates.commit import agent_in_environment
from interlock.git.repository import Repository
from interlock.model.errors import InterlockError
from interlock.model.text import plural, printable
from interlock.model.verdict import Finding

_CHAT = "or send the same line to your agent as the first line of a prompt."


def configure(parser: argparse.ArgumentParser) -> None:
    add_approve_arguments(parser)
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    if agent := agent_in_environment():
        raise InterlockError(
            f"only a person can approve, and this shell is an agent's ({agent})", f"Use a terminal of your own, {_CHAT}"
        )
    if not sys.stdin.isatty():
        raise InterlockError("only a person can approve, and this is not a terminal", f"Run it in one, {_CHAT}")
    repository = Repository.here()
    pending = _pending(repository, arguments)
    findings = [finding for finding in pending if finding.path]
    if arguments.ids:
        findings = pending if arguments.base else grant.as_meant(repository, pending, arguments.ids)
    chosen = _choose(findings) if findings else []
    reason = (arguments.reason or "").strip()
    while chosen and not reason:
        reason = _ask("Reason: ")
    approvals, files = grant.approve(repository, chosen, reason) if chosen else ([], [])
    if arguments.format == "json":
        print_json({"approved": [approval._asdict() for approval in approvals], "files": files})
    elif pending:
        print(grant.describe(approvals, files))
    else:
        print("Nothing is blocked. For a branch's commits, add --base REV.")
    for line in [] if arguments.ids else grant.commands_left(pending):
        print(printable(line), file=sys.stderr)
    return 1 if pending and not chosen else 0


def _pending(repository: Repository, arguments: argparse.Namespace) -> list[Finding]:
    """Return what is blocked now, and what a gate denied lately. An id can name any logged finding."""
    findings = blocked_now(repository, arguments.base)
    if arguments.base is None:
        denied = (entry.finding for entry in grant.denied_lately(repository, None))
        findings += grant.logged(repository) if arguments.ids else denied
    return grant.select(findings, arguments.ids, arguments.path)


def _choose(findings: list[Finding]) -> list[Finding]:
    pen = Pen(sys.stderr)
    for number, finding in enumerate(findings, 1):
        place = f"{finding.path}:{finding.line}" if finding.path else finding.excerpt
        print(f"{number:>3}. {pen('block', finding.rule)} {pen('bold', place)} [{finding.id}]", file=sys.stderr)
        print(f"     {printable(finding.message)}", file=sys.stderr)
    some = ", or their numbers" if len(findings) > 1 else ""
    answer = _ask(f"Approve {plural(len(findings), 'finding')}? [y/N{some}] ").lower()
    if answer in ("y", "yes"):
        return findings
    return [finding for number, finding in enumerate(findings, 1) if str(number) in answer.replace(",", " ").split()]


def _ask(question: str) -> str:
    print(question, end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer:
        raise InterlockError("no answer was given, so nothing was approved")
    return answer.strip()
