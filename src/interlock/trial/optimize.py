"""Rounds of one proposed edit and its trial, and then the held-out cases, once."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from statistics import fmean

from interlock.model.errors import InterlockError
from interlock.model.text import plural, shorten
from interlock.trace.money import dollars
from interlock.trial import edits
from interlock.trial.decision import TUNING, TrialDecision, Verdict, decide, stopped
from interlock.trial.experiment import Experiment, Observer, open_experiment
from interlock.trial.fingerprint import changed_files, digest, files_under, fingerprints
from interlock.trial.harness import Harness
from interlock.trial.journal import Spending
from interlock.trial.proposer import Briefing, Proposal, Proposer, brief, graded_by, reason_to_refuse
from interlock.trial.result import Invalid, OutOfBudget
from interlock.trial.spec import Spec
from interlock.trial.trial import announce
from interlock.trial.workers import Workers

HELD_OUT_HEADROOM = 1.5  # held-out cases may be dearer than the tuning ones


@dataclass(frozen=True)
class Limits:
    rounds: int
    proposal_cap: float


@dataclass(frozen=True)
class Round:
    hypothesis: str
    before: Harness
    after: Harness
    decision: TrialDecision

    @property
    def accepted(self) -> bool:
        return self.decision.verdict == "accept"


@dataclass(frozen=True)
class Optimization:
    spec: Spec
    decision: TrialDecision
    rounds: list[Round]
    patch: str
    spending: Spending
    notes: list[str]


def optimize(spec: Spec, proposer: Proposer, limits: Limits, workers: Workers, observer: Observer) -> Optimization:
    baseline = Harness.read(spec.baseline)
    purpose = digest(baseline.digest, proposer.identity, spec.rule.confirmations)
    with open_experiment(spec, workers, observer, purpose) as experiment:
        _refuse_grader_in_harness(experiment)
        optimizer = _Optimizer(experiment, baseline, proposer, limits)
        announce(experiment)
        if not spec.held_out:
            experiment.notes.append("With no `holdout`, nothing shows that an edit helps beyond the tuning cases.")
        decision = optimizer.run()
        patch = patch_of(spec, baseline, optimizer.harness) if decision.verdict == "accept" else ""
        return Optimization(spec, decision, optimizer.rounds, patch, experiment.budget.spending(), experiment.notes)


def patch_of(spec: Spec, old: Harness, new: Harness) -> str:
    return edits.patch(old, new, spec.baseline.resolve().name)


class _Optimizer:
    def __init__(self, experiment: Experiment, baseline: Harness, proposer: Proposer, limits: Limits) -> None:
        self._experiment, self._spec, self._proposer, self._limits = experiment, experiment.spec, proposer, limits
        self._baseline = self.harness = baseline
        self._closing_key = digest(experiment.account, "rounds before the held-out cases")
        self.rounds: list[Round] = []

    def run(self) -> TrialDecision:
        error: Invalid | OutOfBudget | None = None
        try:
            ending = self._run_rounds()
        except (Invalid, OutOfBudget) as stop:
            ending, error = stop.message, stop
        if any(round.accepted for round in self.rounds):
            # What was accepted before the money ran out still stands, and its held-out runs are provided for.
            error = self._review_accepted(error if isinstance(error, Invalid) else None)
        return stopped(error) if error else _sum_up(self.rounds, ending)

    def _run_rounds(self) -> str:
        """Run the rounds, and return the reason for stopping."""
        closed_after = self._experiment.journal.records.get(self._closing_key)
        while len(self.rounds) != closed_after:
            if len(self.rounds) >= self._limits.rounds and closed_after is None:
                return "no rounds are left"
            if sum(len(round.decision.comparisons) > 1 for round in self.rounds) >= self._spec.rule.confirmations:
                return "no confirmations are left"
            proposal = self._next_proposal()
            if not (proposal.changes or proposal.objection):
                return f"the proposer made no edit ({shorten(proposal.hypothesis, 200)})"
            self._try(proposal)
        return "the held-out cases are used, so no more rounds are run"

    def _next_proposal(self) -> Proposal:
        experiment, cap = self._experiment, self._limits.proposal_cap
        runs = experiment.survey(self.harness)
        self._keep_back(fmean(result.metrics["cost"] for _, result in runs))
        key = digest(experiment.account, "proposal", len(self.rounds), self.harness.digest)
        if key in experiment.journal.records:
            record = experiment.journal.records[key]
            return Proposal(**record | {"changes": edits.unpack(self.harness, record["changes"])})
        briefing = brief(experiment, self.harness, runs, [self._retell(round) for round in self.rounds])
        ticket = experiment.budget.reserve(cap, "proposal")
        if ticket is None:
            raise experiment.budget.exhausted(f"a proposal may cost {dollars(cap)}")
        try:
            proposal = self._ask(briefing)
        except Invalid as error:
            experiment.journal.settle(ticket, error.cost, "invalid", {})
            raise
        record = asdict(proposal) | {"changes": edits.pack(self.harness, proposal.changes)}
        experiment.journal.settle(ticket, proposal.cost, "proposed", {key: record})
        if proposal.cost > cap:
            message = f"a proposal cost {dollars(proposal.cost)}, over its cap of {dollars(cap)}"
            raise Invalid(message, "See --proposal-cap.")
        return proposal

    def _ask(self, briefing: Briefing) -> Proposal:
        sealed = fingerprints(self._spec.folder, [*graded_by(self._experiment), *files_under(self._spec.baseline)])
        try:
            return self._proposer.propose(briefing, self._limits.proposal_cap)
        finally:
            if touched := changed_files(self._spec.folder, sealed):
                hint = "Restore it. A proposer may edit only the copy in $INTERLOCK_HARNESS."
                raise Invalid(f"{touched[0]} was changed while the proposer worked", hint)

    def _keep_back(self, cost_per_run: float) -> None:
        """Reserve money for the held-out runs of the edits accepted so far, and of the next."""
        edits_to_check = 1 + sum(round.accepted for round in self.rounds)
        runs = edits_to_check * 2 * self._spec.rule.trials * len(self._spec.held_out)
        self._experiment.budget.kept_back = runs * cost_per_run * HELD_OUT_HEADROOM

    def _try(self, proposal: Proposal) -> None:
        say, candidate = self._experiment.observer.say, edits.with_changes(self.harness, proposal.changes)
        say(f"Round {len(self.rounds) + 1}: {shorten(proposal.hypothesis, 200)}")
        refusal = proposal.objection or reason_to_refuse(self.harness, candidate, self._spec.tuning)
        if not refusal and any(candidate.digest in (round.before.digest, round.after.digest) for round in self.rounds):
            refusal = "it has been tried already"
        decision = TrialDecision("reject", f"refused untried: {refusal}") if refusal else self._tune(candidate)
        say(f"  {'promising' if decision.verdict == 'accept' else decision.verdict}: {decision.reason}")
        self.rounds.append(Round(proposal.hypothesis, self.harness, candidate, decision))
        if decision.verdict == "accept":
            self.harness = candidate

    def _tune(self, candidate: Harness) -> TrialDecision:
        """Try an edit on the tuning cases. One that breaks the command loses its round; any other fault ends it all."""
        journal, key = self._experiment.journal, digest(self._experiment.account, "broke the command", candidate.digest)
        if key not in journal.records:
            decision = decide(partial(self._experiment.measure, self.harness, candidate), TUNING, self._spec.rule)
            error = decision.stopped_by
            if error is None:
                return decision
            if not isinstance(error, Invalid) or error.arm != "candidate":
                raise error
            journal.record(key, error.message)
        return TrialDecision("invalid", journal.records[key])

    def _review_accepted(self, error: Invalid | OutOfBudget | None) -> Invalid | OutOfBudget | None:
        """Try each accepted edit alone on the held-out cases, so that a good one cannot carry one that only overfits.

        After an error, here or before, no edit stays accepted.
        """
        self._experiment.budget.kept_back = 0
        self.harness = self._baseline
        for index, round in enumerate(self.rounds):
            if round.accepted:
                decision = stopped(error, round.decision.comparisons) if error else self._hold_out(round)
                self.rounds[index], error = replace(round, decision=decision), decision.stopped_by
        return error

    def _hold_out(self, round: Round) -> TrialDecision:
        candidate = edits.carry_over(round.before, round.after, self.harness)
        if candidate is None:
            return replace(round.decision, verdict="reject", reason="it builds on an edit that was dropped")
        decision = round.decision
        if self._spec.held_out:
            self._experiment.journal.record(self._closing_key, len(self.rounds))
            measure = partial(self._experiment.measure, self.harness, candidate)
            decision = decide(measure, ["holdout"], self._spec.rule, decision)
        if decision.verdict == "accept":
            self.harness = candidate
        return decision

    def _retell(self, round: Round) -> dict[str, str]:
        diff = patch_of(self._spec, round.before, round.after)
        return {
            "hypothesis": round.hypothesis,
            "diff": diff,
            "verdict": round.decision.verdict,
            "reason": round.decision.reason,
        }


def _refuse_grader_in_harness(experiment: Experiment) -> None:
    if inside := sorted(
        path for path in graded_by(experiment) if path.is_relative_to(experiment.spec.baseline.resolve())
    ):
        hint = "A proposer reads and edits the whole harness. Keep the cases and the command's files outside it."
        raise InterlockError(f"{inside[0]} is inside the baseline harness", hint)


def _sum_up(rounds: list[Round], ending: str) -> TrialDecision:
    verdicts = [round.decision.verdict for round in rounds]
    verdict: Verdict = "reject" if verdicts and "inconclusive" not in verdicts else "inconclusive"
    kept = verdicts.count("accept")
    return TrialDecision("accept" if kept else verdict, f"kept {kept} of {plural(len(rounds), 'edit')}; {ending}")
