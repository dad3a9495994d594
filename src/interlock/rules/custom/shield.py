"""A project's own shield, from the policy or a YAML file, and the rule that runs it."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from interlock.languages.catalogue import LANGUAGES
from interlock.languages.source_file import SourceFile
from interlock.model.errors import InterlockError
from interlock.model.globs import matches
from interlock.model.secrets import mask
from interlock.model.text import did_you_mean, shorten
from interlock.model.verdict import Failure, Level
from interlock.policy.settings import COPIES_FOLDER, POLICY_FILE, Policy, Table
from interlock.policy.wiring import APPROVALS_FOLDER
from interlock.rules.rule import Rule, Violation

if TYPE_CHECKING:
    from interlock.codebase.change import FileChange
    from interlock.codebase.tree import Tree
    from interlock.languages.matching.matches import CodeMatch
    from interlock.languages.matching.queries import CustomQuery

# The grammars of ast-grep that have no data file, and the files that it takes for each.
_OTHER_GRAMMARS = {
    "bash": "sh bash bats ksh zsh",
    "c": "c h",
    "cpp": "cc cpp cxx c++ hh hpp cu ino",
    "css": "css scss",
    "dart": "dart",
    "elixir": "ex exs",
    "haskell": "hs",
    "hcl": "hcl tf tfvars nomad",
    "html": "html htm xhtml",
    "json": "json",
    "lua": "lua",
    "markdown": "md markdown",
    "nix": "nix",
    "scala": "scala sc sbt",
    "solidity": "sol",
    "yaml": "yaml yml",
    "zig": "zig",
}


@cache
def _grammars_by_ending() -> dict[str, str]:
    found = {f".{ending}": grammar for grammar, endings in _OTHER_GRAMMARS.items() for ending in endings.split()}
    for language in LANGUAGES:
        found |= language.grammars | language.section("custom_shields").get("endings", {})
    return found


@cache
def _grammars_by_name() -> dict[str, str]:
    found = {name: grammar for ending, grammar in _grammars_by_ending().items() for name in (ending[1:], grammar)}
    for language in LANGUAGES:
        found |= language.section("custom_shields").get("names", {})
    return found


def grammar_named(name: str) -> str | None:
    """Return the grammar for a language's name or file ending, in any letter case."""
    return _grammars_by_name().get(name.lower())


def require_grammar(name: str) -> str:
    if grammar := grammar_named(name):
        return grammar
    known = sorted(set(_grammars_by_ending().values()))
    hint = f"{did_you_mean(name.lower(), known)} For other files, use `regex` with `paths`."
    raise InterlockError(f"ast-grep has no language `{name}`", hint)


@cache
def endings_of(grammar: str) -> tuple[str, ...]:
    return tuple(ending for ending, own in _grammars_by_ending().items() if own == grammar)


class Shield(NamedTuple):
    """One shield. It has one of `query`, `regex` and `command`, unless it has a `flaw`."""

    id: str
    source: str
    """The file that defines it."""
    language: str = ""
    query: Mapping[str, Any] = {}
    """ast-grep's `rule`, and the settings that go with it."""
    regex: str = ""
    command: str = ""
    paths: tuple[str, ...] = ()
    message: str = ""
    fix: str = ""
    why: str = ""
    level: Level = "block"
    blocks: tuple[str, ...] = ()
    allows: tuple[str, ...] = ()
    flaw: InterlockError | None = None
    """Why it could not be read."""

    def covers(self, path: str, policy: Policy) -> bool:
        """Return whether it reads a path. None reads the files that define shields, which quote what they look for."""
        folders = (f"/{folder.removeprefix('./').strip('/')}/**/*.{{yml,yaml}}" for folder in policy.shield_dirs)
        own_files = [f"/{POLICY_FILE}", f"/{APPROVALS_FOLDER}", f"/{COPIES_FOLDER}", *folders]
        if matches(path, own_files) or policy.leaves_out(self.id, path):
            return False
        names_no_files = all(glob.startswith("!") for glob in self.paths)
        return matches(path, ["**", *self.paths] if names_no_files else self.paths)

    def cannot_fire(self, error: InterlockError) -> Failure:
        return Failure(f"{self.id} in {self.source} cannot fire: {error.message}", error.hint, self.source)

    def as_rule(self) -> Rule:
        """Return a rule with its documentation, and nothing to run yet."""
        summary = self.message or f"matches the project's shield `{self.id.removeprefix('custom/')}`"
        why = self.why or f"It is one of this project's own rules, in {self.source}."
        return Rule(self.id, summary, why, self.fix or "Write it another way.", level=self.level)


