"""Python: relative imports, scripts' folders, `src` layouts, namespace packages and monorepos."""

import posixpath
import sys

from interlock.codebase.resolve.folders import files_in, files_named, first_file
from interlock.codebase.tree import Tree
from interlock.model.code import Import
from interlock.model.paths import folders_above, join

_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyx")
_SOURCE_FOLDERS = ("", "src", "lib")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "manage.py")


def candidates(imported: Import) -> list[str]:
    joint = "" if imported.module.endswith(".") else "."
    submodules = [imported.module + joint + imported.name] if imported.name not in ("", "*") else []
    return [*submodules, imported.module]


def locate(tree: Tree, importer: str, module: str) -> list[str] | None:
    dotted = module.lstrip(".")
    path, package = dotted.replace(".", "/"), dotted.partition(".")[0]
    if dots := len(module) - len(dotted):
        return _under(tree, folders_above(importer)[dots - 1 : dots], path)
    roots = _roots(tree, importer)
    # Python takes the first regular package of that name, and looks no further for what is in it.
    if regular := [root for root in roots if _file_of(tree, join(root, package))][:1]:
        return _under(tree, regular, path)
    if package in sys.stdlib_module_names:
        return None
    return _under(tree, roots, path) or _under(tree, roots + _other_projects(tree, package), path)


def _roots(tree: Tree, importer: str) -> list[str]:
    outside_packages = (folder for folder in folders_above(importer) if not tree.exists(join(folder, "__init__.py")))
    return [join(folder, source) for folder in dict.fromkeys((*outside_packages, "")) for source in _SOURCE_FOLDERS]


def _other_projects(tree: Tree, package: str) -> list[str]:
    """The one other project of this tree that has the package, and is presumably installed."""
    roots = [
        root
        for root in tree.derive(_project_roots)
        if _file_of(tree, join(root, package))
        or (root.endswith("/src") and files_in(tree, join(root, package)) is not None)
    ]
    return roots if len(roots) == 1 else []


def _project_roots(tree: Tree) -> list[str]:
    projects = {posixpath.dirname(path) for name in _PROJECT_FILES for path in files_named(tree, name)}
    roots = {join(project, source) for project in projects for source in (*_SOURCE_FOLDERS, "python")}
    return sorted(root for root in roots if not root.startswith("../") and not tree.is_test(f"{root}/_"))


def _under(tree: Tree, roots: list[str], path: str) -> list[str] | None:
    stems = [join(root, path) for root in roots]
    if found := next(filter(None, (_file_of(tree, stem) for stem in stems)), None):
        return found
    return [] if any(files_in(tree, stem) is not None for stem in stems) else None


def _file_of(tree: Tree, stem: str) -> list[str] | None:
    return first_file(tree, ((stem + ending).lstrip("/") for ending in _ENDINGS))
