"""Mistakes in JavaScript and TypeScript."""

import re

from interlock.languages.facts import Facts
from interlock.languages.nodes import parse
from interlock.languages.syntax import Mistake
from interlock.languages.syntax.grammar import broken_nodes, grammar_mistake

_GAPS = {
    r"\bexport +type +\*": "export *",
    r"\bimport +(?:defer|source) +(?!from\b)(?=[*\w])": "import ",
    r"([<,]\s*(?:const +)?)(?:in +out|in|out) +(?=[A-Z_])": r"\1",  # variance
    # a generic call signature after a member with no semicolon
    r"""([\w\])}"'`]|(?<!=)>)([ \t]*\n\s*<(?=\s*(?:const +)?[A-Z_]))""": r"\1;\2",
    r"(?<!&)&(?![&=]|#?\w+;)": "|",  # bare in JSX
    r"(\b(?:let|const|var) +|[=?(,:] *|^ *)(as|satisfies|using|interface)\b(?= *[=(.,)\[])": r"\1_\2",  # as names
    r"""(<\s*(?:typeof +)?)import\(["'][^"']*["']\)""": r"\1imported",  # as a type argument
    r"^([ \t]*)(in|instanceof)(\??:)": r"\1_\2\3",  # a member so named, after one with no semicolon
    r"\}(\s*\n\s*\[\.\.\.)": r"};\1",  # a statement that starts with an array, after an arrow function
    r"\\\\|\\`": "",  # in a template literal type
    r"\[([\w.]+)\?\]": r"[\1]",
}
_FLOW = r"@(?:no)?flow\b|(?m:^import typeof )"


def first_mistake(facts: Facts, old: Facts | None) -> Mistake | None:
    mistake = grammar_mistake(facts, _GAPS)
    if mistake and not facts.path.endswith(("ts", "tsx")):
        is_valid = re.search(_FLOW, facts.text) or not broken_nodes(parse(facts.text, "javascript"))
        return None if is_valid else mistake
    return mistake
