"""Python suites: pytest, Django and unittest, started in the project's own environment."""

import os
import posixpath
import re
import shlex
import shutil
from collections.abc import Iterator
from fnmatch import fnmatchcase

from interlock.codebase.tree import Tree
from interlock.install.discovery.projects import (
    FoundSuite,
    by_project,
    database_caution,
    folders_with,
    is_example_or_vendored,
    is_inside,
    is_own_project,
    manifest,
    upwards,
)
from interlock.model.paths import folders_above, join

_PACKAGES = ("pyproject.toml", "setup.py")
_SETTINGS = ("pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")
_MANIFESTS = (*_SETTINGS, "setup.py", "manage.py", "Pipfile", "requirements.txt")
_TEST_FILE = r"(.*/)?(test_[^/]*|[^/]*_test|tests)\.py"
_LAUNCHERS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"}
_VENVS = (".venv", "venv", "env")
_BROWSER_IMPORT = r"(?m)^(from|import) (playwright|selenium)\b"
_DRIVER = r"(?i)\b(psycopg2?|asyncpg|pg8000|mysqlclient|pymysql|aiomysql|asyncmy|pymongo|mongoengine|beanie)\b"


def suites(tree: Tree, root: str) -> Iterator[FoundSuite]:
    tests = [path for path in tree.grep(["def test"], ["*.py"]) if re.fullmatch(_TEST_FILE, path)]
    # Among the tests, settings are the suite's own, and only a package's manifest starts another project.
    projects = {"", *folders_with(tree, *_PACKAGES), *filter(is_own_project, folders_with(tree, *_MANIFESTS))}
    in_browser = {path for path in tests if re.search(_BROWSER_IMPORT, tree.text(path) or "")}
    covered: list[str] = []
    groups = by_project((path for path in tests if path not in in_browser), projects)
    for folder in sorted(filter(is_own_project, projects)):
        roots = _test_paths(tree, folder)
        named = [path for path in tests if _is_under_any(path, roots) and path not in in_browser]
        own = named or [path for path in groups.get(folder, []) if not is_example_or_vendored(posixpath.dirname(path))]
        own = [path for path in own if "e2e" not in path.split("/")] or own
        if not own or set(own) <= set(covered):
            continue
        covered += own
        collected = (path for path in tests if _is_under_any(path, roots or [folder]))
        yield _suite(tree, root, folder, own, sorted(set(collected) - set(own)))


def _suite(tree: Tree, root: str, folder: str, own: list[str], unwanted: list[str]) -> FoundSuite:
    declared = _declared(tree, folder)
    uses_pytest = "pytest" in declared or any(tree.exists(join(each, "conftest.py")) for each in folders_above(own[0]))
    is_django = tree.exists(join(folder, "manage.py")) and "django" in (tree.text(join(folder, "manage.py")) or "")
    launcher, python = _environment(tree, root, folder)
    if is_django and not re.search(r"pytest[-_]django|DJANGO_SETTINGS_MODULE", declared if uses_pytest else ""):
        return FoundSuite(folder, "python", f"{python} manage.py test --noinput")  # it makes a database of its own
    if not uses_pytest and all("TestCase" in (tree.text(path) or "") for path in own):
        command = f"{python} -m unittest{_discovery(tree, folder, own)}"
    else:
        ignored = [each for each in _cover(unwanted, own, folder) if not re.search(_ignoring(each), declared)]
        start = f"{launcher} pytest" if launcher else f"{python} -m pytest"
        command = " ".join([start, "-q", *(shlex.quote(f"--ignore={each}") for each in ignored)])
    driver = None if is_django else re.search(_DRIVER, declared)
    return FoundSuite(folder, "python", command, database_caution(tree, folder, driver[1] if driver else None))


