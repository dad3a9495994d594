"""Mistakes in Go."""

from interlock.languages.facts import Facts
from interlock.languages.syntax import Mistake
from interlock.languages.syntax.grammar import grammar_mistake

_GAPS = {
    r"\bnew\((?![\[*]|map\[|chan\b|func\b|struct\b|interface\b)": "New(",  # of an expression
}


def first_mistake(facts: Facts, old: Facts | None) -> Mistake | None:
    return grammar_mistake(facts, _GAPS)
