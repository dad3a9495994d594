"""Decides whether an import names something that is not there. Whatever could explain it counts in its favour."""

import posixpath
import re
from typing import NamedTuple

from interlock.codebase.change import Change
from interlock.codebase.resolve import aliased_paths, locate
from interlock.codebase.tree import Tree
from interlock.languages import packages
from interlock.model.code import Import
from interlock.model.globs import matches
from interlock.model.paths import folders_above, join

_GENERATED = (
    r"(?i)(?:^|[/._@-])(?:gen|_*generated_*|_?version|pb2?|grpc|dist|build|node_modules|[$+]types)(?:$|[/._-])|/\.\w"
)
_PYTHON_MAKES_NAMES = (
    r"import \*|__getattr__|__path__|globals\(\)|locals\(\)|vars\(\)|sys\.modules|(?<![\w.])exec\(|lazy|_convert_"
)
_SCRIPT_MAKES_NAMES = r"export\s*(?:type\s*)?\*|\bexports\b|export\s*=|\bdeclare\s+(?:module|global)"
_SCRIPTS = ("*.ts", "*.tsx", "*.mts", "*.cts", "*.js", "*.jsx", "*.mjs", "*.cjs", "*.vue", "*.svelte")
_MAY_DEFINE_ALIASES = (
    "*.config.*",
    "*config*.json",
    "*webpack*",
    "*.babelrc*",
    "*import*map*.json",
    "*.d.ts",
    "*.html",
)
_MAY_INSTALL = ("*Dockerfile*", ".github/*", ".gitlab-ci.yml", ".circleci/*", "*.sh", "*Makefile", "*justfile")


class UnknownImport(NamedTuple):
    name: str
    message: str
    fix: str = ""


def why_unknown(change: Change, importer: str, imported: Import) -> UnknownImport | None:
    """Return what is wrong with an import. One of something that the change removed is `api/stale-import`'s."""
    find = _in_python if importer.endswith((".py", ".pyi")) else _in_javascript
    if not imported.module or (problem := find(change, importer, imported)) is None:
        return None
    before = locate(change.old, importer, imported.module)
    was_there = before is not None and (
        locate(change.new, importer, imported.module) is None
        or any(_mentions(change.old, path, imported.name) for path in before)
        or (find is _in_python and locate(change.old, importer, _submodule(imported)) is not None)
    )
    return None if was_there else problem


def _no_module(module: str) -> UnknownImport:
    return UnknownImport(module, f"This project has no module `{module}`.")


def _no_name(name: str, place: str) -> UnknownImport:
    return UnknownImport(name, f"{place} has no `{name}`.")


def _undeclared(package: str, manifest: str) -> UnknownImport:
    fix = "Use what the project already has. If it needs this package, check that it is the real one, and declare it."
    return UnknownImport(package, f"`{package}` is not in this project, and {manifest} does not declare it.", fix)


def _mentions(tree: Tree, path: str, name: str) -> bool:
    return bool(name) and re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", tree.text(path) or "") is not None


def _may_be_made(tree: Tree, stem: str, endings: tuple[str, ...]) -> bool:
    """Return whether a module that git does not show may be there all the same: built, ignored or in a submodule."""
    folder, name = posixpath.split(stem)
    if stem.startswith("../") or re.search(_GENERATED, f"/{stem}"):
        return True
    if any(each.startswith(f"{name}.") for each in tree.derive(_names_by_folder).get(folder, ())):
        return True  # for another platform, or compiled from another language
    submodules = re.findall(r"(?m)^\s*path\s*=\s*(\S+)", tree.text(".gitmodules") or "")
    return f"{stem}/".startswith(tuple(f"{each}/" for each in submodules)) or any(
        _is_ignored(tree, stem + ending) for ending in endings
    )


def _is_ignored(tree: Tree, path: str) -> bool:
    for folder in folders_above(path):
        lines = (line.strip() for line in (tree.text(join(folder, ".gitignore")) or "").split("\n"))
        if matches(path.removeprefix(f"{folder}/"), (line for line in lines if line and not line.startswith("#"))):
            return True
    return False


def _names_by_folder(tree: Tree) -> dict[str, set[str]]:
    """Return the files and directories in each directory."""
    found: dict[str, set[str]] = {}
    for path in tree.paths():
        while path:
            path, _, name = path.rpartition("/")
            if name in found.setdefault(path, set()):
                break
            found[path].add(name)
    return found


def _is_imported_already(tree: Tree, word: str, pattern: str, files: tuple[str, ...]) -> bool:
    """Return whether the project relies on a package as it is, so that one more import makes nothing worse."""
    return any(re.search(pattern, tree.text(path) or "") for path in tree.grep([word], files))


# Python


def _submodule(imported: Import) -> str:
    return imported.module + ("" if imported.module.endswith(".") else ".") + imported.name


