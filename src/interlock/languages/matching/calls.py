"""The calls in a file, and the values that its names are given."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from interlock.languages.matching.matches import (
    Flow,
    Slots,
    end_of,
    flow_of,
    functions_around,
    pick,
    pick_one,
    start_of,
)
from interlock.languages.matching.patterns import SCRIPT_FLAG
from interlock.languages.nodes import Node, field_text, find_kinds, parse, parts, unquote
from interlock.languages.source_file import SourceFile

if TYPE_CHECKING:
    from interlock.languages.definitions import Definition

_APPENDS_TO_RECEIVER = ("append", "Append", "AppendLine", "extend", "add", "push", "push_str", "insert")
_WRITES_TO_RECEIVER = ("write", "WriteString")
_APPENDS_TO_ARGUMENT = ("Fprintf", "Fprint", "write", "writeln")
_APPENDING_OPERATORS = ("+=", ".=", "<<")
_LISTS_OF_NAMES = ("expression_list", "pattern_list", "tuple_pattern", "array_pattern", "object_pattern")
_STATEMENT_WRAPPERS = ("variable_declaration", "lexical_declaration", "declaration_statement", "expression_statement")
_OWN_FIELD = ("self.", "this.", "cls.", "$this->", "@")
_SHELL = r"(?i)(?:.*[/\\])?(?:(?:ba|z|da|k|a|pw)?sh|cmd|powershell)(?:\.exe)?|\w*shell\w*"
_MAKES_A_LIST = ("of", "asList", "vec", "listOf", "arrayOf")


class CallNode(NamedTuple):
    node: Node
    callee: Node
    """The last name of what is called."""
    receiver: Node | None
    holder: Node | None
    """The node around the arguments."""
    flow: Flow

    @property
    def name(self) -> str:
        return self.callee.text().partition("<")[0].rpartition(".")[2].rpartition("\\")[2].lstrip("$")

    @property
    def is_tagged(self) -> bool:
        """Whether it is a tagged template, which is given its values apart from its text."""
        return self.holder is not None and self.holder.kind() in self.flow.strings

    @property
    def arguments(self) -> list[Node]:
        return [value for _, value in self._named_arguments()]

    def argument(self, position: int, keywords: Sequence[str] = ()) -> Node | None:
        """Return the argument that is passed by one of the keywords, or else the one at the position."""
        arguments = list(self._named_arguments())
        by_keyword = [value for name, value in arguments if name in keywords]
        positional = [value for name, value in arguments if not name]
        return next(iter(by_keyword or positional[position:]), None)

    def _named_arguments(self) -> Iterator[tuple[str, Node]]:
        """Yield each argument with its keyword, which is empty for a positional one."""
        for argument in _split_arguments(self.holder) if self.holder else ():
            slots = self.flow.arguments.get(str(argument.kind()), {})
            name, value = pick_one(argument, slots.get("name")), pick_one(argument, slots.get("value")) or argument
            yield name.text() if name and name != value else "", value


def _split_arguments(holder: Node) -> list[Node]:
    if holder.kind() == "token_tree":  # a Rust macro's arguments are bare words until they are parsed as a call's
        return parts(parse(f"fn f() {{ f({holder.text()[1:-1].replace(';', ',')}) }}", "rust").find(kind="arguments"))
    return parts(holder) if "argument" in holder.kind() else [holder]


def call_at(node: Node, flow: Flow) -> CallNode | None:
    """Return the call that a node is, if it is one."""
    slots = flow.calls.get(str(node.kind()), {})
    callee, holder, receiver = (pick_one(node, slots.get(slot)) for slot in ("callee", "arguments", "receiver"))
    if callee is None:
        return None
    if member := flow.members.get(str(callee.kind())):
        callee, receiver = pick_one(callee, member["name"]) or callee, pick_one(callee, member["object"])
    return CallNode(node, callee, receiver, holder, flow)


def calls_to(file: SourceFile, wanted: str) -> Iterator[CallNode]:
    """Yield the calls to one of a `CallPattern`'s names."""
    name, calls = wanted.rpartition(".")[2], file.derive(_calls_by_name)
    renamed = [alias for alias, origin in file.derive(import_origins).items() if origin.endswith(f".{name}")]
    for call in (call for written in dict.fromkeys([name, *renamed]) for call in calls.get(written, ())):
        full = f".{_full_name(file, call)}"
        if "." in wanted:
            is_wanted = full.endswith(f".{wanted.lstrip('.')}")
        else:
            is_wanted = full == f".{wanted}" and not file.derive(_defines, wanted)
        if is_wanted and (wanted.startswith(".") or not _is_shadowed(file, call)):
            yield call


