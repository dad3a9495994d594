"""Python imports from the destination, however the project was installed."""

import os
import subprocess
import venv

import pytest

from interlock.runner.environment import redirect_imports

FINDER = """\
import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location

class Finder:
    def find_spec(self, name, path=None, target=None):
        if name == "shop":
            return {spec}

sys.meta_path.append(Finder())
"""


def by_path(packages, source):
    (packages / "shop.pth").write_text(f"{source}/src\n")


def by_finder(packages, source, spec="spec_from_file_location(name, '{}/__init__.py')"):
    (packages / "shop_finder.py").write_text(FINDER.format(spec=spec.format(source / "src/shop")))
    (packages / "shop.pth").write_text("import shop_finder\n")


def by_namespace_finder(packages, source):
    by_finder(packages, source, "(s := ModuleSpec(name, None), setattr(s, 'submodule_search_locations', ['{}']))[0]")


def by_link(packages, source):
    (packages / "shop").symlink_to(source / "src/shop")


def by_tree_of_links(packages, source):
    tree = source / "build/__editable__.shop-1.0"
    (tree / "shop").mkdir(parents=True)
    for file in (source / "src/shop").iterdir():
        (tree / "shop" / file.name).symlink_to(file)
    (packages / "shop.pth").write_text(f"{tree}\n")


def project(root, word):
    (root / "src/shop").mkdir(parents=True)
    (root / "src/shop/__init__.py").touch()
    (root / "src/shop/where.py").write_text(f"print({word!r})\n")
    (root / "bin").mkdir()
    (root / "bin/where").write_text(f"#!/bin/sh\necho {word}\n")
    (root / "bin/where").chmod(0o755)
    return root


def output(command, environment):
    done = subprocess.run(command, shell=True, env=environment, cwd="/", capture_output=True, text=True)
    return (done.stdout + done.stderr).strip()


@pytest.fixture
def source(tmp_path):
    venv.create(tmp_path / "main/.venv", symlinks=True)
    return project(tmp_path / "main", "source")


@pytest.mark.parametrize("install", [by_path, by_finder, by_namespace_finder, by_link, by_tree_of_links])
@pytest.mark.parametrize("python", ["python", "PYTHONPATH=. python", "python -I", "{}/.venv/bin/python"])
def test_an_editable_install_yields_the_destination(tmp_path, source, install, python):
    destination = project(source / "worktrees/one", "destination")
    install(next(source.glob(".venv/lib/*/site-packages")), source)
    plain = {"PATH": f"{source}/.venv/bin:{os.defpath}"}
    command = f"{python.format(source)} -c 'import shop.where'"
    assert output(command, plain) == "source"
    assert output(command, redirect_imports(plain, [source], destination, tmp_path / "scratch")) == "destination"


def test_entries_of_path_and_pythonpath_move_from_the_innermost_source(tmp_path, source):
    inner, destination = project(source / "worktrees/one", "inner"), project(tmp_path / "copy", "destination")
    plain = {"PATH": f"{inner}/bin:{source}/.venv/bin:{os.defpath}", "PYTHONPATH": f"{inner}/src"}
    redirected = redirect_imports(plain, [source, inner], destination, tmp_path / "scratch")
    assert output("where; python -c 'import shop.where'", redirected) == "destination\ndestination"


def test_a_module_that_the_destination_lacks_is_missing(tmp_path, source):
    (tmp_path / "copy").mkdir()
    by_finder(next(source.glob(".venv/lib/*/site-packages")), source)
    redirected = redirect_imports({"PATH": f"{source}/.venv/bin"}, [source], tmp_path / "copy", tmp_path / "scratch")
    assert "No module named 'shop'" in output("python -c 'import shop'", redirected)
