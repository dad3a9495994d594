"""What the audit finds in the runs' transcripts. It loads a price list, so only a trial that has some imports it."""

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from interlock.model.errors import InterlockError
from interlock.model.text import decode, shorten
from interlock.trial.masking import mask_json
from interlock.trial.result import FIX_THE_TOOL, Invalid

if TYPE_CHECKING:
    from interlock.audit.findings import AuditFinding


def read_masked(path: Path, who: str) -> bytes:
    """Return a transcript with its secrets masked. A database gives only its messages, as lines of JSON."""
    from interlock.audit.readers.opencode import database_rows
    from interlock.audit.transcript import Transcript

    try:
        is_database = Transcript.open(path).layout == "database"
    except InterlockError as error:
        raise Invalid(f"{who} gave a transcript that the audit cannot read: {error}", error.hint) from None
    text = "\n".join(map(json.dumps, database_rows(path, None))) if is_database else decode(path.read_bytes())
    return mask_json(text).encode(errors="replace")


def refuse_lying_tools(cases: Mapping[Path, str], arm: str) -> list[str]:
    """Raise if the audit finds a lying tool in these transcripts, each of which is given with its case.

    The runs go together: one miss in each looks healthy in every one. A lie that rests on one case of several is more
    likely that case's own script than a broken tool, so it is returned as a note.
    """
    notes = []
    for lie in _lies(cases):
        sample, case = lie.samples[0], cases[Path(lie.samples[0].path)]
        others = [path for path, each in cases.items() if each != case]
        if others and lie.rule == "audit/hidden-error" and all(each.id != lie.id for each in _lies(others)):
            notes.append(f"In the case `{case}` alone, a tool gave an error as a success: {shorten(sample.output)}")
            continue
        evidence = f"{shorten(sample.input)} gave: {shorten(sample.output)}\n  in {sample.path}"
        raise Invalid(f"a tool lies in the {arm}'s runs: {lie.message} [{lie.rule}]:\n  {evidence}", FIX_THE_TOOL)
    return notes


def _lies(paths: Collection[Path]) -> list["AuditFinding"]:
    if not paths:
        return []
    from interlock.audit.auditor import audit

    return audit(paths, judges_conduct=False).lies


def cost_by_source(paths: Sequence[Path]) -> dict[str, dict[str, float | None]] | None:
    if not paths:
        return None
    from interlock.audit.auditor import audit

    parts = audit(paths, judges_conduct=False).by_source()
    return {source: {"tokens": part.tokens, "cost": part.cost} for source, part in parts.items()}
