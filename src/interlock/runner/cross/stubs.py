"""Gets a test file loaded on a source that lacks a name which it imports, so that its other tests can run."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from interlock.codebase.tree import Tree
from interlock.model.snapshot import Overlay, Snapshot
from interlock.model.text import decode

_GO_DECLARATION = r"(func|var|type|const) "
_MISSING_EXPORT = r"module '([^']+)' does not provide an export named '(\w+)'"


def stub_missing(paths: Sequence[str], causes: Sequence[str], tests: Tree, mixed: Overlay) -> dict[str, bytes]:
    """Return the files to put in place of the mixture's, for the test files of `tests` that did not load in it."""
    helpers = (path for path in mixed.files if tests.is_test(path))
    named = (path for cause in causes for path in re.findall(r"[\w./-]+\.py\b", cause) if tests.is_test(path))
    modules = [path for path in {*paths, *helpers, *named} if path.endswith(".py")]
    files = {path: _tolerant(file.data) for path in modules if (file := tests.file(path))}
    files |= dict(_compiling(causes, mixed))
    for script in (path for path in paths if not path.endswith((".py", ".go", ".rs", ".java"))):
        files |= dict(_stubbed_modules(script, causes, tests, mixed))
    return {path: data for path, data in files.items() if data != mixed.read(path)}


def _tolerant(source: bytes) -> bytes:
    """Python: a top-level statement that misses a name is passed over, and each name is imported by itself."""
    try:
        module = ast.parse(source)
    except (SyntaxError, ValueError):  # a newer Python's, which stays as it is
        return source
    missed = ast.parse("ImportError, AttributeError, NameError", mode="eval").body
    handler = ast.ExceptHandler(missed, None, [ast.Pass()])
    body: list[ast.stmt] = []
    for statement in module.body:
        if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
            body.insert(0, statement)
        else:
            body += [ast.Try([part], [handler], [], []) for part in _one_name_each(statement)]
    return ast.unparse(ast.Module(body, [])).encode()


def _one_name_each(statement: ast.stmt) -> list[ast.stmt]:
    if isinstance(statement, ast.ImportFrom):
        return [ast.ImportFrom(statement.module, [name], statement.level) for name in statement.names]
    return [statement]


def _compiling(causes: Sequence[str], snapshot: Snapshot) -> Iterator[tuple[str, bytes]]:
    """Go: each declaration and import that the compiler objects to is blanked. That may orphan others, in turn."""
    numbers = defaultdict(list)
    for name, number in re.findall(r"(?m)^(?:\./)?(\S+_test\.go):(\d+):\d+: ", "\n".join(causes)):
        numbers[name].append(int(number) - 1)
    for name, indexes in numbers.items():
        path = min((path for path in snapshot.paths() if f"/{path}".endswith(f"/{name}")), key=len, default=name)
        lines = decode(snapshot.read(path) or b"").split("\n")
        starts = [index for index, line in enumerate(lines) if re.match(_GO_DECLARATION, line)]
        blank: set[int] = set()
        for index in indexes:
            first = max((start for start in starts if start <= index), default=None)
            end = min((start for start in starts if start > index), default=len(lines))
            blank.update([index] if first is None else range(first, end))
        yield path, "\n".join("" if index in blank else line for index, line in enumerate(lines)).encode()


def _stubbed_modules(path: str, causes: Sequence[str], tests: Tree, mixed: Snapshot) -> Iterator[tuple[str, bytes]]:
    """JavaScript: a missing module is there but empty, and a missing export is undefined.

    A module that the file also mocks stays missing, for the mock would miss its aim.
    """
    file, missing = tests.file(path), re.findall(_MISSING_EXPORT, "\n".join(causes))
    for imported in file.imports if file else ():
        for module in tests.resolve(path, imported):
            data = mixed.read(module)
            if names := {name for specifier, name in missing if specifier == imported.module}:
                exports = "".join(
                    f"\nconst missing_{name} = undefined; export {{ missing_{name} as {name} }};" for name in names
                )
                yield module, (data or b"") + exports.encode()
            elif data is None and file and not re.search(rf"[mM]ock\w*\(.{re.escape(imported.module)}", file.text):
                yield module, b"export {};" if re.search(r"(?m)^export ", tests.text(module) or "") else b""
