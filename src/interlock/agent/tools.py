"""Tools from typed functions."""

import inspect
import json
import re
from collections.abc import Callable
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema

from interlock.agent.messages import Json
from interlock.model.errors import InterlockError


class ToolError(Exception):
    """What a tool raises when it fails. The model reads the message.

    If `retryable`, the call is tried again before the model hears of it, so it must be safe to repeat.
    If `fatal`, the run ends: the model can do nothing about a wrong token.
    """

    def __init__(self, message: str, *, retryable: bool = False, fatal: bool = False) -> None:
        super().__init__(message)
        self.retryable = retryable
        self.fatal = fatal


class Tool:
    """A function as the model sees it: its name, its docstring, and a schema from its annotations.

    A tool that is not `configured` is not offered. A plain function may stand wherever a `Tool` is asked for.
    """

    def __init__(self, function: Callable[..., Any], *, name: str | None = None, configured: bool = True) -> None:
        self.function = function
        self.name: str = name or str(getattr(function, "__name__", ""))
        self.configured = configured
        if not re.fullmatch(r"[\w-]{1,64}", self.name, re.ASCII):
            raise InterlockError(f"`{self.name}` cannot name a tool", "Give it one with Tool(function, name=...).")
        if inspect.iscoroutinefunction(function):
            raise InterlockError(f"the tool `{self.name}` is async", "Wrap it in a function that calls asyncio.run.")
        self._parameters = _parameters(self.name, function)
        self.parameters = [field.alias for field in self._parameters.model_fields.values()]
        self.definition = definition(self.name, inspect.getdoc(function) or "", self._parameters)

    def bind(self, arguments: Json) -> Json:
        """Return the arguments as the function takes them. Raises `ValidationError`."""
        parsed = self._parameters.model_validate_json(json.dumps(arguments))
        return {str(field.alias): getattr(parsed, name) for name, field in self._parameters.model_fields.items()}


def definition(name: str, description: str, parameters: type[BaseModel]) -> Json:
    schema = parameters.model_json_schema(schema_generator=_Untitled)
    schema.pop("title", None)
    return {"name": name, "description": description, "parameters": schema}


def explain(error: ValidationError) -> str:
    """Describe each validation problem with its place, and without pydantic's links."""
    problems = [(".".join(map(str, problem["loc"])), problem["msg"]) for problem in error.errors()]
    return "; ".join(f"{place}: {message}" if place else message for place, message in problems)


def _parameters(tool: str, function: Callable[..., Any]) -> type[BaseModel]:
    hints = get_type_hints(function, include_extras=True)
    fields: Json = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if name not in hints or parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise InterlockError(f"the tool `{tool}` cannot take `{parameter}`", "Use named parameters with types.")
        default = ... if parameter.default is parameter.empty else parameter.default
        # The alias lets a parameter have a name that pydantic keeps for itself, such as `json` or `schema`.
        fields[f"field_{name}"] = (hints[name], Field(default, alias=name))
    return create_model(tool, __config__=ConfigDict(extra="forbid"), **fields)


class _Untitled(GenerateJsonSchema):
    """Makes schemas without titles, which only repeat a field's name and are paid for on every turn."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False
