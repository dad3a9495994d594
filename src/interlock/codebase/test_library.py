"""Finds the helpers and constants that test code can see: in its own file, by import, and in the files around it."""

import fnmatch
import posixpath
from collections.abc import Iterator, Sequence
from functools import partial

from interlock.codebase.test_files import defined_names
from interlock.codebase.tree import Tree
from interlock.languages.source_file import SourceFile
from interlock.languages.testing.outline import Scope, dialect_of, outline_of, value_of
from interlock.languages.testing.vocabulary import HELPER_PREFIXES
from interlock.model.code import Import
from interlock.model.terms import Term

Definitions = list[tuple[Scope, Term]]


class TestLibrary:
    """Only test code is looked into. What a test calls in the source is its subject, and stays a name."""

    def __init__(self, tree: Tree, assertions: Sequence[str]) -> None:
        self._tree = tree
        self._assertions = assertions
        self._found: dict[tuple[Scope, str], Definitions] = {}
        self._namespaces: dict[tuple[Scope, str], Scope | None] = {}

    def definition(self, scope: Scope, word: str) -> tuple[Scope, Term] | None:
        return next(reversed(self._lookup(scope, word)), None)

    def member(self, scope: Scope, owner: str, word: str) -> tuple[Scope, Term] | None:
        namespace = self._namespace(scope, owner)
        return self.definition(namespace, word) if namespace else None

    def functions(self, scope: Scope, word: str, receiver: Term | None) -> Definitions:
        """Return the functions that a call may go to. A method of an unknown object must be named as a helper."""
        home: Scope | None = scope
        if receiver:
            is_object = receiver.kind == "call" and receiver.title[:1].isupper()
            home = self._namespace(scope, receiver.title) if is_object or receiver.kind == "name" else None
            if home and is_object and not any(_asserts(each) for _, each in self._lookup(home, word)):
                return []  # the method of a fake
            if not home and dialect_of(scope.file).shares_folder and word.lower().startswith(HELPER_PREFIXES):
                home = scope
        return [each for each in self._lookup(home, word) if each[1].kind == "function"] if home else []

    def original(self, scope: Scope, word: str) -> str:
        imported = scope.file.derive(imports_by_alias).get(word)
        return word if imported is None or imported.name == "default" else imported.name

    def imported_from(self, scope: Scope, module: str) -> list[str]:
        stem = posixpath.splitext(module)[0]
        named = [each for each in scope.file.imports if posixpath.splitext(each.module)[0] == stem]
        return [self.original(scope, each.alias) for each in named]

    def is_assertion(self, word: str) -> bool:
        return any(fnmatch.fnmatchcase(word, pattern) for pattern in self._assertions)

    def _lookup(self, scope: Scope, word: str) -> Definitions:
        if (scope, word) not in self._found:
            self._found[scope, word] = []  # an import or a base class may lead back here
            self._found[scope, word] = next(filter(None, self._candidates(scope, word)), []) if word else []
        return self._found[scope, word]

    def _candidates(self, scope: Scope, word: str) -> Iterator[Definitions]:
        """Yield the definitions of a name in each place that may have some, nearest first."""
        for home in reversed(scope.lineage):
            if word in home.definitions:
                yield home.file.derive(_lowered, home, word)
            for base in home.bases:
                if (parent := self._namespace(home, base.rpartition(".")[2])) and parent is not home:
                    yield self._lookup(parent, word)
        original = self.original(scope, word)
        for file in self._files_with(scope.lineage[0], word):
            if file is not scope.lineage[0] and original:
                yield self._lookup(file, original)
                for home in file.children[:1] if dialect_of(file.file).shares_folder else ():
                    yield self._lookup(home, original)

    def _namespace(self, scope: Scope, word: str) -> Scope | None:
        """Return the class or module of test code that a name stands for."""
        file = scope.lineage[0]
        if (file, word) not in self._namespaces:
            homes = (each for outer in self._files_with(file, word) for each in outer.walk() if each.name == word)
            self._namespaces[file, word] = next(homes, None) or self._module(file, word)
        return self._namespaces[file, word]

    def _module(self, file: Scope, word: str) -> Scope | None:
        imported = file.file.derive(imports_by_alias).get(word)
        paths = self._tree.derive(Tree.resolve, file.file.path, imported) if imported else []
        modules = [path for path in paths if not imported or not imported.name or f"/{imported.name}" in f"/{path}"]
        return next((outline_of(each).scope for each in _readable(self._tree, modules)), None)

    def _files_with(self, scope: Scope, word: str) -> Iterator[Scope]:
        """Yield the file itself, then the files of test code that it may have the name from."""
        yield scope
        file, imported = scope.file, scope.file.derive(imports_by_alias).get(word)
        original = self.original(scope, word)
        for each in [imported] if imported else [each for each in file.imports if each.name == "*"]:
            files = _readable(self._tree, self._tree.derive(Tree.resolve, file.path, each))
            yield from (outline_of(each).scope for each in files if original in each.text)
        for neighbour in () if imported else self._tree.derive(_neighbours, file.path):
            if word in neighbour.derive(defined_names):
                yield outline_of(neighbour).scope
        if globs := dialect_of(file).project_files:
            homes = sorted(self._tree.derive(_project_files, globs, word), key=partial(_distance, file))
            yield from (outline_of(home).scope for home in homes if home.path != file.path)


