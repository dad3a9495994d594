"""What a route's handler requires of a request and puts in its answer, where its code plainly shows it."""

import re
from collections.abc import Iterable

from interlock.codebase.bindings import Bound, parameters_of
from interlock.codebase.expressions import Expression, calls_in
from interlock.codebase.routes.operation import Fields, Payloads
from interlock.languages.nodes import field_text, parts

DEEPEST_FIELD = 4
_SCALARS = ("str", "int", "float", "bool", "UUID", "date", "datetime", "Decimal", "EmailStr")
_MODEL_BASES = ("BaseModel", "SQLModel", "TypedDict")
_RESHAPES = (
    r"alias_generator\s*=\s*(?!to_camel\b)|extra\b|computed_field|model_serializer|model_validator|root_validator"
)
_JSON_RESPONSES = ("jsonify", "JsonResponse", "JSONResponse", "ORJSONResponse", "Response")
_ERROR_STATUS = r"(?:status\w*[(=]|, )\s*[45]\d\d\s*\)|,\s*[45]\d\d$|HTTP_[45]\d\d"


def payloads_of(handler: Expression | None, route: Expression, *, is_fastapi: bool = False) -> Payloads:
    """`route` is the call or the decorator that declares the route."""
    function = handler.origin if handler else None
    if function is None or function.kind != "function" or function.language == "go":
        return Payloads()
    if not is_fastapi:
        return Payloads(response=_answered(function))
    annotation = route.entries.get("response_model") or function.field("return_type")
    model = annotation.as_type() if annotation else None
    is_plain = annotation is None or re.match(r"(?:list\[)?(?:dict|Dict|Any)\b", annotation.node.text())
    response = _answered(function) if is_plain else _model_fields(model, DEEPEST_FIELD)
    return _required(function)._replace(response=_filtered(response, route))


def _filtered(fields: Fields | None, route: Expression) -> Fields | None:
    """Return the fields that a route's `response_model_*` options leave, if they are plain to read."""
    for option, value in route.entries.items():
        if fields is not None and option.startswith("response_model_"):
            names = [value.at(node) for node in parts(value.node)]
            is_listed = value.node.kind() in ("set", "list") and all(each.kind == "string" for each in names)
            if option not in ("response_model_exclude", "response_model_include") or not is_listed:
                return None
            listed = {each.text for each in names}
            if not listed <= fields.keys():  # it names a field by its name in Python, and not by its alias
                return None
            fields = {name: each for name, each in fields.items() if (name in listed) == option.endswith("include")}
    return fields


def united(shapes: Iterable[Fields | None]) -> Fields | None:
    """Return the fields that any of these has, or None if those of one are not known."""
    found: Fields | None = None
    for shape in shapes:
        if shape is None:
            return None
        found = found or {}
        differing = [key for key in shape if key in found and found[key] != shape[key]]
        found = found | shape | {key: united([found[key], shape[key]]) for key in differing}
    return found


def _answered(function: Expression) -> Fields | None:
    """Return the fields of the literals that a handler answers with when it succeeds."""
    if function.language == "python":
        answers = function.returned
    else:
        own = tuple(f"{each.at.text()}." for each in parameters_of(function.node))
        calls = calls_in(function.tree, function.file, function.node)
        answers = [each for each in calls if each.name in ("json", "send") and each.node.text().startswith(own)]
        answers = [each for each in answers if each.arguments]
    return united(_answer(each) for each in answers if not re.search(_ERROR_STATUS, each.node.text()))


def _answer(value: Expression) -> Fields | None:
    if value.kind == "list" and value.node.kind() != "list" and value.arguments:  # Flask's `return body, 201`
        value = value.arguments[0]
    if value.kind == "call" and value.name in (*_JSON_RESPONSES, "json", "send"):
        if value.name == "jsonify" and value.entries and "..." not in value.entries:
            return dict.fromkeys(value.entries)
        body = value.argument(0, "content", "data")
        return _literal_fields(body, DEEPEST_FIELD) if body else None
    return _literal_fields(value, DEEPEST_FIELD)


def _literal_fields(value: Expression, depth: int) -> Fields | None:
    if not depth:
        return None
    if value.kind == "list":
        return united(_literal_fields(each, depth) for each in value.arguments)
    if value.node.kind() == "list_comprehension" and (item := value.field("body")):
        return _literal_fields(item, depth)
    contents = value.contents
    return None if contents is None else {key: _literal_fields(each, depth - 1) for key, each in contents.items()}


