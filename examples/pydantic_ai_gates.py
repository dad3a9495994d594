"""interlock's gates in the hooks of another framework, Pydantic AI. It edits the repository in which it is run.

pip install "pydantic-ai-slim[anthropic]"
python examples/pydantic_ai_gates.py anthropic:claude-sonnet-4-6 "Make the failing test pass."
"""

import sys
import uuid
from pathlib import Path

from pydantic_ai import Agent, ModelRetry
from pydantic_ai.capabilities import Hooks

import interlock

session = interlock.Session(Path.cwd(), str(uuid.uuid4()))
hooks = Hooks()


def inside(path: str) -> Path:
    target = Path(path).resolve()
    if not target.is_relative_to(Path.cwd()) or ".git" in target.parts:
        raise ModelRetry(f"{path} is not one of the project's files.")
    return target


def read_file(path: str) -> str:
    """Read a file."""
    return inside(path).read_text()


def write_file(path: str, content: str) -> str:
    """Create or replace a file."""
    inside(path).write_text(content)
    return "Written."


@hooks.on.tool_execute(tools=["write_file"])
async def write_gate(context, *, call, tool_def, args, handler):
    before = interlock.before_write(session, {args["path"]: args["content"]})
    if not before.allowed:
        return before.message
    result = await handler(args)
    after = interlock.after_write(session, [args["path"]])
    return "\n".join(filter(None, [result, before.message, after.message]))


def stop_gate(answer: str) -> str:
    decision = interlock.end_turn(session)
    if not decision.allowed:
        raise ModelRetry(decision.message)
    return f"{answer}\n{decision.notice}".strip()


def main() -> None:
    model, task = sys.argv[1:]
    tools = [read_file, write_file]
    agent = Agent(model, instructions=interlock.contract(), tools=tools, capabilities=[hooks], retries=3)
    agent.output_validator(stop_gate)
    interlock.start_turn(session)
    print(agent.run_sync(task).output)


if __name__ == "__main__":
    main()
