"""Whether a qualified name exists: `found` needs evidence, `not_found` needs certainty, and the rest is `unknown`."""

import json

import pytest

from interlock.lookup.search import find_symbol

PYTHON = {
    "shop/__init__.py": "from .cart import total as sum_up, LIMIT\nfrom os import getcwd\n",
    "shop/compat.py": "from tkinter import *\n",
    "shop/lazy.py": "def __getattr__(name):\n    return name\n",
    "shop/cart.py": """
import abc, enum, os
from dataclasses import dataclass
from typing import NamedTuple
from werkzeug import Request as Base, Response
from pydantic import BaseModel
from lib import Meta, register
LIMIT = 3
def total(): ...
def hidden(): ...
class Cart:
    def pay(self): ...
class Request(Base): ...
class Upload(Request): ...
class Made(metaclass=Meta): ...
@register
class Marked: ...
class Proxy:
    def __getattr__(self, name): ...
@dataclass
class Point:
    x: int
class Pair(NamedTuple):
    left: int
class User(BaseModel): ...
class Slotted:
    __slots__ = ("size",)
class Failure(Exception): ...
class Colour(enum.Enum):
    RED = 1
class Patched: ...
for name in "ab":
    setattr(Patched, name, 1)
def tag(cart: Cart, other):
    cart.label = other.install()
def build():
    class Local:
        depth = 1
""",
    "setup.sh": "# Banana\npip install .\npeel() { :; }\n",
    "native.c": "int squash(void) {}\n",
    "Till.scala": "class Till { def open() = {} }\n",
    "broken.py": "class Half:\n    x = (]\n    def lost(self) ->: [\n",
}
JAVASCRIPT = {
    "ui.ts": """
import { Component, Shape, Entity, mix } from "lib";
export class Cart { pay() {} }
export class View extends Component {}
export class Page extends View {}
export class Mixed extends mix(Cart) {}
export interface Square extends Shape {}
export abstract class Round implements Shape {}
@Entity()
export class Row {}
export class Merged {}
export interface Merged extends Shape {}
export class Filled {}
export type Both = Cart & Shape;
const Timed = (Base) => class extends Base { tick() {} };
export class Clock extends Timed(Cart) {}
""",
    "old.js": 'import { Filled } from "./ui";\nObject.assign(Filled.prototype, {});\n'
    "function Old() {}\nOld.prototype.run = function () {};\n",
    "kit/index.ts": 'export * from "lib";\n',
    "own/index.ts": 'export { Cart as Basket } from "../ui";\n',
}
GO = {
    "go.mod": "module example.com/shop\n",
    "cart.go": """package shop
import ("sync"; "net/http"; "io")
type Cart struct{ size int }
type Safe struct{ sync.Mutex }
type Safer struct{ *Safe }
type Big struct{ Cart }
type Stream interface{ io.Reader }
type Client http.Client
type Count int64
""",
    "pay.go": "package shop\nfunc (c Cart) Pay() {}\n",
}
RUST = {
    "Cargo.toml": '[package]\nname = "my-shop"\n',
    "src/lib.rs": """
pub mod kit; pub mod more;
#[derive(Debug, Clone)]
pub struct Cart;
#[derive(Parser)]
/// The flags.
pub struct Flags;
pub struct Names(Vec<String>);
impl std::ops::Deref for Names { type Target = Vec<String>; }
pub struct Gift(Cart);
impl std::ops::Deref for Gift { type Target = Cart; }
pub struct Word;
impl Deref for Word { type Target = str; }
fuzz!(|| Cart::pay());
pub struct Walk;
pub trait Priced { fn price(&self) -> u8 { 1 } }
pub trait Source: std::io::Read {}
pub struct Made;
getters!(Made);
#[pin_project]
pub struct Pinned;
pub type Bytes = Vec<u8>;
cfg_if! { pub fn native() {} }
""",
    "src/kit.rs": "pub use serde::*;\n",
    "src/more.rs": "use crate::{Cart, Priced, Walk};\nimpl Iterator for Walk {}\nimpl Priced for Cart {}\n"
    "impl Cart { fn pay(&self) {} }\n",
}
JAVA = {
    "shop/Cart.java": "package shop; public class Cart { void pay() {} class Line { void drop() {} } }\n",
    "shop/Page.java": "package shop; import org.lib.Servlet; public class Page extends Servlet {}\n",
    "shop/Home.java": "package shop; public class Home extends Page { Home() {} }\n",
    "shop/Repo.java": "package shop; import org.lib.*; public interface Repo extends Crud<Cart> {}\n",
    "shop/User.java": "package shop; import lombok.Data; @Data public class User { String name; }\n",
    "shop/Item.java": "package shop; public class Item { @lombok.Getter int size; }\n",
    "shop/Point.java": "package shop; public record Point(int x) {}\n",
    "shop/Colour.java": "package shop; public enum Colour { RED }\n",
}
PROJECTS = {"python": PYTHON, "javascript": JAVASCRIPT, "go": GO, "rust": RUST, "java": JAVA}


