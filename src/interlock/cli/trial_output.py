"""What `trial` and `optimize` show at a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.text import Text

from interlock.cli.terminal import console, print_error
from interlock.model.text import plural, printable, shorten
from interlock.trace.money import dollars
from interlock.trial import report
from interlock.trial.decision import TrialDecision
from interlock.trial.experiment import Observer
from interlock.trial.optimize import Optimization
from interlock.trial.spec import Spec
from interlock.trial.statistics import PHASE_NAMES, Estimate, axis_reach, points
from interlock.trial.trial import TrialResult

_STATUS = {"accept": 0, "reject": 1, "inconclusive": 1, "invalid": 2}
_COLOURS = {"accept": "green", "reject": "red", "inconclusive": "yellow", "invalid": "red"}
_HALF_AXIS = 10


class _Watcher:
    def __init__(self, bar: Progress) -> None:
        self._bar = bar
        self._task = bar.add_task("", visible=False, spent="")

    def say(self, text: str) -> None:
        self._bar.console.print(printable(text))

    def begin(self, phase: str, runs: int) -> None:
        self._bar.reset(self._task, description=phase, total=runs, visible=True, spent="")
        if self._bar.disable:
            self.say(f"{phase}: {plural(runs, 'run')} to make")

    def advance(self, runs: int, spent: float) -> None:
        self._bar.update(self._task, advance=runs, spent=dollars(spent))


@contextmanager
def watching() -> Iterator[Observer]:
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), "{task.fields[spent]}", TimeRemainingColumn())
    with Progress(*columns, console=console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        yield _Watcher(bar)


def print_trial(trial: TrialResult) -> None:
    _print_evidence(trial.decision, trial.spec)
    _print_end(trial)


def print_optimization(optimization: Optimization) -> None:
    out = console()
    for number, round in enumerate(optimization.rounds, 1):
        out.print(f"\nRound {number}: {printable(shorten(round.hypothesis, 200))}", style="bold")
        _print_verdict(round.decision)
        _print_evidence(round.decision, optimization.spec)
    if optimization.patch:
        out.print("\n" + printable(optimization.patch), end="")
    _print_end(optimization)


def finish(decision: TrialDecision) -> int:
    """Say what stopped the work, if anything did, and give the exit status."""
    if decision.stopped_by:
        print_error(decision.stopped_by)
    return _STATUS[decision.verdict]


def _print_end(outcome: TrialResult | Optimization) -> None:
    console().print("\n" + "\n".join(report.closing_lines(outcome)))
    _print_verdict(outcome.decision)


def _print_verdict(decision: TrialDecision) -> None:
    reason = printable(decision.reason.partition(":\n")[0])  # a command's own output follows with the error
    console().print(Text.assemble((decision.verdict, f"bold {_COLOURS[decision.verdict]}"), f": {reason}"))


def _print_evidence(decision: TrialDecision, spec: Spec) -> None:
    if not decision.comparisons:
        return
    reach = axis_reach(comparison.gain for comparison in decision.comparisons)
    lines = [
        f"{PHASE_NAMES[comparison.phase]:<15}{_plot(comparison.gain, reach)} "
        f"{points(comparison.gain)}, {comparison.confidence:.0%}"
        for comparison in decision.comparisons
    ]
    rows = ["{:<15}{:>9}{:>9}{:>14}{:>18}".format(*row) for row in report.score_rows(decision.comparisons[-1], spec)]
    console().print(printable("\n".join(["", *lines, "", *rows, *report.remarks(decision, spec)])))


def _plot(gain: Estimate, reach: float) -> str:
    """Return an interval on an axis whose middle is zero."""
    low, value, high = (_HALF_AXIS + round(_HALF_AXIS * end / reach) for end in (gain.low, gain.value, gain.high))
    cells = ["-" if low <= cell <= high else " " for cell in range(2 * _HALF_AXIS + 1)]
    cells[_HALF_AXIS] = "|"
    cells[value] = "o"
    return "".join(cells)
