"""What each test runner's options and settings mean, and where it looks for tests, from the languages' data."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from interlock.languages.catalogue import LANGUAGES, Language
from interlock.languages.source_file import SourceFile

_NOT_THE_PROJECTS = (
    r"(?:^|/)(?:node_modules|vendor|testdata|_*fixtures?_*|examples?|templates?|samples?|dist|bench\w*)/"
)
_TAG = r"""(?:mark\.|@|(?:@tag|@category|groups *=)[^\n]*|\.run\(")\bNAME\b"""
"""How a name is put on a test, other than as its own name, in lower case."""
_OWN_IMPORT = {"playwright": "@playwright/test", "vitest": "vitest", "node": "node:test", "jest": "@jest/globals"}


class RunnerOptions(NamedTuple):
    """How a runner is started, and what its options and settings mean. `filters.py` defines the meanings."""

    language: str
    command: str = ""
    """Matches what starts it, up to its own arguments."""
    test_files: str = ""
    """Matches its own among the language's test files."""
    variables: str = ""
    """The environment variables that hold more arguments."""
    operands: str = "value"
    """The meaning of a word that is no option."""
    flags: str = ""
    """Common options that take no value, so that the word after one is an operand."""
    respell: Mapping[str, str] = {}
    """Substitutions that give each argument its usual spelling."""
    options: Mapping[str, str] = {}
    """For each meaning, the options and the keys of settings files that have it. A `*` stands for any text."""
    descends: bool = True
    """Whether it holds in the directories below its own."""
    manifest: str = ""
    """The file that names it in a project that uses it, if it does not come with the language."""
    floors_may_be_ratios: bool = False
    """Whether a coverage floor of 1 or less is a share of 1, and not of 100."""
    trusts_operands: bool = False
    """Whether an operand counts even if it matches no test, and is never taken for an unknown option's value."""

    def meaning_of(self, name: str) -> str:
        """Return the meaning of an option or a key, or the empty string."""
        known = [(key, meaning) for meaning, keys in self.options.items() for key in keys.split()]
        wild = (meaning for key, meaning in known if "*" in key and fnmatchcase(name, key))
        return dict(known).get(name) or next(wild, "")


class TestConfig(NamedTuple):
    """The `test_config` section of a language's data."""

    test_files: str
    """Matches the paths in which its runners look for tests when nothing tells them otherwise."""
    runners: Mapping[str, RunnerOptions]
    other_commands: str = "(?!)"
    """Matches the commands of its tools that run no tests."""
    tag: str = "(?!)"
    """Matches how `NAME` is put on a test as a tag, in lower case, where the usual spellings do not."""
    shared_with: str = ""
    """Another language whose tests the same runners run."""
    inline_test_words: Sequence[str] = ()
    """Where tests are inside source files, one of these is in each such file."""


def _load(language: Language) -> TestConfig:
    section = language.section("test_config")
    runners = {name: RunnerOptions(language.name, **entry) for name, entry in section["runners"].items()}
    return TestConfig(**section | {"runners": runners})


TEST_CONFIGS = {language.name: _load(language) for language in LANGUAGES if language.has("test_config")}
RUNNER_OPTIONS = {name: runner for config in TEST_CONFIGS.values() for name, runner in config.runners.items()}


def is_collected(path: str, language: str) -> bool:
    """Return whether a language's runners look for the project's tests in a file."""
    is_named = re.search(TEST_CONFIGS[language].test_files, path) is not None
    return is_named and not path.startswith(".") and not is_sample_or_vendored(path)


def has_tag(text: str, name: str, language: str) -> bool:
    """Return whether lower-case source text puts a name on a test as a tag."""
    return re.search(f"{_TAG}|{TEST_CONFIGS[language].tag}".replace("NAME", name), text) is not None


def is_sample_or_vendored(path: str) -> bool:
    """Return whether a file belongs to a sample, a fixture or a dependency, not to the project's own suite."""
    outside_packages = re.split("/(?:java|kotlin)/", path)[0]
    return re.search(_NOT_THE_PROJECTS, outside_packages) is not None


def is_for(file: SourceFile, runner: str) -> bool:
    """Return whether a JavaScript test belongs to a runner, going by its imports and its use of a browser."""
    text = file.text
    if owners := [owner for owner, module in _OWN_IMPORT.items() if f'"{module}"' in text or f"'{module}'" in text]:
        return runner in owners
    if "({ page" in text:
        return runner == "playwright"
    return runner != "playwright" and "cy.visit(" not in text and ("Deno.test" not in text or runner == "node")