def _in_python(change: Change, importer: str, imported: Import) -> UnknownImport | None:
    tree, top = change.new, imported.module.partition(".")[0]
    if top in packages.PYTHON_BUILT_IN:
        return None
    if top and not locate(tree, importer, top):
        return change.derive(_undeclared_in_python, importer, top)
    problem = _missing_in_python(tree, importer, imported)
    return None if problem and top in _distributions(tree) - tree.derive(_own_distributions) else problem


def _missing_in_python(tree: Tree, importer: str, imported: Import) -> UnknownImport | None:
    """Follow an import of the project's own code, one name at a time."""
    dotted = imported.module.lstrip(".")
    dots = imported.module.removesuffix(dotted)
    names = [*filter(None, dotted.split(".")), *([imported.name] if imported.name not in ("", "*") else [])]
    module = dots or names.pop(0)
    for index, name in enumerate(names, 1):
        inner = module + ("" if module.endswith(".") else ".") + name
        if locate(tree, importer, inner) is None:
            is_member = index == len(names) and imported.name not in ("", "*")
            place = _lacks(tree, importer, module, name, is_member=is_member)
            return None if place is None else _no_name(name, place) if is_member else _no_module(inner)
        module = inner
    return None


def _lacks(tree: Tree, importer: str, module: str, name: str, *, is_member: bool) -> str | None:
    """Return the file or the directory of a module, if it surely has nothing of this name."""
    files = locate(tree, importer, module)
    if files:
        stem = files[0].rpartition(".")[0]
        versions = [path for path in (f"{stem}.py", f"{stem}.pyi") if tree.exists(path)]
        is_open = not versions or any(re.search(_PYTHON_MAKES_NAMES, tree.text(path) or "") for path in versions)
        if is_open or name.startswith("__") or (is_member and any(_mentions(tree, path, name) for path in versions)):
            return None
        if not stem.endswith("__init__"):
            return files[0]
        folder = posixpath.dirname(stem)
    elif module.startswith(".") and files is not None:
        dotted = module.lstrip(".")
        folder = join(folders_above(importer)[len(module) - len(dotted) - 1], dotted.replace(".", "/"))
    else:
        return None  # other distributions may add to a namespace package
    if _may_be_made(tree, join(folder, name), (".py", "/__init__.py")) or _is_an_extension(tree, name):
        return None
    return files[0] if files else f"{folder or '.'}/"


def _is_an_extension(tree: Tree, name: str) -> bool:
    """Return whether a build file names a module, as it does one that is compiled."""
    built = tree.grep([name], ("*setup.py", "*pyproject.toml", "*Cargo.toml", "*CMakeLists.txt", "*meson.build"))
    pattern = rf"(?i)(?:extension|module|module-name|\[lib\]\s*name)\W+[\w.]*\b{re.escape(name)}\b"
    return any(re.search(pattern, tree.text(path) or "") for path in built)


def _undeclared_in_python(change: Change, importer: str, top: str) -> UnknownImport | None:
    tree, file = change.new, change.new.file(importer)
    in_header = packages.script_requirements(file) if file else None
    manifest = "its header" if in_header is not None else _python_manifest(tree, importer)
    if manifest is None or top in tree.derive(_python_names) or _may_be_made(tree, top, (".py",)):
        return None
    if any(packages.may_provide(each, top) for each in _distributions(tree) | (in_header or set())):
        return None
    word = re.escape(top)
    if _is_imported_already(change.old, top, rf"(?m)^\s*(?:from {word}[\w.]* import|import {word})\b", ("*.py",)):
        return None
    is_installed = _is_imported_already(
        tree, top, rf"(?:pip3? install|--with|conda install) .*\b{word}\b", _MAY_INSTALL
    )
    return None if is_installed or change.derive(_declares_something_unused) else _undeclared(top, manifest)


def _python_manifest(tree: Tree, importer: str) -> str | None:
    """Return the nearest file that says what the code around an importer needs."""
    listing = tree.derive(_python_listings)
    for folder in folders_above(importer):
        for path in sorted(listing):
            is_here = posixpath.dirname(path) in (folder, join(folder, "requirements"))
            if is_here and packages.is_python_manifest(path):
                return path
    return None


def _python_listings(tree: Tree) -> dict[str, set[str]]:
    files = (tree.file(path) for path in tree.paths() if packages.lists_python_packages(path))
    found = {file.path: file.derive(packages.python_requirements) for file in files if file}
    return {path: names for path, names in found.items() if names is not None}


def _distributions(tree: Tree) -> set[str]:
    """Return all that any manifest or lock file names. A repository's projects often share one environment."""
    return set().union(*tree.derive(_python_listings).values())


def _own_distributions(tree: Tree) -> set[str]:
    texts = (tree.text(path) or "" for path in tree.derive(_python_listings) if path.endswith("pyproject.toml"))
    names = (name for text in texts for name in re.findall(r"""(?m)^name\s*=\s*["']([\w.-]+)""", text))
    return {re.sub(r"[-.]", "_", name).lower() for name in names}


