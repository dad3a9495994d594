"""One pass over the transcripts, which feeds the ledger and every detector."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from interlock.audit.answers import classify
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
from interlock.audit.report import AuditReport
from interlock.audit.transcript import Progress, Transcript, ignore_progress
from interlock.codebase.tree import Tree
from interlock.model.verdict import Skipped
from interlock.trace.prices import Prices


def audit(
    paths: Iterable[Path] | Selection,
    prices: Prices | None = None,
    repository: Tree | None = None,
    progress: Progress = ignore_progress,
    history: History | None = None,
) -> AuditReport:
    """Audit these files and folders together, and return the report. Prints nothing."""
    selection = paths if isinstance(paths, Selection) else Selection(paths)
    with closing(CountedRecords()) as seen:
        auditor = Auditor(prices or Prices(), repository, history, seen)
        for transcript in selection.in_order():
            auditor.read(transcript, progress)
    return auditor.report(selection.skipped)


class Auditor:
    def __init__(self, prices: Prices, repository: Tree | None, history: History | None, seen: CountedRecords) -> None:
        self._skipped: list[Skipped] = []
        self._call_detectors: list[CallDetector] = [
            UniformResult(),
            *([FalseNegative(repository, history, self._skipped.append)] if repository else []),
            HiddenError(),
            WrongProject(repository),
            RetryLoop(),
        ]
        self._turn_detectors: list[TurnDetector] = [Unpriced(), CacheBreak()]
        self._ledger = Ledger(prices, seen, self._see_turn)
        self._seen = seen
        self._calls = self._bytes_read = 0
        self._formats: Counter[str] = Counter()

    def read(self, transcript: Transcript, progress: Progress) -> None:
        path, replied, metered = str(transcript.path), False, False
        time = None
        for event in transcript.events(lambda position: progress(self._bytes_read + position)):
            self._ledger.record(event, path)
            if isinstance(event, ModelRequest):
                time = event.time or time
            elif isinstance(event, ToolUse):
                event.time = time
                self._see_call(event)
            replied = replied or (isinstance(event, Text) and event.source == HISTORY)
            metered = metered or isinstance(event, ModelRequest)
        self._ledger.close_transcript()
        self._formats[transcript.reader.title] += 1
        self._skipped += transcript.skipped()
        if replied and not metered:
            self._skipped.append(Skipped(path, "its replies record no token usage, so the totals leave them out"))
        self._bytes_read += transcript.size
        progress(self._bytes_read)

    def report(self, skipped: list[Skipped]) -> AuditReport:
        detectors: list[CallDetector | TurnDetector] = [*self._call_detectors, *self._turn_detectors]
        findings = [finding for detector in detectors for finding in detector.findings()]
        totals, runs = self._ledger.totals, self._ledger.runs
        return AuditReport(findings, totals, runs, dict(self._formats), self._calls, skipped + self._skipped)

    def _see_call(self, call: ToolUse) -> None:
        if self._seen.add_call((call.key, call.tool, call.result)):  # a resumed session repeats its history
            self._calls += 1
            answer = classify(call)
            for detector in self._call_detectors:
                detector.see(call, answer)

    def _see_turn(self, turn: ModelTurn) -> None:
        for detector in self._turn_detectors:
            detector.see(turn)
