"""Checks a model's final answer: its shape, then its meaning, with a limited number of retries."""

import json
from collections.abc import Sequence
from typing import Generic, cast

from pydantic import BaseModel, ValidationError

from interlock.agent.hooks import Check, refusal, run_hooks
from interlock.agent.messages import Json
from interlock.agent.outcome import Answer, Halt
from interlock.agent.tools import definition, explain
from interlock.model.errors import InterlockError
from interlock.model.text import plural
from interlock.trace.journal import Checked, DecisionRecord, Journal, Record

ANSWER_TOOL = "final_answer"
DESCRIPTION = "Give your answer, which ends the task. Where a field may be null and you do not know, give null."


class AnswerChecker(Generic[Answer]):
    """Checks answers, and counts those that one turn sends back."""

    def __init__(self, shape: type[Answer], checks: Sequence[Check[Answer]], retries: int, journal: Journal) -> None:
        if shape is not str and not issubclass(shape, BaseModel):
            raise InterlockError(f"an answer cannot be a `{shape.__name__}`", "Give a pydantic model, or str.")
        self._shape: type[BaseModel] | None = shape if issubclass(shape, BaseModel) else None
        self._checks, self._retries, self._journal = checks, retries, journal
        self._rejected = 0
        self.accepted: Answer | None = None
        self._objection: str | None = None
        self.tool = ANSWER_TOOL if self._shape else None
        self.definitions = [definition(ANSWER_TOOL, DESCRIPTION, self._shape)] if self._shape else []

    @property
    def objection(self) -> str:
        """The reason for which the latest answer was sent back, as a sentence for the model. Empty if it was not."""
        return f"Your last answer was sent back:\n{self._objection}" if self._objection else ""

    def recall(self, records: Sequence[Record]) -> None:
        checks = [record for record in records if record["type"] == "check"]
        self._objection = refusal(checks[-1]["decisions"]) if checks else None

    def start(self) -> None:
        self._rejected, self.accepted = 0, None

    def take(self, given: str | Json, missing: str | None) -> str | None:
        """Return the reason to send an answer back, or None once `accepted` holds it. `missing` is a step owed."""
        if missing:
            return self._reject("first", f"Call `{missing}` before you answer.")
        if self._shape is None:
            return self._examine(cast(Answer, given))
        if isinstance(given, str):
            return self._reject("schema", f"Give your answer by calling `{ANSWER_TOOL}`.")
        try:
            answer = self._shape.model_validate_json(json.dumps(given))
        except ValidationError as error:
            return self._reject("schema", f"The answer is not valid. {explain(error)}")
        return self._examine(cast(Answer, answer))

    def _reject(self, gate: str, reason: str) -> str | None:
        return self._conclude([DecisionRecord(gate=gate, allowed=False, reason=reason)])

    def out_of_retries(self, reason: str) -> Halt | None:
        if self._rejected <= self._retries:
            return None
        return Halt("blocked", f"the answer was rejected {plural(self._rejected, 'time')}: {reason}")

    def _examine(self, answer: Answer) -> str | None:
        reason = self._conclude(run_hooks(self._checks, answer))
        self.accepted = None if reason else answer
        return reason

    def _conclude(self, decisions: list[DecisionRecord]) -> str | None:
        self._journal.add(Checked(type="check", decisions=decisions))
        reason = self._objection = refusal(decisions)
        self._rejected += bool(reason)
        return reason