@pytest.fixture
def ask(project):
    def ask(language, typed):
        project.write(PROJECTS[language])
        return find_symbol(str(project.root), typed)

    return ask


@pytest.mark.parametrize(
    ("language", "typed", "gap"),
    [
        ("python", "Request.args", "the base `werkzeug.Request`"),
        ("python", "Upload.args", "the base `werkzeug.Request`"),
        ("python", "Made.objects", "the metaclass `Meta`"),
        ("python", "Marked.extra", "the decorator `register`"),
        ("python", "Proxy.anything", "computed members"),
        ("python", "Point.__match_args__", "the decorator `dataclass`"),
        ("python", "Pair._asdict", "typing.NamedTuple"),
        ("python", "User.model_rebuild", "pydantic.BaseModel"),
        ("python", "Slotted.size", "__slots__"),
        ("python", "Colour.__members__", "enum.Enum"),
        ("python", "Patched.a", "setattr"),
        ("python", "Response.status", "whatever `Response` stands for"),
        ("python", "os.getpid", "whatever `os` stands for"),
        ("python", "compat.Button", "from tkinter import *"),
        ("python", "shop.lazy.anything", "__getattr__"),
        ("python", "werkzeug.Response.status", "whatever `Response` stands for"),
        ("python", "squash", "native.c"),
        ("python", "peel", "setup.sh"),
        ("python", "Till.open", "Till.scala"),
        ("javascript", "View.setState", "the base `lib.Component`"),
        ("javascript", "Page.setState", "the base `lib.Component`"),
        ("javascript", "Mixed.extra", "mix(…)"),
        ("javascript", "Clock.pay", "Base"),
        ("javascript", "Square.area", "Shape"),
        ("javascript", "Round.area", "Shape"),
        ("javascript", "Merged.area", "Shape"),
        ("javascript", "Row.save", "@Entity"),
        ("javascript", "Filled.extra", "a mixin in old.js"),
        ("javascript", "Both.area", "whatever `Both` stands for"),
        ("javascript", "kit.Button", 'export * from "lib"'),
        ("go", "Safe.Lock", "sync.Mutex"),
        ("go", "Safer.Lock", "sync.Mutex"),
        ("go", "Big.Cart", "the embedded `Cart`"),
        ("go", "Stream.Read", "io.Reader"),
        ("go", "Client.Timeout", "http.Client"),
        ("rust", "Cart::clone", "the derive `Clone`"),
        ("rust", "Cart::into", "blanket"),
        ("rust", "Flags::parse", "the derive `Parser`"),
        ("rust", "Names::len", "Vec"),
        ("rust", "Word::len", "the `Deref` target `str`"),
        ("rust", "Walk::map", "Iterator"),
        ("rust", "Source::read", "Read"),
        ("rust", "Made::size", "getters!"),
        ("rust", "Pinned::project", "pin_project"),
        ("rust", "Bytes::len", "whatever `Bytes` stands for"),
        ("rust", "kit::Serialize", "pub use serde::*"),
        ("rust", "fn native", "src/lib.rs"),
        ("java", "Page.service", "the base `org.lib.Servlet`"),
        ("java", "Home.service", "the base `org.lib.Servlet`"),
        ("java", "Repo.findAll", "Crud"),
        ("java", "User.getName", "Lombok's `@Data`"),
        ("java", "Item.getSize", "Lombok"),
    ],
)
def test_what_may_come_from_unread_code_is_unknown_and_the_answer_names_it(ask, language, typed, gap):
    answer = ask(language, typed)
    assert (answer.status, answer.definitions) == ("unknown", ())
    assert gap in answer.message


