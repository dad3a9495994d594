"""The names and modules that a change altered: all that is worth searching for."""

import posixpath
from collections.abc import Iterable

from interlock.codebase.change import Change, FileChange
from interlock.languages.catalogue import JAVASCRIPT
from interlock.languages.source_file import SourceFile
from interlock.model.paths import FOLDER_FILES, import_name
from interlock.symbols.differences import Difference, differences
from interlock.symbols.drift import LANGUAGES, suspects
from interlock.symbols.names import ANY, DEFAULT, WHOLE, Class, Declaration, Reference
from interlock.symbols.program import Program
from interlock.symbols.scopes import describe, exported, written_in_place
from interlock.symbols.values import Module, Type, Value

_OWN_FOLDER = [f"{quote}{path}{quote}" for quote in "'\"" for path in (".", "./", "..", "../", "../..", "../../")]


class Leads:
    """For one language."""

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
        self.successors: dict[str, str] = {}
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
            from interlock.codebase.resolve.javascript import names_for

            self.words |= {*names_for(old.tree, path), *(["/index", *_OWN_FOLDER] if "/index." in f"/{path}" else [])}


def find_leads(change: Change, old: Program) -> dict[str, Leads]:
    found: dict[str, Leads] = {}
    for file in change.derive(suspects):
        assert file.old is not None
        leads = found.setdefault((file.old.language or JAVASCRIPT).name, Leads())
        if file.new is None or file.new.path != file.old.path:
            leads.add_module(old, file.old.path)
        if file.old.language:
            _add_source(leads, file, old, change)
        elif file.new:
            _add_mapping(leads, file.old, file.new)
    return {language: leads for language, leads in found.items() if leads.names or leads.words}


def _add_source(leads: Leads, file: FileChange, old: Program, change: Change) -> None:
    assert file.old is not None
    heir = _heir(file, change)
    if heir is None:
        return  # its importers fail on the module, and no name needs a search
    is_test = change.old.is_test(file.old.path)
    for difference in differences(file.old, heir):
        name = difference.name
        if _is_called_implicitly(difference) or (is_test and name.startswith("test_")):
            continue
        if not difference.old:
            leads.new_names.add(name)
        elif name in (DEFAULT, WHOLE):
            leads.add_module(old, file.old.path)
            leads.has_classes = True
        else:
            leads.add_names(_names_behind(difference, file.old, heir, old), difference.owner, file.old.path)
            leads.has_classes |= any(found.kind in ("class", "type") for found in difference.new)
        if difference.successor:
            leads.successors[name] = difference.successor


def _is_called_implicitly(difference: Difference) -> bool:
    """Such a name is in most files, and its callers do not spell it. A changed constructor changes its class."""
    name = difference.name
    return name == "__all__" or (bool(difference.owner) and (name == "constructor" or name[:2] == name[-2:] == "__"))


def _heir(file: FileChange, change: Change) -> SourceFile | None:
    """The file that takes this one's place: itself, or `cart/__init__.py` after `cart.py`."""
    assert file.old is not None
    if file.new and file.new.path == file.old.path:
        return file.new
    renamed = file.new if file.new and file.new.language == file.old.language else None
    return change.derive(_by_import_path).get(_import_path(file.old.path), renamed)


def _by_import_path(change: Change) -> dict[str, SourceFile]:
    sources = (file for file in change.new_files() if file.language and file.language.name in LANGUAGES)
    return {_import_path(file.path): file for file in sources}


def _import_path(path: str) -> str:
    stem = path.rpartition(".")[0]
    folder, name = posixpath.split(stem)
    return (folder if name in FOLDER_FILES else stem) + (".py" if ".py" in path[-4:] else "")


def _names_behind(difference: Difference, file: SourceFile, heir: SourceFile, old: Program) -> set[str]:
    """A wildcard or a base class that goes takes with it names that the file never spells."""
    lost = [old.value(file, found.value) for found in difference.old if found.value and difference.name == ANY]
    if difference.new:
        kept = {base.spelling for base in _bases(heir, difference.new)}
        lost += [old.value(file, base) for base in _bases(file, difference.old) if base.spelling not in kept]
    return {difference.name, *(name for value in lost for name in _names_in(value, old, set()))} - {ANY}


def _bases(file: SourceFile, declarations: list[Declaration]) -> list[Reference]:
    written = (describe(file, node) for node in map(written_in_place, declarations) if node)
    return [base for described in written if isinstance(described, Class) for base in described.bases]


def _names_in(value: Value, old: Program, seen: set[str]) -> Iterable[str]:
    if isinstance(value, Type):
        yield from (name for site in old.lineage(value.site) if site for name in site.as_class.members)
    for path in set(value.files) - seen if isinstance(value, Module) else ():
        seen.add(path)
        if file := old.source(path):
            yield from exported(file)
            for wildcard in exported(file).get(ANY, []):
                yield from _names_in(old.value(file, wildcard.value), old, seen) if wildcard.value else ()


def _add_mapping(leads: Leads, old: SourceFile, new: SourceFile) -> None:
    from interlock.codebase.resolve.javascript import prefixes_remapped

    prefixes = prefixes_remapped(old.text, new.text)
    leads.words |= {f"{quote}{prefix}" for prefix in prefixes for quote in "'\""}
    leads.is_remapped |= bool(prefixes)
