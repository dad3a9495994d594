"""Whether a change alters anything that a test's result could depend on, other than the tests."""

import re

from interlock.codebase.change import Change, FileChange
from interlock.codebase.tree import Tree
from interlock.languages.source_file import SourceFile
from interlock.languages.test_paths import is_snapshot_path
from interlock.languages.testing.source import source_tokens

_PROSE = r"(^|/)(docs?/|[A-Z_]+(\.(md|rst|txt|adoc))?$)|^(?!.*requirements|CMakeLists)[^/]*\.(md|rst|txt|adoc)$"
_TOOLING = (
    r"(^|/)(\.(?!github/(workflows|actions)/|gitlab-ci|env)|(interlock\.toml|opencode\.json|pytest\.ini|tox\.ini)$"
    r"|(jest|vitest|playwright|cypress|eslint|prettier)\.config\.)"
)
_DATA = (".json", ".yaml", ".yml", ".toml", ".csv", ".txt", ".md", ".log")


def changes_source(change: Change) -> bool:
    """Return whether anything of substance changed outside test code, in the change or in the work that led to it."""
    return change.derive(_changes_source, None)


def agent_changes_source(change: Change) -> bool:
    """Return whether the source is changed by the agent, and not just by what a person has left uncommitted."""
    return change.derive(_changes_source, change.agent_paths.union(change.touched))


def is_source(tree: Tree, path: str) -> bool:
    """Return whether a file is neither on the test side, nor prose, nor a setting of the project's tools."""
    return not (tree.is_test(path) or is_snapshot_path(path) or re.search(f"{_PROSE}|{_TOOLING}", path))


def _tokens(file: SourceFile | None) -> list[str]:
    """Return a file's substance: no comments, layout or inline tests."""
    if file is None:
        return []
    if file.language and not file.excess:
        return file.derive(source_tokens)
    return re.sub(r"(?m)^[ \t]*(#|//)( .*)?$", "", file.text).split()


def _changes_source(change: Change, only: frozenset[str] | None) -> bool:
    return any(
        _is_of_substance(each.new, FileChange(each.old.file(path), each.new.file(path)))
        for each in change.with_earlier_work()
        for path in each.touched
        if (only is None or path in only) and is_source(each.new, path)
    )


def _is_of_substance(tree: Tree, file: FileChange) -> bool:
    if file.old is None and file.path.endswith(_DATA) and not _may_be_read(tree, file.path):
        return False
    return file.latest.is_binary or _tokens(file.old) != _tokens(file.new)


def _may_be_read(tree: Tree, path: str) -> bool:
    """Return whether a new data file is a manifest or a workflow, or another file names it or its folder."""
    *folders, name = path.split("/")
    if re.search(r"lock|requirements|^(package|pyproject|Cargo)\.|^\.git(hub|lab)", path):
        return True
    return any(each != path for each in tree.grep([name, *folders[-1:]]))
