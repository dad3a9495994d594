"""JavaScript suites: each package's own test script, started by its package manager, and never watching."""

import os
import posixpath
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping

from interlock.codebase.tree import Tree
from interlock.install.discovery.projects import (
    FoundSuite,
    by_project,
    database_caution,
    folders_with,
    is_inside,
    is_own_project,
    manifest,
    upwards,
)
from interlock.model.paths import join

_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "package-lock.json": "npm",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_EXEC = {"npm": "npx --no-install", "pnpm": "pnpm exec", "yarn": "yarn", "bun": "bun run"}
_SCRIPTS = (
    *("test", "test:run", "test:unit", "test-unit", "unit", "test:ci", "test-ci", "tests"),
    *("test:vitest", "test:jest", "vitest", "jest"),
)
_OTHER_TEST_SCRIPT = r"test[:-](?!\S*(e2e|int|browser|bench|live|update|snap|debug))\S+ (vitest|jest|mocha)\b"
_RUNNERS = {"vitest": "vitest run", "jest": "jest", "mocha": "mocha"}
_DRIVERS = ("pg", "postgres", "mysql", "mysql2", "mongodb", "mongoose", "@prisma/client")
_CALL = r"\b(?:npm|pnpm|yarn|bun(?= run)|run-[sp]|npm-run-all)((?: +[\w:.-]+)+)"
_NEEDS_MORE = r"\b(playwright|cypress|karma|wdio|testcafe|nightwatch|ng test|docker|start-server-and-test)\b|--browser"
_DELEGATES = (
    r"\b(turbo|nx|lerna|cd) "
    r"|\b(npm|pnpm|yarn|bun)\b[^&|;\n]* (-r|-ws?|-F|-C|(--)?workspaces?|--(recursive|filter|prefix|cwd))\b"
)
_WATCH_FLAG = r" (--watch(All)?(=true)?|--ui)(?!\S)"
_WATCHES = rf"{_WATCH_FLAG}|\b(vitest (watch|dev)|nodemon)\b|\b(vitest|mocha)\b[^&|;]* -w(?!\S)"
_BARE_VITEST = r"(?<![\w.:/-])vitest(?![\w.:-])(?![^&|;]*( run\b|--run\b|--no-watch|--watch=false))"
_WATCHES_OUTSIDE_CI = rf"{_BARE_VITEST}|\b(react-scripts|craco|react-app-rewired) test\b"


def suites(tree: Tree, root: str) -> Iterator[FoundSuite]:
    packages = folders_with(tree, "package.json")
    tests = [path for path in tree.paths() if re.search(r"\.[cm]?[jt]sx?$", path) and tree.is_test(path)]
    owned, found = by_project(tests, packages), []
    covering: list[str] = []
    for folder in sorted(filter(is_own_project, packages)):
        is_covered = any(is_inside(folder, each) for each in covering)
        if is_covered or not any(is_inside(path, folder) for path in tests):
            continue
        if start := _start(tree, root, folder, has_tests=folder in owned):
            command, script = start
            delegates = re.search(_DELEGATES, script) is not None
            if not delegates and (folder not in owned or _lists_projects(tree, folder)):
                covering.append(folder)
            found.append((FoundSuite(folder, "node", command, _caution(tree, folder)), delegates))
    for suite, delegates in found:
        has_parts = any(each != suite and is_inside(each.folder, suite.folder) for each, _ in found)
        if not delegates or (not has_parts and _is_only_way(tree, suite.folder, packages)):
            yield suite


def _is_only_way(tree: Tree, folder: str, packages: set[str]) -> bool:
    """Return whether a script that delegates is needed: no package below it has a test script, as under Nx."""
    below = (each for each in packages if each != folder and is_inside(each, folder) and is_own_project(each))
    return not any(manifest(tree, each, "package.json", "scripts").keys() & _SCRIPTS for each in below)


