"""Give a task to the guarded coding agent.

It works in a worktree of its own, on a new branch interlock/…, behind the same gates as any other agent, and never
sends a request that could take it past the budget. The key comes from ANTHROPIC_API_KEY or OPENAI_API_KEY.

exit status: 0 finished and the gates passed, 1 blocked, refused or out of budget, 2 could not run

examples:
  interlock run "Fix the rounding in cart.py" --model anthropic:claude-sonnet-4-6 --budget 2
  interlock run --resume interlock/fix-the-rounding-a20647 --model anthropic:claude-sonnet-4-6 --budget 2
  interlock run "Add --quiet" --model openai:qwen3 --base-url http://127.0.0.1:8080/v1 --price qwen3=free --budget 0
"""

import argparse
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from interlock.cli.options import add_model_options, model_from
from interlock.cli.terminal import add_format, print_error, print_json
from interlock.git.repository import Repository
from interlock.model.errors import InterlockError
from interlock.model.text import decode

EXIT_STATUS = {"finished": 0, "blocked": 1, "out_of_budget": 1, "refused": 1, "failed": 2, "interrupted": 130}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", nargs="?", metavar="TASK", help="what to do, in your own words")
    parser.add_argument("--resume", metavar="BRANCH", help="carry on with that run; a TASK is then a follow-up")
    add_model_options(parser)
    parser.add_argument("--budget", type=float, required=True, metavar="USD", help="the most that it may spend")
    parser.add_argument("--max-turns", type=int, default=50, metavar="N", help="the most requests (default: 50)")
    parser.add_argument("--instructions", type=Path, metavar="FILE", help="text to add to the system prompt")
    parser.add_argument("--network", action="store_true", help="let sandboxed commands use the network")
    parser.add_argument(
        "--pass-env", action="append", default=[], metavar="NAME", help="give commands this variable too"
    )
    parser.add_argument(
        "--allow-read", action="append", default=[], type=Path, metavar="PATH", help="let commands read this path too"
    )
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    from interlock.agent import Budget
    from interlock.agent.coding.job import CodingJob
    from interlock.agent.coding.sandbox import Access
    from interlock.cli.run_report import Progress, print_report

    if not (arguments.resume if arguments.task is None else arguments.task.strip()):
        raise InterlockError("the task is empty", 'Say what to do: interlock run "Fix the rounding in cart.py" …')
    origin = Repository.at(os.getcwd())
    budget = Budget(arguments.budget, arguments.max_turns)
    instructions = decode(arguments.instructions.read_bytes()) if arguments.instructions else ""
    model = model_from(arguments)
    access = Access(arguments.network, arguments.pass_env, arguments.allow_read)
    job = CodingJob(origin, arguments.task, access, arguments.resume)
    with _terminate_as_interrupt(), Progress(job, budget) as progress:
        report = job.work(model, budget, instructions, progress.show)
    if arguments.format == "json":
        print_json(asdict(report))
    else:
        print_report(report, budget)
    if report.status == "failed":
        print_error(InterlockError(report.reason))
    return EXIT_STATUS[report.status]


@contextmanager
def _terminate_as_interrupt() -> Iterator[None]:
    """Treat SIGTERM as Ctrl-C, so that a CI job's timeout still ends the run with a report."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
