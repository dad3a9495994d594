"""Remembers what the agent and the person have been told, so that each hears a thing once."""

import re
from collections.abc import Iterable
from contextlib import suppress

from interlock.gates.state import State
from interlock.gates.turn import RECORD, SESSIONS, Turn, folder_name
from interlock.git.repository import Repository
from interlock.model.errors import InterlockError
from interlock.model.verdict import Finding, Skipped, Verdict

_MAX_HEARD = 1000
# The agent may have been told of these too, but they are about the checks on its own work.
_ALWAYS_SUMMARISED = ("tests/", "check/", "policy/")


def told_as(finding: Finding) -> str:
    """Return what marks a finding as told. A block with another new text is news again, and a warning is not."""
    if finding.level == "block":
        return finding.id + finding.scope.digest
    return f"{finding.id} blocks at stop" if finding.blocks_at_stop else finding.id


def new_warnings(turn: Turn, verdict: Verdict) -> Verdict:
    """Return the verdict less the warnings that this turn has had already, and note the others."""
    warned = turn.record.setdefault("warned", [])
    warnings = [finding for finding in verdict.findings if finding.level == "warn"]
    repeated = {finding.id for finding in warnings if told_as(finding) in warned}
    warned += [told_as(finding) for finding in warnings if finding.id not in repeated]
    _note_heard(turn, (finding.id for finding in warnings))
    return verdict.without(repeated)


def new_blocks(turn: Turn, verdict: Verdict) -> Verdict:
    """Return a verdict on the whole turn less the blocks that the last one had. One that comes back is news."""
    told, turn.record["told"] = set(turn.record.get("told", [])), list(map(told_as, verdict.blocking))
    return verdict.without({finding.id for finding in verdict.blocking if told_as(finding) in told})


def new_unread(turn: Turn, verdict: Verdict) -> Verdict:
    """Return the verdict less the unread files that this turn has named already, and note the others as named."""
    named = turn.record.setdefault("unread", [])
    news = tuple(entry for entry in verdict.skipped if not entry.unread or entry.path not in named)
    named += {entry.path for entry in news if entry.unread}
    return verdict._replace(skipped=news)


def awaits_summary(turn: Turn) -> bool:
    """Return whether the agent has changed something since the person last had a summary."""
    return bool(turn.record.get("changes", 0) != turn.record.get("summarised_at", 0))


def new_to_person(turn: Turn, verdict: Verdict) -> Verdict:
    """Return the verdict less what the person's summary leaves out, and note the rest as summarised.

    It leaves out what an earlier summary had, and advice on code that the agent was given.
    """
    from interlock.gates.summary import is_for_person

    warned, summarised = set(turn.record.get("warned", [])), turn.record.setdefault("summarised", [])
    heard = set(turn.record.get("heard", []))
    warnings = {finding.id + finding.scope.digest: finding for finding in verdict.findings if finding.level == "warn"}
    left_out = {
        finding.id
        for mark, finding in warnings.items()
        if mark in summarised
        or mark in heard
        or (finding.id in warned and not is_for_person(finding) and not finding.rule.startswith(_ALWAYS_SUMMARISED))
    }
    skipped = tuple(entry for entry in verdict.skipped if not entry.not_run or _cause(entry) not in heard)
    summarised += [mark for mark in warnings if mark not in summarised]
    # A test that keeps failing, and a reason not to run one, outlast the turn.
    lasting = [mark for mark, finding in warnings.items() if finding.rule.startswith("check/")]
    lasting += [_cause(entry) for entry in verdict.skipped if entry.not_run]
    _note_heard(turn, [*lasting, *(finding.id for finding in warnings.values())])
    turn.record["summarised_at"] = turn.record.get("changes", 0)
    return verdict.without(left_out)._replace(skipped=skipped)


def heard_by_committer(repository: Repository, session_id: str) -> set[str]:
    """Return the ids of the warnings that the committing session's own gates have dealt with.

    Git's hook is not told the session, so it is any that has a shell call in flight.
    """
    heard: set[str] = set()
    for name in State.of(repository, SESSIONS).names():
        with suppress(InterlockError, OSError):  # then its warnings are only said again
            record = State.of(repository, SESSIONS, name).load(RECORD)
            if name == folder_name(session_id) or (not session_id and record.get("calls")):
                heard.update(record.get("heard", []))
    return heard


def _cause(entry: Skipped) -> str:
    """Return the check and the cause in a reason that reads "WHAT: CAUSE", less which tests and how many."""
    reason = re.sub(r"`[^`]*`|\d+", "", entry.reason)
    what, _, cause = reason.partition(": ")
    return " ".join([*re.findall(r"check/\S+", what), cause]) if cause else reason


def _note_heard(turn: Turn, marks: Iterable[str]) -> None:
    turn.record["heard"] = list(dict.fromkeys([*turn.record.get("heard", []), *marks]))[-_MAX_HEARD:]
