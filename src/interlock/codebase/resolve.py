"""Resolves an import, as it is written, to the files that it names.

A language's data file names one of the resolvers here under `imports`. The default goes by the ends of paths.
"""

import json
import posixpath
import re
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from interlock.languages.catalogue import Language, language_of
from interlock.languages.syntax import as_strict_json
from interlock.model.code import Import
from interlock.model.memo import Result
from interlock.model.paths import folders_above, join

_PYTHON_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyx")
_SOURCE_FOLDERS = ("", "src", "lib")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "manage.py")
_SCRIPT_ENDINGS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".json", ".vue")
_CONFIGS = ("tsconfig.json", "jsconfig.json", "tsconfig.app.json", "tsconfig.base.json")
_BUILT = r"^(?:\./)?(?:(?:dist|build|lib|out)/)?(?:(?:esm|cjs|es|types|src)/)?"
_LONGEST_EXTENDS = 8
Json = dict[str, Any]
_MODULE_LINE = r'(?m)^module\s+"?([^\s"]+)'
_HEADS = ("mod.rs", "lib.rs", "main.rs")
_OWN_CRATES = ("tests", "examples", "benches", "bin")


class ProjectFiles(Protocol):
    """What resolving needs of a `Tree`."""

    def exists(self, path: str) -> bool: ...

    def text(self, path: str) -> str | None: ...

    def paths(self) -> list[str]: ...

    def is_test(self, path: str) -> bool: ...

    def derive(self, read: Callable[..., Result], *settings: Hashable) -> Result: ...


class ImportResolver(NamedTuple):
    modules: Callable[[Import, Language], list[str]]
    """The modules that an import may mean, likeliest first."""
    locate: Callable[[ProjectFiles, str, str], list[str] | None]


def resolve(tree: ProjectFiles, importer: str, imported: Import) -> list[str]:
    language = language_of(importer)
    modules = _resolver(language).modules(imported, language) if language else []
    return next(filter(None, (locate(tree, importer, module) for module in modules)), [])


def locate(tree: ProjectFiles, importer: str, module: str) -> list[str] | None:
    """Return the files of a module: None if it is not in this tree, and none for a package that is only a directory."""
    return tree.derive(_resolver(_language(importer)).locate, importer, module)


def _resolver(language: Language) -> ImportResolver:
    return RESOLVERS[language.section("imports").get("resolver", "paths")]


def _language(path: str) -> Language:
    language = language_of(path)
    assert language is not None
    return language


# By path: `a.b.C` is a file `a/b/C` or a directory `a/b/C` under any root. `.` is the importer's own package.


def _path_modules(imported: Import, language: Language) -> list[str]:
    """Return the modules that an import may mean. Its last names may be a nested class or a static member."""
    separator = language.section("imports").get("separator", "/")
    names = [*imported.module.split(separator), *filter(None, [imported.name.strip("*")])]
    classes = [names[:count] for count in range(len(names), 0, -1) if names[count - 1][:1].isupper()]
    return [separator.join(each) for each in classes or [names]]


def _locate_by_path(tree: ProjectFiles, importer: str, module: str) -> list[str] | None:
    language, directory = _language(importer), posixpath.dirname(importer)
    section, endings = language.section("imports"), tuple(language.grammars)
    separator = section.get("separator", "/")
    if module == ".":
        declared = re.search(r"(?m)^\s*(?:package|namespace)\s+([\w.\\]+)", tree.text(importer) or "")
        same = tree.derive(_package, declared[1].replace(separator, "/"), language) if declared else []
        return list(
            dict.fromkeys([*(path for path in _files_in(tree, directory) or () if path.endswith(endings)), *same])
        )
    if separator == "/" and (beside := _first_file(tree, (join(directory, module + each) for each in ("", *endings)))):
        return beside
    names = module.split(separator)
    for start in range(len(names) if section.get("drops_prefix") else 1):
        files = tree.derive(_package_by_stem, "/".join(names[start:-1]), language).get(names[-1])
        if found := files or tree.derive(_package, "/".join(names[start:]), language):
            return found
    return None


