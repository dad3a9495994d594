"""One use of a changed name, and what it means before and after the change."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property
from typing import TYPE_CHECKING

from interlock.languages.nodes import field_text
from interlock.languages.source_file import SourceFile
from interlock.symbols.names import Arguments, Name, Reference, Use, reader_of
from interlock.symbols.scopes import uses_of
from interlock.symbols.values import Missing, Site, Value

if TYPE_CHECKING:
    from interlock.symbols.drift.survey import Survey


class Sighting:
    def __init__(self, survey: "Survey", file: SourceFile, use: Use) -> None:
        self.file = file
        self.use = use
        self._survey = survey

    @cached_property
    def now(self) -> Value:
        return self._survey.new.value(self.file, self.use.reference)

    @cached_property
    def twin(self) -> "tuple[SourceFile, Use] | None":
        """The use in the old file that is most like this one."""
        old = self._survey.old_self(self.file)
        if old is None or old is self.file:
            return (old, self.use) if old else None
        groups, spelling = old.derive(_uses_named, self.use.name), _spelling(self.use)
        alike = groups.get((spelling, _arguments(self.use))) or groups.get(spelling)
        if not alike:
            return None
        after = bisect_left(alike, self.use.line, key=lambda use: use.line)
        return old, min(alike[max(after - 1, 0) : after + 1], key=lambda use: abs(use.line - self.use.line))

    @cached_property
    def before(self) -> Value:
        """What it meant, or for a new use what it would have meant."""
        file, use = self.twin or (self.file, self.use)
        return self._survey.old.value(file, use.reference)

    @property
    def existed(self) -> bool:
        """Whether what it names was declared before, whatever its value."""
        before, old = self.before, self._survey.old_self(self.file)
        if old and isinstance(self.now, Missing) and self.now.owner is self.file:  # not a local namesake, then
            before = self._survey.old.value(old, Reference(Name(self.now.name, old.root)))
        return before is not None and not isinstance(before, Missing)

    @property
    def is_untouched(self) -> bool:
        """Whether it was there with the same arguments."""
        return self.twin is not None and _arguments(self.twin[1]) == _arguments(self.use)

    @property
    def is_guarded(self) -> bool:
        return reader_of(self.file).is_guarded(self.file, self.use)

    @property
    def holder(self) -> Site | None:
        """The class that declares this member or has this base."""
        return Site(self.file, self.use.within) if self.use.within else None

    @property
    def old_holder(self) -> Site | None:
        return Site(self.twin[0], self.twin[1].within) if self.twin and self.twin[1].within else None


def _uses_named(file: SourceFile, name: str) -> dict[Hashable, list[Use]]:
    """By spelling, and by spelling with arguments."""
    groups: dict[Hashable, list[Use]] = defaultdict(list)
    for use in sorted((*uses_of(file, [name]), *reader_of(file).imports(file)), key=lambda use: use.line):
        if use.name == name:
            groups[_spelling(use)].append(use)
            groups[_spelling(use), _arguments(use)].append(use)
    return groups


def _spelling(use: Use) -> tuple[object, ...]:
    return use.role, use.reference.spelling, use.within and field_text(use.within, "name")


def _arguments(use: Use) -> Arguments | None:
    if use.call is None:
        return None
    arguments = use.call.arguments
    return arguments._replace(positional=tuple("".join(text.split()) for text in arguments.positional))
