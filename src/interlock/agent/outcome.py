"""How a run ends."""

from dataclasses import dataclass, field
from typing import Generic, cast

from typing_extensions import TypeVar

from interlock.model.errors import InterlockError
from interlock.trace.journal import Status
from interlock.trace.usage import Usage

Answer = TypeVar("Answer", default=str)


class Halt(InterlockError):
    """Raised to end a run early, with its status."""

    def __init__(self, status: Status, reason: str, *, provider_failed: bool = False) -> None:
        super().__init__(reason)
        self.status, self.provider_failed = status, provider_failed


@dataclass(frozen=True)
class Outcome(Generic[Answer]):
    """How a run ended. `cost` is in dollars: an upper bound, with `cost_is_exact` false, if a server gave no usage."""

    status: Status
    reason: str
    cost: float
    cost_is_exact: bool
    turns: int
    usage: Usage
    _answer: Answer | None = field(default=None, repr=False)
    provider_failed: bool = False
    """Whether it ended for an outage or a refused key, which says nothing of the agent or its task."""

    @property
    def answer(self) -> Answer:
        """The answer. Raises `InterlockError` unless the run finished, so that a failure cannot be taken for one."""
        if self.status != "finished":
            raise InterlockError(f"the run has no answer ({self.status}): {self.reason}")
        return cast(Answer, self._answer)
