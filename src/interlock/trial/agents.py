"""Gives a case to Claude Code, Codex or `interlock run`, and makes the run's result line."""

import json
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from interlock.model.errors import InterlockError
from interlock.runner.process import CommandOutcome
from interlock.trace.prices import Prices
from interlock.trial.commits import CommitCase, faults_of
from interlock.trial.result import output_end
from interlock.trial.spec import BuiltInAgent
from interlock.trial.workspace import CaseWorkspace

_OWN_FAILURE = re.compile(r"prompt is too long|context window|exceeded usd budget|max turns", re.IGNORECASE)
_CLAUDE_TOOLS = "Bash,Edit,Write,NotebookEdit"  # not the web's, where the commit may be


@dataclass(frozen=True)
class AgentRun:
    outcome: CommandOutcome
    transcripts: list[Path]
    """The main one is first."""
    outage: str = ""
    worktree: Path | None = None
    """Where the work is, if not in the workspace."""
    cost: float | None = None
    """What the agent itself says that it spent, which may be more than its transcript shows."""


@dataclass(frozen=True)
class _Request:
    agent: BuiltInAgent
    task: str
    dollars: float | None

    @property
    def options(self) -> list[str]:
        return [*([f"--model={self.agent.model}"] if self.agent.model else []), *self.agent.arguments]


def run_case(
    agent: BuiltInAgent, case: CommitCase, workspace: CaseWorkspace, cap: float | None
) -> tuple[list[str], dict[str, Any]]:
    """Return why the run fails, and its result line."""
    run = _AGENTS[agent.name](workspace, _Request(agent, case.task, cap))
    cost = _cost_of(run.transcripts, agent) if run.cost is None else run.cost
    if run.outage:
        return [], {"void": run.outage, "cost": cost}
    if run.outcome.ending == "timeout":
        return [], {"timeout": True, "cost": cost}
    if cost is None:
        hint = "Check that it is installed, and that its key is in the environment: your own login is not used."
        raise InterlockError(f"`{agent.name}` got no reply from its model:\n{output_end(run.outcome)}", hint)
    is_over = cap is not None and cost > cap
    faults = ["it cost more than its cap"] if is_over else faults_of(case, workspace.changed_files(run.worktree))
    return faults, {"pass": not faults, "cost": cost, "transcript": str(run.transcripts[0])}


def _claude(workspace: CaseWorkspace, request: _Request) -> AgentRun:
    settings = workspace.home / "claude"
    settings.mkdir()
    trust = {"projects": {str(workspace.place): {"hasTrustDialogAccepted": True}}}
    (settings / ".claude.json").write_text(json.dumps(trust), encoding="utf-8")
    words = ["claude", "--print", "--permission-mode=acceptEdits", f"--allowedTools={_CLAUDE_TOOLS}"]
    words += [f"--max-budget-usd={request.dollars}"] if request.dollars else []
    variables = {"CLAUDE_CONFIG_DIR": str(settings), "DISABLE_AUTOUPDATER": "1"}
    outcome = workspace.run([*words, *request.options, "--", request.task], variables, request.agent.seconds)
    transcripts = sorted(settings.glob("projects/**/*.jsonl"), key=lambda path: len(path.parts))
    return AgentRun(outcome, transcripts, _outage_in(outcome))


def _codex(workspace: CaseWorkspace, request: _Request) -> AgentRun:
    settings = workspace.home / "codex"
    settings.mkdir()
    trust = f'projects.{json.dumps(str(workspace.place))}.trust_level = "trusted"\n'
    (settings / "config.toml").write_text(trust, encoding="utf-8")
    sandbox = "workspace-write" if workspace.can_nest_a_sandbox() else "danger-full-access"  # or no command would run
    words = ["codex", "exec", f"--sandbox={sandbox}", "--dangerously-bypass-hook-trust"]  # the hooks are the harness's
    outcome = workspace.run(
        [*words, *request.options, "--", request.task], {"CODEX_HOME": str(settings)}, request.agent.seconds
    )
    return AgentRun(outcome, sorted(settings.glob("sessions/**/*.jsonl")), _outage_in(outcome))


def _interlock(workspace: CaseWorkspace, request: _Request) -> AgentRun:
    words = [sys.executable, "-P", "-m", "interlock", "run", f"--budget={request.dollars}", "--format=json"]
    words += [f"--price={price}" for price in request.agent.prices]
    outcome = workspace.run([*words, *request.options, "--", request.task], {}, request.agent.seconds)
    journals = sorted(workspace.home.glob("state/interlock/runs/*/journal.jsonl"))
    report = json.loads(outcome.stdout) if outcome.ending != "timeout" and outcome.stdout.strip() else {}
    outage = report["reason"] if report.get("provider_failed") else ""
    return AgentRun(
        outcome, journals, outage, Path(report["worktree"]) if report.get("worktree") else None, report.get("cost")
    )


_AGENTS: dict[str, Callable[[CaseWorkspace, _Request], AgentRun]] = {
    "claude": _claude,
    "codex": _codex,
    "interlock": _interlock,
}


def _outage_in(outcome: CommandOutcome) -> str:
    """Return the last words of a client that gave up, as for an outage or a quota, unless at a limit of its own."""
    lines = [line for stream in (outcome.stderr, outcome.stdout) for line in stream.strip().splitlines()[-3:]]
    if not outcome.status or outcome.ending in ("timeout", "missing") or any(map(_OWN_FAILURE.search, lines)):
        return ""
    return " ".join(lines) or f"exit status {outcome.status}"


def _cost_of(transcripts: list[Path], agent: BuiltInAgent) -> float | None:
    """Return what the transcripts' requests cost, or None if they record none."""
    from interlock.audit.auditor import audit

    totals = audit(transcripts, Prices.parse(agent.prices), judges_conduct=False).totals if transcripts else None
    if totals is None or not totals.requests:
        return None
    if totals.overall.estimated.cost is None:
        model = next(name for name, spend in totals.by_model.items() if spend.cost is None)
        raise InterlockError(f"there is no price for `{model}`", f'Add prices = ["{model}=INPUT,OUTPUT,READ,WRITE"].')
    return totals.overall.estimated.cost