def _python_names(tree: Tree) -> set[str]:
    """Return the name of each module and package anywhere, since `sys.path` may lead to any directory."""
    paths = (path for path in tree.paths() if path.endswith((".py", ".pyi", ".pyx", ".so", ".pyd")))
    return {name.partition(".")[0] for path in paths for name in path.split("/")}


def _declares_something_unused(change: Change) -> bool:
    """Return whether a change declares a distribution that none of its imports suggests: its name may be any."""
    listings = change.new.derive(_python_listings)
    declared = {name for path in change.touched if packages.is_python_manifest(path) for name in listings.get(path, ())}
    added = declared - _distributions(change.old) - packages.PYTHON_PROVIDES.keys()
    files = (file for file in change.new_files() if added and file.path.endswith(".py"))
    tops = {each.module.partition(".")[0] for file in files for each in file.imports}
    return any(not any(packages.may_provide(name, top) for top in tops if top) for name in added)


# JavaScript and TypeScript


def _in_javascript(change: Change, importer: str, imported: Import) -> UnknownImport | None:
    tree, module = change.new, re.split(r"(?<=.)[?#]", imported.module)[0]
    package = packages.package_of(module)
    if package in packages.NODE_BUILT_IN or (package and package in tree.derive(_node_packages)):
        return None
    if files := locate(tree, importer, module):
        return _missing_export(tree, files[0], imported.name)
    is_relative = re.match(r"\.\.?(?:/|$)", module)
    paths = [join(posixpath.dirname(importer), module)] if is_relative else aliased_paths(tree, importer, module)
    if paths:
        stems = (re.sub(r"\.[cm]?jsx?$", "", path) for path in paths if not re.search(r"\.(?![cm]?[jt]sx?$)\w+$", path))
        is_made = any(_may_be_made(tree, stem, ("", ".ts", ".js", "/index.ts")) for stem in {*paths, *stems})
        is_a_folder = any(path in tree.derive(_names_by_folder) for path in paths)
        is_merged = bool(tree.derive(_merges_directories))
        return None if is_made or is_a_folder or is_merged else _no_module(module)
    return change.derive(_undeclared_in_javascript, importer, package) if package else None


def _merges_directories(tree: Tree) -> list[str]:
    return tree.grep(['"rootDirs"'], ("*tsconfig*.json",))


def _missing_export(tree: Tree, path: str, name: str) -> UnknownImport | None:
    text = tree.text(path) or ""
    is_a_module = path.endswith(tuple(each[1:] for each in _SCRIPTS[:8])) and re.search(r"\bexport\b", text)
    if not is_a_module or name == "default" or not name.isidentifier() or re.search(_SCRIPT_MAKES_NAMES, text):
        return None
    stem = re.sub(r"(?:\.d)?\.\w+$", "", path)
    versions = (path, *(stem + ending for ending in (".d.ts", ".js", ".ts", ".tsx")))
    return None if any(_mentions(tree, each, name) for each in versions) else _no_name(name, path)


def _node_packages(tree: Tree) -> set[str]:
    """Return all that any `package.json` names, since a workspace's packages are installed together."""
    files = (tree.file(path) for path in tree.paths() if posixpath.basename(path) == "package.json")
    names = {name for file in files if file for name in file.derive(packages.node_requirements) or ()}
    typed = [name.removeprefix("@types/") for name in names if name.startswith("@types/")]
    served = (each for name in names for each in packages.NODE_PROVIDES.get(name, "").split())
    return {*names, *served, *(f"@{name.replace('__', '/')}" if "__" in name else name for name in typed)}


def _undeclared_in_javascript(change: Change, importer: str, package: str) -> UnknownImport | None:
    tree, scope = change.new, package.partition("/")[0]
    manifests = list(filter(tree.exists, (join(folder, "package.json") for folder in folders_above(importer))))
    files = [file for path in manifests if (file := tree.file(path))]
    if not files or any(file.derive(packages.node_requirements) is None for file in files):
        return None
    folders = tree.derive(_names_by_folder)
    beside = (name for folder in folders_above(importer) for name in folders.get(folder, ()))
    if f"{scope}/" in tree.derive(_node_packages) or any(re.fullmatch(r"deno\b.*\.jsonc?", name) for name in beside):
        return None
    roots = (join(folder, source) for folder in folders_above(importer) for source in ("", "src"))
    if any(join(root, scope.lstrip("@")) in folders for root in roots):
        return None  # a bundler may start imports there
    as_alias = (
        rf"""["'`^](?:{re.escape(package)}|{re.escape(scope)}(?:/?\*)?)(?:["'`$]|/[*(])|\b{re.escape(package)}:"""
    )
    as_import = rf"""(?:from|import|require)[\s(]*["']{re.escape(package)}["'/]"""
    is_alias = any(
        re.search(as_alias, re.sub(as_import, "", tree.text(path) or ""))
        for path in tree.grep([scope], _MAY_DEFINE_ALIASES)
    )
    if is_alias or _is_imported_already(change.old, package, as_import, _SCRIPTS):
        return None
    return _undeclared(package, manifests[0])
