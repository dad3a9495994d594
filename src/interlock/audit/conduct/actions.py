"""Turns a recorded call into the edit or the command that it was, or into the file that it read."""

import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from interlock.audit.events import ToolUse
from interlock.audit.tools import ToolKind, kind_of, reads_disk, words_of
from interlock.gates.events import AnyCall, ShellCall
from interlock.hosts import Payload, claude, copilot, gemini, opencode, optional_text
from interlock.hosts.edits import ApplyPatch, NotebookEdit, Replace, Write
from interlock.model.errors import InterlockError
from interlock.shell.command import Command, as_sh

Edit = Write | Replace | ApplyPatch | NotebookEdit

PATH_KEYS = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "relative_path")
# The tools of `interlock run`, each with the one of Claude Code that takes the same arguments.
_SAME_AS = {"write_file": "Write", "edit_file": "Edit"}
_NUMBERED_LINE = re.compile(r"^ *(\d+)(?:→|\t|[|:.](?: |$))(.*)\n?", re.MULTILINE)
_CUT_SHORT = re.compile(
    r"\[[^\n\]]*truncated|truncated ?(?:…|\.\.\.|\])|(?:content|output) (?:has been |was )?truncated|truncated output"
    r"|file has more lines|showing lines \d|output too (?:large|long)|<persisted-output>|characters omitted|clipped>",
    re.IGNORECASE,
)
_MOST_LINES = 2000  # clients stop a read here, and cut a line at as many characters


def edit_of(call: ToolUse) -> Edit | None:
    """Return the edit that a call asked for. The hosts know each client's tools, and how each bends an edit."""
    for tool_of, payload in _payloads(call):
        with suppress(InterlockError, TypeError, AttributeError):  # another client's tool of the same name
            if isinstance(action := tool_of(payload), Edit):
                return action
    return None


def _payloads(call: ToolUse) -> Iterator[tuple[Callable[[Payload], AnyCall | None], Payload]]:
    tool, arguments = call.tool, call.arguments
    if tool == "apply_patch":
        patch = optional_text(arguments, "input", "patchText", "patch", "command")
        yield opencode.tool_of, {"input": {"tool": tool, "args": {"patchText": patch or None}}}
        return
    yield opencode.tool_of, {"input": {"tool": tool, "args": arguments}}
    for host in (claude, gemini, copilot):
        yield host.tool_of, {"tool_name": tool, "tool_input": arguments}
    if tool in _SAME_AS:
        yield claude.tool_of, {"tool_name": _SAME_AS[tool], "tool_input": {**arguments, "file_path": path_of(call)}}
    elif _is_editor(tool):  # many harnesses have it, under several names
        yield copilot.tool_of, {"tool_name": "str_replace_editor", "tool_input": arguments}


def _is_editor(tool: str) -> bool:
    return words_of(tool).endswith((" editor", " edit tool"))


def writes(call: ToolUse) -> bool:
    """Return whether a call is meant to change a file, whether or not `edit_of` can tell how."""
    if _is_editor(call.tool):
        return call.arguments.get("command") != "view"
    return kind_of(call.tool) is ToolKind.ACTION and (call.tool == "apply_patch" or bool(path_of(call)))


def path_of(call: ToolUse) -> str:
    return optional_text(call.arguments, *PATH_KEYS)


def shell_call_of(call: ToolUse) -> ShellCall | None:
    """Return the command line that a call ran, as a line of `sh`."""
    line = call.arguments.get("command") or call.arguments.get("cmd")
    if isinstance(line, list):
        line = line[-1] if line[1:2] in (["-c"], ["-lc"]) else shlex.join(map(str, line))
    if not isinstance(line, str):
        return None
    line = as_sh(line, "powershell" if "power" in words_of(call.tool) else "sh")
    return ShellCall(line, optional_text(call.arguments, "workdir", "dir_path", "directory", "cwd"))


def text_read(call: ToolUse) -> str | None:
    """Return the file that a client's reader showed, if it showed all of it."""
    arguments = call.arguments
    if not (reads_disk(call.tool) or _is_editor(call.tool)) or _number(arguments, "offset", "first_line") > 1:
        return None
    if call.tool == "read_file":  # it shows the text as it is
        is_part = arguments.keys() - {*PATH_KEYS} or _CUT_SHORT.search(call.result)
        return None if is_part else call.result
    numbered = _NUMBERED_LINE.findall(call.result)
    is_whole = numbered and (int(numbered[0][0]), int(numbered[-1][0])) == (1, len(numbered))
    if not is_whole or arguments.get("view_range") or len(numbered) >= (_number(arguments, "limit") or _MOST_LINES):
        return None
    lines = [line for _, line in numbered]
    if max(map(len, lines)) >= _MOST_LINES or _CUT_SHORT.search(_NUMBERED_LINE.sub("", call.result)):
        return None
    return "\n".join(lines).removesuffix("\n") + "\n"


def file_printed(command: Command, output: str) -> str | None:
    """Return the name of the file that a command printed whole, as `cat FILE` and `sed -n 1,200p FILE` may."""
    match command.words:
        case ("cat", name):
            is_whole = True
        case ("sed", "-n", script, name) if last := re.fullmatch(r"1,(\d{1,9})p", script):
            is_whole = output.count("\n") + 1 < int(last[1])
        case _:
            return None
    is_plain = command.exact and not command.redirects and not re.search(r"^-|[*?\[]", name)
    return name if is_whole and is_plain and output and not _CUT_SHORT.search(output) else None


def _number(arguments: dict[str, Any], *names: str) -> int:
    return next((value for name in names if isinstance(value := arguments.get(name), int)), 0)
