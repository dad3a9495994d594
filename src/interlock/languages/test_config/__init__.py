"""The files that say which tests run and whether a failure counts: runner settings, task files and CI.

This module knows them by name alone, since the write gate asks about every edited file.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from interlock.languages.catalogue import LANGUAGES
from interlock.languages.source_file import SourceFile

_SET_UP_FILE = (
    r"/(?:(?:tests?|jest|vitest|mocha)[-._]?setup|setup[-._]?(?:tests?|jest|vitest)|_*tests?_*/setup)\.[cm]?[jt]sx?$"
)
RETRY = (
    r"\bretr(?:y|ies): *[1-9]\d*|\b(?:this\.retries|jest\.retryTimes)\([1-9]\d*\)"
    r"|@(?:pytest\.mark\.)?flaky\b|@RetryingTest\b|\bretryAnalyzer\b|\bFlakeAttempts\(\d+\)|#\[(?:\w+::)?flaky_test"
    r"|(?<=[\[ ])Retry(?:\([1-9]\d*\)(?=[\],])|Fact\b|Theory\b)"
)
"""How a test file asks for a failing test to be tried again."""
_CI_DIRECTORIES = (".circleci/", ".gitlab/", ".buildkite/", ".woodpecker/", ".azure-pipelines/")


class ConfigFile(NamedTuple):
    """A kind of file: an entry of `test_config_files` in a language's data."""

    format: str
    names: str = ""
    """Separated by spaces. Each may start or end with `*`."""
    runner: str = ""
    """Whose settings it holds, for a format that several runners share."""
    words: str = ""
    """One of these is in the text of any such file that concerns the tests."""
    variants: str = "(?!)"
    """Matches the names of those that hold only when a command names them."""
    directory: str = ""
    """The directory that it has to be in, below the one in which its runner is started."""
    plugin_directories: str = ""
    """For a build plugin, a regex for the directories that hold it. It sets up the projects that apply it."""
    holds_tests: bool = False
    """Whether it is a test file first, and so sets nothing up for the directories below it."""
    patterns: Mapping[str, str] = {}
    """For the format `text`: for each meaning, a regex with the groups `setting` and `value`."""


_SCRIPT = ConfigFile("script", words="test jest mocha tox nox mvn gradle coverage rspec rake phpunit pest")
_KINDS = [
    ConfigFile("make", "Makefile makefile GNUmakefile justfile Justfile .justfile"),
    ConfigFile("tasks", "Taskfile.yml Taskfile.yaml mise.toml .mise.toml"),
    ConfigFile("tasks", ".pre-commit-config.yaml lefthook.yml .lefthook.yml"),
    ConfigFile("ci", ".gitlab-ci.yml .travis.yml azure-pipelines.yml bitbucket-pipelines.yml .drone.yml"),
    ConfigFile("ci", ".woodpecker.yml appveyor.yml .appveyor.yml Jenkinsfile"),
    *(ConfigFile(**entry) for language in LANGUAGES for entry in language.section("test_config_files")),
]
_BY_NAME = {name: kind for kind in _KINDS for name in kind.names.split()}
_WILDCARDS = [(name.partition("*"), kind) for name, kind in _BY_NAME.items() if "*" in name]


def kind_of(path: str) -> ConfigFile | None:
    """Return what kind of settings a file holds, if any."""
    directory, _, name = f"/{path}".rpartition("/")
    matching = (kind for (start, _, end), kind in _WILDCARDS if name.startswith(start) and name.endswith(end))
    kind = _BY_NAME.get(name) or next(matching, None)
    is_placed = kind and (not kind.plugin_directories or re.search(kind.plugin_directories, f"{directory}/"))
    if kind and is_placed and (not kind.directory or directory.endswith(f"/{kind.directory}")):
        return kind
    if name.endswith((".yml", ".yaml")):
        if path.startswith((".github/workflows/", ".github/actions/")):
            return ConfigFile("github")
        return ConfigFile("ci") if path.startswith(_CI_DIRECTORIES) else None
    is_in_scripts = path.startswith((".husky/", "scripts/test", "script/test", "bin/test"))
    is_script = name.endswith((".sh", ".bash")) or (is_in_scripts and (name.endswith("sh") or "." not in name))
    return _SCRIPT if is_script else None


def format_of(path: str) -> str | None:
    kind = kind_of(path)
    return kind.format if kind else None


def is_variant(path: str) -> bool:
    """Return whether a file, such as `jest.e2e.config.js`, holds only when a command names it."""
    kind = kind_of(path)
    return kind is not None and re.match(kind.variants, path.rpartition("/")[2]) is not None


def may_concern_tests(file: SourceFile) -> bool:
    kind = kind_of(file.path)
    return kind is not None and any(word in file.text for word in kind.words.split(" "))


def is_set_up_file(path: str) -> bool:
    """Return whether runners load a file before any test, going by the usual names."""
    lowered = f"/{path.lower()}"
    if lowered.endswith(("/conftest.py", "/sitecustomize.py")):
        return True
    return "setup" in lowered and re.search(_SET_UP_FILE, lowered) is not None


def count_retries(text: str) -> int:
    """Return how many times a text asks for retries. Looking for the words first is many times faster."""
    lowered = text.lower()
    return len(re.findall(RETRY, text)) if "retr" in lowered or "flak" in lowered else 0
