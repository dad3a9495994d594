"""A 401, a traceback or "not configured", returned as a success."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from interlock.audit.answers import ResultKind
from interlock.audit.events import ToolUse
from interlock.audit.findings import AuditFinding, AuditRule, Examples
from interlock.audit.tools import responder_of
from interlock.model.text import plural

RULE = AuditRule(
    "audit/hidden-error",
    "block",
    fix="Mend the fault, and make the tool return it as an error (`isError`, or an exit status other than 0).",
    why="Nothing retries or stops on a success, and the model may read the error as an answer.",
)


class HiddenError:
    def __init__(self) -> None:
        self._calls: Counter[str] = Counter()
        self._hidden: defaultdict[str, Examples] = defaultdict(Examples)

    def see(self, call: ToolUse, answer: ResultKind) -> None:
        if tool := responder_of(call):
            self._calls[tool] += 1
            if answer is ResultKind.HIDDEN_ERROR:
                self._hidden[tool].add(call)

    def findings(self) -> Iterator[AuditFinding]:
        for tool, hidden in self._hidden.items():
            calls = self._calls[tool]
            message = f"`{tool}` returned an error as a success in {hidden.count} of {plural(calls, 'call')}"
            yield RULE.finding(tool, message, hidden.samples, tool=tool, calls=calls, hidden_errors=hidden.count)
