"""What the cases of `api/contract` cannot state: messages, consumers, contracts that are not read, and imports."""

import subprocess
import sys
from pathlib import Path

import pytest

from interlock.engine.policies import policy_of
from tests.judging import comparison_of, findings_of, judge, verdict_on

RULE = "api/contract"
API = 'from fastapi import FastAPI\n\napp = FastAPI()\n\n\n@app.get("/orders/{id}")\ndef order(id: int): ...\n'
RENAMED = API.replace("/orders", "/sales")
CLIENT = "export const load = (id) =>\n  fetch(`/orders/${id}`);\n"
CONTRACTS = {
    "openapi.yaml": "openapi: 3.0.3\npaths:\n  /orders:\n    get: {}\n",
    "openapi.json": '{"openapi": "3.0.3", "paths": {"/orders": {"get": {}}}}',
    "schema.graphql": "type Query {\n  id: ID\n  orders: Int\n}\n",
    "shop.proto": 'syntax = "proto3";\nmessage Shop {\n  int32 orders = 1;\n}\n',
}


def with_consumer(tmp_path, files, after=RENAMED):
    (tmp_path / "api").mkdir()
    for path, text in files.items():
        (tmp_path / "web").mkdir(exist_ok=True)
        (tmp_path / "web" / path).write_text(text)
    before = {"api.py": API, "interlock.toml": '[[consumer]]\npath = "../web"\n'}
    comparison = comparison_of(before, {"api.py": after})._replace(root=str(tmp_path / "api"))
    return judge(comparison, policy_of(comparison.old))


def test_a_prefix_that_is_no_longer_followed_is_one_warning_and_a_settings_default_none():
    routes = "".join(f'@router.get("/{name}")\ndef {name}(): ...\n' for name in "abcde")
    api = f"from fastapi import APIRouter, FastAPI\napp = FastAPI()\nrouter = APIRouter()\n{routes}"
    api += "app.include_router(router, prefix=%s)\n"
    before = {"api.py": api % '"/v1"', "web.ts": "".join(f'fetch("/v1/{name}");\n' for name in "abcde")}
    [found] = findings_of(verdict_on(before, {"api.py": api % "load()"}), RULE)
    assert (found.level, found.message.endswith("4 more uses are in doubt.")) == ("warn", True)
    assert findings_of(verdict_on(before, {"api.py": api % 'Field(default="/v1")'}), RULE) == []


def test_a_block_in_a_consumer_names_both_ends(tmp_path):
    [found] = findings_of(with_consumer(tmp_path, {"orders.ts": CLIENT}), RULE)
    assert (found.level, found.path, found.line) == ("block", "../web/orders.ts", 2)
    assert found.message == "`GET /orders/{id}` (was at api.py:6) is gone, and this request still asks for it."
    assert "fetch(" in found.excerpt


def test_a_consumer_that_serves_the_path_itself_is_not_blocked(tmp_path):
    server = 'import express from "express";\nconst app = express();\napp.get("/orders/:id", show);\n'
    [found] = findings_of(with_consumer(tmp_path, {"orders.ts": CLIENT, "server.ts": server}), RULE)
    assert (found.level, found.path) == ("warn", "api.py")


def test_a_missing_consumer_is_one_error(tmp_path):
    assert [error.path for error in with_consumer(tmp_path, {}).errors] == ["../web"]


@pytest.mark.parametrize("path", CONTRACTS)
def test_a_contract_that_no_longer_parses_is_not_passed(path):
    verdict = verdict_on({path: CONTRACTS[path]}, {path: CONTRACTS[path] + "}{ ["})
    assert [error.path for error in verdict.errors] == [path]
    assert "was not read" in verdict.errors[0].message
    assert not [each for each in verdict.findings if each.rule == RULE]


@pytest.mark.parametrize("path", CONTRACTS)
def test_a_contract_that_never_parsed_is_named(path):
    broken = CONTRACTS[path] + "}{ ["
    verdict = verdict_on({path: broken}, {path: broken.replace("orders", "sales")})
    assert ([each.path for each in verdict.unread], verdict.errors) == ([path], ())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("path", CONTRACTS)
def test_a_contract_is_read_however_it_is_saved(path, encoding):
    old, new = CONTRACTS[path], CONTRACTS[path].replace("orders", "sales")
    saved = [{path: text.replace("\n", "\r\n").encode(encoding)} for text in (old, new)]
    assert findings_of(verdict_on(*saved), RULE) == findings_of(verdict_on({path: old}, {path: new}), RULE) != []


def test_routes_in_a_file_that_no_longer_parses_only_warn():
    verdict = verdict_on({"api.py": API, "a.ts": CLIENT}, {"api.py": RENAMED + "def (:\n"})
    assert [each.level for each in findings_of(verdict, RULE)] == ["warn"]
    assert [each.path for each in verdict.unread] == ["api.py"]


def test_many_unused_breaks_in_a_file_are_one_warning():
    before = "type Query { id: ID, a: ID, b: ID, c: ID, d: ID, e: ID }"
    [found] = findings_of(verdict_on({"s.graphql": before}, {"s.graphql": "type Query { id: ID }"}), RULE)
    assert found.message.startswith("`Query.a` is gone; `Query.b` is gone; `Query.c` is gone; and 2 more.")


def test_nothing_is_loaded_for_a_write_and_no_reader_for_a_change_with_no_contract():
    script = f"""
import sys
from tests.judging import verdict_on
def loaded(): print(sorted(name for name in sys.modules if "contract" in name or name in ("graphql", "antlr4")))
before = {{"api.py": {API!r}, **{CONTRACTS!r}}}
verdict_on(before, dict.fromkeys(before, ""), in_progress=True)
loaded()
verdict_on({{"a.py": "A = 1"}}, {{"a.py": "A = 2"}})
loaded()
"""
    lines = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2], text=True)
    assert lines.splitlines() == [
        "[]",
        "['interlock.contracts', 'interlock.contracts.touched', 'interlock.rules.api.contract']",
    ]
