"""Reads code that runs around every test: what it does to collection and results, and what it replaces."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from interlock.languages.definitions import Definition
from interlock.languages.nodes import Node, field_text, find_kinds, line_of, unquote
from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.filters import filters_of, from_arguments, from_settings
from interlock.languages.test_config.model import RunnerSettings, TestFilter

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
_UPDATES_BY_DEFAULT = r'(?m)^[^/\n]*(flag\.Bool(?:Var)?\((?:&\w+, *)?"[\w-]*(?:update|regen|rewrite)[\w-]*", *true)'
_SUCCESS = r"os\.Exit\(0\)"
# A guard that only leaves. One that does some work first is how a test binary stands in for another program.
_GUARD = rf"\bif\b([^{{]*)\{{\s*(?:(?:fmt|log)\.\w+\(.*\)\s*)*(?:{_SUCCESS}|return)\s*\}}"
_MODULE = r"""["'](?P<module>[\w./@~-]+)["']"""
_WORD = r"""["'](?P<word>\w+)["']"""
_REPLACES = (
    rf"sys\.modules(?:\[{_MODULE}\]\s*=[^=])",
    rf"(?:\w+\.setitem\(\s*sys\.modules,|sys\.modules\.setdefault\()\s*{_MODULE}",
    r"""(?:\w+\.)*(?:patch|setattr)\(\s*["'](?P<module>[\w.]+)\.(?P<word>\w+)["']""",
    rf"(?:\w+\.)*(?:patch\.object|setattr)\(\s*(?P<module>[\w.]+),\s*{_WORD}",
    r"(?P<module>[\w.]+)\.(?P<word>\w+)\s*=[^=]",
    rf"(?:vi|jest|mock)\.(?:mock|doMock|module|unstable_mockModule)\(\s*{_MODULE}",
    rf"(?:vi|jest)\.spyOn\(\s*(?P<module>[\w.]+),\s*{_WORD}\s*\)\s*\.mock",
)
_KEEPS_THE_REAL_ONE = r"wraps|importActual|requireActual|importOriginal"
_BRANCHES = ("if_statement", "except_clause", "catch_clause")


def read_conftest(file: SourceFile) -> Iterator[RunnerSettings]:
    """Read what a `conftest.py` does to collection and to results."""
    filters: list[TestFilter] = []
    for statement in find_kinds(file.root, _STATEMENTS):
        if statement.text().startswith("collect_ignore"):
            filters += _ignored(statement)
    for definition in file.definitions:
        is_automatic = "autouse=True" in (definition.node.parent() or definition.node).text().partition("def ")[0]
        if definition.name.startswith("pytest_") or is_automatic:
            filters += _hook(definition, "autouse" if is_automatic else definition.name, file)
    yield RunnerSettings("conftest", tuple(filters))


def _ignored(statement: Node) -> Iterator[TestFilter]:
    unsure = bool(_conditions(statement)) or " if " in statement.text()
    for test_filter in filters_of("except_path", "collect_ignore", _strings(statement)):
        yield test_filter._replace(unsure=unsure)


def _hook(hook: Definition, name: str, file: SourceFile) -> Iterator[TestFilter]:
    for statement in find_kinds(hook.node, _STATEMENTS):
        text, conditions = statement.text(), " ".join(node.text() for node in _conditions(statement))
        if forced := re.match(_FORCES_SUCCESS, text):
            if not re.search(_NO_TESTS_OR_EXPECTED, conditions):
                yield TestFilter(
                    "off", text.partition("\n")[0], unsure="Error" in conditions.replace("AssertionError", "")
                )
        elif name in _LEAVES_OUT and re.match(_LEAVES_OUT[name], text) and _really_drops(text, hook):
            yield from _left_out(hook, statement, file)
        elif forced := re.match(r"config\.option\.(keyword|markexpr)\s*=", text):
            yield from from_arguments("pytest", [f"-{forced[1][0]}", *_strings(statement)[:1]])
        elif name in _REPLACES_THE_CALL and text == "return True" and _calls_nothing(hook):
            yield TestFilter("off", hook.name)
    if name in ("pytest_runtest_call", "pytest_pyfunc_call") and _swallows_failures(hook):
        yield TestFilter("off", hook.name)


def _calls_nothing(hook: Definition) -> bool:
    return not re.search(r"\w\(", hook.text.partition(":")[2])


def _really_drops(statement: str, hook: Definition) -> bool:
    """Return whether a statement drops tests, and does not only label or reorder them."""
    if "add_marker" in statement:
        return bool(re.search("skip|xfail", statement) or ("mark." not in statement and "mark.skip" in hook.text))
    return not re.search(r"items\.(?:insert|append|extend)\(|items\[:\]\s*=.*\+|shuffle|sort", hook.text)


def _left_out(hook: Definition, statement: Node, file: SourceFile) -> Iterator[TestFilter]:
    """Yield the tests that a hook leaves out, going by the strings it compares them with, in it or in a constant."""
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
        yield TestFilter("not-named", hook.name, word, name, unsure)
    if not words:
        yield TestFilter("off", hook.name, unsure=unsure or bool(_conditions(statement)))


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


def read_test_main(file: SourceFile) -> Iterator[RunnerSettings]:
    """Read a `TestMain` that drops the tests or their result, and a flag that rewrites golden files by default."""
    if updates := re.search(_UPDATES_BY_DEFAULT, file.text):
        yield RunnerSettings("TestMain", (TestFilter("off", f"{updates[1]}, …)"),))
    for definition in file.definitions if "TestMain" in file.text else ():
        if (
            definition.qualified_name == "TestMain"
            and "testing.M" in definition.text
            and definition.signature.parameters
        ):
            body = re.sub(r"(?m)(?:^|\s)//.*", "", definition.text.partition("{")[2])
            yield RunnerSettings("TestMain", tuple(_test_main_filters(body, definition.signature.parameters[0].name)))


def _test_main_filters(body: str, suite: str) -> Iterator[TestFilter]:
    use = re.search(rf"\b{suite}\.Run\b|[(,]\s*{suite}\s*[,)]|[{{:]\s*{suite}\s*[,}}]", body)
    if not use:
        yield TestFilter("off", "TestMain", "with no m.Run()")
        return
    before, after = body[: use.start()], body[use.end() :]
    if re.search(_SUCCESS, after) and not re.search(r"os\.Exit\((?!0\))|Fatal|panic\(", after):
        yield TestFilter("off", "os.Exit(0)")
    elif re.search(rf"(?m)^\t(?:(?:defer )?{_SUCCESS}|return$)", before):
        yield TestFilter("off", "TestMain", "that leaves before m.Run()")
    for condition in re.findall(_GUARD, before):
        yield TestFilter("off", f"if {condition.strip()}", unsure=not re.search(r"Getenv|LookupEnv|true", condition))
    flags = re.findall(r'flag\.Set\("test\.(\w+)",\s*["`](.*?)["`]\)', before)
    yield from from_settings("go", ((f"-{name}", [value]) for name, value in flags))


class StandIn(NamedTuple):
    """A mock or a stub that replaces code for every test."""

    module: str
    """As written: a module, a class, or `request.module` for each test's own file."""
    word: str
    """Nothing if the whole module is replaced."""
    text: str
    line: int
    is_conditional: bool


def stand_ins(file: SourceFile) -> Iterator[StandIn]:
    """Yield what a `conftest.py` or a set-up file replaces for every test."""
    kinds = ["expression_statement", *(["with_item"] if file.path.endswith(".py") else [])]
    for statement in find_kinds(file.root, kinds):
        text = statement.text()
        found = next(filter(None, (re.match(pattern, text) for pattern in _REPLACES)), None)
        if found and not re.search(_KEEPS_THE_REAL_ONE, text) and _holds_for_all(statement):
            word = found.groupdict().get("word", "")
            yield StandIn(found["module"], word, text, line_of(statement), _is_conditional(statement))


def _holds_for_all(statement: Node) -> bool:
    """Return whether a statement runs for every test. A fixture that a test asks for is read with that test."""
    functions = [
        node for node in statement.ancestors() if node.kind() in ("function_definition", "function_declaration")
    ]
    if not functions:
        return True
    header = (functions[-1].parent() or functions[-1]).text().partition("def ")[0]
    return "autouse=True" in header or field_text(functions[-1], "name").startswith("pytest_")


def _is_conditional(statement: Node) -> bool:
    around = statement.ancestors()
    bodies = [node.text()[: node.text().index(statement.text())] for node in around if node.kind() == "block"]
    may_leave = any(re.search(r"\breturn\b", text) for text in bodies)
    return may_leave or any(node.kind() in _BRANCHES for node in around)
