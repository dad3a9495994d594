"""One pass over the transcripts, which feeds the ledger, every detector and the judge of conduct."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from datetime import datetime
from pathlib import Path

from interlock.audit.conduct.rates import Rates
from interlock.audit.conduct.replay import Conduct
from interlock.audit.conduct.turns import Rulebook
from interlock.audit.detectors import CallDetector, TurnDetector
from interlock.audit.detectors.cache_break import CacheBreak
from interlock.audit.detectors.false_negative import FalseNegative, History
from interlock.audit.detectors.hidden_error import HiddenError
from interlock.audit.detectors.retry_loop import RetryLoop
from interlock.audit.detectors.uniform_result import UniformResult
from interlock.audit.detectors.unpriced import Unpriced
from interlock.audit.detectors.wrong_project import WrongProject
from interlock.audit.events import HISTORY, ModelRequest, Text, ToolUse
from interlock.audit.ledger import CountedRecords, Ledger, ModelTurn
from interlock.audit.locate import Selection
from interlock.audit.periods import Period, Since
from interlock.audit.report import AuditReport
from interlock.audit.tool_counts import ToolCounts
from interlock.audit.transcript import Progress, Transcript, ignore_progress
from interlock.codebase.tree import Tree
from interlock.engine.policies import DEFAULT_POLICY, policy_files, policy_of
from interlock.model.verdict import Skipped
from interlock.policy.settings import POLICY_FILE, PolicyError
from interlock.trace.prices import Prices


def audit(
    paths: Iterable[Path] | Selection,
    prices: Prices | None = None,
    repository: Tree | None = None,
    progress: Progress = ignore_progress,
    history: History | None = None,
    *,
    since: datetime | None = None,
    period: Period = "week",
    judges_conduct: bool = True,
) -> AuditReport:
    """Audit these files and folders together, and return the report. Prints nothing."""
    selection = paths if isinstance(paths, Selection) else Selection(paths)
    conduct = Conduct(_rulebook(repository, selection.skipped), period) if judges_conduct else None
    with closing(CountedRecords()) as seen:
        auditor = Auditor(prices or Prices(), repository, history, seen, Since(since), conduct)
        for transcript in selection.in_order():
            auditor.read(transcript, progress)
    return auditor.report(selection.skipped)


def _rulebook(repository: Tree | None, skipped: list[Skipped]) -> Rulebook:
    """Return the repository's own policy if one is given, and otherwise the default."""
    if repository is not None:
        try:
            policy = policy_of(repository.snapshot)
            policy.consumers = []  # they are read from the disk, which is not as the agent saw it
            return Rulebook(policy, policy_files(repository.snapshot))
        except PolicyError as error:
            skipped.append(Skipped(POLICY_FILE, f"the default policy judged conduct instead: {error.message}"))
    return Rulebook(DEFAULT_POLICY)


class Auditor:
    def __init__(
        self,
        prices: Prices,
        repository: Tree | None,
        history: History | None,
        seen: CountedRecords,
        since: Since,
        conduct: Conduct | None,
    ) -> None:
        self._since, self._conduct = since, conduct
        self._skipped: list[Skipped] = []
        self._call_detectors: list[CallDetector] = [
            UniformResult(repository),
            *([FalseNegative(repository, history, self._skipped.append)] if repository else []),
            HiddenError(),
            WrongProject(repository),
            RetryLoop(),
        ]
        self._turn_detectors: list[TurnDetector] = [Unpriced(), CacheBreak()]
        self._ledger = Ledger(prices, seen, since, self._see_turn)
        self._seen = seen
        self._tools = ToolCounts()
        self._bytes_read = 0
        self._formats: Counter[str] = Counter()

    def read(self, transcript: Transcript, progress: Progress) -> None:
        path, replied, metered = str(transcript.path), False, False
        time = None
        for event in transcript.events(lambda position: progress(self._bytes_read + position)):
            self._ledger.record(event, path)
            if isinstance(event, ModelRequest):
                time = event.time or time
            elif isinstance(event, ToolUse):
                event.time = event.time or time
                self._see_call(event)
            elif isinstance(event, Text) and self._conduct:
                self._conduct.see_text(event)
            replied = replied or (isinstance(event, Text) and event.source == HISTORY)
            metered = metered or isinstance(event, ModelRequest)
        self._ledger.close_transcript()
        self._tools.close_transcript()
        if self._conduct:
            self._conduct.close_transcript()
        self._formats[transcript.reader.title] += 1
        self._skipped += transcript.skipped()
        if replied and not metered:
            self._skipped.append(Skipped(path, "its replies record no token usage, so the totals leave them out"))
        self._bytes_read += transcript.size
        progress(self._bytes_read)

    def report(self, skipped: list[Skipped]) -> AuditReport:
        detectors: list[CallDetector | TurnDetector] = [*self._call_detectors, *self._turn_detectors]
        findings = [finding for detector in detectors for finding in detector.findings()]
        conduct = self._conduct
        return AuditReport(
            conduct_findings=conduct.findings() if conduct else [],
            other_findings=findings,
            unconfirmed=conduct.unconfirmed() if conduct else [],
            conduct=conduct.rates if conduct else Rates(),
            tools=self._tools.by_tool(),
            totals=self._ledger.totals,
            runs=self._ledger.runs,
            transcripts=dict(self._formats),
            since=self._since.start,
            skipped=[
                *skipped,
                *self._skipped,
                *self._since.skipped(),
                *dict.fromkeys(conduct.skipped if conduct else ()),
            ],
        )

    def _see_call(self, call: ToolUse) -> None:
        is_new = self._seen.add_call((call.key, call.tool, call.result))  # a resumed session repeats its history
        is_judged = is_new and self._since.includes(call.time, call.place.path)
        answer = self._tools.classify(call)
        if is_judged:
            self._tools.add(call, answer)
            for detector in self._call_detectors:
                detector.see(call, answer)
        if self._conduct:
            self._conduct.see_call(call, answer, is_judged=is_judged)

    def _see_turn(self, turn: ModelTurn) -> None:
        for detector in self._turn_detectors:
            detector.see(turn)
