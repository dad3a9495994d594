"""Runs a language's shield sections over a file: its patterns, stubs, floats and dependencies."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from interlock.languages.matching.matches import (
    CodeMatch,
    comments_in,
    flow_of,
    functions_around,
    pick_one,
    search,
    start_of,
    statements_in,
)
from interlock.languages.matching.patterns import (
    CallPattern,
    Query,
    RulePattern,
    ShieldTable,
    cued_patterns,
    expand_shared,
    file_words_of,
    shield_table,
)
from interlock.languages.nodes import Node, find_kinds, line_of
from interlock.languages.source_file import SourceFile
from interlock.model.code import Import

if TYPE_CHECKING:
    from interlock.languages.definitions import Definition
    from interlock.languages.matching.values import Origins

_FRACTION = r"-?\d[\d_]*\.\d+(?:_?f\d*|[dDF])?"
_EMPTY = (
    r"""None|null|nil|undefined|[Tt]rue|[Ff]alse|-1|0(?:\.0)?|""|''|\[\]|\(\)|[\w.\[\]]*\{\}|vec!\[\]"""
    r"|[\w.:<> ]+(?:::new|::default|\.of|\.empty\w*|List<>)\(\)|Ok\((?:\(\)|vec!\[\]|[\w:]+\(\))\)"
)
_IDLE = rf"(?:pass|\.\.\.|(?:let )?_ = \w+|return|(?:return )?(?:{_EMPTY})(?:, (?:{_EMPTY}))*);?"
_NO_WORK = (
    r"(?i)sleep|delay|setTimeout|Promise|resolve|print\w*|puts|log|debug|info|warn(?:ing)?|ok|some|vec|dict|list|of"
    r"|json(?:ify)?|\w*Response|now|Date|toISOString|isoformat|to_string"
)
_SIGNS_OF_WORK = ("if", "for", "while", "switch", "match", "case", "self", "this", "$this")
_ANSWERS_YES = r"(?m)(?:return|=) [tT]rue|(?:^|;)\s*true(?: \}|$)"
_ASSIGNS_A_DEFAULT = r"(?s)[^=(]*?([$@]?\w+)(?:: [^=(]+)? = (.*?);?$"


def find_matches(file: SourceFile, rule_id: str) -> list[CodeMatch]:
    """Return the places that any of a shield's patterns matches, each once."""
    return list({start_of(match.node): match for match, _, _ in _run_patterns(file, rule_id)}.values())


def find_injections(file: SourceFile, rule_id: str) -> "Iterator[tuple[CodeMatch, Origins]]":
    """Yield the places where outside input reaches one of a shield's patterns, each once."""
    reported = set()
    for match, value, literal in _run_patterns(file, rule_id):
        if value is not None and start_of(match.node) not in reported:
            from interlock.languages.matching.values import Origins

            origins = Origins(file, value, match.node)
            if origins.inputs and re.search(literal, origins.literal):
                reported.add(start_of(match.node))
                yield match, origins


def _run_patterns(file: SourceFile, rule_id: str) -> Iterator[tuple[CodeMatch, Node | None, str]]:
    """Yield each match with its dangerous value, and the regex that the value's fixed text must have."""
    table = shield_table(file, rule_id)
    for pattern in cued_patterns(file, rule_id, file.derive(file_words_of)):
        found = _run_rule(file, pattern, table) if isinstance(pattern, RulePattern) else _run_call(file, pattern)
        yield from ((match, value, table.expand(pattern.literal)) for match, value in found)


def _run_rule(file: SourceFile, pattern: RulePattern, table: ShieldTable) -> Iterator[tuple[CodeMatch, Node | None]]:
    for node in search(file.root, table.expand_rule(pattern.rule)):
        if node.is_named() and not (pattern.handler and _is_answered(file, node, table.expand("<empty>"))):
            whole = node.parent() if pattern.clause or pattern.handler else None
            yield CodeMatch(file, node, pattern.name, whole), node.get_match("VALUE")


