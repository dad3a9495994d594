"""The write gate: checks an edit before it is made, and again afterwards if it was not as predicted."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from types import EllipsisType

from interlock.gates.decision import Decision, failed, log_verdict, to_decision
from interlock.git.repository import Repository
from interlock.model.snapshot import Comparison, Overlay
from interlock.model.text import decode
from interlock.model.verdict import Finding, Verdict
from interlock.policy.gate_paths import with_gate_spelling
from interlock.policy.settings import is_policy_path
from interlock.session.checkouts import link_checkout
from interlock.session.context import GateContext, Session
from interlock.session.turn import Files, Turn

Content = str | bytes | EllipsisType | None


def before_write(session: Session, files: Mapping[str, Content]) -> Decision:
    """Judge files as they would be written. None deletes a file, and `...` is content that cannot be foreseen."""
    verdict = Verdict()
    for repository, paths in _by_repository(session, files):
        try:
            found = _check_write(session, repository, {path: files[given] for given, path in paths.items()})
        except Exception as error:
            found = failed(error)
        verdict = verdict.merged(found)
    return to_decision("write", session, verdict)


def after_write(session: Session, paths: Iterable[str]) -> Decision:
    """Record that files were written. They are judged again only if they are not as `before_write` was told."""
    verdict = Verdict()
    for repository, relative in _by_repository(session, paths):
        try:
            found = _check_written(session, repository, relative.values())
        except Exception as error:
            found = failed(error)
        verdict = verdict.merged(found)
    return to_decision("after", session, verdict)


def check_proposal(turn: Turn, proposed: Files, context: GateContext) -> Verdict:
    """Return what writing these files would add to the turn's findings.

    They are checked alone first, which is fast. The rules that object then check the whole turn, which may excuse them.
    """
    from interlock.engine.check import check_change

    whole, so_far = turn.comparison(proposed), turn.comparison()
    if not so_far.paths:
        return check_change(whole, context)
    if any(map(is_policy_path, so_far.paths)):
        return _added_to_turn(whole, so_far, proposed, context)
    step = Comparison(turn.disk, Overlay(turn.disk, proposed), sorted(proposed), turn.repository.root)
    alone = check_change(step, context._replace(session_id=None))  # so that it uses none of the session's approvals
    if alone.errors or (alone.findings and any(map(is_policy_path, proposed))):
        return _added_to_turn(whole, so_far, proposed, context)
    if not alone.findings or _stays_a_rewrite(alone, so_far, proposed):
        return alone
    objecting = frozenset(finding.rule for finding in alone.findings)
    confirmed = _added_to_turn(whole, so_far, proposed, context._replace(rules=objecting))
    return confirmed.merged(Verdict(skipped=alone.unread))


def _stays_a_rewrite(alone: Verdict, so_far: Comparison, proposed: Files) -> bool:
    """Return whether a step only rewrites tests, which the agent is not told of, and cannot be a loss in the turn.

    Two rewrites add up to a loss only if the second takes back some of what the first did.
    """
    if not all(finding.edit.is_rewrite and _is_advice(finding) for finding in alone.findings):
        return False
    for path, data in proposed.items():
        first, now, then = map(_count_lines, (so_far.old.read(path), so_far.new.read(path), data))
        if (now - first) & (now - then) or (first - now) & (then - now):
            return False
    return True


def _count_lines(data: bytes | None) -> Counter[str]:
    """Count a file's lines, less those that only close a block."""
    return Counter(filter(None, (line.strip(" \t)]},;") for line in decode(data or b"").split("\n"))))


def _added_to_turn(whole: Comparison, so_far: Comparison, proposed: Files, context: GateContext) -> Verdict:
    """Return the findings that the turn would have with the proposed files, and has not without them."""
    from interlock.engine.check import check_change

    verdict = check_change(whole, context)
    # What is open must not stand in the way of its own repair, or of other work.
    elsewhere = {path for path in so_far.paths if path not in proposed and not is_policy_path(path)}
    verdict = verdict._replace(errors=tuple(error for error in verdict.errors if error.path not in elsewhere))
    if not verdict.findings:
        return verdict
    if any(map(is_policy_path, proposed)):  # the one on disk may not load
        so_far = whole._replace(old=Overlay(whole.old, proposed), paths=sorted({*whole.paths} - {*proposed}))
    earlier = check_change(so_far, context).findings
    advice = {finding.id for finding in earlier if _is_advice(finding)}
    worse = {finding.id for finding in verdict.findings if finding.id in advice and not _is_advice(finding)}
    return verdict.without({finding.id for finding in earlier} - worse)


def _is_advice(finding: Finding) -> bool:
    return finding.level == "warn" and not finding.blocks_at_stop


def _check_write(session: Session, repository: Repository, files: Mapping[str, Content]) -> Verdict:
    encoded = {path: data.encode(errors="replace") if isinstance(data, str) else data for path, data in files.items()}
    predicted = {path: data for path, data in encoded.items() if data is not ...}
    link_checkout(session, repository)
    with Turn.locked(repository, session.id) as turn:
        turn.take_outside_edits()
        verdict = check_proposal(turn, predicted, turn.context("write", session)) if predicted else Verdict()
        log_verdict("write", session, turn, verdict, predicted)
        if verdict.blocking:  # its warnings are about text that is not written
            return verdict._replace(findings=verdict.blocking)
        for path, data in encoded.items():
            turn.expect(path, data)
        if not verdict.findings and not verdict.unread:
            return verdict
        from interlock.gates.reported import new_unread, new_warnings

        return new_unread(turn, new_warnings(turn, verdict))


def _check_written(session: Session, repository: Repository, paths: Iterable[str]) -> Verdict:
    with Turn.locked(repository, session.id) as turn:
        as_predicted = [turn.record_write(path) for path in paths if path in turn.paths]
        if all(as_predicted):
            return Verdict()
        from interlock.gates.after import new_findings

        return new_findings(session, turn)


def _by_repository(session: Session, paths: Iterable[str]) -> list[tuple[Repository, dict[str, str]]]:
    """Group paths by the repository that holds them, each with its name there. A file in none is not judged."""
    groups: dict[str, tuple[Repository, dict[str, str]]] = {}
    for given in paths:
        path = os.path.join(session.folder, given)
        if repository := Repository.containing(path):
            name = with_gate_spelling(repository.relative(path), repository.root)
            groups.setdefault(repository.root, (repository, {}))[1][given] = name
    return list(groups.values())
