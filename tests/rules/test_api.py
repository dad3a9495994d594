"""The api rules where a case file cannot go: exact findings, real checkouts, consumers and cost."""

import tomllib
from pathlib import Path

import pytest

from interlock.codebase.change import Change
from interlock.codebase.tree import Tree
from interlock.engine.policies import policy_of
from interlock.gates.check import check
from interlock.languages.source_file import SourceFile
from interlock.model.snapshot import Overlay
from interlock.symbols.prefilter import may_break_uses
from interlock.symbols.python_declarations import keeps_declarations
from tests.judging import comparison_of, findings_of, judge, verdict_on
from tests.support import Project

CASES = [
    case
    for file in sorted((Path(__file__).parents[1] / "cases").glob("api*.toml"))
    for case in tomllib.loads(file.read_text("utf-8"))["case"]
    if "at" in case and "known_miss" not in case
]
EVENTS = "def emit(topic):\n    return topic\n"
CALLER = "from shop.events import emit\n\nemit('x')\n"
SHOP = {"src/shop/__init__.py": "", "src/shop/events.py": EVENTS}
RENAMED = {"src/shop/events.py": EVENTS.replace("emit", "publish")}


def places(verdict):
    return [f"{finding.path}:{finding.line}" for finding in findings_of(verdict, "api")]


def neighbour(project, name, files):
    Project.create(project.root.parent / name, project.environment).commit(files)


def with_consumer(project, path, extra=""):
    project.commit(SHOP | {"interlock.toml": f'[[consumer]]\npath = "{path}"\n{extra}'})
    project.write(RENAMED)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_nothing_else_is_named(case):
    after = dict.fromkeys(case.get("deleted", [])) | case.get("after", {})
    assert sorted(places(verdict_on(case["before"], after))) == sorted(case["at"])


def test_a_21_file_rename_names_the_one_caller_left(project):
    project.commit(SHOP | {f"src/shop/user_{n}.py": CALLER for n in range(20)})
    project.write(RENAMED | {f"src/shop/user_{n}.py": CALLER.replace("emit", "publish") for n in range(19)})
    [finding] = project.check()["findings"]
    assert (finding["rule"], finding["path"], finding["line"]) == ("api/stale-import", "src/shop/user_19.py", 1)
    assert finding["message"] == "src/shop/events.py no longer has `emit`; it seems to be `publish` now."


def test_the_index_and_revisions_are_searched_as_they_are(project):
    base = project.commit(SHOP | {"main.py": CALLER})
    project.write(RENAMED)
    project.git("add", "-A")
    project.write({"main.py": CALLER.replace("emit", "publish")})
    assert places(check(project.root)) == []
    assert places(check(project.root, staged=True)) == ["main.py:1"]
    project.git("commit", "-qm", "half")
    assert places(check(project.root, base=base, head="HEAD")) == ["main.py:1"]


def test_one_of_twenty_consumers_is_named(project):
    with_consumer(project, "../apps/*")
    for number in range(19):
        Project(project.root.parent / f"apps/{number}", {}).write({"main.py": CALLER.replace("emit", "publish")})
    neighbour(project, "apps/crm", {"crm/main.py": CALLER})
    [finding] = check(project.root).findings
    assert (finding.path, finding.line, finding.excerpt) == ("../apps/crm/crm/main.py", 1, CALLER.split("\n")[0])


def test_a_consumers_own_package_comes_first(project):
    with_consumer(project, "../*")
    neighbour(project, "fork", {"shop/__init__.py": "", "shop/events.py": EVENTS, "main.py": CALLER})
    assert places(check(project.root)) == []


def test_a_consumer_imports_by_package_name_or_by_path(project):
    manifest = '{"name": "@acme/money", "main": "dist/index.js"}'
    source = "export function format(cents: number) {}\n"
    project.commit(
        {"interlock.toml": '[[consumer]]\npath = "../web"\n', "package.json": manifest, "src/index.ts": source}
    )
    caller = 'import { format } from "%s";\nformat(1);\n'
    neighbour(project, "web", {"a.ts": caller % "@acme/money", "b.ts": caller % "../project/src/index.js"})
    project.write({"src/index.ts": source.replace("number", "number, unit: string")})
    assert places(check(project.root)) == ["../web/a.ts:2", "../web/b.ts:2"]
    project.write({"src/index.ts": None})
    assert places(check(project.root)) == ["../web/a.ts:1", "../web/b.ts:1"]


def test_a_linked_worktree_has_the_main_ones_neighbours(project):
    with_consumer(project, "../crm")
    neighbour(project, "crm", {"main.py": CALLER})
    linked = Project(project.root.parent / "elsewhere/work", project.environment)
    project.git("worktree", "add", "-q", linked.root)
    linked.write(RENAMED)
    assert places(check(linked.root)) == ["../../crm/main.py:1"]


