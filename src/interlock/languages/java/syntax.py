"""Syntax errors in Java."""

from interlock.languages.facts import Facts
from interlock.languages.syntax import Mistake
from interlock.languages.syntax.grammar import MISSING_OPERAND, sure_mistake
from interlock.languages.syntax.lexer import BLOCK_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED, Lexed, Lexer

_TEXT_BLOCK = r'"{3}(?:[^\\]|\\[\s\S])*?"{3}'
_TOKENS = (
    rf'(?P<comment>//.*|{BLOCK_COMMENT})|(?P<literal>{_TEXT_BLOCK}|(?!"{{3}}){DOUBLE_QUOTED}|{SINGLE_QUOTED})'
    r"""|(?P<unclosed>(?:/\*|"{3})[\s\S]*|["'].*)"""
)


def lex(facts: Facts) -> Lexed:
    return Lexer(facts.text, _TOKENS).run()


def first_mistake(facts: Facts, old: Facts | None) -> Mistake | None:
    return sure_mistake(facts, MISSING_OPERAND, needs_semicolons=True)