def import_origins(file: SourceFile) -> dict[str, str]:
    """Return the full, dotted name of each thing that the file imports."""
    names = {}
    for imported in file.imports:
        names[imported.alias] = _dotted(f"{imported.module}.{'' if imported.name == 'default' else imported.name}")
    for cue, pattern in flow_of(file).aliases.items():
        for made in re.finditer(pattern, file.text) if cue in file.text else ():
            head, dot, rest = _dotted(made["target"]).partition(".")
            names[made["alias"]] = names.get(head, head) + dot + rest
    return names


def _calls_by_name(file: SourceFile) -> dict[str, list[CallNode]]:
    flow, calls = flow_of(file), defaultdict(list)
    for node in find_kinds(file.root, flow.calls):
        if call := call_at(node, flow):
            calls[call.name].append(call)
    return calls


def _full_name(file: SourceFile, call: CallNode) -> str:
    written = f"{_dotted(call.receiver.text()[-200:])}.{call.name}" if call.receiver else call.name
    head, dot, rest = written.partition(".")
    return (file.derive(import_origins).get(head, head) if head else "") + dot + rest


def _dotted(text: str) -> str:
    return ".".join(re.findall(r"\w+", text))


def _defines(file: SourceFile, name: str) -> bool:
    return any(definition.qualified_name == name for definition in file.definitions)


def _is_shadowed(file: SourceFile, call: CallNode) -> bool:
    """Return whether it calls a parameter or a local, and so not the built-in or the import of that name."""
    if call.receiver:
        return False
    for function in functions_around(file, call.node):
        if any(parameter.name == call.name for parameter in function.signature.parameters):
            return True
        is_assigned = bool(bindings_at(file, call.name, call.node, function)[0])
        if is_assigned and call.name not in file.derive(import_origins):
            return True
        if (function, call.name) in file.derive(_inner_definitions):
            return True
    return False


def _inner_definitions(file: SourceFile) -> "set[tuple[Definition | None, str]]":
    return {(definition.parent, definition.name) for definition in file.definitions}


def shell_script_in(file: SourceFile, call: CallNode) -> Node | None:
    """Return the script in a call that starts a shell as a program: the word after `sh -c`."""
    words = [word for argument in _chained_arguments(call) for word in _list_items(file, argument, call.node)]
    for place in range(1, len(words) - 1):
        is_flag = re.fullmatch(SCRIPT_FLAG, unquote(words[place]))
        if is_flag and any(re.fullmatch(_SHELL, unquote(word)) for word in words[:place]):
            return words[place + 1]  # the words after it are the script's `$0`, `$1`, and are safe
    return None


def _chained_arguments(call: CallNode) -> Iterator[Node]:
    """Yield a call's arguments, and those that a builder adds: `Command::new("sh").arg("-c")`."""
    yield from call.arguments
    inner = call.node
    for ancestor in call.node.ancestors():
        outer = call_at(ancestor, call.flow)
        if outer and outer.receiver == inner:
            inner = ancestor
            yield from outer.arguments if outer.name in ("arg", "args") else ()


def _list_items(file: SourceFile, node: Node, use: Node | None) -> list[Node]:
    """Return the items of a list, or else the node itself. A name is looked up at `use`, one step deep."""
    flow, kind = flow_of(file), str(node.kind())
    call = call_at(node, flow)
    if kind in flow.sequences:
        items = pick(node, flow.made_of.get(kind, "$*"))
    elif call and call.name in _MAKES_A_LIST:
        items = call.arguments
    elif kind in flow.names and use is not None:
        scope = next(iter(functions_around(file, use)), None)
        values = [value for binding in bindings_at(file, node.text(), use, scope)[0] for value in binding.values]
        words = [word for value in values for word in _list_items(file, value, None)]
        return words if words != values else [node]
    else:
        return [node]
    return [word for item in items for word in _list_items(file, item, use)]


