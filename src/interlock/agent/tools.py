"""Tools from typed functions and from JSON schemas."""

import copy
import inspect
import json
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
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


class InvalidArgumentsError(Exception):
    """The arguments of a call do not fit its tool."""


class Tool:
    """A function as the model sees it: its name, its docstring, and a schema from its annotations. It may be async.

    With a JSON `schema`, that describes and validates the arguments instead, and the function gets them by name.
    A tool that is not `configured` is not offered. A plain function may stand wherever a `Tool` is asked for.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        name: str | None = None,
        description: str | None = None,
        schema: Json | None = None,
        configured: bool = True,
    ) -> None:
        self.function = function
        self.name: str = name or str(getattr(function, "__name__", ""))
        self.configured = configured
        if not re.fullmatch(r"[\w-]{1,64}", self.name, re.ASCII):
            raise InterlockError(f"`{self.name}` cannot name a tool", "Give it one with Tool(function, name=...).")
        description = (inspect.getdoc(function) or "") if description is None else description
        self.bind: Callable[[Json], Json]
        """Returns the arguments as the function takes them, with their defaults. Raises `InvalidArgumentsError`."""
        if schema is None:
            model = _parameters(self.name, function)
            self.bind, self.definition = partial(_bind_by_model, model), definition(self.name, description, model)
        else:
            self.bind = _binder_by_schema(self.name, schema)
            self.definition = {"name": self.name, "description": description, "parameters": schema}
        self.parameters = list(self.definition["parameters"].get("properties", ()))


def _bind_by_model(model: type[BaseModel], arguments: Json) -> Json:
    try:
        parsed = model.model_validate_json(json.dumps(arguments))
    except ValidationError as error:
        raise InvalidArgumentsError(explain(error)) from error
    return {str(field.alias): getattr(parsed, name) for name, field in model.model_fields.items()}


def _binder_by_schema(tool: str, schema: Json) -> Callable[[Json], Json]:
    import jsonschema
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    kind = jsonschema.validators.validator_for(schema)
    try:
        kind.check_schema(schema)
    except jsonschema.SchemaError as error:
        raise InterlockError(f"the schema of the tool `{tool}` is not valid: {error.message}") from error
    if schema.get("type") != "object":
        raise InterlockError(f"the schema of the tool `{tool}` is not that of an object", 'Give it "type": "object".')
    validator = kind(schema, registry=Registry())  # an empty one, so that no `$ref` is fetched
    properties = {name: each for name, each in schema.get("properties", {}).items() if isinstance(each, dict)}
    defaults = {name: each["default"] for name, each in properties.items() if each.get("default") is not None}

    def bind(arguments: Json) -> Json:
        try:
            problems = [(error.absolute_path, error.message) for error in validator.iter_errors(arguments)]
        except Unresolvable as error:
            raise InvalidArgumentsError(f"They cannot be checked, since the schema lacks {error.ref}.") from error
        if problems:
            raise InvalidArgumentsError(_listed(problems))
        return copy.deepcopy(defaults) | arguments

    return bind


def definition(name: str, description: str, parameters: type[BaseModel]) -> Json:
    schema = parameters.model_json_schema(schema_generator=_Untitled)
    schema.pop("title", None)
    return {"name": name, "description": description, "parameters": schema}


def explain(error: ValidationError) -> str:
    """Describe each validation problem with its place, and without pydantic's links."""
    return _listed((problem["loc"], problem["msg"]) for problem in error.errors())


def _listed(problems: Iterable[tuple[Sequence[object], str]]) -> str:
    return "; ".join(f"{'.'.join(map(str, place))}: {message}" if place else message for place, message in problems)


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