def is_in_reach(tree: Tree, user: SourceFile, home: SourceFile) -> bool:
    """Return whether a library may find in `home` a definition for `user`, however many files lie between."""
    if dialect_of(user).project_files:  # which are found by a name alone
        return True
    found = [user.path]
    for path in found:  # which grows
        found += [other for other in tree.derive(_files_next_to, path) if other not in found]
        if home.path in found:
            return True
    return False


def _files_next_to(tree: Tree, path: str) -> list[str]:
    """Return the files of test code that a file imports, or sees with no import."""
    file = tree.file(path)
    assert file is not None
    imported = [other for each in file.imports for other in tree.derive(Tree.resolve, path, each)]
    return list(dict.fromkeys(each.path for each in (*_readable(tree, imported), *tree.derive(_neighbours, path))))


def imports_by_alias(file: SourceFile) -> dict[str, Import]:
    """Return a file's imports by the name that each gives. `import a.b` gives the name `a`."""
    return {each.alias.partition(".")[0]: each for each in file.imports}


def _lowered(file: SourceFile, home: Scope, word: str) -> Definitions:
    return [(home, value_of(dialect_of(file).lower(node))) for node in home.definitions[word]]


def _asserts(function: Term) -> bool:
    return "assert" in function.source.lower() or "expect(" in function.source


def _readable(tree: Tree, paths: Sequence[str]) -> Iterator[SourceFile]:
    files = (tree.file(path) for path in paths if tree.is_test(path))
    return (file for file in files if file and file.language and not file.why_unreadable)


def _project_files(tree: Tree, globs: frozenset[str], word: str) -> list[SourceFile]:
    """Return the files of test code, anywhere in the tree, that are named for a word or are shared and define it."""
    named = (tree.derive(_paths_by_name).get(glob.replace("NAME", word), ()) for glob in globs if "NAME" in glob)
    shared = (each for each in tree.derive(_files_matching, globs) if word in each.derive(defined_names))
    return [*_readable(tree, [path for paths in named for path in paths]), *shared]


def _files_matching(tree: Tree, globs: frozenset[str]) -> list[SourceFile]:
    by_name = tree.derive(_paths_by_name)
    names = sorted({name for glob in globs for name in fnmatch.filter(by_name, glob)})
    return list(_readable(tree, [path for name in names for path in by_name[name]]))


def _paths_by_name(tree: Tree) -> dict[str, list[str]]:
    paths: dict[str, list[str]] = {}
    for path in tree.paths():
        paths.setdefault(path.rpartition("/")[2], []).append(path)
    return paths


def _distance(file: SourceFile, other: SourceFile) -> int:
    return -len(posixpath.commonpath([file.path, other.path]))


def _neighbours(tree: Tree, path: str) -> list[SourceFile]:
    """Return the files of test code whose names a file sees with no import, nearest first."""
    file = tree.file(path)
    assert file is not None
    dialect, directory, ending = dialect_of(file), posixpath.dirname(path), posixpath.splitext(path)[1]
    paths = []
    if dialect.shares_folder:
        nearby = (each for each in tree.paths() if each.startswith(directory) and each.endswith(ending))
        paths = [each for each in nearby if posixpath.dirname(each) == directory]
    names = directory.split("/")
    depths = range(len(names), -1, -1)
    shared = [posixpath.join(*names[:depth], each) for depth in depths for each in sorted(dialect.shared_files)]
    paths += [each for each in shared if not each.endswith("/")]
    if directories := tuple(each for each in shared if each.endswith("/")):
        paths += [each for each in tree.paths() if each.startswith(directories) and each.endswith(ending)]
    return list(_readable(tree, [each for each in paths if each != path]))
