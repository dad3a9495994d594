"""JavaScript and TypeScript: relative paths, `tsconfig.json` paths, and the packages of a workspace."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from interlock.codebase.resolve.folders import files_named, first_file
from interlock.codebase.tree import Tree
from interlock.languages.syntax.data import as_strict_json
from interlock.model.code import Import
from interlock.model.paths import folders_above, join

_ENDINGS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".json", ".vue")
_CONFIGS = ("tsconfig.json", "jsconfig.json", "tsconfig.app.json", "tsconfig.base.json")
_BUILT = r"^(?:\./)?(?:(?:dist|build|lib|out)/)?(?:(?:esm|cjs|es|types|src)/)?"
_LONGEST_EXTENDS = 8

Json = dict[str, Any]


def candidates(imported: Import) -> list[str]:
    return [imported.module]


def locate(tree: Tree, importer: str, module: str) -> list[str] | None:
    module = module.partition("?")[0]
    if module.startswith("."):
        return _at(tree, join(posixpath.dirname(importer), module))
    if module.startswith("node:"):
        return None
    written = (*_by_config(tree, importer, module), *_by_own_manifest(tree, importer, module))
    return next(filter(None, (_at(tree, path) for path in written)), None) or _in_workspace(tree, importer, module)


def names_for(tree: Tree, path: str) -> list[str]:
    """The packages and whole aliases by which a file may be imported with no word of its own path."""
    declared = (_json(tree, join(folder, "package.json")).get("name") for folder in folders_above(path))
    packages = [name for name in declared if name and isinstance(name, str)]
    _, aliases = _config_for(tree, path)
    whole = (alias for alias in aliases if alias and "*" not in alias)
    return packages[:1] + [alias for alias in whole if locate(tree, path, alias) == [path]]


def prefixes_remapped(old: str, new: str) -> list[str]:
    """How the imports start whose meaning differs between two versions of a `tsconfig.json` or `package.json`."""
    before, after = _prefixes(_parse(old)), _prefixes(_parse(new))
    return [prefix for prefix, target in before.items() if prefix and after.get(prefix) != target]


def _prefixes(document: Json) -> Json:
    options = document.get("compilerOptions")
    tables = (options.get("paths") if isinstance(options, dict) else None, document.get("imports"))
    aliases = {
        alias.partition("*")[0]: paths for table in tables if isinstance(table, dict) for alias, paths in table.items()
    }
    return aliases | {str(document.get("name", "")): [document.get(field) for field in ("exports", "module", "main")]}


def _at(tree: Tree, path: str) -> list[str] | None:
    return _file(tree, path) or _entry(tree, path, ".") or _file(tree, join(path, "index"))


def _file(tree: Tree, path: str) -> list[str] | None:
    stem = re.sub(r"\.[cm]?jsx?$", "", path)  # TypeScript's files are imported by the names of their output
    return first_file(tree, (path, *(stem + ending for ending in _ENDINGS)))


def _by_config(tree: Tree, importer: str, module: str) -> Iterator[str]:
    base, aliases = _config_for(tree, importer)
    yield from _mapped(aliases, module)
    if base is not None:
        yield join(base, module)


def _config_for(tree: Tree, importer: str) -> tuple[str | None, Json]:
    """The nearest `baseUrl` and `paths`, both from the root."""
    return tree.derive(_first_config, *folders_above(importer))


def _first_config(tree: Tree, *folders: str) -> tuple[str | None, Json]:
    for path in (join(folder, name) for folder in folders for name in _CONFIGS):
        options = _options(tree, path, _LONGEST_EXTENDS)
        base = join(*options["baseUrl"]) if "baseUrl" in options else None
        folder, aliases = options.get("paths", ("", {}))
        if base is not None or aliases:
            start = folder if base is None else base
            return base, {alias: [join(start, path) for path in _leaves(paths)] for alias, paths in aliases.items()}
    return None, {}


def _options(tree: Tree, path: str, depth: int) -> Json:
    """Each option with the folder of the file that set it."""
    config, folder = _json(tree, path), posixpath.dirname(path)
    options: Json = {}
    for parent in _leaves(config.get("extends")) if depth else ():
        options |= _options(tree, join(folder, parent.removesuffix(".json") + ".json"), depth - 1)
    own = config.get("compilerOptions")
    for name, kind in (("baseUrl", str), ("paths", dict)):
        if isinstance(own, dict) and isinstance(own.get(name), kind):
            options[name] = (folder, own[name])
    return options


def _by_own_manifest(tree: Tree, importer: str, module: str) -> Iterator[str]:
    for folder in folders_above(importer) if module.startswith("#") else ():
        mapping = _json(tree, join(folder, "package.json")).get("imports")
        yield from (join(folder, path) for path in _mapped(mapping if isinstance(mapping, dict) else {}, module))


def _in_workspace(tree: Tree, importer: str, module: str) -> list[str] | None:
    names = module.split("/")
    length = 2 if module.startswith("@") else 1
    folders = tree.derive(_packages).get("/".join(names[:length]), [])
    around = [folder for folder in folders if folder and importer.startswith(f"{folder}/")]
    if len(folders := around or [folder for folder in folders if _may_reach(importer, folder)]) != 1:
        return None
    rest = "/".join(names[length:])
    return _entry(tree, folders[0], f"./{rest}" if rest else ".") or _source_of(tree, folders[0], rest or "index")


def _may_reach(importer: str, package: str) -> bool:
    """One consumer's packages are not another's."""
    return not package.startswith("../") or package.split("/")[:2] == importer.split("/")[:2]


def _packages(tree: Tree) -> dict[str, list[str]]:
    folders: dict[str, list[str]] = {}
    for path in files_named(tree, "package.json"):
        if isinstance(name := _json(tree, path).get("name"), str):
            folders.setdefault(name, []).append(posixpath.dirname(path))
    return folders


def _entry(tree: Tree, folder: str, subpath: str) -> list[str] | None:
    manifest = _json(tree, join(folder, "package.json"))
    exports = manifest.get("exports")
    by_subpath = exports if isinstance(exports, dict) and any(key[:1] == "." for key in exports) else {".": exports}
    targets = list(_mapped(by_subpath, subpath))
    if subpath == ".":
        targets += _leaves([manifest.get(field) for field in ("source", "module", "main", "types")])
    return next(filter(None, (_source_of(tree, folder, target) for target in targets)), None)


def _source_of(tree: Tree, folder: str, built: str) -> list[str] | None:
    """A manifest often names built files, which are not in the repository or are out of date."""
    stem = re.sub(r"\.d\.[cm]?ts$", "", built)
    written = (join(folder, "src", re.sub(_BUILT, "", stem)), join(folder, stem))
    return next(filter(None, (_file(tree, path) or _file(tree, join(path, "index")) for path in written)), None)


def _mapped(mapping: Json, name: str) -> Iterator[str]:
    """What a table of patterns with one `*` makes of a name, the longest pattern first."""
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


def _json(tree: Tree, path: str) -> Json:
    return tree.derive(_read_json, path)


def _read_json(tree: Tree, path: str) -> Json:
    return _parse(tree.text(path) or "") if tree.exists(path) else {}


def _parse(text: str) -> Json:
    """With comments and trailing commas. A file that its own tools could not read maps nothing."""
    for respell in (str, as_strict_json):
        with suppress(ValueError):
            document = json.loads(respell(text))
            return document if isinstance(document, dict) else {}
    return {}
