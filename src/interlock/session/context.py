"""Names an agent's session, and the gate at which a change is checked."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from interlock.git.repository import Repository

Gate = Literal["write", "command", "after", "stop", "commit", "check", "ci"]
Listing = Literal["none", "losses", "all", "only"]


class Session(NamedTuple):
    """Names one agent's work. Its state is on disk, so any process may carry on with an equal `Session`."""

    folder: str | os.PathLike[str]
    """Where the agent is working. Relative paths and commands start here."""
    id: str
    agent: str = "api"
    """The name that the log shows."""
    sandbox: Sequence[str] = ()
    """Words to put in front of the policy's own commands, such as `bwrap … --`."""
    project: str = ""
    """Where the agent started, if it may have left that repository since."""
    roots: Sequence[str] = ()
    """The directories of its workspace. Any call may change the repository at each."""
    trusted: Sequence[str] | None = None
    """The roots of the checkouts whose policies' commands may be run. None stands for all."""

    def trusts(self, repository: "Repository") -> bool:
        return self.trusted is None or repository.root in self.trusted


class GateContext(NamedTuple):
    """The gate that is asking, and what it may do."""

    gate: Gate
    """`check` is a person asking about uncommitted work, and `ci` anyone asking about a range of commits."""
    repository: "Repository"
    run: bool = True
    """Whether the project's own commands may be run."""
    sandbox: Sequence[str] = ()
    """Words to put in front of each such command."""
    session_id: str | None = None
    """The session whose approvals count."""
    since: str | None = None
    """The commit at which an agent's turn, or a range of commits, began."""
    rules: frozenset[str] | None = None
    """The rules whose findings are to be confirmed, if the others need not run."""
    listing: Listing = "none"
    """The tests that the verdict lists: the removed and rewritten ones, or all, with their text and their runs.

    `only` lists them all and judges nothing, for a change whose verdict is known.
    """

    @property
    def in_progress(self) -> bool:
        """Whether the change is still being made."""
        return self.gate in ("write", "command", "after")

    @property
    def is_turn(self) -> bool:
        """Whether the change is an agent's turn, and not a commit or a branch."""
        return self.in_progress or self.gate == "stop"

    def starting_commit(self) -> str | None:
        return self.since or self.repository.head()
