"""The one import resolver: from an import as it is written to the files that it names.

Each language's module here has `locate`, for exactly one module, and `candidates`, the modules that an import may mean.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from interlock.languages.catalogue import language_of
from interlock.model.code import Import

if TYPE_CHECKING:
    from interlock.codebase.tree import Tree


def resolve(tree: "Tree", importer: str, imported: Import) -> list[str]:
    if language_of(importer) is None:
        return []
    located = (locate(tree, importer, module) for module in _resolver(importer).candidates(imported))
    return next((files for files in located if files), [])


def locate(tree: "Tree", importer: str, module: str) -> list[str] | None:
    """The files of a module. None if it is not in this tree; no files for a package that is only a folder."""
    files: list[str] | None = tree.derive(_resolver(importer).locate, importer, module)
    return files


def _resolver(importer: str) -> Any:
    language = language_of(importer)
    assert language is not None
    return import_module(f"interlock.codebase.resolve.{language.name}")
