"""What a proposer is shown and what it gives back. Nothing here ever holds a held-out case."""

import json
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, Protocol

from interlock.trial import transcripts
from interlock.trial.cases import Case
from interlock.trial.edits import Changes
from interlock.trial.fingerprint import STATE_FOLDER, command_files, listed_paths
from interlock.trial.harness import Harness
from interlock.trial.lab import Lab
from interlock.trial.result import Result
from interlock.trial.review import RULES
from interlock.trial.spec import Spec

MOST_FAILURES = 20


@dataclass(frozen=True)
class Briefing:
    harness: Harness
    evidence: dict[str, Any]
    transcripts: dict[str, Path]  # by the name that the evidence gives them
    read_only: list[Path]
    hidden: list[Path]


@dataclass(frozen=True)
class Proposal:
    """With no changes, the proposer has nothing more to offer, and `hypothesis` says why."""

    hypothesis: str
    cost: float
    changes: Changes = field(default_factory=dict)
    objection: str | None = None


class Proposer(Protocol):
    @property
    def identity(self) -> str:
        """A restart reuses the proposals of a proposer with the same identity."""

    def propose(self, briefing: Briefing, cap: float) -> Proposal: ...


def brief(lab: Lab, harness: Harness, runs: Sequence[tuple[Case, Result]], earlier: list[dict[str, str]]) -> Briefing:
    failed = defaultdict(list)
    for case, result in runs:
        if not result.passed:
            failed[case].append(result)
    # Each round gets another sample, so that one stubborn case cannot hold the proposer's attention.
    shown = random.Random(len(earlier)).sample(list(failed), min(len(failed), MOST_FAILURES))
    results = [result for _, result in runs]
    evidence = {
        "version": 1,
        "rules": RULES,
        "pass_rate": fmean(result.passed for result in results),
        "cost_per_run": fmean(result.metrics["cost"] for result in results),
        "cost_by_source": transcripts.cost_by_source(lab.transcripts_of(results)),
        "guards": [asdict(guard) for guard in lab.spec.rule.guards],
        "failing_cases": len(failed),
        "failures": [_failure(case, failed[case]) for case in shown],
        "earlier_edits": earlier,
    }
    paths = lab.transcripts_of([failed[case][0] for case in shown])
    named = {f"transcripts/{path.name}": path for path in paths}
    return Briefing(harness, evidence, named, [*graded_by(lab), lab.spec.baseline], _held_back(lab.spec))


def _held_back(spec: Spec) -> list[Path]:
    """Where held-out cases, their hidden tests and their results are."""
    return [spec.case_file, spec.folder / STATE_FOLDER, *listed_paths(spec.folder, spec.files)]


def graded_by(lab: Lab) -> list[Path]:
    """The files that decide what passes."""
    spec = lab.spec
    named = [path for command in spec.commands for path in command_files(spec.folder, command)]
    listed = [spec.folder / name for name in lab.setup.files]
    return [path.resolve() for path in (spec.path, spec.case_file, *named, *listed)]


def _failure(case: Case, results: list[Result]) -> dict[str, Any]:
    first = results[0]
    return {
        "case": json.loads(case.json),
        "failed_runs": len(results),
        "ending": first.ending,
        "output": first.output,
        "transcript": f"transcripts/{first.transcript}" if first.transcript else None,
    }
