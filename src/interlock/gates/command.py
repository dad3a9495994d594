"""The command gate: checks a shell command, and takes a checkpoint if it may change files."""

import os
import re
from contextlib import suppress
from functools import partial, reduce

from interlock.engine.policies import policy_of, with_own_policy
from interlock.gates.decision import Decision, log_verdict, never_raising, to_decision
from interlock.git.repository import Repository
from interlock.model.snapshot import Comparison
from interlock.model.verdict import Finding, Verdict
from interlock.policy.settings import COPIES_FOLDER, Policy, PolicyError, is_policy_path
from interlock.rules import shell
from interlock.session.calls import CallSummary, call_key
from interlock.session.checkouts import checkout_of, link_checkout, workspace_of
from interlock.session.context import Session
from interlock.session.store import StateStore
from interlock.session.turn import Turn
from interlock.shell.command import Dialect, as_sh
from interlock.shell.read_only import is_read_only, only_reads, simple_commands

_SHOWN_CHARACTERS = 400
_MAX_WORDS = 100
_OWN_READING_COMMANDS = (
    "check",
    "doctor",
    "rules",
    "log",
    "contract",
    "symbol",
    "callers",
    "test",
    "--version",
    "--help",
)


def before_command(
    session: Session, command: str, call_id: str = "", dialect: Dialect = "sh", *, is_typed: bool = False
) -> Decision:
    """Judge a shell command, and note the state of the checkout for `after_command`. Give both the same `call_id`.

    Text that `is_typed` into an open terminal may answer a program's question, so it may change files whatever it says.
    """
    key = call_key(call_id, command)
    verdict = never_raising(partial(_check_and_checkpoint, session, command, dialect, key, is_typed))
    despite_errors = bool(verdict.errors) and only_reads_or_repairs(command, dialect)
    return to_decision("command", session, verdict, despite_errors=despite_errors)


def before_tool(session: Session, arguments: str, call_id: str = "") -> Decision:
    """Take a checkpoint for a tool whose effect is unknown, such as an MCP server's. It is judged only afterwards."""

    def checkpoint() -> Verdict:
        key, call = call_key(call_id, arguments), CallSummary.of(arguments, is_shell=False)
        if home := checkout_of(session):
            for repository in (home, *_other_roots(session, home)):
                _checkpoint_in(repository, session, key, call)
        return Verdict()

    return to_decision("command", session, never_raising(checkpoint), despite_errors=True)


def only_reads_or_repairs(line: str, dialect: Dialect = "sh") -> bool:
    """Return whether a command may run while a gate is broken, so that nobody is trapped."""
    commands = simple_commands(line, dialect)
    return commands is not None and all(only_reads(words) or _helps_to_repair(words) for words in commands)


def _helps_to_repair(words: list[str]) -> bool:
    if words[:2] in (["git", "restore"], ["git", "checkout"]):
        paths = [os.path.normpath(word) for word in words[2:] if word not in ("--", "HEAD")]
        return bool(paths) and all(is_policy_path(path) or path == COPIES_FOLDER for path in paths)
    if words == ["interlock", "update"]:  # it brings back a missing copy
        return True
    return words[:2] == ["git", "fsck"] or any(words[:2] == ["interlock", name] for name in _OWN_READING_COMMANDS)


def _check_and_checkpoint(session: Session, command: str, dialect: Dialect, key: str, is_typed: bool) -> Verdict:
    repository = checkout_of(session)
    if repository is None:
        return Verdict()
    with Turn.locked(repository, session.id) as turn:
        turn.take_outside_edits()
        # What changes while a reader runs is someone else's, so git need not be asked.
        if not is_typed and is_read_only(command, dialect):
            return _check(session, turn, command, dialect, is_reader=True)
        from interlock.session.shell_checkpoints import open_checkpoint

        call = CallSummary.of(command, is_shell=dialect == "sh" and not is_typed)
        open_checkpoint(turn, key, call)
        # Inside the block, so that the checkpoint is saved for a command that runs in spite of an error.
        verdict = never_raising(partial(_check, session, turn, command, dialect))
        if verdict.blocking:
            del turn.calls[key]
            return verdict
    for other in _checkouts_named(session, repository, command):
        link_checkout(session, other)
        _checkpoint_in(other, session, key, call)
    for other in _other_roots(session, repository):
        _checkpoint_in(other, session, key, call)
    return verdict


