"""What the shields share: from a match to a fault that stays old through later edits."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from interlock.languages.catalogue import LANGUAGES
from interlock.languages.search.matches import Match
from interlock.languages.search.sightings import injections, is_test_code, places
from interlock.languages.search.signs import shield_for
from interlock.model.secrets import quoted
from interlock.rules.rule import Violation

if TYPE_CHECKING:
    from interlock.codebase.tree import Tree
    from interlock.languages.source_file import SourceFile
    from interlock.policy.settings import Policy
    from interlock.rules.rule import Scan

EVERY_LANGUAGE = tuple(language.name for language in LANGUAGES)


def violation_at(match: Match, subject: str, message: str, key: str, alias: str = "") -> Violation:
    """It is old if its key was anywhere in the change, or if its function had one with the same alias."""
    fix = shield_for(match.file, subject).fix
    violation = Violation(match.file.path, match.line, message, key, match.column, fix)
    return violation._replace(alias=f"{match.owner}: {alias}", new_text=match.words)


def scan_for_signs(
    subject: str,
    message: str,
    is_excused: "Callable[[Match, Policy], bool]" = lambda match, policy: False,
    *,
    in_tests: bool = False,
) -> "Scan":
    """A scan for which each sign in the language's table is a fault. `{}` in the message is the sign's name."""

    def scan(file: "SourceFile", tree: "Tree", policy: "Policy") -> Iterator[Violation]:
        if not in_tests and tree.is_test(file.path):
            return
        for match in places(file, subject):
            if (in_tests or not is_test_code(match)) and not is_excused(match, policy):
                yield violation_at(match, subject, message.format(match.name), match.words)

    return scan


def scan_for_input(
    subject: str, message: str, is_trusted: "Callable[[str, Policy], bool]" = lambda text, policy: False
) -> "Scan":
    """A scan for which a sign is a fault only if outside input reaches it. The message has `{input}` and `{sink}`."""

    def scan(file: "SourceFile", tree: "Tree", policy: "Policy") -> Iterator[Violation]:
        if tree.is_test(file.path):
            return
        for match, value in injections(file, subject):
            inputs = [text for text in dict.fromkeys(value.inputs) if not is_trusted(text, policy)]
            if inputs and not is_test_code(match):
                said = message.format(input=" and ".join(quoted(text, 40) for text in inputs[:2]), sink=match.name)
                key = f"{len(inputs)} in {_without_gaps(value.literal) or match.words}"
                yield violation_at(match, subject, said, key, str(len(inputs)))

    return scan


def _without_gaps(literal: str) -> str:
    """The same, whether the values are put in by `+`, `%s` or `{name}`."""
    return re.sub(r"""[\s"'\\_]|%s|\{\w*\}""", "", literal)
