"""One task for the coding agent, from making its worktree to the account of what it did."""

import os
import re
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from interlock.agent.budget import Budget
from interlock.agent.coding.credentials import known_secrets
from interlock.agent.coding.gates import Gates
from interlock.agent.coding.masking import Masker
from interlock.agent.coding.sandbox import Access, Sandbox
from interlock.agent.coding.tools import Commands, Files, commit_with_hooks, run_post_checkout
from interlock.agent.loop import Agent
from interlock.agent.messages import Json
from interlock.agent.model import Model
from interlock.gates.session_start import contract
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.git.worktree import Worktree, has_uncommitted_work
from interlock.model.text import shorten
from interlock.policy.settings import POLICY_FILE
from interlock.session.context import Session
from interlock.trace.atif import trajectory_path
from interlock.trace.journal import Record, Status, map_strings, read_journal

ROLE = """\
You are changing a git repository, in a worktree and on a branch of your own. Nobody can answer questions. \
Commit with the `commit` tool. When the task is done, or cannot be done within the rules, say so and call no tool. \
Secrets are shown to you as [secret]; the files hold the real values."""
SANDBOXED = "Commands can write only to the worktree and /tmp."
OFFLINE = "They have no network."


@dataclass(frozen=True)
class RunReport:
    """The JSON of `interlock run`. A run that never got a reply leaves no branch and no worktree."""

    status: Status
    reason: str
    answer: str
    branch: str | None
    worktree: str | None
    commits: list[Json]
    uncommitted: bool
    blocked: list[Json]
    warnings: list[str]
    cost: float
    cost_is_exact: bool
    turns: int
    usage: dict[str, int]
    journal: str
    transcript: str


class CodingJob:
    def __init__(self, origin: Repository, task: str, access: Access) -> None:
        name = f"{_slug(task)}-{secrets.token_hex(3)}"
        folder = runs_folder() / name
        _make_private(folder)
        self.journal = folder / "journal.jsonl"
        self.worktree = Worktree(origin, str(folder / "worktree"), f"interlock/{name}")
        self._task, self._network = task, access.network
        self._root = self.worktree.repository.root
        self._sandbox = Sandbox(self.worktree, folder, access)
        self._files = Files(Path(self._root))
        self._masker = Masker(known_secrets(os.environ, self.worktree), self._files)
        session = Session(self._root, name, "run", self._sandbox.words)
        commit_the_rest = partial(commit_with_hooks, self.worktree, self._sandbox, _commit_message(task))
        with self._sandbox.active():
            failure = run_post_checkout(self.worktree, self._sandbox)
            self._gates = Gates(session, self.worktree, self._files, commit_the_rest)
        self.warnings = [*self._warnings(origin), *([self._masker.mask(failure)] if failure else [])]

    def work(self, model: Model, budget: Budget, instructions: str, watch: Callable[[Record], None]) -> RunReport:
        """Run the task and return its report, even if Ctrl-C or a crash ends it."""
        try:
            with self._sandbox.active():
                self._agent(model, budget, instructions).run(self._task, journal=self.journal, watch=watch)
        except (Exception, KeyboardInterrupt):
            if not self.journal.exists():
                self.worktree.discard()
                raise
            if os.environ.get("INTERLOCK_TRACEBACK") or read_journal(self.journal)[-1]["type"] != "end":
                raise
        with self._sandbox.active():  # `git status` runs filters
            return self._report(read_journal(self.journal))

    def blocked(self) -> list[Json]:
        """Return each finding so far, with the first gate that stopped it."""
        return [map_strings(finding, self._masker.mask) for finding in self._gates.blocked.values()]

    def _agent(self, model: Model, budget: Budget, instructions: str) -> Agent[str]:
        files, commands = self._files, Commands(self.worktree, self._files, self._sandbox)
        editing = (files.read_file, files.write_file, files.edit_file)
        looking = (commands.search, commands.verify_symbol, commands.find_callers)
        limits = [SANDBOXED, *([] if self._network else [OFFLINE])] if not self._sandbox.missing else []
        system = (contract(self._root), " ".join([ROLE, *limits]), instructions)
        return Agent(
            model,
            budget,
            system="\n\n".join(part.strip() for part in system if part.strip()),
            tools=[*editing, commands.shell, *looking, commands.commit],
            before=[self._masker.refuse_written_masks, self._gates.before_call],
            after=[self._gates.after_call],
            checks=[self._gates.at_stop],
            redact=self._masker.mask,
        )

    def _warnings(self, origin: Repository) -> Iterator[str]:
        if self._sandbox.missing:
            files = "but for reading" if self._sandbox.hides_credentials else "which include reading"
            yield f"Commands run with no sandbox: {self._sandbox.missing}. They have your rights, {files} credentials."
        if has_uncommitted_work(origin):
            yield "The run starts from HEAD, without your uncommitted changes."
        if Disk(origin.git).read(POLICY_FILE) not in (None, Disk(self.worktree.repository.git).read(POLICY_FILE)):
            yield f"Your {POLICY_FILE} is not committed as it is now, so the run is not held to it."

    def _report(self, records: list[Record]) -> RunReport:
        end = records[-1]
        assert end["type"] == "end"
        replies = [record for record in records if record["type"] == "reply"]
        if not replies:
            self.worktree.discard()
        return RunReport(
            status=end["status"],
            reason=end["reason"],
            answer=replies[-1]["text"] if replies and not replies[-1]["discarded"] else "",
            branch=self.worktree.branch if replies else None,
            worktree=self._root if replies else None,
            commits=[commit._asdict() for commit in self.worktree.commits()] if replies else [],
            uncommitted=bool(replies) and has_uncommitted_work(self.worktree.repository),
            blocked=self.blocked(),
            warnings=[*self.warnings, *map(self._masker.mask, self._gates.notices)],
            cost=end["spent"],
            cost_is_exact=end["exact"],
            turns=end["turns"],
            usage=end["usage"],
            journal=str(self.journal),
            transcript=str(trajectory_path(self.journal)),
        )


def runs_folder() -> Path:
    """Return where runs are kept. Not in the git directory: Jest, for one, ignores every path with `.git` in it."""
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    return state.resolve() / "interlock" / "runs"


def _make_private(folder: Path) -> None:
    """Make a run's directory, and close it and those of earlier runs to other users."""
    folder.mkdir(0o700, parents=True)
    folder.parent.chmod(0o700)


def _slug(task: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", task.lower())[:5])[:40].strip("-") or "task"


def _commit_message(task: str) -> str:
    """Return the message for committing whatever the agent leaves uncommitted."""
    subject = shorten(task.strip().splitlines()[0], 72)
    return subject if subject == task.strip() else f"{subject}\n\n{task}"
