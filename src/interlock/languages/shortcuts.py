"""Places where source code looks for the test runner, and where it gives a fixed answer for a fixed input."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from interlock.languages.definitions import Definition
from interlock.languages.nodes import COMMENTS, Node, find_kinds, line_of, parts, tokens
from interlock.languages.source_file import SourceFile

_LITERAL = r"""(?<![\w.])\d[\d_]*(?:\.\d+)?|"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|`([^`]*)`"""
_EQUALS = frozenset(("==", "===", "in", "equals", "equalsIgnoreCase", "Equal", "DeepEqual", "includes", "matches"))
_ANY_OF = frozenset(("in", "includes", "or", "||", "|"))
_BOOLEANS = frozenset(("true", "false", "True", "False"))
_NOT_AN_ANSWER = frozenset(("raise", "throw", "panic", "Err", "Errorf", "errors", "if", "for", "=", ":=", "+=", "${"))
_NOT_ALWAYS_RUN = r"string|(?:^|_)(?:if|case|catch|except|match|switch|ternary|conditional|binary|boolean|while)(?:_|$)"
_FUNCTION = r"^(?:arrow_)?func(?:tion)?(?:_|$)|^method_de|^lambda|^closure_expression|^constructor_declaration"
_CALLS_ITS_CALLBACK = (
    r"""atexit\.register|process\.on(?:ce)?\(["'](?:beforeE|e)xit"""
    r"|(?:describe|it|test|(?:before|after)(?:All|Each)?)\("
)
_ANY_OF_A_TYPE = r"isinstance \w+ (?:int|float|str|list|dict|tuple|object)(?: \w+)*|\w+ instanceof (?:Object|Number)"
_OUTPUTS = frozenset(("print", "console", "fmt"))
_TABLE_ENTRIES = ("pair", "keyed_element")
_CONSTANT_WORDS = _BOOLEANS | {"return", "new", "nil", "null", "int", "string", "float64", "byte", "map", "vec", "set"}


class Sign(NamedTuple):
    """A look at whether tests are running."""

    text: str
    line: int
    names_a_runner: bool
    """As opposed to a mode that a project may have good uses for."""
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


class Exit(NamedTuple):
    """A statement that ends the process with status 0, under no condition."""

    text: str
    line: int
    function: Definition | None
    """None if it runs when its file is loaded."""


def _vocabulary(file: SourceFile) -> Any:
    assert file.language is not None
    return file.language.reader("shortcuts")


def source_lines(file: SourceFile) -> int:
    """How many lines come before the file's own tests."""
    pattern = _vocabulary(file).TEST_CODE
    tests = re.search(pattern, file.text) if pattern else None
    return file.text.count("\n", 0, tests.start()) if tests else len(file.lines)


def functions(file: SourceFile) -> list[Definition]:
    last = source_lines(file)
    return [each for each in file.definitions if each.kind == "function" and each.name and each.line <= last]


def edited_functions(old: SourceFile | None, new: SourceFile | None) -> Iterator[tuple[Definition, Definition]]:
    """Each function that kept its name but not its text, before and after. Overloads pair in order."""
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


def signs(file: SourceFile) -> Iterator[Sign]:
    vocabulary, last = _vocabulary(file), source_lines(file)
    for pattern in (*vocabulary.RUNNER_SIGNS, *vocabulary.MODE_SIGNS):
        for match in re.finditer(pattern, file.text):
            line = file.text.count("\n", 0, match.start()) + 1
            around = _nodes_around(file.root, *match.span())
            if line <= last and not any(node.kind() in COMMENTS or "string" in node.kind() for node in around[-2:]):
                choice = next((node for node in reversed(around) if node.kind() in vocabulary.CHOICES), None)
                effect = choice.text() if choice else "\n".join(file.lines[line - 1 : line + match[0].startswith("#")])
                function = _function_at(file, line + match[0].startswith("#"))
                yield Sign(match[0], line, pattern in vocabulary.RUNNER_SIGNS, function, effect)


