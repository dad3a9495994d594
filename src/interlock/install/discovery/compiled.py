"""Go, Rust and Java suites, whose build tools run the tests."""

import posixpath
import re
import shlex
from collections.abc import Iterator

from interlock.codebase.tree import Tree
from interlock.install.discovery.projects import (
    FoundSuite,
    by_project,
    folders_with,
    is_inside,
    is_own_project,
    manifest,
    upwards,
)
from interlock.model.paths import folders_above, join

_GRADLE = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
_JAVA_TOOLS = ((("pom.xml",), "mvnw", "mvn", "-q test"), (_GRADLE, "gradlew", "gradle", "test"))


def go_suites(tree: Tree, root: str) -> Iterator[FoundSuite]:
    """One for each module, since `./...` stops at a nested one."""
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
    """One for each workspace, and for each crate outside any."""
    crates = folders_with(tree, "Cargo.toml")
    tops = {each for each in crates if "workspace" in manifest(tree, each, "Cargo.toml")}
    tops |= {each for each in crates if tops.isdisjoint(upwards(each))}
    tests = tree.grep(["#[test]", "::test]", "::test(", "#[rstest]"], ["*.rs"]) if crates else []
    for folder in filter(is_own_project, by_project(tests, tops)):
        workspace = manifest(tree, folder, "Cargo.toml", "workspace")
        members = [str(member) for member in workspace.get("members") or []]
        is_whole = members and "default-members" not in workspace and all(map(is_own_project, members))
        yield FoundSuite(folder, "rust", "cargo test --workspace" if is_whole else "cargo test")


def java_suites(tree: Tree, root: str) -> Iterator[FoundSuite]:
    """One for each outermost Maven or Gradle build, which runs those inside it."""
    taken: set[str] = set()
    for manifests, wrapper, program, arguments in _JAVA_TOOLS:
        builds = folders_with(tree, *manifests)
        for folder in sorted(filter(is_own_project, builds - taken)):
            is_outermost = not folder or builds.isdisjoint(folders_above(folder))
            inside = (path for path in tree.paths() if is_inside(path, folder))
            if is_outermost and any(re.search(r"(^|/)src/(test|\w+Test)/", path) for path in inside):
                taken.add(folder)
                yield FoundSuite(folder, "java", f"{_wrapper(tree, folder, wrapper) or program} {arguments}")


def _wrapper(tree: Tree, folder: str, name: str) -> str | None:
    for above in upwards(folder):
        if tree.exists(join(above, name)):
            return shlex.quote(f"{posixpath.relpath(above or '.', folder or '.')}/{name}")
    return None
