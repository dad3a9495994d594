"""Mistakes in Rust."""

from interlock.languages.facts import Facts
from interlock.languages.syntax import Mistake
from interlock.languages.syntax.grammar import grammar_mistake

_GAPS = {
    r"\bsafe +(fn|static)\b": r"\1",
}


def first_mistake(facts: Facts, old: Facts | None) -> Mistake | None:
    return grammar_mistake(facts, _GAPS)