def _start(tree: Tree, root: str, folder: str, *, has_tests: bool) -> tuple[str, str] | None:
    """Return the command that runs a package's tests once, and the script behind it."""
    scripts, manager = manifest(tree, folder, "package.json", "scripts"), _manager(tree, folder)
    names = [name for name in _SCRIPTS if name in scripts]
    names += [name for name in scripts if re.match(_OTHER_TEST_SCRIPT, f"{name} {scripts[name]}") and not names]
    texts = {name: _expanded(name, scripts) for name in names}
    texts = {name: text for name, text in texts.items() if not re.fullmatch(r"\s*(echo .*|exit \d|true|)", text)}
    usable = {name: text for name, text in texts.items() if not re.search(_NEEDS_MORE, text)}
    if not shutil.which(manager) and _npm_can_stand_in(manager, root, folder, usable.values()):
        manager = "npm"
    for name, text in sorted(usable.items(), key=lambda script: re.search(_DELEGATES, script[1]) is not None):
        if not re.search(_WATCHES, text):
            return _run_once(manager, name, text), text
    for text in usable.values():
        once = re.sub(rf"{_WATCH_FLAG}| (-w|watch|dev)(?!\S)", "", text)
        if re.fullmatch(r"(vitest|jest|mocha)\b[^&|;\n]*", once):
            return f"{_EXEC[manager]} {once}{' --run' if re.search(_BARE_VITEST, once) else ''}", once
    runner = next((_RUNNERS[name] for name in _RUNNERS if name in _dependencies(tree, folder)), None)
    if runner and has_tests and not any(runner.split()[0] in text for text in texts.values()):
        return f"{_EXEC[manager]} {runner}", runner
    return None


def _run_once(manager: str, name: str, text: str) -> str:
    command = f"{manager} test" if name == "test" and manager != "bun" else f"{manager} run {name}"
    if re.fullmatch(rf"[^\n&|;]*{_BARE_VITEST}[^\n&|;]*", text):
        return f"{command}{' --' if manager == 'npm' else ''} --run"
    return f"CI=true {command}" if re.search(_WATCHES_OUTSIDE_CI, text) else command


def _expanded(name: str, scripts: Mapping[str, object]) -> str:
    """Return a script and those that it calls, one a line."""
    names = [name]
    for each in names:
        called = (word for words in re.findall(_CALL, str(scripts[each])) for word in words.split())
        names += [word for word in dict.fromkeys(called) if word in scripts and word not in names]
    return "\n".join(str(scripts[each]) for each in names)


def _manager(tree: Tree, folder: str) -> str:
    for above in upwards(folder):
        declared = str(manifest(tree, above, "package.json").get("packageManager")).partition("@")[0]
        locked = (manager for lock, manager in _LOCKS.items() if tree.exists(join(above, lock)))
        if manager := declared if declared in _EXEC else next(locked, None):
            return manager
    return "npm"


def _npm_can_stand_in(manager: str, root: str, folder: str, scripts: Iterable[str]) -> bool:
    """Return whether the packages are installed where npm looks, and no test script needs the project's manager."""
    is_installed = any(os.path.isdir(os.path.join(root, above, "node_modules/.bin")) for above in upwards(folder))
    return is_installed and not any(re.search(rf"\b{manager}|{_DELEGATES}", script) for script in scripts)


def _lists_projects(tree: Tree, folder: str) -> bool:
    """Return whether the runner's settings in a directory include the packages below it."""
    pattern = rf"{re.escape(join(folder, 'x')[:-1])}(vitest|vite|jest)\.(config|workspace)\.\w+"
    settings = [path for path in tree.paths() if re.fullmatch(pattern, path)]
    has_list = any("workspace" in posixpath.basename(path) for path in settings)
    return has_list or any(re.search(r"\bprojects\s*:", tree.text(path) or "") for path in settings)


def _dependencies(tree: Tree, folder: str) -> set[str]:
    return {name for key in ("dependencies", "devDependencies") for name in manifest(tree, folder, "package.json", key)}


def _caution(tree: Tree, folder: str) -> str:
    return database_caution(
        tree, folder, next((name for name in _DRIVERS if name in _dependencies(tree, folder)), None)
    )
