"""Follows a value back through one function, to the fixed text and the outside input that it is made of."""

import re
from typing import TYPE_CHECKING

from interlock.languages.matching.calls import Assignment, CallNode, bindings_at, call_at, import_origins
from interlock.languages.matching.matches import flow_of, functions_around, pick, pick_one, start_of
from interlock.languages.nodes import Node, parts, unquote
from interlock.languages.source_file import SourceFile

if TYPE_CHECKING:
    from interlock.languages.definitions import Definition

# What well-known names say of a value, in every language. Calls are matched in lower case.
_CONSTANT = r"_*[A-Z][A-Z0-9_]+|__\w+|length|size|sep|executable"
_MODULE = r"[A-Z][a-z]\w*|os\.path|fmt|strings|html_escape|ammonia"
_FROM_OUTSIDE = r"(?i)(?:request|req|process\.env)\b"
_SCHEMA = r"(?i).*(?:table|table_?name|columns|cols|schema|query|sql)"
"""A name like this that the file never gives a value is a constant from another file."""
_BOUND_VALUES = r"(?:values|params|replacements|bind)(?::|$)"
"""The entry of a query object that the driver binds."""

_HARMLESS_MODULE = r"escape|^(?:shlex|ammonia|math|uuid)$"
_HARMLESS_CALL = (
    r"(?<!un)(?<!get)(?<!get_)(?:escape|quote)|saniti[sz]e|purify|encode(?:uri|for)|urlencode|^for(?:html|java)"
    r"|placeholder|clause|^(?:clean|esc|xss|identifier|literal|dumps|stringify|format_html|include_str|make"
    r"|render_to_string|render_template|renderto\w+"
    r"|int\d*|float|bool|number|boolean|round|abs|parse(?:int|float|long)|itoa|atoi|format(?:int|float)|tofixed"
    r"|len|size|length|count|range|push|uuid\d?|randomuuid|hexdigest|getpid|now|time|isoformat|strftime|toisostring)$"
)
"""A call that escapes its argument, or returns a number, an id or a date."""

_CONTAINERS = ("new", "stringbuilder", "stringbuffer", "stringjoiner", "arraylist", "vec", "list", "tuple", "set")
_PASSES_TEXT = (
    r"(?:s|f)print[f]?|format(?:ted)?|write(?:ln)?|substitute|join(?:ing)?|concat|append|add|replace(?:all)?"
    r"|dedent|[lr]?strip|trim\w*|(?:to_?)?(?:lower|upper)(?:case)?|encode|decode|split(?:lines)?"
    r"|str|string|text|sql|to_?string|to_owned|as_(?:str|bytes|ref)|getbytes|into|from|clone|valueof|unwrap"
    r"|of|aslist|frozenset|sorted|freeze|iter|stream|collect|keys|values|items|entries"
    r"|open|read(?:_text|_bytes|filesync)?|path|dirname|abspath|resolve|compile|(?:file|object)inputstream|xmldecoder"
)
"""A call whose result is made of its receiver and arguments. The result of an unlisted call is an input."""
_CHOOSES = ("filter", "slice", "substring", "bindparams", "repeat")
"""Calls whose result is made of the receiver alone."""
_CONVERTS = ("rebind",)
"""Calls whose result is made of the arguments alone."""
_RUN_A_CALLBACK = ("usememo", "creatememo", "computed", "$derived")
"""Calls whose result is that of the function, or is the expression, that they are given."""
_LOOKS_UP = ("get", "getordefault")
_FILLS = {"fill": 0, "ncopies": 1, "repeat": 0, "array_fill": 2, "str_repeat": 0}
"""Calls that make copies of one argument, with its position."""

_NAME = r"([\w.]{1,100})"
_ALLOWED = r"(?:[A-Z]{2}|(?i:allow|valid|known|support|permit|whitelist|column|field|sortable))"
_CHECKED = (
    rf"(?<!for )\b{_NAME}\s+(?:not\s+)?in\s+(?:[({{\[]|[\w.]{{0,40}}{_ALLOWED})"
    rf"|(?:{_ALLOWED}\w{{0,40}}|[\])]|slices)\.(?:includes|has|[cC]ontains\w*)\((?:[\w.]+, )?&?{_NAME}"
    rf"|(?:fullmatch|re\.match|[A-Z]\.match|\.test|\.matcher|MatchString|is_match)\((?:.{{0,80}}, )?&?{_NAME}\)"
    rf"|\b{_NAME}\.(?:isdigit|isalnum|isidentifier|isdecimal|matches)\(|(?:if !|ok := )\w+\[{_NAME}\]"
)
"""A test of a name against a list or a pattern. One group holds the name."""
_SELF = ("self", "this", "cls", "$this")


