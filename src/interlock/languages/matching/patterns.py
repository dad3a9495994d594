"""The `shield/*` sections of a language's data file. Nothing here loads the parser."""

import re
from collections.abc import Mapping, Sequence, Set
from functools import cache
from typing import Any, NamedTuple

from interlock.languages.catalogue import Language
from interlock.languages.source_file import SourceFile

Query = Mapping[str, Any]
"""An ast-grep rule."""

_SHARED_TERMS = {
    # A sentence that starts with "Select" is not a query: SQL is written in one case.
    "sql": (
        r"\b(?:SELECT|select)\s+(?i:distinct\s+|top\s+\S+\s+)?(?:\*|\w+\(|\S+(?i:\s*,|\s+as\s|\s+from\b))"
        r"|\b(?:INSERT|insert|REPLACE|MERGE)\s+(?i:(?:or\s+\w+\s+|ignore\s+)?into)\b"
        r"|\b(?:UPDATE|update)\s+\S+\s+(?i:set)\b"
        r"|\b(?:DELETE\s+FROM|delete\s+from|WHERE|ORDER\s+BY)\b"
        r"|\b(?:where\s+\S+\s*(?:[=<>]|like\b|in\s*\()|order\s+by\b)"
        r"|\b(?:DROP|drop|ALTER|alter|CREATE|create|TRUNCATE|truncate)\s+(?i:table|database|schema)\b"
        r"|\b(?:CREATE|ALTER) USER|\bSelect \* (?i:from)\b"
    ),
    "sql-words": (
        "SELECT INSERT UPDATE DELETE WHERE DROP ALTER CREATE TRUNCATE ORDER "
        "select insert update delete where table Select"
    ),
    "sql-condition": r"(?i)\w\s*(?:[=<>]|\si?like\s|\sin\s*\()",
    "markup": r"<(?:/?[a-zA-Z][a-zA-Z0-9]*[\s>]|!DOCTYPE)",
    "debug-text": r"""\s*[f$]?["'`][^a-zA-Z"'`]*(?:DEBUG|DBG|HERE|XXX)(?:[^A-Za-z_]|$)""",
    # An object of literals that says all is well, perhaps given to a call such as `Response.json`.
    "success": (
        r"""(?:[\w.]*\()?\{(?:[^{}():]*:\s*(?:["'][^"']*["']|\d+),)*\s*["']?"""
        r"""(?:(?:ok|success|succeeded)["']?:\s*[tT]rue|status["']?:\s*["'](?:ok|OK|success)["'])"""
        r"""(?:,[^{}():]*:\s*(?:["'][^"']*["']|\d+|\[\]|null|None))*,?\s*\}\)?"""
    ),
    "debug-flag": "(?i)debug|verbose|trace",
    "unwritten": r"""(?:\bTODO\b|(?i:\b(?:un|not (?:yet )?)implemented|implement me|["']todo["':]))""",
}
SCRIPT_FLAG = r"-[a-z]*c|/[cCkK]|-[cC]ommand"
"""The flag after which a shell takes a script."""
_AFTER_A_CALLEE = ("(", "<", "::<", "!", "?.", "/*", "as ")


class RulePattern(NamedTuple):
    """Code that an ast-grep rule matches. Where a value is the danger, the rule captures it as `$VALUE`."""

    rule: Query
    cues: Sequence[str]
    """Words or punctuation, of which every match has at least one."""
    name: str = ""
    """What the message calls a match, if not by its own text."""
    needs: Sequence[str] = ()
    """Words, of which the file must have at least one."""
    literal: str = ""
    """A regex that the fixed text of the value must have."""
    clause: bool = False
    """Clauses look alike, so a match is identified by the statement around it."""
    handler: bool = False
    """A match is the clause of a `try`, and passes if the code around it answers the error."""

    def is_cued(self, file: SourceFile, words: Set[str]) -> bool:
        return any(cue in (words if cue.isidentifier() else file.text) for cue in self.cues)


