"""The languages: one for each file in `data/`. docs/languages.md describes those files."""

import json
import os
import re
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

DATA_DIRECTORY = os.path.join(os.path.dirname(__file__), "data")
Sections = Mapping[str, str]
"""The top-level keys of a data file. Each value is JSON text, so that a hook decodes only what it uses."""


class Language:
    def __init__(self, name: str, sections: Sections) -> None:
        self.name = name
        self._encoded = sections
        self._decoded: dict[str, Any] = {}

    def __repr__(self) -> str:
        return f"Language({self.name!r})"

    def has(self, section: str) -> bool:
        return section in self._encoded

    def section(self, name: str) -> Any:
        """Return the value of a top-level key of the data file, or an empty mapping if it has no such key."""
        if name not in self._decoded:
            self._decoded[name] = json.loads(self._encoded.get(name, "{}"))
        return self._decoded[name]

    @property
    def title(self) -> str:
        return str(self.section("title"))

    @cached_property
    def grammars(self) -> dict[str, str]:
        """ast-grep's grammar for each file ending."""
        return dict(self.section("endings"))

    @property
    def patterns(self) -> list[str]:
        """Its files, as `git grep` takes them."""
        return [f"*{ending}" for ending in self.grammars]

    def branch_words(self, text: str) -> list[str]:
        """Return the words of a text that may start a branch. There are at least as many as there are branches."""
        return re.findall(self.section("branches").get("words", r"\S+"), text) if self.has("branches") else []


def load_languages(directory: str) -> tuple[Language, ...]:
    """Read the data files of a directory. Importing a YAML parser is too slow for a hook, so they are cached."""
    paths = sorted(os.path.join(directory, name) for name in os.listdir(directory) if name.endswith(".yml"))
    key = [[path, (about := os.stat(path)).st_size, about.st_mtime_ns] for path in paths]
    cache = _cache_path(directory)
    data = _read_cache(cache, key)
    if data is None:
        data = _parse(paths)
        _write_cache(cache, key, data)
    return tuple(Language(name, data[name]) for name in sorted(data))


def _parse(paths: list[str]) -> dict[str, dict[str, str]]:
    """Return the sections of each language."""
    import yaml

    data: dict[str, dict[str, str]] = {}
    for path in paths:
        with open(path, encoding="utf-8") as file:
            sections = yaml.load(file, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        name = os.path.basename(path).removesuffix(".yml")
        data[name] = {key: json.dumps(value) for key, value in sections.items()}
    return data


def _cache_path(directory: str) -> str:
    configured = os.environ.get("XDG_CACHE_HOME", "")
    cache = configured if os.path.isabs(configured) else os.path.expanduser("~/.cache")
    return os.path.join(cache, "interlock", f"languages-{zlib.crc32(os.fsencode(directory)):08x}.json")


def _read_cache(path: str, key: object) -> dict[str, dict[str, str]] | None:
    with suppress(OSError, ValueError, TypeError), open(path, encoding="utf-8") as file:
        stored_key, data = json.load(file)
        if stored_key == key:
            return dict(data)
    return None


def _write_cache(path: str, key: object, data: object) -> None:
    temporary = f"{path}.{os.getpid()}"
    with suppress(OSError):  # the cache only saves time
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        with open(temporary, "w", encoding="utf-8") as file:
            json.dump([key, data], file)
        os.replace(temporary, path)


DESCRIBED = load_languages(DATA_DIRECTORY)
LANGUAGES = tuple(language for language in DESCRIBED if language.has("endings"))
"""Those that are parsed. A data file may describe only a language's test runners."""
_BY_ENDING = {ending: language for language in LANGUAGES for ending in language.grammars}


def ending_of(path: str) -> str:
    return path[path.rfind(".") :]


def language_of(path: str) -> Language | None:
    return _BY_ENDING.get(ending_of(path))


def language_named(name: str) -> Language:
    return next(language for language in LANGUAGES if language.name == name)


def languages_with(*sections: str) -> tuple[str, ...]:
    """Return the names of the languages whose data files have all these sections."""
    return tuple(language.name for language in LANGUAGES if all(map(language.has, sections)))


JAVASCRIPT = language_named("javascript")
