"""shield/suppression"""

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from interlock.languages.search.matches import comments_in
from interlock.languages.search.sightings import places
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.shield.screen import SUPPRESSION_CUES, is_cued
from interlock.rules.shield.violations import EVERY_LANGUAGE, violation_at

if TYPE_CHECKING:
    from interlock.codebase.tree import Tree
    from interlock.languages.source_file import SourceFile
    from interlock.policy.settings import Policy

# Each counts only at the start of a comment, as its tool reads it, and only if it names no check.
_BLANKET = (
    r"(?:#|//+|/\*+)\s*("
    r"(?:(?:flake8|ruff):\s*)?(?i:noqa)\b(?!\s*:\s*\w)|(?:type|pyright|ty):\s*ignore\b(?!\s*\[)|mypy:\s*ignore-errors"
    r"|pylint:\s*(?:skip-file|disable(?:-next)?\s*=\s*all\b)|#?nosec\b(?![\s:]*[A-Z]\d)"
    r"|@ts-(?:ignore|nocheck)\b|(?:(?:es|ox)lint-disable|tslint:disable|deno-lint-ignore)(?:-next-line|-line|-file)?"
    r"(?=\s*(?:$|\*/|--))|biome-ignore(?:-all)? lint(?=:)"
    r"|nolint(?::all\b|\b(?!:))|NOSONAR\b|NOPMD\b(?![\s-]*\w)|CHECKSTYLE:OFF\b(?![\s:]*\w))"
)


def _scan(file: "SourceFile", tree: "Tree", policy: "Policy") -> Iterator[Violation]:
    found = [(match, "".join(match.text.split())) for match in places(file, "suppression")]
    lowered = file.text.lower()
    for comment in comments_in(file) if any(cue in lowered for cue in SUPPRESSION_CUES) else ():
        found += [(comment, directive[1]) for directive in re.finditer(_BLANKET, comment.text)]
    for match, directive in found:
        beside = file.line_at(match.line)[: match.column - 1].strip() or file.line_at(match.line + 1)
        key = " ".join([directive, *re.findall(r"\w+", beside)])
        yield violation_at(match, "suppression", f"`{directive}` silences every check, not one.", key, directive)


RULE = Rule(
    id="shield/suppression",
    summary="A linter or type checker silenced wholesale.",
    why="It hides today's error, and every later one in the same place.",
    fix="Mend what the tool reports, or name the one check.",
    demand="Add no blanket noqa, ts-ignore or nolint.",
    finds=(
        "A suppression that names no check: a bare `noqa`, `type: ignore`, `eslint-disable` or `nolint`, `@ts-ignore`, "
        '`@ts-nocheck`, `#[allow(warnings)]`, `@SuppressWarnings("all")` and their like. '
        "One that names its check passes."
    ),
    cannot_see="A check that is switched off in a linter's settings. `protect` can guard those files.",
    example=Example({}, {"ages.py": "def age(text: str) -> int:\n    return text  # type: ignore\n"}),
    languages=EVERY_LANGUAGE,
    may_add=partial(is_cued, "shield/suppression"),
    scan=_scan,
)
