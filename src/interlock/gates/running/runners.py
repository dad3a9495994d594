"""Which test files a change calls for, and the commands that run them by themselves."""

import os
import posixpath
import re
import shlex
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from interlock.codebase.change import Change, FileChange
from interlock.codebase.test_files import declarations_in
from interlock.codebase.tree import Tree
from interlock.model.paths import folders_above, join
from interlock.policy.settings import Policy

_MAX_USERS = 20
_PYTHON_MANIFESTS = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "setup.py")
_PYTEST_FLAGS = "-q -rfE --tb=short --maxfail=0 --continue-on-collection-errors"
# The options that say how tests run, or which must not. The rest say what to run and how to report.
_PYTEST_KEPT = r"""\s((?:-[mkpcoW]|--(?:ds|import-mode|asyncio-mode|deselect))[ =](?:'[^']*'|"[^"]*"|[^\s|;>]+))"""
_PYTEST_START = r"\s*((?:\w+=\S* +)*(?:\S+ run (?:[^|;]* )?|\S*python[\d.]* (?:[^|;]* )?)?\S*\bpytest)(\s.*|$)"
_JAVASCRIPT_FLAGS = {"vitest": "run", "jest": "--ci --runTestsByPath", "mocha": "--reporter spec --no-bail --exit"}


class Runner(NamedTuple):
    """A command, less the files to run, and the folder in which it starts."""

    folder: str
    start: str


def tests_behind(file: FileChange, tree: Tree) -> list[str]:
    """The test files to run for a changed one: itself, or those that read it, if it lost a line that they may need."""
    if file.old is None:
        return []
    path, folder = file.old.path, posixpath.dirname(file.old.path)
    if declarations_in(tree, file.old):
        return [path]
    if not file.removed_lines():
        return []
    if snapshot := re.fullmatch(r"(.*)__snapshots__/(.*?)(?:\.snap|(\.ambr))", path):
        users = [snapshot[1] + snapshot[2] + (".py" if snapshot[3] else "")]
    elif "/testdata/" in f"/{path}" or path.endswith(("_test.go", "conftest.py")):
        folder = f"/{folder}/".partition("/testdata/")[0].strip("/")
        users = [each for each in tree.paths() if posixpath.dirname(each) == folder]
    else:
        users = tree.grep([posixpath.basename(path).partition(".")[0] or path])
    return [user for user in users if tree.is_test(user) and declarations_in(tree, tree.facts(user))][:_MAX_USERS]


def commands_for(paths: Iterable[str], change: Change, policy: Policy) -> dict[str, list[str]]:
    """Each command with the test files that it runs. Files with no known runner are under the empty command."""
    groups = defaultdict(list)
    for path in paths:
        facts = change.old.facts(path)
        find = _FINDERS.get(facts.language.name) if facts and facts.language else None
        groups[find(path, change, policy) if find else None].append(path)
    return {_command(runner, files) if runner else "": files for runner, files in groups.items()}


def _command(runner: Runner, paths: list[str]) -> str:
    targets = (posixpath.dirname(path) or "." if path.endswith(".go") else path for path in paths)
    arguments = dict.fromkeys(f"./{posixpath.relpath(target, runner.folder or '.')}" for target in targets)
    return f"cd {shlex.quote(f'./{runner.folder}')} && {runner.start} {shlex.join(arguments)}"


def _pytest(path: str, change: Change, policy: Policy) -> Runner | None:
    project = _nearest(path, _PYTHON_MANIFESTS, change.old.exists)
    configured = [runner for check in policy.checks if (runner := _pytest_in(check["run"]))]
    reaching = [runner for runner in configured if runner.folder in folders_above(path)]
    if not reaching and any(re.search(r"\bunittest\b|manage\.py test", check["run"]) for check in policy.checks):
        return None
    folder, start = max(reaching, default=None) or Runner(project, _installed_pytest(path, project, change.root))
    # Ahead of any plain install of the project, which would be the same on both sides.
    source = join(project, "src")
    has_packages = source in change.old.derive(_package_parents)
    roots = source if has_packages and not change.old.exists(f"{source}/__init__.py") else project
    first = shlex.quote(posixpath.relpath(roots or ".", folder or "."))
    return Runner(folder, f'export PYTHONPATH="$PYTHONPATH:$PWD"/{first} && {start} {_PYTEST_FLAGS}')


def _package_parents(tree: Tree) -> set[str]:
    return {posixpath.dirname(posixpath.dirname(path)) for path in tree.paths() if path.endswith("/__init__.py")}


def _pytest_in(command: str) -> Runner | None:
    """Started as the project's own check starts it, since that knows the environment."""
    folder, preparation = "", []
    for step in command.split("&&"):
        if moved := re.fullmatch(r"\s*cd +(\S+)\s*", step):
            folder = join(folder, moved[1].strip("'\""))
        elif re.match(r"\s*(\.|source|export) ", step):
            preparation.append(step.strip())
        elif (found := re.match(_PYTEST_START, step)) and " install " not in found[1]:
            start = " ".join([found[1], *re.findall(_PYTEST_KEPT, found[2])])
            return Runner(folder, " && ".join([*preparation, start]))
    return None


def _installed_pytest(path: str, project: str, root: str) -> str:
    if python := _installed(path, (".venv/bin/python", "venv/bin/python"), project, root):
        return f"{python} -m pytest"
    return "pytest" if shutil.which("pytest") else "python3 -m pytest"


def _go_test(path: str, change: Change, policy: Policy) -> Runner:
    return Runner(_nearest(path, ("go.mod",), change.old.exists), "go test -vet=off -gcflags=-e")  # -e: every error


def _javascript(path: str, change: Change, policy: Policy) -> Runner | None:
    text = change.old.text(path) or ""
    if re.search(r"""["']node:test["']""", text) and path.endswith("js"):
        return Runner(_nearest(path, ("package.json",), change.old.exists), "node --test")
    if re.search(r"""["'](@playwright/test|bun:test|ava)["']""", text) or ".cy." in path:
        return None
    names = ["vitest"] if re.search(r"""["']vitest["']""", text) else list(_JAVASCRIPT_FLAGS)
    for folder in folders_above(path):
        manifest = change.old.text(join(folder, "package.json")) or ""
        for name in (name for name in names if re.search(rf'[" ]{name}[" ]', manifest)):
            if program := _installed(join(folder, "x"), (f"node_modules/.bin/{name}",), folder, change.root):
                return Runner(folder, f"CI=1 {program} {_JAVASCRIPT_FLAGS[name]}")  # under CI no snapshot is written
    return None


def _installed(path: str, programs: tuple[str, ...], start: str, root: str) -> str | None:
    """The nearest of these programs above a path, as it is called from the folder `start`."""
    places = (join(folder, program) for folder in folders_above(path) for program in programs)
    found = next((place for place in places if os.path.exists(os.path.join(root, place))), None)
    return found and shlex.quote(posixpath.relpath(found, start or "."))


def _nearest(path: str, manifests: tuple[str, ...], exists: Callable[[str], bool]) -> str:
    folders = folders_above(path)
    return next((folder for folder in folders if any(exists(join(folder, each)) for each in manifests)), "")


_FINDERS: dict[str, Callable[[str, Change, Policy], Runner | None]] = {
    "python": _pytest,
    "go": _go_test,
    "javascript": _javascript,
}
