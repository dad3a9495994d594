"""A lookup that is always negative or always failing, whatever it is asked."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from interlock.audit.answers import ResultKind
from interlock.audit.events import ToolUse
from interlock.audit.findings import AuditFinding, AuditRule, Examples
from interlock.audit.tools import ToolKind, inputs_of, kind_of, reads_disk, responder_of, searches_disk

RULE = AuditRule(
    "audit/uniform-result",
    "block",
    fix="Ask the tool something whose answer you know. Then check its token, its index and what it points at.",
    why="A broken lookup does not crash. The agent believes each answer, and builds on it.",
)
# How many distinct inputs it takes. In real sessions a healthy grep missed its first 4 calls, and 7 in a row later.
WITH_ONE_ERROR = 3
WITH_NO_HIT = 5
WITH_NO_HIT_ON_DISK = 8
AFTER_WORKING = 20
JUDGED = (ToolKind.LOOKUP, ToolKind.OTHER, ToolKind.WEB, ToolKind.CHECK, ToolKind.SHELL, ToolKind.READ)


@dataclass
class Streak:
    """Calls in a row that all found nothing or failed."""

    worked_before: bool = False
    calls: Examples = field(default_factory=Examples)
    inputs: set[int] = field(default_factory=set)
    results: set[int] = field(default_factory=set)
    failures: int = 0

    def add(self, call: ToolUse, answer: ResultKind) -> None:
        self.calls.add(call)
        self.inputs.add(hash(frozenset(inputs_of(call).items())))
        if len(self.results) < 2:  # all that matters is whether they differ
            self.results.add(hash(call.result))
        self.failures += answer in (ResultKind.FAILED, ResultKind.HIDDEN_ERROR)

    def is_uniform(self, tool: str) -> bool:
        if self.failures == self.calls.count and len(self.results) == 1:
            return len(self.inputs) >= WITH_ONE_ERROR
        if self.worked_before:
            return len(self.inputs) >= AFTER_WORKING
        return len(self.inputs) >= (WITH_NO_HIT_ON_DISK if searches_disk(tool) else WITH_NO_HIT)


class UniformResult:
    """Judges each tool over all the transcripts, and if it works in some, then in each session."""

    def __init__(self) -> None:
        self._overall: defaultdict[str, Streak] = defaultdict(Streak)
        self._by_session: defaultdict[tuple[str, str], Streak] = defaultdict(Streak)
        self._working: set[str] = set()

    def see(self, call: ToolUse, answer: ResultKind) -> None:
        kind = kind_of(call.tool)
        if (
            kind not in JUDGED
            or reads_disk(call.tool)
            or answer is ResultKind.REFUSED
            or not (tool := responder_of(call))
        ):
            return
        if answer is ResultKind.NO_SUCH_FILE and searches_disk(
            tool
        ):  # but a service says so when its token is wrong, too
            return
        session = tool, call.thread.session or call.place.path
        # A failing test or check has done its job, and a dead link is not the fetcher's fault.
        if answer is ResultKind.POSITIVE or (
            answer is ResultKind.FAILED and kind in (ToolKind.SHELL, ToolKind.CHECK, ToolKind.WEB)
        ):
            self._working.add(tool)
            self._by_session[session] = Streak(worked_before=True)
            return
        self._by_session[session].add(call, answer)
        if tool not in self._working:
            self._overall[tool].add(call, answer)

    def findings(self) -> Iterator[AuditFinding]:
        for tool, streak in self._overall.items():
            if tool not in self._working and streak.is_uniform(tool):
                yield _finding(tool, tool, streak, f"all {streak.calls.count} of its calls")
        for (tool, session), streak in self._by_session.items():
            if tool in self._working and streak.is_uniform(tool):
                calls = f"its last {streak.calls.count}" if streak.worked_before else f"all {streak.calls.count} of its"
                yield _finding((tool, session), tool, streak, f"{calls} calls in this session")


def _finding(subject: object, tool: str, streak: Streak, calls: str) -> AuditFinding:
    count, failures, inputs = streak.calls.count, streak.failures, len(streak.inputs)
    did = "failed" if failures == count else "failed or found nothing" if failures else "found nothing"
    message = f"`{tool}` {did} in {calls}, over {inputs} distinct inputs"
    return RULE.finding(
        subject, message, streak.calls.samples, tool=tool, calls=count, distinct_inputs=inputs, failures=failures
    )
