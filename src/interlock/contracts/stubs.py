"""Finds where code uses a protobuf type, field, value or rpc through the classes that are generated from it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from interlock.codebase.bindings import mentions, names_in
from interlock.codebase.expressions import Expression
from interlock.codebase.generated import is_generated
from interlock.contracts import touched
from interlock.contracts.model import Break, ContractSearch, Searched, spellings, words_of
from interlock.contracts.protobuf import (
    ProtoLoss,
    ProtoMember,
    ProtoType,
    ProtoTypes,
    by_name,
    differs,
    proto_losses,
    read_proto,
    resolved,
)
from interlock.languages.nodes import Node, enclosing, find_kinds, line_of
from interlock.languages.source_file import SourceFile

_GENERATED = r"_pb2(?:_grpc)?\.py$|\.pb(?:\.\w+)?\.go$|_(?:pb|connect)\.(?:d\.)?[jt]s$"
_STUB_MODULE = r"(\w+?)(?:_grpc_pb|_pb2_grpc|_pb2|_pb|_connect)\b"
_STUB_WORDS = r"pb\d?\b|proto|grpc|\bgen\b|generated|stubs?\b"
_LIBRARIES = r"(?:grpc|google\.protobuf|google\.golang\.org|@grpc|@bufbuild|@connectrpc|protobufjs)(?:[./]|$)"
_MAKERS = ("create", "fromPartial", "fromJSON", "fromObject", "decode", "FromString", "deserializeBinary", "add")


def protobuf_breaks(search: ContractSearch, paths: list[str]) -> list[Break]:
    sides = search.both_sides(paths, read_proto)
    before, after = by_name(sides.old.values()), by_name(sides.new.values())
    if not any(
        differs(by_name([types]), after | by_name([sides.new.get(path, [])])) for path, types in sides.old.items()
    ):
        return []
    rest = by_name(search.unchanged(_related_files(search, paths), read_proto).values())
    old, new = rest | before, {name: each for name, each in rest.items() if name not in before} | after
    new |= {
        name: rest[name]
        for name, each in before.items()
        if name in rest and each.path not in sides.new and name not in after
    }
    losses: list[ProtoLoss] = []
    for path, types in sides.old.items():  # two files may each have a type of one name
        own = by_name([types])
        losses += proto_losses(own, old | own, new | by_name([sides.new.get(path, [])]))
    if reaching := [each for each in losses if each.member is not None]:
        stubs = _Stubs(old, reaching)
        for checkout in search.checkouts:
            _find_uses(search, checkout, stubs, sides.doubt)
    return [each.found for each in losses]


def _related_files(search: ContractSearch, changed: list[str]) -> list[SourceFile]:
    """Return the other `.proto` files that the changed ones import, are imported by, or share a name with."""
    own, names = Searched(search.change.new), {posixpath.basename(path) for path in changed}
    texts = [tree.text(path) or "" for path in changed for tree in (search.change.old, search.change.new)]
    imported = {name for text in texts for name in re.findall(r'\bimport\s[^;]*?([\w.-]+\.proto)"', text)}
    files = (
        each
        for each in own.files_with(["{"], [".proto"])
        if each.path not in changed and touched.is_provided(each.path)
    )
    return [
        each
        for each in files
        if posixpath.basename(each.path) in imported | names or any(name in each.text for name in names)
    ]


def _find_uses(search: ContractSearch, checkout: Searched, stubs: "_Stubs", doubt: str) -> None:
    for file in checkout.files_with(stubs.words):
        if (
            re.search(_GENERATED, file.path)
            or not stubs.may_be_imported(file.text)
            or is_generated(checkout.tree, file.path)
        ):
            continue
        if code := search.code_of(checkout, file):
            for loss, line, own_doubt in stubs.uses_in(Expression(checkout.tree, code, code.root)):
                what = "this still calls it" if loss.owner.kind == "service" and loss.member else "this still uses it"
                loss.found.uses.append(checkout.use(code, line, what, own_doubt or doubt))


def _class_names(kind: ProtoType) -> set[str]:
    """Return what generators call a type, less the names of the messages around it."""
    name = kind.name.rpartition(".")[2]
    if kind.kind == "service":
        return {name, f"{name}Stub", f"{name}Client", f"New{name}Client", f"{name}Servicer"}
    return {name, kind.name.replace(".", "_"), f"{kind.name.replace('.', '_')}Schema"}


def _member_names(owner: ProtoType, name: str) -> set[str]:
    """Return what generators call a field, a value or an rpc."""
    if owner.kind == "enum":
        scope = owner.name.rpartition(".")[0] or owner.name
        return {name, f"{scope.replace('.', '_')}_{name}"}
    forms = spellings(name)
    if owner.kind == "service":
        return forms
    capitals = [each for each in forms if each[0].isupper()]
    accessors = (
        f"{verb}{each}{end}" for each in capitals for verb in ("Get", "get", "set", "has") for end in ("", "List")
    )
    return {*forms, *accessors}


class _Stubs:
    """The old types as generated code shows them, and what they have lost."""

    def __init__(self, types: ProtoTypes, losses: list[ProtoLoss]) -> None:
        self._types = types
        self._by_class: dict[str, list[ProtoType]] = defaultdict(list)
        for kind in types.values():
            for name in _class_names(kind):
                self._by_class[name].append(kind)
        self._losses: dict[str, list[ProtoLoss]] = defaultdict(list)
        for loss in losses:
            for name in _member_names(loss.owner, loss.member) if loss.member else _class_names(loss.owner):
                self._losses[name].append(loss)
        self._go_folders = {_go_folder(each.go_package) for each in types.values()} - {""}
        self.words = {name for name in self._losses if not any(each != name and each in name for each in self._losses)}

    def may_be_imported(self, text: str) -> bool:
        return bool(re.search(_STUB_WORDS, text)) or any(f"/{each}" in text for each in self._go_folders)

    def uses_in(self, module: Expression) -> Iterator[tuple[ProtoLoss, int, str]]:
        """Yield each use of something lost in a file, with its line and any doubt."""
        file = module.file
        aliases = {each.alias: each.name for each in file.imports if each.name in self._losses}
        for word in [each for each in names_in(file) if each in self._losses or each in aliases]:
            for node in mentions(file, word):
                for loss in self._losses[aliases.get(word, word)]:
                    if (doubt := self._judge(module, node, loss)) is not None:
                        yield loss, line_of(node), doubt
        for node in find_kinds(file.root, ["string"]) if "Field(" in file.text else ():
            call = enclosing(node, ["call"]) if node.text()[1:-1] in self._losses else None
            if call and (check := module.at(call)).name in ("HasField", "ClearField") and check.receiver:
                owner = self._type_of(check.receiver)
                yield from (
                    (each, line_of(node), "")
                    for each in self._losses[node.text()[1:-1]]
                    if each.member and each.owner is owner
                )

    def _judge(self, module: Expression, node: Node, loss: ProtoLoss) -> str | None:
        """Return None unless a name is a use of what was lost. If it is, return any doubt about that."""
        parent = node.parent()
        assert parent is not None
        access = module.at(parent)
        is_member = access.kind == "member" and access.receiver is not None and access.receiver.node != node
        named = access if is_member else module.at(node)
        is_key = not is_member and (holder := _holder_of_key(node)) is not None
        if is_key and holder:
            return "" if loss.member and self._filled_type(module.at(holder)) is loss.owner else None
        if not loss.member:
            return "" if self._class_of(named) is loss.owner else None
        if loss.owner.kind == "enum":
            return "" if self._is_value_of(named, loss.owner) else None
        if not is_member or access.receiver is None:
            return None
        owner = self._type_of(access.receiver)
        if owner or loss.owner.kind != "service":
            return "" if owner is loss.owner else None
        return self._judge_untyped_call(access, loss)

    def _judge_untyped_call(self, method: Expression, loss: ProtoLoss) -> str | None:
        """Judge an rpc's name on a receiver of unknown type, by what it is given and by what the file imports."""
        parent = method.node.parent()
        call = method.at(parent) if parent else None
        if call is None or call.kind != "call" or method.receiver is None or method.receiver.class_:
            return None
        assert loss.member is not None
        request = resolved(self._types, loss.owner, loss.owner.members[loss.member].request)
        if request and any(self._type_of(each) is request for each in (*call.arguments, *call.entries.values())):
            return ""
        if not {"stub", "client"} & set(words_of(method.receiver.name)):
            return None
        services = [each for each in self._types.values() if each.kind == "service" and loss.member in each.members]
        named = [each for each in services if re.search(rf"\b(?:New)?{each.name}(?:Stub|Client)?\b", method.file.text)]
        return "the type of its receiver is not shown" if loss.owner in named else None

    def _is_value_of(self, value: Expression, enum: ProtoType) -> bool:
        """A value is reached through its enum, through the message around that, or at the top of the module."""
        if value.receiver and (scope := self._class_of(value.receiver)):
            return scope is enum or scope.full_name == enum.full_name.rpartition(".")[0]
        is_at_the_top = "." not in enum.name or value.language == "go"
        names = value.qualified
        return is_at_the_top and len(names) > 1 and self._is_from(".".join(names[:-1]), enum, value)

    def _class_of(self, value: Expression | None) -> ProtoType | None:
        """Return the type whose generated class an expression names."""
        names = next((step.qualified for step in value.trail() if step.qualified), ()) if value else ()
        if value is None or len(names) < 2:
            return None
        found = []
        for kind in self._by_class.get(names[-1], []):
            outer = kind.name.split(".")[:-1] if names[-1] == kind.name.rpartition(".")[2] else []
            module = names[: len(names) - len(outer) - 1]
            is_nested_elsewhere = len(module) > 1 and module[-1] in self._by_class
            if module and list(names[len(module) : -1]) == outer and not is_nested_elsewhere:
                found += [kind] if self._is_from(".".join(module), kind, value) else []
        return found[0] if len(found) == 1 else None

    def _is_from(self, module: str, kind: ProtoType, value: Expression) -> bool:
        """Return whether a module, as an import writes it, is the one that is generated from a type's file."""
        versions = [set(re.findall(r"\bv\d\w*", each)) for each in (module, kind.package)]
        if re.match(_LIBRARIES, module) or (all(versions) and not versions[0] & versions[1]):
            return False
        if value.language == "go" and (folder := _go_folder(kind.go_package)):
            return _go_folder(module) == folder
        if stem := re.search(_STUB_MODULE, module):
            return stem[1] == _stem(kind) and (not module.startswith("google.") or kind.package.startswith("google."))
        if not re.search(_STUB_WORDS, module):
            return False
        home = value.origin
        return home.kind != "class" or is_generated(home.tree, home.file.path)

    def _type_of(self, value: Expression, depth: int = 8) -> ProtoType | None:
        """Return the message that a value is or is a list of, or the service that it is a client of."""
        for step in value.trail() if depth else ():
            if found := self._class_of(step.declared_type) or (step.kind == "call" and self._made_by(step)):
                return found
            if step.source is None and step.receiver and (owner := self._type_of(step.receiver, depth - 1)):
                if step.kind == "element" or (step.kind == "call" and step.name in _MAKERS):
                    return owner
                member = _member_named(owner, step.name)
                is_map = member is not None and owner.kind == "message" and member.form not in ("", "repeated")
                return resolved(self._types, owner, member.type) if member and not is_map else None
        return None

    def _made_by(self, call: Expression) -> ProtoType | None:
        if call.name in ("create", "createClient", "createPromiseClient") and (
            kind := self._class_of(call.argument(0))
        ):
            return kind
        return self._class_of(call.callee) or (self._class_of(call.receiver) if call.name in _MAKERS else None)

    def _filled_type(self, holder: Expression) -> ProtoType | None:
        """Return the message whose fields a call's keywords or an object's keys are."""
        if holder.kind == "call":
            return self._made_by(holder) or (self._type_of(holder) if holder.name == "add" else None)
        parent = holder.node.parent()
        outer = parent.parent() if parent and parent.kind() == "arguments" else None
        if outer is None:
            return None
        call = holder.at(outer)
        service = self._type_of(call.receiver) if call.receiver and call.arguments[0].node == holder.node else None
        rpc = _member_named(service, call.name) if service and service.kind == "service" else None
        return resolved(self._types, service, rpc.request) if service and rpc else self._made_by(call)


def _go_folder(package: str) -> str:
    """Return the last name in an import path that is not a version. A consumer may generate it under its own module."""
    names = [each for each in package.partition(";")[0].split("/") if not re.fullmatch(r"\.*|v\d\w*", each)]
    return "".join(names[-1:])


def _stem(kind: ProtoType) -> str:
    return posixpath.basename(kind.path).removesuffix(".proto").replace("-", "_")


def _member_named(owner: ProtoType, name: str) -> ProtoMember | None:
    return owner.members.get(name) or next(
        (each for key, each in owner.members.items() if name in _member_names(owner, key)), None
    )


def _holder_of_key(node: Node) -> Node | None:
    """Return the call, composite literal or object in which a name is a keyword or a key."""
    entry = node if node.kind() == "shorthand_property_identifier" else node.parent()
    if entry and entry.kind() == "literal_element":
        node, entry = entry, entry.parent()
    is_key = entry is node or (
        entry and entry.kind() in ("keyword_argument", "pair", "keyed_element") and entry.child(0) == node
    )
    holder = entry.parent() if entry and is_key else None
    if holder is None or holder.kind() == "dictionary":
        return None
    return holder if holder.kind() == "object" else holder.parent()