class Assignment(NamedTuple):
    """A place where a name is given a value or a type, or has text appended to it."""

    node: Node
    target: Node
    values: list[Node]
    type: str = ""
    appends: bool = False

    @property
    def name(self) -> str:
        """`x` for `self.x` and `x[0]` too."""
        last = self.target.text().partition("[")[0].replace("->", ".").rpartition(".")[2]
        return last.removeprefix("mut ").strip("&*#\"' ")

    @property
    def is_a_count(self) -> bool:
        """Whether it is the first name of a loop over `enumerate(…)`."""
        return any(value.text().startswith("enumerate(") for value in self.values) and self.target.prev() is None


def bindings_in(file: SourceFile, table: Mapping[str, Slots]) -> Iterator[Assignment]:
    """Yield what the nodes of the table's kinds give to each name."""
    for node in find_kinds(file.root, table):
        slots, children = table[str(node.kind())], [child.kind() for child in node.children()]
        if "operator" in slots and slots["operator"] not in children:
            continue
        targets, values = _spread(pick(node, slots["name"])), _spread(pick(node, slots.get("value")))
        declared = " ".join(part.text() for part in pick(node, slots.get("type")))
        appends = any(operator in children for operator in _APPENDING_OPERATORS)
        paired = len(targets) == len(values)
        for target, value in zip_longest(targets, values if paired else ()):
            yield Assignment(node, target, [value] if value else values, declared, appends or "[" in target.text())


def bindings_at(file: SourceFile, name: str, use: Node, scope: "Definition | None") -> tuple[list[Assignment], bool]:
    """Return the assignments in a function, or the file, that may reach a use, and whether one certainly does."""
    reaching = []
    for binding in reversed(file.derive(_bindings_by_scope).get((scope, name), [])):
        if scope is None or _comes_before(binding, use):
            reaching.append(binding)
            if scope is not None and not binding.appends and _is_on_the_way(binding.node, use):
                return reaching[::-1], True
    return reaching[::-1], False


def _bindings_by_scope(file: SourceFile) -> "dict[tuple[Definition | None, str], list[Assignment]]":
    index: dict[tuple[Definition | None, str], list[Assignment]] = defaultdict(list)
    bindings = [*bindings_in(file, flow_of(file).assignments), *_appending_calls(file)]
    for binding in sorted(bindings, key=lambda binding: start_of(binding.node)):
        target = binding.target.text()
        is_field = target.startswith(_OWN_FIELD)
        if is_field or not ("." in target or "->" in target):
            functions = [] if is_field else functions_around(file, binding.node)
            # A callback that appends to a name, appends to the name in the function around it.
            for scope in functions[: None if binding.appends else 1] or (None,):
                index[scope, binding.name].append(binding)
    return index


def _appending_calls(file: SourceFile) -> Iterator[Assignment]:
    calls = file.derive(_calls_by_name)
    for call in (call for name in (*_APPENDS_TO_RECEIVER, *_WRITES_TO_RECEIVER) for call in calls.get(name, ())):
        target = call.receiver
        while target and (inner := call_at(target, call.flow)) and inner.name == call.name:
            target = inner.receiver
        if target:
            yield Assignment(call.callee, target, call.arguments, appends=True)
    for call in (call for name in _APPENDS_TO_ARGUMENT for call in calls.get(name, ())):
        if (call.name[0].isupper() or field_text(call.node, "macro")) and (target := call.argument(0)):
            yield Assignment(call.node, target, [call.node], appends=True)


def _spread(nodes: list[Node]) -> list[Node]:
    return [part for node in nodes for part in (parts(node) if node.kind() in _LISTS_OF_NAMES else [node])]


def _comes_before(binding: Assignment, use: Node) -> bool:
    if binding.node.kind() == "for_in_clause":  # a comprehension uses its variable before it names it
        return _contains(binding.node.parent(), use) and not _contains(binding.node, use)
    return end_of(binding.values[-1] if binding.values else binding.target) <= start_of(use)


def _is_on_the_way(node: Node, use: Node) -> bool:
    """Return whether the use is in the node's own block, so that no branch leads round the node."""
    block = node.parent()
    while block and str(block.kind()).endswith(_STATEMENT_WRAPPERS):
        block = block.parent()
    return _contains(block, use)


def _contains(node: Node | None, inner: Node) -> bool:
    return node is not None and start_of(node) <= start_of(inner) < end_of(node)
