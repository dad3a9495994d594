"""Mistakes in JSON, notebooks, TOML and YAML."""

import json
import re

from interlock.languages.catalogue import ending_of
from interlock.languages.source_file import SourceFile
from interlock.languages.syntax import ParseError, bridged
from interlock.model.globs import matches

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
_YAML_GAPS = {r"@[\w.-]+@": "x", r"(?<=\s)([&*])[\w./:-]*\w": r"\1x"}  # Maven's placeholders; anchors with dots


def first_parse_error(file: SourceFile, old: SourceFile | None) -> ParseError | None:
    ending = ending_of(file.path)
    if ending == ".toml":
        return _in_toml(file.text)
    if ending in (".yaml", ".yml"):
        return None if re.search(_TEMPLATE, file.text) else _in_yaml(bridged(file.text, _YAML_GAPS))
    if ending == ".ipynb":
        return _in_json(file.text) or _in_cells(file)
    parse_error = _in_json(file.text)
    return _in_json(as_strict_json(file.text)) if parse_error and _is_lenient(old or file) else parse_error


def as_strict_json(text: str) -> str:
    """Less comments and trailing commas."""
    return bridged(text, _JSON_LENIENCE)


def _is_lenient(file: SourceFile) -> bool:
    """Whether whatever reads this JSON takes comments and trailing commas."""
    has_comments = "" in re.findall(_JSON_COMMENT, file.text)
    return matches(file.path, _READ_WITH_COMMENTS) or (has_comments and not file.path.endswith("package.json"))


def _in_json(text: str) -> ParseError | None:
    try:
        json.loads(text.rstrip() or "null", parse_int=str)
    except json.JSONDecodeError as error:
        return ParseError(error.lineno, error.colno, error.msg[0].lower() + error.msg[1:].removesuffix(" at"))
    return None


def _in_cells(file: SourceFile) -> ParseError | None:
    from interlock.languages.python.syntax import parse_error_in_cell

    for number, source in _python_cells(json.loads(file.text.rstrip() or "null")):
        if parse_error := parse_error_in_cell(source):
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
    """Each of PyYAML's two parsers rejects a little that is valid, so both must object."""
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
