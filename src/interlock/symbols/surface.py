"""A quick look at the text, to tell an edit inside a function's body from one that could break a caller.

It goes by indentation and needs no parser. Where it is unsure it says that the surface changed.
"""

from collections.abc import Callable, Iterator

from interlock.languages.source_file import SourceFile

_CONTROL = ("if", "for", "while", "switch", "try", "else", "}", "class ", "export class ", "export default class ")


def keeps_surface(old: SourceFile, new: SourceFile, *, is_test: bool) -> bool:
    """Whether each top-level statement is still there, apart from the bodies of its functions."""
    lost = set(_statements(old)) - set(_statements(new))
    return all(is_test and _is_a_test(statement) for statement in lost)


def _is_a_test(statement: str) -> bool:
    """Only the runner calls one."""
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
