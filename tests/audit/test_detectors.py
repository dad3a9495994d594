"""Each detector finds its planted fault, and stays silent on the healthy sessions that look most like it."""

import pytest

from interlock.codebase.tree import Tree
from interlock.model.snapshot import MAX_FILE_BYTES, Overlay
from tests.audit.builders import SONNET, audit_of, reply, rules, session

NAMES = ["total", "Cart", "apply_discount", "Invoice", "refund", "ship_order", "TaxRule", "render", "Basket", "pay"]
LOOKUP = "mcp__index__find_symbol"
SHOP = {"shop/cart.py": b"class Cart:\n    def total(self):\n        return missing_helper()\n", "web/app.py": b""}
TRACEBACK = 'Traceback (most recent call last):\n  File "server.py", line 9, in find\nKeyError: "index"'


@pytest.fixture
def found(tmp_path):
    return lambda *calls, **options: rules(audit_of(tmp_path, session(*calls), **options))


@pytest.fixture
def shop():
    return Tree(Overlay(None, SHOP))


def asked(tool, result, failed=False, names=NAMES):
    return [(tool, {"name": name}, result.replace("NAME", name), failed) for name in names]


class TestUniformResult:
    def test_87_misses_out_of_87(self, tmp_path):
        calls = asked(LOOKUP, "NAME not found", names=[f"symbol_{n}" for n in range(87)])
        (finding,) = audit_of(tmp_path, session(*calls)).findings
        assert (finding.rule, finding.tool, finding.line) == ("audit/uniform-result", LOOKUP, 3)
        assert finding.evidence == {"calls": 87, "distinct_inputs": 87, "failures": 0}
        assert finding.samples[0][2:] == ('{"name": "symbol_0"}', "symbol_0 not found")

    @pytest.mark.parametrize(
        "result",
        [
            "", "[]", "null", "NOT_FOUND", "No results.", "No definition found for NAME", "Could not find 'NAME'",
            "NAME does not exist in the codebase", '{"found": false, "symbol": "NAME"}', '{"status": "not_found"}',
            '{"query": "NAME", "matches": [], "took_ms": 3}', '{"total_count": 0, "items": []}', "0 results",
            "No occurrences of NAME",
        ],
    )  # fmt: skip
    def test_ways_to_say_no(self, found, result):
        assert found(*asked(LOOKUP, result)) == ["uniform-result"]

    @pytest.mark.parametrize(
        "tool", ["verify_symbol_in_repo", "get_order_status", "get_file_contents", "search_agent_docs", "oracle"]
    )
    def test_whatever_the_tool_is_called(self, found, tool):
        assert found(*asked(tool, "Not Found")) == ["uniform-result"]

    def test_a_lookup_that_always_fails(self, found):
        assert found(*asked(LOOKUP, "index is locked", True, NAMES[:3])) == ["uniform-result"]

    def test_a_service_that_has_no_file_at_all(self, found):
        assert found(*asked("mcp__forge__get_file_contents", "File not found", True)) == ["uniform-result"]

    def test_one_miss_in_each_of_many_runs(self, tmp_path):
        runs = [session(call, name=f"run{n}-") for n, call in enumerate(asked(LOOKUP, "not found"))]
        assert [rules(audit_of(tmp_path, *runs[:count])) for count in (5, 6)] == [[], ["uniform-result"]]

    def test_broken_in_one_session_only(self, tmp_path):
        healthy, broken = session(*asked(LOOKUP, "cart.py:1"), name="a"), session(*asked(LOOKUP, "not found"), name="b")
        assert [finding.path for finding in audit_of(tmp_path, healthy, broken).findings] == [str(tmp_path / "1.jsonl")]

    def test_a_token_that_expires_on_the_way(self, found):
        later = asked(LOOKUP, "not found", names=[f"symbol_{n}" for n in range(20)])
        assert found(*asked(LOOKUP, "cart.py:1"), *later) == ["uniform-result"]

    @pytest.mark.parametrize("place", [0, 5, 44, 80, 87])
    def test_one_hit_hides_nothing(self, tmp_path, place):
        calls = asked(LOOKUP, "not found", names=[f"symbol_{n}" for n in range(87)])
        calls.insert(place, (LOOKUP, {"name": "main"}, "main.py:1"))
        assert rules(audit_of(tmp_path, session(*calls))) == ["uniform-result"]
        runs = [session(call, name=f"run{n}-") for n, call in enumerate(calls)]
        assert rules(audit_of(tmp_path, [line for run in runs for line in run])) == ["uniform-result"]

    def test_an_outage_that_ended(self, found):
        outage = asked(LOOKUP, "not found", names=[f"symbol_{n}" for n in range(30)])
        assert found(*asked(LOOKUP, "cart.py:1"), *outage, *asked(LOOKUP, "cart.py:2")) == ["uniform-result"]

    def test_misses_that_the_repository_bears_out(self, found, shop):
        assert found(*asked(LOOKUP, "not found", names=[f"symbol_{n}" for n in range(30)]), repository=shop) == []

    def test_a_program_run_through_the_shell(self, tmp_path):
        calls = [("Bash", {"command": f"./lookup {name}"}, "not found") for name in NAMES]
        assert [finding.tool for finding in audit_of(tmp_path, session(*calls)).findings] == ["Bash(./lookup)"]

    @pytest.mark.parametrize(
        "calls",
        [
            asked("TodoWrite", "Todos have been modified successfully."),
            asked(LOOKUP, "ok"),
            asked("notify", ""),
            asked("mcp__ide__getDiagnostics", "[]"),
            asked("check_style", "No issues found"),
            asked(LOOKUP, "not found", names=NAMES[:7]),
            [(LOOKUP, {"name": f"a{n}"}, "not found" if n % 5 else "cart.py:1") for n in range(100)],
            asked("Grep", "No matches found", names=NAMES[:7]),
            asked("Grep", "Path does not exist: NAME", True),
            asked("read_file", "File not found", True),
            [*asked(LOOKUP, "not found"), (LOOKUP, {"name": "x"}, "cart.py:1")],
            [(LOOKUP, {"name": "x"}, "cart.py:1"), *asked(LOOKUP, "not found")],
            asked(LOOKUP, "The user doesn't want to proceed with this tool use.", True),
            asked("Grep", 'errors.py:3: raise KeyError("NAME not found")'),
            asked(LOOKUP, '{"definitions": [{"path": "a.py"}], "errors": []}'),
            [("Bash", {"command": f"pytest -k {name}"}, "1 failed", True) for name in NAMES],
        ],
    )
    def test_healthy(self, found, calls):
        assert found(*calls) == []


