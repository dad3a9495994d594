"""One missing name keeps a whole test file from loading. This leaves out what needs it, so that the rest can run."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.model.snapshot import Snapshot
from interlock.model.text import decode

_GO_DECLARATION = r"(func|var|type|const) "


def salvage(paths: list[str], complaints: list[str], snapshot: Snapshot, change: Change) -> dict[str, bytes]:
    """The files to put in place of the snapshot's, for test files that did not load in it."""
    scripts = [path for path in paths if not path.endswith((".py", ".go"))]
    support = [path for path in change.judged if change.old.is_test(path)]
    modules = [path for path in {*paths, *support} if path.endswith(".py")]
    files = {path: _tolerant(facts.data) for path in modules if (facts := change.old.facts(path))}
    files |= dict(_compiling(complaints, snapshot))
    files |= {path: b"" for script in scripts for path in _removed_imports(script, change)}
    return {path: data for path, data in files.items() if data != snapshot.read(path)}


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


def _compiling(complaints: list[str], snapshot: Snapshot) -> Iterator[tuple[str, bytes]]:
    """Go: each declaration and import that the compiler objects to is blanked. That may orphan others, in turn."""
    numbers = defaultdict(list)
    for name, number in re.findall(r"(?m)^(?:\./)?(\S+_test\.go):(\d+):\d+: ", "\n".join(complaints)):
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


def _removed_imports(path: str, change: Change) -> Iterator[str]:
    """JavaScript: a removed module comes back empty. Not one that the file also mocks, for that would miss its aim."""
    facts = change.old.facts(path)
    for imported in facts.imports if facts else ():
        if facts and not re.search(rf"[mM]ock\w*\(.{re.escape(imported.module)}", facts.text):
            yield from (each for each in change.old.resolve(path, imported) if not change.new.exists(each))
