"""`symbol` and `callers`, on real checkouts."""

import json
import os
import shutil

import pytest

from interlock.lookup.callers import find_callers
from interlock.lookup.result import parse_query
from interlock.lookup.search import find_symbol

SHOP = {
    "shop/__init__.py": "from .cart import total as sum_up\n",
    "shop/cart.py": (
        "import os\nLIMIT = 3\n"
        "def total(prices): ...\n"
        "class Cart:\n    def __init__(self):\n        self.items = []\n    def pay(self): ...\n"
        "class Gift(Cart): ...\n"
        "class Card(Cart):\n    def pay(self): ...\n"
        "class Loan:\n    def pay(self): ...\n"
        "os.getcwd()  # ghost\n"
    ),
    "shop/till.py": (
        "from shop import sum_up\nfrom shop.cart import Cart, Gift, Loan\n"
        "def close(cart: Cart, other):\n    sum_up([])\n    cart.pay()\n    other.pay()\n    Loan().pay()\n    Gift()\n"
    ),
    "a_test/tests/test_cart.py": "def total(): ...\n",
}
IN_EACH_LANGUAGE = {
    "typescript": {
        "lib/cart.ts": "export class Cart {\n  total() {}\n}\nexport class Other { total() {} }\n",
        "use.ts": 'import * as c from "./lib/cart";\nnew c.Cart().total();\nnew c.Other().total();\nget().total();\n',
    },
    "go": {
        "go.mod": "module example.com/shop\n",
        "cart/type.go": "package cart\ntype Cart struct{}\ntype Big struct{ *Cart }\nfunc New() (*Big, error) {}\n",
        "cart/cart.go": "package cart\nfunc (c *Cart) total() {}\ntype Other struct{}\nfunc (o Other) total() {}\n",
        "use.go": 'package main; import "example.com/shop/cart"\nfunc a() { c, _ := cart.New(); c.total() }\n'
        "func b(o cart.Other) { o.total() }\nfunc c() { get().total() }\n",
    },
    "rust": {
        "Cargo.toml": '[package]\nname = "my-shop"\n',
        "src/lib.rs": "pub mod cart;\n",
        "src/cart.rs": "pub struct Cart; pub struct Other;\nimpl Cart { fn total(&self) {} fn new() -> Self {} }\n"
        "impl Other { fn total(&self) {} }\n",
        "tests/use.rs": "use my_shop::cart::{Cart, Other};\nfn a() { let c = Cart::new(); assert!(c.total()); }\n"
        "fn b(o: &Other) { o.total() }\nfn c() { get().total() }\n",
    },
    "java": {
        "src/shop/Cart.java": "package shop; class Cart { int total;\n  int total() { return total; } }\n",
        "src/shop/Other.java": "package shop; class Other { int total() { return 1; } }\n",
        "src/app/Use.java": "package app; import shop.*;\nclass Use { Cart cart; void a() { cart.total(); }\n"
        "void b(Other o) { o.total(); }\nvoid c() { get().total(); } }\n",
    },
}


@pytest.fixture
def shop(project):
    project.commit(SHOP)
    return str(project.root)


def lines(places):
    return [(place.path, place.line) for place in places]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("def as_sql", "as_sql"),
        ("  async def as_sql(self, compiler) -> str:", "as_sql"),
        ("`Aggregate.as_sql()`", "Aggregate.as_sql"),
        ("class Count(Aggregate)", "Count"),
        ("self.as_sql", "as_sql"),
        ("@app.route", "app.route"),
        ("@property def size", "size"),
        ("from shop.cart import total", "shop.cart.total"),
        ("shop/cart.py::Cart::pay", "Cart.pay"),
        ("shop.cart:total", "shop.cart.total"),
        ("export default async function* walk<T>(tree: T)", "walk"),
        ("export const total = (a) =>", "total"),
        ("import { total } from './cart'", "total"),
        ("Cart.prototype.pay", "Cart.pay"),
        ("func (c *Cart) Total(prices []int) int", "Cart.Total"),
        ("(*Cart).Total", "Cart.Total"),
        ("pub(crate) fn total<T: Into<u8>>(x: T)", "total"),
        ("crate::cart::Cart::new", "cart.Cart.new"),
        ("public static List<Item> total(int a)", "total"),
        ("Cart#total", "Cart.total"),
        ("type", "type"),
        ("größe", "größe"),
    ],
)
def test_the_name_is_found_in_what_agents_type(typed, meant):
    assert str(parse_query(typed)) == meant


def test_source_comes_before_tests_and_the_answer_says_what_was_searched(project, shop):
    answer = find_symbol(f"{shop}/shop", "total")
    assert lines(answer.definitions) == [("shop/cart.py", 3), ("a_test/tests/test_cart.py", 1)]
    assert lines(answer.references) == [("shop/__init__.py", 1)]
    assert (answer.status, answer.root, answer.commit) == ("found", shop, project.git("rev-parse", "HEAD"))


@pytest.mark.parametrize(
    ("typed", "name", "kind"),
    [
        ("LIMIT", "LIMIT", "variable"),
        ("Cart.items", "Cart.items", "field"),
        ("Gift.pay", "Cart.pay", "function"),
        ("shop.cart.total", "total", "function"),
        ("shop/cart.py:total", "total", "function"),
        ("shop.till", "till", "module"),
    ],
)
def test_each_kind_of_definition_is_found(shop, typed, name, kind):
    assert [(place.name, place.kind) for place in find_symbol(shop, typed).definitions] == [(name, kind)]


