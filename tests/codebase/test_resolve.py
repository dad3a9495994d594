"""From an import to its files."""

import pytest

from interlock.codebase.tree import Tree
from interlock.model.snapshot import Overlay
from tests.judging import encoded

MANIFESTS = {
    "go.mod": "module example.com/shop\n",
    "tools/go.mod": "module example.com/shop/x\n",
    "crates/core/Cargo.toml": '[package]\nname = "shop-core"\n',
    "crates/app/Cargo.toml": '[package]\nname = "app"\n',
    "ui/package.json": '{"name": "ui", "main": "lib/main.js"}',
    "web/tsconfig.json": "not json",
    "app/tsconfig.json": '{"extends": "./tsconfig.json", "compilerOptions": {"paths": {"@/*": ["./src/*"]}}}',
}


@pytest.mark.parametrize(
    ("importer", "code", "present", "expected"),
    [
        ("a/b/c.py", "from .. import d", ["a/d.py"], ["a/d.py"]),
        ("a/b/c.py", "from ..d import e", ["a/d/__init__.py"], ["a/d/__init__.py"]),
        ("tests/t.py", "import shop.cart", ["src/shop/cart.py"], ["src/shop/cart.py"]),
        ("shop/a.py", "import json", ["shop/__init__.py", "shop/json.py"], []),
        ("x/a.py", "import shop.cart", ["x/shop/__init__.py", "shop/cart.py"], []),
        ("a.py", "from fast import f", ["fast.pyi"], ["fast.pyi"]),
        ("a.ts", 'import b = require("./b")', ["b/index.tsx"], ["b/index.tsx"]),
        ("a.ts", 'import type { B } from "./b.js"', ["b.d.ts"], ["b.d.ts"]),
        ("app/a.ts", 'import b from "@/b?raw"', ["app/src/b.ts"], ["app/src/b.ts"]),
        ("web/a.ts", 'import b from "ui"', ["ui/src/main.ts", "ui/lib/main.js"], ["ui/src/main.ts"]),
        ("web/a.ts", 'import b from "ui/button"', ["ui/button.js"], ["ui/button.js"]),
        ("a.ts", 'import fs from "node:fs"', ["fs.ts"], []),
        ("a.go", 'package a; import "example.com/shop/b"', ["b/x.go", "b/x_test.go"], ["b/x.go"]),
        ("a.go", 'package a; import "example.com/shop/x/gen"', ["tools/gen/x.go"], ["tools/gen/x.go"]),
        ("a.go", 'package a; import "net/http"', ["net/http/x.go"], []),
        ("src/a/b/c.rs", "use super::super::d::E;", ["src/a/d.rs"], ["src/a/d.rs"]),
        ("src/main.rs", "use web::render;", ["src/web/mod.rs"], ["src/web/mod.rs"]),
        ("crates/app/src/a.rs", "use crate::Thing;", ["crates/app/src/lib.rs"], ["crates/app/src/lib.rs"]),
        ("crates/app/src/a.rs", "use shop_core::b::*;", ["crates/core/src/b.rs"], ["crates/core/src/b.rs"]),
        ("crates/app/src/a.rs", "extern crate shop_core;", ["crates/core/src/lib.rs"], ["crates/core/src/lib.rs"]),
        ("src/a.rs", "use std::fs;", ["src/fs.rs"], []),
        ("A.java", "import a.b.*;", ["src/a/b/C.java", "src/a/b/d/E.java"], ["src/a/b/C.java"]),
        ("A.java", "import static a.b.C.Inner.f;", ["src/a/b/C.java"], ["src/a/b/C.java"]),
        ("A.java", "import a.b.Gone;", ["src/a/b/C.java"], []),
    ],
)
def test_an_import_leads_to_its_files(importer, code, present, expected):
    tree = Tree(Overlay(None, encoded(MANIFESTS | dict.fromkeys(present, "") | {importer: code})))
    [imported] = tree.file(importer).imports
    assert tree.resolve(importer, imported) == expected
