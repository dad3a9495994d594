"""The same call, or spelling variants of it, over and over."""

import re
from collections import OrderedDict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from interlock.audit.answers import ResultKind
from interlock.audit.events import Thread, ToolUse
from interlock.audit.findings import SAMPLES_KEPT, AuditFinding, AuditRule, Sample
from interlock.audit.tools import ToolKind, inputs_of, kind_of, words_of

RULE = AuditRule(
    "audit/retry-loop",
    "warn",
    fix="Read what the tool answered. Mend it if it was wrong, and otherwise make it say what to try instead.",
    why="Each retry pays for the whole context again, and an agent that retries has stopped learning.",
)
TRIES = 4
REMEMBERED_CALLS = 8
REMEMBERED_THREADS = 32
ALIKE = 0.85
POLLING = re.compile(r"\b(sleep|wait|watch|status|checks|ps|gh run)\b|(?<!\|)(?<!\| )\btail\b")


@dataclass
class Loop:
    """A call and its retries."""

    first: ToolUse
    inputs: dict[str, str]
    fruitless: bool
    retries: list[ToolUse]
    tries: int = 1
    varied: bool = False

    def is_retried_by(self, call: ToolUse, inputs: dict[str, str], fruitless: bool) -> bool:
        if call.tool != self.first.tool:
            return False
        if inputs == self.inputs:
            return _without_timings(call.result) == _without_timings(self.first.result)
        return fruitless and self.fruitless and inputs.keys() == self.inputs.keys() and _respelled(inputs, self.inputs)


class RetryLoop:
    def __init__(self) -> None:
        self._recent: OrderedDict[tuple[str, Thread], deque[Loop]] = OrderedDict()
        self._loops: list[Loop] = []

    def see(self, call: ToolUse, answer: ResultKind) -> None:
        kind, inputs, fruitless = kind_of(call.tool), inputs_of(call), answer is not ResultKind.POSITIVE
        if _is_polling(call, answer):
            return
        recent = self._recent_in(call)
        if not fruitless and kind in (ToolKind.DELEGATE, ToolKind.WEB):  # the same key press, or page down, is progress
            recent.clear()
        loop = next((loop for loop in recent if loop.is_retried_by(call, inputs, fruitless)), None)
        if loop:
            self._retry(loop, call, inputs)
            recent.remove(loop)
        elif not fruitless and kind in (ToolKind.ACTION, ToolKind.SHELL, ToolKind.OTHER):
            recent.clear()  # something may have changed, so asking again is no retry
        recent.append(loop or Loop(call, inputs, fruitless, []))

    def findings(self) -> Iterator[AuditFinding]:
        for loop in self._loops:
            tool = loop.first.tool
            how = "spelling variants of one input, and none worked" if loop.varied else "one input, to no new effect"
            message = f"`{tool}` was called {loop.tries} times with {how}"
            samples = map(Sample.of, [loop.first, *loop.retries])
            yield RULE.finding((loop.first.key, loop.inputs), message, samples, tool=tool, calls=loop.tries)

    def _recent_in(self, call: ToolUse) -> deque[Loop]:
        key = call.place.path, call.thread
        recent = self._recent.setdefault(key, deque(maxlen=REMEMBERED_CALLS))
        self._recent.move_to_end(key)
        if len(self._recent) > REMEMBERED_THREADS:
            self._recent.popitem(last=False)
        return recent

    def _retry(self, loop: Loop, call: ToolUse, inputs: dict[str, str]) -> None:
        loop.tries += 1
        loop.varied = loop.varied or inputs != loop.inputs
        if loop.tries <= SAMPLES_KEPT:
            loop.retries.append(call)
        if loop.tries == TRIES:
            self._loops.append(loop)


def _is_polling(call: ToolUse, answer: ResultKind) -> bool:
    """Return whether repeats are a wait. A command's exit status may mean "not yet", but a tool's failure does not."""
    kind = kind_of(call.tool)
    if kind is ToolKind.SHELL:
        return bool(POLLING.search(str(inputs_of(call))))
    return kind is ToolKind.WAIT or (answer is not ResultKind.FAILED and bool(POLLING.search(words_of(call.tool))))


def _without_timings(result: str) -> str:
    return re.sub(r"[\d.]+ ?m?s\b|\d\d:\d\d:[\d.]+|\b[0-9a-f-]{8,}\b", "", f"{result[:500]}\n{result[-500:]}")


def _respelled(inputs: dict[str, str], others: dict[str, str]) -> bool:
    return all(
        _alike(*_differing_words(value, others[name])) for name, value in inputs.items() if value != others[name]
    )


def _differing_words(one: str, other: str) -> tuple[str, str]:
    """Return two inputs without the words that they share, as a long directory makes any two paths look alike."""
    ones, others = re.split(r"[\s/]+", one), re.split(r"[\s/]+", other)
    shared = {*ones} & {*others}
    return "".join(word for word in ones if word not in shared), "".join(word for word in others if word not in shared)


def _alike(one: str, other: str) -> bool:
    """Return whether two words differ only in case, separators or a letter or two.

    Different numbers are never alike.
    """
    one, other = (re.sub(r"[\W_]", "", text).lower() for text in (one, other))
    if one == other:
        return True
    if len(one) > 80 or abs(len(one) - len(other)) > 3 or re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return False
    return SequenceMatcher(None, one, other).ratio() >= ALIKE
