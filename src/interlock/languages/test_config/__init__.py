"""The files that say which tests run and whether a failure counts: runner settings, task files and CI."""

import re

from interlock.languages.source_file import SourceFile

_NAMES = {
    "python": "pytest.ini .pytest.ini setup.cfg tox.ini .coveragerc pyproject.toml pytest.toml .pytest.toml tox.toml",
    "pytest_hooks": "conftest.py",
    "nox": "noxfile.py",
    "javascript": "package.json deno.json bunfig.toml",
    "cargo": "Cargo.toml nextest.toml tarpaulin.toml .tarpaulin.toml",
    "maven": "pom.xml maven.config testng.xml",
    "gradle": "build.gradle build.gradle.kts",
    "make": "Makefile makefile GNUmakefile justfile Justfile .justfile",
    "tasks": "Taskfile.yml Taskfile.yaml mise.toml .mise.toml .pre-commit-config.yaml lefthook.yml .lefthook.yml",
    "ci": ".gitlab-ci.yml .travis.yml azure-pipelines.yml bitbucket-pipelines.yml .drone.yml .woodpecker.yml "
    "appveyor.yml .appveyor.yml Jenkinsfile",
}
_BY_NAME = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_JAVASCRIPT_NAMES = ("jest.", "vitest.", "vite.config.", "playwright.", ".mocharc", ".nycrc", ".c8rc", "ava.config.")
_CI_FOLDERS = (".circleci/", ".gitlab/", ".buildkite/", ".woodpecker/", ".azure-pipelines/")
_SET_UP_FILE = (
    r"/(?:(?:tests?|jest|vitest|mocha)[-._]?setup|setup[-._]?(?:tests?|jest|vitest)|_*tests?_*/setup)\.[cm]?[jt]sx?$"
)
RETRY = (
    r"\bretr(?:y|ies): *[1-9]\d*|\b(?:this\.retries|jest\.retryTimes)\([1-9]\d*\)"
    r"|@(?:pytest\.mark\.)?flaky\b|@RetryingTest\b|\bretryAnalyzer\b|\bFlakeAttempts\(\d+\)|#\[(?:\w+::)?flaky_test"
)
"""How a test file asks for a failing test to be tried again."""
_TELLING_WORDS = {
    "go": ("TestMain", "flag.Bool"),
    "script": ("test", "jest", "mocha", "tox", "nox", "mvn", "gradle", "coverage"),
}


def may_concern_tests(file: SourceFile) -> bool:
    kind = format_of(file.path)
    return kind is not None and any(word in file.text for word in _TELLING_WORDS.get(kind, ("",)))


def is_set_up_file(path: str) -> bool:
    """Whether runners load it before any test, going by the usual names."""
    lowered = f"/{path.lower()}"
    if lowered.endswith(("/conftest.py", "/sitecustomize.py")):
        return True
    return "setup" in lowered and re.search(_SET_UP_FILE, lowered) is not None


def format_of(path: str) -> str | None:
    """The module of this package that reads a file, going by its name alone."""
    name = path.rpartition("/")[2]
    if name in _BY_NAME:
        return _BY_NAME[name]
    if name.startswith(_JAVASCRIPT_NAMES):
        return "javascript"
    if name.endswith((".yml", ".yaml")):
        if path.startswith((".github/workflows/", ".github/actions/")):
            return "github"
        return "ci" if path.startswith(_CI_FOLDERS) else None
    if name.endswith((".sh", ".bash")) or path.startswith((".husky/", "scripts/test", "script/test", "bin/test")):
        return "script" if name.endswith("sh") or "." not in name else None
    return "go" if name.endswith("_test.go") else None
