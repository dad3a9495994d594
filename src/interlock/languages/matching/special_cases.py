"""Finds where source code looks for the test runner, exits early, or gives a fixed answer for a fixed input."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from interlock.languages.definitions import Definition
from interlock.languages.matching.matches import Slots, pick_one
from interlock.languages.nodes import COMMENTS, Node, find_kinds, line_of, tokens
from interlock.languages.source_file import SourceFile

_LITERAL = r"""(?<![\w.])\d[\d_]*(?:\.\d+)?|"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|`([^`]*)`"""
_EQUALS = frozenset(
    ("==", "===", "in", "equals", "Equals", "equalsIgnoreCase", "Equal", "DeepEqual", "includes", "matches")
)
_INEQUALITIES = frozenset(("<", ">", "<=", ">=", "!=", ".."))
_ANY_OF = frozenset(("in", "includes", "or", "||", "|"))
_BOOLEANS = frozenset(("true", "false", "True", "False"))
_NOT_AN_ANSWER = frozenset(("raise", "throw", "panic", "Err", "Errorf", "errors", "if", "for", "=", ":=", "+=", "${"))
_NOT_ALWAYS_RUN = (
    r"string|heredoc|(?:^|_)(?:if|unless|case|when|catch|except|rescue|match|switch|while|until"
    r"|ternary|conditional|binary|boolean|elvis)(?:_|$)"
)
_ANY_OF_A_TYPE = r"isinstance \w+ (?:int|float|str|list|dict|tuple|object)(?: \w+)*|\w+ instanceof (?:Object|Number)"
_EXIT_WORDS = ("xit", "quit", "halt", "die")  # every match of a language's exits has one of these
_OUTPUTS = frozenset(("print", "console", "fmt", "puts", "echo"))
_CONSTANT_WORDS = _BOOLEANS | {
    *("return", "then", "new", "nil", "null", "int", "string", "float64", "byte", "as", "const"),
    *("map", "vec", "set", "array", "listOf"),
}


class SpecialCaseTable(NamedTuple):
    """The `tests/special-cased` section."""

    runner_signs: Sequence[str]
    """Regexes for code that looks for a test runner."""
    mode_signs: Sequence[str]
    """Regexes for code that looks for a test mode, which a project may have good uses for."""
    exits: str
    """A regex for ending the process with status 0."""
    functions: Sequence[str]
    """The kinds of node whose code runs only when it is called."""
    equality: str
    """The name of the method that compares two objects."""
    choices: Mapping[str, Slots]
    """Each has a `result`, and one of `condition`, `case` and `key`."""
    mode_files: str = "(?!)"
    """A regex for the paths of settings and tasks, whose job it is to ask for the mode."""
    catchable_exits: str = "(?!)"
    """A regex for the exits that a runner can catch inside a test."""
    always_called: str = "(?!)"
    """A regex for a call whose callback is certain to run."""
    runs_on_load: Sequence[str] = ()
    """The names of functions that run when their file is loaded."""
    loaded_by: Literal["import", "name", "directory"] = "import"
    """How a test comes to load a source file."""
    set_up_files: Sequence[str] = ()
    """The ends of the paths of files that a runner loads before any test."""
    test_code: str = ""
    """A regex for where the tests at the end of a source file begin."""


class RunnerCheck(NamedTuple):
    """Code that asks whether tests are running."""

    text: str
    line: int
    names_a_runner: bool
    """False for a test mode, which a project may have good uses for."""
    function: Definition | None
    effect: str
    """The code that depends on it."""


class Choice(NamedTuple):
    """A fixed answer that is given when something equals fixed values."""

    line: int
    subject: frozenset[str]
    """The words of what is compared."""
    inputs: tuple[str, ...]
    answer: tuple[str, ...]
    """Its literals. A boolean has none."""
    is_table_entry: bool


class EarlyExit(NamedTuple):
    """A statement that ends the process with status 0, under no condition."""

    text: str
    line: int
    function: Definition | None
    """None if it runs when its file is loaded."""


def special_case_table(file: SourceFile) -> SpecialCaseTable:
    assert file.language is not None
    return SpecialCaseTable(**file.language.section("tests/special-cased"))


def source_lines(file: SourceFile) -> int:
    """Return how many lines come before the file's own tests."""
    pattern = special_case_table(file).test_code
    tests = re.search(pattern, file.text) if pattern else None
    return file.text.count("\n", 0, tests.start()) if tests else len(file.lines)


def functions(file: SourceFile) -> list[Definition]:
    return file.derive(_named_functions)


def _named_functions(file: SourceFile) -> list[Definition]:
    named, last = [each for each in file.definitions if each.kind == "function" and each.name], source_lines(file)
    return named if last == len(file.lines) else [each for each in named if each.line <= last]


def edited_functions(old: SourceFile | None, new: SourceFile | None) -> Iterator[tuple[Definition, Definition]]:
    """Yield both versions of each function that kept its name but not its text. Overloads pair in order."""
    if old is None or new is None:
        return
    before, now = functions(old), functions(new)
    same = {each.text for each in before} & {each.text for each in now}
    waiting: dict[str, list[Definition]] = defaultdict(list)
    for function in reversed(before):
        waiting[function.qualified_name] += [] if function.text in same else [function]
    for function in now:
        if function.text not in same and waiting[function.qualified_name]:
            yield waiting[function.qualified_name].pop(), function


