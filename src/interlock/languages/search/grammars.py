"""The languages that ast-grep parses, and the files that it takes for each."""

from interlock.model.errors import InterlockError
from interlock.model.text import did_you_mean

_ENDINGS = {
    "bash": "sh bash bats ksh zsh",
    "c": "c h",
    "cpp": "cc cpp cxx c++ hh hpp cu ino",
    "csharp": "cs",
    "css": "css scss",
    "dart": "dart",
    "elixir": "ex exs",
    "go": "go",
    "haskell": "hs",
    "hcl": "hcl tf tfvars nomad",
    "html": "html htm xhtml",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "json": "json",
    "kotlin": "kt kts ktm",
    "lua": "lua",
    "markdown": "md markdown",
    "nix": "nix",
    "php": "php",
    "python": "py pyi py3 bzl",
    "ruby": "rb rbw gemspec",
    "rust": "rs",
    "scala": "scala sc sbt",
    "solidity": "sol",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "ts cts mts",
    "yaml": "yaml yml",
    "zig": "zig",
}
_OTHER_NAMES = {"golang": "go", "c#": "csharp"}


def grammar_named(name: str) -> str | None:
    """A language goes by its name or by a file ending, in any case."""
    wanted = _OTHER_NAMES.get(name.lower(), name.lower())
    return next((grammar for grammar, endings in _ENDINGS.items() if wanted in (grammar, *endings.split())), None)


def require_grammar(name: str) -> str:
    if grammar := grammar_named(name):
        return grammar
    hint = f"{did_you_mean(name.lower(), list(_ENDINGS))} For other files, use `regex` with `paths`."
    raise InterlockError(f"ast-grep has no language `{name}`", hint)


def endings_of(grammar: str) -> tuple[str, ...]:
    return tuple(f".{ending}" for ending in _ENDINGS[grammar].split())
