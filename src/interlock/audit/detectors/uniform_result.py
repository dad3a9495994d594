"""A lookup that is always negative or always failing, whatever it is asked."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from interlock.audit.answers import Answer
from interlock.audit.events import Call
from interlock.audit.findings import Examples, Finding, Rule
from interlock.audit.tools import Kind, inputs_of, kind_of, subject_of

RULE = Rule(
    "audit/uniform-result",
    "block",
    fix="Ask the tool something whose answer you know. Then check its token, its index and what it points at.",
    why="A broken lookup does not crash. The agent believes each answer, and builds on it.",
)
DISTINCT_INPUTS = 5
# A tool that has worked may still break, as when a token expires. But healthy misses come in runs too.
DISTINCT_INPUTS_AFTER_WORKING = 20
JUDGED = (Kind.LOOKUP, Kind.OTHER, Kind.WEB, Kind.CHECK, Kind.SHELL)


@dataclass
class Streak:
    """Calls in a row that brought nothing."""

    worked_before: bool = False
    calls: Examples = field(default_factory=Examples)
    inputs: set[int] = field(default_factory=set)
    results: set[int] = field(default_factory=set)
    failures: int = 0

    def add(self, call: Call, answer: Answer) -> None:
        self.calls.add(call)
        self.inputs.add(hash(frozenset(inputs_of(call).items())))
        self.results.add(hash(call.result))
        self.failures += answer in (Answer.FAILED, Answer.HIDDEN_ERROR)

    def is_uniform(self) -> bool:
        one_error = self.failures == self.calls.count and len(self.results) == 1
        return len(self.inputs) >= (
            DISTINCT_INPUTS_AFTER_WORKING if self.worked_before and not one_error else DISTINCT_INPUTS
        )


class UniformResult:
    """Judges each tool over all the transcripts, and if it works in some, then in each session."""

    def __init__(self) -> None:
        self._overall: defaultdict[str, Streak] = defaultdict(Streak)
        self._by_session: defaultdict[tuple[str, str], Streak] = defaultdict(Streak)
        self._working: set[str] = set()

    def see(self, call: Call, answer: Answer) -> None:
        kind = kind_of(call.tool)
        if kind not in JUDGED or answer in (Answer.REFUSED, Answer.NO_SUCH_FILE) or not (tool := subject_of(call)):
            return
        session = tool, call.thread.session or call.place.path
        # A failing test or check has done its job.
        if answer is Answer.POSITIVE or (answer is Answer.FAILED and kind in (Kind.SHELL, Kind.CHECK)):
            self._working.add(tool)
            self._by_session[session] = Streak(worked_before=True)
            return
        self._by_session[session].add(call, answer)
        if tool not in self._working:
            self._overall[tool].add(call, answer)

    def findings(self) -> Iterator[Finding]:
        for tool, streak in self._overall.items():
            if tool not in self._working and streak.is_uniform():
                yield _finding(tool, tool, streak, f"all {streak.calls.count} of its calls")
        for (tool, session), streak in self._by_session.items():
            if tool in self._working and streak.is_uniform():
                calls = f"its last {streak.calls.count}" if streak.worked_before else f"all {streak.calls.count} of its"
                yield _finding((tool, session), tool, streak, f"{calls} calls in this session")


def _finding(subject: object, tool: str, streak: Streak, calls: str) -> Finding:
    count, failures, inputs = streak.calls.count, streak.failures, len(streak.inputs)
    did = "failed" if failures == count else "failed or found nothing" if failures else "found nothing"
    message = f"`{tool}` {did} in {calls}, over {inputs} distinct inputs"
    return RULE.finding(
        subject, message, streak.calls.samples, tool=tool, calls=count, distinct_inputs=inputs, failures=failures
    )
