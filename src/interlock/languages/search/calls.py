"""The calls of a file, by what they call."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from interlock.languages.nodes import Node, field_text, find_kinds, parse, parts
from interlock.languages.search.signs import RECEIVER
from interlock.languages.search.syntax import Syntax, pick, syntax_of
from interlock.languages.source_file import SourceFile


class Invocation(NamedTuple):
    node: Node
    callee: Node
    """The last name of what is called."""
    receiver: Node | None
    holder: Node | None
    """The node around the arguments."""

    @property
    def name(self) -> str:
        return self.callee.text().partition("<")[0].rpartition(".")[2].lstrip("$")

    @property
    def is_tagged(self) -> bool:
        """A tagged template is handed its values apart from its text."""
        return self.holder is not None and self.holder.kind() == "template_string"

    @property
    def arguments(self) -> list[Node]:
        if self.holder is not None and self.holder.kind() == "token_tree":
            return _macro_arguments(self.holder)
        is_list = self.holder is not None and "argument" in self.holder.kind()
        return parts(self.holder) if is_list else [self.holder] if self.holder else []

    def argument(self, place: int, keywords: str = "") -> Node | None:
        if place == RECEIVER:
            return self.receiver
        positional = []
        for argument in self.arguments:
            if argument.kind() != "keyword_argument":
                positional.append(argument)
            elif field_text(argument, "name") in keywords.split():
                return argument.field("value")
        return positional[place] if place < len(positional) else None


def invocation_of(node: Node, syntax: Syntax) -> Invocation | None:
    if node.kind() not in syntax.calls:
        return None
    callee, holder = (next(iter(pick(node, part)), None) for part in syntax.calls[str(node.kind())])
    if callee is None:
        return None
    if callee.kind() == "generic_function":
        callee = parts(callee)[0]
    if callee.kind() not in syntax.members:
        return Invocation(node, callee, node.field("object") if node.kind() == "method_invocation" else None, holder)
    receiver, name = (next(iter(pick(callee, part)), None) for part in syntax.members[str(callee.kind())])
    return Invocation(node, name or callee, receiver, holder)


def calls_by_name(file: SourceFile) -> dict[str, list[Invocation]]:
    syntax, calls = syntax_of(file), defaultdict(list)
    for node in find_kinds(file.root, syntax.calls):
        if call := invocation_of(node, syntax):
            calls[call.name].append(call)
    return calls


def calls_to(file: SourceFile, wanted: str) -> Iterator[Invocation]:
    """`wanted` is one of a `Call`'s names."""
    name, calls = wanted.rpartition(".")[2], file.derive(calls_by_name)
    renamed = [alias for alias, origin in file.derive(origins).items() if origin.endswith(f".{name}")]
    for call in (call for written in dict.fromkeys([name, *renamed]) for call in calls.get(written, ())):
        full = f".{_full_name(file, call)}"
        if "." in wanted:
            if full.endswith(f".{wanted.lstrip('.')}"):
                yield call
        elif full == f".{wanted}" and not file.derive(_defines, wanted):
            yield call


def origins(file: SourceFile) -> dict[str, str]:
    """The full, dotted name of each thing that the file imports."""
    names = {}
    for imported in file.imports:
        full = _dotted(f"{imported.module}.{'' if imported.name == 'default' else imported.name}")
        names[imported.alias] = full
    for cue, pattern in syntax_of(file).aliases.items():
        for made in re.finditer(pattern, file.text) if cue in file.text else ():
            head, dot, rest = _dotted(made["target"]).partition(".")
            names[made["alias"]] = names.get(head, head) + dot + rest
    return names


def _full_name(file: SourceFile, call: Invocation) -> str:
    written = f"{_dotted(call.receiver.text()[-200:])}.{call.name}" if call.receiver else call.name
    head, dot, rest = written.partition(".")
    return (file.derive(origins).get(head, head) if head else "") + dot + rest


def _dotted(text: str) -> str:
    return ".".join(re.findall(r"\w+", text))


def _defines(file: SourceFile, name: str) -> bool:
    return any(definition.qualified_name == name for definition in file.definitions)


def _macro_arguments(tree: Node) -> list[Node]:
    """The parser leaves a macro's arguments as bare words. Read as a call's, they are expressions in a tree apart."""
    call = parse(f"fn f() {{ f({tree.text()[1:-1].replace(';', ',')}) }}", "rust").find(kind="arguments")
    return parts(call)
