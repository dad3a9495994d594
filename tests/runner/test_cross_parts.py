"""Which tests a change affects, what counts as its test side, and how its source is cut into hunks."""

import pytest

from interlock.codebase.change import Change
from interlock.codebase.tree import Tree
from interlock.model.snapshot import Overlay
from interlock.runner.cross.hunks import Hunks
from interlock.runner.cross.selection import affected_files
from interlock.runner.cross.sides import NEW_SOURCE, Sides

A, B, C = "tests/test_a.py", "tests/test_b.py", "tests/deep/test_c.py"
TEST = "def test_one():\n    assert f(1) == 2\n"
MORE = "\n\ndef test_two():\n    assert f(2) == 3\n"
FIXTURE = "import pytest\n\n\n@pytest.fixture{}\ndef clock():\n    return 1\n"
SUITE = "import { f } from './f';\n\ndescribe('f', () => {\n  it('a', () => {\n    expect(f(1)).toBe(2);\n  });\n});\n"
NEW_SUITE = (
    "\ndescribe('g', () => {\n  beforeEach(() => reset());\n  it('b', () => {\n    expect(g()).toBe(1);\n  });\n});\n"
)
PROJECT = {
    "app.py": "def f(n):\n    return n + 1\n",
    "pyproject.toml": '[project]\nversion = "1.0"\ndependencies = ["rich>=13.0"]\n[tool.mypy]\npython = "3.11"\n',
    "uv.lock": 'name = "app"\nversion = "1.0"\n',
    A: f"from app import f\n\n\n{TEST}",
    B: f"from tests.builders import f\n\n\n{TEST}",
    C: f"ROWS = load('rows.json')\n\n\n{TEST}",
    "tests/builders.py": "from tests.base import f\n",
    "tests/base.py": "def f(n):\n    return 2\n",
    "tests/deep/rows.json": "[1, 2]",
    "web/f.test.js": SUITE,
    "lib/testUtils.ts": "export const n = 1;\n",
    "lib/g.test.ts": f"import {{ n }} from './testUtils';\n{SUITE}",
    "web/__snapshots__/f.test.js.snap": "old",
    "web/vitest.config.js": "export default { test: { setupFiles: ['./test/prepare.js'] } };\n",
    "web/test/prepare.js": "",
}


def sides_of(before, after):
    old = Overlay(None, {path: text.encode() for path, text in before.items()})
    new = Overlay(old, {path: text if text is None else text.encode() for path, text in after.items()})
    return Sides(Change(Tree(old), Tree(new), sorted(after), sorted(after)))


AFFECTED = {
    "source": ({"app.py": "def f(n):\n    return 2\n"}, []),
    "edited test": ({A: PROJECT[A].replace("2", "3")}, [A]),
    "deleted file": ({A: None}, [A]),
    "added test": ({A: PROJECT[A].replace("import f", "import f, g") + MORE}, []),
    "added helper": ({A: f"{PROJECT[A]}\n\ndef make():\n    return 1\n{MORE}"}, []),
    "added suite": ({"web/f.test.js": SUITE + NEW_SUITE}, []),
    "added file": ({"tests/test_d.py": TEST}, []),
    "added fixture": ({"tests/conftest.py": FIXTURE.format("")}, []),
    "shadowing import": ({A: PROJECT[A].replace("import f\n", "import f\nfrom fake import f\n")}, [A]),
    "shadowing helper": ({A: f"{PROJECT[A]}\n\ndef f(n):\n    return 2\n"}, [A]),
    "added statement": ({A: f"{PROJECT[A]}\n\napp.LIMIT = 3\n"}, [A]),
    "added mock": ({"web/f.test.js": f"{SUITE}vi.mock('./f', () => ({{ other() {{}} }}));\n"}, ["web/f.test.js"]),
    "autouse fixture": ({"tests/deep/conftest.py": FIXTURE.format("(autouse=True)")}, [C]),
    "helper of a helper": ({"tests/base.py": "def f(n):\n    return 3\n"}, [B]),
    "helper beside the source": ({"lib/testUtils.ts": "export const n = 2;\n"}, ["lib/g.test.ts"]),
    "data": ({"tests/deep/rows.json": "[1]"}, [C]),
    "snapshot": ({"web/__snapshots__/f.test.js.snap": "new"}, ["web/f.test.js"]),
    "set-up file": ({"web/test/prepare.js": "patch();\n"}, ["web/f.test.js", "web/test/prepare.js"]),
    "other settings": ({"pyproject.toml": PROJECT["pyproject.toml"].replace("1.0", "1.1")}, []),
}


