"""Compare a candidate harness with the baseline, by a rule that noise does not pass.

A harness is a folder of prompts, tool descriptions and settings. A trial file needs five keys:

  cases = "cases.jsonl"   # a line each: id, repo, and whatever the command needs
  run = "bash run-case"   # gets $INTERLOCK_HARNESS (a folder) and $INTERLOCK_CASE (the line);
                          # its last line is {"pass": true, "cost": 0.12}
  baseline = "base"
  trials = 3
  budget = 100.0

In place of `run`, agent = "claude", "codex" or "interlock" runs and grades the cases of `interlock cases`.
docs/trials.md has the rest: cap, timeout, holdout, files, margin, unit, [[guard]] and [[probe]].
An interrupted trial carries on when you run it again.

exit status: 0 accept, 1 reject or inconclusive, 2 invalid or could not run

examples:
  interlock trial trial.toml --candidate shorter-tools
  interlock trial trial.toml --candidate gates --jobs 16 --html report.html
  interlock trial trial.toml --candidate gates --cluster tcp://scheduler:8786 --format json
"""

import argparse
from pathlib import Path

from interlock.cli.options import add_trial_options, workers_for
from interlock.cli.terminal import print_json
from interlock.model.errors import InterlockError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--candidate", type=Path, required=True, metavar="DIR", help="the harness to try")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write the report as a page")
    add_trial_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from interlock.cli import trial_output
    from interlock.trial import page, report
    from interlock.trial.harness import Harness
    from interlock.trial.spec import load_spec
    from interlock.trial.trial import run_trial

    spec = load_spec(arguments.file)
    baseline, candidate = Harness.read(spec.baseline), Harness.read(arguments.candidate)
    if arguments.html and not arguments.html.parent.is_dir():
        raise InterlockError(f"there is no folder {arguments.html.parent} to write the page in")
    with workers_for(arguments) as workers, trial_output.watching() as observer:
        trial = run_trial(spec, baseline, candidate, workers, observer)
    if arguments.format == "json":
        print_json(report.trial_json(trial))
    else:
        trial_output.print_trial(trial)
    if arguments.html:
        arguments.html.write_text(page.trial_page(trial), encoding="utf-8")
    return trial_output.finish(trial.decision)