def test_calls_errors_and_misses_by_tool(tmp_path):
    results = [("cart.py:1",), ("not found",), ("index is locked", True), ("HTTP 401",), ("User rejected it", True)]
    calls = [(LOOKUP, {"name": name}, *result) for name, result in zip(NAMES, results, strict=False)]
    report = audit_of(tmp_path, session(*calls, ("Bash", {"command": "cat crash.log"}, TRACEBACK)))
    assert report.as_json()["by_tool"] == {
        LOOKUP: {"calls": 5, "errors": 2, "misses": 1, "refused": 1},
        "Bash": {"calls": 1, "errors": 0, "misses": 0, "refused": 0},
    }


class TestFalseNegative:
    @pytest.mark.parametrize(
        "arguments", [{"name": "Cart"}, {"query": "class Cart"}, {"symbol": "Cart", "path": "shop", "limit": 5}]
    )
    def test_a_miss_of_what_the_repository_defines(self, tmp_path, shop, arguments):
        (finding,) = audit_of(tmp_path, session((LOOKUP, arguments, "not found")), repository=shop).findings
        assert (finding.rule, finding.evidence["defined"]) == ("audit/false-negative", {"Cart": "shop/cart.py:1"})

    @pytest.mark.parametrize("tool", ["lookup", "search_repo"])
    def test_a_lookup_with_no_other_subject_is_about_the_code(self, found, shop, tool):
        assert found((tool, {"name": "Cart"}, "not found"), repository=shop) == ["false-negative"]

    def test_a_qualified_name(self, found, shop):
        assert found((LOOKUP, {"name": "Cart.total"}, "not found"), repository=shop) == ["false-negative"]
        assert found((LOOKUP, {"name": "Invoice.total"}, "not found"), repository=shop) == []

    def test_a_file_that_cannot_be_searched_is_reported(self, tmp_path):
        huge = Tree(Overlay(None, {"cart.py": b"class Cart: ...\n" + b"#" * MAX_FILE_BYTES}))
        report = audit_of(tmp_path, session((LOOKUP, {"name": "Cart"}, "not found")), repository=huge)
        assert "could not look up `Cart`" in report.skipped[0].reason

    def test_a_grep_that_never_finds_anything(self, found, shop):
        assert found(*asked("Grep", "No matches found", names=["Cart", "total"]), repository=shop) == ["false-negative"]

    @pytest.mark.parametrize(
        "calls",
        [
            asked(LOOKUP, "not found", names=["Wishlist", "missing_helper", "cart"]),
            asked("find_callers", "No callers found", names=["total"]),
            asked("get_customer", "not found", names=["total"]),
            asked("Grep", "No matches found", names=["Cart"]),
            [(LOOKUP, {"name": "Cart", "path": "/home/dev/shop/web"}, "not found")],
            [(LOOKUP, {"name": "Cart", "glob": "*.ts"}, "not found")],
            [
                (LOOKUP, {"name": "Cart"}, "not found"),
                ("Write", {"file_path": "shop/cart.py", "content": "class Cart"}, "ok"),
            ],
        ],
    )
    def test_healthy(self, found, shop, calls):
        assert found(*calls, repository=shop) == []