def _run_call(file: SourceFile, pattern: CallPattern) -> Iterator[tuple[CodeMatch, Node | None]]:
    from interlock.languages.matching.calls import calls_to, shell_script_in

    for call in (call for name in pattern.calls for call in calls_to(file, name)):
        if not call.is_tagged and pattern.fits(call.node.text()):
            if isinstance(pattern.argument, int):
                value = call.argument(pattern.argument, pattern.keywords)
            else:
                value = shell_script_in(file, call) if pattern.argument == "script" else call.receiver
            yield CodeMatch(file, call.callee, f"`{call.name}`", call.node), value


def _is_answered(file: SourceFile, handler: Node, empty: str) -> bool:
    """Return whether the code around an idle handler answers the error. `empty` is a regex for what is no answer."""
    flow, attempt = flow_of(file), handler.ancestors()[0]

    def has_statement(node: Node, regex: str) -> bool:
        return any(re.match(regex, statement.text()) for statement in statements_in(node, flow))

    if re.search("[fF]alse", handler.text()) and re.search(_ANSWERS_YES, attempt.text()):
        return True  # it asks a yes-or-no question
    if any(each.kind() == handler.kind() and has_statement(each, r"(?:raise|throw)\b") for each in handler.ancestors()):
        return True  # it cleans up before another error is raised
    if has_statement(handler, r"return\b|[$@\w.]+ = "):
        return False
    body = statements_in(attempt.field("body") or attempt, flow)
    tried = [statement.text() for statement in takewhile(lambda each: each.kind() != handler.kind(), body)]
    return _falls_back(attempt, tried, empty) or _keeps_a_default(attempt, tried, empty)


def _falls_back(attempt: Node, tried: list[str], empty: str) -> bool:
    """Return whether it has the form `try { return fast() } catch {} return slow()`."""
    answer = rf"(?!return ?(?:{empty})?;?$)(?:return|raise|throw)\b"
    returns = any(re.match(r"return\b", text) for text in tried)
    return returns and any(re.match(answer, later.text()) for later in attempt.next_all())


def _keeps_a_default(attempt: Node, tried: list[str], empty: str) -> bool:
    """Return whether it has the form `width = 80; try { width = measure() } catch {}`."""
    previous = attempt.prev()
    default = re.match(_ASSIGNS_A_DEFAULT, previous.text()) if previous else None
    if default is None or re.fullmatch(empty, default[2]):
        return False
    only_assigns = all(re.match(r"[$@]?\w+ = ", text) for text in tried)
    return only_assigns and any(text.startswith(f"{default[1]} = ") for text in tried)


class StubTable(NamedTuple):
    """The `shield/placeholder` section."""

    fails: str
    """A regex for a statement that fails in place of the code."""
    failing_kinds: Sequence[str]
    idle: str = "(?!)"
    """A regex for the statements that do nothing, beyond those that all languages share."""
    body: str = "$body"
    body_is_optional: bool = False
    """An empty function has no body node."""
    declares_only: Query | None = None
    """Matches a function that by design does nothing."""


class Stub(NamedTuple):
    """A function body that does nothing."""

    statement: CodeMatch | None
    """None if the body is empty."""
    fails: bool
    """Whether it raises, where others return."""
    comments: list[CodeMatch]
    """Its comments and its docstring."""


def stub_table(file: SourceFile) -> StubTable | None:
    section = file.language.section("shield/placeholder") if file.language else None
    return StubTable(**section) if section else None


def has_body(file: SourceFile, function: "Definition") -> bool:
    table = file.derive(stub_table)
    return table is not None and (table.body_is_optional or pick_one(function.node, table.body) is not None)