class Origins:
    """The fixed text and the outside inputs that one value is made of."""

    def __init__(self, file: SourceFile, node: Node, use: Node) -> None:
        """`use` is where names are looked up for a node that is not in the file's own tree: a macro's argument."""
        self._file = file
        self._flow = flow_of(file)
        self._followed: set[tuple[int, str]] = set()
        self._pieces: list[str] = []
        self.inputs: list[str] = []
        """The expressions in it that come from outside the function."""
        self._follow(node, use)

    @property
    def literal(self) -> str:
        """Its fixed text, with `_` for each gap."""
        return "".join(self._pieces)

    def _follow(self, node: Node, use: Node) -> None:
        kind, flow = str(node.kind()), self._flow
        use = node if node.ancestors()[-1] == self._file.root else use
        if kind in ("pair", "shorthand_property_identifier") and re.match(_BOUND_VALUES, node.text()):
            return
        if kind in flow.strings:
            self._follow_string(node, use)
        elif kind in flow.names:
            self._follow_name(node.text(), use)
        elif kind in flow.operations:
            self._follow_operation(node, use)
        elif kind in flow.made_of or kind in flow.sequences:
            self._follow_all(pick(node, flow.made_of.get(kind, "$*")), use)
        elif re.search(flow.safe, node.text()):
            return
        elif kind in flow.members:
            self._follow_member(node, use)
        elif call := call_at(node, flow):
            self._follow_call(call, use)
        elif not (kind in flow.numbers or kind in flow.constants or kind.endswith("_literal")):
            self._add_input(node.text())

    def _follow_all(self, nodes: list[Node], use: Node) -> None:
        for node in nodes:
            self._follow(node, use)

    def _add_input(self, text: str) -> None:
        self._pieces.append("_")
        self.inputs.append(text)

    def _follow_string(self, node: Node, use: Node) -> None:
        if not parts(node):
            self._pieces.append(unquote(node))
        for part in parts(node):
            if part.kind() in self._flow.holes:
                before = len(self._pieces)
                self._follow_all(pick(part, self._flow.holes[str(part.kind())]), use)
                if len(self._pieces) == before:
                    self._pieces.append("_")
            elif not str(part.kind()).endswith(("_start", "_end")):
                self._pieces.append(part.text())

    def _follow_operation(self, node: Node, use: Node) -> None:
        operands, operator = pick(node, ("$0", "$-1")), _operator_of(node)
        if operator == "%":
            values = [part for right in operands[1:] for part in (parts(right) if right.kind() == "tuple" else [right])]
            self._follow_format([*operands[:1], *values], use)
        elif operator in ("*", "&&"):
            self._follow_all(operands[:1] if operator == "*" else operands[1:], use)
        elif operator in ("+", ".", "/", "||", "??"):
            terms = _chained_operands(node)
            is_arithmetic = operator in ("+", "/") and len(terms) == 2 and terms[1].kind() in self._flow.numbers
            self._follow_all([] if is_arithmetic else terms, use)

    def _follow_format(self, arguments: list[Node], use: Node) -> None:
        """Follow a template and its values, except those that it prints as numbers."""
        verbs = re.findall(r"%[-+ #\d.]*([a-zA-Z])", arguments[0].text().replace("%%", "")) if arguments else []
        if len(verbs) == len(arguments) - 1:
            arguments = [node for node, verb in zip(arguments, ["s", *verbs], strict=True) if verb not in "dfgt"]
        self._follow_all(arguments, use)

    def _follow_member(self, node: Node, use: Node) -> None:
        slots = self._flow.members[str(node.kind())]
        holder, name = pick(node, slots["object"]), pick_one(node, slots["name"]) or node
        from_outside = re.match(_FROM_OUTSIDE, node.text())
        if (re.fullmatch(_CONSTANT, name.text()) and not from_outside) or self._is_checked(node.text(), use):
            return
        before = len(self.inputs)
        if holder and holder[0].text() in _SELF:
            self._follow_bindings(bindings_at(self._file, name.text(), use, None)[0], node.text())
        else:
            self._follow_all(holder, use)
        if len(self.inputs) > before:
            self.inputs[before:] = [node.text()]

    def _follow_call(self, call: CallNode, use: Node) -> None:
        name, arguments = call.name.lower(), call.arguments
        module = call.receiver.text() if call.receiver and self._is_module(call.receiver.text()) else ""
        receiver = [call.receiver] if call.receiver and not module else []
        if call.is_tagged or _is_harmless(module.lower(), name):
            return
        if receiver and name == "map" and arguments and (body := arguments[0].field("body")):
            self._follow_mapping(receiver[0], arguments[0], body, use)
        elif name in _RUN_A_CALLBACK and arguments:
            self._follow(arguments[0].field("body") or arguments[0], use)
        elif receiver and name in _CHOOSES:
            self._follow_all(receiver, use)
        elif receiver and name in _LOOKS_UP:
            self._follow_all(receiver + arguments[1:], use)  # the table and the default, but not the key
        elif name in _CONVERTS:
            self._follow_all(arguments, use)
        elif name in _FILLS:
            self._follow_all(arguments[_FILLS[name] :][:1], use)
        elif name in _CONTAINERS or ((receiver or arguments) and self._passes_text(name)):
            self._follow_all(receiver, use)
            self._follow_format(arguments[1:] if name.startswith("fprint") else arguments, use)
            self._follow_inline_names(call, use)
        else:
            self._add_input(call.node.text())

    def _passes_text(self, name: str) -> bool:
        return re.fullmatch(f"{_PASSES_TEXT}|{self._flow.passes_text}", name) is not None

    def _follow_inline_names(self, call: CallNode, use: Node) -> None:
        """Follow each `{name}` in the template of a macro."""
        if call.node.field("macro") is not None:
            text = call.node.text().replace("{{", "")
            for name in re.findall(r"\{([A-Za-z_]\w*)[:}]", text):
                if not re.search(rf",\s*{name}\s*=", text):
                    self._follow_name(name, use)

    def _follow_mapping(self, items: Node, callback: Node, body: Node, use: Node) -> None:
        """Follow a `map` call. Its items count only if the callback uses them, unlike `ids.map(() => "?")`."""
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
        if name in self._flow.implicit_parameters and (values := pick(use, self._flow.implicit_parameters[name])):
            self._follow(values[-1], values[-1])
            return
        found: list[Assignment] = []
        for function in functions_around(self._file, use):
            bindings, is_certain = bindings_at(self._file, name, use, function)
            found = [*bindings, *found]
            parameters = function.signature.parameters
            parameter = next((each for each in parameters if each.name in (name, name.lstrip("$"))), None)
            if parameter and not is_certain and not re.fullmatch(self._flow.plain_type, parameter.type):
                self._add_input(name)
            if is_certain or parameter or not all(binding.appends for binding in bindings):
                self._follow_bindings(found, "")
                return
        found = [*bindings_at(self._file, name, use, None)[0], *found]
        before = len(self.inputs)
        self._follow_bindings(found, "" if re.fullmatch(_SCHEMA, name) else name)
        if re.fullmatch(_CONSTANT, name):
            del self.inputs[before:]  # whatever a module works out as it loads, no caller chose it

    def _follow_bindings(self, bindings: list[Assignment], name: str) -> None:
        """Follow the values of some assignments. `name` is an input if none of them gives it a value."""
        if any(binding.is_a_count or re.fullmatch(self._flow.plain_type, binding.type) for binding in bindings):
            return
        if name and not any(binding.values for binding in bindings):
            self._add_input(name)
        for binding in bindings:
            if (mark := (start_of(binding.node), binding.name)) not in self._followed:
                self._followed.add(mark)
                for value in binding.values:
                    self._follow(value, value)

    def _is_module(self, name: str) -> bool:
        """Return whether a name is a module or a class. An imported constant, or a request, is a value."""
        if re.fullmatch(_CONSTANT, name) or name == "request":
            return False
        return name in self._file.derive(import_origins) or re.fullmatch(_MODULE, name) is not None

    def _is_checked(self, name: str, use: Node) -> bool:
        """Return whether the function has already tested a name against a list or a pattern."""
        functions = functions_around(self._file, use)
        return any(self._file.derive(_checks, each).get(name, start_of(use) + 1) < start_of(use) for each in functions)


def _is_harmless(module: str, name: str) -> bool:
    is_for_paths = "path" in module  # its `Clean` cleans nothing else
    return not is_for_paths and bool(re.search(_HARMLESS_MODULE, module) or re.search(_HARMLESS_CALL, name))


def _operator_of(node: Node) -> str:
    return next((child.text() for child in node.children() if not child.is_named()), "")


def _chained_operands(node: Node) -> list[Node]:
    """Return the operands of `a + b + c` without recursion, since a long chain nests too deeply for it."""
    operands = pick(node, "$-1")
    while (left := pick_one(node, "$0")) and left.kind() == node.kind() and _operator_of(left) in ("+", "."):
        node = left
        operands += pick(node, "$-1")
    return [*pick(node, "$0"), *reversed(operands)]


def _checks(file: SourceFile, function: "Definition") -> dict[str, int]:
    """Return the place where a function first checks each name."""
    checks = reversed(list(re.finditer("|".join([_CHECKED, *flow_of(file).checks]), function.text)))
    return {"".join(check.groups("")): start_of(function.node) + check.start() for check in checks}
