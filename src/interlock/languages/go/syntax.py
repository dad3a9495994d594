"""Syntax errors in Go."""

from interlock.languages.facts import Facts
from interlock.languages.syntax import Mistake
from interlock.languages.syntax.grammar import MISSING_OPERAND, sure_mistake
from interlock.languages.syntax.lexer import BLOCK_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED, Lexed, Lexer

_TOKENS = (
    rf"(?P<comment>//.*|{BLOCK_COMMENT})|(?P<literal>{DOUBLE_QUOTED}|{SINGLE_QUOTED}|`[^`]*`)"
    r"""|(?P<unclosed>(?:/\*|`)[\s\S]*|["'].*)"""
)
_NAME = r"(?!(?:case|chan|const|defer|else|for|func|go|if|interface|map|range|return|struct|switch|type|var)\b)\w++"
_IMPOSSIBLE = rf"{MISSING_OPERAND}|\b{_NAME} +{_NAME} +{_NAME}"


def lex(facts: Facts) -> Lexed:
    return Lexer(facts.text, _TOKENS).run()


def first_mistake(facts: Facts, old: Facts | None) -> Mistake | None:
    return sure_mistake(facts, _IMPOSSIBLE)