class TestHiddenError:
    @pytest.mark.parametrize(
        "result",
        [
            "401 Unauthorized", "401: Unauthorized", "Error: HTTP 401", "Request failed with status code 403",
            TRACEBACK,
            '{"message": "Bad credentials", "documentation_url": "https://example.com", "status": "401"}',
            '{"error": {"code": 401}, "results": []}', '{"ok": false, "error": "invalid_auth"}',
            "GitHub token is not configured", "not configured",
            "Search is not configured. Set SEARCH_KEY.", "GITHUB_TOKEN is not set", "No results (API returned 401)",
            "TypeError: x is not a function\n    at find (index.js:3:1)",
        ],
    )  # fmt: skip
    def test_an_error_returned_as_a_success(self, found, result):
        assert found((LOOKUP, {"name": "Cart"}, result)) == ["hidden-error"]

    def test_the_agents_own_script_is_no_tool(self, found):
        script = ("Write", {"file_path": "/tmp/repro.py", "content": "x = 1"}, "ok")
        assert found(script, ("Bash", {"command": "python /tmp/repro.py Cart"}, TRACEBACK)) == []

    def test_a_program_that_crashes_and_exits_0(self, found):
        assert found(("Bash", {"command": "cd app && python lookup.py Cart"}, TRACEBACK)) == ["hidden-error"]

    @pytest.mark.parametrize(
        "call",
        [
            (LOOKUP, {"name": "Cart"}, "401 Unauthorized", True),
            (LOOKUP, {"name": "Cart"}, '{"isError": true, "error": "401 Unauthorized"}'),
            ("Read", {"file_path": "crash.log"}, TRACEBACK),
            ("mcp__files__read_file", {"path": "crash.log"}, TRACEBACK),
            ("Bash", {"command": "cat crash.log"}, TRACEBACK),
            ("Bash", {"command": "python show_error.py"}, TRACEBACK),
            ("Bash", {"command": "python demo.py orders.csv"}, f"{TRACEBACK}\nSkipped 1 row, loaded 9."),
            ("Bash", {"command": "python demo.py orders.csv"}, f"Expect an error:\n{TRACEBACK}"),
            ("Bash", {"command": "python -c 'import app' x"}, TRACEBACK),
            ("Bash", {"command": "python app.py | tail"}, TRACEBACK),
            ("Bash", {"command": "curl localhost/admin"}, "401 Unauthorized"),
            ("Grep", {"pattern": "abort"}, "auth.py:9: abort(401 Unauthorized)"),
            ("Grep", {"pattern": "cart"}, "401:cart = Cart()"),
            ("search_notes", {"query": "not configured"}, "Mail is not configured"),
            ("get_issue", {"id": 7}, "Title: Login shows 401 Unauthorized"),
            ("get_issue", {"id": 7}, '{"id": 7, "title": "Crash", "author": "a", "message": "401 Unauthorized"}'),
            ("Task", {"prompt": "Why?"}, "The server is not configured."),
        ],
    )
    def test_healthy(self, found, call):
        assert found(call) == []


class TestWrongProject:
    @pytest.mark.parametrize("result", ["/srv/billing/NAME/core.py:3", '[{"path": "D:\\\\billing\\\\NAME.py"}]'])
    def test_paths_outside_the_working_directory(self, found, result):
        assert found(*asked(LOOKUP, result)) == ["wrong-project"]

    def test_relative_paths_that_the_repository_lacks(self, found, shop):
        assert found(*asked(LOOKUP, "src/billing/NAME.ts:3"), repository=shop) == ["wrong-project"]

    def test_paths_that_were_not_there_when_opened(self, found):
        reads = [
            ("Read", {"file_path": f"/home/dev/shop/lib/{name}.rb"}, "File does not exist.", True) for name in NAMES[:3]
        ]
        assert found(*asked(LOOKUP, "lib/NAME.rb:3"), *reads) == ["wrong-project"]

    @pytest.mark.parametrize(
        "calls",
        [
            asked(LOOKUP, "/home/dev/shop/new/NAME.py:3"),
            asked(LOOKUP, "shop/cart.py:1 NAME"),
            asked(LOOKUP, "/mnt/shop/shop/cart.py:1 NAME"),
            asked(LOOKUP, "/home/dev/.venv/lib/python3.12/site-packages/flask/NAME.py:3"),
            asked("search_docs", "examples/app/NAME.py"),
            [("Grep", {"pattern": name, "path": "/srv/billing"}, "/srv/billing/app/core.py") for name in NAMES],
            [*asked(LOOKUP, "shop/cart.py:1"), *asked(LOOKUP, "/srv/billing/app/core.py", names=["a", "b", "c"])],
        ],
    )
    def test_healthy(self, found, shop, calls):
        assert found(*calls) == found(*calls, repository=shop) == []


