"""The two kinds of scan that most shields are, and the violations that they report."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from interlock.languages.matching.finders import find_injections, find_matches
from interlock.languages.matching.matches import CodeMatch
from interlock.languages.matching.patterns import shield_table
from interlock.model.secrets import quoted
from interlock.rules.rule import Violation

if TYPE_CHECKING:
    from interlock.codebase.tree import Tree
    from interlock.languages.source_file import SourceFile
    from interlock.policy.settings import Policy
    from interlock.rules.rule import Scan


def violation_at(match: CodeMatch, rule_id: str, message: str, key: str, alias: str = "") -> Violation:
    """Return a violation that is old if its key was anywhere in the change, or its alias in the same function."""
    fix = shield_table(match.file, rule_id).fix
    violation = Violation(match.file.path, match.line, message, key, match.column, fix)
    return violation._replace(alias=f"{match.owner}: {alias}", new_text=match.words)


def scan_for_matches(
    rule_id: str,
    message: str,
    is_exempt: "Callable[[CodeMatch, Policy], bool]" = lambda match, policy: False,
    *,
    in_tests: bool = False,
) -> "Scan":
    """Return a scan that reports each match of the shield's patterns. `{}` in the message is the match's name."""

    def scan(file: "SourceFile", tree: "Tree", policy: "Policy") -> Iterator[Violation]:
        if not in_tests and tree.is_test(file.path):
            return
        for match in find_matches(file, rule_id):
            if (in_tests or not match.is_test_code) and not is_exempt(match, policy):
                yield violation_at(match, rule_id, message.format(match.name), match.words)

    return scan


def scan_for_input(
    rule_id: str, message: str, is_trusted: "Callable[[str, Policy], bool]" = lambda text, policy: False
) -> "Scan":
    """Return a scan that reports the matches that outside input reaches. The message has `{input}` and `{sink}`."""

    def scan(file: "SourceFile", tree: "Tree", policy: "Policy") -> Iterator[Violation]:
        if tree.is_test(file.path):
            return
        for match, origins in find_injections(file, rule_id):
            inputs = [text for text in dict.fromkeys(origins.inputs) if not is_trusted(text, policy)]
            if inputs and not match.is_test_code:
                said = message.format(input=" and ".join(quoted(text, 40) for text in inputs[:2]), sink=match.name)
                # The count makes one more value in an old query a new finding.
                key = f"{len(inputs)} in {_without_gaps(origins.literal) or match.words}"
                yield violation_at(match, rule_id, said, key, str(len(inputs)))

    return scan


def _without_gaps(literal: str) -> str:
    """Return fixed text in a form that is the same whether values are put in by `+`, `%s` or `{name}`."""
    return re.sub(r"""[\s"'\\_]|%s|\{\w*\}""", "", literal)
