"""What a proposer is shown, what it gives back, and which edits are refused. It never sees a held-out case."""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, Protocol

from interlock.trial import transcripts
from interlock.trial.edits import Changes, changes_between, replacements
from interlock.trial.experiment import Experiment
from interlock.trial.fingerprint import STATE_FOLDER, command_files, listed_paths
from interlock.trial.harness import Harness
from interlock.trial.result import RunResult
from interlock.trial.spec import Spec, TrialCase

MOST_FAILURES = 20

RULES = (
    "Make one edit, for one hypothesis about why runs fail or where money is wasted. "
    "It must help on cases that you cannot see, so name no case and build in no answer. "
    "Do not tell the agent to be brief, to think less or to use fewer tokens. "
    "Do not work around a broken tool: make no edit, and say what is broken."
)
_SAYING = r"(?:answers?|responses?|repl(?:y|ies)|output|messages?|explanations?|reasoning|thinking|commentary|prose)"
_TERSE = r"(?:brief|concise|terse|succinct|laconic|short|minimal)"
_AMOUNT = r"(?:words?|tokens?|sentences?)"
_BREVITY = "|".join(
    [
        r"\b(?:be|being|stay|remain) (?:\w+ ){0,2}(?:brief|concise|terse|succinct|laconic)\b",
        r"\bbe short\b|\b(?:brevity|conciseness|concisely|tersely|succinctly)\b",
        r"\b(?:answer|respond|reply|think|write) (?:\w+ )?(?:briefly|less)\b",
        rf"\bkeep (?:\w+ ){{0,2}}(?:{_SAYING}|it|things) (?:\w+ ){{0,2}}(?:{_TERSE}|minimum)\b",
        rf"\b(?<!commit ){_TERSE}(?:er)? {_SAYING}\b",
        r"\b(?:fewer|fewest|as few|save|conserve|minimi[sz]e|reduce|waste) (?:\w+ )?(?:words|tokens?|verbosity)\b",
        rf"\b(?:minimi[sz]e|shorten|limit) (?:your |all )?{_SAYING}\b",
        rf"\b(?:answer|respond|reply|{_SAYING}) (?:\w+ ){{0,4}}(?:\d+|one|two|three|a single|a few) {_AMOUNT}\b",
        r"\b(?:do not|don.t|never|avoid) (?:explain\w* your|(?:be|being) verbose|elaborate|overthink)",
    ]
)


@dataclass(frozen=True)
class Briefing:
    harness: Harness
    evidence: dict[str, Any]
    transcripts: dict[str, Path]  # by the name that the evidence gives them
    read_only: list[Path]
    hidden: list[Path]


@dataclass(frozen=True)
class Proposal:
    """An edit. With no changes, the proposer has nothing more to offer, and `hypothesis` says why."""

    hypothesis: str
    cost: float
    changes: Changes = field(default_factory=dict)
    objection: str | None = None


class Proposer(Protocol):
    @property
    def identity(self) -> str:
        """Identifies the proposer. A restart reuses the proposals of one with the same identity."""

    def propose(self, briefing: Briefing, cap: float) -> Proposal: ...


def brief(
    experiment: Experiment, harness: Harness, runs: Sequence[tuple[TrialCase, RunResult]], earlier: list[dict[str, str]]
) -> Briefing:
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
        "cost_by_source": transcripts.cost_by_source(experiment.transcripts_of(results)),
        "guards": [asdict(guard) for guard in experiment.spec.rule.guards],
        "failing_cases": len(failed),
        "failures": [_failure(case, failed[case], experiment.spec.shown) for case in shown],
        "earlier_edits": earlier,
    }
    paths = experiment.transcripts_of([failed[case][0] for case in shown])
    named = {f"transcripts/{path.name}": path for path in paths}
    return Briefing(
        harness, evidence, named, [*graded_by(experiment), experiment.spec.baseline], _held_back(experiment.spec)
    )


def _held_back(spec: Spec) -> list[Path]:
    """Return the paths of the held-out cases, their hidden tests and their results."""
    return [spec.case_file, spec.folder / STATE_FOLDER, *listed_paths(spec.folder, spec.files)]


def graded_by(experiment: Experiment) -> list[Path]:
    """Return the files that decide what passes."""
    spec = experiment.spec
    named = [path for command in spec.commands for path in command_files(spec.folder, command)]
    listed = [spec.folder / name for name in experiment.setup.files]
    return [path.resolve() for path in (spec.path, spec.case_file, *named, *listed)]


def _failure(case: TrialCase, results: list[RunResult], shown: Sequence[str]) -> dict[str, Any]:
    first = results[0]
    return {
        "case": {key: value for key, value in json.loads(case.json).items() if key in shown},
        "failed_runs": len(results),
        "ending": first.ending,
        "output": first.output,
        "transcript": f"transcripts/{first.transcript}" if first.transcript else None,
    }


def reason_to_refuse(old: Harness, new: Harness, cases: Sequence[TrialCase]) -> str | None:
    """Return why the edit from `old` to `new` may not be tried. Only what it adds counts against it."""
    for name, text in changes_between(old, new).items():
        if "\0" in (text or ""):
            return f"it writes the binary file {name}"
    for removed, added in replacements(old, new):
        if phrases := _brevity_phrases(added) - _brevity_phrases(removed):
            return f'it tells the agent to be brief ("{next(iter(phrases))}")'
        for case in cases:
            if _names(added, case) and not _names(removed, case):
                return f"it names the case `{case.id}`"
    return None


def _brevity_phrases(text: str) -> Counter[str]:
    return Counter(re.findall(_BREVITY, " ".join(re.sub(r"[*_`]", " ", text).lower().split())))


def _names(text: str, case: TrialCase) -> bool:
    """Return whether a text names a case.

    Only an id with letters and digits counts: `7` or `refund` may be innocent.
    """
    distinctive = len(case.id) > 3 and re.search(r"\d", case.id) and re.search(r"[A-Za-z]", case.id)
    return bool(distinctive and re.search(rf"(?<![\w-]){re.escape(case.id)}(?![\w-])", text))
