"""Finds a new import that a `[[boundary]]` of the policy forbids."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from interlock.languages.catalogue import languages_with
from interlock.model.globs import matches
from interlock.rules.rule import Example, Rule, Violation

if TYPE_CHECKING:
    from interlock.codebase.tree import Tree
    from interlock.languages.source_file import SourceFile
    from interlock.model.code import Import
    from interlock.policy.settings import Policy, Table

ID = "shield/boundary"


def _scan(file: "SourceFile", tree: "Tree", policy: "Policy") -> Iterator[Violation]:
    for boundary in policy.boundaries:
        if matches(file.path, inside_of(boundary)):
            yield from _crossings(file, tree, boundary)


def _crossings(file: "SourceFile", tree: "Tree", boundary: "Table") -> Iterator[Violation]:
    """Yield one violation for each forbidden import, however many names it takes."""
    from interlock.languages.matching.finders import find_dependencies

    inside, forbid = inside_of(boundary), boundary["forbid"]
    area = next(glob for glob in inside if matches(file.path, [glob]))
    crossings = {
        (imported.line, target)
        for imported in find_dependencies(file)
        if (target := _forbidden(imported, tree.resolve(file.path, imported), inside, forbid))
    }
    for line, target in sorted(crossings):
        message = f"This imports `{target}`, which `{area}` may not depend on."
        yield Violation(file.path, line, message, f"{area} {target}", why=boundary.get("why", ""))


def _forbidden(imported: "Import", files: list[str], inside: Sequence[str], forbid: Sequence[str]) -> str | None:
    """Return the forbidden file or package that an import names, if any."""
    if files and all(matches(file, inside) for file in files):
        # Where `app/domain/**` may not import `app/**`, its own files are not meant.
        forbid = [entry for entry in forbid if not any(matches(glob.rstrip("/*"), [entry]) for glob in inside)]
    globs = [entry if "*" in entry else _anchored(entry) for entry in forbid]
    if file := next((file for file in files if matches(file, globs)), None):
        return file.rpartition("/")[0] if len(files) > 1 else file
    module = imported.module.removeprefix("node:")
    packages = [_anchored(_as_path(entry.replace("node:", ""))) for entry in forbid]
    is_named = not module.startswith(".") and matches(_as_path(f"{module}.{imported.name}"), packages)
    return module if is_named else None


def _anchored(entry: str) -> str:
    """Return the glob anchored at the root: `react` is that package, not every directory of its name."""
    return re.sub(r"^(!?)(?:\./)?", r"\1/", entry)


def _as_path(name: str) -> str:
    return re.sub(r"\.|::", "/", name).replace("-", "_").rstrip("/")


def inside_of(boundary: "Table") -> Sequence[str]:
    globs: str | Sequence[str] = boundary["from"]
    return [globs] if isinstance(globs, str) else globs


RULE = Rule(
    id=ID,
    summary="An import that a `[[boundary]]` forbids.",
    why="The policy keeps these parts of the project apart.",
    fix="Have the caller pass in what this code needs, or move the code to the side that may import it.",
    demand="Import nothing across the policy's boundaries.",
    finds=(
        "An import, in a file that `from` matches, of a file or a package that `forbid` matches. Imports are resolved, "
        "so relative paths, aliases, re-exports, `require`, `import()` and a full name used with no import all count. "
        "A file that moves inside a boundary is judged as new."
    ),
    cannot_see="A dependency through a third module, or on a name that is worked out at run time.",
    example=Example(
        {"interlock.toml": '[[boundary]]\nfrom = "app/domain/**"\nforbid = ["flask"]\n'},
        {"app/domain/order.py": "from flask import request\n"},
    ),
    languages=languages_with(ID),
    scan=_scan,
)
