"""Which files of a tree hold tests, and where in them the tests are."""

import re
from functools import lru_cache

from interlock.codebase.tree import Tree
from interlock.languages.catalogue import LANGUAGES
from interlock.languages.source_file import SourceFile
from interlock.languages.test_paths import is_sample_path
from interlock.languages.testing.outline import Declaration, outline_of

CODE_PATTERNS = [pattern for language in LANGUAGES for pattern in language.patterns]


def holds_tests(tree: Tree, file: SourceFile | None) -> bool:
    """Tests, or their helpers."""
    return file is not None and tree.has_test_code(file) and not file.excess


def declarations_in(tree: Tree, file: SourceFile | None) -> list[Declaration]:
    return outline_of(file).tests if file and holds_tests(tree, file) and not is_sample_path(file.path) else []


@lru_cache(maxsize=1_000)
def words_of(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text))
