"""Remembers what the agent and the person have been told, so that each hears a thing once."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from interlock.gates.messages import is_for_person
from interlock.git.repository import Repository
from interlock.model.verdict import Finding, Skipped, Verdict
from interlock.session.calls import checksum
from interlock.session.turn import Turn, all_turns, store_of

if TYPE_CHECKING:
    from interlock.session.log import LogEntry

_MAX_HEARD = 1000
# The agent may have been told of these too, but they are about the checks on its own work.
_ALWAYS_SUMMARISED = ("tests/", "check/", "policy/")


def new_warnings(turn: Turn, verdict: Verdict) -> Verdict:
    """Return the verdict less the warnings that this turn has had already, and record the others."""
    warnings = [finding for finding in verdict.findings if finding.level == "warn"]
    repeated = {finding.id for finding in warnings if _key(finding) in turn.warned}
    turn.warned += [_key(finding) for finding in warnings if finding.id not in repeated]
    _record_heard(turn, (finding.id for finding in warnings))
    return verdict.without(repeated)


def new_blocks(turn: Turn, verdict: Verdict) -> Verdict:
    """Return a verdict on the whole turn less the blocks that the last one had. One that comes back is new again."""
    told, turn.told = set(turn.told), list(map(_key, verdict.blocking))
    return verdict.without({finding.id for finding in verdict.blocking if _key(finding) in told})


def new_unread(turn: Turn, verdict: Verdict) -> Verdict:
    """Return the verdict less the unread files that this turn has named already, and record the others."""
    news = tuple(entry for entry in verdict.skipped if not entry.unread or entry.path not in turn.unread)
    turn.unread += {entry.path for entry in news if entry.unread}
    return verdict._replace(skipped=news)


def awaits_summary(turn: Turn) -> bool:
    """Return whether the agent has changed something since the person last had a summary."""
    return turn.changes != turn.summarised_at


def new_to_person(turn: Turn, verdict: Verdict) -> Verdict:
    """Return the verdict less what the person's summary leaves out, and record the rest as summarised.

    It leaves out what an earlier summary had, and advice on code that the agent was given.
    """
    warned, heard, summarised = set(turn.warned), set(turn.heard), set(turn.summarised)
    warnings = {finding.id + finding.scope.digest: finding for finding in verdict.findings if finding.level == "warn"}
    left_out = {
        finding.id
        for key, finding in warnings.items()
        if key in summarised
        or key in heard
        or (finding.id in warned and not is_for_person(finding) and not finding.rule.startswith(_ALWAYS_SUMMARISED))
    }
    skipped = tuple(entry for entry in verdict.skipped if not entry.not_run or _cause(entry) not in heard)
    tests = {f"{checksum(ascii((test.old, test.kind, test.checks))):08x}": test for test in verdict.tests}
    turn.summarised += [key for key in (*warnings, *tests) if key not in summarised]
    # A test that keeps failing, and a reason not to run one, outlast the turn.
    lasting = [key for key, finding in warnings.items() if finding.rule.startswith("check/")]
    lasting += [_cause(entry) for entry in verdict.skipped if entry.not_run]
    _record_heard(turn, [*lasting, *(finding.id for finding in warnings.values())])
    turn.summarised_at = turn.changes
    new_tests = tuple(test for key, test in tests.items() if key not in summarised)
    return verdict.without(left_out)._replace(skipped=skipped, tests=new_tests)


def new_denials(repository: Repository, session_id: str) -> "list[LogEntry]":
    """Return the log's entries for what was denied since the last summary, and record them as summarised."""
    if not Turn.peek(repository, session_id).denied:
        return []
    from interlock.session.log import Log

    with Turn.locked(repository, session_id) as turn:
        denied, turn.denied = set(turn.denied), []
        return [entry for entry in Log(repository).blocks() if entry.finding.id in denied]


def heard_by_committer(repository: Repository, session_id: str) -> set[str]:
    """Return the ids of the warnings that the committing session's own gates have dealt with."""
    return {key for turn in committing_turns(repository, session_id) for key in turn.heard}


def committing_turns(repository: Repository, session_id: str) -> list[Turn]:
    """Return the committer's turn. Git's hook is not told the session, so it is any that has a shell call running."""
    own = store_of(repository, session_id).directory
    return [turn for turn in all_turns(repository) if turn.store.directory == own or (not session_id and turn.calls)]


def _key(finding: Finding) -> str:
    """Return the key under which a finding is recorded. A block with another new text is new, and a warning is not."""
    if finding.level == "block":
        return finding.id + finding.scope.digest
    return f"{finding.id} blocks at stop" if finding.blocks_at_stop else finding.id


def _cause(entry: Skipped) -> str:
    """Return the check and the cause in a reason that reads "WHAT: CAUSE", less which tests and how many."""
    reason = re.sub(r"`[^`]*`|\d+", "", entry.reason)
    what, _, cause = reason.partition(": ")
    return " ".join([*re.findall(r"check/\S+", what), cause]) if cause else reason


def _record_heard(turn: Turn, keys: Iterable[str]) -> None:
    turn.heard = list(dict.fromkeys([*turn.heard, *keys]))[-_MAX_HEARD:]
