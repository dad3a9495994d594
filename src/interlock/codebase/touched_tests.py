"""The tests that a change may have altered, read on both sides. The rest are never lowered."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from interlock.codebase.change import Change, FileChange
from interlock.codebase.test_library import TestLibrary
from interlock.codebase.tree import Tree
from interlock.languages.catalogue import LANGUAGES
from interlock.languages.facts import Facts
from interlock.languages.test_paths import has_inline_tests, is_sample_path
from interlock.languages.testing.interpreter import read_test
from interlock.languages.testing.outline import Declaration, Scope, dialect_of, outline_of
from interlock.model.globs import matches
from interlock.model.tests import Test

CODE_PATTERNS = [pattern for language in LANGUAGES for pattern in language.patterns]
_MOST_USERS = 12
"""Of an edited helper, in files and in tests of each. A few show what became of it as well as all would."""


class TouchedTests(NamedTuple):
    old: list[Test]
    new: list[Test]
    uncollected: list[Declaration]
    """Tests that are still written, but that the runner no longer finds."""


def tests_in(tree: Tree, path: str, assertions: Sequence[str] = ()) -> list[Test]:
    """All the tests that a runner collects from a file. `assertions` are the policy's."""
    return read_tests(tree, [test for test in declarations_in(tree, tree.facts(path)) if not test.hidden], assertions)


def read_tests(tree: Tree, declarations: Iterable[Declaration], assertions: Sequence[str]) -> list[Test]:
    library = tree.derive(TestLibrary, tuple(assertions))
    return [read_test(declaration, library) for declaration in declarations]


def holds_tests(tree: Tree, facts: Facts | None) -> bool:
    if facts is None or facts.language is None or facts.why_unreadable:
        return False
    return tree.is_test(facts.path) or has_inline_tests(facts.path, facts.text)


def declarations_in(tree: Tree, facts: Facts | None) -> list[Declaration]:
    return outline_of(facts).tests if facts and holds_tests(tree, facts) and not is_sample_path(facts.path) else []


def touched_tests(change: Change, assertions: Sequence[str]) -> TouchedTests:
    files = [file for file in change.files if holds_tests(change.old, file.old) or holds_tests(change.new, file.new)]
    supports = [(_support(change.old, file.old), _support(change.new, file.new)) for file in files]
    altered = {word for old, new in supports for word in old.keys() | new.keys() if old.get(word) != new.get(word)}
    old: list[Declaration] = []
    new: list[Declaration] = []
    for file in files:
        before, after = _touched_in(change, file, altered)
        old += before
        new += after
    for file in _users(change, {word for old_support, _ in supports for word in old_support} & altered):
        before, after = _touched_in(change, file, altered)
        old += before[:_MOST_USERS]
        new += after[:_MOST_USERS]
    for path in _unplugged(change):
        old += declarations_in(change.old, change.old.facts(path))
        new += declarations_in(change.new, change.new.facts(path))
    old = [test for test in old if not _is_never_extended(change.old, test.scope)]
    old = list({(test.path, test.line, test.title): test for test in old if not test.hidden}.values())
    new = [test._replace(hidden=test.hidden or _why_out_of_reach(change, test)) for test in new]
    running = read_tests(change.new, [test for test in new if not test.hidden], assertions)
    return TouchedTests(read_tests(change.old, old, assertions), running, [test for test in new if test.hidden])


def _touched_in(change: Change, file: FileChange, altered: set[str]) -> tuple[list[Declaration], list[Declaration]]:
    old, new = declarations_in(change.old, file.old), declarations_in(change.new, file.new)
    if not (old and new and file.old and file.new) or _changes_reach(file.old, file.new):
        return old, new
    reached = _reached(_support(change.old, file.old), altered) | _reached(_support(change.new, file.new), altered)
    contexts: dict[Scope, str] = {}
    old_prints, new_prints = ([_fingerprint(test, contexts) for test in side] for side in (old, new))
    old_count, new_count = Counter(old_prints), Counter(new_prints)

    def is_touched(fingerprint: tuple[str, ...]) -> bool:
        is_same = old_count[fingerprint] == new_count[fingerprint]
        return not is_same or bool(reached and not reached.isdisjoint(words_of(" ".join(fingerprint))))

    return (
        [test for test, fingerprint in zip(old, old_prints, strict=True) if is_touched(fingerprint)],
        [test for test, fingerprint in zip(new, new_prints, strict=True) if is_touched(fingerprint)],
    )