def shields_of(policy: Policy) -> list[Shield]:
    return [_from_table(table) for table in policy.shields]


def _from_table(table: Table) -> Shield:
    query = {key: table[key] for key in ("rule", "constraints", "utils") if key in table}
    query |= {"rule": {"pattern": table["pattern"]}} if "pattern" in table else {}
    flaw = None
    if query and "rule" not in query:
        flaw = InterlockError(f"`{min(query)}` would be ignored", "It goes only with `pattern` or `rule`.")
    texts = {key: table.get(key, "") for key in ("language", "regex", "message", "fix", "why")}
    lists: dict[str, Any] = {key: tuple(table.get(key, ())) for key in ("paths", "blocks", "allows")}
    return Shield(
        f"custom/{table['id']}", POLICY_FILE, query=query, command=table.get("run", ""), flaw=flaw, **texts, **lists
    )


def rule_of(shield: Shield) -> Rule:
    """Return the rule that runs a shield. If the shield cannot fire, the rule reports that on every change."""
    try:
        matcher = ShieldMatcher(shield)
        return shield.as_rule()._replace(scan=matcher.scan, prefilter=matcher.prefilter if shield.query else None)
    except InterlockError as error:
        failure = shield.cannot_fire(error)
        return shield.as_rule()._replace(compare=lambda change, policy: [failure])


def check_shield(shield: Shield) -> None:
    """Raise if the shield could not be read, or names an unknown language."""
    if shield.flaw:
        raise shield.flaw
    if shield.language:
        require_grammar(shield.language)


def is_in_language(shield: Shield, path: str) -> bool:
    return not shield.language or any(path.endswith(endings_of(grammar)) for grammar in _grammars(shield))


class ShieldMatcher:
    def __init__(self, shield: Shield) -> None:
        """Raise if the shield cannot fire."""
        check_shield(shield)
        self._shield = shield
        self._queries: dict[str, CustomQuery] = {}
        if shield.query:
            self._queries = _queries(shield)
        else:
            from interlock.rules.custom.regexes import check_regex

            check_regex(shield.regex)

    def prefilter(self, file: "FileChange", policy: Policy) -> bool:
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

    def _query_violation(self, match: "CodeMatch") -> Violation:
        message = _with_variables(self._shield.message, match) or f"{match.name} is not allowed here."
        fix = _with_variables(self._shield.fix, match)
        return Violation(match.file.path, match.line, message, match.words, match.column, fix)

    def _regex_violations(self, file: SourceFile) -> Iterator[Violation]:
        from interlock.rules.custom.regexes import SECONDS, spans_of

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


def _with_variables(text: str, match: "CodeMatch") -> str:
    """Return the text with each `$NAME` replaced by the code that it matched."""
    return re.sub(r"\$+([A-Z_][A-Z0-9_]*)", lambda name: shorten(mask(match.captured(name[1]) or name[0])), text)


def _grammars(shield: Shield) -> list[str]:
    """Return the grammars to search. In a `[[shield]]`, unlike an ast-grep file, TypeScript includes `.tsx`."""
    grammars = [require_grammar(shield.language)] if shield.language else []
    return [*grammars, "tsx"] if grammars == ["typescript"] and shield.source == POLICY_FILE else grammars


def _queries(shield: Shield) -> "dict[str, CustomQuery]":
    from interlock.languages.matching.queries import CustomQuery

    queries = {}
    for grammar in _grammars(shield):
        try:
            queries[grammar] = CustomQuery(grammar, shield.query, shield.blocks)
        except InterlockError:
            if not queries:  # otherwise it is about syntax that `.tsx` does not have, such as `<T>value`
                raise
    return queries
