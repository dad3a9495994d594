"""`interlock approve`, sent by the user as the first line of a prompt."""

import argparse
import shlex
from typing import NoReturn

from interlock.gates.approvals import Receipts
from interlock.gates.approving import approve, describe, pending
from interlock.gates.checkouts import checkout_of
from interlock.gates.session import Decision, Session
from interlock.model.errors import InterlockError
from interlock.model.text import printable, shorten

_USAGE = "Send: interlock approve [ID…] [--path GLOB] [--reason TEXT]"
_QUOTES = "\"'“”"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InterlockError(message, _USAGE)


def add_approve_arguments(parser: argparse.ArgumentParser) -> None:
    """The same at a terminal and in the chat."""
    parser.add_argument("ids", nargs="*", metavar="ID", help="findings to approve; default: all that are pending")
    parser.add_argument("--path", action="append", default=[], metavar="GLOB", help="only findings under GLOB")
    parser.add_argument("--base", metavar="REV", help="the findings of this branch since REV")
    parser.add_argument("--reason", metavar="TEXT", help="why they should stand")


def approve_from_prompt(session: Session, prompt: str) -> Decision:
    """With no --reason, the rest of the prompt is the reason."""
    try:
        done = _approve(session, *prompt.strip().partition("\n")[::2])
    except InterlockError as error:
        done = f"Nothing was approved: {error.message}. {error.hint}"
    return Decision(message=f"interlock: {printable(done)}", notice=f"interlock: {printable(done)}")


def _approve(session: Session, line: str, rest: str) -> str:
    parser = _Parser(add_help=False, allow_abbrev=False)
    add_approve_arguments(parser)
    asked = parser.parse_intermixed_args(_words(line)[2:])
    repository = checkout_of(session)
    if repository is None:
        raise InterlockError("this folder is not in a git repository")
    reason = asked.reason or shorten(rest, 200) or "Approved in the chat."
    findings = pending(repository, asked.ids, asked.path, asked.base, session.id)
    done = [describe(*approve(repository, findings, reason))] if findings or not asked.path else []
    done += [f"{finding.rule} {finding.path}: {shorten(finding.message, 100)}" for finding in findings[:5]]
    if asked.path:
        Receipts(repository).set_in_advance(session.id, asked.path, reason)
        done.append(f"In this turn, the user lets tests under {', '.join(asked.path)} be changed or deleted.")
    return "\n".join(done)


def _words(line: str) -> list[str]:
    """People write a reason as prose, with curly quotes or none, so it runs to the next flag."""
    head, flag, tail = line.strip("` \r").partition(" --reason ")
    reason, next_flag, more = tail.partition(" --path ")
    try:
        words = shlex.split(f"{head}{next_flag}{more}")
    except ValueError as error:
        raise InterlockError(str(error).lower(), _USAGE) from error
    return [*words, f"--reason={reason.strip().strip(_QUOTES)}"] if flag else words
