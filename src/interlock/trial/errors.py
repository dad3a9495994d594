"""The two ways in which a trial stops before its evidence is in."""

from interlock.model.errors import InterlockError

MEND_THE_TOOL = "The fix belongs in the tool: no prompt can be judged while it gives wrong answers."


class Invalid(InterlockError):
    """The runs cannot be trusted, whatever their scores."""

    def __init__(self, message: str, hint: str = "", *, arm: str | None = None, cost: float | None = None) -> None:
        super().__init__(message, hint)
        self.arm = arm  # set where a harness may itself be the cause
        self.cost = cost  # set where it is known what the failed attempt spent


class OutOfBudget(InterlockError):
    """The next run would not fit in the budget."""
