"""The command gate."""

import os
from contextlib import suppress
from functools import partial, reduce

from interlock.engine.judge import judge_command
from interlock.gates.calls import Call, call_key
from interlock.gates.checkouts import checkout_of, checkouts_named, link
from interlock.gates.deciding import context_of, decide, judge_proposal, record
from interlock.gates.marks import open_call
from interlock.gates.policies import policy_of
from interlock.gates.session import Decision, Session, never_raising
from interlock.gates.state import State
from interlock.gates.turn import Turn
from interlock.model.secrets import mask
from interlock.model.snapshot import Comparison
from interlock.model.text import shorten
from interlock.model.verdict import Finding, Verdict
from interlock.policy.settings import POLICY_FILE, Policy, PolicyError
from interlock.rules import shell

_SHOWN_CHARACTERS = 400


def before_command(session: Session, command: str, call_id: str = "") -> Decision:
    """Judge a shell command, and note the state of the checkout for `after_command`. Give both the same `call_id`."""
    verdict = never_raising(partial(_judge, session, command, call_key(call_id, command)))
    if not verdict.errors:
        return decide("command", session, verdict)
    from interlock.gates.reading import only_reads_or_repairs

    return decide("command", session, verdict, despite_errors=only_reads_or_repairs(command))


def before_tool(session: Session, arguments: str, call_id: str = "") -> Decision:
    """For a tool whose effect is unknown, such as an MCP server's: it can be judged only afterwards."""
    return decide("command", session, never_raising(partial(_mark, session, arguments, call_id)), despite_errors=True)


def _mark(session: Session, arguments: str, call_id: str) -> Verdict:
    if repository := checkout_of(session):
        with Turn.open(repository, session.id) as turn:
            turn.settle()
            open_call(turn, call_key(call_id, arguments), Call.of(arguments, is_shell=False))
    return Verdict()


def _judge(session: Session, command: str, call: str) -> Verdict:
    repository = checkout_of(session)
    if repository is None:
        return Verdict()
    with Turn.open(repository, session.id) as turn:
        turn.settle()
        open_call(turn, call, Call.of(command))
        # Inside the block, so that the mark is saved for a command that runs in spite of an error.
        verdict = never_raising(partial(_screen, session, turn, command))
        if verdict.blocking:
            del turn.calls[call]
    for other in [] if verdict.blocking else checkouts_named(session, repository, command):
        link(session, other)
        with Turn.open(other, session.id) as turn:
            turn.settle()
            open_call(turn, call, Call.of(command))
    return verdict


def _screen(session: Session, turn: Turn, command: str) -> Verdict:
    so_far = turn.comparison()
    policies = [policy for policy in _policies(turn, so_far) if shell.concerned(command, policy)]
    return _judge_in_full(session, turn, command, policies, so_far) if policies else Verdict()


def _policies(turn: Turn, so_far: Comparison) -> list[Policy]:
    """Where the agent has changed the policy, both versions hold, or the one of them that loads."""
    policies = []
    for side in (so_far.old, so_far.new) if POLICY_FILE in so_far.paths else ():
        with suppress(PolicyError):
            policies.append(policy_of(side))
    return policies or [policy_of(so_far.new, State.of(turn.repository))]


def _judge_in_full(session: Session, turn: Turn, command: str, policies: list[Policy], so_far: Comparison) -> Verdict:
    from interlock.codebase.checkout import Checkout
    from interlock.gates.judgement import honour_approvals
    from interlock.gates.ownership import made_by_agent

    context = context_of("command", session, turn)
    checkout = Checkout(turn.repository, os.path.realpath(session.folder), made_by_agent(turn))
    found = reduce(Verdict.merged, (judge_command(command, checkout, policy) for policy in policies))
    found = found._replace(
        findings=tuple(_for_this_line(finding, command, checkout.folder, session) for finding in found.findings)
    )
    verdict = honour_approvals(found, so_far._replace(paths=()), context)
    once = [approval.id for approval in verdict.approved]
    proposed = {} if verdict.blocking else shell.predicted_changes(command, checkout, policies[0])
    if proposed:
        outcome = judge_proposal(turn, proposed, context)
        verdict = verdict.merged(outcome._replace(findings=outcome.blocking))  # the after gate gives the warnings
    record("command", session, turn, verdict, proposed)
    if once and not verdict.blocking:
        from interlock.gates.approvals.store import Receipts

        Receipts(turn.repository).spend(once)  # leave to run a command is leave to run it once
    return verdict


def _for_this_line(finding: Finding, line: str, folder: str, session: Session) -> Finding:
    """Return the finding with a scope of this line, folder and session, since what comes before can aim a command."""
    from interlock.engine.findings import digest_of

    digest = digest_of(finding.scope.digest, line.strip(), folder, session.id)
    return finding._replace(excerpt=shorten(mask(line), _SHOWN_CHARACTERS), scope=finding.scope._replace(digest=digest))
