"""Keeps the tool output that the model is not shown, so that it can fetch it."""

import re
from dataclasses import replace

from interlock.agent.messages import ToolResult
from interlock.agent.tools import ToolError

HEAD = 14_000
TAIL = 6_000  # a test run ends with its summary, and a hook's note comes last


class Outputs:
    """Long results are cut, since every later turn pays to read them again. Old ones go when the window fills."""

    def __init__(self) -> None:
        self._texts: dict[int, str] = {}
        self._numbers: dict[str, int] = {}
        self._last = 0

    def cut(self, result: ToolResult) -> ToolResult:
        text = ToolResult(result.content).text
        if len(text) <= HEAD + TAIL:
            return result
        note = f"[{len(text) - HEAD - TAIL} characters cut. Read on with {self.keep(text, HEAD)}.]"
        return replace(result, content=f"{text[:HEAD]}\n{note}\n{text[-TAIL:]}")

    def keep(self, text: str, offset: int = 0) -> str:
        """Keep a text, and return the call that reads it from this offset."""
        if text not in self._numbers:
            self._last += 1
            self._numbers[text], self._texts[self._last] = self._last, text
        return _fetch(self._numbers[text], offset)

    def skip_those_in(self, text: str) -> None:
        """Never give out a number that a text from an earlier process names, or it would fetch something else."""
        self._last = max([self._last, *map(int, re.findall(r"read_output\(output=(\d{1,9})", text))])

    def read_output(self, output: int, offset: int = 0) -> str:
        """Read a result that was cut or left out. Its note gives the arguments."""
        if output not in self._texts:
            is_lost = 1 <= output <= self._last
            raise ToolError(
                f"Output {output} was not kept when the run stopped."
                if is_lost
                else f"No result was cut as output {output}."
            )
        text, end = self._texts[output], offset + HEAD
        if not 0 <= offset < len(text):
            raise ToolError(f"Output {output} has {len(text)} characters.")
        return text[offset:end] + (f"\n[Read on with {_fetch(output, end)}.]" if end < len(text) else "")


def _fetch(output: int, offset: int) -> str:
    return f"read_output(output={output}, offset={offset})"
