"""Leaving out unchanged functions saves parsing, and changes no verdict."""

import pytest

from interlock.codebase.change import FileChange
from interlock.languages.narrowing import narrowed
from interlock.languages.source_file import MAX_COMMENT_LINES, SourceFile
from tests.pins import FOLDER, cases_in, verdict_of

CART = '''\
import os

class Cart:
    # The total.
    @cache
    def total(self,
  rate):
        """
def no_function(): (
# no comment
        """
        # A comment.
        return 1

    def pay(self):
        return 2
'''
NARROWED = "import os\n\nclass Cart:\n    # The total.\n    pass\n" + "\n" * 6 + "        # A comment.\n\n\n"
NARROWED += "    def pay(self):\n        return 3\n"


def pair(before, after, path="cart.py", encoding="utf-8"):
    return SourceFile(path, before.encode(encoding)), SourceFile(path, after.encode(encoding))


def test_an_unchanged_function_goes_and_every_line_keeps_its_number():
    assert narrowed(*pair(CART, CART.replace("return 2", "return 3")))[1].text == NARROWED


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("cart.py", CART, CART.replace("class Cart", "class Basket")),
        ("cart.py", CART, CART.replace("@cache", "@other").replace("return 2", "return 3")),
        ("cart.py", "def f(): ...\n", "def f(): ...\ndef f(): ...\n"),
        ("cart.py", CART, CART + "x = (\n"),
        ("cart.py", CART, CART + 'x = """\n'),
        ("cart.rb", "def f\nend\n", "def f\nend\nx = 1\n"),
    ],
)
def test_what_may_have_changed_stays(path, before, after):
    files = pair(before, after, path)
    assert narrowed(*files) == files


def test_a_file_is_not_narrowed_past_a_limit():
    text = "".join(f"def f{n}():\n    # note\n    pass\n" for n in range(MAX_COMMENT_LINES + 1))
    assert all(file.excess is None for file in narrowed(*pair(text, text + "x = 1\n")))


def test_a_declared_encoding_is_not_applied_twice():
    text = "# coding: latin-1\ndef f(): ...\nx = 'é'\n"
    assert "x = 'é'" in narrowed(*pair(text, text + "y = 1\n", encoding="latin-1"))[1].text


def test_every_case_has_the_same_verdict_without_it(monkeypatch):
    def is_narrowed(case):
        both = case.get("before", {}).keys() & case.get("after", {}).keys()
        files = (pair(case["before"][path], case["after"][path], path) for path in both)
        return any(narrowed(*each) != each for each in files)

    cases = [case for file in sorted(FOLDER.rglob("*.toml")) for case in cases_in(file) if is_narrowed(case)]
    verdicts = [verdict_of(case) for case in cases]
    monkeypatch.setattr(FileChange, "narrowed", lambda file: file)
    assert len(cases) > 100
    assert [case["id"] for case, verdict in zip(cases, verdicts, strict=True) if verdict_of(case) != verdict] == []
