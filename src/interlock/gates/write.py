"""The write gate, and the after gate for an edit."""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from types import EllipsisType

from interlock.gates.checkouts import link
from interlock.gates.deciding import context_of, decide, judge_proposal, record
from interlock.gates.news import new_unread, new_warnings
from interlock.gates.session import Decision, Session, never_raising
from interlock.gates.turn import Turn
from interlock.git.repository import Repository
from interlock.model.verdict import Verdict

Content = str | bytes | EllipsisType | None


def before_write(session: Session, files: Mapping[str, Content]) -> Decision:
    """Judge files as they would be written. None deletes a file, and `...` is content that cannot be foreseen."""
    verdict = Verdict()
    for repository, paths in _by_repository(session, files):
        proposal = {path: files[given] for given, path in paths.items()}
        verdict = verdict.merged(never_raising(partial(_judge, session, repository, proposal)))
    return decide("write", session, verdict)


def after_write(session: Session, paths: Iterable[str]) -> Decision:
    """Call once the files are written. They are judged again only if they are not as `before_write` was told."""
    verdict = Verdict()
    for repository, relative in _by_repository(session, paths):
        verdict = verdict.merged(never_raising(partial(_landed, session, repository, list(relative.values()))))
    return decide("after", session, verdict)


def _judge(session: Session, repository: Repository, proposal: Mapping[str, Content]) -> Verdict:
    foreseen = {
        path: content.encode(errors="replace") if isinstance(content, str) else content
        for path, content in proposal.items()
        if content is not ...
    }
    link(session, repository)
    with Turn.open(repository, session.id) as turn:
        turn.settle()
        verdict = judge_proposal(turn, foreseen, context_of("write", session, turn)) if foreseen else Verdict()
        record("write", session, turn, verdict, foreseen)
        if verdict.blocking:  # its warnings are about text that is not written
            verdict = verdict._replace(findings=verdict.blocking)
        else:
            verdict = new_unread(turn, new_warnings(turn, verdict))
            for path in proposal:
                turn.expect(path, foreseen.get(path), predicted=path in foreseen)
    return verdict


def _landed(session: Session, repository: Repository, paths: list[str]) -> Verdict:
    with Turn.open(repository, session.id) as turn:
        as_foreseen = [turn.claim(path) for path in paths if path in turn.paths]
        if all(as_foreseen):
            return Verdict()
        from interlock.gates.after import news_of

        return news_of(session, turn)


def _by_repository(session: Session, paths: Iterable[str]) -> list[tuple[Repository, dict[str, str]]]:
    """A file is judged in the repository that holds it, and a file in none is not judged."""
    groups: dict[str, tuple[Repository, dict[str, str]]] = {}
    for given in paths:
        path = os.path.join(session.folder, given)
        if repository := Repository.containing(path):
            groups.setdefault(repository.root, (repository, {}))[1][given] = repository.relative(path)
    return list(groups.values())
