"""`callers` never makes what is used look unused."""

import pytest

from interlock.lookup.callers import find_callers
from tests.support import Project

TOTAL = {"shop/__init__.py": "", "shop/cart.py": "def total(): ...\n"}
CALLER = "from shop.cart import total\ntotal()\n"
CONSUMER = {"interlock.toml": '[[consumer]]\npath = "../crm"\n'}
# The name that is asked for, and files whose last whole line calls it.
CALLED = {
    "property": ("A.size", {"a.py": "class A:\n  @property\n  def size(self): ...\nA().size\n"}),
    "library's property": ("A.size", {"a.py": "class A:\n  @lib.cached_property\n  def size(s): ...\nget().size\n"}),
    "setter": (
        "A.size",
        {"a.py": "class A:\n  @property\n  def size(s): ...\n  @size.setter\n  def size(s, n): ...\nA().size = 1\n"},
    ),
    "decorator": ("wrap", {"a.py": "def wrap(f): ...\n@wrap\ndef f(): ..."}),
    "cls": ("A", {"a.py": "class A:\n  @classmethod\n  def make(cls):\n    return cls()\n"}),
    "decorated constructor": ("A.__init__", {"a.py": "@lib.mark\nclass A:\n  def __init__(self): ...\nA()\n"}),
    "override through cls": (
        "B.f",
        {
            "b.py": "from a import A\nclass B(A):\n  @classmethod\n  def f(cls): ...\n",
            "a.py": "class A:\n  @classmethod\n  def f(cls): ...\n  @classmethod\n  def g(cls): cls.f()\n",
        },
    ),
    "mixin": (
        "M.f",
        {
            "b.py": "from a import A\nclass M:\n  def f(self): ...\nclass B(M, A): ...\n",
            "a.py": "class A:\n  def f(self): ...\n  def g(self): self.f()\n",
        },
    ),
    "library's method": (
        "A.save",
        {"a.py": "from lib import Model\nclass A(Model): ...\ndef f(one: A):\n  one.save()\n"},
    ),
    "getter": ("A.size", {"a.ts": "class A { get size() { return 1; } }\nconst { size } = new A();\n"}),
    "lone setter": ("A.size", {"a.ts": "class A { set size(n) {} }\nnew A().size = 1;\n"}),
    "component": ("Row", {"a.tsx": "function Row() {}\nconst x = <Row />;\n"}),
    "super": (
        "A.constructor",
        {"a.ts": "class A { constructor() {} }\nclass B extends A { constructor() { super(); } }\n"},
    ),
    "go interface": (
        "Payer.Pay",
        {
            "a.go": "package a\ntype Payer interface{ Pay() }\ntype C struct{}\nfunc (c C) Pay() {}\n"
            "func f(c C) { c.Pay() }\n"
        },
    ),
    "rust macro": ("total", {"src/lib.rs": 'fn total() {}\nfn f() { println!("{}", total()); }\n'}),
    "rust alias": ("total", {"src/lib.rs": "fn total() {}\nuse crate::total as sum;\nfn f() { sum(); }\n"}),
    "rust trait": (
        "C::pay",
        {
            "src/lib.rs": "trait P { fn pay(&self); }\nstruct C;\nimpl P for C { fn pay(&self) {} }\n"
            "fn f(p: &dyn P) { p.pay() }\n"
        },
    ),
    "method reference": ("A.size", {"A.java": "class A { int size() { return 1; }\nObject o = of(A::size); }\n"}),
    "record accessor": ("P.x", {"P.java": "record P(int x) {\nint f(P p) { return p.x(); } }\n"}),
    "java interface": (
        "I.f",
        {"I.java": "interface I { void f(); }\nclass C implements I { public void f() {}\nvoid g(C c) { c.f(); } }\n"},
    ),
}
# The name that is asked for, files that use it in a way that cannot be listed as a call, and what the answer says.
UNCOUNTED = {
    "value": ("total", TOTAL | {"a.py": "from shop.cart import total\nmap(total, [])\n"}, "without a call"),
    "base": ("A", {"a.py": "class A: ...\nclass B(A): ...\n"}, "without a call"),
    "pattern": ("A", {"a.py": "class A: ...\nmatch x:\n  case A(): ...\n"}, "without a call"),
    "field": ("A.size", {"a.py": "class A:\n  size = property(len)\nA().size\n"}, "without a call"),
    "type alias": ("A", {"a.ts": "type A = { size: number };\nlet one: A;\n"}, "without a call"),
    "quoted type": ("A", {"a.py": "class A: ...\nall: 'dict[str, A] | None'\n"}, "a.py"),
    "format field": ("total", TOTAL | {"a.py": "'{cart.total} due'.format(cart=cart)\n"}, "a.py"),
    "script": ("total", TOTAL | {"tools/run": "#!/usr/bin/env python\ntotal()\n"}, "tools/run"),
    "prefix": ("visit_Call", {"a.py": "def visit_Call(): ...\n", "b.py": "getattr(a, 'visit_' + kind)\n"}, "b.py"),
    "suffix": ("paidHook", {"a.js": "function paidHook() {}\n", "b.js": "hooks[`${event}Hook`]()\n"}, "b.js"),
    "getattr": ("A.go", {"a.py": "class A:\n  def go(self, verb): getattr(self, verb)()\n"}, "computed"),
    "globals": ("go", {"a.py": "def go(): ...\nglobals()[verb]()\n"}, "computed"),
    "index": ("A.go", {"a.js": "class A { go(verb) { this[verb]() } }\n"}, "computed"),
    "routed file": ("GET", {"app/cart/route.ts": "export function GET() {}\n"}, "by its path"),
    "go value": ("total", {"a.go": "package a\nfunc total() {}\nvar f = total\n"}, "without a call"),
    "string": ("total", TOTAL | {"a.py": "getattr(thing, 'total')()\n"}, "a.py"),
    "entry point": ("total", TOTAL | {"pyproject.toml": 'scripts.x = "shop.cart:total"\n'}, "pyproject.toml"),
    "template": ("total", TOTAL | {"page.html": "{{ total() }}\n"}, "page.html"),
    "other language": ("total", {"a.ts": "export function total() {}\n", "A.vue": "total()\n"}, "A.vue"),
    "syntax error": ("total", TOTAL | {"a.py": "def f(:\n  x = [ total 'a\n"}, "a.py"),
    "long line": ("total", TOTAL | {"a.py": "total();" + "x;" * 150_000}, "a.py"),
    "large file": ("total", TOTAL | {"a.py": "#" * 4_000_001 + "\ntotal()\n"}, "too large"),
    "absent consumer": ("total", TOTAL | CONSUMER, "../crm"),
    "broken policy": ("total", TOTAL | {"interlock.toml": "[[consumer"}, "interlock.toml"),
    "special method": ("A.__len__", {"a.py": "class A:\n  def __len__(self): ...\n"}, "Python itself"),
    "route": ("home", {"a.py": "@app.route('/')\ndef home(): ...\n"}, "app.route"),
    "library's hook": ("A.get", {"a.py": "from lib import View\nclass A(View):\n  def get(s): ...\n"}, "lib.View"),
    "standard hook": (
        "A.run",
        {"a.py": "import threading\nclass A(threading.Thread):\n  def run(s): ...\n"},
        "overrides",
    ),
    "test": ("test_it", {"test_a.py": "def test_it(): ...\n"}, "test runner"),
    "default export": ("Page", {"a.tsx": "export default function Page() {}\n"}, "default export"),
    "decorated method": ("A.list", {"a.ts": "class A { @Get() list() {} }\n"}, "@Get"),
    "option": ("mounted", {"a.js": "create({ mounted() {} });\n"}, "its object"),
    "go method": ("C.String", {"a.go": "package a\ntype C int\nfunc (c C) String() string {}\n"}, "interface"),
    "rust drop": ("C::drop", {"src/lib.rs": "struct C;\nimpl Drop for C { fn drop(&mut self) {} }\n"}, "`Drop`"),
    "annotation": ("A.list", {"A.java": 'class A { @GetMapping("/") void list() {} }\n'}, "@GetMapping"),
}


