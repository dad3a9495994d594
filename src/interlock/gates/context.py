"""The circumstances in which a change is judged."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from interlock.git.repository import Repository

Gate = Literal["write", "command", "after", "stop", "commit", "check", "ci"]


class GateContext(NamedTuple):
    gate: Gate
    """`check` is a person asking about uncommitted work, and `ci` anyone asking about a range of commits."""
    repository: Repository
    run: bool = True
    """Whether the project's own commands may be run."""
    sandbox: Sequence[str] = ()
    """Words to put in front of each such command."""
    session_id: str | None = None
    since: str | None = None
    """The commit at which an agent's turn, or a range of commits, began."""

    def starting_commit(self) -> str | None:
        return self.since or self.repository.head()

    @property
    def in_progress(self) -> bool:
        return self.gate in ("write", "command", "after")
