"""Compares two versions of a file for the names and modules whose uses could break."""

import posixpath
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from interlock.codebase.change import Change, FileChange
from interlock.languages.catalogue import JAVASCRIPT
from interlock.languages.nodes import Node, tokens
from interlock.languages.source_file import SourceFile
from interlock.model.paths import FOLDER_FILES, import_name
from interlock.symbols.names import (
    ANY,
    DEFAULT,
    WHOLE,
    Bindings,
    ClassInfo,
    FunctionInfo,
    NameBinding,
    Reference,
    describe,
    exported,
    resolver_of,
    top_level,
    written_in_place,
)
from interlock.symbols.prefilter import DRIFT_LANGUAGES, is_relevant
from interlock.symbols.program import ClassValue, ModuleValue, Program, Value

_TRIVIAL_BODY = 3  # a body of so few words, such as `pass`, does not tell one function from another

_OWN_DIRECTORY = [f"{quote}{path}{quote}" for quote in "'\"" for path in (".", "./", "..", "../", "../..", "../../")]


class ChangedName(NamedTuple):
    """A name that two versions of a file declare differently."""

    name: str
    old: list[NameBinding]
    new: list[NameBinding]
    owner: str = ""
    """For a member, the name of its class."""
    new_name: str = ""
    """What a name that is gone seems to be called now."""


class _FileScope(NamedTuple):
    file: SourceFile
    scope: Bindings


def _changed_names(old: SourceFile, new: SourceFile) -> Iterator[ChangedName]:
    """Yield the names that differ at the top of a file and in its classes. A name may come more than once."""
    for read in (top_level,) if exported(old) is top_level(old) else (top_level, exported):
        yield from _changed_in_scope(_FileScope(old, read(old)), _FileScope(new, read(new)))
    in_wildcard = resolver_of(old).in_wildcard
    for name, declared in exported(new).items():
        if name in exported(old) and in_wildcard(old, name) and not in_wildcard(new, name):
            yield ChangedName(name, declared, declared)


def _changed_in_scope(old: _FileScope, new: _FileScope, owner: str = "") -> Iterator[ChangedName]:
    gone, added = old.scope.keys() - new.scope.keys(), new.scope.keys() - old.scope.keys()
    renames = _likely_renames(old, new, gone, added) if gone and added else {}
    for name in sorted(old.scope.keys() | new.scope.keys()):
        before, after = old.scope.get(name, []), new.scope.get(name, [])
        if name in gone or name in added:
            yield ChangedName(name, before, after, owner, renames.get(name, ""))
        elif _texts(before) != _texts(after):
            if _shapes(old.file, before) != _shapes(new.file, after):
                yield ChangedName(name, before, after, owner)
            if (inner_old := _members(old.file, before)) and (inner_new := _members(new.file, after)):
                yield from _changed_in_scope(inner_old, inner_new, name)


def _members(file: SourceFile, declared: list[NameBinding]) -> _FileScope | None:
    written = (describe(file, node) for found in declared if (node := written_in_place(found)))
    return next((_FileScope(file, found.members) for found in written if isinstance(found, ClassInfo)), None)


def _texts(declared: list[NameBinding]) -> list[Hashable]:
    """Return the text of each declaration, with its decorators."""
    written = ((found, written_in_place(found)) for found in declared)
    return [
        (node.text(), _decoration(node)) if node else found.value and found.value.spelling for found, node in written
    ]


def _decoration(node: Node) -> str:
    parent = node.parent()
    wraps = parent is not None and parent.field("definition") == node
    return parent.text()[: -len(node.text())] if parent and wraps else ""


def _shapes(file: SourceFile, declared: list[NameBinding]) -> set[Hashable]:
    return {_shape(file, found) for found in declared if found.value}


def _shape(file: SourceFile, declaration: NameBinding) -> Hashable:
    """Return all of a declaration that a use depends on, and nothing else."""
    node = written_in_place(declaration)
    if node is None:
        return (
            declaration.value and declaration.value.spelling
            if declaration.kind == "import" or _is_alias(declaration)
            else ""
        )
    described = describe(file, node)
    if isinstance(described, FunctionInfo):
        signature = described.signature
        parameters = signature and tuple(parameter._replace(type="") for parameter in signature.parameters)
        return parameters, signature and signature.is_async, described.binds, described.is_property
    constructors = frozenset(_shapes(file, described.members.get(described.constructor, [])))
    bases = tuple(base.spelling for base in (*described.bases, *described.interfaces))
    return bases, constructors, described.fields, described.required, ANY in described.members


def _is_alias(declaration: NameBinding) -> bool:
    return declaration.value is not None and not any(step.startswith("<") for step in declaration.value.steps)


def _likely_renames(old: _FileScope, new: _FileScope, gone: set[str], added: set[str]) -> dict[str, str]:
    """Pair removed names with added ones: by body, or by shape where only one went and one came."""
    bodies = {body: name for name in sorted(added) if (body := _body(new.scope[name]))}
    paired = {name: bodies[body] for name in gone if (body := _body(old.scope[name])) in bodies}
    left = [name for name in gone if name not in paired and old.scope[name][0].kind != "import"]
    right = [name for name in added if name not in paired.values() and new.scope[name][0].kind != "import"]
    is_one_for_one = len(left) == len(right) == 1
    if is_one_for_one and _shapes(old.file, old.scope[left[0]]) == _shapes(new.file, new.scope[right[0]]):
        paired[left[0]] = right[0]
    return paired


def _body(declared: list[NameBinding]) -> tuple[str, ...]:
    node = written_in_place(declared[-1])
    body = tuple(tokens(node.field("body") or node)) if node else ()
    return body if len(body) > _TRIVIAL_BODY else ()


