"""How a run ends."""

from dataclasses import dataclass, field
from typing import Generic, cast

from typing_extensions import TypeVar

from interlock.model.errors import InterlockError
from interlock.trace.journal import Status
from interlock.trace.usage import Usage

Answer = TypeVar("Answer", default=str)


class Halt(InterlockError):
    """Ends the run from wherever code decides that it must end."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True)
class Outcome(Generic[Answer]):
    """`cost` is in dollars. Where a server reported no usage it is an upper bound, and `cost_is_exact` is false."""

    status: Status
    reason: str
    cost: float
    cost_is_exact: bool
    turns: int
    usage: Usage
    _answer: Answer | None = field(default=None, repr=False)

    @property
    def answer(self) -> Answer:
        """Raises `InterlockError` unless the run finished, so that a failure cannot be taken for an answer."""
        if self.status != "finished":
            raise InterlockError(f"the run has no answer ({self.status}): {self.reason}")
        return cast(Answer, self._answer)