@pytest.mark.parametrize(("after", "files"), AFFECTED.values(), ids=AFFECTED)
def test_affected_files(after, files):
    assert affected_files(sides_of(PROJECT, after)) == files


RUBY = {"api/spec/a_spec.rb": "", "api/.rspec": "--color\n", "web/spec/b_spec.rb": ""}


@pytest.mark.parametrize("path", ["api/.rspec", "api/spec/support/patch.rb", "api/spec/spec_helper.rb"])
def test_what_a_runner_loads_before_every_test_affects_its_whole_project(path):
    affected = affected_files(sides_of(RUBY, {path: "Cart.prepend(Patch)\n"}))
    assert affected == ["api/spec/a_spec.rb"]


def test_old_tests_run_under_their_old_settings():
    deselected = PROJECT["pyproject.toml"] + "[tool.pytest.ini_options]\naddopts = '--deselect tests/test_a.py'\n"
    sides = sides_of(PROJECT, {"pyproject.toml": deselected, "app.py": "new"})
    mixed = sides.mix(sides.change.old, NEW_SOURCE)
    assert (mixed.read("pyproject.toml").decode(), mixed.read("app.py")) == (PROJECT["pyproject.toml"], b"new")
    assert {A, B, C} <= set(affected_files(sides))


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("13.0", "14.0", True),
        ("3.11", "3.12", False),
        ('"1.0"', '"1.1"', False),
        ('["rich>=13.0"]', '["rich>=13.0", "httpx>=0.27"]', False),
    ],
)
def test_dependencies_change_when_a_version_goes(old, new, changed):
    sides = sides_of(PROJECT, {path: PROJECT[path].replace(old, new) for path in ("pyproject.toml", "uv.lock")})
    assert sides.old_source.has_other_dependencies(A) == changed


def test_inline_tests_are_swapped_apart_from_their_source():
    rust = "pub fn f() -> u8 {{ {} }}\n\n#[cfg(test)]\nmod tests {{\n"
    rust += "    #[test]\n    fn t() {{ assert!(super::f() == {}); }}\n}}\n"
    sides = sides_of({"src/lib.rs": rust.format(1, 1)}, {"src/lib.rs": rust.format(2, 2)})
    assert affected_files(sides) == ["src/lib.rs"]
    assert sides.mix(sides.change.old, NEW_SOURCE).read("src/lib.rs").decode().split() == rust.format(2, 1).split()
    assert (
        sides.mix(sides.change.new, sides.old_source).read("src/lib.rs").decode().split() == rust.format(1, 2).split()
    )


def reverts(before, after, words="f"):
    sides = sides_of(before | {A: PROJECT[A]}, after)
    hunks = Hunks(sides.old_source, sides.change.new)
    found = hunks.likeliest(sides.change.old.file(A), sides.change.old, frozenset(words.split()))
    return [{path: data.decode() for path, data in hunks.reverted(hunk).files.items()} for hunk in found]


def test_a_revert_keeps_an_added_definition_and_brings_back_an_import():
    before = "import re\n\n\ndef f(n):\n    return re.escape(n)\n"
    added = "\n\ndef g():\n    return 1\n"
    [first, *_] = reverts({"app.py": before}, {"app.py": f"def f(n):\n    return n\n{added}"})
    assert first["app.py"].split() == (before + added).split()


def test_hunks_in_what_the_test_names_come_first_and_comments_not_at_all():
    app = "def e():\n    return {}\n\n\n# {}\nX = 1\n\n\ndef f(n):\n    return {}\n"
    before = {"aaa.py": "Y = 1\n", "app.py": app.format(1, "a", 1)}
    assert reverts(before, {"aaa.py": "Y = 2\n", "app.py": app.format(2, "b", 2)}) == [
        {"app.py": app.format(2, "b", 1)},
        {"app.py": app.format(1, "b", 2)},
        {"aaa.py": "Y = 1\n"},
    ]


def test_a_revert_keeps_the_encoding_and_the_line_endings():
    old, new = (Overlay(None, {"app.py": b"# caf\xe9\r\nX = %d\r\n" % n, A: PROJECT[A].encode()}) for n in (1, 2))
    sides = Sides(Change(Tree(old), Tree(new), ["app.py"], ["app.py"]))
    hunks = Hunks(sides.old_source, sides.change.new)
    [hunk] = hunks.likeliest(sides.change.old.file(A), sides.change.old, frozenset())
    assert hunks.reverted(hunk).files == {"app.py": old.read("app.py")}