def _declared(tree: Tree, folder: str) -> str:
    """Return the text of the project's manifests and lists of requirements, with the names of its settings files."""
    pattern = rf"{re.escape(join(folder, 'x')[:-1])}([^/]*requirements[^/]*|requirements/[^/]*)\.(txt|in)"
    lists = [path for path in tree.paths() if re.fullmatch(pattern, path)]
    paths = filter(tree.exists, [*(join(folder, name) for name in _MANIFESTS), *lists])
    return "\n".join(f"{posixpath.basename(path)}\n{tree.text(path)}" for path in paths)


def _test_paths(tree: Tree, folder: str) -> list[str]:
    """Return pytest's `testpaths`, from the repository's root."""
    for name in _SETTINGS:
        text = re.sub(r"#.*", "", tree.text(join(folder, name)) or "")
        if found := re.search(r"(?m)^testpaths\s*=[ \t]*(\[[^]]*\]|.*(?:\n[ \t]+\S.*)*)", text):
            return [join(folder, each) for each in re.findall(r"""[^\s"',\[\]]+""", found[1])]
    return []


def _is_under_any(path: str, roots: list[str]) -> bool:
    return any(is_inside(path, root) or fnmatchcase(path, f"{root}/*") for root in roots)


def _cover(unwanted: list[str], wanted: list[str], folder: str) -> list[str]:
    """Return the fewest paths, from the folder, that hold the unwanted files and no wanted one."""
    needed = {each for path in wanted for each in folders_above(path)}
    tops = {next(each for each in [*reversed(folders_above(path)), path] if each not in needed) for path in unwanted}
    relative = (posixpath.relpath(top, folder or ".") for top in tops)
    return sorted(each for each in relative if not posixpath.basename(each).startswith("."))  # pytest skips those


def _ignoring(path: str) -> str:
    return rf"(--ignore[= ]|norecursedirs.*){re.escape(path)}\b"


def _discovery(tree: Tree, folder: str, tests: list[str]) -> str:
    """Return unittest's arguments. By itself it looks only in packages."""
    top = posixpath.commonpath([posixpath.dirname(path) for path in tests])
    between = (each for each in upwards(top) if each != folder and is_inside(each, folder))
    if all(tree.exists(join(each, "__init__.py")) for each in between):
        return ""
    return f" discover -s {shlex.quote(posixpath.relpath(top, folder or '.'))}"


def _environment(tree: Tree, root: str, folder: str) -> tuple[str, str]:
    """Return the words that run a program in the project's environment, if a tool manages that, and its Python."""
    for above in upwards(folder):
        here = os.path.join(root, above)  # a library may have git ignore its lock
        tool = next((tool for lock, tool in _LAUNCHERS.items() if os.path.exists(os.path.join(here, lock))), None)
        venv = next((name for name in _VENVS if os.path.exists(os.path.join(here, name, "pyvenv.cfg"))), None)
        if tool and (shutil.which(tool) or not venv):
            launcher = f"{tool} run{_uv_selection(tree, folder) if tool == 'uv' else ''}"
            return launcher, f"{launcher} python"
        if venv:
            return "", shlex.quote(posixpath.relpath(join(above, venv, "bin/python"), folder or "."))
        if manifest(tree, above, "pyproject.toml", "tool", "poetry"):
            return "poetry run", "poetry run python"
    return "", "python" if shutil.which("python") else "python3"


def _uv_selection(tree: Tree, folder: str) -> str:
    """Return the option that makes uv install pytest, where it would not by default."""
    groups = manifest(tree, folder, "pyproject.toml", "dependency-groups")
    settings = manifest(tree, folder, "pyproject.toml", "tool", "uv")
    if "default-groups" in settings or re.search("pytest|include-group", f"{groups.get('dev')} {settings}"):
        return ""
    extras = manifest(tree, folder, "pyproject.toml", "project", "optional-dependencies")
    for option, lists in (("--group", groups), ("--extra", extras)):
        if name := next((name for name, packages in lists.items() if "pytest" in str(packages)), None):
            return f" {option} {shlex.quote(name)}"
    return ""
