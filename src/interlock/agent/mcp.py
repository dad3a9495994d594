"""The tools of an MCP server, as tools of the loop."""

from collections.abc import Callable
from contextlib import AsyncExitStack, ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any

from anyio.from_thread import start_blocking_portal

from interlock.agent.messages import Json
from interlock.agent.tools import Tool, ToolError

if TYPE_CHECKING:
    from mcp import Client


class McpTools:
    """Connects to a server for the length of a `with` or an `async with`, and gives its tools.

    `server` is whatever `mcp.Client` takes: a URL, `StdioServerParameters`, or a server in this process.
    `prefix` goes before each name, to keep two servers apart. A call fails after `timeout` seconds.
    """

    def __init__(self, server: Any, *, prefix: str = "", timeout: float = 300) -> None:
        self._server, self._prefix, self._timeout = server, prefix, timeout
        self._exits, self._async_exits = ExitStack(), AsyncExitStack()

    def __enter__(self) -> list[Tool]:
        with ExitStack() as exits:
            portal = exits.enter_context(start_blocking_portal())
            client = exits.enter_context(portal.wrap_async_context_manager(self._client()))
            tools: list[Tool] = portal.call(self._tools, client, portal.call)
            self._exits = exits.pop_all()
        return tools

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    async def __aenter__(self) -> list[Tool]:
        async with AsyncExitStack() as exits:
            tools = await self._tools(await exits.enter_async_context(self._client()), lambda call: call())
            self._async_exits = exits.pop_all()
        return tools

    async def __aexit__(self, *_: object) -> None:
        await self._async_exits.aclose()

    def _client(self) -> "Client":
        from mcp import Client

        return Client(self._server, read_timeout_seconds=self._timeout)

    async def _tools(self, client: "Client", start: Callable[[Callable[[], Any]], Any]) -> list[Tool]:
        """Return every page of the server's list. `start` begins a call on the event loop that the client lives on."""

        def function_for(name: str) -> Callable[..., Any]:
            return lambda **arguments: start(partial(_call, client, name, arguments))

        pages = [await client.list_tools()]
        while pages[-1].next_cursor:
            pages.append(await client.list_tools(cursor=pages[-1].next_cursor))
        return [
            Tool(
                function_for(each.name),
                name=self._prefix + each.name.replace(".", "_"),  # which MCP allows, and the providers do not
                description=each.description or "",
                schema={"additionalProperties": False, **each.input_schema},  # or a server ignores a misspelt name
            )
            for page in pages
            for each in page.tools
        ]


async def _call(client: "Client", name: str, arguments: Json) -> Any:
    result = await client.call_tool(name, arguments)
    text = "\n".join(block.text if block.type == "text" else f"[{block.type} left out]" for block in result.content)
    if result.is_error:
        raise ToolError(text)
    data = result.structured_content
    is_wrapped = isinstance(data, dict) and list(data) == ["result"]  # as a server sends what is not an object
    return text if data is None else data["result"] if is_wrapped else data
