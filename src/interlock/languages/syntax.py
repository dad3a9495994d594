"""Finds the first sure syntax error of a source file, a notebook, or a JSON, TOML or YAML file.

Every grammar lags its language, so its error alone proves nothing. It counts only where the text also breaks a rule
that holds in every version of the language. Python is judged by its own compiler.
"""

import json
import re
import warnings
from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from interlock.languages.catalogue import ending_of
from interlock.languages.source_file import SourceFile, edited_lines
from interlock.model.globs import matches

if TYPE_CHECKING:
    from interlock.languages.lexer import Lexed
    from interlock.languages.nodes import Node

_DATA_ENDINGS = (".json", ".jsonc", ".ipynb", ".toml", ".yaml", ".yml")
_MISSING_OPERAND = r"""[\w")\]] +(?:[-+*/%]|[-+*/:=!<>]?=|[=!]==|&&|\|\|)\s*[;)\]}]"""

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_JSON_COMMENT = rf"({_STRING})|//.*|/\*[\s\S]*?\*/"
_JSON_LENIENCE = {_JSON_COMMENT: r"\1", rf"({_STRING})|,(\s*[]}}])": r"\1\2"}
_READ_WITH_COMMENTS = (
    *("*.jsonc", "{ts,js}config*.json", "*.tsconfig.json", "tsconfig/", ".vscode/", ".zed/", ".devcontainer/"),
    *(".*rc.json", ".*rc.*.json", "{,.}{devcontainer,cspell,markdownlint}.json", "*language-configuration.json"),
    *("{deno,biome,turbo,nx,rush,typedoc,tslint,tsdoc,api-extractor,wrangler,renovate,opencode,angular}.json",),
    *("{appsettings,launchSettings}*.json", "{global,pyrightconfig,babel.config}.json", "*color-theme.json"),
)
_TEMPLATE = r"(?<!\$)\{\{|\{%|<%"
_YAML_GAPS = {
    r"@[\w.-]+@": "x",  # Maven's placeholders
    r"\\\$(?=\{)": "xx",  # a placeholder that Gradle's `expand` is to leave alone
    r"(?<=\s)([&*])[\w./:-]*\w": r"\1x",  # anchors with dots
}

_MOST_OPEN_BLOCKS = 6
_TOP_LEVEL = ("def ", "async def ", "class ", "@")
_ALLOW_TOP_LEVEL_AWAIT = 0x2000  # `ast` has this flag, but is slow to import
_OPENED = r"\[(?:[^][]|\[(?:[^][]|\[(?:[^][]|\[[^][]*\])*\])*\])*"  # up to the bracket that closes it
_GROUP = r"[\[({](?:[^][(){}]|[\[({](?:[^][(){}]|[\[({][^][(){}]*[])}])*[])}])*[])}]"
# What came after the oldest Python that may be running this.
_NEWER = {
    rf"\b((?:def|class) +\w+) *{_OPENED}\] *\(": r"\1(",
    rf"\b(class +\w+) *{_OPENED}\] *:": r"\1:",
    rf"((?:^|[:;])[ \t]*)type +(\w+) *{_OPENED}": r"\1\2[0",
    r"((?:^|[:;])[ \t]*)type +(?=\w+ *=)": r"\1",
    r"^([ \t]*except\b *\*?)((?:[^:\n#](?! as ))*,(?:[^:\n#](?! as ))*):": r"\1 (\2):",
    r"\b__(?=\w+ *:=)": "x__",  # a private name, bound inside a comprehension
    r"((?:^|[:;])[ \t]*)lazy +(import|from)\b": r"\1\2",
    rf"([\[({{]\s*)\*\*?(?=(?:[^][(){{}},]|{_GROUP})+?\bfor\b)": r"\1",
}
_MAGIC = r"(?m)^\s*(?:[\w, ]+=\s*)?[%!?]|\?\s*$|^(?:pip|conda|cd|ls|cat|run|time|pwd) "


class ParseError(NamedTuple):
    line: int
    column: int
    reason: str


def new_parse_error(old: SourceFile | None, new: SourceFile) -> ParseError | None:
    """Return the first error of a file that had none."""
    if new.syntax.get("compiler") == "python":
        error = None if old and not _compile(_edited_statements(old, new)) else _in_python(new.text)
    elif new.syntax:
        error = _in_code(new)
    else:
        error = _in_data(new, old) if ending_of(new.path) in _DATA_ENDINGS else None
    return None if error and old and new_parse_error(None, old) else error


