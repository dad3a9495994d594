"""Reads `.proto` files, and compares their messages, enums and services before and after a change."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from proto_schema_parser import ast
from proto_schema_parser.parser import Parser

from interlock.codebase.tree import Tree
from interlock.contracts.model import Break, ContractError, Location
from interlock.languages.source_file import SourceFile

_ENCODINGS = {
    "a varint": "int32 int64 uint32 uint64 bool",
    "a zigzag varint": "sint32 sint64",
    "a 32-bit integer": "fixed32 sfixed32",
    "a 64-bit integer": "fixed64 sfixed64",
    "a float": "float",
    "a double": "double",
    "text": "string",
    "bytes": "bytes",
}
_ENCODING_OF = {scalar: encoding for encoding, scalars in _ENCODINGS.items() for scalar in scalars.split()}
_BY_LENGTH = ("text", "bytes", "a message")
_TOKEN = (
    r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//.*|/\*[\s\S]*?\*/|\b0[xX][\da-fA-F]+\b"""
    r"|\breserved(?P<names>\s+[A-Za-z_][\w\s,]*;)"
)


class ProtoMember(NamedTuple):
    """A field, an enum's value or an rpc."""

    name: str
    line: int
    number: int | None = None
    type: str = ""
    """As it is written. For a map, of its values, and for an rpc, of its answer."""
    form: str = ""
    """`repeated`, a map's key, or which sides of an rpc stream."""
    request: str = ""


class ProtoType(NamedTuple):
    kind: str
    """`message`, `enum` or `service`."""
    package: str
    name: str
    """With those of the messages around it, as in `Span.Event`."""
    path: str
    line: int
    members: dict[str, ProtoMember]
    go_package: str = ""

    @property
    def full_name(self) -> str:
        return f"{self.package}.{self.name}".lstrip(".")


ProtoTypes = dict[str, ProtoType]
"""By full name."""


class ProtoLoss(NamedTuple):
    owner: ProtoType
    member: str | None
    """The name whose uses break: empty for the type itself, and None if source code need not change."""
    found: Break


def read_proto(tree: Tree, file: SourceFile) -> list[ProtoType]:
    return file.derive(_read)


def by_name(files: Iterable[list[ProtoType]]) -> ProtoTypes:
    return {each.full_name: each for types in files for each in types}


def resolved(types: ProtoTypes, owner: ProtoType, written: str) -> ProtoType | None:
    """Return the type that a name means inside another, looking from the innermost scope outwards."""
    scopes = [] if written.startswith(".") else owner.full_name.split(".")
    names = (".".join([*scopes[:count], written.lstrip(".")]) for count in range(len(scopes), -1, -1))
    return next((types[name] for name in names if name in types), None)


# Reading


class _Refusal:
    """An ANTLR error listener that stops at the first error, where the default prints it and goes on."""

    def syntaxError(self, _recognizer: Any, _symbol: Any, line: int, _column: int, message: str, _error: Any) -> None:
        raise ContractError(f"line {line}: {message.partition(' expecting {')[0]}")

    def __getattr__(self, name: str) -> Any:
        return lambda *_: None

    def listen_to(self, recognizer: Any) -> None:
        recognizer.removeErrorListeners()
        recognizer.addErrorListener(self)


def _plain(token: re.Match[str]) -> str:
    """The parser takes comments only in some places, field numbers only in decimal, and reserved names only quoted."""
    if token["names"]:
        return "reserved" + re.sub(r"\w+", r'"\g<0>"', token["names"])
    if token[0][0] == "/":
        return " " + "\n" * token[0].count("\n")
    return str(int(token[0], 16)) if token[0][0] == "0" else token[0]


def _read(file: SourceFile) -> list[ProtoType]:
    text, listen = re.sub(_TOKEN, _plain, file.text), _Refusal().listen_to
    elements = Parser(setup_lexer=listen, setup_parser=listen).parse(text).file_elements
    package = next((each.name for each in elements if isinstance(each, ast.Package)), "")
    options = {each.name: str(each.value) for each in elements if isinstance(each, ast.Option)}
    template = ProtoType("", package, "", file.path, 0, {}, options.get("go_package", ""))
    return list(_ProtoReader(text).types(elements, template))


