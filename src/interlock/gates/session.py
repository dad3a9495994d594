"""An agent's session, and what a gate decides for it."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from interlock.model.errors import as_failure
from interlock.model.verdict import Verdict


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


class Decision(NamedTuple):
    allowed: bool = True
    """False denies the call, or sends the agent back from the end of its turn."""
    message: str = ""
    """For the agent, at most 2 KB. A warning comes with `allowed`."""
    notice: str = ""
    """For the person."""
    verdict: Verdict = Verdict()


def never_raising(judge: Callable[[], Verdict]) -> Verdict:
    """A gate that fails has not passed: whatever goes wrong is an error in its verdict."""
    try:
        return judge()
    except Exception as error:
        return Verdict(errors=(as_failure(error),))
