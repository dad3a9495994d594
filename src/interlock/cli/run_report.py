"""What `interlock run` shows: each step as it happens, on stderr, and then the account of the run."""

import shlex
from typing import Self

from rich.text import Text

from interlock.agent.budget import Budget
from interlock.agent.coding.job import CodingJob, RunReport
from interlock.agent.messages import Json
from interlock.cli.terminal import console
from interlock.model.text import plural, printable, shorten
from interlock.trace.journal import CallRecord, Record, Replied, Returned
from interlock.trace.money import dollars
from interlock.trace.usage import Usage

HEADLINES = {
    "finished": ("Finished, and the gates passed", "bold green"),
    "blocked": ("Blocked", "bold red"),
    "out_of_budget": ("Out of budget", "bold yellow"),
    "refused": ("Refused", "bold red"),
    "failed": ("Could not finish", "bold red"),
    "interrupted": ("Interrupted", "bold yellow"),
}
MAIN_ARGUMENTS = ("command", "pattern", "path", "name", "message")


class Progress:
    def __init__(self, job: CodingJob, budget: Budget) -> None:
        self._job, self._budget = job, budget
        self._console = console(stderr=True)
        self._status = self._console.status("")
        self._turn, self._spent, self._explained = 0, 0.0, 0
        self._waiting: list[CallRecord] = []

    def __enter__(self) -> Self:
        self._print(f"Working on {self._job.worktree.branch} in {self._job.worktree.repository.root}", "dim")
        for warning in self._job.warnings:
            self._print(f"warning: {warning}", "yellow")
        if self._console.is_terminal:
            self._status.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._status.stop()

    def show(self, record: Record) -> None:
        doing = "waiting for the model"
        if record["type"] == "reply":
            self._show_reply(record)
            doing = doing if record["discarded"] else "checking the work"
        elif record["type"] == "result":
            self._show_result(record)
        elif record["type"] == "compact":
            self._step(f"history compacted: {record['reason']}", "dim")
        elif record["type"] == "wait":
            self._step(f"waiting {record['seconds']:.1f} s: {shorten(record['reason'], 100)}", "yellow")
        elif record["type"] == "prompt" and self._turn:
            self._step("sent back", "red")
            self._explain(record["text"])
        doing = _describe(self._waiting[0]) if self._waiting else doing
        self._status.update(Text(printable(f"${self._spent:.4f} of {dollars(self._budget.dollars)}  {doing}")))

    def _show_reply(self, reply: Replied) -> None:
        self._turn, self._spent = self._turn + 1, reply["spent"]
        self._waiting = [] if reply["discarded"] else list(reply["calls"])
        if reply["discarded"]:
            self._step(f"reply discarded: {reply['stop_reason']}", "yellow")
        elif reply["calls"] and reply["text"].strip():
            self._step(shorten(reply["text"], 100), "dim")

    def _show_result(self, result: Returned) -> None:
        self._waiting = self._waiting[1:]
        reasons = [decision["reason"] for decision in result["decisions"] if not decision["allowed"]]
        if reasons:
            self._step(f"{_describe(result['call'])}  {'denied' if result['denied'] else 'broke a rule'}", "red")
            self._explain(reasons[0])
        else:
            self._step(_describe(result["call"]) + ("  failed" if result["is_error"] else ""))

    def _explain(self, reason: str) -> None:
        """Print why a step was refused: the findings that are new, or else the start of what the agent was told."""
        blocked = self._job.blocked()
        for line in _describe_blocks(blocked[self._explained :]) or [shorten(reason, 100)]:
            self._print(f"{'':16}{line}", "dim")
        self._explained = len(blocked)

    def _step(self, text: str, style: str = "") -> None:
        self._print(f"{self._turn:3}  ${self._spent:.4f}  {text}", style)

    def _print(self, text: str, style: str) -> None:
        self._console.print(Text(printable(text), style))


def print_report(report: RunReport, budget: Budget) -> None:
    out = console()
    if report.answer.strip():
        out.print(f"\n{printable(report.answer.strip())}")
    headline, style = HEADLINES[report.status]
    explained = report.status in ("blocked", "out_of_budget", "refused")
    out.print(printable(f"\n{headline}: {shorten(report.reason, 300)}" if explained else f"\n{headline}."), style=style)
    for label, lines in _sections(report, budget).items():
        for number, line in enumerate(lines):
            out.print(printable(f"  {'' if number else label:9}{line}"))


def _sections(report: RunReport, budget: Budget) -> dict[str, list[str]]:
    usage = Usage(**report.usage)
    cost = f"{'' if report.cost_is_exact else 'at most '}{dollars(report.cost)} of {dollars(budget.dollars)}"
    tokens = f"{usage.prompt:,} tokens in ({usage.cache_read:,} cached), {usage.output:,} out"
    sections = {
        "branch": [report.branch or "none: nothing was done"],
        "commits": [f"{commit['id'][:9]} {commit['subject']}" for commit in report.commits],
        "blocked": _describe_blocks(report.blocked) or ["nothing"],
        "warning": report.warnings,
        "cost": [f"{cost} in {plural(report.turns, 'turn')}; {tokens}"],
        "journal": [report.journal],
    }
    if report.worktree:
        sections["worktree"] = [report.worktree + (" (with uncommitted work)" if report.uncommitted else "")]
    if report.worktree and report.commits:
        sections["next"] = [f"git diff ...{report.branch}", f"git worktree remove {shlex.quote(report.worktree)}"]
    if report.branch and report.status != "finished":
        sections["next"] = [f"interlock run --resume {report.branch} --model … --budget …", *sections.get("next", [])]
    return sections


def _describe(call: CallRecord) -> str:
    argument = next((call["arguments"][key] for key in MAIN_ARGUMENTS if key in call["arguments"]), "")
    return f"{call['name']} {shorten(str(argument))}".strip()


def _describe_blocks(blocked: list[Json]) -> list[str]:
    """Return one line for each rule in a file, which can be a hundred findings, and what a failed check printed."""
    groups: dict[tuple[str, str, str], list[Json]] = {}
    for finding in blocked:
        groups.setdefault((finding["gate"], finding["rule"], finding["path"]), []).append(finding)
    lines = []
    for (gate, rule, path), (first, *others) in groups.items():
        place = f"{path}:{first['line']}: " if path else ""
        more = f" (and {len(others)} more)" if others else ""
        headline, *cause = first["message"].split("\n") if rule.startswith("check/") else [first["message"]]
        lines.append(f"{rule} at the {gate} gate: {place}{shorten(headline, 200)}{more}")
        lines += (f"  {shorten(line, 200)}" for line in cause)
    return lines