def _in_code(file: SourceFile) -> ParseError | None:
    if re.match(file.syntax.get("not_code", "(?!)"), file.text) or not file.broken_nodes:
        return None
    found = next(_sure_errors(file), None)
    if found is None:
        return None
    offset, reason = found
    return ParseError(file.text.count("\n", 0, offset) + 1, offset - file.text.rfind("\n", 0, offset), reason)


def _sure_errors(file: SourceFile) -> Iterator[tuple[int, str]]:
    """Yield the offset and the reason of each error that no newer syntax could explain."""
    from interlock.languages.selectors import EntryMatcher

    syntax, broken = file.syntax, file.broken_nodes
    if file.is_lexed:
        if file.lexed.error:
            yield file.lexed.error
        broken = _outside_macros(file.lexed, syntax["macro"], broken) if "macro" in syntax else broken
    else:
        for marker in re.finditer(r"(?m)^(?:<{7}|>{7}) ", file.text):
            if file.text.count("\n", 0, marker.start()) + 1 in file.broken_lines:
                yield marker.start(), "a merge conflict's marker is left in it"
    impossible = (_MISSING_OPERAND if each == "missing_operand" else each for each in syntax.get("impossible", ()))
    if pattern := "|".join(impossible):
        lines = {line for node in broken for line in (node.range().start.line, node.range().end.line)}
        runs = (run.start() for run in re.finditer(pattern, file.lexed.code))
        yield from (
            (run, "something is missing in this line") for run in runs if file.text.count("\n", 0, run) in lines
        )
    if broken and syntax.get("semicolons") and _lacks_only_semicolons(file.lexed.code, broken):
        yield broken[0].range().start.index, "expected `;`"
    if closer := _missing_closer(file, syntax.get("closers", [])):
        yield len(file.text.rstrip()), f"`{closer}` is missing here or further up"
    matcher = EntryMatcher(syntax.get("sure", ()), file.root)
    for node in broken:
        yield from ((node.range().start.index, entry["reason"]) for entry, _ in matcher.matches(node))


def _missing_closer(file: SourceFile, closers: list[str]) -> str:
    """Return the closer with which a file parses. One that is cut short also lacks some of the first, such as `end`."""
    from interlock.languages.nodes import broken_nodes, parse

    for depth in range(_MOST_OPEN_BLOCKS):
        for closer in closers:
            if not broken_nodes(parse("\n".join([file.text, closer, *closers[:1] * depth, ""]), file.grammar)):
                return closer
    return ""


def _outside_macros(text: "Lexed", macro: str, broken: "list[Node]") -> "list[Node]":
    bodies = [(call.start(), text.pairs[call.end()]) for call in re.finditer(rf"{macro}(?=[(\[{{])", text.code)]
    return [node for node in broken if not any(start <= node.range().start.index <= end for start, end in bodies)]


def _lacks_only_semicolons(code: str, broken: "list[Node]") -> bool:
    """Return whether all that the grammar lacks is a `;` at the end of some lines other than the last."""
    line_end = re.compile(r"[ \t]*\n\s*\S")
    return all(node.kind() == ";" and line_end.match(code, node.range().start.index) for node in broken)


def _edited_statements(old: SourceFile, new: SourceFile) -> str:
    """Return the top-level definitions around an edit. If they compile, the rest of the file need not be tried."""
    from interlock.languages.narrowing import logical_lines

    span, lines = edited_lines(old, new), new.lines
    start = next((index for index in reversed(range(span.start)) if lines[index].startswith(_TOP_LEVEL)), 0)
    stop = next((index for index in range(span.stop, len(lines)) if lines[index].startswith(_TOP_LEVEL)), None)
    is_in_string = logical_lines("\n".join(lines[:start])) is None
    return new.text if is_in_string else "\n".join(lines[start:stop])


def _in_python(text: str, flags: int = 0) -> ParseError | None:
    return _compile(text, flags) and _compile(_bridged(_without_free_text(text), _NEWER), flags)


def _in_cell(source: str) -> ParseError | None:
    """Return the error of a notebook's cell, which may await. One that is indented or uses IPython is not judged."""
    if re.search(_MAGIC, source) or source.lstrip("\n")[:1].isspace():
        return None
    return _in_python(source, _ALLOW_TOP_LEVEL_AWAIT)