class _ProtoReader:
    """The parser keeps no places, so each name is looked for in the text after the one before it."""

    def __init__(self, text: str) -> None:
        self._text, self._offset, self._line = text, 0, 1

    def _line_of(self, pattern: str) -> int:
        if found := re.compile(pattern).search(self._text, self._offset):
            self._line += self._text.count("\n", self._offset, found.end())
            self._offset = found.end()
        return self._line

    def types(self, elements: Iterable[Any], outer: ProtoType) -> Iterator[ProtoType]:
        """Yield the types among these elements, and give `outer` its members."""
        for each in elements:
            if isinstance(each, ast.Message | ast.Enum | ast.Service):
                kind, name = type(each).__name__.lower(), f"{outer.name}.{each.name}".lstrip(".")
                inner = outer._replace(
                    kind=kind, name=name, line=self._line_of(rf"\b{kind}\s+{each.name}\b"), members={}
                )
                yield inner
                yield from self.types(each.elements, inner)
            elif isinstance(each, ast.OneOf):
                yield from self.types(each.elements, outer)
            elif member := self._member(each):
                outer.members[member.name] = member

    def _member(self, each: Any) -> ProtoMember | None:
        if isinstance(each, ast.Method):
            sides = {"request": each.input_type, "answer": each.output_type}
            streams = " and ".join(side for side, message in sides.items() if message.stream)
            line = self._line_of(rf"\brpc\s+{each.name}\b")
            return ProtoMember(each.name, line, None, each.output_type.type, streams, each.input_type.type)
        if not isinstance(each, ast.Field | ast.MapField | ast.EnumValue | ast.Group):
            return None
        found = ProtoMember(each.name, self._line_of(rf"\b{each.name}(?=\s*=)"), each.number)
        if isinstance(each, ast.MapField):
            return found._replace(type=each.value_type, form=each.key_type)
        is_repeated = getattr(each, "cardinality", None) == ast.FieldCardinality.REPEATED
        return found._replace(type=getattr(each, "type", ""), form="repeated" if is_repeated else "")


# Comparing


def differs(old: ProtoTypes, new: ProtoTypes) -> bool:
    """Return whether anything that was declared is gone or is written differently."""
    return not _declared(old) <= _declared(new)


def _declared(types: ProtoTypes) -> set[tuple[str, ProtoMember | str]]:
    members = {(name, member._replace(line=0)) for name, each in types.items() for member in each.members.values()}
    return {*members, *((name, each.kind) for name, each in types.items())}


def proto_losses(changed: ProtoTypes, old: ProtoTypes, new: ProtoTypes) -> Iterator[ProtoLoss]:
    """Yield what the types in `changed` have lost. `old` and `new` have the types that they refer to as well."""
    repackaged = {(each.path, each.name): each for name, each in new.items() if name not in old}
    for name, was in changed.items():
        now = new.get(name) or repackaged.get((was.path, was.name))
        if now is None or now.kind != was.kind:
            found = Break(name, f"the {was.kind} `{was.name}`", "is gone", Location(was.path, was.line, True), [])
            yield ProtoLoss(was, "", found)
            continue
        if now.package != was.package and was.kind == "service":
            change = f"moved to the package `{now.package}`, which changes the address of each rpc"
            yield ProtoLoss(was, None, Break(name, f"`{name}`", change, Location(now.path, now.line), []))
        for member in was.members.values():
            yield from _member_losses(member, was, now, old, new)


