"""The MCP server and its three tools. A failure is always marked as one, and says whether trying again could help."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from interlock.gates.check import check
from interlock.git.repository import Repository
from interlock.lookup.callers import find_callers
from interlock.lookup.result import DEFAULT_LIMIT, Lookup
from interlock.lookup.search import find_symbol
from interlock.model.errors import InterlockError
from interlock.model.text import did_you_mean
from interlock.model.verdict import Failure
from interlock.model.version import VERSION

_MOST_PLACES = 500

_TRANSIENT_ERRORS = (".lock", "temporarily unavailable", "Too many open files", "Cannot allocate", "Interrupted")
_READS_ONLY = types.ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)


class StrictArguments(BaseModel):
    """Arguments that refuse an unknown key: to ignore it would answer another question than the one asked."""

    model_config = ConfigDict(extra="forbid")


class NameArguments(StrictArguments):
    name: str = Field(description="As you would write it: `total`, `Cart.total`, `def total`, `class Cart(Base)`.")
    limit: int = Field(DEFAULT_LIMIT, ge=1, le=_MOST_PLACES, description="The most places in each list.")


class ChangeArguments(StrictArguments):
    staged: bool = Field(False, description="Judge the index, not the working tree.")
    base: str | None = Field(None, description="Judge all since the merge base with this revision.")


@dataclass(frozen=True)
class ToolAnswer:
    report: dict[str, Any]
    failures: tuple[Failure, ...] = ()
    """Why there is no answer. A miss and a block are answers."""


@dataclass(frozen=True)
class McpTool:
    description: str
    arguments: type[StrictArguments]
    run: Callable[[str, Any], ToolAnswer]


def _looked_up(lookup: Lookup) -> ToolAnswer:
    return ToolAnswer(lookup.as_json(), lookup.errors if lookup.status == "error" else ())


def _check_change(directory: str, arguments: ChangeArguments) -> ToolAnswer:
    verdict = check(directory, staged=arguments.staged, base=arguments.base)
    return ToolAnswer(verdict.as_json(), verdict.errors if verdict.outcome == "error" else ())


TOOLS = {
    "verify_symbol": McpTool(
        "Find where a function, class, method or variable is defined and used, in this checkout as it is now. Use it "
        "before you call or write something that may exist. `not_found` follows a complete search and offers near "
        "names; `unknown` means that it may come from something in `gaps`, such as a library's base class; `error` "
        "says nothing of whether the name exists. Resolves uses in Python, JavaScript, TypeScript, Go, Rust and "
        "Java; in other languages it lists them as text.",
        NameArguments,
        lambda directory, given: _looked_up(find_symbol(directory, given.name, given.limit)),
    ),
    "find_callers": McpTool(
        "List the calls of a function, method or class, also under aliases. Use it before you change a signature. A "
        "`resolved` caller leads to the definition; a `by-name-only` one may be a namesake, so read it. With "
        "`gaps`, the list may be incomplete, and an empty one does not mean unused.",
        NameArguments,
        lambda directory, given: _looked_up(find_callers(directory, given.name, given.limit)),
    ),
    "check_change": McpTool(
        "Judge the uncommitted work by this repository's rules: callers left behind, tests lost, secrets. Use it "
        "before you finish. Each finding has its place and its fix. It runs none of the project's code.",
        ChangeArguments,
        _check_change,
    ),
}


def serve(directory: str) -> None:
    """Serve the tools over stdio until the client leaves."""
    anyio.run(_serve, directory)


def why_unavailable(directory: str) -> InterlockError | None:
    """Return why no tool can work in a directory, or None."""
    try:
        if Repository.at(directory).has_worktree:
            return None
    except InterlockError as error:
        return error
    return InterlockError(f"{directory} has no working tree", "Start the server in a checkout.")


async def _serve(directory: str) -> None:
    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[] if why_unavailable(directory) else [_listing(name) for name in TOOLS])

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        return _result(await anyio.to_thread.run_sync(_answer, directory, params.name, params.arguments or {}))

    server = Server("interlock", version=VERSION, on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def _listing(name: str) -> types.Tool:
    tool = TOOLS[name]
    schema = tool.arguments.model_json_schema()
    return types.Tool(name=name, description=tool.description, input_schema=schema, annotations=_READS_ONLY)


def _answer(directory: str, name: str, arguments: dict[str, Any]) -> ToolAnswer:
    if name not in TOOLS:
        return _failed(f"there is no tool `{name}`", did_you_mean(name, list(TOOLS)))
    tool = TOOLS[name]
    try:
        return tool.run(directory, tool.arguments.model_validate(arguments))
    except ValidationError as error:
        faults = "; ".join(f"`{fault['loc'][0]}`: {fault['msg']}" for fault in error.errors())
        return _failed(f"bad arguments: {faults}", f"{name} takes: {', '.join(tool.arguments.model_fields)}.")
    except InterlockError as error:
        return _failed(error.message, error.hint)
    except Exception as error:  # the SDK would hide its text, and the agent could not tell a crash from a miss
        return _failed(f"interlock crashed: {type(error).__name__}: {error}", "Use another way to find this out.")


def _failed(message: str, hint: str) -> ToolAnswer:
    failure = Failure(message, hint)
    return ToolAnswer({"version": 1, "status": "error", "errors": [failure.as_json()]}, (failure,))


def _result(answer: ToolAnswer) -> types.CallToolResult:
    report = answer.report
    if answer.failures:
        passes = all(any(sign in failure.message for sign in _TRANSIENT_ERRORS) for failure in answer.failures)
        report = {**report, "isError": True, "isRetryable": passes}
    # A file's name may hold bytes that are not UTF-8, which the protocol cannot carry.
    text = json.dumps(report, separators=(",", ":"), ensure_ascii=False).encode(errors="replace").decode()
    content = types.TextContent(type="text", text=text)
    return types.CallToolResult(content=[content], structured_content=json.loads(text), is_error=bool(answer.failures))
