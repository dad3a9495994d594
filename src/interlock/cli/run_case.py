"""The command that a trial runs for each case when its file names an `agent`. Its one argument is that agent."""

import json
import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from interlock.cli.main import COULD_NOT_CHECK, explain
from interlock.cli.terminal import print_error
from interlock.git.repository import Repository
from interlock.install.discovery import Offer
from interlock.install.setup import init
from interlock.trial.agents import run_case
from interlock.trial.commits import CommitCase
from interlock.trial.spec import BuiltInAgent
from interlock.trial.workspace import CaseWorkspace


class _HarnessConsent:
    """Whoever tries a harness accepts the commands of its policy, and no others."""

    def to_add(self, offers: Sequence[Offer]) -> list[Offer]:
        return []

    def to_run(self, commands: Sequence[str]) -> bool:
        return True


def _wire(agent: str, repository: Repository) -> None:
    if agent != "interlock":  # which is always behind the gates
        init(repository, [agent], strict=False, local=False, consent=_HarnessConsent())


def main(settings: str) -> int:
    agent, cap = BuiltInAgent(**json.loads(settings)), os.environ.get("INTERLOCK_CAP")
    harness, scratch = (Path(os.environ[f"INTERLOCK_{name}"]).resolve() for name in ("HARNESS", "SCRATCH"))
    try:
        case = CommitCase.of(json.loads(Path(os.environ["INTERLOCK_CASE_FILE"]).read_bytes()))
        workspace = CaseWorkspace(case, harness, scratch, partial(_wire, agent.name))
        faults, result = run_case(agent, case, workspace, float(cap) if cap else None)
    except Exception as error:
        print_error(explain(error))
        return COULD_NOT_CHECK
    print(*(fault.encode("ascii", "backslashreplace").decode() for fault in faults), json.dumps(result), sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
