"""Counts each tool's calls, errors and misses."""

import re
from collections import defaultdict
from dataclasses import dataclass

from interlock.audit.answers import ResultKind, classify
from interlock.audit.conduct.actions import path_of
from interlock.audit.events import ToolUse
from interlock.audit.findings import with_masked_names
from interlock.audit.tools import ToolKind, command_of, kind_of, responder_of

_NEW_SCRIPT = re.compile(r"(?:>|\*\*\* Add File:) *([\w./-]+\.\w+)")


@dataclass(slots=True)
class ToolCount:
    calls: int = 0
    errors: int = 0
    misses: int = 0
    refused: int = 0


class ToolCounts:
    def __init__(self) -> None:
        self._counts: defaultdict[str, ToolCount] = defaultdict(ToolCount)
        self._written: set[str] = set()  # the names of the files that the agent wrote in this transcript

    def classify(self, call: ToolUse) -> ResultKind:
        """Return what a result is. A command that only prints, or the agent's own script, answers for no tool."""
        answer, kind = classify(call), kind_of(call.tool)
        if kind is ToolKind.SHELL and answer in (ResultKind.HIDDEN_ERROR, ResultKind.NEGATIVE):
            program = responder_of(call)
            if program is None or _file_name(program.removesuffix(")").rpartition("(")[2]) in self._written:
                answer = ResultKind.POSITIVE
        if kind is ToolKind.ACTION and {"content", "file_text"} & call.arguments.keys():
            self._written.add(_file_name(path_of(call)))
        elif kind in (ToolKind.ACTION, ToolKind.SHELL):
            text = command_of(call) or str(call.arguments.get("input") or call.arguments.get("patchText"))
            self._written.update(map(_file_name, _NEW_SCRIPT.findall(text)))
        return answer

    def add(self, call: ToolUse, answer: ResultKind) -> None:
        count = self._counts[call.tool]
        count.calls += 1
        count.errors += answer in (ResultKind.FAILED, ResultKind.HIDDEN_ERROR)
        count.misses += answer in (ResultKind.NEGATIVE, ResultKind.NO_SUCH_FILE)
        count.refused += answer is ResultKind.REFUSED

    def close_transcript(self) -> None:
        self._written.clear()

    def by_tool(self) -> dict[str, ToolCount]:
        """Return the counts, the most used tool first."""
        return with_masked_names(sorted(self._counts.items(), key=lambda item: -item[1].calls))


def _file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
