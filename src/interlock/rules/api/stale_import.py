"""A use of a name or a module that is gone."""

import re
import sys
from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.languages.source_file import SourceFile
from interlock.model.verdict import Failure, Skipped
from interlock.policy.settings import Policy
from interlock.rules.api.common import drift_of, removed_member_message, rename_note, uses_of_removed, violation_at
from interlock.rules.rule import Example, Rule, Violation
from interlock.symbols.drift import AffectedUse, Drift
from interlock.symbols.names import resolver_of
from interlock.symbols.prefilter import DRIFT_LANGUAGES
from interlock.symbols.program import ClassValue, Missing, ModuleValue, file_of

_LISTS_DEPENDENCIES = ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "package.json", ".txt", ".in")


def compare(change: Change, policy: Policy) -> Iterator[Violation | Skipped | Failure]:
    drift = drift_of(change, policy)
    yield from drift.notes
    reported: set[tuple[str, str]] = set()
    for affected, missing in uses_of_removed(drift):
        is_a_call = isinstance(missing.owner, ClassValue) and affected.use.call  # which is api/stale-call's
        if is_a_call or _comes_from_elsewhere(drift, affected, missing):
            continue
        # Once a file's import is named, its other mentions of that module add nothing.
        mention = (affected.file.path, missing.name.rpartition(".")[2])
        if affected.use.role == "import" or mention not in reported:
            yield violation_at(affected, _message(drift, affected, missing), missing.name)
        if missing.owner is None:
            reported.add(mention)


def _message(drift: Drift, affected: AffectedUse, missing: Missing) -> str:
    name, owner = missing
    if isinstance(owner, ClassValue):
        return removed_member_message(drift, owner, name)
    was = file_of(affected.before)
    if owner is None or (isinstance(affected.before, ModuleValue) and was and not drift.new.tree.exists(was)):
        where = drift.moved.get(was, was if drift.new.tree.exists(was) else "")
        return f"The module `{name}` is no longer found: " + (f"{was} is gone." if not where else f"it is {where}.")
    if isinstance(owner, ModuleValue):
        return f"{', '.join(owner.files) or owner.written} no longer has `{name}`{_whereabouts(drift, name)}."
    return f"`{name}` is no longer defined or imported in this file{rename_note(drift, name)}."


def _whereabouts(drift: Drift, name: str) -> str:
    homes = [path for path, names in drift.added_names.items() if name in names]
    return f"; it is in {homes[0]} now" if len(homes) == 1 else rename_note(drift, name)


def _comes_from_elsewhere(drift: Drift, affected: AffectedUse, missing: Missing) -> bool:
    if isinstance(missing.owner, SourceFile) and _was_foreign(drift, affected):
        return True
    if missing.owner is None and _became_a_dependency(drift.change, missing.name):
        return True
    is_bare = missing.owner is None or isinstance(missing.owner, SourceFile)
    return is_bare and drift.change.derive(_is_made_global, missing.name.rpartition(".")[2])


def _was_foreign(drift: Drift, affected: AffectedUse) -> bool:
    """Return whether the name was imported from another project, whose names may be global as a test runner's are."""
    old = drift.old_version(affected.file)
    imports = [found for found in old.imports if found.alias.partition(".")[0] == affected.use.name] if old else []
    return old is not None and bool(imports) and not drift.old.tree.resolve(old.path, imports[0])


def _is_made_global(change: Change, name: str) -> bool:
    mentioning = (file for file in change.new_files() if file.language and name in file.text)
    return any(resolver_of(file).makes_global(file, name) for file in mentioning)


def _became_a_dependency(change: Change, module: str) -> bool:
    """Return whether a copy of a package gave way to the published one, under the same name."""
    if module.startswith((".", "@/", "~", "#")):
        return False
    package = re.split(r"[./]", module)[0] if module[0] != "@" else "/".join(module.split("/")[:2])
    if package in sys.stdlib_module_names:
        return True
    name = re.escape(package).replace("_", "[-_]")
    requirement = rf"(?im)(?:^|[\"'])\s*{name}(?:\"\s*:\s*\"[\d^~>]|\s*[=<>~\[]|[\"'],|$)"
    lists = (file for file in change.files if file.new and file.path.endswith(_LISTS_DEPENDENCIES))
    return any(re.search(requirement, file.latest.line_at(line)) for file in lists for line in file.added_lines())


RULE = Rule(
    id="api/stale-import",
    summary="A name or module that the change removed, renamed or moved is still used.",
    why="The file that uses it fails when it is loaded or reaches that line, often far from the tests that were run.",
    fix="Update this use, or keep the old name as an alias of the new one.",
    demand="Update every use of what you rename, move or remove.",
    finds=(
        "Imports, re-exports and `__all__` entries; attributes of a module, class, enum or object; names left unbound "
        "in their own file; and the targets of `mock.patch`, `monkeypatch`, `jest.mock` and `spyOn`. It follows "
        "aliases, wildcards, `src` layouts, tsconfig paths and workspace packages, here and in each `[[consumer]]`."
    ),
    cannot_see=(
        "Names that are computed, or served by `__getattr__`; members of a class with a base from another project; "
        "a use that a `try`, `hasattr` or `@ts-expect-error` guards. In Go, Rust and Java the compiler does this job "
        "inside one repository."
    ),
    example=Example(
        before={"cart.py": "def total(prices):\n    return sum(prices)\n", "checkout.py": "from cart import total\n"},
        after={"cart.py": "def subtotal(prices):\n    return sum(prices)\n"},
    ),
    languages=DRIFT_LANGUAGES,
    waits=True,
    compare=compare,
)