@pytest.mark.parametrize(
    ("language", "typed", "defined"),
    [
        ("python", "shop.sum_up", ["total"]),
        ("python", "shop.LIMIT", ["LIMIT"]),
        ("python", "shop.getcwd", []),
        ("python", "cart.pay", ["Cart.pay"]),
        ("python", "Local.depth", ["Local.depth"]),
        ("python", "Cart.__repr__", []),
        ("python", "Failure.args", []),
        ("python", "shop.cart.__file__", []),
        ("javascript", "Clock.tick", ["Timed.tick"]),
        ("javascript", "Old.run", ["run"]),
        ("javascript", "own.Basket", ["Cart"]),
        ("go", "Big.Pay", ["Cart.Pay"]),
        ("go", "shop.Cart", ["Cart"]),
        ("rust", "Cart::price", ["Priced.price"]),
        ("rust", "Gift::pay", ["Cart.pay"]),
        ("rust", "my_shop::Cart", ["Cart"]),
        ("java", "Point.x", ["Point.x"]),
        ("java", "Cart.hashCode", []),
        ("java", "Colour.values", []),
    ],
)
def test_what_is_inherited_or_re_exported_is_found(ask, language, typed, defined):
    answer = ask(language, typed)
    assert (answer.status, [place.name for place in answer.definitions]) == ("found", defined)


@pytest.mark.parametrize(
    ("language", "typed"),
    [
        ("python", "Banana.install"),
        ("python", "Banana.squash"),
        ("python", "Banana.lost"),
        ("python", "Banana.pay"),
        ("python", "banana.Cart.pay"),
        ("python", "werkzeug.Cart.pay"),
        ("python", "Cart.install"),
        ("python", "Point.y"),
        ("python", "Failure.code"),
        ("python", "shop.hidden"),
        ("python", "pip"),
        ("javascript", "Cart.refund"),
        ("javascript", "own.View"),
        ("go", "Big.Refund"),
        ("go", "Count.Add"),
        ("rust", "Cart::refund"),
        ("rust", "Gift::refund"),
        ("java", "Cart.refund"),
        ("java", "Cart.drop"),
        ("java", "Point.y"),
    ],
)
def test_an_invented_name_is_not_found(ask, language, typed):
    assert ask(language, typed).status == "not_found"


@pytest.mark.parametrize("typed", ["Cart.label", "Half.lost"])
def test_a_member_that_is_set_from_outside_or_does_not_parse_is_never_a_miss(ask, typed):
    assert ask("python", typed).status in ("found", "unknown")


@pytest.mark.parametrize("typed", ["ghost", "Banana.install"])
def test_a_use_that_python_cannot_bind_is_no_evidence(project, typed):
    project.write({"app.py": "ghost()\nBanana.install()\n"})
    assert find_symbol(str(project.root), typed).status == "not_found"


def test_a_script_without_an_ending_is_known_by_its_first_line(project):
    project.write({"serve": "#!/usr/bin/env python\ndef listen(): ...\n", "setup": "#!/bin/sh\npip install .\n"})
    assert [find_symbol(str(project.root), name).status for name in ("listen", "install")] == ["unknown", "not_found"]


def test_a_miss_in_a_sparse_checkout_is_unknown(project):
    project.commit({"here/a.py": "", "there/b.py": "def far(): ...\n"})
    project.git("sparse-checkout", "set", "here")
    answer = find_symbol(str(project.root), "far")
    assert (answer.status, "there/b.py" in answer.message) == ("unknown", True)


def test_unknown_exits_as_an_unfinished_search_does(project):
    project.commit(PYTHON)
    result = project.interlock("symbol", "Request.args", "--format", "json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["status"], report["errors"]) == (2, "unknown", [])
    assert report["gaps"] == ["the base `werkzeug.Request` of `Request` (shop/cart.py:13)"]
