"""A function with too many branches that is new or grew."""

from collections.abc import Iterable, Iterator

from interlock.codebase.change import Change, FileChange
from interlock.languages.catalogue import languages_with
from interlock.languages.definitions import Definition, branching_functions
from interlock.languages.source_file import SourceFile
from interlock.model.verdict import Skipped
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.shape.old_versions import with_old_versions


def compare(change: Change, policy: Policy) -> Iterator[Violation | Skipped]:
    limit = policy.option(RULE.id, "limit")
    is_advice = policy.level(RULE.id) == "warn"
    least_growth = max(limit // 2, 1) if is_advice else 1
    branches: dict[Definition, int] = {}

    def past_the_limit(file: SourceFile) -> Iterable[Definition]:
        found = branching_functions(file.definitions, limit, error_checks=not is_advice)
        branches.update(found)
        return found

    for _, new in change.files:
        if new and new.language and new.language.name not in RULE.languages:
            yield Skipped(new.path, f"interlock does not count branches in {new.language.title}", unread=True)
    edited = change.only(list(filter(_may_change_branches, change.files)))
    for (path, function), old_version in with_old_versions(edited, past_the_limit):
        if old_version and branches[function] - branches[old_version] < least_growth:
            continue
        if is_advice and change.new.is_test(path):
            continue
        name = f"`{function.qualified_name}`" if function.name else "This function"
        count = f"grew from {branches[old_version]} to" if old_version else "has"
        message = f"{name} {count} {branches[function]} branches, and the limit is {limit}."
        yield Violation(path, function.line, message, key=function.qualified_name, new_text=str(branches[function]))


def _may_change_branches(file: FileChange) -> bool:
    """Return False for an edit that only inserts lines, none of which has a word that can start a branch."""
    inserted, language = file.inserted_text(), file.latest.language
    return inserted is None or (language is not None and bool(language.branch_words(inserted)))


RULE = Rule(
    id="shape/complexity",
    summary="A function past the limit of branches that is new or grew.",
    why="Each branch is another path to read and to test, and a long function attracts the next one.",
    fix="Move a group of the branches into a function of its own, or replace them with a table.",
    demand="Keep functions to few branches; split long ones.",
    finds="Branches are `if` and `elif`, loops, `except` and `catch`, and the arms of a `match`, `switch` or `select`, "
    "but not `else` or the default arm. A nested function counts on its own. A function that was already past the "
    "limit may be edited, renamed and moved, as long as it gains no branch. While the rule only warns, it also passes "
    "test files and such a function that gains less than half the limit, and does not count Go's `if err != nil`.",
    cannot_see="Conditional expressions, `and` and `or`, comprehensions, and code inside Rust macros are not counted.",
    example=Example(
        before={"app/forms.py": "def missing(form) -> list:\n    return []\n"},
        after={
            "app/forms.py": "def missing(form) -> list:\n"
            + "".join(f"    if not form[{field}]: return [{field}]\n" for field in range(13))
        },
    ),
    languages=languages_with("definitions", "branches"),
    options={"limit": 12},
    compare=compare,
)
