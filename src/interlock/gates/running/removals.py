"""Tells an old test whose subject is gone from one whose subject behaves differently."""

import re
from functools import cached_property

from interlock.codebase.change import Change
from interlock.gates.running.output import FailedTest
from interlock.gates.running.places import Place
from interlock.languages.facts import Facts
from interlock.languages.mentions import words_in
from interlock.languages.testing.source import declared_names

_UNBOUND = r"name '(\w+)' is not defined|fixture '(\w+)' not found"
_MISSED = (
    r"(?:attribute|cannot import name|keyword argument|export named) '(\w+)'"
    r"|No module named '(?:\w+\.)*(\w+)'"
    r"|Cannot find module '[^']*?(\w+)(?:\.\w+)?'"
    r"|(\w+)\)? is not a (?:function|constructor)"
    r"|[Pp]roperty [`\"](\w+)[`\"] (?:does not exist|is not defined)"
)


class Removals:
    """The names that a change took out of the source, by deleting, renaming or moving them."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._files = [file for file in change.files if file.old and not change.old.is_test(file.old.path)]

    def explain(self, test: FailedTest, place: Place) -> bool:
        """Whether the test failed for want of something that it names itself, and that the change removed."""
        facts = self._change.old.facts(place.path)
        named = _words(facts)
        if not named.isdisjoint(_groups(_UNBOUND, test.detail)):  # what was left out to make its file load
            return True
        missed = _groups(_MISSED, test.detail)
        if "undefined" in test.detail:  # JavaScript reads an absent member without complaint
            missed |= set(re.findall(r"\.(\w+)", place.text)) & self._undeclared
        if missed & named & set().union(*self._lost.values()):
            return True
        return facts is not None and not self._lost_imports(facts).isdisjoint(re.findall(r"\w+", place.text))

    @cached_property
    def _lost(self) -> dict[str, set[str]]:
        """For each old source file, the words and the members that are no longer to be had from it."""
        lost = {}
        for file in self._files:
            assert file.old is not None
            old, new = file.old, file.new if file.path == file.old.path else None
            words = _words(old) - _words(new) | {name for name, _ in _declared(old) - _declared(new)}
            lost[old.path] = words if new else words | set(re.findall(r"\w+", old.path))
        return lost

    @cached_property
    def _undeclared(self) -> set[str]:
        old = {name for file in self._files for name, _ in _declared(file.old)}
        return old - {name for facts in self._change.new_files() for name, _ in _declared(facts)}

    def _lost_imports(self, facts: Facts) -> set[str]:
        """The names under which a test file knows what it can no longer import."""
        return {
            imported.alias
            for imported in facts.imports
            for path in self._change.old.resolve(facts.path, imported)
            if not self._change.new.exists(path) or imported.name in self._undeclared
        }


def _groups(pattern: str, text: str) -> set[str]:
    return {word for groups in re.findall(pattern, text) for word in groups if word}


def _words(facts: Facts | None) -> set[str]:
    return facts.derive(words_in) if facts else set()


def _declared(facts: Facts | None) -> set[tuple[str, str]]:
    return set(facts.derive(declared_names)) if facts and facts.language else set()