def _package(tree: ProjectFiles, name: str, language: Language) -> list[str]:
    """Return a language's files in the directories whose paths end in a name. No name means every directory."""
    wanted, endings = _spelled(name, language) if name else "", tuple(language.grammars)
    found = (paths for directory, paths in tree.derive(_directories, language) if directory.endswith(wanted))
    return [path for paths in found for path in paths if path.endswith(endings)]


def _package_by_stem(tree: ProjectFiles, name: str, language: Language) -> dict[str, list[str]]:
    by_stem: dict[str, list[str]] = {}
    for path in tree.derive(_package, name, language):
        by_stem.setdefault(posixpath.basename(path).rpartition(".")[0], []).append(path)
    return by_stem


def _directories(tree: ProjectFiles, language: Language) -> list[tuple[str, list[str]]]:
    return [(_spelled(directory, language), paths) for directory, paths in tree.derive(_by_folder).items()]


def _spelled(path: str, language: Language) -> str:
    """Return a directory or a package in the form in which the two are compared."""
    return f"/{path}".replace(".", "/").lower() if language.section("imports").get("drops_prefix") else f"/{path}"


# What every resolver asks of a tree.


def _first_file(tree: ProjectFiles, candidates: Iterable[str]) -> list[str] | None:
    return next(([path] for path in candidates if tree.exists(path)), None)


def _files_in(tree: ProjectFiles, folder: str) -> list[str] | None:
    """Return the files right in a folder, or None if there is no such folder."""
    return tree.derive(_by_folder).get(folder)


def _files_named(tree: ProjectFiles, name: str) -> list[str]:
    return tree.derive(_named, name)


def _named(tree: ProjectFiles, name: str) -> list[str]:
    ending = f"/{name}"
    return [path for path in tree.paths() if (path == name or path.endswith(ending)) and "node_modules/" not in path]


def _by_folder(tree: ProjectFiles) -> dict[str, list[str]]:
    folders: dict[str, list[str]] = {}
    for path in tree.paths():
        folders.setdefault(path.rpartition("/")[0], []).append(path)
    for folder in list(folders):
        while (folder := folder.rpartition("/")[0]) not in folders:
            folders[folder] = []
    return folders


# Python: relative imports, scripts' directories, `src` layouts, namespace packages and monorepos.


def _python_modules(imported: Import, language: Language) -> list[str]:
    joint = "" if imported.module.endswith(".") else "."
    submodules = [imported.module + joint + imported.name] if imported.name not in ("", "*") else []
    return [*submodules, imported.module]


def _locate_python(tree: ProjectFiles, importer: str, module: str) -> list[str] | None:
    dotted = module.lstrip(".")
    path, package = dotted.replace(".", "/"), dotted.partition(".")[0]
    if dots := len(module) - len(dotted):
        return _under(tree, folders_above(importer)[dots - 1 : dots], path)
    roots = tree.derive(_python_roots, importer)
    # Python takes the first regular package of that name, and looks no further for what is in it.
    if regular := [root for root in roots if tree.derive(_file_of, join(root, package))][:1]:
        return _under(tree, regular, path)
    if package in sys.stdlib_module_names:
        return None
    return _under(tree, roots, path) or _under(tree, roots + _other_projects(tree, package), path)


def _python_roots(tree: ProjectFiles, importer: str) -> list[str]:
    outside_packages = (folder for folder in folders_above(importer) if not tree.exists(join(folder, "__init__.py")))
    return [join(folder, source) for folder in dict.fromkeys((*outside_packages, "")) for source in _SOURCE_FOLDERS]


def _other_projects(tree: ProjectFiles, package: str) -> list[str]:
    """Return the one other project of this tree that has the package, and is presumably installed."""
    roots = [
        root
        for root in tree.derive(_project_roots)
        if _file_of(tree, join(root, package))
        or (root.endswith("/src") and _files_in(tree, join(root, package)) is not None)
    ]
    return roots if len(roots) == 1 else []


