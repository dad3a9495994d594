"""Reads the settings of type checkers, linters and coverage tools. `tools.yml` says what each setting means."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, NamedTuple

from interlock.languages.source_file import SourceFile
from interlock.languages.syntax import as_strict_json
from interlock.languages.test_config import documents
from interlock.languages.test_config.documents import Table, listed, table, texts

_NEON_PLACEHOLDER = r"(?<=[\s\[,])%\w+%/?"


class CheckingTool(NamedTuple):
    """One tool. A kind of setting is given as globs of dotted keys, with spaces between them."""

    name: str
    endings: str
    """Of the files that it checks."""
    files: Mapping[str, str]
    """By a glob of a file's name, the tables in it that hold the settings. None means the whole file."""
    package: str = ""
    """A word by which a manifest or a CI file shows that it is in use, though it has no settings yet."""
    rivals: str = ""
    """The settings files of tools that may take its place, and that are not read."""
    measures_coverage: bool = False
    inherits: str = ""
    """The key that names a file to build on. Each file of such a tool stands alone."""
    scope: str = ""
    """The key with which a table limits itself to some files."""
    overrides: Mapping[str, str] = {}
    """By the key of a list of tables, the keys with which each names its files."""
    patterns: Mapping[str, str] = {}
    """For settings that are code: by key, a regex for its values."""
    aliases: Mapping[str, str] = {}
    """Substitutions that give a key its one spelling."""
    defaults: Mapping[str, list[str]] = {}
    presets: str = ""
    """Lists of settings that are kept elsewhere."""
    umbrella: str = ""
    implied: str = ""
    """Switches that the `umbrella` turns on."""
    strict: str = ""
    strict_by_default: str = ""
    lenient: str = ""
    lenient_at_the_top: str = ""
    """Switches that are honest for one module, as for a package with no types."""
    levels: str = ""
    """Rules that are each off, a warning or an error."""
    ladders: Mapping[str, Mapping[str, Any]] = {}
    """By key: its values in `order`, laxest first, with any `default`, and whether it counts `only_at_the_top`."""
    ignores: str = ""
    customary: str = "(?!)"
    """Matches the entries of `ignores` that nearly every project has."""
    selects: str = ""
    has_codes: bool = False
    """Whether an entry such as `E5` stands for all the codes that start with it."""
    excludes: str = ""
    includes: str = ""
    includes_all: bool = False
    """Whether it checks every file when `includes` is not set."""
    paths_are_regexes: bool = False
    """For `excludes`."""
    limits: str = ""
    floors: str = ""
    command: str = "(?!)"
    lenient_flags: str = "(?!)"
    strict_flags: str = "(?!)"
    limit_flag: str = "(?!)"
    floor_flag: str = "(?!)"

    def tables_in(self, path: str) -> list[str] | None:
        """Return the tables of a file that hold its settings, or None if that file has none."""
        name = posixpath.basename(path)
        return next((keys.split() or [""] for glob, keys in self.files.items() if fnmatchcase(name, glob)), None)


class ToolSetting(NamedTuple):
    scope: str
    """The files or modules that it is limited to, if it is."""
    key: str
    values: tuple[str, ...]
    path: str


