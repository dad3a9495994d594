"""Checks the resolution of a merge conflict against both of its sides."""

import re
from collections.abc import Callable, Mapping

from interlock.git.merges import Conflict
from interlock.model.snapshot import Comparison, Overlay
from interlock.model.verdict import Verdict
from interlock.session.context import GateContext

_LOSSES = ("tests/deleted", "tests/weakened", "tests/skipped")
_BY_RUNNING = ("tests/hidden-failure", "tests/broken-promise", "tests/unproven")
_HUNK = rb"(?ms)^<{7} [^\n]*\n(.*?)^(?:\|{7} [^\n]*\n.*?^)?={7}\r?\n(.*?)^>{7} [^\n]*\n?"


def conflict_in(old: Mapping[str, bytes]) -> Conflict | None:
    """Return the two sides of those files that hold conflict markers. Markers seldom show the base."""
    marked = {path: data for path, data in old.items() if re.search(_HUNK, data)}

    def side(group: bytes) -> dict[str, bytes | None]:
        return {path: re.sub(_HUNK, group, data) for path, data in marked.items()}

    return Conflict({}, side(rb"\1"), side(rb"\2")) if marked else None


def check_resolution(
    comparison: Comparison,
    conflict: Conflict,
    context: GateContext,
    check: Callable[[Comparison, GateContext], Verdict],
) -> Verdict:
    """Return the verdict on a resolution. Taking either side is allowed, unless that drops a test the other added."""

    def against(side: Mapping[str, bytes | None], run: bool) -> Verdict:
        resolved = comparison._replace(old=Overlay(comparison.old, side), paths=sorted({*comparison.paths, *side}))
        return check(resolved, context._replace(run=run))

    ours, theirs = against(conflict.ours, context.run), against(conflict.theirs, False)
    verdict = ours.merged(theirs._replace(skipped=()))
    one_sided = {finding.id for finding in ours.findings} ^ {finding.id for finding in theirs.findings}
    kept = {f.id for f in verdict.findings if f.id in one_sided and f.rule in _LOSSES and conflict.base}
    if kept:
        kept -= {finding.id for finding in against(conflict.base, False).findings}
    # Only our side is run. What that shows stands, but for a test in conflict, where theirs may have been taken.
    for finding in ours.findings:
        if finding.rule.startswith("check/") or (finding.rule in _BY_RUNNING and finding.path not in conflict.ours):
            kept.add(finding.id)
    # What became of a test is the resolution's doing only if it is so from both sides.
    from_theirs = {(test.kind, test.latest.path, test.latest.name) for test in theirs.tests}
    tests = tuple(test for test in ours.tests if (test.kind, test.latest.path, test.latest.name) in from_theirs)
    return verdict.without(one_sided - kept)._replace(tests=tests)
