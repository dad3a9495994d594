"""Tells an old test that fails for want of a name or an argument from one whose subject behaves differently."""

import re
from collections import Counter
from functools import cached_property

from interlock.codebase.change import Change, FileChange
from interlock.codebase.test_files import words_of
from interlock.languages.definitions import Definition
from interlock.languages.mentions import words_in
from interlock.languages.nodes import tokens
from interlock.languages.source_file import SourceFile
from interlock.languages.testing.source import declared_names
from interlock.model.code import Signature

_UNBOUND = r"name '(\w+)' is not defined|fixture '(\w+)' not found"
_MISSED = (
    r"(?:attribute|cannot import name|keyword argument|export named|KeyError:|reading) '(\w+)'"
    r"|No module named '(?:\w+\.)*(\w+)'"
    r"|Cannot find module '[^']*?(\w+)(?:\.\w+)?'"
    r"|(\w+)\)? is not a (?:function|constructor)"
    r"|[Pp]roperty [`\"](\w+)[`\"] (?:does not exist|is not defined)"
    r"|No \"(\w+)\" export is defined"
    r"|(\w+)\W+Field required"
    r"|(?:undefined (?:local variable or )?method|unexpected message|does not implement:|unknown keyword:) [`':]?(\w+)"
    r"|(?:uninitialized constant|Call to undefined \w+|Undefined (?:property:|constant)|Class) \"?(?:\w+[:\\$]+)*(\w+)"
)
_WRONG_ARGUMENTS = (
    r"TypeError: (?:\S*\.)??(\w+)(?:\.__init__)?\(\) (?:missing \d+ required|takes .* given|got multiple values)"
)


class Subjects:
    """What a change did to the names and signatures in the source."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._files = [file for file in change.files if not change.old.is_test(file.path)]

    def lacks_a_name(self, failure: str, test_file: SourceFile, test: str) -> bool:
        """Return whether a test failed for want of something that it names, and that the source no longer has."""
        named, missed = _words(test_file), _groups(_MISSED, failure)
        if "undefined" in failure:  # JavaScript reads an absent member without complaint
            missed |= set(re.findall(r"\.(\w+)", test)) & self._undeclared
        return bool(
            named & _groups(_UNBOUND, failure)  # it was left out to get the file loaded
            or missed & named & self._lost
            or words_of(test) & self._lost_imports(test_file)
        )

    def no_longer_fits(self, failure: str, test_file: SourceFile, test: str) -> bool:
        """Return whether a test's call, or one of its stand-ins, does not fit an interface that has changed."""
        called = _groups(_WRONG_ARGUMENTS, failure)
        return bool(
            _groups(_MISSED, failure) & self._supplied
            or called & (self._with_new_parameters | self._with_new_members)
            or called & {each.name for each in _functions(test_file)}
            or (re.search("TypeError|Argument(Count)?Error", failure) and words_of(test) & self._with_new_parameters)
        )

    @cached_property
    def only_removed(self) -> bool:
        """Whether the source declares no new name, so that what it lost was not renamed or given a new parameter."""
        old, new = ({name for file in self._files for name, _ in _declared(file[side])} for side in (0, 1))
        return new <= old and not self._with_new_parameters

    @cached_property
    def _lost(self) -> set[str]:
        """The words and the members that are no longer to be had from some source file."""
        lost: set[str] = set()
        for file in self._files:
            old, new = file.old, file.new if file.old and file.path == file.old.path else None
            lost |= _words(old) - _words(new) | {name for name, _ in _declared(old) - _declared(new)}
            lost |= set(re.findall(r"\w+", old.path)) if old and not new else set()
        return lost

    @cached_property
    def _supplied(self) -> set[str]:
        """The words that the source now asks of a collaborator or an input, and that the tests' stand-ins gained."""
        tests = (file for file in self._change.files if self._change.old.is_test(file.path))
        in_source, in_tests = (
            {word for file in files for word in _added_words(file)} for files in (self._files, tests)
        )
        return in_source & in_tests

    @cached_property
    def _with_new_members(self) -> set[str]:
        """The classes that gained a field, which may be a parameter of a generated constructor."""
        return {owner for file in self._files for _, owner in _declared(file.new) - _declared(file.old)}

    @cached_property
    def _undeclared(self) -> set[str]:
        old = {name for file in self._files for name, _ in _declared(file.old)}
        return old - {name for source_file in self._change.new_files() for name, _ in _declared(source_file)}

    @cached_property
    def _with_new_parameters(self) -> set[str]:
        """The functions, and the classes by their constructors, that an old call no longer fits."""
        names = set()
        for file in self._files:
            old, new = ({each.qualified_name: each for each in _functions(source_file)} for source_file in file)
            changed = (
                key for key in old.keys() & new.keys() if _required(old[key].signature) != _required(new[key].signature)
            )
            names |= {key.removesuffix(".constructor").removesuffix(".__init__").rpartition(".")[2] for key in changed}
        return names

    def _lost_imports(self, file: SourceFile) -> set[str]:
        """Return the names under which a test file knows what it can no longer import."""
        return {
            imported.alias
            for imported in file.imports
            for path in self._change.old.resolve(file.path, imported)
            if not self._change.new.exists(path) or imported.name in self._undeclared
        }


def _groups(pattern: str, text: str) -> set[str]:
    return {word for groups in re.findall(pattern, text) for word in groups if word}


def _words(file: SourceFile | None) -> set[str]:
    return file.derive(words_in) if file else set()


def _added_words(file: FileChange) -> Counter[str]:
    """Return the words that its code has more often than before. Comments do not count."""
    if file.latest.language is None:
        return Counter(_words(file.new) - _words(file.old))
    old, new = (Counter(re.findall(r"\w+", " ".join(tokens(each.root))) if each else ()) for each in file)
    return new - old


def _declared(file: SourceFile | None) -> set[tuple[str, str]]:
    return set(file.derive(declared_names)) if file and file.language else set()


def _functions(file: SourceFile | None) -> list[Definition]:
    return [each for each in file.definitions if each.kind == "function"] if file else []


def _required(signature: Signature) -> tuple[bool, list[str]]:
    return signature.is_async, [each.name for each in signature.parameters if not each.optional]
