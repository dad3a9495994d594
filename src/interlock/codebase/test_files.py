"""Tells which files of a tree hold tests, and what can be said of a file's names without parsing it."""

import re
from functools import lru_cache

from interlock.codebase.tree import Tree
from interlock.languages.catalogue import LANGUAGES
from interlock.languages.source_file import SourceFile
from interlock.languages.test_paths import is_sample_path
from interlock.languages.testing.outline import Declaration, outline_of

CODE_PATTERNS = [pattern for language in LANGUAGES for pattern in language.patterns]
_DEFINED = (
    r"\n[ \t]*+(?!return |new |await |if |throw |else |defer |go |//|# |\* )"
    r"(?:func \([^()\n]*\) (\w+)"  # a method with a receiver
    r"|(?:\w++ )*?fun [^(\n]*\.(\w+)\("  # an extension
    r"|(?:[\w<>\[\],?@]++ )*?(?:def|class|interface|object|module|record|enum|trait|var|const|val)"
    r" (?:self\.)?(\w+)"
    r"|(?:[\w<>\[\],.?@]++ )+(\w++) ?[(=<\[]"  # a type or a keyword, then the name
    r"|(?:dataset|expect\(\)->extend)\([\"']([^\"'\n]+)"  # Pest's
    r"|(\w++) *+(?:[\w.*\[\]]++ )?= )"
)


def holds_tests(tree: Tree, file: SourceFile | None) -> bool:
    """Return whether a file has tests or their helpers, and can be read."""
    return file is not None and tree.has_test_code(file) and not file.excess


def declarations_in(tree: Tree, file: SourceFile | None) -> list[Declaration]:
    return outline_of(file).tests if file and holds_tests(tree, file) and not is_sample_path(file.path) else []


@lru_cache(maxsize=1_000)
def words_of(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text))


def defined_names(file: SourceFile) -> set[str]:
    """Return the names that a file may define, going by how its lines start. It saves parsing the rest."""
    return {"".join(groups) for groups in re.findall(_DEFINED, f"\n{file.text}")}
