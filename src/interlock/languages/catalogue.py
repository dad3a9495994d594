"""The table of languages.

Each is a package here with one module for each thing that it reads: `definitions`, `imports`, `tests`.
"""

from importlib import import_module
from typing import Any, NamedTuple


class Language(NamedTuple):
    name: str
    title: str
    grammars: dict[str, str]
    """ast-grep's grammar for each file ending."""

    @property
    def patterns(self) -> list[str]:
        """Its files, as `grep` takes them."""
        return [f"*{ending}" for ending in self.grammars]

    def reader(self, subject: str) -> Any:
        """The module that reads one subject. It is imported here so that a hook pays only for what it meets."""
        return import_module(f"interlock.languages.{self.name}.{subject}")


PYTHON = Language("python", "Python", {".py": "python", ".pyi": "python"})
JAVASCRIPT = Language(
    "javascript",
    "JavaScript and TypeScript",
    # The TSX grammar reads plain JavaScript too, so the whole family has one set of node kinds.
    dict.fromkeys((".ts", ".mts", ".cts"), "typescript")
    | dict.fromkeys((".tsx", ".js", ".jsx", ".mjs", ".cjs"), "tsx"),
)
GO = Language("go", "Go", {".go": "go"})
RUST = Language("rust", "Rust", {".rs": "rust"})
JAVA = Language("java", "Java", {".java": "java"})
LANGUAGES = (PYTHON, JAVASCRIPT, GO, RUST, JAVA)

_BY_ENDING = {ending: language for language in LANGUAGES for ending in language.grammars}


def ending_of(path: str) -> str:
    return path[path.rfind(".") :]


def language_of(path: str) -> Language | None:
    return _BY_ENDING.get(ending_of(path))
