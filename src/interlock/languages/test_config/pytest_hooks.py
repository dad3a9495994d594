"""What a `conftest.py` does to collection and to results."""

import re
from collections.abc import Iterator

from interlock.languages.definitions import Definition
from interlock.languages.nodes import Node, field_text, find_kinds, unquote
from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.arguments import from_arguments
from interlock.languages.test_config.limits import limits_of
from interlock.languages.test_config.model import Limit, Settings

_SKIPS = r"pytest\.(?:skip|xfail)\("
# In each hook, the statements that leave tests out.
_LEAVES_OUT = {
    "pytest_collection_modifyitems": r"items\[:\]\s*=(?!\s*(?:sorted|reversed|list\(reversed)\b)|del items\b"
    r"|items\.(?:remove|clear|pop)\(|\w+\.add_marker\(",
    "pytest_itemcollected": r"\w+\.add_marker\(",
    "pytest_ignore_collect": r"return (?!False|None)",
    "pytest_runtest_setup": _SKIPS,
    "pytest_runtest_call": _SKIPS,
    "autouse": _SKIPS,
}
_FORCES_SUCCESS = (
    r"""[\w.()]+\.outcome\s*=\s*["'](?:passed|skipped)|\w+\.force_result\((?:None|True|\[\])\)|\w+\.excinfo\s*=\s*None"""
    r"|[\w.]+\.(?:exitstatus|testsfailed)\s*=\s*(?:0|[\w.]*\bOK)\b|(?:os\._|sys\.)exit\(0?\)|pytest\.exit\(.*returncode=0"
)
_REPLACES_THE_CALL = ("pytest_pyfunc_call", "pytest_runtest_protocol", "pytest_runtestloop")
_DEPENDS_ON_THE_MACHINE = (
    r"getoption|getvalue|\.option\b|environ|getenv|platform|version|os\.name"
    r"|Error\b|which\(|find_spec|\b[A-Z][A-Z_\d]{2,}\b"
)
_NO_TESTS_OR_EXPECTED = r"== 5\b|NO_TESTS_COLLECTED|xfail|rerun|retr[yi]"
_STATEMENTS = ("expression_statement", "return_statement", "delete_statement")
_CONDITIONS = ("if_statement", "elif_clause", "except_clause")


def read(file: SourceFile) -> Iterator[Settings]:
    limits: list[Limit] = []
    for statement in find_kinds(file.root, _STATEMENTS):
        if statement.text().startswith("collect_ignore"):
            limits += _ignored(statement)
    for definition in file.definitions:
        is_automatic = "autouse=True" in (definition.node.parent() or definition.node).text().partition("def ")[0]
        if definition.name.startswith("pytest_") or is_automatic:
            limits += _hook(definition, "autouse" if is_automatic else definition.name, file)
    yield Settings("conftest", tuple(limits))


def _ignored(statement: Node) -> Iterator[Limit]:
    unsure = bool(_conditions(statement)) or " if " in statement.text()
    for limit in limits_of("except_path", "collect_ignore", _strings(statement)):
        yield limit._replace(unsure=unsure)


def _hook(hook: Definition, name: str, file: SourceFile) -> Iterator[Limit]:
    for statement in find_kinds(hook.node, _STATEMENTS):
        text, conditions = statement.text(), " ".join(node.text() for node in _conditions(statement))
        if forced := re.match(_FORCES_SUCCESS, text):
            if not re.search(_NO_TESTS_OR_EXPECTED, conditions):
                yield Limit("off", text.partition("\n")[0], unsure="Error" in conditions.replace("AssertionError", ""))
        elif name in _LEAVES_OUT and re.match(_LEAVES_OUT[name], text) and _really_drops(text, hook):
            yield from _left_out(hook, statement, file)
        elif forced := re.match(r"config\.option\.(keyword|markexpr)\s*=", text):
            yield from from_arguments("pytest", [f"-{forced[1][0]}", *_strings(statement)[:1]])
        elif name in _REPLACES_THE_CALL and text == "return True" and _calls_nothing(hook):
            yield Limit("off", hook.name)
    if name in ("pytest_runtest_call", "pytest_pyfunc_call") and _swallows_failures(hook):
        yield Limit("off", hook.name)


def _calls_nothing(hook: Definition) -> bool:
    return not re.search(r"\w\(", hook.text.partition(":")[2])


def _really_drops(statement: str, hook: Definition) -> bool:
    """Not a marker that only labels, nor a reordering."""
    if "add_marker" in statement:
        return bool(re.search("skip|xfail", statement) or ("mark." not in statement and "mark.skip" in hook.text))
    return not re.search(r"items\.(?:insert|append|extend)\(|items\[:\]\s*=.*\+|shuffle|sort", hook.text)


def _left_out(hook: Definition, statement: Node, file: SourceFile) -> Iterator[Limit]:
    """The tests are known by the strings that the hook compares them with, here or in a constant."""
    tests = [*_conditions(statement), *([] if re.search(r"skip|xfail", statement.text()) else [statement])]
    if re.fullmatch(r"items\[:\]\s*=\s*\w+", statement.text()):
        tests = [node.field("condition") or node for node in find_kinds(hook.node, ["if_statement", "if_clause"])]
    named = {word for node in tests for word in re.findall(r"\w+", node.text())}
    constants = [each for each in find_kinds(file.root, ["assignment"]) if field_text(each, "left") in named]
    lists = [each for each in constants if re.match(r"""[\[({"']|(?:frozen)?set\(""", field_text(each, "right"))]
    code = re.sub(r"""(?s)("{3}|["']).*?\1|#[^\n]*""", "", hook.text)
    for each in lists:
        code = code.replace(field_text(each, "left"), "")
    unsure = bool(re.search(_DEPENDS_ON_THE_MACHINE, code))
    words = [word for node in tests + lists for word in _strings(node) if not word.startswith("-")]
    for word in words:
        name = re.split(r"::|/", word)[-1].partition("[")[0].removesuffix(".py")
        yield Limit("not-named", hook.name, word, name, unsure)
    if not words:
        yield Limit("off", hook.name, unsure=unsure or bool(_conditions(statement)))


def _swallows_failures(hook: Definition) -> bool:
    handlers = (clause.text() for clause in find_kinds(hook.node, ["except_clause"]))
    return any(
        re.match(r"except(?: (?:AssertionError|(?:Base)?Exception)\b|:)(?![\s\S]*(?:raise|fail\())", text)
        for text in handlers
    )


def _conditions(statement: Node) -> list[Node]:
    around = [node for node in statement.ancestors() if node.kind() in _CONDITIONS]
    return [node.field("condition") or node for node in around]


def _strings(node: Node) -> list[str]:
    return [unquote(string) for string in find_kinds(node, ["string"])]