def find_runner_checks(file: SourceFile) -> Iterator[RunnerCheck]:
    table, last = special_case_table(file), source_lines(file)
    for pattern in (*table.runner_signs, *table.mode_signs):
        for match in re.finditer(pattern, file.text):
            line = file.text.count("\n", 0, match.start()) + 1
            around = _nodes_around(file.root, *match.span())
            if line <= last and not any(node.kind() in COMMENTS or "string" in node.kind() for node in around[-2:]):
                choice = next((node for node in reversed(around) if node.kind() in table.choices), None)
                effect = choice.text() if choice else "\n".join(file.lines[line - 1 : line + match[0].startswith("#")])
                function = _function_at(file, line + match[0].startswith("#"))
                yield RunnerCheck(match[0], line, pattern in table.runner_signs, function, effect)


def find_exits(file: SourceFile) -> Iterator[EarlyExit]:
    """Yield the unconditional exits with status 0. In a function, yield only those that a runner cannot catch."""
    table = special_case_table(file)
    if not any(word in file.text for word in _EXIT_WORDS):
        return
    for match in re.finditer(f"(?m){table.exits}|(?P<catchable>{table.catchable_exits})", file.text):
        around = _nodes_around(file.root, *match.span())
        if any(node.kind() in COMMENTS or re.search(_NOT_ALWAYS_RUN, str(node.kind())) for node in around):
            continue
        line = file.text.count("\n", 0, match.start()) + 1
        function = next((each for each in [_function_at(file, line)] if each and each.name), None)
        callbacks = [node for node in around if node.kind() in table.functions][bool(function) :]
        if not all(_is_always_called(callback, table) for callback in callbacks):
            continue
        if function is None or function.name in table.runs_on_load:
            yield EarlyExit(match[0], line, None)
        elif not match["catchable"]:
            yield EarlyExit(match[0], line, function)


def _is_always_called(callback: Node, table: SpecialCaseTable) -> bool:
    """Return whether a callback is given to the runner, or to the process for when that ends."""
    return any(re.match(table.always_called, call.text()) for call in callback.ancestors()[:2])


def _nodes_around(root: Node, start: int, end: int) -> list[Node]:
    """Return the nodes that hold a span of text, outermost first."""
    around = [root]
    while inner := [
        child
        for child in around[-1].children()
        if child.range().start.index <= start and end <= child.range().end.index
    ]:
        around.append(inner[0])
    return around


def _function_at(file: SourceFile, line: int) -> Definition | None:
    spans = ((each, each.node.range()) for each in reversed(file.definitions) if each.kind == "function")
    return next((each for each, span in spans if span.start.line < line <= span.end.line + 1), None)


def equals_everything(file: SourceFile, function: Definition) -> bool:
    if function.name != special_case_table(file).equality:
        return False
    code = " ".join(word for word in code_of(function) if word not in ("return", "(", ")", ",", ";"))
    return re.fullmatch(rf"(?:.* (?:or|\|\|) )?[Tt]rue|{_ANY_OF_A_TYPE}", code) is not None and "if " not in code


def code_of(function: Definition) -> list[str]:
    """Return the words of a function's body, without its braces and its docstring."""
    words = list(function.body[1:-1] if function.body[:1] == ("{",) else function.body)
    return words[1:] if words[1:2] == ["return"] and words[0].startswith('"') else words


def find_choices(file: SourceFile, within: Node) -> Iterator[Choice]:
    """Yield the branches, cases and table entries that give a fixed answer for fixed inputs."""
    table = special_case_table(file).choices
    for node in find_kinds(within, table):
        slots = table[str(node.kind())]
        form = next(form for form in ("condition", "case", "key") if form in slots)
        test, result = pick_one(node, slots[form]), pick_one(node, slots["result"])
        if test is None or result is None or not (inputs := literals(test.text())):
            continue
        words = frozenset(tokens(test))
        is_equality = words & _EQUALS or (form != "condition" and not words & _INEQUALITIES)
        if is_equality and (answer := fixed_answer(list(tokens(result)), result.text())) is not None:
            subject = words if form == "condition" else _switched_on(node) if form == "case" else frozenset()
            for each in [(one,) for one in inputs] if words & _ANY_OF else [inputs]:
                yield Choice(line_of(test), subject, each, answer, form == "key")


def _switched_on(arm: Node) -> frozenset[str]:
    """Return the words of the expression that a case is compared with."""
    places = "$subject|:when_subject|value|condition"
    head = next(filter(None, (pick_one(each, places) for each in arm.ancestors()[:3])), None)
    return frozenset(tokens(head) if head else ())


def fixed_answer(words: Sequence[str], text: str) -> tuple[str, ...] | None:
    """Return the literals of a constant expression, or None if it is not constant."""
    words = words[words.index("=") + 1 :] if "=" in words[:3] else words
    words = [word for word in words if word not in _OUTPUTS]
    for word, before, after in zip(words, ("", *words), (*words[1:], ""), strict=False):
        is_qualified = before in (".", "::") or after in (":", "!", "::")
        is_variable = re.fullmatch(r"@?[a-z_]\w*", word) and not is_qualified
        if word in _NOT_AN_ANSWER or (is_variable and word not in _CONSTANT_WORDS):
            return None
    found = literals(text)
    return found if found or not _BOOLEANS.isdisjoint(words) else None


def literals(text: str) -> tuple[str, ...]:
    """Return the numbers and the strings in some code, each spelled one way."""
    code = re.sub(rf"({_LITERAL})|(?:#|//) .*", r"\1", text)
    return tuple(
        f'"{match[match.lastindex]}"' if match.lastindex else re.sub(r"_|\.0+$", "", match[0])
        for match in re.finditer(_LITERAL, code)
    )
