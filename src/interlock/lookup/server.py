"""Serves the tools over stdio. A failure is always marked as one, and says whether trying again could help."""

import json
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from interlock.git.repository import Repository
from interlock.lookup.tools import TOOLS, Answer
from interlock.model.errors import InterlockError
from interlock.model.text import did_you_mean
from interlock.model.verdict import Failure
from interlock.model.version import VERSION

_PASSING_TROUBLE = (".lock", "temporarily unavailable", "Too many open files", "Cannot allocate", "Interrupted")
_READS_ONLY = types.ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)


def serve(folder: str) -> None:
    anyio.run(_serve, folder)


def obstacle(folder: str) -> InterlockError | None:
    """Why no tool can work in a folder."""
    try:
        if Repository.at(folder).has_worktree:
            return None
    except InterlockError as error:
        return error
    return InterlockError(f"{folder} has no working tree", "Start the server in a checkout.")


async def _serve(folder: str) -> None:
    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[] if obstacle(folder) else [_listing(name) for name in TOOLS])

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        return _result(await anyio.to_thread.run_sync(_answer, folder, params.name, params.arguments or {}))

    server = Server("interlock", version=VERSION, on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def _listing(name: str) -> types.Tool:
    tool = TOOLS[name]
    schema = tool.arguments.model_json_schema()
    return types.Tool(name=name, description=tool.description, input_schema=schema, annotations=_READS_ONLY)


def _answer(folder: str, name: str, arguments: dict[str, Any]) -> Answer:
    if name not in TOOLS:
        return _failed(f"there is no tool `{name}`", did_you_mean(name, list(TOOLS)))
    tool = TOOLS[name]
    try:
        return tool.run(folder, tool.arguments.model_validate(arguments))
    except ValidationError as error:
        faults = "; ".join(f"`{fault['loc'][0]}`: {fault['msg']}" for fault in error.errors())
        return _failed(f"bad arguments: {faults}", f"{name} takes: {', '.join(tool.arguments.model_fields)}.")
    except InterlockError as error:
        return _failed(error.message, error.hint)
    except Exception as error:  # the SDK would hide its text, and the agent could not tell a crash from a miss
        return _failed(f"interlock crashed: {type(error).__name__}: {error}", "Use another way to find this out.")


def _failed(message: str, hint: str) -> Answer:
    failure = Failure(message, hint)
    return Answer({"version": 1, "status": "error", "errors": [failure.as_json()]}, (failure,))


def _result(answer: Answer) -> types.CallToolResult:
    report = answer.report
    if answer.failures:
        passes = all(any(sign in failure.message for sign in _PASSING_TROUBLE) for failure in answer.failures)
        report = {**report, "isError": True, "isRetryable": passes}
    # A file's name may hold bytes that are not UTF-8, which the protocol cannot carry.
    text = json.dumps(report, separators=(",", ":"), ensure_ascii=False).encode(errors="replace").decode()
    content = types.TextContent(type="text", text=text)
    return types.CallToolResult(content=[content], structured_content=json.loads(text), is_error=bool(answer.failures))