@pytest.mark.parametrize("path", ["../crm", "../apps/*"])
def test_a_missing_consumer_is_could_not_check(project, path):
    with_consumer(project, path)
    verdict = check(project.root)
    assert (verdict.outcome, [error.path for error in verdict.errors]) == ("error", [path])


def test_a_missing_optional_consumer_is_listed(project):
    with_consumer(project, "../crm", "optional = true\n")
    verdict = check(project.root)
    assert (verdict.outcome, [skipped.path for skipped in verdict.skipped]) == ("pass", ["../crm"])


def test_a_consumer_that_git_cannot_read_is_could_not_check(project):
    with_consumer(project, "../crm")
    neighbour(project, "crm", {"main.py": CALLER})
    (project.root.parent / "crm/.git/index").write_text("not an index")
    assert check(project.root).outcome == "error"


def test_a_caller_too_large_to_parse_is_listed():
    verdict = verdict_on(SHOP | {"huge.py": CALLER + "x = 1;" * 40_000}, RENAMED)
    assert [skipped.path for skipped in verdict.skipped] == ["huge.py"]


def test_a_refactor_in_progress_only_warns():
    verdict = verdict_on(SHOP | {"main.py": CALLER}, RENAMED, in_progress=True)
    assert [finding.level for finding in findings_of(verdict, "api")] == ["warn"]


class Unsearchable(Overlay):
    def grep(self, words, patterns=()):
        raise AssertionError(f"searched for {words}")


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", EVENTS, EVENTS.replace("return topic", "return [topic]")),
        ("a.py", EVENTS, EVENTS + "\n\ndef other() -> None:\n    print()\n"),
        ("a.py", EVENTS, EVENTS.replace("(topic)", "(topic: str) -> str")),
        ("a.py", "LIMIT = 1\n", "LIMIT = 2\n"),
        ("a.py", "class A:\n    def f(self): ...\n", "class A:\n    def f(self): ...\n    def g(self) -> None: ...\n"),
        ("a.ts", "export function f(\n  a,\n) {\n  return 1;\n}\n", "export function f(a) {\n  return 2;\n}\n"),
    ],
)
def test_an_edit_that_breaks_no_interface_searches_nothing(path, before, after):
    comparison = comparison_of({path: before}, {path: after})
    comparison = comparison._replace(new=Unsearchable(comparison.new, {}))
    assert findings_of(judge(comparison, policy_of(comparison.old)), "api") == []


@pytest.mark.parametrize(
    ("path", "before", "after", "may_break"),
    [
        ("a.py", "def f(a):", "def f(a, b: int = 0, c=None):", False),
        ("a.py", "def f():", "def f(\n    b=0,\n):", False),
        ("a.py", "def f(a) -> int:", "def f(a, *, b=0) -> int:", False),
        ("a.ts", "export function f(a) {", "export function f(a, b = 1) {", False),
        ("a.py", "def f(a):", "def f(a, b):", True),
        ("a.py", "def f(a):", "def f(a, *, b, c=0):", True),
        ("a.py", "def f(a=0):", "def f(b=0, a=0):", True),
        ("a.py", "def f(a, b=0):", "def f(a):", True),
        ("a.py", "def f(a):", "async def f(a, b=0):", True),
        ("a.py", "class A:\n  def f(self):", "class A:\n  def f(self, b=0):", True),
    ],
)
def test_the_prefilter_passes_only_headers_that_take_every_old_call(path, before, after, may_break):
    old, new = (Tree(Overlay(None, {path: f"{header}\n    work()\n".encode()})) for header in (before, after))
    assert may_break_uses(Change(old, new, [path], [path])) is may_break


IN_A_BODY = "class A:\n    def f(self):\n        {}\n\n    def g(self):\n        pass\n"
HIDDEN_BY_A_STRING = 'X = """\ndef f():\n """\nclass A:\n    x = """\n def f(): (\n    """\n    def {}(self): ...\n'


@pytest.mark.parametrize(
    ("before", "after", "is_kept"),
    [
        (IN_A_BODY.format("x = 1"), IN_A_BODY.format("x = self.h(\n2)  # it's ("), True),
        (IN_A_BODY.format("x = 1"), IN_A_BODY.format('x = """\ndef h(): (\n"""'), True),
        (IN_A_BODY.format("self.x = 1"), IN_A_BODY.format("pass"), False),
        (IN_A_BODY.format("a, self.x = b"), IN_A_BODY.format("pass"), False),
        (IN_A_BODY.format("self.x = (\none)"), IN_A_BODY.format("self.x = (\nother)"), False),
        (IN_A_BODY.format("global x"), IN_A_BODY.format("pass"), False),
        (IN_A_BODY.format("setattr(self, x, 1)"), IN_A_BODY.format("pass"), False),
        (IN_A_BODY.format("pass"), IN_A_BODY.format("x = '''it's"), False),
        (HIDDEN_BY_A_STRING.format("one"), HIDDEN_BY_A_STRING.format("other"), False),
    ],
)
def test_python_is_left_unparsed_only_if_its_declarations_are_the_same(before, after, is_kept):
    assert keeps_declarations(SourceFile("a.py", before.encode()), SourceFile("a.py", after.encode())) is is_kept


