"""Follows a value back through one function, to the fixed text and the outside input that it is made of."""

import re
from typing import TYPE_CHECKING

from interlock.languages.facts import Facts
from interlock.languages.nodes import Node, field_text, parts
from interlock.languages.search.calls import Invocation, invocation_of, origins
from interlock.languages.search.matches import functions_around
from interlock.languages.search.names import Binding, bindings_at
from interlock.languages.search.syntax import pick, start_of, syntax_of

if TYPE_CHECKING:
    from interlock.languages.definitions import Definition

_NUMBERS = frozenset(("integer", "float", "number", "int_literal", "integer_literal", "decimal_integer_literal"))
_KEYWORDS = frozenset(("true", "false", "none", "null", "nil", "undefined", "regex", "comparison_operator"))
_NAMES = frozenset(("identifier", "shorthand_property_identifier"))
_CONSTANT_NAME = r"_*[A-Z][A-Z0-9_]+|__\w+|length|size|sep|executable"
_SCHEMA_NAME = r"(?i).*(?:table|table_?name|columns|cols|schema|query|sql)"
_BOUND_VALUES = r"(?:values|params|replacements|bind)(?::|$)"
_HARMLESS_CALL = (
    r"(?i)(?<!un)(?:escape|quote)|saniti[sz]e|purify|placeholder|clause|encode(?:uri|for)|urlencode|^for(?:html|java)"
    r"|^(?:int\d*|float|bool|len|round|abs|number|boolean|parse(?:int|float|long)|itoa|atoi|format(?:int|float|_html)"
    r"|push|size|length|count|range|tofixed|uuid\d?|randomuuid|now|time|getpid|isoformat|strftime|toisostring|hexdigest"
    r"|identifier|literal|dumps|clean|esc|xss|render_to_string|render_template|renderto\w+|include_str|stringify)$"
)
_MODULE_NAME = r"[A-Z][a-z]\w*|os\.path|fmt|strings|html_escape|ammonia"
_HARMLESS_MODULE = r"escape|^(?:shlex|ammonia|math|uuid)$"
# These hand on their receiver and their arguments. What any other call returns is unknown.
_PASSES_TEXT = (
    "format formatted sprintf sprint fprintf fprint write writeln substitute join concat append add str string text sql"
    " dedent strip lstrip rstrip trim trimsuffix trimright trimspace trim_end_matches lower upper tolowercase"
    " touppercase tolower toupper replace replaceall encode decode tostring to_string to_owned as_str as_bytes as_ref"
    " getbytes into clone valueof from new stringbuilder stringbuffer stringjoiner arraylist of aslist list tuple set"
    " frozenset sorted freeze vec iter stream collect joining keys values items entries split splitlines open read"
    " read_text read_bytes readfilesync path dirname abspath resolve compile rebind unwrap"
    " fileinputstream objectinputstream xmldecoder"
)
_CHOOSES_FROM_RECEIVER = frozenset(("get", "getordefault", "repeat", "filter", "slice", "substring", "bindparams"))
_FILLERS = {"fill": 0, "ncopies": 1}
_CHECKED = (
    r"(?<!for )\b([\w.]+)\s+(?:not\s+in\s|in\s+(?:[({\[]|[\w.]*[A-Z]{2}|(?i:\w*(?:allow|valid))))"
    r"|(?:![\w.]+|[A-Z]{2}\w*|(?i:allow|valid)\w*|[\])])\.(?:includes|has|[cC]ontains\w*)\((?:[\w.]+, )?&?([\w.]+)"
    r"|(?:fullmatch|re\.match|[A-Z]\.match|\.test|\.matcher|MatchString|is_match)\((?:[^\n]{0,80}, )?&?([\w.]+)\)"
    r"|\b(\w+)\.(?:isdigit|isalnum|isidentifier|isdecimal|matches)\(|(?:if !|ok := )\w+\[([\w.]+)\]"
)