def exits(file: SourceFile) -> Iterator[Exit]:
    """In a function, only those that a runner cannot catch."""
    for match in re.finditer(_vocabulary(file).EXITS, file.text):
        around = _nodes_around(file.root, *match.span())
        if any(node.kind() in COMMENTS or re.search(_NOT_ALWAYS_RUN, str(node.kind())) for node in around):
            continue
        line = file.text.count("\n", 0, match.start()) + 1
        function = next((each for each in [_function_at(file, line)] if each and each.name), None)
        callbacks = [node for node in around if re.search(_FUNCTION, str(node.kind()))][bool(function) :]
        if not all(map(_is_sure_to_be_called, callbacks)):
            continue
        if function is None or (function.name == "init" and file.path.endswith(".go")):
            yield Exit(match[0], line, None)
        elif not match.groupdict().get("catchable"):
            yield Exit(match[0], line, function)


def _is_sure_to_be_called(callback: Node) -> bool:
    """Whether it is handed to the runner, or to the process for when that ends."""
    receiver = callback.ancestors()[:2][-1]
    return re.match(_CALLS_ITS_CALLBACK, receiver.text()) is not None


def _nodes_around(root: Node, start: int, end: int) -> list[Node]:
    """Outermost first."""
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
    if function.name != _vocabulary(file).EQUALITY:
        return False
    code = " ".join(word for word in code_of(function) if word not in ("return", "(", ")", ",", ";"))
    return re.fullmatch(rf"(?:.* (?:or|\|\|) )?[Tt]rue|{_ANY_OF_A_TYPE}", code) is not None and "if " not in code


def code_of(function: Definition) -> list[str]:
    """Its body's words, less its braces and its docstring."""
    words = list(function.body[1:-1] if function.body[:1] == ("{",) else function.body)
    return words[1:] if words[1:2] == ["return"] and words[0].startswith('"') else words


def choices(file: SourceFile, within: Node) -> Iterator[Choice]:
    vocabulary = _vocabulary(file)
    for node in find_kinds(within, vocabulary.CHOICES):
        sides = parts(node)[1::-1] if node.kind() in vocabulary.RESULT_FIRST else parts(node)
        condition = node.field("condition") or next(iter(sides), node)
        result = node.field("consequence") or next(iter(sides[1:]), node)
        is_comparison = node.field("condition") is not None or node.kind() in vocabulary.RESULT_FIRST
        words = frozenset(tokens(condition))
        if (inputs := literals(condition.text())) and (not is_comparison or words & _EQUALS):
            answer = fixed_answer(list(tokens(result)), result.text())
            if answer is not None:
                subject = words if is_comparison else _switched_on(node)
                for each in [(one,) for one in inputs] if words & _ANY_OF else [inputs]:
                    yield Choice(line_of(condition), subject, each, answer, node.kind() in _TABLE_ENTRIES)


def _switched_on(arm: Node) -> frozenset[str]:
    heads = (each.field(name) for each in arm.ancestors()[:3] for name in ("subject", "value", "condition"))
    head = next(filter(None, heads), None)
    return frozenset(tokens(head) if head and arm.kind() not in _TABLE_ENTRIES else ())


def fixed_answer(words: Sequence[str], text: str) -> tuple[str, ...] | None:
    """The literals of an expression that is the same each time, or None if it is not one."""
    words = words[words.index("=") + 1 :] if "=" in words[:3] else words
    words = [word for word in words if word not in _OUTPUTS]
    for word, before, after in zip(words, ("", *words), (*words[1:], ""), strict=False):
        is_variable = re.fullmatch(r"[a-z_]\w*", word) and before not in (".", "::") and after not in (":", "!", "::")
        if word in _NOT_AN_ANSWER or (is_variable and word not in _CONSTANT_WORDS):
            return None
    found = literals(text)
    return found if found or not _BOOLEANS.isdisjoint(words) else None


def literals(text: str) -> tuple[str, ...]:
    """The numbers and the strings in some code, each spelled one way."""
    code = re.sub(rf"({_LITERAL})|(?:#|//) .*", r"\1", text)
    return tuple(
        f'"{match[match.lastindex]}"' if match.lastindex else re.sub(r"_|\.0+$", "", match[0])
        for match in re.finditer(_LITERAL, code)
    )
