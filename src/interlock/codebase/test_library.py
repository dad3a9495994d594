"""The names that test code can see: in its own file, through imports, in its package and in `conftest.py`."""

import posixpath
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from interlock.codebase.tree import Tree
from interlock.languages.source_file import SourceFile
from interlock.languages.testing.outline import Scope, dialect_of, outline_of, value_of
from interlock.model.code import Import
from interlock.model.terms import Term

Found = list[tuple[Scope, Term]]


class TestLibrary:
    """Only test code is looked into. What a test calls in the source is its subject, and stays a name."""

    def __init__(self, tree: Tree, assertions: Sequence[str]) -> None:
        self._tree = tree
        self._assertions = assertions
        self._found: dict[tuple[Scope, str], Found] = {}
        self._namespaces: dict[tuple[Scope, str], Scope | None] = {}

    def lookup(self, scope: Scope, word: str) -> Found:
        if (scope, word) not in self._found:
            self._found[scope, word] = []  # an import or a base class may lead back here
            self._found[scope, word] = next(filter(None, self._candidates(scope, word)), []) if word else []
        return self._found[scope, word]

    def namespace(self, scope: Scope, word: str) -> Scope | None:
        file = scope.lineage[0]
        if (file, word) not in self._namespaces:
            homes = (each for outer in self._files_with(file, word) for each in outer.walk())
            self._namespaces[file, word] = next((each for each in homes if each.name == word), None)
            self._namespaces[file, word] = self._namespaces[file, word] or self._module(file, word)
        return self._namespaces[file, word]

    def original(self, scope: Scope, word: str) -> str:
        imported = scope.file.derive(imports_by_alias).get(word)
        return word if imported is None or imported.name == "default" else imported.name

    def imported_from(self, scope: Scope, module: str) -> list[str]:
        stem = posixpath.splitext(module)[0]
        named = [each for each in scope.file.imports if posixpath.splitext(each.module)[0] == stem]
        return [self.original(scope, each.alias) for each in named]

    def is_assertion(self, word: str) -> bool:
        return any(fnmatchcase(word, pattern) for pattern in self._assertions)

    def _candidates(self, scope: Scope, word: str) -> Iterator[Found]:
        for home in reversed(scope.lineage):
            lower = dialect_of(home.file).lower
            yield [(home, value_of(lower(node))) for node in home.definitions.get(word, [])]
            for base in home.bases:
                if (parent := self.namespace(home, base.rpartition(".")[2])) and parent is not home:
                    yield self.lookup(parent, word)
        original = self.original(scope, word)
        for file in self._files_with(scope.lineage[0], word):
            for home in [file, *(file.children[:1] if dialect_of(file.file).shares_folder else [])]:
                if file is not scope.lineage[0] and original:
                    yield self.lookup(home, original)

    def _module(self, file: Scope, word: str) -> Scope | None:
        imported = file.file.derive(imports_by_alias).get(word)
        paths = self._tree.derive(Tree.resolve, file.file.path, imported) if imported else []
        modules = [path for path in paths if not imported or not imported.name or f"/{imported.name}" in f"/{path}"]
        return next(self._scopes(modules, ""), None)

    def _files_with(self, file: Scope, word: str) -> Iterator[Scope]:
        """The file itself, then the files of test code that it may have the name from."""
        yield file
        source_file, imported = file.file, file.file.derive(imports_by_alias).get(word)
        for each in [imported] if imported else [each for each in source_file.imports if each.name == "*"]:
            yield from self._scopes(self._tree.derive(Tree.resolve, source_file.path, each), self.original(file, word))
        if not imported:
            yield from self._scopes(self._tree.derive(_neighbours, source_file.path), word)

    def _scopes(self, paths: Sequence[str], word: str) -> Iterator[Scope]:
        for path in paths:
            file = self._tree.file(path) if self._tree.is_test(path) else None
            if file and file.language and word in file.text and not file.why_unreadable and _may_define(file, word):
                yield outline_of(file).scope


def _may_define(file: SourceFile, word: str) -> bool:
    """Saves parsing the many files of a package that only use the name."""
    if not word or not file.path.endswith(".go"):
        return True
    return any(f"{lead}{word}{end}" in file.text for lead in ("func ", ") ", "var ", "const ", "\n\t") for end in "( [")


def imports_by_alias(file: SourceFile) -> dict[str, Import]:
    """`import a.b` gives the name `a`."""
    return {each.alias.partition(".")[0]: each for each in file.imports}


def _neighbours(tree: Tree, path: str) -> list[str]:
    folder, ending = posixpath.dirname(path), posixpath.splitext(path)[1]
    if ending == ".py":
        names = folder.split("/")
        return [posixpath.join(*names[:depth], "conftest.py") for depth in range(len(names), -1, -1)]
    file = tree.file(path)
    if file is None or not dialect_of(file).shares_folder:
        return []
    return [each for each in tree.derive(_test_files_by_folder, ending).get(folder, []) if each != path]


def _test_files_by_folder(tree: Tree, ending: str) -> dict[str, list[str]]:
    folders: dict[str, list[str]] = {}
    for path in tree.paths():
        if path.endswith(ending) and tree.is_test(path):
            folders.setdefault(posixpath.dirname(path), []).append(path)
    return folders
