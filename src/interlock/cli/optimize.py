"""Improve a harness, one tried edit at a time.

In each round a proposer reads the failing runs and the cost by source, and makes one edit with a hypothesis. The edit
goes through a trial (see `interlock trial --help`). At the end, each accepted edit must help on the held-out cases too.
Your harness is left as it is: you get a patch and a report. A broken tool stops everything before the first proposal.

A --proposer command edits the folder $INTERLOCK_HARNESS, may read the JSON file $INTERLOCK_EVIDENCE, and ends with a
line like {"hypothesis": "It never runs the tests.", "cost": 0.05}.

exit status: 0 an edit was kept, 1 none was, 2 invalid or could not run

examples:
  interlock optimize trial.toml --model anthropic:claude-sonnet-4-6
  interlock optimize trial.toml --proposer "python propose.py" --rounds 10 --out results
"""

import argparse
import math
import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from interlock.cli.options import add_model_options, add_trial_options, model_from, workers_for
from interlock.cli.terminal import console, positive, print_json
from interlock.model.errors import InterlockError
from interlock.trial.spec import Spec, load_spec

if TYPE_CHECKING:
    from interlock.trial.proposer import Proposer

PROPOSAL_SHARE = 0.02


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--proposer", metavar="COMMAND", help="a command to propose the edits, in place of --model")
    add_model_options(parser, required=False)
    parser.add_argument("--rounds", type=positive, default=5, metavar="N", help="the most edits to try (default: 5)")
    parser.add_argument(
        "--confirmations",
        type=positive,
        default=3,
        metavar="N",
        help="the most edits to rerun after screening; each needs p <= 0.05/N (default: 3)",
    )
    parser.add_argument(
        "--proposal-cap", type=_money, metavar="USD", help="the most for one proposal (default: 2%% of the budget)"
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("optimized"),
        metavar="DIR",
        help="where to write harness.patch and report.html (default: optimized)",
    )
    add_trial_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from interlock.cli import trial_output
    from interlock.trial import edits, page, report
    from interlock.trial.optimize import Limits, optimize

    spec = load_spec(arguments.file)
    spec = replace(spec, rule=replace(spec.rule, confirmations=arguments.confirmations))
    proposer = _proposer(arguments, spec)
    limits = Limits(arguments.rounds, arguments.proposal_cap or PROPOSAL_SHARE * spec.budget)
    arguments.out.mkdir(parents=True, exist_ok=True)
    with workers_for(arguments) as workers, trial_output.watching() as observer:
        optimization = optimize(spec, proposer, limits, workers, observer)
    patch, html = arguments.out / "harness.patch", arguments.out / "report.html"
    patch.write_bytes(edits.as_bytes(optimization.patch))
    html.write_text(page.optimization_page(optimization), encoding="utf-8")
    if arguments.format == "json":
        print_json(report.optimization_json(optimization))
    else:
        trial_output.print_optimization(optimization)
        console().print(f"The report is {html}.")
        if optimization.patch:
            console().print(f"To apply: patch -p2 -d {shlex.quote(str(spec.baseline))} < {shlex.quote(str(patch))}")
    return trial_output.finish(optimization.decision)


def _proposer(arguments: argparse.Namespace, spec: Spec) -> "Proposer":
    if bool(arguments.proposer) == bool(arguments.model):
        raise InterlockError("one proposer is needed", "Give either --model PROVIDER:NAME or --proposer COMMAND.")
    if arguments.model:
        from interlock.trial.model_proposer import ModelProposer

        return ModelProposer(model_from(arguments))
    from interlock.trial.command_proposer import CommandProposer
    from interlock.trial.confinement import can_confine

    if not can_confine():
        warning = "Without a working bubblewrap (bwrap), a proposer that goes looking can read the held-out cases."
        console(stderr=True).print(warning)
    return CommandProposer(arguments.proposer, Path.cwd(), spec.timeout)


def _money(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"`{text}` is not an amount above 0")
