"""interlock's gates as the hooks of the loop. This only translates, as an adapter for any other host does."""

import os
from collections.abc import Callable
from dataclasses import replace

from interlock.agent.coding.tools import Files
from interlock.agent.messages import Json, ToolCall, ToolResult
from interlock.agent.outcome import Halt
from interlock.agent.tools import ToolError
from interlock.codebase.checkout import is_within
from interlock.engine.policies import errors_block
from interlock.gates.after import after_command
from interlock.gates.check import check
from interlock.gates.command import before_command
from interlock.gates.commit import before_commit
from interlock.gates.decision import Decision
from interlock.gates.messages import for_agent
from interlock.gates.prompt import start_turn
from interlock.gates.stop import end_turn
from interlock.gates.write import after_write, before_write
from interlock.git.command import GitError
from interlock.git.status import ignored
from interlock.git.worktree import Worktree
from interlock.model.verdict import Verdict
from interlock.session.context import Session

WRITERS = ("write_file", "edit_file")


class Gates:
    def __init__(self, session: Session, worktree: Worktree, files: Files, commit: Callable[[], object]) -> None:
        """Set up the hooks. `commit` commits whatever the agent has left uncommitted."""
        self._session, self._worktree, self._files = session, worktree, files
        self._commit = commit
        self._warning = ""
        self.blocked: dict[str, Json] = {}
        self.notices: list[str] = []
        self.written: set[str] = set()
        """The paths that the agent has given to its writing tools."""

    def start(self) -> None:
        """Start a turn, whose baseline is the worktree as it is now."""
        self._heed("start", start_turn(self._session))

    def open_findings(self) -> str:
        """Return what blocks the branch as it stands, without running anything."""
        verdict = check(self._session.folder, base=self._worktree.base)
        return for_agent("stop", Verdict(verdict.blocking), allowed=False) if verdict.blocking else ""

    def before_call(self, call: ToolCall) -> str | None:
        if call.name in WRITERS:
            decision = self._heed("write", self._before_write(call))
        elif call.name == "shell":
            decision = self._heed("command", before_command(self._session, call.arguments["command"], call.id))
        elif call.name == "commit":
            decision = self._before_commit()
        else:
            decision = Decision()
        self._warning = decision.message if decision.allowed else ""
        return None if decision.allowed else decision.message

    def after_call(self, call: ToolCall, result: ToolResult) -> ToolResult:
        if call.name in WRITERS and not result.is_error:
            self.written.add(call.arguments["path"])
            decision = after_write(self._session, [call.arguments["path"]])
        elif call.name == "shell":
            decision = after_command(self._session, call.arguments["command"], call.id)
        else:
            decision = Decision()
        self._heed("after", decision)
        for note in filter(None, (self._warning, decision.message)):
            result = result.with_note(note)
        return result if decision.allowed else replace(result, is_error=True)

    def at_stop(self, _answer: str) -> str | None:
        """Return why the run may not end: the turn must pass, all of it be committed, and the branch pass as in CI."""
        decision = self._heed("stop", end_turn(self._session, with_denials=False))
        if not decision.allowed:
            return decision.message
        if decision.notice and decision.verdict.outcome == "pass":
            self.notices.append(decision.notice.removeprefix("interlock: "))
        self._halt_unless_passed(decision.verdict)  # the stop gate also lets go when it gives up
        if reason := self._left_behind() or self._commit_the_rest():
            return reason
        branch = check(self._session.folder, base=self._worktree.base, head=self._worktree.branch)
        self._halt_unless_passed(self._heed("branch", Decision(verdict=branch)).verdict)
        return None

    def _before_write(self, call: ToolCall) -> Decision:
        path = call.arguments["path"]
        try:
            self._files.locate(path)
            content = call.arguments["content"] if call.name == "write_file" else self._files.edited(**call.arguments)
        except ToolError:
            return Decision()  # the tool is about to fail in the same way, and says why itself
        return before_write(self._session, {path: content})

    def _before_commit(self) -> Decision:
        if not self._worktree.is_on_branch():
            return Decision(False, f"The work belongs on {self._worktree.branch}. Switch back to that branch.")
        self._worktree.stage_all()
        return self._heed("commit", before_commit(self._session)) if self._worktree.has_staged() else Decision()

    def _left_behind(self) -> str | None:
        """Return an objection if the agent wrote a file that the checks have and no commit will."""
        root = self._worktree.repository.root
        real = (os.path.realpath(os.path.join(root, path)) for path in self.written)
        there = [os.path.relpath(path, root) for path in real if os.path.isfile(path) and is_within(path, root)]
        if not (paths := sorted(ignored(self._worktree.repository.git, there)) if there else []):
            return None
        return f"Git ignores {', '.join(paths)}, so the branch will lack it. Move it, stop ignoring it, or delete it."

    def _commit_the_rest(self) -> str | None:
        try:
            decision = self._before_commit()
            if decision.allowed and self._worktree.has_staged():
                self._commit()
        except GitError as error:
            return f"Your work could not be committed. {error.message}"
        return None if decision.allowed else decision.message

    def _halt_unless_passed(self, verdict: Verdict) -> None:
        if verdict.blocking:
            rules = sorted({finding.rule for finding in verdict.blocking})
            raise Halt("blocked", f"the agent stopped with findings open: {', '.join(rules)}")
        if verdict.errors and errors_block(self._worktree.repository):
            raise Halt("failed", f"the work could not be checked: {verdict.errors[0].message}")

    def _heed(self, gate: str, decision: Decision) -> Decision:
        for finding in decision.verdict.blocking:
            self.blocked.setdefault(finding.id, {"gate": gate, **finding.as_json()})
        for error in decision.verdict.errors:
            if (notice := f"Could not check: {error.as_text()}") not in self.notices:
                self.notices.append(notice)
        return decision