def _changes_reach(old: Facts, new: Facts) -> bool:
    """Whether a move takes a file into the runner's pattern or out of it."""
    return dialect_of(old).is_collected(old.path) != dialect_of(new).is_collected(new.path)


def _fingerprint(test: Declaration, contexts: dict[Scope, str]) -> tuple[str, ...]:
    if test.scope not in contexts:
        around = test.scope.lineage
        nodes = [node for scope in around for node in (*scope.marks, *scope.before, *scope.after)]
        titles = [f"{scope.name} {scope.bases} {scope.is_inherited}" for scope in around]
        contexts[test.scope] = " ".join([*(node.text() for node in nodes), *titles])
    return test.text, test.hidden, contexts[test.scope]


def _support(tree: Tree, facts: Facts | None) -> dict[str, str]:
    """The text of each helper and constant of a file."""
    return facts.derive(_read_support) if facts and holds_tests(tree, facts) else {}


def _read_support(facts: Facts) -> dict[str, str]:
    texts: dict[str, str] = {}
    for scope in outline_of(facts).scope.walk():
        for word, nodes in scope.definitions.items():
            texts[word] = "\n".join([texts.get(word, ""), *(node.text() for node in nodes)])
    return texts


def _reached(support: dict[str, str], altered: set[str]) -> set[str]:
    """The altered names, and the helpers that lead to one."""
    reached = set(altered)
    mentions = {word: words_of(text) for word, text in support.items()} if altered else {}
    while more := {word for word, used in mentions.items() if word not in reached and not reached.isdisjoint(used)}:
        reached |= more
    return reached


@lru_cache(maxsize=10_000)
def words_of(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text))


def _users(change: Change, helpers: set[str]) -> Iterator[FileChange]:
    """Files that did not change, but name a helper that did."""
    wanted = sorted(word for word in helpers if len(word) > 2)
    paths = change.new.grep(wanted, CODE_PATTERNS) if wanted else []
    untouched = sorted(set(paths) - set(change.touched))
    users = [path for path in untouched if change.new.is_test(path)]
    for path in sorted(users, key=lambda path: -_mentions(change.new, path, helpers))[:_MOST_USERS]:
        yield FileChange(change.old.facts(path), change.new.facts(path))


def _mentions(tree: Tree, path: str, helpers: set[str]) -> int:
    return len(helpers & words_of(tree.text(path) or ""))


def _unplugged(change: Change) -> list[str]:
    """Files that are no longer compiled, since the line that included them is gone."""
    return change.derive(_find_unplugged)


def _find_unplugged(change: Change) -> list[str]:
    def included(files: list[Facts]) -> set[str]:
        return {path for facts in files if facts.language for path in dialect_of(facts).includes(facts)}

    lost = included(change.old_files()) - included(change.new_files())
    return sorted(path for path in lost if change.new.exists(path))


def _why_out_of_reach(change: Change, test: Declaration) -> str:
    """A project may have patterns of its own, so a path counts against a test only if it is a step away from them."""
    if test.path in _unplugged(change):
        return "nothing includes its file"
    if _is_never_extended(change.new, test.scope):
        return "its class is abstract, and nothing extends it"
    is_collected = dialect_of(test.scope.facts).is_collected
    if is_collected(test.path) or matches(test.path, change.new.test_paths) or test.scope.is_inherited:
        return ""
    was_elsewhere = any(test.title in text for text in change.derive(_collected_texts))
    is_new_here = not declarations_in(change.old, change.old.facts(test.path))
    return "the runner does not look in a file of that name" if was_elsewhere and is_new_here else ""


def _is_never_extended(tree: Tree, scope: Scope) -> bool:
    return scope.is_inherited and tree.derive(_count_mentions, scope.name) == 1


def _count_mentions(tree: Tree, word: str) -> int:
    return sum((tree.text(path) or "").count(word) for path in tree.grep([word], CODE_PATTERNS)[:2])


def _collected_texts(change: Change) -> list[str]:
    files = [facts for facts in change.old_files() if holds_tests(change.old, facts)]
    return [facts.text for facts in files if dialect_of(facts).is_collected(facts.path)]
