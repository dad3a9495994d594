"""A lookup that is nearly always negative or failing, whatever it is asked."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from interlock.audit.answers import ResultKind
from interlock.audit.detectors.false_negative import symbol_in
from interlock.audit.events import ToolUse
from interlock.audit.findings import AuditFinding, AuditRule, Examples
from interlock.audit.tools import ToolKind, inputs_of, kind_of, reads_disk, responder_of, searches_disk
from interlock.codebase.tree import Tree

RULE = AuditRule(
    "audit/uniform-result",
    "block",
    fix="Ask the tool something whose answer you know. Then check its token, its index and what it points at.",
    why="A broken lookup does not crash. The agent believes each answer, and builds on it.",
)
# How many distinct inputs it takes. In real sessions a healthy grep missed its first 4 calls, and 7 in a row later.
WITH_ONE_ERROR = 3
WITH_ONLY_ERRORS = 5
WITH_NO_HIT = 8
IN_AS_MANY_SESSIONS = 6  # one session may ask for several absent names together, but these are independent
AFTER_WORKING = 20
MISSES_PER_HIT = 10  # a hit as rare as this does not show that a tool works
MISSES_CHECKED = 100
JUDGED = (ToolKind.LOOKUP, ToolKind.OTHER, ToolKind.WEB, ToolKind.CHECK, ToolKind.SHELL, ToolKind.READ)


@dataclass(slots=True)
class Streak:
    """Calls in a row that found nothing or failed, but for a rare hit."""

    worked_before: bool = False
    calls: Examples = field(default_factory=Examples)
    inputs: dict[int, str | None] = field(default_factory=dict)  # each with the symbol that it missed, if it names one
    results: set[int] = field(default_factory=set)
    sessions: set[str] = field(default_factory=set)
    failures: int = 0
    hits: int = 0
    hit_inputs: set[int] = field(default_factory=set)

    def add(self, call: ToolUse, answer: ResultKind) -> None:
        self.calls.add(call)
        is_checked = answer is ResultKind.NEGATIVE and len(self.inputs) < MISSES_CHECKED
        self.inputs[_input_of(call)] = symbol_in(call) if is_checked else None
        if len(self.results) < 2:  # all that matters is whether they differ
            self.results.add(hash(call.result))
        if len(self.sessions) < IN_AS_MANY_SESSIONS:
            self.sessions.add(call.place.path + call.thread.session)
        self.failures += answer in (ResultKind.FAILED, ResultKind.HIDDEN_ERROR)

    def survives(self, hit: ToolUse) -> bool:
        """Add a hit, if hits stay rare with it. Return whether they do."""
        if len(self.inputs) < MISSES_PER_HIT or len(self.hit_inputs | {_input_of(hit)}) * MISSES_PER_HIT > len(
            self.inputs
        ):
            return False
        self.hits += 1
        self.hit_inputs.add(_input_of(hit))
        return True

    def inputs_needed(self, tool: str, *, in_one_session: bool) -> int:
        only_errors = self.failures == self.calls.count and not self.hits
        if only_errors and len(self.results) == 1 and (in_one_session or not self.worked_before):
            return WITH_ONE_ERROR
        if self.worked_before or self.hits:
            return AFTER_WORKING
        if only_errors:
            return WITH_ONLY_ERRORS
        is_widespread = len(self.sessions) == IN_AS_MANY_SESSIONS and not searches_disk(tool)
        return IN_AS_MANY_SESSIONS if is_widespread else WITH_NO_HIT


class UniformResult:
    """Judges each tool over all the transcripts, and if it works in some, then in each session."""

    def __init__(self, repository: Tree | None) -> None:
        self._repository = repository
        self._open: dict[tuple[str, str | None], Streak] = {}  # by tool and session. None is all the sessions
        self._ended: dict[tuple[str, str | None], Streak] = {}  # the longest that a tool recovered from

    def see(self, call: ToolUse, answer: ResultKind) -> None:
        kind, tool = kind_of(call.tool), responder_of(call)
        if kind not in JUDGED or reads_disk(call.tool) or answer is ResultKind.REFUSED or not tool:
            return
        if answer is ResultKind.NO_SUCH_FILE and searches_disk(tool):  # a service says so when its token is wrong, too
            return
        # A failing test or check has done its job, and a dead link is not the fetcher's fault.
        has_worked = answer is ResultKind.POSITIVE or (
            answer is ResultKind.FAILED and kind in (ToolKind.SHELL, ToolKind.CHECK, ToolKind.WEB)
        )
        for key in ((tool, None), (tool, call.thread.session or call.place.path)):
            streak = self._open.get(key) or self._open.setdefault(key, Streak())
            if not has_worked:
                streak.add(call, answer)
            elif not streak.inputs:
                streak.worked_before = True
            elif not streak.survives(call):
                if len(streak.inputs) >= max(AFTER_WORKING, len(self._ended.get(key, streak).inputs)):
                    self._ended[key] = streak
                self._open[key] = Streak(worked_before=True)

    def findings(self) -> Iterator[AuditFinding]:
        uniform: defaultdict[str, dict[str | None, Streak]] = defaultdict(dict)
        for (tool, session), streak in (*self._open.items(), *self._ended.items()):
            needed = streak.inputs_needed(tool, in_one_session=session is not None)
            if len(streak.inputs) >= needed and len(streak.inputs) - self._true_misses(streak) >= needed:
                uniform[tool][session] = streak
        for tool, streaks in uniform.items():
            overall = streaks.pop(None, None)
            if overall and (not overall.worked_before or not streaks):
                yield _finding(tool, tool, overall, "")
            else:
                yield from (_finding((tool, name), tool, each, " in this session") for name, each in streaks.items())

    def _true_misses(self, streak: Streak) -> int:
        """Count the symbols that no file of the repository so much as mentions."""
        if self._repository is None:
            return 0
        names = (re.split(r"\.|::", symbol)[-1] for symbol in streak.inputs.values() if symbol)
        absent = sum(not self._repository.grep([name]) for name in names)
        return absent * len(streak.inputs) // min(len(streak.inputs), MISSES_CHECKED)


def _input_of(call: ToolUse) -> int:
    return hash(frozenset(inputs_of(call).items()))


def _finding(subject: object, tool: str, streak: Streak, where: str) -> AuditFinding:
    count, failures, inputs = streak.calls.count, streak.failures, len(streak.inputs)
    did = "failed" if failures == count else "failed or found nothing" if failures else "found nothing"
    if streak.hits:
        calls = f"{count} of {count + streak.hits} calls in a row"
    else:
        calls = f"{count} calls in a row" if streak.worked_before else f"all {count} of its calls"
    message = f"`{tool}` {did} in {calls}{where}, over {inputs} distinct inputs"
    evidence = {"calls": count, "distinct_inputs": inputs, "failures": failures}
    hits = {"hits": streak.hits} if streak.hits else {}
    return RULE.finding(subject, message, streak.calls.samples, tool=tool, **evidence, **hits)
