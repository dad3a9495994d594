"""A guarded agent loop: the model judges, and code guarantees."""

import pydantic  # noqa: F401  # first, so that a missing extra is known by a module that only this extra has

from interlock.agent.budget import Budget
from interlock.agent.hooks import CommandHook
from interlock.agent.loop import Agent, Conversation
from interlock.agent.mcp import McpTools
from interlock.agent.messages import ToolCall, ToolResult
from interlock.agent.model import Model
from interlock.agent.outcome import Outcome
from interlock.agent.steps import RequiredStep
from interlock.agent.tools import Tool, ToolError
from interlock.trace.prices import FREE, Price

__all__ = [
    "FREE",
    "Agent",
    "Budget",
    "CommandHook",
    "Conversation",
    "McpTools",
    "Model",
    "Outcome",
    "Price",
    "RequiredStep",
    "Tool",
    "ToolCall",
    "ToolError",
    "ToolResult",
]
