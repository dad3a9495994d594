"""Files that a tree marks as written by a tool or copied from elsewhere."""

import re

from interlock.codebase.tree import Tree
from interlock.model.globs import matches
from interlock.model.paths import folders_above, join

_ATTRIBUTES = ("linguist-generated", "linguist-vendored", "gitlab-generated")
_HEADER_CHARACTERS = 1500
_HEADER = (
    r"(?im)^[ \t]*(?://|#|/?\*|--|<!--|\"\"\").{0,200}?"
    r"(?:@generated\b|generated\b.{0,200}do not (?:edit|modify)|do not (?:edit|modify).{0,200}generated\b"
    r"|(?:file|code) (?:is|was|has been) (?:auto-?|automatically )generated)"
)


def is_generated(tree: Tree, path: str) -> bool:
    if path.endswith((".snap", ".ambr", ".golden")) or "__snapshots__/" in path:
        return False  # a snapshot is generated, but it is also what a test expects
    return _has_header(tree, path) or _has_attribute(tree, path)


def _has_header(tree: Tree, path: str) -> bool:
    head = (tree.text(path) or "")[:_HEADER_CHARACTERS]
    return "generated" in head.lower() and re.search(_HEADER, head) is not None


def _has_attribute(tree: Tree, path: str) -> bool:
    """`git check-attr` cannot read a revision before git 2.40, so this reads `.gitattributes` itself."""
    marks = {}
    for folder in reversed(folders_above(path)):
        for glob, attribute, is_set in tree.derive(_attribute_lines, join(folder, ".gitattributes")):
            if matches(path.removeprefix(f"{folder}/"), [glob]):
                marks[attribute] = is_set
    return any(marks.values())


def _attribute_lines(tree: Tree, path: str) -> list[tuple[str, str, bool]]:
    found = []
    for line in (tree.text(path) or "").splitlines():
        glob, *settings = line.split() or ["#"]
        for setting in [] if glob.startswith("#") else settings:
            name, _, value = setting.lstrip("-!").partition("=")
            if name in _ATTRIBUTES:
                found.append((glob, name, setting[0] not in "-!" and value != "false"))
    return found