def _member_losses(
    member: ProtoMember, was: ProtoType, now: ProtoType, old: ProtoTypes, new: ProtoTypes
) -> Iterator[ProtoLoss]:
    def loss(change: str, at: ProtoMember | None, *, corrupts: bool = False, reaches_uses: bool = False) -> ProtoLoss:
        place = Location(now.path, at.line) if at else Location(was.path, member.line, True)
        key = f"{was.full_name}.{member.name} {change}"
        return ProtoLoss(
            was,
            member.name if reaches_uses else None,
            Break(key, f"`{was.name}.{member.name}`", change, place, [], corrupts),
        )

    named = now.members.get(member.name)
    numbered = (each for each in now.members.values() if each.number == member.number and member.number is not None)
    heir = named or next(numbered, None)
    if named and named.number != member.number:
        yield loss(f"had the number {member.number} and has {named.number} now", named, corrupts=True)
        return
    if named is None:
        is_renamed = heir is not None and heir.name not in was.members
        yield loss(
            f"is `{heir.name}` now" if heir and is_renamed else "is gone",
            heir if is_renamed else None,
            reaches_uses=True,
        )
    if heir is None or (named is None and heir.name in was.members):
        return
    before, after = _Typed(old, was, member), _Typed(new, now, heir)
    if was.kind == "service" and (before.title, member.form) != (after.title, heir.form):
        is_misread = (
            member.form != heir.form or before.conflicts(after) or before.of_request().conflicts(after.of_request())
        )
        yield loss(f"was `{before.title}` and is `{after.title}` now", heir, reaches_uses=is_misread)
    elif was.kind == "message" and before.title != after.title:
        reused = "" if named else f", under the same number {member.number}"
        yield loss(f"was `{before.title}` and is `{after.title}` now{reused}", heir, corrupts=before.conflicts(after))


class _Typed(NamedTuple):
    """A member, with what is needed to resolve its type."""

    types: ProtoTypes
    owner: ProtoType
    member: ProtoMember

    @property
    def target(self) -> ProtoType | None:
        return resolved(self.types, self.owner, self.member.type)

    @property
    def title(self) -> str:
        name, form = self.target.name if self.target else self.member.type.lstrip("."), self.member.form
        if self.member.request:
            request = self.of_request().title
            return f"({'stream ' * ('request' in form)}{request}) returns ({'stream ' * ('answer' in form)}{name})"
        return f"{form} {name}".strip() if form in ("", "repeated") else f"map<{form}, {name}>"

    @property
    def encoding(self) -> str:
        """How it is written on the wire. Empty for a type that is defined elsewhere, which may be an enum."""
        if self.target:
            return "a varint" if self.target.kind == "enum" else "a message"
        is_well_known = "google.protobuf." in self.member.type and not self.member.type.endswith("NullValue")
        return "a message" if is_well_known else _ENCODING_OF.get(self.member.type, "")

    def of_request(self) -> "_Typed":
        return self._replace(member=ProtoMember("", 0, type=self.member.request))

    def conflicts(self, other: "_Typed", depth: int = 3) -> bool:
        """Return whether what is written as this is misread as the other."""
        encodings, forms = {self.encoding, other.encoding}, {self.member.form, other.member.form}
        keys = [_ENCODING_OF[each] for each in forms if each in _ENCODING_OF]
        if len(keys) == 1 and len(forms) == 2:  # a map is a repeated message
            return (other if self.member.form in _ENCODING_OF else self).encoding not in ("", "a message", "bytes")
        if len(set(keys)) > 1 or "" in encodings:
            return len(set(keys)) > 1
        if len(encodings) > 1:
            return not ("bytes" in encodings and encodings <= set(_BY_LENGTH))
        if forms == {"", "repeated"} and self.encoding not in _BY_LENGTH:  # repeated numbers are packed
            return True
        mine, theirs = self.target, other.target
        if not (mine and theirs and depth) or mine.kind != "message" or mine.name == theirs.name:
            return False
        pairs = ((a, b) for a in mine.members.values() for b in theirs.members.values() if a.number == b.number)
        return any(_Typed(self.types, mine, a).conflicts(_Typed(other.types, theirs, b), depth - 1) for a, b in pairs)
