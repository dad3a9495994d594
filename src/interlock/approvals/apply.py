"""Applies approvals to a verdict. It may write an approval's file, but never git's index."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from interlock.approvals import store
from interlock.model.errors import InterlockError
from interlock.model.snapshot import Comparison
from interlock.model.text import decode
from interlock.model.verdict import UNCHECKED, Approval, Failure, Finding, Skipped, Verdict
from interlock.policy.settings import COPIES_FOLDER, POLICY_FILE
from interlock.policy.wiring import APPROVALS_FOLDER
from interlock.rules.catalogue import load
from interlock.rules.findings import digest_of, to_findings
from interlock.rules.rule import Violation
from interlock.session.context import GateContext

UNUSED = "this approval matches no finding"
_NOT_STAGED = f"A person approved this. Run `git add {APPROVALS_FOLDER}` and commit that too."


def apply_approvals(verdict: Verdict, comparison: Comparison, context: GateContext) -> Verdict:
    """Return the verdict less what a person has approved, and with any approval that is forged or unused."""
    verdict = verdict._replace(errors=tuple(_made_approvable(error, comparison) for error in verdict.errors))
    findings = list(dict.fromkeys((*verdict.approvable, *verdict.findings)))
    receipts = None if context.gate == "ci" else store.Receipts(context.repository)
    filed, rejected = _read_files(comparison, receipts, context)
    in_session = context.session_id is not None  # a person's files are no part of a turn, so receipts decide
    filed = [] if in_session else filed
    covered = _match(findings, [*_committed_ahead(findings, comparison, context), *filed], comparison)
    if receipts and in_session:
        covered |= _covered_in_turn(
            [each for each in findings if each.id not in covered], receipts, comparison, context
        )
    left = verdict.without(set(covered))
    left = left._replace(errors=tuple(error for error in left.errors if error.as_finding().id not in covered))
    if receipts and context.gate == "commit":
        left = _with_staging_advice(left, receipts, comparison, context)
    approved = tuple(dict.fromkeys(covered.values()))
    unused = [Skipped(store.path_of(each.id), UNUSED) for each in filed if each not in approved]
    ids = tuple((finding_id, approval.id) for finding_id, approval in covered.items())
    return left.merged(rejected).merged(Verdict(approved=approved, skipped=tuple(unused), covered=ids))


def _made_approvable(error: Failure, comparison: Comparison) -> Failure:
    """Return the error with an id by which a person can accept its file, just as it is, unchecked."""
    is_our_own = error.path.startswith((POLICY_FILE, COPIES_FOLDER, APPROVALS_FOLDER))
    if error.digest or error.path not in comparison.paths or is_our_own:
        return error
    with suppress(InterlockError):  # content that cannot be read cannot be accepted
        content = decode(comparison.new.read(error.path) or b"")
        error = error._replace(digest=digest_of(UNCHECKED, error.path, content))
        way_out = f"Or a person can accept the file as it is: `interlock approve {error.as_finding().id}`."
        return error._replace(hint=f"{error.hint} {way_out}".strip())
    return error


def _read_files(
    comparison: Comparison, receipts: store.Receipts | None, context: GateContext
) -> tuple[list[Approval], Verdict]:
    """Return the approvals that this change adds. Locally, one that `approve` did not write is a finding."""
    filed, forged, errors = [], [], []
    for path, data in _added_files(comparison):
        try:
            approval = store.parse(path, data)
        except InterlockError as error:
            errors.append(Failure(error.message, error.hint, path))
            approval = None
        if approval and (receipts is None or receipts.vouch_for(approval, context.starting_commit())):
            filed.append(approval)
        else:
            fix = "Remove this file. Only a person can approve a finding."
            forged.append(
                Violation(
                    path, 1, "an approval that `interlock approve` did not write for this change", "forged", fix=fix
                )
            )
    if receipts is None:
        return filed, Verdict(errors=tuple(errors))
    return filed, Verdict(tuple(to_findings(load("policy/protected"), forged, "block", None)) if forged else ())


def _added_files(comparison: Comparison) -> Iterator[tuple[str, bytes]]:
    """Yield the approval files that a change adds. One that was granted anew counts, as a finding can come again."""
    for path in comparison.paths:
        if path.startswith(f"{APPROVALS_FOLDER}/") and path.endswith(".toml"):
            data = comparison.new.read(path)
            if data is not None and _grant_lines(data) != _grant_lines(comparison.old.read(path)):
                yield path, data


def _grant_lines(data: bytes | None) -> list[list[bytes]] | None:
    if data is None:
        return None
    return [line.split() for line in data.splitlines() if line.startswith((b"reason", b"digest"))]


def _committed_ahead(findings: Sequence[Finding], comparison: Comparison, context: GateContext) -> Iterator[Approval]:
    """Yield the approvals of these findings that an earlier commit took along before the edit was made."""
    for path in (store.path_of(finding.id) for finding in findings if finding.path in comparison.paths):
        if (data := comparison.old.read(path)) and (since := context.starting_commit()):
            try:
                approval = store.parse(path, data)
            except InterlockError:  # it approves nothing, and this change is not the one that broke it
                continue
            if store.is_unused(context.repository, approval, since):
                yield approval


def _covered_by_receipts(
    findings: Sequence[Finding], receipts: store.Receipts, comparison: Comparison, context: GateContext
) -> dict[str, Approval]:
    """Return the receipt that covers each finding. Git is asked only about those that could."""
    named = {name for finding in findings for name in (finding.id, finding.scope.digest, finding.scope.within) if name}
    candidates = [each for each in receipts.approvals() if each.id in named or each.digest in named]
    since = context.starting_commit() if candidates else None
    return _match(findings, [each for each in candidates if receipts.is_valid(each, since)], comparison)


def _covered_in_turn(
    findings: Sequence[Finding], receipts: store.Receipts, comparison: Comparison, context: GateContext
) -> dict[str, Approval]:
    """Return the approval of each finding that has a receipt, or that lies under a glob approved in advance."""
    covered = _covered_by_receipts(findings, receipts, comparison, context)
    blocking = [finding for finding in findings if finding.level == "block" and finding.id not in covered]
    reasons = {finding: receipts.reason_in_advance(finding, context.session_id) for finding in blocking}
    for reason in {reason for reason in reasons.values() if reason is not None}:
        granted = [finding for finding in reasons if reasons[finding] == reason]
        unfiled = [finding.id for finding in granted if not store.needs_file(context.repository, finding)]
        covered |= {approval.id: approval for approval in receipts.grant(granted, reason, unfiled)}
    return covered


def _with_staging_advice(
    left: Verdict, receipts: store.Receipts, comparison: Comparison, context: GateContext
) -> Verdict:
    """Write the file for each finding that a person has approved, but whose approval is not in this commit."""
    standing = _covered_by_receipts(left.approvable, receipts, comparison, context)
    advised = set()
    for finding in left.approvable:
        reason = standing[finding.id].reason if finding.id in standing else receipts.reason_in_advance(finding, None)
        if reason is not None:
            receipts.grant([finding], reason)
            advised.add(finding.id)
    return left._replace(
        findings=tuple(each._replace(fix=_NOT_STAGED) if each.id in advised else each for each in left.findings),
        errors=tuple(
            each._replace(hint=_NOT_STAGED) if each.as_finding().id in advised else each for each in left.errors
        ),
    )


def _match(findings: Sequence[Finding], approvals: Iterable[Approval], comparison: Comparison) -> dict[str, Approval]:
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
    """Return whether the finding has the text that was approved. With no digest, the quoted code is compared."""
    if approval.digest:
        return approval.digest == finding.scope.digest
    return approval.rule == finding.rule and _quotations(finding.message) <= _quotations(approval.finding)


def _quotations(message: str) -> set[str]:
    return set(re.findall(r"`([^`]*)`", message))
