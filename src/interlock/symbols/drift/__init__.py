"""What a change did to the project's interfaces, and which uses that reaches.

This module is the screen that every edit meets. `leads` finds the names that changed, and `survey` their uses.
"""

from typing import TYPE_CHECKING

from interlock.symbols.surface import keeps_surface

if TYPE_CHECKING:
    from interlock.codebase.change import Change, FileChange

LANGUAGES = ("python", "javascript")
_MAPS_OF_MODULES = ("package.json", "tsconfig.json", "tsconfig.base.json", "tsconfig.app.json", "jsconfig.json")
_IMPORTED_ASSETS = (".json", ".css", ".scss", ".less", ".svg", ".vue", ".svelte")


def suspects(change: "Change") -> "list[FileChange]":
    """The files whose change could break a use elsewhere. It reads their text alone."""
    return [file for file in change.files if _is_suspect(file, is_test=change.old.is_test(file.path))]


def _is_suspect(file: "FileChange", *, is_test: bool) -> bool:
    old, new = file
    if old is None:
        return False
    if new is None or new.path != old.path:
        return old.language.name in LANGUAGES if old.language else old.path.endswith(_IMPORTED_ASSETS)
    if old.language is None:
        return old.path.rpartition("/")[2] in _MAPS_OF_MODULES
    return old.language.name in LANGUAGES and not keeps_surface(old, new, is_test=is_test)
