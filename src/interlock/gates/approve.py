"""`interlock approve`: lists what is blocked now, and reads the command from the first line of a prompt."""

import argparse
import shlex
from typing import NoReturn

from interlock.approvals import grant
from interlock.approvals.store import Receipts
from interlock.gates.check import check_repository
from interlock.gates.decision import Decision
from interlock.git.repository import Repository
from interlock.model.errors import InterlockError
from interlock.model.text import plural, printable, shorten
from interlock.model.verdict import Finding
from interlock.session.checkouts import checkout_of
from interlock.session.context import Session
from interlock.session.turn import Turn

_MOST_LISTED = 20
_USAGE = "Send: interlock approve [ID…] [--path GLOB] [--reason TEXT]"
_QUOTES = "\"'“”"


class _PromptParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InterlockError(message, _USAGE)


def add_approve_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments, which are the same at a terminal and in the chat."""
    parser.add_argument("ids", nargs="*", metavar="ID", help="findings to approve; default: those in files")
    parser.add_argument("--path", action="append", default=[], metavar="GLOB", help="only findings under GLOB")
    parser.add_argument("--base", metavar="REV", help="the findings of this branch since REV")
    parser.add_argument("--reason", metavar="TEXT", help="why they should stand")


def blocked_now(repository: Repository, base: str | None) -> list[Finding]:
    """Return what stops the branch since `base`, or else the working tree and the index."""
    has_index = base is None and not repository.git.records("ls-files", "-z", "--unmerged")
    changes = (False, True) if has_index else (False,)
    verdicts = [check_repository(repository, staged=staged, base=base) for staged in changes]
    return [finding for verdict in verdicts for finding in verdict.approvable]


def approve_from_prompt(session: Session, prompt: str) -> Decision:
    """Approve what a prompt's first line names. With no --reason, the rest of the prompt is the reason."""
    try:
        done = _approve(session, *prompt.strip().partition("\n")[::2])
    except grant.NotStagedError as error:
        done = f"{error.message}. {error.hint}"
    except InterlockError as error:
        done = f"Nothing was approved: {error.message}. {error.hint}"
    return Decision(message=f"interlock: {printable(done)}", notice=f"interlock: {printable(done)}")


def _approve(session: Session, line: str, rest: str) -> str:
    parser = _PromptParser(add_help=False, allow_abbrev=False)
    add_approve_arguments(parser)
    asked = parser.parse_intermixed_args(_words(line)[2:])
    repository = checkout_of(session)
    if repository is None:
        raise InterlockError("this folder is not in a git repository")
    reason = asked.reason or shorten(rest, 200) or "Approved in the chat."
    findings, unseen = _shown_and_unseen(repository, session, asked)
    in_files = findings if asked.ids else [finding for finding in findings if finding.path]
    in_files = in_files if asked.base else grant.as_meant(repository, in_files, asked.ids)
    done = [grant.describe(*grant.approve(repository, in_files, reason))] if in_files or not asked.path else []
    done += _listing(in_files)
    if asked.path:
        Receipts(repository).set_in_advance(session.id, asked.path, reason)
        done.append(f"In this turn, the user lets tests under {', '.join(asked.path)} be changed or deleted.")
    if unseen:
        with Turn.locked(repository, session.id) as turn:
            turn.listed = [finding.scope.digest for finding in unseen[:_MOST_LISTED]]
        done += ["Not approved, since the user has not just seen them. The same line again approves those listed:"]
    commands = [] if asked.ids else grant.commands_left(findings)
    return "\n".join([*done, *_listing(unseen), *commands[-_MOST_LISTED:]])


def _shown_and_unseen(
    repository: Repository, session: Session, asked: argparse.Namespace
) -> tuple[list[Finding], list[Finding]]:
    """Return the pending findings that the person has named or been shown, and the others."""
    now = blocked_now(repository, asked.base)
    if asked.ids:  # as a gate reported it, even if the file has changed since
        return grant.select([*([] if asked.base else grant.logged(repository)), *now], asked.ids, asked.path), []
    denied = [] if asked.base else grant.denied_lately(repository, session.id)
    turn = Turn.peek(repository, session.id)
    listed, last_turn = set(turn.listed), turn.last_began
    pending = [*(entry.finding for entry in denied), *now]
    shown = [
        *(finding for finding in pending if finding.scope.digest in listed),
        *(entry.finding for entry in denied if (entry.was_shown and entry.time >= last_turn) or not entry.finding.path),
        *(finding for finding in pending if asked.path and finding.rule.startswith("tests/")),
    ]
    shown = grant.select(shown, [], asked.path)
    seen = {finding.scope.digest for finding in shown}
    return shown, grant.select([each for each in pending if each.scope.digest not in seen], [], asked.path)


def _listing(findings: list[Finding]) -> list[str]:
    lines = [f"{grant.shown(each)} [{each.id}]" for each in findings[:_MOST_LISTED]]
    return lines + [f"… and {plural(len(findings) - _MOST_LISTED, 'other')}"] * (len(findings) > _MOST_LISTED)


def _words(line: str) -> list[str]:
    """Split the line into words. A reason is prose, with curly quotes or none, so it runs to the next flag."""
    head, flag, tail = line.strip("` \r").partition(" --reason ")
    reason, next_flag, more = tail.partition(" --path ")
    try:
        words = shlex.split(f"{head}{next_flag}{more}")
    except ValueError as error:
        raise InterlockError(str(error).lower(), _USAGE) from error
    return [*words, f"--reason={reason.strip().strip(_QUOTES)}"] if flag else words
