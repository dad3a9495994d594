"""The tools and replies of Copilot in VS Code. Built from its source, and not run against the editor.

It is wired as Copilot is, so `copilot.py` reads its events.
"""

import json
import re

from interlock.gates.decision import Decision
from interlock.gates.events import AnyCall, HookEvent, OpaqueCall, ShellCall
from interlock.hosts import Json, Payload, claude, malformed, native_dialect, optional_text, text, typed_call
from interlock.hosts.edits import ApplyPatch, Habit, Replace, Several, UnpredictedEdit, Write

_SHELLS = ("run_in_terminal", "send_to_terminal", "create_and_run_task")
_REPLACERS = ("replace_string_in_file", "multi_replace_string_in_file")
_UNPREDICTED = ("insert_edit_into_file", "edit_notebook_file")
# They read, keep the editor's own records, or wait for the user.
_HARMLESS = (
    *("read_file", "view_image", "list_dir", "file_search", "grep_search", "semantic_search", "test_search"),
    *("search_workspace_symbols", "read_project_structure", "get_errors", "get_changed_files", "get_vscode_api"),
    *("copilot_getNotebookSummary", "read_notebook_cell_output", "terminal_selection", "terminal_last_command"),
    *("fetch_webpage", "github_repo", "github_text_search", "tool_search", "search_subagent", "explore_subagent"),
    *("manage_todo_list", "memory", "create_directory", "testFailure", "switch_agent"),
    *("vscode_askQuestions", "vscode_reviewPlan", "vscode_get_confirmation", "vscode_get_terminal_confirmation"),
)
_TOOLS = frozenset((*_SHELLS, *_REPLACERS, *_UNPREDICTED, *_HARMLESS, "create_file", "runSubagent"))
_QUOTED = r"'[^']*'|\"[^\"]*\"|\\."
_HABITS: tuple[Habit, ...] = ("loose-spacing",)


def has_tool(payload: Payload) -> bool:
    """Return whether a payload calls one of the editor's tools. The command line has an `apply_patch` too."""
    name, arguments = optional_text(payload, "tool_name"), payload.get("tool_input")
    return name in _TOOLS or (name == "apply_patch" and isinstance(arguments, dict))


def tool_of(payload: Payload) -> AnyCall | None:
    name, arguments = text(payload, "tool_name"), payload.get("tool_input")
    if name in _HARMLESS:
        return None
    if not isinstance(arguments, dict):
        raise malformed("its `tool_input` is not an object")
    if name == "run_in_terminal":
        is_its_own = arguments.get("isBackground") or arguments.get("mode") == "async"  # it gets a new terminal
        return ShellCall(text(arguments, "command"), dialect=native_dialect(), keeps_folder=not is_its_own)
    if name == "send_to_terminal":
        return typed_call(text(arguments, "command"), native_dialect())
    if name == "create_and_run_task":
        return _task_call(arguments.get("task", {}), optional_text(arguments, "workspaceFolder"))
    if name in _REPLACERS:
        return _replacements(arguments.get("replacements", [arguments]))
    if name == "apply_patch":
        return ApplyPatch(text(arguments, "input"), adds_at_anchor=True)
    if name == "runSubagent":  # its task reaches the prompt hook
        return OpaqueCall(json.dumps(arguments), optional_text(arguments, "prompt"))
    path = text(arguments, "filePath")
    return UnpredictedEdit(path) if name in _UNPREDICTED else Write(path, optional_text(arguments, "content"))


def _task_call(task: Payload, folder: str) -> ShellCall:
    """Return the line that the editor builds for a shell task. It quotes an argument only if it has a bare space."""
    words = [text(task, "command"), *(task.get("args") or ())]
    command, *arguments = (word.replace("${workspaceFolder}", folder or ".") for word in words)
    quoted = (f"'{word}'" if " " in re.sub(_QUOTED, "", word) else word for word in arguments)
    return ShellCall(" ".join([command, *quoted]), folder, native_dialect())


def _replacements(replacements: list[Payload]) -> Several:
    steps: dict[str, list[tuple[str, str, bool]]] = {}
    for each in replacements:
        steps.setdefault(text(each, "filePath"), []).append((text(each, "oldString"), text(each, "newString"), False))
    return Several(tuple(Replace(path, tuple(edits), _HABITS) for path, edits in steps.items()))


def reply(event: HookEvent, decision: Decision) -> Json:
    """Return Claude Code's reply, but for a stop, whose block it reads only from `hookSpecificOutput`."""
    if event.kind != "stop" or decision.allowed:
        return claude.reply(event, decision)
    return {"hookSpecificOutput": {"hookEventName": event.name, "decision": "block", "reason": decision.message}}
