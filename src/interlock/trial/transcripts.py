"""What the audit finds in the runs' transcripts. It loads a price list, so only a trial that has some imports it."""

import json
from collections.abc import Sequence
from pathlib import Path

from interlock.model.errors import InterlockError
from interlock.model.text import decode, shorten
from interlock.trial.errors import MEND_THE_TOOL, Invalid
from interlock.trial.masking import mask_json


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
    """The runs are judged together, since a lookup that finds nothing once in each looks healthy in every one."""
    if not paths:
        return
    from interlock.audit.auditor import audit

    for lie in audit(paths).lies:
        sample = lie.samples[0]
        evidence = f"{shorten(sample.input)} gave: {shorten(sample.output)}\n  in {sample.path}"
        raise Invalid(f"a tool lies in the {arm}'s runs: {lie.message} [{lie.rule}]:\n  {evidence}", MEND_THE_TOOL)


def cost_by_source(paths: Sequence[Path]) -> dict[str, dict[str, float | None]] | None:
    if not paths:
        return None
    from interlock.audit.auditor import audit

    return {source: {"tokens": part.tokens, "cost": part.cost} for source, part in audit(paths).by_source().items()}