@cache
def tools() -> list[CheckingTool]:
    import yaml

    with open(os.path.join(os.path.dirname(__file__), "tools.yml"), "rb") as file:
        described = yaml.load(file, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return [CheckingTool(name, **entry) for name, entry in described.items()]


def is_one_of(key: str, globs: str) -> bool:
    return any(fnmatchcase(key, glob) for glob in globs.split())


def read_settings(file: SourceFile, tool: CheckingTool) -> list[ToolSetting] | None:
    """Return a tool's settings in a file, or None if it has no table for them. Raises `MalformedError`."""
    roots = tool.tables_in(file.path) or [""]  # a file that is inherited may have any name
    found = [each for document in file.derive(_documents) for root in roots for each in _tables_at(document, root)]
    if not found and roots != [""]:
        return None
    settings = [each for section in found for each in _settings(section, tool, file.path)]
    for key, pattern in tool.patterns.items() if file.language else ():
        for match in re.findall(pattern, documents.without_comments(file.text)):
            values = re.findall(r"""["']([^"']*)["']""", match) if match.startswith("[") else [match]
            settings.append(ToolSetting("", key, tuple(values), file.path))
    return settings


def _documents(file: SourceFile) -> list[Table]:
    name = posixpath.basename(file.path).removesuffix(".dist")
    if file.language:
        from interlock.languages.test_config.settings import outermost_objects

        return [table(each) for each in outermost_objects(file.root, in_lists=True)]
    if name.endswith(".toml"):
        return [documents.from_toml(file)]
    if name.endswith("ignore"):
        return [{"lines": [line.strip() for line in file.lines if line.strip() and not line.startswith("#")]}]
    if name.endswith((".ini", ".cfg", ".flake8", ".coveragerc")):
        return [_from_ini(file.text)]
    if name.endswith(".neon"):  # YAML, but for its tabs and placeholders
        text = re.sub(_NEON_PLACEHOLDER, "", file.text.replace("\t", "    "))
        return [documents.from_yaml(SourceFile(file.path, text.encode()))]
    if name.endswith((".json", ".jsonc")) or file.text.lstrip().startswith(("{", "/")):
        return [documents.from_json(SourceFile(file.path, (as_strict_json(file.text).strip() or "{}").encode()))]
    return [documents.from_yaml(file)]


def _from_ini(text: str) -> Table:
    """Return INI in the shape that the same settings have in `pyproject.toml`."""
    document: Table = {}
    for name, section in documents.from_ini(text).items():
        settings = {key: _ini_value(key, value or "") for key, value in section.items()}
        if name.startswith("mypy-"):
            override = settings | {"module": [each.strip() for each in name.removeprefix("mypy-").split(",")]}
            document.setdefault("mypy", {}).setdefault("overrides", []).append(override)
        elif ":" in name:
            document.setdefault(name.partition(":")[0], {})[name.partition(":")[2]] = settings
        else:
            document.setdefault(name, {}).update(settings)
    return document


def _ini_value(key: str, value: str) -> object:
    if key.replace("_", "-") == "per-file-ignores":
        entries = re.findall(r"([^\s:,]+):((?:[\s,]*[A-Z]+\d*\b(?![\w./*]*:))*)", value)
        return {glob: re.findall(r"\w+", codes) for glob, codes in entries}
    if value.lstrip().startswith("(?x)"):
        return value
    are_codes = re.fullmatch(r"[A-Z\d\s,]+", value)
    return [each.strip() for each in re.split(r"[\s,]" if are_codes else r"[\n,]", value) if each.strip()]


def _tables_at(document: Table, root: str) -> Iterator[Table]:
    *parents, name = root.split(".")
    if not root:
        yield document
    elif isinstance(found := table(document, *parents).get(name), dict):
        yield table(found)


def _settings(section: Table, tool: CheckingTool, path: str, scope_keys: str = "") -> Iterator[ToolSetting]:
    scope_names = (scope_keys or tool.scope).split()
    scopes = [scope for key in scope_names for scope in texts(section.get(key))] or [""]
    own = {key: value for key, value in section.items() if key not in scope_names and key not in tool.overrides}
    for key, values in _flattened(own, tool):
        for pattern, replacement in tool.aliases.items():
            key = re.sub(pattern, replacement, key)
        yield from (ToolSetting(scope, key, values, path) for scope in scopes)
    for key, names in tool.overrides.items():
        for override in listed(section.get(key)):
            yield from _settings(table(override), tool, path, names)


def _flattened(data: Table, tool: CheckingTool, prefix: str = "") -> Iterator[tuple[str, tuple[str, ...]]]:
    for key, value in data.items():
        if isinstance(value, dict) and tool.levels and "level" in value:
            yield prefix + key, tuple(texts(value["level"]))
        elif isinstance(value, dict):
            yield from _flattened(table(value), tool, f"{prefix}{key}.")
        else:
            yield prefix + key, tuple(map(_as_text, listed(value)))


def _as_text(value: object) -> str:
    if isinstance(value, dict):  # how often a known error occurs is no part of its name
        return ", ".join(f"{key}: {_as_text(each)}" for key, each in sorted(table(value).items()) if key != "count")
    return " ".join(map(_as_text, value) if isinstance(value, list) else texts(value))
