"""Where a file mentions a name, whatever the name stands for there."""

import re
from collections.abc import Collection, Iterable

from interlock.languages.nodes import Node
from interlock.languages.source_file import SourceFile

MANY_WORDS = 100  # past this, it is quicker to list a file's words than to look for each


def has_word(text: str, word: str) -> bool:
    if word not in text:
        return False
    # With the word first, the search can skip ahead to it.
    before = rf"(?<!\w.{{{len(word)}}})" if word[0].isalnum() or word[0] == "_" else ""
    after = r"(?!\w)" if word[-1].isalnum() or word[-1] == "_" else ""
    return re.search(re.escape(word) + before + after, text) is not None


def mentioned(file: SourceFile, words: Collection[str]) -> set[str]:
    """Those that the file holds as whole words, which `grep` does not ask."""
    if len(words) > MANY_WORDS:
        plain = file.derive(words_in).intersection(words)
        return plain | {word for word in words if not word.isidentifier() and has_word(file.text, word)}
    return {word for word in words if has_word(file.text, word)}


def words_in(file: SourceFile) -> set[str]:
    return set(re.findall(r"\w+", file.text))


def occurrences(node: Node, kinds: Iterable[str], names: Collection[str]) -> list[Node]:
    """The nodes of these kinds whose whole text is one of the names."""
    return node.find_all(any=[{"kind": kind} for kind in kinds], regex=f"^(?:{alternatives(names)})$")


def alternatives(names: Collection[str]) -> str:
    return "|".join(re.sub(r"([^\w\s<>])", r"\\\1", name) for name in sorted(names))
