"""Judges the resolution of a conflict, which has no one old side."""

import re
from collections.abc import Mapping

from interlock.gates.context import GateContext
from interlock.gates.judgement import pass_judgement
from interlock.git.merges import Conflict
from interlock.model.snapshot import Comparison, Overlay
from interlock.model.verdict import Verdict

_LOSSES = ("tests/deleted", "tests/weakened", "tests/skipped")
_HUNK = rb"(?ms)^<{7} [^\n]*\n(.*?)^(?:\|{7} [^\n]*\n.*?^)?={7}\r?\n(.*?)^>{7} [^\n]*\n?"


def judge_resolution(comparison: Comparison, conflict: Conflict, context: GateContext) -> Verdict:
    """Taking either side is the resolver's right, unless that drops a check which the other side added."""

    def against(side: Mapping[str, bytes | None], run: bool) -> Verdict:
        resolved = comparison._replace(old=Overlay(comparison.old, side), paths=sorted({*comparison.paths, *side}))
        return pass_judgement(resolved, context._replace(run=run))

    ours, theirs = against(conflict.ours, context.run), against(conflict.theirs, False)
    verdict = ours.merged(theirs._replace(skipped=()))
    one_sided = {finding.id for finding in ours.findings} ^ {finding.id for finding in theirs.findings}
    kept = {f.id for f in verdict.findings if f.id in one_sided and f.rule in _LOSSES and conflict.base}
    if kept:
        kept -= {finding.id for finding in against(conflict.base, False).findings}
    kept |= {finding.id for finding in ours.findings if finding.rule.startswith("check/")}
    return verdict.without(one_sided - kept)


def conflict_in(files: Mapping[str, bytes]) -> Conflict | None:
    """The two sides of files that hold conflict markers. Markers seldom show the base."""
    marked = {path: data for path, data in files.items() if re.search(_HUNK, data)}
    ours, theirs = ({path: re.sub(_HUNK, side, data) for path, data in marked.items()} for side in (rb"\1", rb"\2"))
    return Conflict({}, dict(ours), dict(theirs)) if marked else None
