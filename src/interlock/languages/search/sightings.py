"""Runs a language's table for one shield over a file."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from interlock.languages.nodes import Node
from interlock.languages.search.matches import Match, search
from interlock.languages.search.signs import Call, Sign, cued_signs, words_of
from interlock.languages.search.syntax import start_of, syntax_of
from interlock.languages.source_file import SourceFile

if TYPE_CHECKING:
    from interlock.languages.search.values import Value


class Sighting(NamedTuple):
    match: Match
    argument: Node | None
    """The value that is the danger, if it is one."""
    literal: str = ""


def _sightings(file: SourceFile, subject: str) -> Iterator[Sighting]:
    for sign in cued_signs(file, subject, file.derive(words_of)):
        yield from _shapes(file, sign) if isinstance(sign, Sign) else _calls(file, sign)


def places(file: SourceFile, subject: str) -> list[Match]:
    """Where any of the shield's signs is, each place once."""
    return list({start_of(match.node): match for match, *_ in _sightings(file, subject)}.values())


def injections(file: SourceFile, subject: str) -> "Iterator[tuple[Match, Value]]":
    """The places where outside input reaches one of the shield's signs, each once."""
    reported = set()
    for match, argument, literal in _sightings(file, subject):
        if argument is not None and start_of(match.node) not in reported:
            from interlock.languages.search.values import Value

            value = Value(file, argument, match.node)
            if value.inputs and re.search(literal, value.literal):
                reported.add(start_of(match.node))
                yield match, value


def is_test_code(match: Match) -> bool:
    query = syntax_of(match.file).test_code
    return query is not None and match.node.matches(**query)


def _shapes(file: SourceFile, sign: Sign) -> Iterator[Sighting]:
    for node in search(file.root, sign.query):
        match = Match(file, node, sign.name, node.parent() if sign.is_clause else None)
        yield Sighting(match, node.get_match("VALUE"), sign.literal)


def _calls(file: SourceFile, sign: Call) -> Iterator[Sighting]:
    from interlock.languages.search.calls import calls_to
    from interlock.languages.search.names import is_shadowed
    from interlock.languages.search.programs import script_of

    for name in sign.names.split():
        is_anyones = name.startswith(".")
        for call in calls_to(file, name):
            if call.is_tagged or not sign.fits(call.node.text()) or (not is_anyones and is_shadowed(file, call)):
                continue
            argument = script_of(file, call) if sign.starts_program else call.argument(sign.argument, sign.keywords)
            yield Sighting(Match(file, call.callee, f"`{call.name}`", call.node), argument, sign.literal)
