"""Checks a model's final answer: its shape, then its meaning, with a limited number of retries."""

import json
from collections.abc import Callable, Sequence
from typing import Generic, cast

from pydantic import BaseModel, ValidationError

from interlock.agent.hooks import refusal, run_hooks
from interlock.agent.messages import Json
from interlock.agent.outcome import Answer, Halt
from interlock.agent.tools import definition, explain
from interlock.model.errors import InterlockError
from interlock.model.text import plural
from interlock.trace.journal import Checked, DecisionRecord, Journal

ANSWER_TOOL = "final_answer"
DESCRIPTION = "Give your answer, which ends the task. Where a field may be null and you do not know, give null."


class AnswerChecker(Generic[Answer]):
    """Checks answers. Each `take` returns the reason to send one back, or None once `accepted` holds it."""

    def __init__(
        self, shape: type[Answer], checks: Sequence[Callable[[Answer], str | None]], retries: int, journal: Journal
    ) -> None:
        if shape is not str and not issubclass(shape, BaseModel):
            raise InterlockError(f"an answer cannot be a `{shape.__name__}`", "Give a pydantic model, or str.")
        self._shape: type[BaseModel] | None = shape if issubclass(shape, BaseModel) else None
        self._checks, self._retries, self._journal = checks, retries, journal
        self._rejected = 0
        self.accepted: Answer | None = None
        self.tool = ANSWER_TOOL if self._shape else None
        self.definitions = [definition(ANSWER_TOOL, DESCRIPTION, self._shape)] if self._shape else []

    def take_text(self, text: str) -> str | None:
        if self._shape:
            return self._reject(f"Give your answer by calling `{ANSWER_TOOL}`.")
        return self._examine(cast(Answer, text))

    def take_arguments(self, arguments: Json) -> str | None:
        assert self._shape
        try:
            answer = self._shape.model_validate_json(json.dumps(arguments))
        except ValidationError as error:
            return self._reject(f"The answer is not valid. {explain(error)}")
        return self._examine(cast(Answer, answer))

    def _reject(self, reason: str) -> str | None:
        return self._conclude([DecisionRecord(gate="schema", allowed=False, reason=reason)])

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
        reason = refusal(decisions)
        self._rejected += bool(reason)
        return reason
