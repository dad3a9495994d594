"""JSON, TOML, YAML and INI as plain data, and ways into data whose shape is not to be trusted."""

from collections.abc import Iterator
from typing import Any

from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.model import Malformed

Table = dict[str, Any]


def from_json(file: SourceFile) -> Table:
    import json

    from interlock.languages.syntax.data import as_strict_json

    try:
        return table(json.loads(as_strict_json(file.text) if "//" in file.text else file.text))
    except ValueError as error:
        raise Malformed from error


def from_toml(file: SourceFile) -> Table:
    import tomli

    try:
        return tomli.loads(file.text)
    except tomli.TOMLDecodeError as error:
        raise Malformed from error


def from_yaml(file: SourceFile) -> Table:
    """Every scalar stays text, so that `on` is not True, `3.10` is not 3.1, and no tag is refused."""
    import yaml

    try:
        return table(yaml.load(file.text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except yaml.YAMLError as error:
        raise Malformed from error


def from_ini(text: str) -> Table:
    import configparser

    parser = configparser.RawConfigParser(strict=False, allow_no_value=True, inline_comment_prefixes=("#",))
    try:
        parser.read_string(text)
    except (configparser.Error, AttributeError) as error:  # the second, for a continued line with no value
        raise Malformed from error
    return {section: dict(parser[section]) for section in parser.sections()}


def table(data: object, *keys: str) -> Table:
    """The table at these keys, or an empty one."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return {str(key): value for key, value in data.items()} if isinstance(data, dict) else {}


def listed(data: object) -> list[Any]:
    """A list, whether one thing was written or several."""
    return data if isinstance(data, list) else [] if data is None else [data]


def texts(data: object) -> list[str]:
    scalars = (each for each in listed(data) if isinstance(each, str | int | float))
    return [str(each).lower() if isinstance(each, bool) else str(each) for each in scalars]


def is_true(data: object) -> bool:
    return str(data).lower().strip("${} ") in ("true", "yes", "1")


def flattened(data: Table, prefix: str = "") -> Iterator[tuple[str, list[str]]]:
    """Each dotted key with its values."""
    for key, value in data.items():
        if isinstance(value, dict):
            yield from flattened(table(value), f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", texts(value)
