"""Long results are cut, since every later turn pays to read them again. The model can fetch the rest."""

from dataclasses import replace

from interlock.agent.messages import ToolResult
from interlock.agent.tools import ToolError

HEAD = 14_000
TAIL = 6_000  # a test run ends with its summary, and a hook's note comes last


class Outputs:
    def __init__(self) -> None:
        self._whole: list[str] = []

    def cut(self, result: ToolResult) -> ToolResult:
        text = ToolResult(result.content).text
        if len(text) <= HEAD + TAIL:
            return result
        self._whole.append(text)
        note = f"[{len(text) - HEAD - TAIL} characters cut. Read on with {_fetch(len(self._whole), HEAD)}.]"
        return replace(result, content=f"{text[:HEAD]}\n{note}\n{text[-TAIL:]}")

    def read_output(self, output: int, offset: int = 0) -> str:
        """Read more of a result that was cut. Its note gives the arguments."""
        if not 1 <= output <= len(self._whole):
            raise ToolError(f"No result was cut as output {output}.")
        text, end = self._whole[output - 1], offset + HEAD
        if not 0 <= offset < len(text):
            raise ToolError(f"Output {output} has {len(text)} characters.")
        return text[offset:end] + (f"\n[Read on with {_fetch(output, end)}.]" if end < len(text) else "")


def _fetch(output: int, offset: int) -> str:
    return f"read_output(output={output}, offset={offset})"
