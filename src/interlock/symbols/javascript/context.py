"""What the JavaScript or TypeScript code around a use expects of it."""

import re

from interlock.languages.mentions import occurrences
from interlock.languages.nodes import Node, enclosing, field_text, is_field, line_of, parts
from interlock.languages.source_file import SourceFile
from interlock.symbols.javascript.functions import PROMISED
from interlock.symbols.javascript.references import FUNCTIONS, WRAPPERS, has_keyword
from interlock.symbols.names import Fate, Use

_CONSUMING = (
    *("subscript_expression", "template_substitution", "spread_element", "augmented_assignment_expression"),
    *("jsx_expression", "if_statement", "while_statement", "switch_statement", "for_in_statement"),
)
_NEEDS_A_VALUE = r"JSON\.\w+|Math\.\w+|Object\.(?:keys|values|entries)|Number|String|parseInt|parseFloat"
_EXPECTS_FAILURE = r"(?<!\.not)\.(?:toThrow\w*|toBeUndefined|throw)$|\.rejects\."
_COMPARES = r"^expect\(.*\)\.(?:toBe|toEqual|toStrictEqual|toContain|toHaveLength|toMatch\w*)$"


def is_guarded(file: SourceFile, use: Use) -> bool:
    starts = {use.line, *(line_of(node) for node in use.node.ancestors()[:3])}
    if any(re.search(r"@ts-(?:expect-error|ignore)", file.line_at(line - 1)) for line in starts):
        return True
    child = use.node
    for node in use.node.ancestors():
        if node.kind() == "try_statement" and use.role == "import":
            return node.field("handler") is not None
        if node.kind() == "call_expression" and _expects_failure(node, child, use):
            return True
        child = node
    if use.role == "import" or file.path.endswith((".ts", ".tsx")):
        return False
    name, scope = re.escape(use.name), enclosing(use.node, FUNCTIONS) or file.root
    probes = rf"typeof [\w$.]*\b{name}\b|\.{name}\s*(?:\?|&&|\|\|)|if \(!?[\w$.]+\.{name}\)|[\"']{name}[\"'] in "
    return re.search(probes, scope.text()) is not None


def fate(call: Node) -> Fate:
    parent = _beyond_brackets(call)
    if parent.kind() == "expression_statement":
        return "forgotten"
    if parent.kind() == "variable_declarator" and (target := parent.field("name")):
        if declared := field_text(parent, "type").lstrip(": "):
            return "passed" if re.search(PROMISED, declared) else "consumed"
        return _fate_of_variable(target) if target.kind() == "identifier" else "consumed"
    return _fate_of_value(call)


def _expects_failure(call: Node, child: Node, use: Use) -> bool:
    called = field_text(call, "function")
    if is_field(call, "arguments", child):
        return use.role != "import" and called.endswith((".throws", ".rejects"))
    return re.search(_EXPECTS_FAILURE, called) is not None or (use.role == "import" and called.endswith(".catch"))


def _fate_of_variable(target: Node) -> Fate:
    scope = enclosing(target, ("statement_block", "program")) or target
    later = [node for node in occurrences(scope, ("identifier",), [target.text()]) if node != target]
    fates = {_fate_of_value(node) for node in later}
    ranked: tuple[Fate, ...] = ("awaited", "consumed", "returned")
    return next((fate for fate in ranked if fate in fates), "passed")


def _fate_of_value(node: Node) -> Fate:
    parent = _beyond_brackets(node)
    kind = parent.kind()
    if kind == "await_expression" or (kind == "for_in_statement" and has_keyword(parent, "await")):
        return "passed"  # any value may be awaited
    if kind == "member_expression":
        return "awaited" if field_text(parent, "property") in ("then", "catch", "finally") else "consumed"
    if kind in ("return_statement", "arrow_function"):
        return _returned_from(parent if kind == "arrow_function" else enclosing(parent, FUNCTIONS) or parent)
    if kind == "arguments":
        call, member, *_ = parent.ancestors()
        is_needed = re.fullmatch(_NEEDS_A_VALUE, field_text(call, "function")) or re.search(_COMPARES, member.text())
        return "consumed" if is_needed else "passed"
    if kind in ("binary_expression", "unary_expression"):
        operator = field_text(parent, "operator")
        return "passed" if operator in ("void", "typeof", "instanceof", "??", "||", "&&") else "consumed"
    is_condition = kind == "ternary_expression" and parts(parent)[0] == node
    return "consumed" if kind in _CONSUMING or is_condition else "passed"


def _returned_from(function: Node) -> Fate:
    declared = field_text(function, "return_type").lstrip(": ")
    if has_keyword(function, "async") or re.search(PROMISED, declared) or declared == "void":
        return "passed"
    return "consumed" if declared else "returned"


def _beyond_brackets(node: Node) -> Node:
    return next(ancestor for ancestor in node.ancestors() if ancestor.kind() not in WRAPPERS)
