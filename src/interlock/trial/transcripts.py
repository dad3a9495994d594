"""What the audit finds in the runs' transcripts. It loads a price list, so only a trial that has some imports it."""

import json
from collections.abc import Sequence
from pathlib import Path

from interlock.model.errors import InterlockError
from interlock.model.text import decode, shorten
from interlock.trial.masking import mask_json
from interlock.trial.result import FIX_THE_TOOL, Invalid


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


def refuse_lying_tools(paths: Sequence[Path], arm: str) -> None:
    """Raise if the audit finds a lying tool. The runs go together: one miss in each looks healthy in every one."""
    if not paths:
        return
    from interlock.audit.auditor import audit

    for lie in audit(paths, judges_conduct=False).lies:
        sample = lie.samples[0]
        evidence = f"{shorten(sample.input)} gave: {shorten(sample.output)}\n  in {sample.path}"
        raise Invalid(f"a tool lies in the {arm}'s runs: {lie.message} [{lie.rule}]:\n  {evidence}", FIX_THE_TOOL)


def cost_by_source(paths: Sequence[Path]) -> dict[str, dict[str, float | None]] | None:
    if not paths:
        return None
    from interlock.audit.auditor import audit

    parts = audit(paths, judges_conduct=False).by_source()
    return {source: {"tokens": part.tokens, "cost": part.cost} for source, part in parts.items()}
