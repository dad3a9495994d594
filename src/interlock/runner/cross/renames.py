"""Carries a change's renames into its old side, so that the old tests of a renamed function can still be run."""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher

from interlock.codebase.change import Change, FileChange
from interlock.codebase.test_files import CODE_PATTERNS
from interlock.codebase.tree import Tree
from interlock.languages.definitions import Definition
from interlock.languages.mentions import has_word
from interlock.languages.testing.source import definitions_in_source

_ALIKE = 0.6


def renames_in(change: Change) -> dict[str, str]:
    """Return the new name of each definition whose old name has left all code, and whose new one was in none."""
    files = (file for file in change.files if file.old and file.new and not change.new.is_test(file.path))
    pairs = {old: new for file in files for old, new in _candidates(file)}
    pairs = {old: new for old, new in pairs.items() if list(pairs.values()).count(new) == 1}
    return {old: new for old, new in pairs.items() if not _has(change.new, old) and not _has(change.old, new)}


def renamed(data: bytes | None, names: Mapping[str, str]) -> bytes | None:
    if not data or not names:
        return data
    encoded = {old.encode(): new.encode() for old, new in names.items()}
    return re.sub(rb"\b(?:%b)\b" % b"|".join(map(re.escape, encoded)), lambda found: encoded[found[0]], data)


def restored(text: str, names: Mapping[str, str]) -> str:
    """Return a test's name as the old side spells it."""
    return (renamed(text.encode(), {new: old for old, new in names.items()}) or b"").decode() if names else text


def _candidates(file: FileChange) -> Iterator[tuple[str, str]]:
    old, new = (
        {each.name: each for each in definitions_in_source(source_file)} if source_file else {} for source_file in file
    )
    for name in sorted(old.keys() - new.keys()):
        scores = {other: _similarity(old[name], new[other]) for other in sorted(new.keys() - old.keys())}
        if scores and scores[best := max(scores, key=scores.__getitem__)] >= _ALIKE:
            yield name, best


def _similarity(old: Definition, new: Definition) -> float:
    if old.kind != new.kind or (old.kind == "function" and old.signature != new.signature):
        return 0
    return SequenceMatcher(None, old.body, new.body).ratio()


def _has(tree: Tree, name: str) -> bool:
    return any(has_word(tree.text(path) or "", name) for path in tree.grep([name], CODE_PATTERNS))
