"""Mistakes in Java."""

from interlock.languages.facts import Facts
from interlock.languages.syntax import Mistake
from interlock.languages.syntax.grammar import grammar_mistake

_GAPS = {
    r"\bimport +module +(?=\w)": "import ",
    r"\b(case|instanceof)(\s+)(?:\w+\.)+(?=\w+\()": r"\1\2",  # a qualified record pattern
    r"\b(case\s+)(?:[\w.]+(?:<[^<>]*>)?\s+_\s*,\s*)+": r"\1",  # several patterns
}


def first_mistake(facts: Facts, old: Facts | None) -> Mistake | None:
    return grammar_mistake(facts, _GAPS)
