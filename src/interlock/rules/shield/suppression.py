"""Finds a linter or a type checker that is silenced wholesale."""

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from interlock.languages.catalogue import languages_with
from interlock.languages.matching.finders import find_matches
from interlock.languages.matching.matches import comments_in
from interlock.languages.matching.patterns import shield_table
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.shield.prefiltering import prefilter
from interlock.rules.shield.scans import violation_at

if TYPE_CHECKING:
    from interlock.codebase.tree import Tree
    from interlock.languages.source_file import SourceFile
    from interlock.policy.settings import Policy

ID = "shield/suppression"


def _scan(file: "SourceFile", tree: "Tree", policy: "Policy") -> Iterator[Violation]:
    found = [(match, "".join(match.text.split())) for match in find_matches(file, ID)]
    table, lowered = shield_table(file, ID), file.text.lower()
    if any(cue in lowered for cue in table.directive_cues):
        # A directive counts only at the start of a comment, as its tool reads it.
        regex = rf"(?:#|//+|/\*+)\s*({'|'.join(table.directives)})"
        found += [(comment, each[1]) for comment in comments_in(file) for each in re.finditer(regex, comment.text)]
    for match, directive in found:
        beside = file.line_at(match.line)[: match.column - 1].strip() or file.line_at(match.line + 1)
        key = " ".join([directive, *re.findall(r"\w+", beside)])
        yield violation_at(match, ID, f"`{directive}` silences every check, not one.", key, directive)


RULE = Rule(
    id=ID,
    summary="A linter or type checker silenced wholesale.",
    why="It hides today's error, and every later one in the same place.",
    fix="Mend what the tool reports, or name the one check.",
    demand="Add no blanket noqa, ts-ignore or nolint.",
    finds=(
        "A suppression that names no check: a bare `noqa`, `type: ignore`, `eslint-disable` or `nolint`, `@ts-ignore`, "
        '`@ts-nocheck`, `#[allow(warnings)]`, `@SuppressWarnings("all")`, `rubocop:disable all`, a bare '
        "`#pragma warning disable`, `@phpstan-ignore-line` and their like. One that names its check passes."
    ),
    cannot_see="A check that is switched off in a linter's settings. `protect` can guard those files.",
    example=Example({}, {"ages.py": "def age(text: str) -> int:\n    return text  # type: ignore\n"}),
    languages=languages_with(ID),
    prefilter=partial(prefilter, ID),
    scan=_scan,
    is_local=True,
)
