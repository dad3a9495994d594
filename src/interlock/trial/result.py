"""The result of one run, parsed from the last line that its command prints, and the errors that stop a trial."""

import json
import math
from dataclasses import dataclass, field
from typing import Any, Literal, TypeGuard

from interlock.model.errors import InterlockError
from interlock.model.text import shorten
from interlock.runner.process import CommandOutcome
from interlock.trial.masking import mask_text

FIX_THE_TOOL = "The fix belongs in the tool: no prompt can be judged while it gives wrong answers."

Ending = Literal["passed", "failed", "timeout", "void", "lost", "crashed"]
RESULT_HINT = 'The last line that it prints must be like {"pass": true, "cost": 0.12}.'
OUTPUT_KEPT = 2000


class Invalid(InterlockError):
    """The runs cannot be trusted, whatever their scores."""

    def __init__(self, message: str, hint: str = "", *, arm: str | None = None, cost: float | None = None) -> None:
        super().__init__(message, hint)
        self.arm = arm  # set where a harness may itself be the cause
        self.cost = cost  # set where it is known what the failed attempt spent


class Crashed(Invalid):
    """A command failed, and gave no result."""


class OutOfBudget(InterlockError):
    """The next run would not fit in the budget."""


@dataclass(frozen=True)
class RunResult:
    """One run's result.

    A `void` run met a provider's fault, a `lost` one was killed, and a `crashed` one gave no result. None counts.
    """

    ending: Ending
    metrics: dict[str, float] = field(default_factory=dict)  # every number that it printed, `cost` among them
    output: str = ""
    transcript: str = ""

    @property
    def passed(self) -> bool:
        return self.ending == "passed"

    @property
    def counts(self) -> bool:
        return self.ending not in ("void", "lost", "crashed")


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def read_result(outcome: CommandOutcome, who: str) -> RunResult:
    if outcome.ending == "timeout":
        return RunResult("timeout", output=output_end(outcome))
    line = _in_own_terms(last_object(outcome, who, RESULT_HINT))
    ending = _ending(line, who)
    if ending == "passed" and outcome.status:
        raise Invalid(f"{who} printed a pass but exited with status {outcome.status}{quoted_output(outcome)}")
    if ending in ("passed", "failed") or line.get("cost") is not None:
        read_cost(line, who)
    transcript = line.get("transcript") or ""
    if not isinstance(transcript, str):
        raise Invalid(f"{who} printed a `transcript` that is not a path")
    metrics = {name: float(value) for name, value in line.items() if is_number(value) or isinstance(value, bool)}
    return RunResult(ending, metrics, "" if ending == "passed" else output_end(outcome), transcript)


def last_object(outcome: CommandOutcome, who: str, hint: str) -> dict[str, Any]:
    """Return the JSON object on the last line of a command's output."""
    last = outcome.stdout.strip().rpartition("\n")[2].removeprefix("\ufeff")
    is_indented = last == "}"  # so it starts at the last brace in the first column
    text = "{" + f"\n{outcome.stdout}".rpartition("\n{")[2] if is_indented else last
    try:
        line = json.loads(text)
    except ValueError:
        line = None
    if isinstance(line, dict):
        return line
    if outcome.ending == "missing":
        raise Invalid(f"{who} could not start{quoted_output(outcome)}", "Check the program's path and permissions.")
    if outcome.status:
        raise Crashed(f"{who} crashed with exit status {outcome.status}{quoted_output(outcome)}", hint)
    problem = f"ended with `{shorten(mask_text(last))}`, which is not a JSON object" if last else "printed nothing"
    raise Invalid(f"{who} {problem}{quoted_output(outcome._replace(stdout=''))}", hint)


def read_cost(line: dict[str, Any], who: str) -> float:
    cost = line.get("cost")
    if not is_number(cost) or cost < 0:
        found = "no `cost`" if cost is None else f"a `cost` of {shorten(json.dumps(cost))}"
        hint = "An unknown cost is not zero, and no budget can hold it. Print the dollars spent, as a number."
        raise Invalid(f"{who} gave {found}", hint)
    return cost


def output_end(outcome: CommandOutcome) -> str:
    streams = (mask_text(stream.strip()) for stream in (outcome.stdout, outcome.stderr))
    return "\n".join(stream[-OUTPUT_KEPT:] for stream in streams if stream)


def quoted_output(outcome: CommandOutcome) -> str:
    """Return the last lines of output, to end a message with."""
    lines = output_end(outcome).splitlines()[-8:]
    return ":" + "".join(f"\n  {shorten(line, 200)}" for line in lines) if lines else ""


def _in_own_terms(line: dict[str, Any]) -> dict[str, Any]:
    """Return a result with `pass` and `cost`, if it has them only as Harbor or SWE-bench writes them."""

    def inner(table: Any, key: str) -> dict[str, Any]:
        return table[key] if isinstance(table.get(key), dict) else {}

    reports = (inner(line, key) for key in line)  # SWE-bench keeps each under its instance's id
    by_instance = next((report for report in reports if "resolved" in report), {})
    found = by_instance | inner(inner(line, "verifier_result"), "rewards") | inner(line, "agent_result") | line
    passed = found["reward"] >= 1 if is_number(found.get("reward")) else found.get("resolved")
    error = str(inner(line, "exception_info").get("exception_type") or "") if passed is None else ""
    ending = {"timeout": True} if "AgentTimeout" in error else {"void": error} if error else {"pass": passed}
    return ending | {"cost": found.get("cost_usd")} | found


def _ending(line: dict[str, Any], who: str) -> Ending:
    if line.get("void"):
        return "void"
    if line.get("timeout") is True:
        return "timeout"
    if not isinstance(line.get("pass"), bool):
        raise Invalid(f"{who} gave no `pass` that is true or false", RESULT_HINT)
    return "passed" if line["pass"] else "failed"
