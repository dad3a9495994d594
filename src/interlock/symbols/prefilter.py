"""A guess from the text at whether a change breaks a use. Every edit meets it, so it imports little.

It goes by indentation, and can take a changed declaration for part of a function's body. So it only decides whether
the rules are loaded for a change in progress; once loaded, they compare every relevant file.
"""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from interlock.languages.source_file import SourceFile

if TYPE_CHECKING:
    from interlock.codebase.change import Change, FileChange

DRIFT_LANGUAGES = ("python", "javascript")
_MAPS_OF_MODULES = ("package.json", "tsconfig.json", "tsconfig.base.json", "tsconfig.app.json", "jsconfig.json")
_IMPORTED_ASSETS = (".json", ".css", ".scss", ".less", ".svg", ".vue", ".svelte")
_FUNCTION = ("def ", "async def ", "function ", "async function ", "export function ", "export async function ")
_LAST_DEFAULT = r"(?:,\*,|,|(?<=\())\w+(?::[^=,()]+)?=[^,()]+(?=\)[^()]*$)"
_CONTROL = ("if", "for", "while", "switch", "try", "else", "}", "class ", "export class ", "export default class ")


def is_relevant(file: "FileChange") -> bool:
    """Return whether other files can import a changed file, or find their imports through it."""
    old, new = file
    if old is None:
        return False
    if old.language:
        return old.language.name in DRIFT_LANGUAGES
    if new is None or new.path != old.path:
        return old.path.endswith(_IMPORTED_ASSETS)
    return old.path.rpartition("/")[2] in _MAPS_OF_MODULES


def may_break_uses(change: "Change") -> bool:
    """Return whether the text suggests that a change breaks a use."""
    files = filter(is_relevant, change.files)
    return not all(_keeps_declarations(file, is_test=change.old.is_test(file.path)) for file in files)


def _keeps_declarations(file: "FileChange", *, is_test: bool) -> bool:
    """Return whether each top-level statement is still there, apart from function bodies and new defaults."""
    old, new = file
    if old is None or new is None or new.path != old.path or old.language is None:
        return False
    before, after = set(_statements(old)), set(_statements(new))
    lost = [statement for statement in before - after if not (is_test and _is_a_test(statement))]
    if not lost:
        return True
    callable_as = {header for statement in after - before for header in _without_last_defaults(statement)}
    return all(_compact(statement) in callable_as for statement in lost)


def _without_last_defaults(statement: str) -> Iterator[str]:
    """Yield a function's header less one, two and more of its last parameters, for as long as they have defaults.

    Every call of such a shorter header fits this one. That does not hold for a method, which may have overrides.
    """
    header = _compact(statement)
    while statement.startswith(_FUNCTION) and (shorter := re.sub(_LAST_DEFAULT, "", header)) != header:
        yield (header := shorter)


def _compact(statement: str) -> str:
    return "".join(statement.split()).replace(",)", ")")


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