class Value:
    def __init__(self, facts: Facts, node: Node, use: Node) -> None:
        """`use` is where names are looked up for a node that is not in the file's own tree: a macro's argument."""
        self._facts = facts
        self._syntax = syntax_of(facts)
        self._followed: set[tuple[int, str]] = set()
        self._pieces: list[str] = []
        self.inputs: list[str] = []
        """The expressions in it that the function cannot vouch for."""
        self._follow(node, use)

    @property
    def literal(self) -> str:
        """Its fixed text, with `_` for each input."""
        return "".join(self._pieces)

    def _follow(self, node: Node, use: Node) -> None:
        kind, syntax = str(node.kind()), self._syntax
        use = node if node.ancestors()[-1] == self._facts.root else use
        if kind in ("pair", "shorthand_property_identifier") and re.match(_BOUND_VALUES, node.text()):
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
                self._pieces += ["_"] * (len(self._pieces) == before)
            elif part.kind() not in ("string_start", "string_end"):
                self._pieces.append(part.text())

    def _follow_operation(self, node: Node, use: Node) -> None:
        operands, operator = [*pick(node, "left"), *pick(node, "right")], field_text(node, "operator")
        if operator == "%":
            values = [part for right in operands[1:] for part in (parts(right) if right.kind() == "tuple" else [right])]
            self._follow_format([*operands[:1], *values], use)
        elif operator in ("*", "&&"):
            self._follow_all(operands[:1] if operator == "*" else operands[1:], use)
        elif operator in ("+", "/", "||", "??") and not any(right.kind() in _NUMBERS for right in operands[1:]):
            self._follow_all(_terms(node), use)

    def _follow_format(self, arguments: list[Node], use: Node) -> None:
        """A template and its values, less those that it prints as numbers."""
        verbs = re.findall(r"%[-+ #\d.]*([a-zA-Z])", arguments[0].text().replace("%%", "")) if arguments else []
        if len(verbs) == len(arguments) - 1:
            arguments = [node for node, verb in zip(arguments, ["s", *verbs], strict=True) if verb not in "dfgt"]
        self._follow_all(arguments, use)

    def _follow_member(self, node: Node, use: Node) -> None:
        holder, names = (pick(node, part) for part in self._syntax.members[str(node.kind())])
        name = names[0] if names else node
        from_outside = re.match(r"(?i)(?:request|req|process\.env)\b", node.text())
        if (re.fullmatch(_CONSTANT_NAME, name.text()) and not from_outside) or self._is_checked(node.text(), use):
            return
        before = len(self.inputs)
        if holder and holder[0].text() in ("self", "this", "cls"):
            self._follow_bindings(bindings_at(self._facts, name.text(), use, None)[0], node.text())
        else:
            self._follow_all(holder, use)
        if len(self.inputs) > before:
            self.inputs[before:] = [node.text()]

    def _follow_call(self, call: Invocation, use: Node) -> None:
        name, arguments = call.name.lower(), call.arguments
        receiver = [call.receiver] if call.receiver and not self._is_module(call.receiver.text()) else []
        is_tagged = call.holder is not None and call.holder.kind() in self._syntax.strings
        module = call.receiver.text().lower() if call.receiver and not receiver else ""
        if (
            is_tagged
            or re.search(_HARMLESS_MODULE, module)
            or (re.search(_HARMLESS_CALL, name) and "path" not in module)
        ):
            return
        if name == "map" and receiver and arguments and (body := arguments[0].field("body")):
            self._follow_mapping(receiver[0], arguments[0], body, use)
        elif name in _FILLERS:
            self._follow_all(arguments[_FILLERS[name] :][:1], use)
        elif name in _CHOOSES_FROM_RECEIVER and (receiver or name == "repeat"):
            self._follow_all(receiver + arguments[1:] * name.startswith("get") or arguments[:1], use)
        elif name in _PASSES_TEXT.split() and (
            receiver or arguments or name in ("new", "stringbuilder", "arraylist", "vec")
        ):
            self._follow_all(receiver, use)
            self._follow_format(arguments[name.startswith("fprint") :], use)
            self._follow_inline_names(call, use)
        elif name != "make":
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
        for function in functions_around(self._facts, use):
            bindings, is_certain = bindings_at(self._facts, name, use, function)
            found = [*bindings, *found]
            parameter = next((each for each in function.signature.parameters if each.name == name), None)
            if parameter and not is_certain and not re.fullmatch(self._syntax.plain_type, parameter.type):
                self._add_input(name)
            if is_certain or parameter or not all(binding.appends for binding in bindings):
                self._follow_bindings(found, "")
                return
        found = [*bindings_at(self._facts, name, use, None)[0], *found]
        before = len(self.inputs)
        self._follow_bindings(found, "" if re.fullmatch(_SCHEMA_NAME, name) else name)
        if re.fullmatch(_CONSTANT_NAME, name):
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
        if re.fullmatch(_CONSTANT_NAME, name) or name == "request":
            return False
        return name in self._facts.derive(origins) or re.fullmatch(_MODULE_NAME, name) is not None

    def _is_checked(self, name: str, use: Node) -> bool:
        """Whether the function has already tested it against a list or a pattern."""
        functions = functions_around(self._facts, use)
        return any(self._facts.derive(_checks, each).get(name, start_of(use) + 1) < start_of(use) for each in functions)


def _terms(node: Node) -> list[Node]:
    """A long chain of `+` nests deeper than recursion may go."""
    terms = pick(node, "right")
    while (left := node.field("left")) and left.kind() == node.kind() and field_text(left, "operator") == "+":
        node = left
        terms += pick(node, "right")
    return [*pick(node, "left"), *reversed(terms)]


def _checks(facts: Facts, function: "Definition") -> dict[str, int]:
    """Where a function first checks each name."""
    checks = reversed(list(re.finditer(_CHECKED, function.text)))
    return {"".join(check.groups("")): start_of(function.node) + check.start() for check in checks}