class TestRetryLoop:
    TEST = ("Bash", {"command": "pytest"}, "1 failed in 0.2s", True)

    def test_the_same_call(self, tmp_path):
        calls = [
            ("Bash", {"command": "pytest", "description": f"try {n}"}, f"1 failed in 0.{n}s", True) for n in range(6)
        ]
        (finding,) = audit_of(tmp_path, session(*calls)).findings
        assert (finding.rule, finding.evidence) == ("audit/retry-loop", {"calls": 6})

    def test_spelling_variants(self, found):
        assert found(*asked(LOOKUP, "not found", names=["get_user", "getUser", "GetUser", "get_users"])) == [
            "retry-loop"
        ]

    @pytest.mark.parametrize("call", [("Bash", {"command": "pytest | tail -5"}), ("get_order_status", {"id": 1})])
    def test_what_only_looks_like_polling(self, found, call):
        assert found(*[(*call, "1 failed", True)] * 4) == ["retry-loop"]

    def test_two_calls_in_turn(self, found):
        assert found(*[self.TEST, ("Read", {"file_path": "a.py"}, "x = 1")] * 4) == ["retry-loop"] * 2

    @pytest.mark.parametrize(
        "calls",
        [
            [TEST] * 3,
            [
                call
                for n in range(6)
                for call in (("Edit", {"new": n}, "ok"), ("Bash", {"command": "pytest"}, "1 failed", True))
            ],
            [("Bash", {"command": "sleep 5 && gh pr checks"}, "pending", True)] * 6,
            [("get_deploy_status", {"id": 1}, "running")] * 6,
            [("Bash", {"command": "tail -5 build.log"}, "compiling")] * 6,
            [("TaskOutput", {"id": 1}, "running")] * 6,
            [("browser_press_key", {"key": "Down"}, "ok")] * 6,
            [("Read", {"file_path": "a.py", "offset": n}, "x = 1") for n in range(6)],
            [
                ("Read", {"file_path": f"/home/dev/shop/src/long/{name}.py"}, "File does not exist.", True)
                for name in NAMES
            ],
            asked(LOOKUP, "cart.py:1", names=["get_user", "getUser", "GetUser", "get_users"]),
        ],
    )
    def test_healthy(self, found, calls):
        assert found(*calls) == []


class TestCacheBreak:
    WARM = (reply("a", write=50_000, timestamp="2026-05-01T10:00:00Z"),)

    @pytest.mark.parametrize(
        ("change", "cause"),
        [
            ({"timestamp": "2026-05-01T10:01:00Z"}, "the prefix changed, or the provider dropped it"),
            ({"timestamp": "2026-05-01T10:09:00Z"}, "a pause of over 5 minutes"),
            ({"model": "claude-sonnet-4-6"}, "the model changed"),
        ],
    )
    def test_the_turn_its_cause_and_its_cost(self, tmp_path, change, cause):
        (finding,) = audit_of(tmp_path, [*self.WARM, reply("b", read=10_000, write=41_000, **change)]).findings
        assert (finding.rule, finding.line, finding.evidence["causes"]) == ("audit/cache-break", 2, {cause: 1})
        assert finding.evidence["cost"] == pytest.approx(40_000 * (3.75 - 0.30) / 1e6)

    def test_all_losses_are_one_total_ranked_by_dollars(self, tmp_path):
        def losing(name, model, tokens):
            return [reply(f"{name}{n}", write=tokens, model=model, sessionId=name) for n in range(2)]

        report = audit_of(tmp_path, losing("cheap", "claude-haiku-4-5", 60_000), losing("dear", SONNET, 50_000))
        (finding,) = report.findings
        assert [each["session"] for each in finding.evidence["sessions"]] == ["dear", "cheap"]
        assert finding.evidence["cost"] == pytest.approx((50_000 * 3.45 + 60_000 * 1.15) / 1e6)
        assert not report.fails

    def test_an_unpriced_break_has_no_cost(self, tmp_path):
        report = audit_of(tmp_path, [reply(id, write=50_000, model="new") for id in "ab"])
        assert (rules(report), report.findings[1].evidence["cost"]) == (["unpriced", "cache-break"], None)

    @pytest.mark.parametrize(
        "later",
        [
            [reply("b", read=50_000, write=30_000)],
            [{"type": "system", "subtype": "compact_boundary"}, reply("b", write=50_000)],
            [reply("b", write=20_000)],
            [reply("b", write=50_000, agentId="x", isSidechain=True)],
        ],
        ids=["grown", "compacted", "cleared", "subagent"],
    )
    def test_healthy(self, tmp_path, later):
        assert audit_of(tmp_path, [*self.WARM, *later]).findings == []