class SearchTerms:
    """The names and modules that a change altered in one language: all that is worth searching for."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self.new_names: set[str] = set()
        """Only a file that the change touched can use these."""
        self.modules: set[str] = set()
        """The old paths of files that are gone, or whose one main export changed."""
        self.words: set[str] = set()
        """Any import of one of those files holds one of these."""
        self.owners: dict[str, set[str]] = {}
        """For a name that is only a member's, the names of its class and its module."""
        self.renames: dict[str, str] = {}
        self.has_classes = False
        self.is_remapped = False
        """Whether a setting that maps imports to files changed."""

    def add_names(self, names: set[str], owner: str, path: str) -> None:
        for name in names:
            if owner and (name in self.owners or name not in self.names):
                self.owners.setdefault(name, set()).update((owner, import_name(path)))
            else:
                self.owners.pop(name, None)
        self.names |= names

    def add_module(self, old: Program, path: str) -> None:
        word = import_name(path)
        self.modules.add(path)
        self.words.add(word)
        if path.endswith((".py", ".pyi")):
            self.names.add(word)  # an attribute of its package, and a step in a patch's path
        else:
            from interlock.codebase.resolve import names_for

            self.words |= {
                *names_for(old.tree, path),
                *(["/index", *_OWN_DIRECTORY] if "/index." in f"/{path}" else []),
            }


def find_search_terms(change: Change, old: Program) -> dict[str, SearchTerms]:
    """Return what to search for, by language."""
    found: dict[str, SearchTerms] = {}
    for file in filter(is_relevant, change.files):
        assert file.old is not None
        terms = found.setdefault((file.old.language or JAVASCRIPT).name, SearchTerms())
        if file.new is None or file.new.path != file.old.path:
            terms.add_module(old, file.old.path)
        if file.old.language:
            _add_source(terms, file, old, change)
        elif file.new:
            _add_mapping(terms, file.old, file.new)
    return {language: terms for language, terms in found.items() if terms.names or terms.words}


def _add_source(terms: SearchTerms, file: FileChange, old: Program, change: Change) -> None:
    assert file.old is not None
    replacement = _replacement(file, change)
    if replacement is None:
        return  # its importers fail on the module, and no name needs a search
    if resolver_of(file.old).keeps_declarations(file.old, replacement):
        return
    is_test = change.old.is_test(file.old.path)
    for difference in _changed_names(file.old, replacement):
        name = difference.name
        if _is_called_implicitly(difference) or (is_test and name.startswith("test_")):
            continue
        if not difference.old:
            terms.new_names.add(name)
        elif name in (DEFAULT, WHOLE):
            terms.add_module(old, file.old.path)
            terms.has_classes = True
        else:
            terms.add_names(_names_behind(difference, file.old, replacement, old), difference.owner, file.old.path)
            terms.has_classes |= any(found.kind in ("class", "type") for found in difference.new)
        if difference.new_name:
            terms.renames[name] = difference.new_name


def _is_called_implicitly(difference: ChangedName) -> bool:
    """Return whether callers never spell this name. A changed constructor is found as a change of its class."""
    name = difference.name
    return name == "__all__" or (bool(difference.owner) and (name == "constructor" or name[:2] == name[-2:] == "__"))


def _replacement(file: FileChange, change: Change) -> SourceFile | None:
    """Return the file that takes this one's place: itself, or `cart/__init__.py` after `cart.py`."""
    assert file.old is not None
    if file.new and file.new.path == file.old.path:
        return file.new
    renamed = file.new if file.new and file.new.language == file.old.language else None
    return change.derive(_by_import_path).get(_import_path(file.old.path), renamed)


def _by_import_path(change: Change) -> dict[str, SourceFile]:
    sources = (file for file in change.new_files() if file.language and file.language.name in DRIFT_LANGUAGES)
    return {_import_path(file.path): file for file in sources}


def _import_path(path: str) -> str:
    stem = path.rpartition(".")[0]
    directory, name = posixpath.split(stem)
    return (directory if name in FOLDER_FILES else stem) + (".py" if ".py" in path[-4:] else "")


def _names_behind(difference: ChangedName, file: SourceFile, replacement: SourceFile, old: Program) -> set[str]:
    """Return the changed name, and those that went with a removed wildcard or base class."""
    lost = [old.value(file, found.value) for found in difference.old if found.value and difference.name == ANY]
    if difference.new:
        kept = {base.spelling for base in _bases(replacement, difference.new)}
        lost += [old.value(file, base) for base in _bases(file, difference.old) if base.spelling not in kept]
    return {difference.name, *(name for value in lost for name in _names_in(value, old, set()))} - {ANY}


def _bases(file: SourceFile, declarations: list[NameBinding]) -> list[Reference]:
    written = (describe(file, node) for node in map(written_in_place, declarations) if node)
    return [base for described in written if isinstance(described, ClassInfo) for base in described.bases]


def _names_in(value: Value, old: Program, seen: set[str]) -> Iterable[str]:
    if isinstance(value, ClassValue):
        yield from (name for site in old.mro(value.site) if site for name in site.as_class.members)
    for path in set(value.files) - seen if isinstance(value, ModuleValue) else ():
        seen.add(path)
        if file := old.source(path):
            yield from exported(file)
            for wildcard in exported(file).get(ANY, []):
                yield from _names_in(old.value(file, wildcard.value), old, seen) if wildcard.value else ()


def _add_mapping(terms: SearchTerms, old: SourceFile, new: SourceFile) -> None:
    from interlock.codebase.resolve import prefixes_remapped

    prefixes = prefixes_remapped(old.text, new.text)
    terms.words |= {f"{quote}{prefix}" for prefix in prefixes for quote in "'\""}
    terms.is_remapped |= bool(prefixes)