@pytest.mark.parametrize(
    ("typed", "near"),
    [("totl", ["total"]), ("Loan.total", ["total"]), ("ghost", []), ("def getcwd", []), ("limit", ["LIMIT"])],
)
def test_a_miss_offers_near_names(shop, typed, near):
    answer = find_symbol(shop, typed)
    assert (answer.status, list(answer.near)) == ("not_found", near)


def test_another_projects_name_is_found_in_use(shop):
    answer = find_symbol(shop, "os.getcwd")
    assert (answer.status, answer.definitions, lines(answer.references)) == ("found", (), [("shop/cart.py", 13)])


def test_the_checkout_is_read_as_it_is_now(project, shop):
    project.write({"shop/cart.py": SHOP["shop/cart.py"].replace("Loan", "Debt"), "new.py": "def fresh(): ...\n"})
    assert find_symbol(shop, "fresh").status == "found"
    gone = find_symbol(shop, "Loan")
    assert (gone.status, lines(gone.references)) == ("not_found", [("shop/till.py", 2), ("shop/till.py", 7)])


@pytest.mark.parametrize(
    ("path", "content", "status"),
    [
        ("wide.py", "def hidden(): ...\n".encode("utf-16"), "found"),
        ("native.c", "int hidden(void) {}\n", "unknown"),
        ("bundle.js", "function hidden(){};" + "x;" * 150_000, "unknown"),
        ("huge.py", "#" * 4_000_001 + "\ndef hidden(): ...\n", "error"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_a_file_that_is_hard_to_read_is_never_a_miss(project, shop, path, content, status):
    project.write({path: content})
    assert find_symbol(shop, "hidden").status == status


def test_a_repository_inside_this_one_is_searched(project, shop):
    inner = type(project).create(project.root / "vendor/lib", project.environment)
    inner.commit({"lib.py": "def hidden(): ...\n"})
    assert lines(find_symbol(shop, "hidden").definitions) == [("vendor/lib/lib.py", 1)]
    project.commit()
    assert lines(find_symbol(shop, "hidden").definitions) == [("vendor/lib/lib.py", 1)]
    shutil.rmtree(inner.root)
    inner.root.mkdir()
    assert "vendor/lib" in find_symbol(shop, "hidden").errors[0].message


@pytest.mark.parametrize(
    ("typed", "callers"),
    [
        ("cart.total", [(4, "resolved")]),
        ("Cart.pay", [(5, "resolved"), (6, "by-name-only")]),
        ("Card.pay", [(5, "by-name-only"), (6, "by-name-only")]),
        ("Cart.__init__", [(8, "resolved")]),
        ("LIMIT", []),
    ],
)
def test_callers_are_marked_and_namesakes_left_out(shop, typed, callers):
    answer = find_callers(shop, typed)
    assert (answer.status, [(place.line, place.kind) for place in answer.callers]) == ("found", callers)
    assert all(place.name == "close" for place in answer.callers)


@pytest.mark.parametrize("language", IN_EACH_LANGUAGE)
def test_callers_in_each_language(project, language):
    project.commit(IN_EACH_LANGUAGE[language])
    answer = find_callers(str(project.root), "Cart.total")
    assert (answer.definitions[0].name, answer.definitions[0].line) == ("Cart.total", 2)
    assert [(place.line, place.kind) for place in answer.callers] == [(2, "resolved"), (4, "by-name-only")]


def test_a_default_export_is_called_under_any_name(project):
    project.commit({"log.ts": "export default function make() {}\n", "a.ts": 'import go from "./log";\ngo();\n'})
    assert lines(find_callers(str(project.root), "make").callers) == [("a.ts", 2)]


@pytest.mark.parametrize("command", ["rev-parse", "grep", "ls-files"])
@pytest.mark.parametrize("fault", ["exit 0", "exit 1", "echo 'fatal: broken' >&2; exit 128", "kill -9 $$"])
def test_broken_git_never_gives_not_found(shop, tmp_path, monkeypatch, command, fault):
    git = tmp_path / "git"
    git.write_text(f'#!/bin/sh\ncase " $* " in *" {command} "*) {fault};; esac\nexec {shutil.which("git")} "$@"\n')
    git.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    symbol, callers = find_symbol(shop, "cart.total"), find_callers(shop, "cart.total")
    assert symbol.errors if symbol.status == "error" else lines(symbol.definitions) == [("shop/cart.py", 3)]
    assert callers.errors if callers.status == "error" else lines(callers.callers) == [("shop/till.py", 4)]


def test_the_commands_exit_by_status(project, shop):
    found = project.interlock("callers", "def", "pay", "--limit", "1")
    assert (found.returncode, "shop/till.py:5  resolved close" in found.stdout) == (0, True)
    assert "more places" in found.stdout
    missed = project.interlock("symbol", "totl")
    assert (missed.returncode, "near names: total" in missed.stdout) == (1, True)
    failed = project.interlock("symbol", "total", "--format", "json", env={"PATH": ""})
    assert (failed.returncode, json.loads(failed.stdout)["status"]) == (2, "error")
