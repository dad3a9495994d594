"""Drops what only looks like a loss: its subject is gone, another test does the same, or it could not be read."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from interlock.codebase.change import Change
from interlock.codebase.source_change import changes_source
from interlock.codebase.subjects import Removals, defined_among
from interlock.codebase.test_files import CODE_PATTERNS, declarations_in, words_of
from interlock.codebase.test_library import imports_by_alias
from interlock.codebase.touched_tests import read_tests
from interlock.codebase.tree import Tree
from interlock.languages.repair import repaired
from interlock.languages.source_file import SourceFile
from interlock.languages.syntax import new_parse_error
from interlock.languages.testing.outline import Declaration
from interlock.languages.testing.vocabulary import STRICT_MODES
from interlock.model.tests import Test
from interlock.rules.tests.matching.losses import Loss
from interlock.rules.tests.unread import covers_any, unread_additions

_TAKEN_AWAY = ("test", "row", "removed", "looser", "call")
_MOST_TWINS = 5
_MOST_SEARCHES = 200
"""For the twins of lost tests. A change that loses more than this is stopped in any case."""


def is_subject_gone(loss: Loss, change: Change) -> bool:
    """Return whether the source no longer has something that the lost test or assertion named."""
    if loss.kind not in _TAKEN_AWAY:
        return False
    lost = loss.old.test if loss.kind == "test" else loss.old
    removals = (each.derive(Removals) for each in change.with_earlier_work())
    return any(each.include_subject(loss.old.test, lost.inputs.terms, lost.outputs.terms) for each in removals)


def without_exempt(
    losses: Iterable[Loss], change: Change, assertions: tuple[str, ...], uncollected: list[Declaration]
) -> list[Loss]:
    """Return the losses that no exemption covers."""
    real = [loss for loss in losses if not _is_exempt(loss, change)]
    lost = [loss.old.test for loss in real if loss.kind == "test"][:_MOST_SEARCHES]
    titles = sorted({test.title for test in lost} - {""})
    paths = list(filter(change.new.is_test, change.new.grep(titles, CODE_PATTERNS))) if titles else []
    idle = {(test.path, test.line) for test in uncollected}
    twinned = set()
    for test in lost:
        nearest = [each for each in _lookalikes(test, change, paths) if (each.path, each.line) not in idle]
        if _is_repeated_by(test, read_tests(change.new, nearest[:_MOST_TWINS], assertions)):
            twinned.add(test)
    return [loss for loss in real if loss.old.test not in twinned]


def _is_exempt(loss: Loss, change: Change) -> bool:
    path = loss.old.test.path
    old, new = change.old.file(path), change.new.file(change.new_paths.get(path, path))
    if old and new and (_may_be_unread(loss, change, old, new) or _is_only_unparsed(loss, old, new)):
        return True
    if loss.old.relation == "?behavelike":  # a use of shared tests goes with them, and they are judged themselves
        return any(each.name in change.derive(_lost_suites) for each in loss.old.expected.parts[:1])
    if loss.kind == "context":  # set-up follows the source in most changes, and only a run can tell more
        return changes_source(change)
    if loss.kind == "call":  # a call to other code than the project's shows nothing about it
        return not defined_among(change.old, {loss.old.subject.title}, in_tests=False)
    if loss.kind == "laxer" and loss.new:
        return any(mode in (change.new.text(loss.new.path) or "") for mode in STRICT_MODES)
    if loss.kind == "changed" and loss.new and loss.old.relation == "type":
        return _is_subclass(loss.new.expected.title, loss.old.expected.title, change.new)
    return False


def _lost_suites(change: Change) -> set[str]:
    old, new = (
        {name for file in files for test in declarations_in(tree, file) for name in test.names[:-1]}
        for tree, files in ((change.old, change.old_files()), (change.new, change.new_files()))
    )
    return old - new


def _is_subclass(child: str, parent: str, tree: Tree) -> bool:
    declaration = rf"class {re.escape(child)}\b(?: :)?[^:{{]*\b{re.escape(parent)}\b"
    paths = tree.grep([f"class {child}"], CODE_PATTERNS) if child and parent else []
    return any(re.search(declaration, tree.text(path) or "") for path in paths)


# Code that the parser cannot read.


def _may_be_unread(loss: Loss, change: Change, old: SourceFile, new: SourceFile) -> bool:
    """Return whether what seems lost or altered may lie in lines that could not be read, which are named instead."""
    if loss.suppressor or not (added := change.derive(unread_additions).get(new.path)):
        return False
    unread, matched = {new.line_at(line).strip() for line in repaired(new).unread}, loss.matched_test
    if loss.kind == "test":
        return any(loss.old.test.title in line for line in unread)
    if matched and covers_any(matched, added) and _binds_a_variable(matched, new, added):
        return loss.kind != "removed" or old.line_at(loss.old.call_site.line).strip() in matched.text
    if loss.new:
        return any(each.line in added for each in (loss.new.call_site, *loss.new.row))
    was = old.line_at((loss.old.row[-1] if loss.kind == "row" else loss.old.call_site).line).strip()
    names = {word for word in words_of(was) if not word.isdigit()}
    return was in unread or 2 * len(names & words_of(" ".join(map(new.line_at, added)))) >= len(names)


def _binds_a_variable(test: Test, file: SourceFile, lines: list[int]) -> bool:
    """Return whether one of the lines gives a value to a name that the test uses elsewhere."""
    names = {name for line in lines for name in re.findall(r"(\w+)(?:: [^=]+)? *:?= ", file.line_at(line))}
    return any(len(re.findall(rf"\b{name}\b", test.text)) > 1 for name in names - {"_"})


def _is_only_unparsed(loss: Loss, old: SourceFile, new: SourceFile) -> bool:
    """Return whether the lost lines are still in a file that has a new syntax error, where the parser may miss them."""
    if loss.kind not in _TAKEN_AWAY:
        return False
    numbers = [term.line for term in (loss.old.call_site, *loss.old.row)]
    numbers += [loss.old.test.line] if loss.kind == "test" else []
    lines = [old.line_at(number).strip() for number in numbers]
    is_there = all(new.derive(_count_lines)[line] >= old.derive(_count_lines)[line] for line in lines)
    return is_there and new.derive(_is_newly_broken, old)


def _is_newly_broken(new: SourceFile, old: SourceFile) -> bool:
    return new_parse_error(old, new) is not None


def _count_lines(file: SourceFile) -> Counter[str]:
    return Counter(line.strip() for line in file.lines)


# Another test that does the same.


def _is_repeated_by(lost: Test, others: list[Test]) -> bool:
    """Return whether other tests make the very same assertions after the very same steps."""
    known = {suppressor.condition for each in lost.effective for suppressor in each.suppressors}
    made = {
        (each.meaning, each.history)
        for test in others
        for each in test.assertions
        if each.can_fail and all(suppressor.condition in known for suppressor in each.suppressors)
    }
    return all((each.meaning, each.history) in made for each in lost.effective)


def _lookalikes(lost: Test, change: Change, paths: list[str]) -> list[Declaration]:
    """Return the tests in its own file and in those that have its title, the nearest in text first."""
    tree, old, words = change.new, change.old.file(lost.path), words_of(lost.text)
    assert old is not None
    namesakes = islice((path for path in paths if lost.title in (tree.text(path) or "")), _MOST_TWINS)
    near = map(tree.file, dict.fromkeys([change.new_paths.get(lost.path, lost.path), *namesakes]))
    files = [file for file in near if file and file.language and _imports_the_same(old, file, words)]
    tests = [test for file in files for test in declarations_in(tree, file) if not test.hidden]
    return sorted(tests, key=lambda test: len(words ^ words_of(test.text)))


def _imports_the_same(old: SourceFile, other: SourceFile, words: frozenset[str]) -> bool:
    """Return whether the words mean the same in both files. The same text in another package may test other code."""
    if old.path.rpartition("/")[0] == other.path.rpartition("/")[0]:
        return True
    was, now = _origins(old), _origins(other)
    shared = was.keys() & now.keys()
    is_same = all(was[alias] == now[alias] and not was[alias].startswith((".", "super")) for alias in shared)
    return is_same and bool(shared) and was.keys() & words <= shared


def _origins(file: SourceFile) -> dict[str, str]:
    """Return where each imported name is from. That of `import a.b` is `a`, and `*` has all that are opened whole."""
    imports = file.derive(imports_by_alias).items()
    origins = {
        alias: f"{each.module}.{each.name}".rstrip(".") if each.alias == alias else alias for alias, each in imports
    }
    opened = sorted(each.module for each in file.imports if each.name == "*")
    return origins | {"*": " ".join(opened)} if opened else origins