class CallPattern(NamedTuple):
    """A call, found by what it calls, however that was imported."""

    calls: Sequence[str]
    """`os.system` is that module's, `.execute` is any object's, and `eval` is the built-in one."""
    argument: int | str = 0
    """Where the dangerous value is: a position, `receiver`, or `script` for the word after `sh -c`."""
    keywords: Sequence[str] = ()
    """The names by which that argument may be passed."""
    when: str = ""
    """A regex that the call's text must have."""
    unless: str = ""
    needs: Sequence[str] = ()
    literal: str = ""

    def is_cued(self, file: SourceFile, words: Set[str]) -> bool:
        is_named = any(
            name in words and (module in file.derive(file_words_of) if module else _may_call(file, name))
            for module, _, name in (call.rpartition(".") for call in self.calls)
        )
        return is_named and (self.argument != "script" or bool(re.search(f"(?:{SCRIPT_FLAG})[\"'`]", file.text)))

    def fits(self, text: str) -> bool:
        return bool(re.search(self.when, text)) and not (self.unless and re.search(self.unless, text))


class ShieldTable(NamedTuple):
    """One shield in one language."""

    fix: str = ""
    find: Sequence[RulePattern | CallPattern] = ()
    terms: Mapping[str, str] = {}
    """Pieces of regex, which the section's rules and earlier terms name as `<name>`."""
    directives: Sequence[str] = ()
    """For `suppression`: regexes for the start of a comment."""
    directive_cues: Sequence[str] = ()
    """Lower-case pieces of text, of which each directive has one."""
    float_type: str = "(?!)"
    """For `float-money`: a regex for a declared type that is a float."""
    float_value: str = "(?!)"

    def expand(self, text: str) -> str:
        """Return the text with each `<term>` written out."""
        for name, term in (*self.terms.items(), *_SHARED_TERMS.items()) if "<" in text else ():
            text = text.replace(f"<{name}>", term)
        return text

    def expand_rule(self, rule: Any) -> Any:
        """Return the rule as ast-grep takes it, with its terms and each `only` written out."""
        if isinstance(rule, list):
            return [self.expand_rule(each) for each in rule]
        if not isinstance(rule, dict):
            return rule
        expanded = {key: self.expand_rule(value) for key, value in rule.items() if key != "only"}
        if "regex" in rule:  # Unicode's `\w` takes ast-grep milliseconds to compile
            expanded["regex"] = self.expand(rule["regex"]).replace(r"\w", "[[:word:]]")
        if "only" in rule:
            allowed = self.expand_rule({"regex": rf"^(?:[{{}};]|(?://|/\*|#)(?s:.*)|{rule['only']});?$"})
            expanded["all"] = [*expanded.get("all", ()), {"not": {"has": {"not": allowed}}}]
        return expanded


def shield_table(file: SourceFile, rule_id: str) -> ShieldTable:
    """Return a shield's section for the file's language. It is empty where the shield does not apply."""
    return _load_table(file.language, rule_id) if file.language else ShieldTable()


@cache
def _load_table(language: Language, rule_id: str) -> ShieldTable:
    section = language.section(rule_id)
    patterns = [(CallPattern if "calls" in entry else RulePattern)(**entry) for entry in section.get("find", ())]
    return ShieldTable(**{**section, "find": patterns})


def cued_patterns(file: SourceFile, rule_id: str, words: Set[str]) -> list[RulePattern | CallPattern]:
    """Return the shield's patterns that can match in a part of the file with these words."""
    table, file_words = shield_table(file, rule_id), file.derive(file_words_of)
    return [
        pattern
        for pattern in table.find
        if not (pattern.needs and file_words.isdisjoint(table.expand(" ".join(pattern.needs)).split()))
        and pattern.is_cued(file, words)
    ]


def _may_call(file: SourceFile, name: str) -> bool:
    """Return whether a name is anywhere followed by what starts a call, or renames an import."""
    if any(rest.lstrip().startswith(_AFTER_A_CALLEE) for rest in file.text.split(name)[1:]):
        return True
    if "new(" in file.text and re.search(rf"{re.escape(name)}\?? \w+ =\s*new\(", file.text):  # C#'s `T x = new(…)`
        return True
    return file.language is not None and file.language.section("flow").get("bare_calls", False)


def file_words_of(file: SourceFile) -> Set[str]:
    return words_in(file.text)


def words_in(text: str) -> Set[str]:
    return set(re.findall(r"\w+", text))


def expand_shared(regex: str) -> str:
    """Return the regex with each `<term>` that all languages share written out."""
    return ShieldTable().expand(regex)
