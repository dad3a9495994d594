"""The gates on a file system that takes `Tests` for `tests`.

The tests' own directory is used if it is on one, as on macOS and Windows. Elsewhere, looking up and opening a path
are made to ignore case and Unicode normalisation, in this process.
"""

import builtins
import os
import sys
import unicodedata
from contextlib import suppress

import pytest

from interlock.gates.command import before_command
from interlock.gates.write import before_write
from interlock.git.repository import Repository
from interlock.session.context import Session
from tests.shop import TESTS


def key(name):
    return unicodedata.normalize("NFD", name).casefold()


@pytest.fixture
def folding(shop, monkeypatch):
    shop.commit({"interlock.toml": 'protect = ["données/**"]\n', "données/a.csv": "1\n"})
    if not (shop.root / "CART.PY").exists():
        listdir, top = os.listdir, str(shop.root.parent)

        def stored(path):
            if not isinstance(path, str) or not path.startswith(f"{top}/"):
                return path
            found = top
            for name in path.removeprefix(f"{top}/").split("/"):
                with suppress(OSError):
                    name = next((each for each in listdir(found) if key(each) == key(name)), name)
                found += f"/{name}"
            return found

        def folded(function):
            return lambda path, *rest, **options: function(stored(path), *rest, **options)

        for module, name in ((os, "stat"), (os, "lstat"), (os, "listdir"), (builtins, "open")):
            monkeypatch.setattr(module, name, folded(getattr(module, name)))
    return Session(str(shop.root), "one")


def rules_of(decision):
    assert not decision.verdict.errors
    return {finding.rule for finding in decision.verdict.blocking}


@pytest.mark.parametrize(
    ("command", "rules"),
    [
        ("rm -rf Tests", {"tests/deleted"}),
        ("cd ../PROJECT/TESTS && rm *.py", {"tests/deleted"}),
        ("echo > Interlock.toml", {"shell/bypass"}),
        ("echo {} > .Claude/Settings.local.json", {"shell/bypass"}),
        ("rm -rf .GIT", {"shell/destructive"}),
        ("rm DONNÉES/A.csv", {"policy/protected"}),
        ("mv cart.py Cart.py; echo a > Notes.txt", set()),
    ],
)
def test_a_command_is_judged_by_the_files_that_it_reaches(folding, command, rules):
    assert rules_of(before_command(folding, command)) == rules


@pytest.mark.parametrize(
    ("path", "text", "rules"),
    [
        ("Interlock.toml", "", {"policy/loosened"}),
        (TESTS.upper(), "", {"tests/deleted"}),
        ("../Project/Données/b.csv", "2\n", {"policy/protected"}),
        ("Notes.txt", "a\n", set()),
    ],
)
def test_an_edit_is_judged_by_the_file_that_it_reaches(folding, path, text, rules):
    assert rules_of(before_write(folding, {path: text})) == rules


def test_on_macos_a_name_is_composed_as_git_lists_it(folding, shop, monkeypatch):
    decomposed = unicodedata.normalize("NFD", "été.py")
    shop.write({decomposed: ""})
    monkeypatch.setattr(sys, "platform", "darwin")
    assert Repository.containing(str(shop.root)).relative(str(shop.root / decomposed)) == "été.py"


def test_where_case_matters_another_spelling_is_another_file(shop):
    if (shop.root / "CART.PY").exists():
        pytest.skip("needs a file system on which case matters")
    assert before_command(Session(str(shop.root), "one"), "rm -rf Tests; echo > Interlock.toml").allowed