def _declared_fields(model: Expression | None, depth: int = 8) -> dict[str, Expression] | None:
    """Return the annotated assignments of a pydantic model and its bases, if they are all there is to its JSON."""
    found = model.origin if model and depth else None
    if found is None or found.kind != "class" or re.search(_RESHAPES, found.node.text()):
        return None
    bases = [found.at(node) for node in parts(found.node.field("superclasses")) if node.kind() != "keyword_argument"]
    fields: dict[str, Expression] = {}
    for base in reversed(bases):
        inherited = {} if base.name in _MODEL_BASES else _declared_fields(base, depth - 1)
        if inherited is None:
            return None
        fields |= inherited
    statements = (each for statement in parts(found.node.field("body")) for each in parts(statement)[:1])
    own = {field_text(each, "left"): found.at(each) for each in statements if each.kind() == "assignment"}
    public = {name: each for name, each in own.items() if name[0] != "_" and name != "model_config"}
    return fields | {name: each for name, each in public.items() if each.field("type")} if bases else None


def _model_fields(model: Expression | None, depth: int) -> Fields | None:
    declared = _declared_fields(model) if depth else None
    if declared is None:
        return None
    assert model is not None
    fields: Fields = {}
    is_camel_case = _has_alias_generator(model)
    for name, field in declared.items():
        value, kind = field.field("right"), field.field("type")
        options = value.entries if value and value.kind == "call" else {}
        alias = options.get("serialization_alias") or options.get("alias")
        if alias.kind != "string" if alias else "alias" in field.node.text():
            return None
        if "exclude" not in options or options["exclude"].node.text() != "True":
            key = alias.text if alias else _in_camel_case(name) if is_camel_case else name
            fields[key] = _model_fields(kind.as_type() if kind else None, depth - 1)
    return fields


def _has_alias_generator(model: Expression, depth: int = 8) -> bool:
    found = model.origin
    bases = parts(found.node.field("superclasses")) if found.kind == "class" and depth else []
    return "alias_generator" in found.node.text() or any(
        _has_alias_generator(found.at(each), depth - 1) for each in bases
    )


def _in_camel_case(name: str) -> str:
    return re.sub(r"(?<=[^_])_([a-z\d])", lambda letter: letter[1].upper(), name)


def _required(function: Expression) -> Payloads:
    """Return what FastAPI makes of a handler's parameters. Those of the path are still among the query's."""
    query, numbers, bodies = set(), set(), []
    for parameter in parameters_of(function.node):
        name = parameter.at.text()
        kind = function.at(parameter.annotation).as_type() if parameter.annotation else None
        if kind and kind.name in ("int", "float", "UUID"):
            numbers.add(name)
        if _has_another_source(parameter):
            continue
        is_required = _lacks_default(function.at(parameter.value) if parameter.value else None)
        if is_required and (parameter.annotation is None or (kind and kind.name in _SCALARS)):
            is_list = re.match(r"(?i)list\b", parameter.annotation.text() if parameter.annotation else "")
            query |= set() if is_list else {name}
        elif kind and (fields := _declared_fields(kind)) is not None:
            is_required = is_required and not _has_alias_generator(kind)
            bodies.append({key for key, each in fields.items() if is_required and _is_required(each)})
    return Payloads(frozenset(query), frozenset(bodies[0] if len(bodies) == 1 else ()), None, frozenset(numbers))


def _has_another_source(parameter: Bound) -> bool:
    whole = parameter.at.parent()
    text = whole.text() if whole and whole.kind() != "parameters" else ""
    return bool(re.search(r"\b(?:Depends|Security|Header|Cookie|Form|File|Body|Path)\(|alias", text))


def _is_required(field: Expression) -> bool:
    return _lacks_default(field.field("right")) and not re.search(
        "default|alias|ClassVar|NotRequired", field.node.text()
    )


def _lacks_default(value: Expression | None) -> bool:
    if value is None or value.node.text() == "...":
        return True
    is_marker = value.kind == "call" and value.name in ("Query", "Field")
    return is_marker and _lacks_default(value.argument(0, "default", "default_factory"))
