"""What the gates of an agent's turn share: judging the turn, and turning a verdict into a decision."""

from collections.abc import Mapping

from interlock.gates.checkouts import checkout_of
from interlock.gates.context import Gate, GateContext
from interlock.gates.policies import errors_block, warns_on_error
from interlock.gates.session import Decision, Session
from interlock.gates.turn import Turn, has_conflict_marker
from interlock.git.snapshots import Stored
from interlock.languages.catalogue import language_of
from interlock.languages.test_paths import is_test_path
from interlock.model.errors import InterlockError
from interlock.model.snapshot import Comparison, Overlay
from interlock.model.verdict import Failure, Skipped, Verdict
from interlock.policy.settings import POLICY_FILE

Files = Mapping[str, bytes | None]
_ABOUT_CODE = ("shield/", "shape/", "custom/")


def context_of(gate: Gate, session: Session, turn: Turn) -> GateContext:
    return GateContext(gate, turn.repository, True, session.sandbox, session.id, turn.record.get("since"))


def judge_turn(comparison: Comparison, context: GateContext) -> Verdict:
    """Code in a file that git ignores will never be committed, and `.env` is where a secret belongs."""
    verdict = _judge_by_conflict_sides(comparison, context)
    about_code = [f for f in verdict.findings if f.rule.startswith(_ABOUT_CODE) and f.path in comparison.paths]
    if not about_code:
        return verdict
    from interlock.git.work import Work

    ignored = Work(context.repository).ignored([finding.path for finding in about_code])
    return verdict.without({finding.id for finding in about_code if finding.path in ignored})


def _judge_by_conflict_sides(comparison: Comparison, context: GateContext) -> Verdict:
    if not comparison.paths:
        return Verdict()
    from interlock.gates.judgement import pass_judgement

    marked = {path: data for path in comparison.paths if has_conflict_marker(data := comparison.old.read(path) or b"")}
    if marked:
        from interlock.gates.conflicts import conflict_in, judge_resolution

        if conflict := conflict_in(marked):
            return judge_resolution(comparison, conflict, context)
    return pass_judgement(comparison, context)


def judge_proposal(turn: Turn, proposed: Files, context: GateContext) -> Verdict:
    """Screen the proposal alone, which is fast. Confirm a finding against the whole turn before it counts."""
    whole, so_far = turn.comparison(proposed), turn.comparison()
    if not so_far.paths:
        return judge_turn(whole, context)
    if POLICY_FILE not in so_far.paths:
        step = Comparison(turn.disk, Overlay(turn.disk, proposed), sorted(proposed), turn.repository.root)
        # Nothing is approved on the strength of a screen, so it is judged as no session's.
        screened = judge_turn(step, context._replace(session_id=None))
        if not screened.findings and not screened.errors:
            return screened
    verdict = judge_turn(whole, context)
    # What is open must not stand in the way of its own repair, or of other work.
    elsewhere = set(so_far.paths).difference(proposed, [POLICY_FILE])
    verdict = verdict._replace(errors=tuple(error for error in verdict.errors if error.path not in elsewhere))
    if not verdict.findings:
        return verdict
    if POLICY_FILE in proposed:  # the one on disk may not load
        so_far = whole._replace(old=Overlay(whole.old, proposed), paths=sorted({*whole.paths} - {*proposed}))
    earlier = judge_turn(so_far, context).findings
    advice = {finding.id for finding in earlier if finding.level == "warn" and not finding.blocks_at_stop}
    worse = {finding.id for finding in verdict.findings if finding.blocks_at_stop and finding.id in advice}
    return verdict.without({finding.id for finding in earlier} - worse)


def uncompared(turn: Turn) -> Verdict:
    """Return an account of the files that calls changed, but of which no copy had been kept."""
    reason = "it changed, and no copy of its earlier content could be kept"
    paths = turn.record.get("uncompared", [])
    skipped = tuple(Skipped(path, reason, unread=language_of(path) is not None) for path in paths)
    hint = "Tell the user, who can see what `interlock check` makes of it. Their next prompt clears this."
    tests = [path for path in paths if language_of(path) and is_test_path(path)]
    return Verdict(skipped=skipped, errors=tuple(Failure(f"{path}: {reason}.", hint, path) for path in tests))


def decide(gate: Gate, session: Session, verdict: Verdict, *, despite_errors: bool = False) -> Decision:
    if not verdict.findings and not verdict.errors and not verdict.unread:
        return Decision(verdict=verdict)
    from interlock.gates.messages import for_agent, for_person_in_turn

    allowed = not verdict.blocking and (not verdict.errors or despite_errors or not _errors_block(gate, session))
    return Decision(allowed, for_agent(gate, verdict, allowed), for_person_in_turn(gate, verdict), verdict)


def _errors_block(gate: Gate, session: Session) -> bool:
    """The stricter of the two sides holds here too, or a change could break the policy and excuse the error."""
    repository = checkout_of(session)
    if repository is None or errors_block(repository):
        return True
    try:
        base = (
            Stored(repository.git, "HEAD") if gate == "commit" else Turn.peek(repository, session.id).comparison().old
        )
        policy = base.read(POLICY_FILE)
    except (InterlockError, OSError):  # git or the state is what failed, which is what `warn` is for
        return False
    return not warns_on_error(policy) and (policy is not None or gate != "commit")


def record(gate: Gate, session: Session, turn: Turn, verdict: Verdict, proposed: Files | None = None) -> None:
    if verdict.approvable or verdict.approved:
        from interlock.gates.log import Log

        Log(turn.repository).record(gate, session.agent, session.id, verdict, turn.comparison(proposed))
    if verdict.approvable:
        turn.record["blocked_since"] = turn.record.get("began", 0)
        turn.record["open"] = sorted({*turn.record.get("open", []), *(finding.id for finding in verdict.approvable)})
