"""Parses JSON, TOML, YAML, INI and XML, and reads from data whose shape is not to be trusted."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from interlock.languages.source_file import SourceFile

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Table = dict[str, Any]


class MalformedError(Exception):
    """The file cannot be parsed, so its own tool will fail on it too."""


def from_json(file: SourceFile) -> Table:
    import json

    from interlock.languages.syntax import as_strict_json

    try:
        return table(json.loads(as_strict_json(file.text) if "//" in file.text else file.text))
    except ValueError as error:
        raise MalformedError from error


def from_toml(file: SourceFile) -> Table:
    import tomli

    try:
        return tomli.loads(file.text)
    except tomli.TOMLDecodeError as error:
        raise MalformedError from error


def from_yaml(file: SourceFile) -> Table:
    """Parse YAML with every scalar as text, so that `on` is not True, `3.10` is not 3.1, and no tag is refused."""
    import yaml

    try:
        return table(yaml.load(file.text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except yaml.YAMLError as error:
        raise MalformedError from error


def from_ini(text: str) -> Table:
    import configparser

    parser = configparser.RawConfigParser(strict=False, allow_no_value=True, inline_comment_prefixes=("#",))
    try:
        parser.read_string(text)
    except (configparser.Error, AttributeError) as error:  # the second, for a continued line with no value
        raise MalformedError from error
    return {section: dict(parser[section]) for section in parser.sections()}


def from_xml(file: SourceFile) -> "Element":
    """Parse XML, without its default namespace."""
    from xml.etree.ElementTree import ParseError, fromstring

    try:
        return fromstring(re.sub(r"""<\?xml.*?\?>|<!DOCTYPE[^>]*>|\sxmlns=("[^"]*"|'[^']*')""", "", file.text))
    except ParseError as error:
        raise MalformedError from error


def enclosing_lines(lines: Sequence[str], index: int) -> Iterator[str]:
    """Yield the heads of the blocks around a line of code, innermost first, going by indentation."""
    depth = indentation(lines[index])
    while depth and index:
        index -= 1
        if lines[index].strip() and indentation(lines[index]) < depth:
            depth = indentation(lines[index])
            yield lines[index].strip()


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def without_comments(code: str) -> str:
    """Return Ruby or PHP without the comments that start with `#` or `//` after a space or at a line's start."""
    return re.sub(r"(?m)(?:^[ \t]*(?:#|//)|[ \t](?:#|//) ).*|\r", "", code)


def table(data: object, *keys: str) -> Table:
    """Return the table at these keys, or an empty one."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return {str(key): value for key, value in data.items()} if isinstance(data, dict) else {}


def listed(data: object) -> list[Any]:
    """Return a list, whether one thing was written or several."""
    return data if isinstance(data, list) else [] if data is None else [data]


def texts(data: object) -> list[str]:
    scalars = (each for each in listed(data) if isinstance(each, str | int | float))
    return [str(each).lower() if isinstance(each, bool) else str(each) for each in scalars]


def is_true(data: object) -> bool:
    return str(data).lower().strip("${} ") in ("true", "yes", "1")


def flattened(data: Table, prefix: str = "") -> Iterator[tuple[str, list[str]]]:
    """Yield each dotted key with its values."""
    for key, value in data.items():
        if isinstance(value, dict):
            yield from flattened(table(value), f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", texts(value)
