"""Follows a value back through one function, to the fixed text and the outside input that it is made of."""

import re
from typing import TYPE_CHECKING

from interlock.languages.nodes import Node, field_text, parts
from interlock.languages.search import vocabulary
from interlock.languages.search.calls import Invocation, invocation_of, origins
from interlock.languages.search.matches import functions_around
from interlock.languages.search.names import Binding, bindings_at
from interlock.languages.search.syntax import pick, start_of, syntax_of
from interlock.languages.source_file import SourceFile

if TYPE_CHECKING:
    from interlock.languages.definitions import Definition

_NUMBERS = frozenset(("integer", "float", "number", "int_literal", "integer_literal", "decimal_integer_literal"))
_KEYWORDS = frozenset(("true", "false", "none", "null", "nil", "undefined", "regex", "comparison_operator"))
_NAMES = frozenset(("identifier", "shorthand_property_identifier"))


class Value:
    def __init__(self, file: SourceFile, node: Node, use: Node) -> None:
        """`use` is where names are looked up for a node that is not in the file's own tree: a macro's argument."""
        self._files = file
        self._syntax = syntax_of(file)
        self._followed: set[tuple[int, str]] = set()
        self._pieces: list[str] = []
        self.inputs: list[str] = []
        """The expressions in it that the function cannot vouch for."""
        self._follow(node, use)

    @property
    def literal(self) -> str:
        """Its fixed text, with `_` for each gap."""
        return "".join(self._pieces)

    def _follow(self, node: Node, use: Node) -> None:
        kind, syntax = str(node.kind()), self._syntax
        use = node if node.ancestors()[-1] == self._files.root else use
        if kind in ("pair", "shorthand_property_identifier") and re.match(vocabulary.BOUND_VALUES, node.text()):
            return
        if kind in syntax.strings:
            self._follow_string(node, use)
        elif kind in _NAMES:
            self._follow_name(node.text(), use)
        elif kind in syntax.members:
            self._follow_member(node, use)
        elif call := invocation_of(node, syntax):
            self._follow_call(call, use)
        elif kind.startswith("binary_"):
            self._follow_operation(node, use)
        elif kind in syntax.made_of or kind in syntax.sequences:
            self._follow_all([child for part in syntax.made_of.get(kind, "*") for child in pick(node, part)], use)
        elif not (kind in _NUMBERS or kind in _KEYWORDS or kind.endswith("_literal")):
            self._add_input(node.text())

    def _follow_all(self, nodes: list[Node], use: Node) -> None:
        for node in nodes:
            self._follow(node, use)

    def _add_input(self, text: str) -> None:
        self._pieces.append("_")
        self.inputs.append(text)

    def _follow_string(self, node: Node, use: Node) -> None:
        for part in parts(node):
            if part.kind() == self._syntax.strings[str(node.kind())]:
                before = len(self._pieces)
                self._follow_all(parts(part)[:1], use)
                if len(self._pieces) == before:
                    self._pieces.append("_")
            elif part.kind() not in ("string_start", "string_end"):
                self._pieces.append(part.text())

    def _follow_operation(self, node: Node, use: Node) -> None:
        operands, operator = [*pick(node, "left"), *pick(node, "right")], field_text(node, "operator")
        if operator == "%":
            values = [part for right in operands[1:] for part in (parts(right) if right.kind() == "tuple" else [right])]
            self._follow_format([*operands[:1], *values], use)
        elif operator in ("*", "&&"):
            self._follow_all(operands[:1] if operator == "*" else operands[1:], use)
        elif operator in ("+", "/", "||", "??"):
            terms = _terms(node)
            is_arithmetic = operator in ("+", "/") and len(terms) == 2 and terms[1].kind() in _NUMBERS
            self._follow_all([] if is_arithmetic else terms, use)

    def _follow_format(self, arguments: list[Node], use: Node) -> None:
        """A template and its values, less those that it prints as numbers."""
        verbs = re.findall(r"%[-+ #\d.]*([a-zA-Z])", arguments[0].text().replace("%%", "")) if arguments else []
        if len(verbs) == len(arguments) - 1:
            arguments = [node for node, verb in zip(arguments, ["s", *verbs], strict=True) if verb not in "dfgt"]
        self._follow_all(arguments, use)

    def _follow_member(self, node: Node, use: Node) -> None:
        holder, names = (pick(node, part) for part in self._syntax.members[str(node.kind())])
        name = names[0] if names else node
        from_outside = re.match(vocabulary.FROM_OUTSIDE, node.text())
        if (re.fullmatch(vocabulary.CONSTANT, name.text()) and not from_outside) or self._is_checked(node.text(), use):
            return
        before = len(self.inputs)
        if holder and holder[0].text() in ("self", "this", "cls"):
            self._follow_bindings(bindings_at(self._files, name.text(), use, None)[0], node.text())
        else:
            self._follow_all(holder, use)
        if len(self.inputs) > before:
            self.inputs[before:] = [node.text()]

    def _follow_call(self, call: Invocation, use: Node) -> None:
        name, arguments = call.name.lower(), call.arguments
        module = call.receiver.text() if call.receiver and self._is_module(call.receiver.text()) else ""
        receiver = [call.receiver] if call.receiver and not module else []
        if call.is_tagged or _is_harmless(module.lower(), name):
            return
        if receiver and name == "map" and arguments and (body := arguments[0].field("body")):
            self._follow_mapping(receiver[0], arguments[0], body, use)
        elif receiver and name in vocabulary.CHOOSES:
            self._follow_all(receiver, use)
        elif receiver and name in vocabulary.LOOKS_UP:
            self._follow_all(receiver + arguments[1:], use)  # the table and the default, but not the key
        elif name in vocabulary.CONVERTS:
            self._follow_all(arguments, use)
        elif name in vocabulary.FILLS:
            self._follow_all(arguments[vocabulary.FILLS[name] :][:1], use)
        elif name in vocabulary.CONTAINERS or ((receiver or arguments) and re.fullmatch(vocabulary.PASSES_TEXT, name)):
            self._follow_all(receiver, use)
            self._follow_format(arguments[1:] if name.startswith("fprint") else arguments, use)
            self._follow_inline_names(call, use)
        else:
            self._add_input(call.node.text())

    def _follow_inline_names(self, call: Invocation, use: Node) -> None:
        """The `{name}` in the template of a macro."""
        if call.node.field("macro") is not None:
            text = call.node.text().replace("{{", "")
            for name in re.findall(r"\{([A-Za-z_]\w*)[:}]", text):
                if not re.search(rf",\s*{name}\s*=", text):
                    self._follow_name(name, use)

    def _follow_mapping(self, items: Node, callback: Node, body: Node, use: Node) -> None:
        """`ids.map(() => "?")` holds nothing of `ids`."""
        parameters = re.findall(r"\w+", callback.text().removesuffix(body.text()))
        before = len(self.inputs)
        self._follow(body, use)
        inputs = [(re.split(r"\W", text)[0], text) for text in self.inputs[before:]]
        self.inputs[before:] = [text for head, text in inputs if head not in parameters]
        if any(head in parameters[:1] for head, _ in inputs):
            self._follow(items, use)

    def _follow_name(self, name: str, use: Node) -> None:
        if self._is_checked(name, use):
            return
        found: list[Binding] = []
        for function in functions_around(self._files, use):
            bindings, is_certain = bindings_at(self._files, name, use, function)
            found = [*bindings, *found]
            parameter = next((each for each in function.signature.parameters if each.name == name), None)
            if parameter and not is_certain and not re.fullmatch(self._syntax.plain_type, parameter.type):
                self._add_input(name)
            if is_certain or parameter or not all(binding.appends for binding in bindings):
                self._follow_bindings(found, "")
                return
        found = [*bindings_at(self._files, name, use, None)[0], *found]
        before = len(self.inputs)
        self._follow_bindings(found, "" if re.fullmatch(vocabulary.SCHEMA, name) else name)
        if re.fullmatch(vocabulary.CONSTANT, name):
            del self.inputs[before:]  # whatever a module works out as it loads, no caller chose it

    def _follow_bindings(self, bindings: list[Binding], name: str) -> None:
        """`name` is the input if nothing gives it a value."""
        if any(binding.is_a_count or re.fullmatch(self._syntax.plain_type, binding.type) for binding in bindings):
            return
        if name and not any(binding.values for binding in bindings):
            self._add_input(name)
        for binding in bindings:
            if (mark := (start_of(binding.node), binding.name)) not in self._followed:
                self._followed.add(mark)
                for value in binding.values:
                    self._follow(value, value)

    def _is_module(self, name: str) -> bool:
        """Or a class. An imported constant, or a request, is a value."""
        if re.fullmatch(vocabulary.CONSTANT, name) or name == "request":
            return False
        return name in self._files.derive(origins) or re.fullmatch(vocabulary.MODULE, name) is not None

    def _is_checked(self, name: str, use: Node) -> bool:
        """Whether the function has already tested it against a list or a pattern."""
        functions = functions_around(self._files, use)
        return any(self._files.derive(_checks, each).get(name, start_of(use) + 1) < start_of(use) for each in functions)


def _is_harmless(module: str, name: str) -> bool:
    is_for_paths = "path" in module  # its `Clean` cleans nothing else
    return not is_for_paths and bool(
        re.search(vocabulary.HARMLESS_MODULE, module) or re.search(vocabulary.HARMLESS_CALL, name)
    )


def _terms(node: Node) -> list[Node]:
    """A long chain of `+` nests deeper than recursion may go."""
    terms = pick(node, "right")
    while (left := node.field("left")) and left.kind() == node.kind() and field_text(left, "operator") == "+":
        node = left
        terms += pick(node, "right")
    return [*pick(node, "left"), *reversed(terms)]


def _checks(file: SourceFile, function: "Definition") -> dict[str, int]:
    """Where a function first checks each name."""
    checks = reversed(list(re.finditer(vocabulary.CHECKED, function.text)))
    return {"".join(check.groups("")): start_of(function.node) + check.start() for check in checks}