def test_a_missing_consumer_is_reported_before_it_matters(project):
    with_consumer(project, "../crm")
    project.write({"src/shop/events.py": EVENTS.replace("return topic", "return [topic]")})
    assert check(project.root).outcome == "error"


def test_an_edit_inside_a_body_says_nothing_of_a_consumer_that_is_there(project):
    with_consumer(project, "../crm")
    neighbour(project, "crm", {"main.py": CALLER})
    project.write({"src/shop/events.py": EVENTS.replace("return topic", "return [topic]")})
    verdict = check(project.root)
    assert (verdict.outcome, verdict.findings, verdict.skipped) == ("pass", (), ())


def test_a_rename_of_many_names_finds_the_one_left():
    definitions = "".join(f"def step_{number}(): ...\n" for number in range(150))
    before = {"steps.py": definitions, "main.py": "from steps import step_77\n", "other.py": "step = 1\n"}
    assert places(verdict_on(before, {"steps.py": definitions.replace("step_", "stage_")})) == ["main.py:1"]


def test_a_common_member_name_is_followed_where_its_class_is_named():
    store = "class Store:\n    def get(self): ...\n"
    noise = {f"noise_{number}.py": "{}.get(1)\n" for number in range(70)}
    before = noise | {"store.py": store, "main.py": "from store import Store\nStore().get()\n"}
    assert places(verdict_on(before, {"store.py": store.replace("self", "self, key")})) == ["main.py:2"]


LISTED = '__all__ = ["cart", "total"]\n'
EAGER = {
    "shop/__init__.py": f"from . import cart\nfrom .cart import total\n{LISTED}",
    "shop/cart.py": "def total(): ...\n",
    "main.py": "from shop import cart, total\n",
}
SERVES = "def __getattr__(name):\n    if name in {}:\n        return load(name)\n    raise AttributeError(name)\n"


@pytest.mark.parametrize(
    "package",
    [
        "from .cart import total\n",
        "from .cart import total\nVERSION = cart.total\n",
        "def __getattr__(name):\n    return load(name)\n",
        SERVES.format("__all__"),
        SERVES.format("('total',)"),
        "TOTAL = 'total'\n" + SERVES.format("(TOTAL,)"),
        "LAZY = []\nLAZY += find()\n" + SERVES.format("LAZY"),
        "import lazy_loader\n__getattr__, __dir__, _ = lazy_loader.attach(__name__, ['cart'], {'cart': ['total']})\n",
        "from lib import lazily\n__getattr__ = lazily({'total': '.cart'})\n",
        "from lib import __getattr__\n",
        "import apipkg\napipkg.initpkg(__name__, {'total': '.cart:total'})\n",
        "from lib import install\ninstall(globals(), total='.cart')\n",
        "import sys, lib\nsys.modules[__name__] = lib.Lazy()\n",
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from .cart import total\n",
    ],
)
def test_all_may_list_submodules_and_lazy_names(package):
    assert places(verdict_on(EAGER, {"shop/__init__.py": LISTED + package})) == []


@pytest.mark.parametrize(
    "after",
    [
        {"shop/__init__.py": LISTED},
        {"shop/__init__.py": LISTED + SERVES.format("('other',)")},
        {"shop/__init__.py": LISTED + "import logging\nlog = logging.getLogger(__name__)\n"},
        {"shop/__init__.py": LISTED + "def total(): ...\n", "shop/cart.py": None},
    ],
)
def test_a_stale_entry_in_all_is_named(after):
    assert "shop/__init__.py:1" in places(verdict_on(EAGER, after))


def test_a_deleted_submodule_that_only_all_names_is_named():
    before = {"shop/__init__.py": '__all__ = ["cart"]\n', "shop/cart.py": "def total(): ...\n"}
    assert places(verdict_on(before, {"shop/cart.py": None})) == ["shop/__init__.py:1"]


def test_a_common_member_is_followed_through_a_module_that_hands_out_the_instance():
    before = {f"other_{n}.py": "{}.get(1)\n" for n in range(70)} | {
        "store.py": "class Store:\n    def get(self): ...\n",
        "app.py": "from store import Store\ndb = Store()\n",
        "view.py": "from app import db\ndb.get()\n",
    }
    assert places(verdict_on(before, {"store.py": "class Store:\n    def fetch(self): ...\n"})) == ["view.py:2"]