@pytest.mark.parametrize("form", CALLED)
def test_each_form_of_call_is_listed(project, form):
    typed, files = CALLED[form]
    project.write(files)
    path, text = [*files.items()][-1]
    line = text.count("\n")
    assert (path, line) in [(place.path, place.line) for place in find_callers(str(project.root), typed).callers]


@pytest.mark.parametrize("form", UNCOUNTED)
def test_a_count_that_is_not_known_is_not_zero(project, form):
    typed, files, reason = UNCOUNTED[form]
    project.write(files)
    answer = find_callers(str(project.root), typed)
    assert (answer.status, answer.callers) == ("found", ())
    assert "an unknown number of callers" in answer.message
    assert reason in answer.message


def test_what_is_unused_has_no_callers(project):
    lookalikes = {"a.py": "def f(total):\n    return total  # total\n", "README.md": "total", "a.sh": "echo total"}
    project.write(TOTAL | lookalikes)
    answer = find_callers(str(project.root), "total")
    assert (answer.message, answer.gaps) == ("`total` has 1 definition and 0 callers", ())


def test_a_variable_that_holds_a_propertys_value_is_not_an_alias(project):
    project.write({"a.py": "class A:\n  @property\n  def size(self): ...\nn = A().size\nprint(n)\n"})
    assert find_callers(str(project.root), "A.size").message.endswith("and 1 caller")


def test_other_uses_are_listed_beside_the_calls(project):
    project.write(TOTAL | {"a.py": CALLER + "map(total, [])\n"})
    answer = find_callers(str(project.root), "total")
    assert answer.message.endswith("at least 1 caller")
    assert [(place.line, place.kind) for place in answer.references] == [(3, "read")]


@pytest.mark.parametrize("folder", ["../crm", "vendor/crm"])
def test_consumers_and_inner_repositories_are_searched(project, folder):
    project.commit(TOTAL | (CONSUMER if folder == "../crm" else {}))
    Project.create((project.root / folder).resolve(), project.environment).commit({"app.py": CALLER})
    [caller] = find_callers(str(project.root), "total").callers
    assert (caller.path, caller.kind) == (f"{folder}/app.py", "resolved")


def test_a_consumers_own_definition_is_not_this_projects(project):
    project.commit(TOTAL | CONSUMER)
    Project.create(project.root.parent / "crm", project.environment).commit({"app.py": "def theirs(): ...\ntheirs()\n"})
    assert find_callers(str(project.root), "theirs").status == "not_found"


def test_a_caller_in_utf_16_is_listed(project):
    project.write(TOTAL | {"wide.py": CALLER.encode("utf-16")})
    assert [place.path for place in find_callers(str(project.root), "total").callers] == ["wide.py"]
