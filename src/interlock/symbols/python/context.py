"""What the Python code around a use expects of it."""

import re

from interlock.languages.mentions import occurrences
from interlock.languages.nodes import Node, enclosing, field_text, is_field, parts
from interlock.languages.source_file import SourceFile
from interlock.symbols.names import Fate, Use
from interlock.symbols.python.functions import AWAITABLE

_CONSUMING = frozenset(
    (
        *("subscript", "binary_operator", "unary_operator", "not_operator", "comparison_operator", "interpolation"),
        *("augmented_assignment", "assert_statement", "if_statement", "elif_clause", "while_statement", "if_clause"),
        *("list_splat", "dictionary_splat", "for_statement", "for_in_clause", "with_statement", "match_statement"),
    )
)
_TRANSPARENT = ("parenthesized_expression", "as_pattern", "with_item", "with_clause", "boolean_operator")
_NEEDS_A_VALUE = (
    r"len|str|int|float|bool|sum|min|max|abs|round|sorted|list|tuple|set|dict|print|enumerate|zip|any|all|next"
    r"|json\.\w+|self\.assert(?:Equal|True|False|In)"
)
_OF_A_COROUTINE = ("close", "send", "throw", "aclose", "asend", "__await__", "__anext__", "__aiter__", "__aenter__")


def is_guarded(file: SourceFile, use: Use) -> bool:
    expected = "ImportError|ModuleNotFoundError|Exception" if use.role == "import" else "NameError"
    errors = rf"\b(?:{expected}|AttributeError{'|TypeError' if use.call else ''})\b"
    child = use.node
    for node in use.node.ancestors():
        kind = node.kind()
        if kind == "try_statement" and is_field(node, "body", child) and _recovers(node, errors, use):
            return True
        if kind == "except_clause" and re.search(errors, field_text(node, "value").replace("Exception", "")):
            return True  # a fallback, for when the first way fails
        if kind == "with_statement" and is_field(node, "body", child) and _expects(parts(node)[0].text(), errors):
            return True
        if kind == "call" and not is_field(node, "function", child) and _expects(node.text().split(",")[0], errors):
            return True
        child = node
    scope = enclosing(use.node, ("function_definition",)) or file.root
    return re.search(rf"\bhasattr\([^()]+,\s*[\"']{re.escape(use.name)}[\"']", scope.text()) is not None


def fate(call: Node) -> Fate:
    parent = _beyond_brackets(call)
    if parent.kind() == "expression_statement":
        return "dropped"
    if parent.kind() == "assignment" and (target := parent.field("left")):
        return _fate_of_variable(target) if target.kind() == "identifier" else _unpacked(target)
    return _fate_of_value(call)


def _unpacked(target: Node) -> Fate:
    return "consumed" if str(target.kind()).endswith(("pattern", "pattern_list")) else "passed"


def _fate_of_variable(target: Node) -> Fate:
    scope = enclosing(target, ("function_definition", "module")) or target
    later = [
        node
        for node in occurrences(scope, ("identifier",), [target.text()])
        if node.range().start.index > target.range().start.index and not is_field(node.parent(), "attribute", node)
    ]
    fates = {_fate_of_value(node) for node in later}
    handed_on = bool(later) and _fate_of_value(later[0]) == "passed"
    ranked: tuple[Fate, ...] = ("awaited", "passed" if handed_on else "consumed", "returned")
    return next((fate for fate in ranked if fate in fates), "passed")


def _fate_of_value(node: Node) -> Fate:
    parent = _beyond_brackets(node)
    kind = parent.kind()
    if kind == "await" or (kind in _CONSUMING and parent.text().startswith("async ")):
        return "awaited"
    if kind == "attribute":
        return "passed" if field_text(parent, "attribute") in _OF_A_COROUTINE else "consumed"
    if kind == "return_statement":
        return _returned_from(enclosing(parent, ("function_definition",)) or parent)
    if kind == "argument_list" and (call := parent.parent()):
        return "consumed" if re.fullmatch(_NEEDS_A_VALUE, field_text(call, "function")) else "passed"
    if kind == "conditional_expression":
        return "consumed" if parts(parent)[1] == node else "passed"
    if kind == "comparison_operator" and re.search(r"\bis (?:not )?None$", parent.text()):
        return "passed" if node.kind() == "identifier" else "consumed"
    return "consumed" if kind in _CONSUMING else "passed"


def _returned_from(function: Node) -> Fate:
    declared = field_text(function, "return_type")
    if re.search(AWAITABLE, declared):
        return "passed"
    return "consumed" if declared or function.text().startswith("async") else "returned"


def _beyond_brackets(node: Node) -> Node:
    return next(ancestor for ancestor in node.ancestors() if ancestor.kind() not in _TRANSPARENT)


def _recovers(statement: Node, errors: str, use: Use) -> bool:
    for clause in parts(statement):
        caught = " ".join(value.text() for value in clause.field_children("value"))
        if clause.kind() == "except_clause" and (re.search(errors, caught) if caught else use.role == "import"):
            return not parts(clause)[-1].text().startswith("raise")
    return False


def _expects(text: str, errors: str) -> bool:
    return re.search(rf"(?:[rR]aises\w*|suppress)\(.*(?:{errors}|\bException\b)", text, re.DOTALL) is not None
