"""Decides which findings an approval covers: the text that the person was shown, and no other."""

import re
from collections.abc import Iterable, Sequence

from interlock.model.snapshot import Comparison
from interlock.model.verdict import Approval, Finding


def match(findings: Sequence[Finding], approvals: Iterable[Approval], comparison: Comparison) -> dict[str, Approval]:
    """Return the approval that covers each finding, by the finding's id.

    An id is made from the old text, so the same edit has another id in a range that starts from another version. An
    approval that has found no finding with its id therefore covers one other that has the same subject and new text.
    """
    by_id = {approval.id: approval for approval in approvals}
    covered = {f.id: by_id[f.id] for f in findings if f.id in by_id and _is_same_text(by_id[f.id], f)}
    by_digest: dict[str, list[Approval]] = {}
    for approval in by_id.values():
        by_digest.setdefault(approval.digest, []).append(approval)
    by_digest.pop("", None)
    used = set(covered)
    for finding in (finding for finding in findings if finding.id not in covered):
        unused = [approval for approval in by_digest.get(finding.scope.digest, []) if approval.id not in used]
        for approval in (*unused, *by_digest.get(finding.scope.within, [])):
            if _is_same_file(approval.path, finding.path, comparison):
                covered[finding.id] = approval
                used.add(approval.id)
                break
    return covered


def _is_same_file(one: str, other: str, comparison: Comparison) -> bool:
    """Return whether two paths are equal, or could be one file before and after a move."""
    if one == other:
        return True
    sides = {(comparison.old.exists(path), comparison.new.exists(path)) for path in (one, other)}
    return sides == {(True, False), (False, True)}


def _is_same_text(approval: Approval, finding: Finding) -> bool:
    """Where there is no digest, the code that the message quoted is the record of what was shown."""
    if approval.digest:
        return approval.digest == finding.scope.digest
    return approval.rule == finding.rule and _quotations(finding.message) <= _quotations(approval.finding)


def _quotations(message: str) -> set[str]:
    return set(re.findall(r"`([^`]*)`", message))
