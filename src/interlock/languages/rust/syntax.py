"""Mistakes in Rust."""

from interlock.languages.facts import Facts
from interlock.languages.syntax import Mistake
from interlock.languages.syntax.grammar import grammar_mistake

_GAPS = {
    # Qualifiers that the grammar does not know.
    r"\b(?:safe|unsafe) +(static)\b|\b(?:safe|default) +(?=(?:unsafe +)?(?:fn|impl|type|const)\b)": r"\1",
    r"\bauto +(trait)\b|\b(impl) +const\b|[~\[]const\]? +(?=[A-Z])": r"\1\2",
    r"\b(?:async +)?gen(?: +move)? *\{": "async {",
    r"(\bdyn +)'\w+ *\+": r"\1",
    r"\btry!": "r#try!",
    r"#\[\w+(?:\((?:[^][()]|\((?:[^][()]|\([^][()]*\))*\))*\))?\]": "",  # an attribute in a pattern or a tuple
    r"\b(?:char|str|bool|[iuf](?:8|16|32|64|128|size)) *@": "x @",
    r"([<,=] *)-(?=\d+ *[,>])": r"\1",  # a negative const argument
    r"(\bconst +\w+ *: *\w+ *= *)\w+(?:::\w+)+": r"\g<1>0",
    r"(\{|,)(\s*)\.\.(\s*\}\s*=[^=>])": r"\1\2\3",  # the rest, in a destructuring assignment
    r"(\w:[^|\n:]+),(\s*\|)": r"\1\2",  # a closure's trailing comma
    r"\b(macro_rules) +!": r"\1!",
    r"~|\$(?=\s*[])}$]|\s+\w)": "",  # tokens in a macro
}


def first_mistake(facts: Facts, old: Facts | None) -> Mistake | None:
    return grammar_mistake(facts, _GAPS)