def stub_in(file: SourceFile, function: "Definition") -> Stub | None:
    """Return a function's stub, or None if it does something or by design has no body."""
    table, flow = file.derive(stub_table), flow_of(file)
    if table is None or function.kind != "function" or not has_body(file, function) or file.path.endswith(".pyi"):
        return None
    body = pick_one(function.node, table.body)
    if body and body.kind() not in flow.blocks:
        return None
    statements = statements_in(body, flow) if body else []
    docstring = statements[:1] if statements and statements[0].text().lstrip("r")[:3] in ('"""', "'''") else []
    working = statements[len(docstring) :]
    failing = [statement for statement in working if re.match(expand_shared(table.fails), statement.text())]
    if not all(each in failing or re.fullmatch(f"{_IDLE}|{table.idle}", each.text()) for each in working):
        return None
    if table.declares_only and function.node.matches(**table.declares_only):
        return None
    comments = [*comments_in(file, function.node), *(CodeMatch(file, node) for node in docstring)]
    return Stub(next((CodeMatch(file, node) for node in failing or working), None), bool(failing), comments)


def work_done_in(file: SourceFile, function: "Definition") -> list[str]:
    """Return a function's calls, branches and uses of its object. Waiting, logging and making a reply are left out."""
    from interlock.languages.matching.calls import call_at

    flow = flow_of(file)
    calls = (call_at(node, flow) for node in find_kinds(function.node, list(flow.calls)))
    names = [call.name for call in calls if call and not re.fullmatch(_NO_WORK, call.name)]
    return names + [word for word in function.body if word in _SIGNS_OF_WORK]


def find_unwritten_branches(file: SourceFile) -> list[CodeMatch]:
    """Return the statements that fail as "not implemented", where they are less than a function's whole body."""
    table = file.derive(stub_table)
    if table is None:
        return []
    fails, admits = expand_shared(table.fails), expand_shared("^todo!|<unwritten>")
    failing = [node for node in find_kinds(file.root, table.failing_kinds) if re.match(fails, node.text())]
    matches = [CodeMatch(file, node) for node in failing if re.search(admits, node.text())]
    return [match for match in matches if not any(stub_in(file, each) for each in functions_around(file, match.node))]


def find_floats(file: SourceFile) -> Iterator[tuple[CodeMatch, str]]:
    """Yield each name that holds a binary floating-point number, with the text of its value."""
    from interlock.languages.matching.calls import bindings_in

    flow, table = flow_of(file), shield_table(file, "shield/float-money")
    for binding in bindings_in(file, {**flow.assignments, **flow.declarations}):
        value = binding.values[0].text() if len(binding.values) == 1 else ""
        # A fraction in a table of data or in an argument says nothing of the type that will hold it.
        is_variable = binding.node.kind() in flow.assignments or binding.node.kind() == "default_parameter"
        is_float = re.search(table.float_type, binding.type) or re.search(table.float_value, value)
        if (is_float or (is_variable and re.fullmatch(_FRACTION, value))) and "Decimal" not in binding.type + value:
            yield CodeMatch(file, binding.target, binding.name), value


def find_dependencies(file: SourceFile) -> Iterator[Import]:
    """Yield every module that a file uses, imported or not. An import of several lines is placed at its first."""
    section = file.language.section("shield/boundary") if file.language else {}
    statements = find_kinds(file.root, section["long_imports"]) if "long_imports" in section else []
    first = {line: line_of(node) for node in statements for line in range(line_of(node), node.range().end.line + 2)}
    yield from (imported._replace(line=first.get(imported.line, imported.line)) for imported in file.imports)
    imported_names = {imported.alias for imported in file.imports}
    for node in search(file.root, section["inline_imports"]) if "inline_imports" in section else ():
        if node.kind() in flow_of(file).strings:
            yield Import(node.text().strip("\"'"), "", "", line_of(node))
        elif (path := re.fullmatch(r"((\w+)[\w.:]*?)(?:\.|::)(\w+)", node.text())) and path[2] not in imported_names:
            yield Import(path[1], path[3], "", line_of(node))
