"""Try each of the policy's own shields on its `blocks` and `allows` examples. Scripts are run.

A miss is a `blocks` example that passes, and a false alarm an `allows` example that does not.
Exit status: 0 all is well, 1 a miss or a false alarm, 2 a shield that cannot fire.

examples:
  interlock test                            try them all
  interlock replay --rule custom/no-print   then see what one would have stopped"""

import argparse
import sys

from interlock.cli.terminal import add_format, print_json
from interlock.cli.verdict_text import Pen
from interlock.engine.shield_examples import ExampleProblem, ShieldResult, try_shields
from interlock.git.repository import Repository
from interlock.model.secrets import mask
from interlock.model.text import plural, printable, shorten

_EXIT_STATUS = {"pass": 0, "block": 1, "error": 2}


def configure(parser: argparse.ArgumentParser) -> None:
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    trials = try_shields(Repository.here())
    kinds = {problem.kind for trial in trials for problem in trial.problems}
    verdict = "error" if "cannot fire" in kinds else "block" if kinds else "pass"
    if arguments.format == "json":
        shields = [trial._asdict() | {"problems": list(map(_as_json, trial.problems))} for trial in trials]
        print_json({"verdict": verdict, "shields": shields})
    else:
        _print_trials(trials, verdict)
    return _EXIT_STATUS[verdict]


def _as_json(problem: ExampleProblem) -> dict[str, str]:
    return problem._asdict() | {"text": mask(problem.text)}


def _print_trials(trials: list[ShieldResult], verdict: str) -> None:
    pen = Pen(sys.stdout)
    for trial in trials:
        mark = pen("block", "FAIL") if trial.problems else pen("pass", "ok  ")
        examples = plural(trial.examples, "example") if trial.examples else "no examples"
        print(mark, printable(trial.rule), pen("dim", f"({trial.source}, {examples})"))
        for problem in trial.problems:
            print(f"     {pen('bold', f'{problem.kind}:')} {printable(shorten(mask(problem.text), 240))}")
            if problem.hint:
                print(f"     hint: {printable(problem.hint)}")
    print(pen(verdict, _summary(trials)))


def _summary(trials: list[ShieldResult]) -> str:
    if not trials:
        return "The policy has no shields of its own. docs/shields.md shows how to add one."
    failed, shields = sum(bool(trial.problems) for trial in trials), plural(len(trials), "shield")
    return f"Failed: {failed} of {shields}." if failed else f"Passed: {shields}."
