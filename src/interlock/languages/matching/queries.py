"""Runs a project's own ast-grep rule. ast-grep loads some rules that can never match, so each is tried first."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from interlock.languages.catalogue import LANGUAGES
from interlock.languages.matching.matches import CodeMatch, search
from interlock.languages.nodes import Node, parse
from interlock.languages.source_file import SourceFile, excess_of
from interlock.model.errors import InterlockError
from interlock.model.text import did_you_mean, shorten

_RELATIONS = ("inside", "has", "precedes", "follows")
_KEYS = (*_RELATIONS, "pattern", "kind", "regex", "nthChild", "range", "all", "any", "not", "matches")
_VARIABLE = r"\$+(?![a-z$])(?:[A-Z_][A-Z0-9_]*)?"  # to ast-grep, `$name` is plain code
# Some grammars read a statement as such only inside a function.
_FRAMES: dict[str, list[str]] = {
    **{grammar: ["void f() {\nCODE;\n}"] for grammar in ("c", "cpp", "dart")},
    "css": ["a {\nCODE\n}"],
    **{
        grammar: language.section("custom_shields").get("frames", [])
        for language in LANGUAGES
        for grammar in language.grammars.values()
    },
}


class CustomQuery:
    def __init__(self, grammar: str, settings: Mapping[str, Any], examples: "tuple[str, ...]" = ()) -> None:
        """Prepare `rule` and the other settings. Raise if a pattern does not parse and no example is matched."""
        self._grammar = grammar
        self._unparsed: list[str] = []
        named = {key: settings[key] for key in ("constraints", "utils") if isinstance(settings.get(key), dict)}
        prepared = {key: {name: self._prepared(rule) for name, rule in rules.items()} for key, rules in named.items()}
        self._settings = {**settings, **prepared}
        self._rule = self._prepared(self._settings.pop("rule"))
        _run(parse("", grammar), self._rule, self._settings)
        if self._unparsed and not any(map(self.finds_example, examples)):
            raise InterlockError(
                f"`{shorten(self._unparsed[0])}` does not parse as {grammar}",
                "Write one whole expression or statement, with variables in capitals (`$NAME`), "
                "or a `pattern` table with `context` and `selector`.",
            )

    def find(self, file: SourceFile) -> list[CodeMatch]:
        root = file.root if file.grammar == self._grammar else file.derive(_parsed_as, self._grammar)
        return [CodeMatch(file, node) for node in _run(root, self._rule, self._settings)]

    def finds_example(self, text: str) -> bool:
        """Return whether the rule matches an example. A bare statement is tried inside a function too."""
        root = parse(text, self._grammar)
        if _run(root, self._rule, self._settings):
            return True
        is_whole = _is_clean(root) and not any(child.kind() == "expression_statement" for child in root.children())
        framed = [] if is_whole else [tree for tree in _framed(text, self._grammar) if _is_clean(tree)]
        # A match on the first line is of the frame itself.
        return any(node.range().start.line for tree in framed for node in _run(tree, self._rule, self._settings))

    def _prepared(self, rule: Any, more_keys: "tuple[str, ...]" = ()) -> Any:
        """Return the rule with each pattern checked. What is not a table is left for ast-grep to refuse."""
        if isinstance(rule, list):
            return [self._prepared(each) for each in rule]
        if not isinstance(rule, dict):
            return rule
        for key in rule.keys() - {*_KEYS, *more_keys}:
            raise InterlockError(f"ast-grep has no key `{key}` there", did_you_mean(str(key), (*_KEYS, *more_keys)))
        return {key: self._prepared_value(key, value) for key, value in rule.items()}

    def _prepared_value(self, key: str, value: Any) -> Any:
        if key == "pattern" and isinstance(value, str):
            working = _working_pattern(value, self._grammar)
            self._unparsed += [] if working else [value]
            return working or value
        if key in _RELATIONS:
            return self._prepared(value, ("stopBy", "field"))
        return self._prepared(value) if key in ("all", "any", "not", "stopBy") else value


def _working_pattern(pattern: str, grammar: str) -> "str | dict[str, str] | None":
    """Return the pattern, put inside a function if it matches only there. Return None if it is not code."""
    for sample in _samples(pattern):
        for tree in filter(_is_clean, _parses(sample, grammar)):
            if _run(tree, {"pattern": pattern}, {}):
                return pattern
    for frame in _FRAMES.get(grammar, ()):
        sample = next(_samples(pattern)).strip()
        tree = parse(frame.replace("CODE", sample), grammar)
        nodes = [node for node in search(tree, {"pattern": "$ANY"}) if node.text() == sample]
        if nodes and _is_clean(tree):
            in_context = {"context": frame.replace("CODE", pattern), "selector": str(nodes[-1].kind())}
            if _run(tree, {"pattern": in_context}, {}):
                return in_context
    return pattern if any(_is_clean(parse(sample, grammar)) for sample in _samples(pattern)) else None


def _samples(pattern: str) -> Iterator[str]:
    """Yield code that the pattern should match. A variable stands for a name, for nothing, or for a string."""
    for one, several in (("x", "x"), ("x", ""), ("x", "x;"), ('"x"', "")):
        yield re.sub(_VARIABLE, one, re.sub(r"\$\$\$[A-Z0-9_]*", several, pattern))
    head, mark, tail = pattern.rpartition("$")
    yield re.sub(_VARIABLE, "x", head) + re.sub(_VARIABLE, '"x"', mark + tail)


def _parses(text: str, grammar: str) -> Iterator[Node]:
    """Yield the parses of some code: inside a function if it parses there, since real code has it there."""
    framed = [tree for tree in _framed(text, grammar) if _is_clean(tree)]
    yield from framed or [parse(text, grammar), parse(f"{text};", grammar)]


def _framed(text: str, grammar: str) -> list[Node]:
    return [parse(frame.replace("CODE", text), grammar) for frame in _FRAMES.get(grammar, ())]


def _is_clean(root: Node) -> bool:
    return root.find(kind="ERROR") is None


def _parsed_as(file: SourceFile, grammar: str) -> Node:
    if excess := excess_of(file, is_code=True):
        raise InterlockError(f"{file.path} cannot be read: {excess.reason}", excess.remedy, file.path)
    return parse(file.text, grammar)


def _run(root: Node, rule: Any, settings: Mapping[str, Any]) -> list[Node]:
    try:
        return search(root, rule, **settings)
    except Exception as error:  # ast-grep has no exception of its own
        causes = re.split(r"\n\s+\d+: |Caused by:", str(error).partition("Stack backtrace")[0])
        hint = "Rules are described at https://ast-grep.github.io/reference/rule.html"
        raise InterlockError(f"ast-grep refuses it: {shorten(causes[-1], 200)}", hint) from error
