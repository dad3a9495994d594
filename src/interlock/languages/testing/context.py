"""What surrounds a piece of test code as it is read: its variables, its table row and its suppressors."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from interlock.languages.testing.normalize import is_keyword_rest, item, with_keywords_spread
from interlock.languages.testing.outline import Scope
from interlock.model.terms import NOTHING, Term, number, patterns_of, sequence, text
from interlock.model.tests import Suppressor, SuppressorKind

Variables = dict[str, Term]


class CodeContext(NamedTuple):
    """What surrounds a piece of test code."""

    scope: Scope
    variables: Variables
    returned: list[Term]
    """The values that the enclosing function returns."""
    inlined: tuple[Term, ...] = ()
    """The helpers, callbacks and constants that the code is in."""
    call_site: Term | None = None
    """The call in the test that leads here."""
    row: tuple[Term, ...] = ()
    suppressors: tuple[Suppressor, ...] = ()
    caught: Term | None = None
    """The exception that is being handled."""
    for_value: bool = False
    """A helper that is called here is set-up."""
    in_setup: bool = False
    in_callback: bool = False

    def inside(self, definition: Term, scope: Scope, variables: Variables) -> "CodeContext":
        inlined = (*self.inlined, definition)
        return self._replace(scope=scope, variables=dict(variables), returned=[], inlined=inlined, caught=None)

    def suppressor(self, kind: SuppressorKind, cause: Term, condition: Term = NOTHING) -> Suppressor:
        source = cause.source.partition("\n")[0] if cause.kind in ("if", "catch") else cause.source
        return Suppressor(kind, source, self.scope.file.path, cause.line, condition)

    def under(self, kind: SuppressorKind, cause: Term | None, condition: Term = NOTHING) -> "CodeContext":
        """Return the context with one more suppressor, or as it is if there is no cause."""
        if cause is None:
            return self
        return self._replace(suppressors=(*self.suppressors, self.suppressor(kind, cause, condition)))

    @property
    def guards(self) -> list[Term]:
        return [each.condition for each in self.suppressors if each.kind == "guard"]


def bind(pattern: Term, value: Term, variables: Variables) -> None:
    """Give each name in a pattern its part of the value."""
    if pattern.kind == "name":
        variables[pattern.name] = value
    elif pattern.kind == "map":
        for key, part in (entry.parts for entry in pattern.parts if entry.kind == "pair"):
            bind(part, item(value, key), variables)
    elif pattern.kind == "list":
        for index, part in enumerate(pattern.parts):
            bind(part, item(value, number(index)), variables)
    for part in pattern.arguments:  # `Some(x)`
        bind(part, value, variables)


def merge(before: Variables, variables: Variables) -> None:
    """Give both values to each variable that was set by code that may not have run."""
    for word, value in before.items():
        now = variables[word]
        if now is not value and now.kind not in ("raised", "ever", "function"):
            variables[word] = Term("other", "either", [value, now])


def given_arguments(function: Term, invocation: Term, *, keywords_are_a_map: bool) -> Iterator[Term | None]:
    """Yield what a call gives each parameter of a function, or None if it gives it nothing."""
    patterns, invocation = patterns_of(function), with_keywords_spread(invocation)
    given = invocation.parts[1:]
    keywords = [each for each in given if each.kind == "pair" or is_keyword_rest(each)]
    leading = patterns[: given.index(keywords[0])] if keywords else patterns
    filled = list(takewhile(lambda pattern: pattern.kind != "rest", leading))
    words = {pattern.name.lstrip("$") for pattern in patterns[len(filled) :] if pattern.kind == "name"}
    unclaimed = [each for each in keywords if each.kind != "pair" or each.parts[0].name not in words]
    arguments = [each for each in given if each not in keywords]
    if keywords_are_a_map and keywords and keywords == unclaimed and not any(map(is_keyword_rest, patterns)):
        arguments.insert(given.index(keywords[0]), Term("map", "", keywords))  # before any block
    for index, pattern in enumerate(patterns):
        if is_keyword_rest(pattern):
            yield Term("map", "", unclaimed)
        elif pattern.kind == "rest":
            yield sequence(arguments[index:])
            arguments = []
        elif index < len(arguments):
            yield arguments[index]
        else:  # it may be among options whose entries are not known
            options = (part for each in keywords if is_keyword_rest(each) for part in each.parts)
            unknown = (item(each, text(pattern.name)) for each in options)
            yield invocation.get(pattern.name.lstrip("$")) or next(unknown, None)
