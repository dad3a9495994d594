"""A text-only test of which changed files could break a use elsewhere. Every edit meets it, so it imports little.

It goes by indentation, and can take a changed declaration for part of a function's body. So only the gates that run
while a turn is in progress rely on it.
"""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from interlock.languages.source_file import SourceFile

if TYPE_CHECKING:
    from interlock.codebase.change import Change, FileChange

DRIFT_LANGUAGES = ("python", "javascript")
_MAPS_OF_MODULES = ("package.json", "tsconfig.json", "tsconfig.base.json", "tsconfig.app.json", "jsconfig.json")
_IMPORTED_ASSETS = (".json", ".css", ".scss", ".less", ".svg", ".vue", ".svelte")

_CONTROL = ("if", "for", "while", "switch", "try", "else", "}", "class ", "export class ", "export default class ")


def files_to_compare(change: "Change") -> "list[FileChange]":
    """Return the files whose change could break a use elsewhere."""
    return [file for file in change.files if _may_break_uses(file, is_test=change.old.is_test(file.path))]


def _may_break_uses(file: "FileChange", *, is_test: bool) -> bool:
    old, new = file
    if old is None:
        return False
    if new is None or new.path != old.path:
        return old.language.name in DRIFT_LANGUAGES if old.language else old.path.endswith(_IMPORTED_ASSETS)
    if old.language is None:
        return old.path.rpartition("/")[2] in _MAPS_OF_MODULES
    return old.language.name in DRIFT_LANGUAGES and not _keeps_declarations(old, new, is_test=is_test)


def _keeps_declarations(old: SourceFile, new: SourceFile, *, is_test: bool) -> bool:
    """Return whether each top-level statement is still there, apart from the bodies of its functions."""
    lost = set(_statements(old)) - set(_statements(new))
    return all(is_test and _is_a_test(statement) for statement in lost)


def _is_a_test(statement: str) -> bool:
    """Return whether a statement defines a test, which only the runner calls."""
    first = next((line for line in statement.split("\n") if line[0] not in "@ \t)]"), "")
    return first.startswith(("def test_", "async def test_", "it(", "test(", "describe("))


def _statements(file: SourceFile) -> Iterator[str]:
    assert file.language is not None
    statement: list[str] = []
    for line in _outside_bodies(file.lines, _OPENS_BODY[file.language.name]):
        if statement and line[0] not in " \t)]}" and not statement[-1].startswith("@"):
            yield "\n".join(statement)
            statement = []
        statement.append(line)
    if statement:
        yield "\n".join(statement)


def _outside_bodies(lines: list[str], opens_body: Callable[[str, str], bool]) -> Iterator[str]:
    body_below: int | None = None
    header, header_indent, brackets = "", 0, 0
    for line in lines:
        code = line.lstrip()
        indent = len(line) - len(code)
        if not code or code.startswith(("# ", "//", "/*", "* ", "*/")):
            continue
        if body_below is not None and indent > body_below:
            if (code.startswith(("self.", "this.")) and "=" in code) or "exports" in code:
                yield " " + code.partition("=")[0]  # the one way in which a body adds to the surface
            continue
        yield line
        if brackets <= 0:
            header, header_indent, brackets = code, indent, 0
        brackets += code.count("(") - code.count(")")
        opens = (brackets <= 0 or code.endswith("=> {")) and opens_body(header, code)
        body_below = (header_indent if brackets <= 0 else indent) if opens else None
        brackets = 0 if opens else brackets


def _opens_python_body(header: str, last_line: str) -> bool:
    return header.startswith(("def ", "async def ")) and not last_line.endswith("[")


def _opens_javascript_body(header: str, last_line: str) -> bool:
    is_function = last_line.endswith("=> {") or (last_line.endswith(" {") and ")" in last_line)
    return is_function and not header.startswith(_CONTROL)


_OPENS_BODY = {"python": _opens_python_body, "javascript": _opens_javascript_body}
