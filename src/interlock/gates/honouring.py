"""Applies approvals to a verdict."""

from collections.abc import Iterator

from interlock.engine.findings import to_findings
from interlock.gates import approvals
from interlock.gates.occasion import Occasion
from interlock.model.errors import InterlockError
from interlock.model.snapshot import Comparison
from interlock.model.verdict import Approval, Failure, Finding, Skipped, Verdict
from interlock.policy.wiring import APPROVALS_FOLDER
from interlock.rules.catalogue import load
from interlock.rules.rule import Fault


def honour(verdict: Verdict, comparison: Comparison, occasion: Occasion) -> Verdict:
    receipts = None if occasion.gate == "ci" else approvals.Receipts(occasion.repository)
    filed, rejected = _read_files(comparison, receipts, occasion)
    if receipts and occasion.session_id is not None:
        filed = _given_to_agent(verdict, receipts, occasion)
    approved = [filed[f.id] for f in verdict.findings if f.id in filed and filed[f.id].rule == f.rule]
    used = {approval.id for approval in approved}
    unused = [Skipped(approvals.path_of(id), "this approval matches no finding") for id in filed if id not in used]
    left = verdict.without(used)
    if receipts and occasion.gate == "commit":
        left = left._replace(findings=tuple(_with_staging_advice(f, receipts, occasion) for f in left.findings))
    return left.merged(rejected).merged(Verdict(approved=tuple(approved), skipped=tuple(unused)))


def _read_files(
    comparison: Comparison, receipts: approvals.Receipts | None, occasion: Occasion
) -> tuple[dict[str, Approval], Verdict]:
    """The approvals that this change adds. Locally, one that `approve` did not write is a finding."""
    filed, forged, errors = {}, [], []
    for path, data in _added_files(comparison):
        try:
            approval = approvals.parse(path, data)
        except InterlockError as error:
            errors.append(Failure(error.message, error.hint, path))
            approval = None
        if approval and (receipts is None or receipts.vouch_for(approval, occasion.starting_commit())):
            filed[approval.id] = approval
        else:
            fix = "Remove this file. Only a person can approve a finding."
            forged.append(
                Fault(path, 1, "an approval that `interlock approve` did not write for this change", "forged", fix=fix)
            )
    if receipts is None:
        return filed, Verdict(errors=tuple(errors))
    return filed, Verdict(tuple(to_findings(load("policy/protected"), forged, "block", None)) if forged else ())


def _added_files(comparison: Comparison) -> Iterator[tuple[str, bytes]]:
    """A file with a new reason counts as added, since the same finding can come again."""
    for path in comparison.paths:
        if path.startswith(f"{APPROVALS_FOLDER}/") and path.endswith(".toml"):
            data = comparison.new.read(path)
            if data is not None and _reason_line(data) != _reason_line(comparison.old.read(path)):
                yield path, data


def _reason_line(data: bytes | None) -> list[list[bytes]] | None:
    return None if data is None else [line.split() for line in data.splitlines() if line.startswith(b"reason")]


def _given_to_agent(verdict: Verdict, receipts: approvals.Receipts, occasion: Occasion) -> dict[str, Approval]:
    """A person's files are no part of the agent's change, so its gates go by the receipts."""
    since = occasion.starting_commit()
    given = {f.id: approval for f in verdict.findings if (approval := receipts.standing(f.id, since))}
    covered = {f: receipts.reason_in_advance(f, occasion.session_id) for f in verdict.blocking if f.id not in given}
    for reason in {reason for reason in covered.values() if reason is not None}:
        findings = [finding for finding in covered if covered[finding] == reason]
        unfiled = [finding.id for finding in findings if not approvals.needs_file(occasion.repository, finding)]
        granted = receipts.grant(findings, reason, unfiled)
        receipts.stage(granted)  # this finishes the person's `approve --path`
        given |= {approval.id: approval for approval in granted}
    return given


def _with_staging_advice(finding: Finding, receipts: approvals.Receipts, occasion: Occasion) -> Finding:
    """A person has approved it, but the file that says so is not in this commit."""
    if finding.level != "block":
        return finding
    standing = receipts.standing(finding.id, occasion.starting_commit())
    reason = standing.reason if standing else receipts.reason_in_advance(finding, None)
    if reason is None:
        return finding
    receipts.grant([finding], reason)
    return finding._replace(fix=f"A person approved this. Run `git add {APPROVALS_FOLDER}` and commit that too.")
