"""What a detector reports: a fault, its evidence in numbers, and samples from the transcript."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from interlock.audit.events import ToolUse, TranscriptLine
from interlock.model.secrets import mask
from interlock.model.verdict import Level

Row = TypeVar("Row")

SAMPLES_KEPT = 3
SAMPLE_LENGTH = 400


class Sample(NamedTuple):
    path: str
    line: int
    input: str
    output: str

    @classmethod
    def of(cls, call: ToolUse) -> "Sample":
        # Masked before JSON too, whose escapes hide a quoted secret.
        shown = {name: excerpt(value) if isinstance(value, str) else value for name, value in call.arguments.items()}
        return cls(*call.place, excerpt(json.dumps(shown, ensure_ascii=False)), excerpt(call.result))


def excerpt(text: str) -> str:
    """Return a short sample of a text. It is masked before it is cut, since half a secret no longer looks like one."""
    masked = mask(text[: SAMPLE_LENGTH * 20]).strip()
    return masked if len(masked) <= SAMPLE_LENGTH else masked[: SAMPLE_LENGTH - 1] + "…"


def with_masked_names(rows: Iterable[tuple[str, Row]]) -> dict[str, Row]:
    """Return a table by its names, masked. Names that only a secret told apart are numbered."""
    table: dict[str, Row] = {}
    for name, row in rows:
        masked = mask(name)
        table[f"{masked} ({len(table) + 1})" if masked in table else masked] = row
    return table


class AuditFinding(NamedTuple):
    """The fields of a finding of `interlock check`, and then the evidence."""

    id: str
    rule: str
    level: Level
    path: str
    line: int
    column: int
    message: str
    fix: str
    why: str
    tool: str | None
    evidence: dict[str, object]
    samples: list[Sample]


@dataclass(frozen=True)
class AuditRule:
    id: str
    level: Level  # "block" where a tool or the agent cannot be trusted, "warn" where only money or time is lost
    fix: str
    why: str

    def finding(
        self, subject: object, message: str, samples: Iterable[Sample], *, tool: str | None = None, **evidence: object
    ) -> AuditFinding:
        """Return a finding placed at its first sample. Its id depends only on its subject."""
        kept = list(samples)
        identity = hashlib.sha256(ascii((self.id, subject)).encode()).hexdigest()[:8]
        place = TranscriptLine(kept[0].path, kept[0].line)
        return AuditFinding(
            identity,
            self.id,
            self.level,
            *place,
            1,
            mask(message),
            self.fix,
            self.why,
            tool and mask(tool),
            evidence,
            kept,
        )


class Examples:
    """Counts calls, and keeps the first few as samples."""

    def __init__(self) -> None:
        self.count = 0
        self.samples: list[Sample] = []

    def add(self, call: ToolUse) -> None:
        self.count += 1
        if len(self.samples) < SAMPLES_KEPT:
            self.samples.append(Sample.of(call))