def _project_roots(tree: ProjectFiles) -> list[str]:
    projects = {posixpath.dirname(path) for name in _PROJECT_FILES for path in _files_named(tree, name)}
    roots = {join(project, source) for project in projects for source in (*_SOURCE_FOLDERS, "python")}
    return sorted(root for root in roots if not root.startswith("../") and not tree.is_test(f"{root}/_"))


def _under(tree: ProjectFiles, roots: list[str], path: str) -> list[str] | None:
    stems = [join(root, path) for root in roots]
    if found := next(filter(None, (tree.derive(_file_of, stem) for stem in stems)), None):
        return found
    return [] if any(_files_in(tree, stem) is not None for stem in stems) else None


def _file_of(tree: ProjectFiles, stem: str) -> list[str] | None:
    return _first_file(tree, ((stem + ending).lstrip("/") for ending in _PYTHON_ENDINGS))


# JavaScript and TypeScript: relative paths, `tsconfig.json` paths, and the packages of a workspace.


def _locate_javascript(tree: ProjectFiles, importer: str, module: str) -> list[str] | None:
    module = module.partition("?")[0]
    if module.startswith("."):
        return _script_or_package_at(tree, join(posixpath.dirname(importer), module))
    if module.startswith("node:"):
        return None
    written = (*_by_config(tree, importer, module), *_by_own_manifest(tree, importer, module))
    return next(filter(None, (_script_or_package_at(tree, path) for path in written)), None) or _in_workspace(
        tree, importer, module
    )


def aliased_paths(tree: ProjectFiles, importer: str, module: str) -> list[str]:
    """Return the paths that an alias of `tsconfig.json` or `package.json` makes of an import. `*` alone is no alias."""
    aliases = {alias: paths for alias, paths in _config_for(tree, importer)[1].items() if alias != "*"}
    return [*map(join, _mapped(aliases, module)), *_by_own_manifest(tree, importer, module)]


def names_for(tree: ProjectFiles, path: str) -> list[str]:
    """Return the packages and whole aliases by which a file may be imported with no word of its own path."""
    declared = (_json(tree, join(folder, "package.json")).get("name") for folder in folders_above(path))
    packages = [name for name in declared if name and isinstance(name, str)]
    _, aliases = _config_for(tree, path)
    whole = (alias for alias in aliases if alias and "*" not in alias)
    return packages[:1] + [alias for alias in whole if locate(tree, path, alias) == [path]]


def prefixes_remapped(old: str, new: str) -> list[str]:
    """Return the prefixes of imports that two versions of a `tsconfig.json` or `package.json` map differently."""
    before, after = _prefixes(_parse_json(old)), _prefixes(_parse_json(new))
    return [prefix for prefix, target in before.items() if prefix and after.get(prefix) != target]


def _prefixes(document: Json) -> Json:
    options = document.get("compilerOptions")
    tables = (options.get("paths") if isinstance(options, dict) else None, document.get("imports"))
    aliases = {
        alias.partition("*")[0]: paths for table in tables if isinstance(table, dict) for alias, paths in table.items()
    }
    return aliases | {str(document.get("name", "")): [document.get(field) for field in ("exports", "module", "main")]}


def _script_or_package_at(tree: ProjectFiles, path: str) -> list[str] | None:
    return _script_at(tree, path) or _entry(tree, path, ".") or _script_at(tree, join(path, "index"))


def _script_at(tree: ProjectFiles, path: str) -> list[str] | None:
    stem = re.sub(r"\.[cm]?jsx?$", "", path)  # TypeScript's files are imported by the names of their output
    return _first_file(tree, (path, *(stem + ending for ending in _SCRIPT_ENDINGS)))


def _by_config(tree: ProjectFiles, importer: str, module: str) -> Iterator[str]:
    base, aliases = _config_for(tree, importer)
    yield from map(join, _mapped(aliases, module))
    if base is not None:
        yield join(base, module)


def _config_for(tree: ProjectFiles, importer: str) -> tuple[str | None, Json]:
    """Return the nearest `baseUrl` and `paths`, both from the root."""
    return tree.derive(_first_config, *folders_above(importer))


