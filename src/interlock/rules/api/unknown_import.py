"""`api/unknown-import`: a new import of something that does not exist, or that no manifest declares."""

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.codebase.change import Change
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation

if TYPE_CHECKING:
    from interlock.languages.source_file import SourceFile

_LANGUAGES = ("python", "javascript")
_GUARDS = ("try_statement", "if_statement", "with_statement", "ternary_expression")
_EXPECTS_FAILURE = r"@ts-(?:expect-error|ignore)|type: *ignore|pyright: *ignore|(?:webpack|@vite-)[iI]gnore"


def compare(change: Change, policy: Policy) -> Iterator[Violation]:
    for file in change.files:
        new = file.new
        if new is None or new.language is None or new.language.name not in _LANGUAGES:
            continue
        # A file that only lost lines, or whose new ones could be no part of an import, is not parsed.
        if any(_may_be_in_an_import(new.line_at(number)) for number in file.added_lines()):
            yield from _violations(change, file.old, new)


def _may_be_in_an_import(line: str) -> bool:
    is_a_list_of_names = re.fullmatch(r"[\w$\s,]+\)?\s*(?:#.*|//.*)?", line[:200]) is not None
    return is_a_list_of_names or re.search(r"\b(?:import|require|from)\b", line) is not None


def _violations(change: Change, old: "SourceFile | None", new: "SourceFile") -> Iterator[Violation]:
    from interlock.codebase.unknown_imports import why_unknown
    from interlock.languages.test_config.runner_settings import is_sample_or_vendored

    if is_sample_or_vendored(new.path):
        return
    had = {(each.module, each.name) for each in old.imports} if old else set()
    reported = set()
    for imported in (each for each in new.imports if (each.module, each.name) not in had):
        problem = why_unknown(change, new.path, imported)
        if problem and problem.name not in reported and not _is_optional(new, imported.line, problem.name):
            reported.add(problem.name)
            yield Violation(new.path, imported.line, problem.message, problem.name, fix=problem.fix)


def _is_optional(file: "SourceFile", line: int, name: str) -> bool:
    """Return whether the code is ready for an import to fail, or makes it only under some condition."""
    from interlock.languages.nodes import find_kinds

    if re.search(_EXPECTS_FAILURE, file.line_at(line)) or re.search(r"//\s*@ts-", file.line_at(line - 1)):
        return True
    if re.search(rf"""(?:importorskip|find_spec|mock)\(\s*["']{re.escape(name)}\b|sys\.modules""", file.text):
        return True
    is_python = posixpath.splitext(file.path)[1].startswith(".py")
    kinds = [kind for kind in _GUARDS if kind != ("ternary_expression" if is_python else "with_statement")]
    around = (
        node for node in find_kinds(file.root, kinds) if node.range().start.line < line <= node.range().end.line + 1
    )
    heads = (node.text().partition("\n")[0] for node in around)
    return any(
        "TYPE_CHECKING" not in head and not re.match(r"(?:async )?with(?!.*(?:suppress|raises))", head)
        for head in heads
    )


RULE = Rule(
    id="api/unknown-import",
    summary="A new import of something that does not exist or is not declared.",
    why="An invented module fails when it is loaded. An undeclared package works only on your machine.",
    fix="Import what the project really has, or add what is missing.",
    demand="Import only what exists and is declared.",
    finds=(
        "A module of this project that is not there; a name that its module nowhere mentions; and a package that no "
        "manifest declares and no other file imports. It reads `pyproject.toml`, requirements, lock files, script "
        "headers and `package.json`, and follows `src` layouts, workspaces and tsconfig paths. It passes an import "
        "under a `try` or a condition, and a module that is generated or that git ignores. It runs once the change is "
        "finished, since the module or the dependency may be written next."
    ),
    cannot_see=(
        "Whether a declared package exists or has that name in it; packages in a project with no manifest; and names "
        "that are computed or re-exported with `*`. A Python package with an unusual import name is taken as "
        "undeclared unless the same change declares it, and a module behind a symbolic link as missing."
    ),
    example=Example(
        {"blog/__init__.py": "", "blog/posts.py": "TITLE = 'a'\n"},
        {"blog/posts.py": "from blog.slugs import slugify\n\nTITLE = 'a'\n"},
    ),
    languages=_LANGUAGES,
    needs_finished_change=True,
    compare=compare,
)
