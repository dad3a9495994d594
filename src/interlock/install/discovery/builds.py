"""Finds the suites that a manifest marks: those in the table of runners, and Go's and Cargo's, which need more."""

import posixpath
import re
import shlex
from collections.abc import Iterator

from interlock.codebase.tree import Tree
from interlock.install.discovery.projects import (
    FoundSuite,
    by_project,
    database_caution,
    folders_with,
    is_example_or_vendored,
    is_own_project,
    manifest,
    upwards,
)
from interlock.model.globs import matches
from interlock.model.paths import folders_above, join
from interlock.runner.runners import RUNNERS, Runner


def go_suites(tree: Tree, root: str) -> Iterator[FoundSuite]:
    """Yield one for each module, since `./...` stops at a nested one."""
    tests = (path for path in tree.paths() if path.endswith("_test.go"))
    for folder in filter(is_own_project, by_project(tests, folders_with(tree, "go.mod"))):
        yield FoundSuite(folder, "go", f"go test{_build_tags(tree.text(join(folder, 'Makefile')) or '')} ./...")


def _build_tags(makefile: str) -> str:
    """Return the `-tags` option with which `make test` runs the tests."""
    variables = dict(re.findall(r"(?m)^(\w+)[ \t]*[:?]?=[ \t]*(.*)", makefile))
    recipe = re.search(r"(?m)^test[ \t]*:.*((?:\n\t.*)+)", makefile)
    text = re.sub(r"\$[({](\w+)[)}]", lambda match: variables.get(match[1], match[0]), recipe[1] if recipe else "")
    tags = re.search(r""" test .*-tags[= ](?:["']([\w, ]+)["']|([\w,]+))""", text)
    return f" -tags {','.join((tags[1] or tags[2]).split())}" if tags else ""


def cargo_suites(tree: Tree, root: str) -> Iterator[FoundSuite]:
    """Yield one for each workspace, and for each crate outside any."""
    crates = folders_with(tree, "Cargo.toml")
    tops = {each for each in crates if "workspace" in manifest(tree, each, "Cargo.toml")}
    tops |= {each for each in crates if tops.isdisjoint(upwards(each))}
    tests = tree.grep(["#[test]", "::test]", "::test(", "#[rstest]"], ["*.rs"]) if crates else []
    for folder in filter(is_own_project, by_project(tests, tops)):
        workspace = manifest(tree, folder, "Cargo.toml", "workspace")
        members = [str(member) for member in workspace.get("members") or []]
        is_whole = members and "default-members" not in workspace and all(map(is_own_project, members))
        yield FoundSuite(folder, "rust", "cargo test --workspace" if is_whole else "cargo test")


def table_suites(tree: Tree, root: str) -> Iterator[FoundSuite]:
    """Yield a suite for each project and runner that has `offers`, if it has tests that no earlier suite runs."""
    taken: set[str] = set()
    for runner in (runner for runner in RUNNERS.values() if runner.offers):
        manifests = _manifests(tree, runner)
        for folder, paths in sorted(by_project(tree.paths() if manifests else (), manifests).items()):
            files = [path[len(folder) :].lstrip("/") for path in paths]
            tests = {path for path, file in zip(paths, files, strict=True) if _is_test(runner, path, file, tree)}
            if tests - taken and (command := _command(runner, tree, folder, files)):
                taken |= tests
                command = command.replace("{manifest}", shlex.quote(posixpath.basename(manifests[folder])))
                yield FoundSuite(folder, runner.languages[0], command, _caution(runner, tree, folder, paths))


def _manifests(tree: Tree, runner: Runner) -> dict[str, str]:
    """Return the first manifest in each directory from which a runner is to be started."""
    found: dict[str, str] = {}
    for glob in runner.manifests:
        for path in sorted(path for path in tree.paths() if matches(posixpath.basename(path), [glob])):
            folder, name = posixpath.split(path)
            # A project that is named for its tests, as in .NET, is no fixture of theirs.
            if is_own_project(folder) or ("Test" in name and not is_example_or_vendored(folder)):
                found.setdefault(folder, path)
    inner = {
        each for each in found if runner.is_recursive and each and not found.keys().isdisjoint(folders_above(each))
    }
    return {folder: path for folder, path in found.items() if folder not in inner}


def _is_test(runner: Runner, path: str, from_project: str, tree: Tree) -> bool:
    return matches(from_project, runner.tests) if runner.tests else runner.reads(path) and tree.is_test(path)


def _command(runner: Runner, tree: Tree, folder: str, files: list[str]) -> str | None:
    """Return the first offer whose files a project has. A script such as `./gradlew` may lie above it."""

    def has(need: str) -> bool:
        glob, _, text = need.partition(":")
        found = (file for file in files if matches(file, [f"/{glob}"]))
        return any(not text or text in (tree.text(join(folder, file)) or "") for file in found)

    for command, needs in runner.offers.items():
        if all(map(has, needs)):
            return command
        script, _, arguments = command.partition(" ")
        lacks_only_script = script.startswith("./") and all(map(has, set(needs) - {script[2:]}))
        for above in upwards(folder) if lacks_only_script else ():
            if tree.exists(join(above, script)):
                return f"{shlex.quote(posixpath.relpath(join(above, script), folder or '.'))} {arguments}"
    return None


def _caution(runner: Runner, tree: Tree, folder: str, paths: list[str]) -> str:
    manifests = (path for path in paths if runner.database and matches(posixpath.basename(path), runner.manifests))
    packages = (package for path in manifests for package in re.findall(runner.database, tree.text(path) or ""))
    return database_caution(tree, folder, next(packages, None))
