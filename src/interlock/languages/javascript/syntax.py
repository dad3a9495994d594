"""Syntax errors in JavaScript and TypeScript."""

from interlock.languages.facts import Facts
from interlock.languages.javascript.lexer import lex_script
from interlock.languages.syntax import Mistake
from interlock.languages.syntax.grammar import MISSING_OPERAND, sure_mistake
from interlock.languages.syntax.lexer import Lexed


def lex(facts: Facts) -> Lexed:
    return lex_script(facts.text, has_jsx=facts.grammar == "tsx")


def first_mistake(facts: Facts, old: Facts | None) -> Mistake | None:
    is_xml = facts.text.startswith("<?xml")  # Qt's translations end in `.ts` too
    return None if is_xml else sure_mistake(facts, MISSING_OPERAND)