def _first_config(tree: ProjectFiles, *folders: str) -> tuple[str | None, Json]:
    for path in (join(folder, name) for folder in folders for name in _CONFIGS):
        options = _options(tree, path, _LONGEST_EXTENDS)
        base = join(*options["baseUrl"]) if "baseUrl" in options else None
        folder, aliases = options.get("paths", ("", {}))
        if base is not None or aliases:
            start = folder if base is None else base
            return base, {alias: [join(start, path) for path in _leaves(paths)] for alias, paths in aliases.items()}
    return None, {}


def _options(tree: ProjectFiles, path: str, depth: int) -> Json:
    """Return each option with the folder of the file that set it."""
    config, folder = _json(tree, path), posixpath.dirname(path)
    options: Json = {}
    for parent in _leaves(config.get("extends")) if depth else ():
        options |= _options(tree, join(folder, parent.removesuffix(".json") + ".json"), depth - 1)
    own = config.get("compilerOptions")
    for name, kind in (("baseUrl", str), ("paths", dict)):
        if isinstance(own, dict) and isinstance(own.get(name), kind):
            options[name] = (folder, own[name])
    return options


def _by_own_manifest(tree: ProjectFiles, importer: str, module: str) -> Iterator[str]:
    for folder in folders_above(importer) if module.startswith("#") else ():
        mapping = _json(tree, join(folder, "package.json")).get("imports")
        yield from (join(folder, path) for path in _mapped(mapping if isinstance(mapping, dict) else {}, module))


def _in_workspace(tree: ProjectFiles, importer: str, module: str) -> list[str] | None:
    names = module.split("/")
    length = 2 if module.startswith("@") else 1
    folders = tree.derive(_packages).get("/".join(names[:length]), [])
    around = [folder for folder in folders if folder and importer.startswith(f"{folder}/")]
    if len(folders := around or [folder for folder in folders if _may_reach(importer, folder)]) != 1:
        return None
    rest = "/".join(names[length:])
    return _entry(tree, folders[0], f"./{rest}" if rest else ".") or _source_of(tree, folders[0], rest or "index")


def _may_reach(importer: str, package: str) -> bool:
    """Return whether a file can import a package. One consumer's packages are not another's."""
    return not package.startswith("../") or package.split("/")[:2] == importer.split("/")[:2]


def _packages(tree: ProjectFiles) -> dict[str, list[str]]:
    folders: dict[str, list[str]] = {}
    for path in _files_named(tree, "package.json"):
        if isinstance(name := _json(tree, path).get("name"), str):
            folders.setdefault(name, []).append(posixpath.dirname(path))
    return folders


def _entry(tree: ProjectFiles, folder: str, subpath: str) -> list[str] | None:
    manifest = _json(tree, join(folder, "package.json"))
    exports = manifest.get("exports")
    by_subpath = exports if isinstance(exports, dict) and any(key[:1] == "." for key in exports) else {".": exports}
    targets = list(_mapped(by_subpath, subpath))
    if subpath == ".":
        targets += _leaves([manifest.get(field) for field in ("source", "module", "main", "types")])
    return next(filter(None, (_source_of(tree, folder, target) for target in targets)), None)


def _source_of(tree: ProjectFiles, folder: str, built: str) -> list[str] | None:
    """Return the source of a built file that a manifest names, which is absent or out of date itself."""
    stem = re.sub(r"\.d\.[cm]?ts$", "", built)
    written = (join(folder, "src", re.sub(_BUILT, "", stem)), join(folder, stem))
    return next(
        filter(None, (_script_at(tree, path) or _script_at(tree, join(path, "index")) for path in written)), None
    )


def _mapped(mapping: Json, name: str) -> Iterator[str]:
    """Yield what a table of patterns with one `*` makes of a name, the longest pattern first."""
    yield from _leaves(mapping.get(name))
    for pattern in sorted(mapping, key=lambda pattern: -pattern.find("*")):
        prefix, star, suffix = pattern.partition("*")
        if star and name.startswith(prefix) and name.endswith(suffix):
            matched = name[len(prefix) : len(name) - len(suffix)]
            yield from (target.replace("*", matched) for target in _leaves(mapping[pattern]))


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _leaves(inner)


def _json(tree: ProjectFiles, path: str) -> Json:
    return tree.derive(_read_json, path)


