"""The languages: one for each file in `data/`. docs/languages.md describes those files."""

import json
import marshal
import os
import re
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

DATA_DIRECTORY = os.path.join(os.path.dirname(__file__), "data")
CACHE_NAME = "parsed.cache"
_MARSHAL_VERSION = 4  # every supported Python reads it, whichever built the wheel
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
    """Read the data files of a directory. Importing a YAML parser is too slow for a hook, so they are cached.

    The cache lies beside them, so only someone who could edit them can alter it. A wheel comes with it.
    """
    names = sorted(name.removesuffix(".yml") for name in os.listdir(directory) if name.endswith(".yml"))
    paths = {name: os.path.join(directory, f"{name}.yml") for name in names}
    cache, key = os.path.join(directory, CACHE_NAME), {name: _checksum(path) for name, path in paths.items()}
    parsed = _read_cache(cache, key)
    if parsed is None:
        parsed = {name: _parse(path) for name, path in paths.items()}
        _write_cache(cache, key, parsed)
    return tuple(Language(name, sections) for name, sections in parsed.items())


def _checksum(path: str) -> int:
    with open(path, "rb") as file:
        return zlib.crc32(file.read())


def _parse(path: str) -> Sections:
    import yaml

    with open(path, encoding="utf-8") as file:
        sections = yaml.load(file, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return {key: json.dumps(value) for key, value in sections.items()}


def _read_cache(path: str, key: object) -> dict[str, Sections] | None:
    with suppress(OSError, EOFError, ValueError, TypeError), open(path, "rb") as file:
        stored_key, parsed = marshal.loads(file.read())
        if stored_key == key:
            return dict(parsed)
    return None


def _write_cache(path: str, key: dict[str, int], parsed: dict[str, Sections]) -> None:
    temporary = f"{path}.{os.getpid()}"
    with suppress(OSError):  # the cache only saves time
        with open(temporary, "wb") as file:
            marshal.dump((key, parsed), file, _MARSHAL_VERSION)
        os.replace(temporary, path)


LANGUAGES = load_languages(DATA_DIRECTORY)
_BY_ENDING = {ending: language for language in LANGUAGES for ending in language.grammars}
_OTHER_ENDINGS = {"shield/unsafe-html": (".vue", ".svelte"), "shield/float-money": (".prisma", ".sql")}
_TEMPLATES = tuple(ending for language in LANGUAGES for ending in language.section("templates"))


def other_endings(rule_id: str) -> tuple[str, ...]:
    """Return the endings of the files that a shield reads although they are in none of the languages."""
    return _OTHER_ENDINGS.get(rule_id, ())


def ending_of(path: str) -> str:
    return path[path.rfind(".") :]


def language_of(path: str) -> Language | None:
    return None if path.endswith(_TEMPLATES) else _BY_ENDING.get(ending_of(path))


def language_named(name: str) -> Language:
    return next(language for language in LANGUAGES if language.name == name)


def languages_with(*sections: str) -> tuple[str, ...]:
    """Return the names of the languages whose data files have all these sections."""
    return tuple(language.name for language in LANGUAGES if all(map(language.has, sections)))


JAVASCRIPT = language_named("javascript")
