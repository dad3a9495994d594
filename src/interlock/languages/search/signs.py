"""The terms in which a language says what each shield looks for. Nothing here loads the parser."""

import re
from collections.abc import Set
from typing import Any, NamedTuple

from interlock.languages.source_file import SourceFile

Query = dict[str, Any]
"""An ast-grep rule."""

RECEIVER = -1
SQL_WORDS = (
    "SELECT INSERT UPDATE DELETE WHERE DROP ALTER CREATE TRUNCATE ORDER select insert update delete where table Select"
)
# A sentence that starts with "Select" is not a query: SQL is written in one case.
SQL = (
    r"\b(?:SELECT|select)\s+(?i:distinct\s+|top\s+\S+\s+)?(?:\*|\w+\(|\S+(?i:\s*,|\s+as\s|\s+from\b))"
    r"|\b(?:INSERT|insert|REPLACE|MERGE)\s+(?i:(?:or\s+\w+\s+|ignore\s+)?into)\b|\b(?:UPDATE|update)\s+\S+\s+(?i:set)\b"
    r"|\b(?:DELETE\s+FROM|delete\s+from|WHERE|ORDER\s+BY)\b|\b(?:where\s+\S+\s*(?:[=<>]|like\b|in\s*\()|order\s+by\b)"
    r"|\b(?:DROP|drop|ALTER|alter|CREATE|create|TRUNCATE|truncate)\s+(?i:table|database|schema)\b"
    r"|\b(?:CREATE|ALTER) USER|\bSelect \* (?i:from)\b"
)
SQL_CONDITION = r"(?i)\w\s*(?:[=<>]|\si?like\s|\sin\s*\()"
_SCRIPT_FLAGS = ("-c", "-lc", "-ec", "-xc", "/c", "/C", "-Command")
_USES = ("(", "<", "::<", " as ")
MARKUP = r"<(?:/?[a-zA-Z][a-zA-Z0-9]*[\s>]|!DOCTYPE)"


class Sign(NamedTuple):
    """Code known by its shape. Where a value is the danger, the query captures it as `$VALUE`."""

    cues: str
    """Words, of which such code has at least one."""
    query: Query
    name: str = ""
    """What to call it, if not by its own text."""
    needs: str = ""
    """Words, of which the file has at least one."""
    literal: str = ""
    """A pattern that the fixed part of the value has."""
    is_clause: bool = False
    """Clauses look alike, so one is known by the statement around it."""

    def is_cued(self, file: SourceFile, words: Set[str]) -> bool:
        return not words.isdisjoint(self.cues.split())


class Call(NamedTuple):
    """A call known by what it calls, however that was imported."""

    names: str
    """`os.system` is that module's, `.execute` is anyone's, and `eval` is the built-in one."""
    argument: int = 0
    """Where the dangerous value is. It may also be passed as one of `keywords`. `RECEIVER` is the object called."""
    keywords: str = ""
    literal: str = ""
    """A pattern that the fixed part of that value has."""
    when: str = ""
    """A pattern that the call's text has."""
    unless: str = ""
    needs: str = ""
    starts_program: bool = False
    """Its arguments are a command's words, so the only dangerous one is the script after `sh -c`."""

    def fits(self, text: str) -> bool:
        return bool(re.search(self.when, text)) and not (self.unless and re.search(self.unless, text))

    def is_cued(self, file: SourceFile, words: Set[str]) -> bool:
        text, everywhere = file.text, file.derive(words_of)
        if self.starts_program and not any(flag + quote in text for flag in _SCRIPT_FLAGS for quote in "\"'`"):
            return False
        return any(
            name in words and (module in everywhere if module else any(name + use in text for use in _USES))
            for module, _, name in (each.rpartition(".") for each in self.names.split())
        )


class Shield(NamedTuple):
    """One shield in one language."""

    fix: str
    signs: tuple[Sign | Call, ...]


def shield_for(file: SourceFile, subject: str) -> Shield:
    shield: Shield = file.language.reader("shields").SHIELDS[subject] if file.language else Shield("", ())
    return shield


def cued_signs(file: SourceFile, subject: str, words: Set[str]) -> list[Sign | Call]:
    """The signs that are worth a search in a part of the file with these words."""
    return [
        sign
        for sign in shield_for(file, subject).signs
        if not (sign.needs and file.derive(words_of).isdisjoint(sign.needs.split())) and sign.is_cued(file, words)
    ]


def words_of(file: SourceFile) -> Set[str]:
    return words_in(file.text)


def words_in(text: str) -> Set[str]:
    return set(re.findall(r"\w+", text))


def node(kinds: str, text: str = "", **more: object) -> Query:
    """A node of one of these kinds, whose text has a pattern."""
    return {"any": [{"kind": kind} for kind in kinds.split()], **({"regex": text} if text else {}), **more}


def field(name: str, text: str = "", **more: object) -> Query:
    return {"field": name, **({"regex": text} if text else {}), **more}


def having(*children: Query) -> list[Query]:
    return [{"has": child} for child in children]


def lacking(query: Query) -> Query:
    return {"not": query}


def only(statement: str) -> Query:
    """A block with nothing in it but comments and statements that have this pattern."""
    return lacking({"has": lacking({"regex": rf"^(?:[{{}};]|(?://|/\*|#)(?s:.*)|{statement});?$"})})


def is_dealt_with(handler: str, nothing: str) -> Query:
    """A handler of this kind that looks idle, where the code around it answers the error. `nothing` is no answer."""
    asks_a_question = {"regex": "[fF]alse", "inside": {"regex": "(return|=) [tT]rue"}}
    tidies_up_before_raising = {"inside": node(handler, has=_block_with(r"^(raise|throw)\b"), stopBy="end")}
    leaves_it_to_a_fallback = {
        "inside": {"any": [_try_before_an_answer(nothing), _try_after_a_default(nothing)]},
        **lacking({"has": _block_with(r"^(return\b|[[:word:].]+ = )")}),
    }
    return {"any": [asks_a_question, tidies_up_before_raising, leaves_it_to_a_fallback]}


def _block_with(statement: str) -> Query:
    return {"has": {"regex": statement}}


def _try_before_an_answer(nothing: str) -> Query:
    """`try { return fast() } catch {} return slow()`"""
    answer = {"regex": r"^(return|raise|throw)\b", **lacking({"regex": f"^return ?({nothing})?;?$"})}
    return {"has": field("body", has=node("return_statement")), "precedes": {**answer, "stopBy": "end"}}


def _try_after_a_default(nothing: str) -> Query:
    """`width = 80; try { width = measure() } catch {}`"""
    sets_the_name = {"regex": "^[^=(]+ = ", "has": {"nthChild": 1, "pattern": "$NAME"}}
    default = {**sets_the_name, **lacking({"regex": f"= ({nothing})$"})}
    body = field("body", has={"has": sets_the_name}, **only("[[:word:]]+ = (?s:.*)"))
    return {"follows": {"has": default}, "has": body}


def marked_print(kind: str, printer: str, branch: str) -> Sign:
    """A print that its own text marks as temporary, and that no debugging flag guards."""
    guard = node(branch, has=field("condition", "(?i)debug|verbose|trace"), stopBy="end")
    marked = rf"""^(?:{printer})\(\s*f?["'`][^a-zA-Z"'`]*(?:DEBUG|DBG|HERE|XXX)(?:[^A-Za-z_]|$)"""
    return Sign("DEBUG DBG HERE XXX", node(kind, marked, **lacking({"inside": guard})))