def _read_json(tree: ProjectFiles, path: str) -> Json:
    return _parse_json(tree.text(path) or "") if tree.exists(path) else {}


def _parse_json(text: str) -> Json:
    """Parse JSON with comments and trailing commas. A file that its own tools could not read maps nothing."""
    for respell in (str, as_strict_json):
        with suppress(ValueError):
            document = json.loads(respell(text))
            return document if isinstance(document, dict) else {}
    return {}


# Go: the packages of every module in the tree. `.` is the importer's own.


def _locate_go(tree: ProjectFiles, importer: str, module: str) -> list[str] | None:
    if module == ".":
        return [path for path in _files_in(tree, posixpath.dirname(importer)) or () if path.endswith(".go")]
    for name, folder in tree.derive(_go_modules):
        if f"{module}/".startswith(f"{name}/") and (package := _files_in(tree, join(folder, module[len(name) + 1 :]))):
            return [path for path in package if path.endswith(".go") and not path.endswith("_test.go")]
    return None


def _go_modules(tree: ProjectFiles) -> list[tuple[str, str]]:
    """Return each module's name and directory, the longest name first, since a module may lie inside another."""
    declared = ((re.search(_MODULE_LINE, tree.text(path) or ""), path) for path in _files_named(tree, "go.mod"))
    return sorted(((name[1], posixpath.dirname(path)) for name, path in declared if name), reverse=True)


# Rust: `crate`, `self` and `super`, child modules, and the other crates of a workspace.


def _rust_modules(imported: Import, language: Language) -> list[str]:
    """Return the modules that an import may mean. Its last names may be items."""
    names = [*imported.module.split("::"), *filter(None, [imported.name.strip("*")])]
    return ["::".join(names[:count]) for count in range(len(names), 0, -1)]


def _locate_rust(tree: ProjectFiles, importer: str, module: str) -> list[str] | None:
    first, *rest = module.split("::")
    if first == "self" and not rest:
        return [importer]
    below = [".." if name == "super" else name for name in rest]
    stems = (join(start, *below) for start in _module_directories(tree, importer, first))
    return _first_file(
        tree, (path for stem in stems for path in (f"{stem}.rs", *(join(stem, name) for name in _HEADS)))
    )


def _module_directories(tree: ProjectFiles, importer: str, name: str) -> Iterator[str]:
    """Yield the directories that may hold the children of the module with this name."""
    folder, file = posixpath.split(importer)
    own = folder if file in _HEADS or posixpath.basename(folder) in _OWN_CRATES else importer.removesuffix(".rs")
    if name in ("self", "super"):
        yield own if name == "self" else posixpath.dirname(own)
    elif name == "crate":
        yield _crate_of(tree, importer)
    else:
        yield join(own, name)
        if library := tree.derive(_libraries).get(name):
            yield library


def _crate_of(tree: ProjectFiles, path: str) -> str:
    for folder in folders_above(path):
        if _first_file(tree, (join(folder, "lib.rs"), join(folder, "main.rs"))):
            return folder
        if tree.exists(join(folder, "Cargo.toml")):
            return join(folder, "src") if path.startswith(join(folder, "src")) else posixpath.dirname(path)
    return "src"


def _libraries(tree: ProjectFiles) -> dict[str, str]:
    found = {}
    for manifest in _files_named(tree, "Cargo.toml"):
        names = re.findall(r'(?ms)^\[(?:package|lib)\](?:(?!^\[).)*?^name\s*=\s*"([^"]+)"', tree.text(manifest) or "")
        if names:
            found[names[-1].replace("-", "_")] = join(posixpath.dirname(manifest), "src")
    return found


def _as_written(imported: Import, language: Language) -> list[str]:
    return [imported.module]


RESOLVERS = {
    "paths": ImportResolver(_path_modules, _locate_by_path),
    "python": ImportResolver(_python_modules, _locate_python),
    "javascript": ImportResolver(_as_written, _locate_javascript),
    "go": ImportResolver(_as_written, _locate_go),
    "rust": ImportResolver(_rust_modules, _locate_rust),
}
