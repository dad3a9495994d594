"""A policy, as the rest of the program sees it."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from interlock.model.errors import InterlockError
from interlock.model.globs import matches
from interlock.model.verdict import Level

POLICY_FILE = "interlock.toml"
COPIES_FOLDER = ".interlock/extends"
"""Holds a copy of each policy that `extends` names."""
CHECK_SECONDS = 300
STRENGTH = {"off": 0, "warn": 1, "block": 2}
NAME_KEYS = {"shield": "id", "check": "name", "consumer": "path"}
"""The key that names each kind of table."""
SCRIPT_WORD = r"[^\s\"';&|<>]+"
"""A word of a shield's command, which may name its script."""
SEPARATE_LISTS = "separate_lists"
"""Holds a repository's globs and a person's side by side, so that a `!` in one takes nothing from the other."""
Table = Mapping[str, Any]


def is_policy_path(path: str) -> bool:
    """Return whether a file is the policy, or part of the copy of one that it extends."""
    return path == POLICY_FILE or path.startswith(f"{COPIES_FOLDER}/")


def personal_policy_path() -> str:
    """Return where a person's own policy is. A relative `XDG_CONFIG_HOME` is ignored, as its specification says."""
    folder = os.environ.get("XDG_CONFIG_HOME", "")
    return os.path.join(folder if os.path.isabs(folder) else os.path.expanduser("~/.config"), "interlock", POLICY_FILE)


def without_credentials(text: str) -> str:
    """Return a text with no password or token in its git URLs. The user of an SSH URL is no secret, and stays."""
    if "git+" not in text:
        return text
    text = re.sub(r"(?i)(git\+ssh://[^/\s:@]*):[^/\s]*@", r"\1@", text)
    return re.sub(r"(?i)(git\+(?!ssh:)[a-z0-9+.-]+://)[^/\s]*@", r"\1", text)


def seconds_for(checks: Iterable[Table]) -> float:
    """Return the time that one gate has for all its runs: of each check now and before the turn, and of old tests."""
    return 4 * float(sum(check.get("timeout", CHECK_SECONDS) for check in checks))


class PolicyError(InterlockError):
    """The policy was read, and does not load."""


class Catalogue(NamedTuple):
    """What a policy may say about the built-in rules."""

    recommended: Mapping[str, Level]
    options: Callable[[str], Table]
    """A rule's options with their defaults."""


class Policy:
    """The tables of `interlock.toml` and of all that it extends, already validated, with defaults filled in."""

    def __init__(self, document: Table, catalogue: Catalogue) -> None:
        self.document = document
        self.catalogue = catalogue
        self.preset: str = document.get("preset", "recommended")
        self.on_error: str = document.get("on_error", "block")
        self.exclude: list[str] = document.get("exclude", [])
        self.protect: list[str] = document.get("protect", [])
        self.append_only: list[str] = document.get("append_only", [])
        self.deny_commands: list[str] = document.get("deny_commands", [])
        self.shield_dirs: list[str] = document.get("shield_dirs", [])
        self.test_paths: list[str] = document.get("tests", {}).get("paths", [])
        self.test_assertions: list[str] = document.get("tests", {}).get("assertions", [])
        self.boundaries: list[Table] = document.get("boundary", [])
        self.shields: list[Table] = document.get("shield", [])
        self.checks: list[Table] = document.get("check", [])
        self.consumers: list[Table] = document.get("consumer", [])
        self.remember: Callable[[str, Callable[[str], Any]], Any] = lambda text, read: read(text)
        """Reads a text, or recalls what it gave last time."""
        self.unused: list[str] = []
        """Why each part of a person's own policy was left out."""

    @property
    def seconds_for_checks(self) -> float:
        return seconds_for(self.checks)

    def protects(self, path: str) -> bool:
        return self._is_listed("protect", path)

    def is_append_only(self, path: str) -> bool:
        return self._is_listed("append_only", path)

    def _is_listed(self, key: str, path: str) -> bool:
        lists = self.document.get(SEPARATE_LISTS, {}).get(key) or [self.document.get(key, [])]
        return any(matches(path, globs) for globs in lists)

    def is_shield_file(self, path: str) -> bool:
        return any(path.startswith(f"{posixpath.normpath(folder)}/") for folder in self.shield_dirs)

    def level(self, rule: str, default: Level = "block") -> Level:
        """Return a rule's level. `default` is for a rule that the policy itself defines."""
        by_preset = "block" if self.preset == "strict" else self.catalogue.recommended.get(rule, default)
        level: Level = self.setting(rule).get("level", by_preset)
        return level

    def option(self, rule: str, name: str) -> Any:
        setting = self.setting(rule)
        return setting[name] if name in setting else self.catalogue.options(rule)[name]

    def setting(self, rule: str) -> Table:
        """Return what `[rules]` says of a rule, in its long form."""
        setting = self.document.get("rules", {}).get(rule, {})
        return {"level": setting} if isinstance(setting, str) else setting

    def leaves_out(self, rule: str, path: str) -> bool:
        # `exclude` must not be a way round the rules that guard the policy, nor turn a failed check into a pass.
        everywhere = [] if rule.startswith(("policy/", "check/")) else self.exclude
        return matches(path, everywhere) or matches(path, self.setting(rule).get("exclude", []))
