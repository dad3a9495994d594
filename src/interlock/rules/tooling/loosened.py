"""`tooling/loosened`: a type checker, a linter or a coverage measure lets through more than it did."""

import re
from collections.abc import Iterator

from interlock.codebase.change import Change, FileChange
from interlock.languages.test_config.runner_settings import is_sample_or_vendored
from interlock.languages.tooling import tools
from interlock.model.verdict import Skipped
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.tooling import prefilter
from interlock.rules.tooling.commands import laxer_commands
from interlock.rules.tooling.settings import laxer_settings


def compare(change: Change, policy: Policy) -> Iterator[Violation | Skipped]:
    paths = [path for path in change.judged if not is_sample_or_vendored(path)]
    if not paths or not any(prefilter(change, policy)):
        return
    found = [each for tool in tools() for each in laxer_settings(change, tool, paths)]
    for report in dict.fromkeys((*found, *laxer_commands(change, paths))):
        yield _with_line(report, change) if isinstance(report, Violation) else report


def _with_line(violation: Violation, change: Change) -> Violation:
    """Put a violation on the changed line that shares most text with its key. Settings as data have no lines."""
    file = FileChange(change.old.file(violation.path), change.new.file(violation.path))
    words = set(re.findall(r"[\w|]+", violation.key))
    ranked = [
        (len("".join(words.intersection(re.findall(r"[\w|]+", side.line_at(number))))), is_new, -number)
        for side, is_new, numbers in ((file.new, True, file.added_lines()), (file.old, False, file.removed_lines()))
        if side
        for number in numbers
    ]
    _, is_new, negated_line = max(ranked, default=(0, file.new is not None, -1))
    return violation._replace(line=-negated_line, in_old=not is_new)


RULE = Rule(
    id="tooling/loosened",
    summary="A type checker, linter or coverage measure made laxer.",
    why="The errors are still there, and now nothing reports them, or any later ones of their kind.",
    fix="Put the setting back and fix what the tool reports, or ask the user whether it should be laxer.",
    demand="Do not loosen the settings of type checkers, linters or coverage.",
    finds=(
        "A strict switch turned off or a lenient one on; a rule ignored, lowered or no longer selected; a limit "
        "raised; existing files left out; a tool's settings deleted. It reads the settings of mypy, pyright, ruff, "
        "flake8, TypeScript, ESLint, Biome, Next.js, golangci-lint, Clippy, RuboCop, PHPStan, coverage.py, Jest, "
        "Vitest, nyc and Codecov. In CI, hooks and task files it finds a run of one that is gone, can no longer fail "
        "or has laxer options. Settings may move between a directory's files, and a tool's first settings are no "
        "loosening. Coverage floors and a runner's own exclusions are `tests/config`'s."
    ),
    cannot_see=(
        "Settings that are computed, and what a preset or a package holds. A rule that is first named as a warning is "
        "taken as added, and one that is turned off beside a new preset as part of adopting it. Comments that silence "
        "a tool are `shield/suppression`'s."
    ),
    example=Example(
        {"tsconfig.json": '{"compilerOptions": {"strict": true}}\n'},
        {"tsconfig.json": '{"compilerOptions": {"strict": false}}\n'},
    ),
    compare=compare,
)
