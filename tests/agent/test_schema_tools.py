"""Tools from a JSON schema, and from a real MCP server."""

import asyncio
import sys

import pytest
from mcp import StdioServerParameters

from interlock.agent import Agent, Budget, McpTools, Model, RequiredStep, Tool
from interlock.model.errors import InterlockError
from tests.agent.server import Turn, call

SCHEMA = {
    "type": "object",
    "properties": {"day": {"type": "string"}, "seats": {"type": "integer", "minimum": 1, "default": 2}},
    "required": ["day"],
}
SERVER = '''
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("shop")

@server.tool()
def verify(email: str) -> bool:
    """Check who it is."""
    if email == "down":
        raise ToolError("It is down.")
    return email == "a"

@server.tool()
def refund(email: str, dollars: int = 5) -> str:
    return f"refunded {dollars}"

server.run()
'''


def test_a_schema_validates_and_fills_in_the_arguments_before_any_hook(run):
    seen = []
    book = Tool(lambda **given: given, name="book", description="Book seats.", schema=SCHEMA)
    script = [Turn(calls=[("book", {"day": "Mon"}), ("book", {"seats": 0})]), "Done."]
    _, server = run(script, tools=[book], before=[lambda call: seen.append(call.arguments)])
    assert seen == [{"day": "Mon", "seats": 2}]
    assert "seats: 0 is less than the minimum of 1; 'day' is a required property" in server.results()[1]
    assert server.requests[0]["tools"][0] == {"name": "book", "description": "Book seats.", "input_schema": SCHEMA}


@pytest.mark.parametrize("schema", [{"type": "objec"}, {"type": "string"}])
def test_a_schema_that_describes_no_arguments_is_refused(schema):
    with pytest.raises(InterlockError, match="the schema of the tool `book`"):
        Tool(dict, name="book", schema=schema)


def test_a_reference_is_never_fetched(run, note, tmp_path):
    (tmp_path / "text.json").write_text("{}")
    schema = {"type": "object", "properties": {"text": {"$ref": (tmp_path / "text.json").as_uri()}}}
    _, server = run([call("note", text="a"), "Done."], tools=[Tool(note, schema=schema)])
    assert (note.taken, "cannot be checked" in server.results()[0]) == ([], True)


@pytest.mark.parametrize("is_async", [True, False])
def test_the_tools_of_an_mcp_server_are_behind_the_same_gates(serve, is_async, capfd):
    calls = [("verify", {"email": each}) for each in ("down", "b", "a")]
    calls += [("refund", {"email": "b"}), ("refund", {"email": "a", "dolars": 1}), ("refund", {"email": "a"})]
    server = serve([Turn(calls=[(f"shop_{name}", arguments) for name, arguments in calls]), "Done."])
    source = McpTools(StdioServerParameters(command=sys.executable, args=["-c", SERVER]), prefix="shop_")

    def agent(tools):
        step = RequiredStep("shop_verify", before="shop_refund", same=["email"])
        return Agent(Model(server.name, base_url=server.url), Budget(1), tools=tools, required=[step])

    async def main():
        async with source as tools:
            await agent(tools).arun("Go.")

    if is_async:
        asyncio.run(main())
    else:
        with source as tools:
            agent(tools).run("Go.")
    expected = ("It is down.", "false", "true", "must succeed", "'dolars' was unexpected", "refunded 5")
    assert [text in result for text, result in zip(expected, server.results(), strict=True)] == [True] * 6
    assert server.requests[0]["tools"][0]["description"] == "Check who it is."
