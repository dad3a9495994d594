"""What a person does to let findings through, at a terminal or in the chat."""

import time
from collections.abc import Sequence

from interlock.gates.approvals import Receipts, needs_file
from interlock.gates.log import Entry, Log
from interlock.gates.review import review
from interlock.model.errors import InterlockError
from interlock.model.globs import matches
from interlock.model.text import plural
from interlock.model.verdict import Approval, Finding, Verdict
from interlock.repo.repository import Repository

_PENDING_SECONDS = 24 * 3600


def pending(repository: Repository, ids: Sequence[str], globs: Sequence[str], base: str | None) -> list[Finding]:
    """What is blocked now, and what a gate denied lately. An id, or the start of one, can name any logged finding."""
    changes = [(False, base)] if base else [(False, None), (True, None)]
    found = {finding.id: finding for staged, base in changes for finding in _blocked(repository, staged, base)}
    entries = [] if base else Log(repository).entries()
    for entry in entries:
        denied = entry.fate != "approved" and (entry.gate in ("write", "command") or entry.fate == "left")
        if ids or (denied and entry.time > time.time() - _PENDING_SECONDS and entry.session in _latest(entries)):
            found.setdefault(entry.finding.id, entry.finding)
    chosen = [_named(prefix, found) for prefix in ids] or list(found.values())
    # A forged approval cannot be approved: it has to go.
    chosen = [finding for finding in chosen if not finding.path.startswith(".interlock/approved/")]
    return [finding for finding in dict.fromkeys(chosen) if not globs or matches(finding.path, globs)]


def approve(repository: Repository, findings: Sequence[Finding], reason: str) -> tuple[list[Approval], list[str]]:
    """The approvals, and the files that were written and staged for them."""
    receipts = Receipts(repository)
    unfiled = [finding.id for finding in findings if not needs_file(repository, finding)]
    approvals = receipts.grant(findings, reason, unfiled)
    Log(repository).record("approve", "person", "", Verdict(approved=tuple(approvals)), None)
    return approvals, receipts.stage(approvals)


def describe(approvals: Sequence[Approval], files: Sequence[str]) -> str:
    staged = f" Staged {plural(len(files), 'file')} in .interlock/approved, to commit with the change." if files else ""
    return f"Approved {plural(len(approvals), 'finding')}.{staged}"


def _blocked(repository: Repository, staged: bool, base: str | None) -> Sequence[Finding]:
    if staged and repository.git.records("ls-files", "-z", "--unmerged"):
        return ()
    return review(repository, staged=staged, base=base, head=None, run=False).blocking


def _latest(entries: Sequence[Entry]) -> set[str]:
    """The session that was blocked last, and the commit gate's, which has no id."""
    return {"", *[entry.session for entry in entries if entry.session][-1:]}


def _named(prefix: str, found: dict[str, Finding]) -> Finding:
    candidates = [finding for finding_id, finding in found.items() if finding_id.startswith(prefix)]
    if len(candidates) != 1:
        problem = "names more than one finding" if candidates else "is not the id of a blocked finding"
        raise InterlockError(f"`{prefix}` {problem}", "`interlock log` lists the ids. For a branch, add --base REV.")
    return candidates[0]
