"""Makes a rule of a shield that is a query or a regular expression."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.languages.search.grammars import endings_of, require_grammar
from interlock.languages.source_file import SourceFile
from interlock.model.errors import InterlockError
from interlock.model.secrets import mask
from interlock.model.text import shorten
from interlock.policy.settings import POLICY_FILE, Policy
from interlock.rules.custom.shield import Shield
from interlock.rules.rule import Rule, Violation

if TYPE_CHECKING:
    from interlock.codebase.change import FileChange
    from interlock.codebase.tree import Tree
    from interlock.languages.search.matches import Match
    from interlock.languages.search.queries import OwnQuery


def rule_of(shield: Shield) -> Rule:
    """One that cannot fire becomes a rule that says so, on every change."""
    try:
        matcher = Matcher(shield)
        return shield.as_rule()._replace(scan=matcher.scan, may_add=matcher.may_add if shield.query else None)
    except InterlockError as error:
        failure = shield.cannot_fire(error)
        return shield.as_rule()._replace(compare=lambda change, policy: [failure])


def check_shield(shield: Shield) -> None:
    """Raises for what can be wrong with a shield of any kind."""
    if shield.flaw:
        raise shield.flaw
    if shield.language:
        require_grammar(shield.language)


def is_in_language(shield: Shield, path: str) -> bool:
    return not shield.language or any(path.endswith(endings_of(grammar)) for grammar in _grammars(shield))


class Matcher:
    def __init__(self, shield: Shield) -> None:
        """Raises if the shield cannot fire."""
        check_shield(shield)
        self._shield = shield
        self._queries: dict[str, OwnQuery] = {}
        if shield.query:
            self._queries = _queries(shield)
        else:
            from interlock.languages.search.regexes import check_regex

            check_regex(shield.regex)

    def may_add(self, file: "FileChange", policy: Policy) -> bool:
        return self._covers(file.path, policy)

    def scan(self, file: SourceFile, tree: "Tree", policy: Policy) -> Iterator[Violation]:
        if not self._covers(file.path, policy):
            return
        if self._shield.regex:
            yield from self._regex_violations(file)
        for grammar, query in self._queries.items():
            if file.path.endswith(endings_of(grammar)):
                yield from map(self._query_violation, query.find(file))

    def finds_example(self, text: str) -> bool:
        if self._shield.regex:
            return any(self._regex_violations(SourceFile("an example", text.encode())))
        return any(query.finds_example(text) for query in self._queries.values())

    def _covers(self, path: str, policy: Policy) -> bool:
        return self._shield.covers(path, policy) and is_in_language(self._shield, path)

    def _query_violation(self, match: "Match") -> Violation:
        message = _with_variables(self._shield.message, match) or f"{match.name} is not allowed here."
        fix = _with_variables(self._shield.fix, match)
        return Violation(match.file.path, match.line, message, match.words, match.column, fix)

    def _regex_violations(self, file: SourceFile) -> Iterator[Violation]:
        from interlock.languages.search.regexes import SECONDS, spans_of

        try:
            spans = spans_of(self._shield.regex, file.text)
        except TimeoutError as error:
            hint = "Shorten its longest lines, or tell the user to look for a repeat inside a repeat, such as `(a+)+`."
            raise InterlockError(f"its regex ran for over {SECONDS} second on {file.path}", hint, file.path) from error
        line, position = 1, 0
        for start, end in spans:
            line, position = line + file.text.count("\n", position, start), start
            found = " ".join((file.text[start:end] or file.line_at(line)).split())
            message = self._shield.message or "This text is not allowed here."
            yield Violation(file.path, line, message, found, start - file.text.rfind("\n", 0, start))


def _with_variables(text: str, match: "Match") -> str:
    """Each `$NAME` gives way to the code that it matched."""
    return re.sub(r"\$+([A-Z_][A-Z0-9_]*)", lambda name: shorten(mask(match.captured(name[1]) or name[0])), text)


def _grammars(shield: Shield) -> list[str]:
    """ast-grep's own rules keep `.tsx` apart from TypeScript. Someone who writes a `[[shield]]` means both."""
    grammars = [require_grammar(shield.language)] if shield.language else []
    return [*grammars, "tsx"] if grammars == ["typescript"] and shield.source == POLICY_FILE else grammars


def _queries(shield: Shield) -> "dict[str, OwnQuery]":
    from interlock.languages.search.queries import OwnQuery

    queries = {}
    for grammar in _grammars(shield):
        try:
            queries[grammar] = OwnQuery(grammar, shield.query, shield.blocks)
        except InterlockError:
            if not queries:  # otherwise it is about syntax that `.tsx` does not have, such as `<T>value`
                raise
    return queries