def _other_roots(session: Session, home: Repository) -> list[Repository]:
    return [each for each in workspace_of(session) if each.root != home.root]


def _checkpoint_in(repository: Repository, session: Session, key: str, call: CallSummary) -> None:
    from interlock.session.shell_checkpoints import open_checkpoint

    with Turn.locked(repository, session.id) as turn:
        turn.take_outside_edits()
        open_checkpoint(turn, key, call)


def _checkouts_named(session: Session, home: Repository, command: str) -> list[Repository]:
    """Return the repository's other worktrees, and its submodules, that a command has a path into."""
    if not any(os.path.isdir(os.path.join(home.common_dir, kind)) for kind in ("worktrees", "modules")):
        return []
    words = list(dict.fromkeys(re.findall(r"(?:\b[A-Za-z]:(?=/))?[\w./~@+-]+", command.replace("\\", "/"))))[
        :_MAX_WORDS
    ]
    paths = [os.path.join(session.folder, os.path.expanduser(word)) for word in words]
    named = {each.root: each for path in paths if os.path.exists(path) and (each := Repository.containing(path))}
    named.pop(home.root, None)
    return [each for each in named.values() if f"{each.common_dir}/".startswith(f"{home.common_dir}/")]


def _check(session: Session, turn: Turn, command: str, dialect: Dialect, *, is_reader: bool = False) -> Verdict:
    so_far = turn.comparison()
    policies = [
        policy
        for policy in _policies(turn, so_far)
        if (policy.deny_commands if is_reader else shell.prefilter(as_sh(command, dialect), policy))
    ]
    return _check_in_full(session, turn, command, dialect, policies, so_far) if policies else Verdict()


def _policies(turn: Turn, so_far: Comparison) -> list[Policy]:
    """Return the policies that hold: where the agent has changed it, both versions, or the one that loads."""
    policies = []
    for side in (so_far.old, so_far.new) if any(map(is_policy_path, so_far.paths)) else ():
        with suppress(PolicyError):
            policies.append(policy_of(side))
    policies = policies or [policy_of(so_far.new, StateStore.of(turn.repository))]
    return [with_own_policy(policy, turn.repository) for policy in policies]


def _check_in_full(
    session: Session, turn: Turn, command: str, dialect: Dialect, policies: list[Policy], so_far: Comparison
) -> Verdict:
    from interlock.codebase.checkout import Checkout
    from interlock.engine.check import with_approvals
    from interlock.engine.run_rules import check_command
    from interlock.gates.write import check_proposal
    from interlock.session.shell_checkpoints import own_paths

    context = turn.context("command", session)
    own_work = frozenset((*own_paths(turn), *turn.own_commits, *turn.own_stashes))
    checkout = Checkout(turn.repository, os.path.realpath(session.folder), own_work, turn.began)
    line = as_sh(command, dialect)
    found = reduce(Verdict.merged, (check_command(line, checkout, policy) for policy in policies))
    findings = tuple(_scoped_to_line(finding, command, checkout.folder, session) for finding in found.findings)
    verdict = with_approvals(found._replace(findings=findings), so_far._replace(paths=()), context)
    once = [approval.id for approval in verdict.approved]
    proposed = {} if verdict.blocking else shell.predicted_changes(line, checkout, policies[0])
    if proposed:
        outcome = check_proposal(turn, proposed, context)
        verdict = verdict.merged(outcome._replace(findings=outcome.blocking))  # the after gate gives the warnings
    log_verdict("command", session, turn, verdict, proposed)
    if once and not verdict.blocking:
        from interlock.approvals.store import Receipts

        Receipts(turn.repository).spend(once)  # an approved command may run once
    return verdict


def _scoped_to_line(finding: Finding, line: str, directory: str, session: Session) -> Finding:
    """Return the finding with its approval limited to this line, directory and session.

    The same words can destroy something else after another `cd`, or with other variables.
    """
    from interlock.model.secrets import mask
    from interlock.model.text import shorten
    from interlock.rules.findings import digest_of

    digest = digest_of(finding.scope.digest, line.strip(), directory, session.id)
    return finding._replace(excerpt=shorten(mask(line), _SHOWN_CHARACTERS), scope=finding.scope._replace(digest=digest))
