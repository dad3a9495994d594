"""The server, through the SDK's own client and a real process."""

import asyncio
import json

from mcp import Client, StdioServerParameters

from tests.support import BIN

CART = "def total(prices):\n    return sum(prices)\n"
CHECKOUT = "from cart import total\n\ndue = total([1])\n"


def converse(folder, environment, conversation):
    async def connected():
        server = StdioServerParameters(command=str(BIN / "interlock"), args=["mcp"], cwd=folder, env=environment)
        async with Client(server) as client:
            await conversation(client)

    asyncio.run(connected())


async def report_of(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, result
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


def test_answers_follow_the_checkout_and_failures_are_marked(project):
    commit = project.commit({"cart.py": CART, "checkout.py": CHECKOUT})

    async def conversation(client):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["verify_symbol", "find_callers", "check_change"]
        assert all(tool.annotations.read_only_hint for tool in tools)

        found = await report_of(client, "verify_symbol", name="def total")
        assert (found["status"], found["commit"], found["definitions"][0]["path"]) == ("found", commit, "cart.py")
        [caller] = (await report_of(client, "find_callers", name="total"))["callers"]
        assert (caller["path"], caller["line"], caller["kind"]) == ("checkout.py", 3, "resolved")
        assert (await report_of(client, "check_change"))["verdict"] == "pass"

        project.write({"cart.py": CART.replace("total", "totals")})
        missed = await report_of(client, "verify_symbol", name="total")
        assert (missed["status"], missed["near"]) == ("not_found", ["totals"])
        blocked = await report_of(client, "check_change")
        assert (blocked["verdict"], blocked["findings"][-1]["rule"]) == ("block", "api/stale-import")

        project.write({"web.py": "import lib\nclass Request(lib.Base): ...\n"})
        unknown = await report_of(client, "verify_symbol", name="Request.args")
        assert (unknown["status"], "lib.Base" in unknown["gaps"][0]) == ("unknown", True)

        for tool, arguments, said in [
            ("verify_symbol", {"symbol": "total"}, "`symbol`"),
            ("verify_symbol", {"name": "()"}, "no name"),
            ("find_caller", {"name": "total"}, "no tool"),
            ("check_change", {"base": "nowhere"}, "unknown revision"),
        ]:
            failed = await report_of(client, tool, fails=True, **arguments)
            assert (failed["isError"], failed["isRetryable"]) == (True, False)
            assert said in failed["errors"][0]["message"]

        project.write({".git/index": "not an index"})
        assert (await report_of(client, "verify_symbol", fails=True, name="total"))["status"] == "error"

    converse(project.root, project.environment, conversation)


def test_no_tool_is_offered_outside_a_checkout(tmp_path, environment):
    async def conversation(client):
        assert (await client.list_tools()).tools == []
        failed = await report_of(client, "verify_symbol", fails=True, name="total")
        assert "not in a git repository" in failed["errors"][0]["message"]

    converse(tmp_path, environment, conversation)


def test_passing_trouble_is_retryable(project, tmp_path):
    git = tmp_path / "bin" / "git"
    git.parent.mkdir()
    git.write_text("#!/bin/sh\necho 'fatal: unable to fork: Resource temporarily unavailable' >&2\nexit 128\n")
    git.chmod(0o755)

    async def conversation(client):
        assert (await report_of(client, "find_callers", fails=True, name="total"))["isRetryable"]

    converse(project.root, project.environment | {"PATH": str(git.parent)}, conversation)