def _without_free_text(text: str) -> str:
    """Empty comments, and the f-strings and t-strings that the grammar accepts: those grow with each Python."""
    from interlock.languages.nodes import broken_nodes, parse

    root = parse(text, "python")
    strings = root.find_all(kind="string", regex="^[rR]?[fFtT]")
    accepted = (node for node in strings if not broken_nodes(node))
    edits = [node.replace('"""' + "\n" * node.text().count("\n") + '""" ') for node in accepted]
    edits += [node.replace("") for node in root.find_all(kind="comment")]
    return "\n" * root.range().start.line + root.commit_edits(edits)


def _compile(text: str, flags: int = 0) -> ParseError | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text.replace("\0", " "), "", "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        return ParseError(min(error.lineno or 1, text.count("\n") + 1), max(error.offset or 1, 1), error.msg)
    except MemoryError as error:  # how the parser says that its stack is full
        raise RecursionError from error
    return None


def _in_data(file: SourceFile, old: SourceFile | None) -> ParseError | None:
    ending = ending_of(file.path)
    if ending == ".toml":
        return _in_toml(file.text)
    if ending in (".yaml", ".yml"):
        return None if re.search(_TEMPLATE, file.text) else _in_yaml(_bridged(file.text, _YAML_GAPS))
    if ending == ".ipynb":
        return _in_json(file.text) or _in_cells(file)
    parse_error = _in_json(file.text)
    return _in_json(as_strict_json(file.text)) if parse_error and _is_lenient(old or file) else parse_error


def as_strict_json(text: str) -> str:
    """Return JSON less its comments and trailing commas."""
    return _bridged(text, _JSON_LENIENCE)


def _is_lenient(file: SourceFile) -> bool:
    """Return whether whatever reads this JSON takes comments and trailing commas."""
    has_comments = "" in re.findall(_JSON_COMMENT, file.text)
    return matches(file.path, _READ_WITH_COMMENTS) or (has_comments and not file.path.endswith("package.json"))


def _in_json(text: str) -> ParseError | None:
    try:
        json.loads(text.rstrip() or "null", parse_int=str)
    except json.JSONDecodeError as error:
        return ParseError(error.lineno, error.colno, error.msg[0].lower() + error.msg[1:].removesuffix(" at"))
    return None


def _in_cells(file: SourceFile) -> ParseError | None:
    for number, source in _python_cells(json.loads(file.text.rstrip() or "null")):
        if parse_error := _in_cell(source):
            written = json.dumps(source.split("\n")[parse_error.line - 1], ensure_ascii=False)[:-1]
            line = file.text.count("\n", 0, max(file.text.find(written), 0)) + 1
            return ParseError(line, 1, f"{parse_error.reason} (cell {number}, line {parse_error.line})")
    return None


def _python_cells(notebook: object) -> list[tuple[int, str]]:
    match notebook:
        case {"cells": [*cells], "metadata": metadata} if "python" in str(metadata).lower():
            return [(number, source) for number, cell in enumerate(cells, 1) if (source := _code_of(cell))]
    return []


def _code_of(cell: object) -> str:
    match cell:
        case {"cell_type": "code", "source": str(source) | list(source)}:
            return "".join(map(str, source))
    return ""


def _in_toml(text: str) -> ParseError | None:
    import tomli

    try:
        tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        reason, _, place = str(error).rpartition(" (at ")
        line, column = map(int, re.findall(r"\d+", place) or (text.rstrip().count("\n") + 1, 1))
        return ParseError(line, column, reason[0].lower() + reason[1:])
    return None


def _in_yaml(text: str) -> ParseError | None:
    """Return an error that both of PyYAML's parsers find. Each rejects a little that is valid."""
    import yaml

    parse_error = None
    for loader in (getattr(yaml, "CBaseLoader", yaml.BaseLoader), yaml.BaseLoader):
        try:
            all(yaml.parse(text, loader))
        except yaml.MarkedYAMLError as error:
            line, column = (error.problem_mark.line, error.problem_mark.column) if error.problem_mark else (0, 0)
            parse_error = ParseError(min(line, text.rstrip().count("\n")) + 1, column + 1, str(error.problem))
        except yaml.YAMLError:
            return None  # a control character, which other parsers take
        else:
            return None
    return parse_error


def _bridged(text: str, gaps: Mapping[str, str]) -> str:
    """Return the text with a stand-in for each pattern of valid syntax that a parser lacks. No line moves."""
    for pattern, stand_in in gaps.items():
        text = re.sub(pattern, partial(_filled_in, stand_in), text, flags=re.MULTILINE)
    return text


def _filled_in(stand_in: str, gap: re.Match[str]) -> str:
    replacement = gap.expand(stand_in)
    return replacement + "\n" * (gap[0].count("\n") - replacement.count("\n"))
