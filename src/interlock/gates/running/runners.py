"""The command that runs a given test file by itself."""

import os
import posixpath
import re
import shlex
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable

from interlock.codebase.tree import Tree
from interlock.policy.settings import Policy

_PYTEST_FLAGS = "-q -rfE --tb=line --maxfail=0 --continue-on-collection-errors"
_JAVASCRIPT_RUNNERS = {"vitest": "run", "jest": "--ci --runTestsByPath"}


def commands_for(paths: Iterable[str], tree: Tree, policy: Policy, root: str) -> dict[str, list[str]]:
    """Each command with the test files that it runs. Files with no known runner are under the empty command."""
    groups: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for path in paths:
        runner = next((runner for pattern, runner in _RUNNERS.items() if re.search(pattern, path)), None)
        folder, command, argument = runner(path, tree, policy, root) if runner else ("", "", "")
        groups[folder, command][path] = argument
    return {
        command and f"cd {shlex.quote(f'./{folder}')} && {command} {shlex.join(dict.fromkeys(files.values()))}": list(
            files
        )
        for (folder, command), files in groups.items()
    }


def test_file_behind(path: str, tree: Tree) -> str | None:
    """The file to run for a changed one: itself, or the test that reads a snapshot or golden file."""
    if snapshot := re.fullmatch(r"(.*)__snapshots__/(.*?)(?:\.snap|(\.ambr))", path):
        path = snapshot[1] + snapshot[2] + (".py" if snapshot[3] else "")
    elif "/testdata/" in f"/{path}":
        package = f"/{path}".partition("/testdata/")[0].lstrip("/")
        return next(
            (file for file in tree.paths() if file.endswith("_test.go") and posixpath.dirname(file) == package), None
        )
    is_runnable = re.search(rf"{'|'.join(_RUNNERS)}|\.rs$|Tests?\.java$", path)
    return path if is_runnable and tree.facts(path) else None


def _pytest(path: str, tree: Tree, policy: Policy, root: str) -> tuple[str, str, str]:
    """Started as the project's own check starts it, since that knows the environment."""
    starts = [found[1] for check in policy.checks if (found := re.match(r"([^;&|]*?\bpytest)(\s|$)", check["run"]))]
    pythons = (f"{folder}/bin/python" for folder in (".venv", "venv"))
    starts += [f"{python} -m pytest" for python in pythons if os.path.exists(os.path.join(root, python))]
    start = next(iter(starts), "pytest" if shutil.which("pytest") else "python3 -m pytest")
    return "", f"{start} {_PYTEST_FLAGS}", f"./{path}"


def _go_test(path: str, tree: Tree, policy: Policy, root: str) -> tuple[str, str, str]:
    module = next((folder for folder in _folders_above(path) if tree.facts(posixpath.join(folder, "go.mod"))), "")
    return module, "go test", f"./{posixpath.relpath(posixpath.dirname(path) or '.', module or '.')}"


def _javascript(path: str, tree: Tree, policy: Policy, root: str) -> tuple[str, str, str]:
    for folder in _folders_above(path):
        manifest = tree.text(posixpath.join(folder, "package.json")) or ""
        for name, flags in _JAVASCRIPT_RUNNERS.items():
            programs = (posixpath.join(above, "node_modules/.bin", name) for above in _folders_above(f"{folder}/x"))
            program = next((program for program in programs if os.path.exists(os.path.join(root, program))), None)
            if program and re.search(rf"\b{name}\b", manifest):
                start = shlex.quote(posixpath.relpath(program, folder or "."))
                return folder, f"CI=1 {start} {flags}", posixpath.relpath(path, folder or ".")
    return "", "", ""


def _folders_above(path: str) -> list[str]:
    names = path.lstrip("/").split("/")
    return ["/".join(names[:count]) for count in range(len(names) - 1, -1, -1)]


_RUNNERS: dict[str, Callable[[str, Tree, Policy, str], tuple[str, str, str]]] = {
    r"(^|/)(test_[^/]*|[^/]*_test|tests)\.py$": _pytest,
    r"_test\.go$": _go_test,
    r"([.-](test|spec)|__tests__/.*)\.[cm]?[jt]sx?$": _javascript,
}
