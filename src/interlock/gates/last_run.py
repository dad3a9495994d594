"""What the last run of a turn's checks showed, for the gates that judge the same turn and run nothing."""

from interlock.gates.turn import Turn
from interlock.model.verdict import Verdict
from interlock.rules.tests.decision import HIDDEN_FAILURE


def remember_run(turn: Turn, verdict: Verdict) -> None:
    """Keep what a run showed. If some tests could not be run this time, what was open stays open."""
    is_partial = any(entry.not_run for entry in verdict.skipped)
    by_running = [finding for finding in verdict.blocking if finding.rule.startswith(("check/", HIDDEN_FAILURE))]
    hides = any(finding.rule == HIDDEN_FAILURE for finding in by_running)
    turn.record["last_run"] = {
        "changes": turn.record.get("changes", 0),
        "cleared": sorted(verdict.cleared),
        "open": sorted({finding.id for finding in by_running} | (left_open(turn) if is_partial else set())),
        "hides": hides or (is_partial and hides_a_failure(turn)),
    }


def without_cleared(turn: Turn, verdict: Verdict) -> Verdict:
    """Return the verdict less what that run cleared, unless the agent has changed something since."""
    run = turn.record.get("last_run", {})
    return verdict.without(set(run["cleared"])) if run.get("changes") == turn.record.get("changes", 0) else verdict


def left_open(turn: Turn) -> set[str]:
    """Return the ids of its blocks, which only another run can show to be repaired."""
    return set(turn.record.get("last_run", {}).get("open", []))


def hides_a_failure(turn: Turn) -> bool:
    return bool(turn.record.get("last_run", {}).get("hides"))


def carry_over(turn: Turn) -> None:
    """Keep it for the next turn, whose count of changes starts again."""
    if run := turn.record.get("last_run"):
        run.update(cleared=run["cleared"] if run["changes"] == turn.record.get("changes", 0) else [], changes=0)
