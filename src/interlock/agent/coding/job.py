"""One task for the coding agent, from making its worktree to the account of what it did."""

import json
import os
import re
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from interlock.agent.budget import Budget
from interlock.agent.coding.credentials import known_secrets
from interlock.agent.coding.gates import WRITERS, Gates
from interlock.agent.coding.instructions import project_instructions
from interlock.agent.coding.masking import Masker
from interlock.agent.coding.sandbox import Access, Sandbox
from interlock.agent.coding.tools import Commands, Files, commit_with_hooks, run_post_checkout
from interlock.agent.history import ChatHistory
from interlock.agent.loop import Agent
from interlock.agent.messages import Json
from interlock.agent.model import Model
from interlock.gates.session_start import contract
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.git.worktree import Worktree, has_uncommitted_work
from interlock.model.errors import InterlockError
from interlock.model.locks import lock_file
from interlock.model.secrets import MASK
from interlock.model.text import shorten
from interlock.policy.settings import POLICY_FILE
from interlock.runner.dependencies import copy_dependencies
from interlock.session.context import Session
from interlock.trace.atif import trajectory_path
from interlock.trace.journal import Record, Status, is_finished, map_strings, read_journal

BRANCHES = "interlock/"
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
    provider_failed: bool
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
    def __init__(self, origin: Repository, task: str | None, access: Access, resumed: str | None = None) -> None:
        """Set up a new run, or take up the one on the branch `resumed`. Only that may have no task."""
        name = resumed.removeprefix(BRANCHES) if resumed else f"{_slug(task or '')}-{secrets.token_hex(3)}"
        folder = runs_folder() / name
        self.journal = folder / "journal.jsonl"
        self._lock = _open_run(folder) if resumed else _make_run(folder)
        self._earlier = read_journal(self.journal) if resumed else []
        was_finished = bool(resumed) and is_finished(self._earlier)
        if was_finished and task is None:
            raise InterlockError("that run has finished", f'Give it a follow-up: --resume {resumed} "TASK"')
        is_new = not (folder / "worktree").exists()
        if resumed and is_new and not was_finished:
            hint = f"It held the gates' record of what the agent broke. Start a new run from {BRANCHES}{name}."
            raise InterlockError("that run is unfinished, and its worktree is gone", hint)
        self.worktree = (Worktree.reopen if resumed else Worktree.create)(
            origin, str(folder / "worktree"), BRANCHES + name
        )
        self._task, self._network = task, access.network
        self._root = self.worktree.repository.root
        self.warnings = copy_dependencies(origin, self.worktree.repository) if is_new else []
        self._sandbox = Sandbox(self.worktree, folder, access)
        self._files = Files(Path(self._root))
        has_masked = MASK in json.dumps(self._earlier[1:])
        self._masker = Masker(known_secrets(os.environ, self.worktree), self._files, has_masked=has_masked)
        session = Session(self._root, name, "run", self._sandbox.words)
        message = _commit_message(task or _last_request(self._earlier))
        commit_the_rest = partial(commit_with_hooks, self.worktree, self._sandbox, message)
        self._gates = Gates(session, self.worktree, self._files, commit_the_rest)
        calls = (record["call"] for record in self._earlier if record["type"] == "result" and not record["is_error"])
        self._gates.written.update(call["arguments"]["path"] for call in calls if call["name"] in WRITERS)
        with self._sandbox.active():
            if was_finished and not self.worktree.is_on_branch():
                self.worktree.return_to_branch()
            if is_new and (failure := run_post_checkout(self.worktree, self._sandbox)):
                self.warnings.append(self._masker.mask(failure))
            if is_new or was_finished:  # an unfinished turn goes on, or what it broke would pass for old
                self._gates.start()
        self.warnings[:0] = self._warnings(origin)

    def work(self, model: Model, budget: Budget, instructions: str, watch: Callable[[Record], None]) -> RunReport:
        """Run the task and return its report, even if Ctrl-C or a crash ends it."""
        with self._lock:
            try:
                with self._sandbox.active():
                    agent = self._agent(model, budget, instructions)
                    start = agent.resume if self._earlier else agent.conversation
                    start(journal=self.journal, watch=watch).send(self._task)
            except (Exception, KeyboardInterrupt):
                if not self.journal.exists():
                    self.worktree.discard()
                    raise
                if os.environ.get("INTERLOCK_TRACEBACK") or [each["type"] for each in self._added()[-1:]] != ["end"]:
                    raise
            with self._sandbox.active():  # `git status` runs filters
                return self._report(self._added())

    def _added(self) -> list[Record]:
        return read_journal(self.journal)[len(self._earlier) :]

    def blocked(self) -> list[Json]:
        """Return each finding so far, with the first gate that stopped it."""
        return [map_strings(finding, self._masker.mask) for finding in self._gates.blocked.values()]

    def _agent(self, model: Model, budget: Budget, instructions: str) -> Agent[str]:
        files, commands = self._files, Commands(self.worktree, self._files, self._sandbox)
        editing = (files.read_file, files.write_file, files.edit_file)
        looking = (commands.search, commands.verify_symbol, commands.find_callers)
        limits = [SANDBOXED, *([] if self._network else [OFFLINE])] if not self._sandbox.missing else []
        project = self._masker.mask(project_instructions(self.worktree, files))
        system = (contract(self._root), " ".join([ROLE, *limits]), project, instructions)
        return Agent(
            model,
            budget,
            system="\n\n".join(part.strip() for part in system if part.strip()),
            tools=[*editing, commands.shell, *looking, commands.commit],
            before=[self._masker.refuse_written_masks, self._gates.before_call],
            after=[self._gates.after_call],
            checks=[self._gates.at_stop],
            redact=self._masker.mask,
            reminder=self._gates.open_findings,
        )

    def _warnings(self, origin: Repository) -> Iterator[str]:
        if self._sandbox.missing:
            files = "but for reading" if self._sandbox.hides_credentials else "which include reading"
            yield f"Commands run with no sandbox: {self._sandbox.missing}. They have your rights, {files} credentials."
        if self._earlier:
            if MASK in "".join(ChatHistory.from_journal(self._earlier).requests()):
                yield f"The journal has {MASK} for a part of your request. If that part matters, say it in a follow-up."
            return
        if has_uncommitted_work(origin):
            yield "The run starts from HEAD, without your uncommitted changes."
        if Disk(origin.git).read(POLICY_FILE) not in (None, Disk(self.worktree.repository.git).read(POLICY_FILE)):
            yield f"Your {POLICY_FILE} is not committed as it is now, so the run is not held to it."

    def _report(self, records: list[Record]) -> RunReport:
        end = records[-1]
        assert end["type"] == "end"
        replies = [record for record in records if record["type"] == "reply"]
        is_kept = bool(replies or self._earlier)
        if not is_kept:
            self.worktree.discard()
        return RunReport(
            status=end["status"],
            reason=end["reason"],
            provider_failed=end["provider_failed"],
            answer=replies[-1]["text"] if replies and not replies[-1]["discarded"] else "",
            branch=self.worktree.branch if is_kept else None,
            worktree=self._root if is_kept else None,
            commits=[commit._asdict() for commit in self.worktree.commits()] if is_kept else [],
            uncommitted=is_kept and has_uncommitted_work(self.worktree.repository),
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


def _make_run(folder: Path) -> BinaryIO:
    """Make a run's directory, close it and those of earlier runs to other users, and return its lock."""
    folder.mkdir(0o700, parents=True)
    folder.parent.chmod(0o700)
    return _locked(folder)


def _open_run(folder: Path) -> BinaryIO:
    if folder.parent != runs_folder() or not (folder / "journal.jsonl").is_file():
        hint = "Give the branch that `interlock run` named, with XDG_STATE_HOME as it was then."
        raise InterlockError(f"there is no journal of a run in {folder}", hint)
    return _locked(folder)


def _locked(folder: Path) -> BinaryIO:
    lock = (folder / "lock").open("ab")
    if not lock_file(lock.fileno(), wait=False):
        lock.close()
        raise InterlockError(f"the run {folder.name} is still going", "Let it end, or end it, and then resume.")
    return lock


def _last_request(records: list[Record]) -> str:
    requests = ChatHistory.from_journal(records).requests()
    if not requests:
        raise InterlockError("that run stopped before it had a task", "Give it one after the branch.")
    return requests[-1]


def _slug(task: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", task.lower())[:5])[:40].strip("-") or "task"


def _commit_message(task: str) -> str:
    """Return the message for committing whatever the agent leaves uncommitted."""
    subject = shorten(task.strip().splitlines()[0], 72)
    return subject if subject == task.strip() else f"{subject}\n\n{task}"
