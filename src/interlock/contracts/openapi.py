"""Reads the operations of an OpenAPI 3 or Swagger 2 document, through `$ref` to other files too."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from interlock.codebase.routes.operation import Fields, Operation, Payloads, segments_of
from interlock.codebase.routes.payloads import DEEPEST_FIELD, united
from interlock.codebase.routes.route import METHODS, Route
from interlock.codebase.tree import Tree
from interlock.contracts.model import ContractError
from interlock.contracts.touched import is_openapi
from interlock.languages.source_file import SourceFile

_LONGEST_CHAIN = 20


class _Value(NamedTuple):
    """A piece of a document, with the file that its references start from."""

    data: Any
    path: str


def read_openapi(tree: Tree, file: SourceFile) -> list[Operation]:
    return list(_OpenApiReader(tree, file).operations()) if is_openapi(file) else []


def _loaded(file: SourceFile) -> Any:
    import yaml

    try:
        if file.path.endswith(".json"):
            return json.loads(file.text)
        return yaml.load(file.text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except (ValueError, yaml.YAMLError) as error:
        raise ContractError(error) from error


class _OpenApiReader:
    def __init__(self, tree: Tree, file: SourceFile) -> None:
        self._tree, self._file = tree, file
        self._root = _Value(file.derive(_loaded), file.path)
        self._fields: dict[tuple[int, int], Fields | None] = {}

    def operations(self) -> Iterator[Operation]:
        if not isinstance(self._root.data, dict) or not {"openapi", "swagger"} & self._root.data.keys():
            return
        if not isinstance(self._get(self._root, "paths").data or {}, dict):
            raise ContractError("`paths` is not a mapping")
        title = str(self._get(self._root, "info", "title").data or "")
        for path, item in self._entries(self._get(self._root, "paths")):
            for method, operation in self._entries(item) if path.startswith("/") else ():
                if re.fullmatch(METHODS, method):
                    payloads, line = self._payloads(item, operation), self._line(path, method)
                    name = str(self._get(operation, "operationId").data or "")
                    for base, servers in self._bases(operation, item).items():
                        route = Route(method, segments_of(f"{base}/{path}", payloads.numbers))
                        found = Operation(route, base + path, self._file.path, line, payloads, name=name)
                        yield found._replace(base=len(segments_of(base)), servers=tuple(servers), service=title)

    def _get(self, value: _Value, *keys: str) -> _Value:
        for key in keys:
            value = self._followed(_Value(value.data.get(key) if isinstance(value.data, dict) else None, value.path))
        return value

    def _entries(self, value: _Value) -> list[tuple[str, _Value]]:
        items = value.data.items() if isinstance(value.data, dict) else ()
        return [(str(key), self._followed(_Value(each, value.path))) for key, each in items if str(key)[:2] != "x-"]

    def _items(self, value: _Value, key: str) -> list[_Value]:
        found = self._get(value, key)
        return [self._followed(_Value(each, found.path)) for each in found.data] if isinstance(found.data, list) else []

    def _followed(self, value: _Value) -> _Value:
        for _ in range(_LONGEST_CHAIN):
            reference = value.data.get("$ref") if isinstance(value.data, dict) else None
            if not isinstance(reference, str) or "://" in reference:
                return value
            name, _, pointer = unquote(reference).partition("#")
            path = posixpath.normpath(posixpath.join(posixpath.dirname(value.path), name)) if name else value.path
            file = None if path.startswith(("../", "/")) else self._tree.file(path)
            data = file.derive(_loaded) if file and not file.excess else None
            for key in pointer.split("/")[1:]:
                data = _child(data, key.replace("~1", "/").replace("~0", "~"))
            if data is None:
                raise ContractError(f"`$ref: {reference}` leads nowhere")
            value = _Value(data, path)
        raise ContractError("a `$ref` leads back to itself")

    def _line(self, path: str, method: str) -> int:
        text = self._file.text
        starts = (text.find(form) for form in (f'"{path}":', f" {path}:", f"'{path}':", f'"{path}"'))
        start = next((each for each in starts if each >= 0), 0)
        found = re.compile(rf"""\b{method}["']? *:|\n\s*["']?/|\$ref""").search(text, start + len(path))
        return text.count("\n", 0, found.start() if found and found[0].startswith(method) else start + 1) + 1

    def _bases(self, operation: _Value, item: _Value) -> dict[str, list[str]]:
        """Return the hosts of an operation's servers, by the path that their addresses end in."""
        servers = (
            self._items(operation, "servers") or self._items(item, "servers") or self._items(self._root, "servers")
        )
        host, base = (self._get(self._root, key).data or "" for key in ("host", "basePath"))
        found: dict[str, list[str]] = {}
        for url in [self._url(each) for each in servers] or [f"//{host}{base}"]:
            address = re.fullmatch(r"(?s)(?:(?:\w+:)?//([^/]*)|\{\w+\})?(.*?)/*", url)
            assert address is not None
            found.setdefault(address[2] if address[2][:1] == "/" else "", []).extend(filter(None, [address[1]]))
        return found

    def _url(self, server: _Value) -> str:
        url = str(self._get(server, "url").data or "")
        return re.sub(
            r"\{(\w+)\}", lambda name: str(self._get(server, "variables", name[1], "default").data or name[0]), url
        )

    def _payloads(self, item: _Value, operation: _Value) -> Payloads:
        listed = (*self._items(item, "parameters"), *self._items(operation, "parameters"))
        parameters = {(str(self._get(each, "in").data), str(self._get(each, "name").data)): each for each in listed}
        required = {key: each for key, each in parameters.items() if self._get(each, "required").data is True}
        query = {name for (place, name), each in required.items() if place == "query" and not self._is(each, "object")}
        numbers = {name for (_, name), each in parameters.items() if self._is(each, "integer", "number", "uuid")}
        bodies = [each for (place, _), each in required.items() if place == "body"]
        body = self._required(self._schema((bodies or [self._get(operation, "requestBody")])[0]), _LONGEST_CHAIN)
        answers = [
            self._schema(each) for code, each in self._entries(self._get(operation, "responses")) if code[:1] == "2"
        ]
        response = united(self._fields_of(each, DEEPEST_FIELD) for each in answers if each.data is not None)
        return Payloads(frozenset(query), frozenset(body), response, frozenset(numbers))

    def _is(self, parameter: _Value, *kinds: str) -> bool:
        holders = (parameter, self._get(parameter, "schema"))
        return any(self._get(each, key).data in kinds for each in holders for key in ("type", "format"))

    def _schema(self, payload: _Value) -> _Value:
        in_json = (each for kind, each in self._entries(self._get(payload, "content")) if "json" in kind)
        return self._get(next(in_json, payload), "schema")

    def _required(self, schema: _Value, depth: int) -> set[str]:
        names = [str(each.data) for each in self._items(schema, "required")]
        fields = {name: self._get(schema, "properties", name).data for name in names}
        own = {name for name, each in fields.items() if not (isinstance(each, dict) and each.get("readOnly"))}
        return own.union(*(self._required(each, depth - 1) for each in self._items(schema, "allOf") if depth))

    def _fields_of(self, schema: _Value, depth: int) -> Fields | None:
        key = (id(schema.data), depth)
        if key not in self._fields:
            self._fields[key] = None  # for a schema that holds itself
            self._fields[key] = self._read_fields(schema, depth) if depth and isinstance(schema.data, dict) else None
        return self._fields[key]

    def _read_fields(self, schema: _Value, depth: int) -> Fields | None:
        if "items" in schema.data:
            return self._fields_of(self._get(schema, "items"), depth)
        if schema.data.get("type") == "null" or schema.data == {"nullable": True}:
            return {}
        others = [each for word in ("allOf", "oneOf", "anyOf") for each in self._items(schema, word)]
        shapes = [self._fields_of(each, depth) for each in others]
        if "properties" in schema.data:
            properties = self._entries(self._get(schema, "properties"))
            shapes.append({name: self._fields_of(each, depth - 1) for name, each in properties})
        return united(shapes)


def _child(data: Any, key: str) -> Any:
    if isinstance(data, list):
        return data[int(key)] if key.isdigit() and int(key) < len(data) else None
    return data.get(key, data.get(int(key)) if key.isdigit() else None) if isinstance(data, dict) else None
