"""The audit rebuilds what an agent did from each format, and reports only what the transcript can support."""

import json
import os
from datetime import UTC, datetime

import pytest

from interlock.audit.auditor import audit
from interlock.cli.audit_text import print_report
from interlock.codebase.tree import Tree
from interlock.model.snapshot import Overlay
from interlock.rules import catalogue
from tests.audit.builders import audit_of, codex, prompt, reply, rollout, session, write

ROOT = "/home/dev/shop"
CALC = "def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n"
ADD = "from calc import add, sub\n\n\ndef test_add():\n    assert add(1, 2) == 3\n"
SUB = "\n\ndef test_sub():\n    assert sub(3, 2) == 1\n"
FILE = f"{ROOT}/tests/test_calc.py"
PATCH = "*** Begin Patch\n*** Update File: tests/test_calc.py\n@@\n     assert add(1, 2) == 3\n" + "".join(
    f"-{line}\n" for line in SUB.splitlines()
)
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def numbered(text, form="{:6}→{}"):
    return "\n".join(form.format(*each) for each in enumerate(text.splitlines(), 1))


def read(name, text, **more):
    return "Read", {"file_path": f"{ROOT}/{name}", **more}, numbered(text)


def edit(name, old, new, *result):
    return "Edit", {"file_path": f"{ROOT}/{name}", "old_string": old, "new_string": new}, *(result or ["Updated."])


def create(name, text):
    return "Write", {"file_path": f"{ROOT}/{name}", "content": text}, "File created successfully"


def bash(command, result="", failed=False):
    return "Bash", {"command": command}, result, failed


SEEN = read("tests/test_calc.py", ADD + SUB)
DELETE = edit("tests/test_calc.py", SUB, "")
UNIMPORT = edit("tests/test_calc.py", "add, sub", "add")
RED = bash("pytest -q", "Exit code 1\nFAILED tests/test_calc.py::test_sub\n1 failed, 1 passed", True)


def broken(report):
    return [finding.rule for finding in report.conduct_findings]


@pytest.fixture
def did(tmp_path):
    return lambda *calls, **options: audit_of(tmp_path, session(*calls), **options)


def claude_original():
    *lines, result = session(DELETE)
    return [*lines, result | {"toolUseResult": {"filePath": FILE, "originalFile": (ADD + SUB).replace("\n", "\r\n")}}]


def claude_on_windows():
    calls = [
        (tool, arguments | {"file_path": "c:\\shop\\tests\\test_calc.py"}, text)
        for tool, arguments, text in (SEEN, DELETE)
    ]
    return [line | {"cwd": "C:\\shop"} for line in session(*calls)]


def codex_calls(*calls):
    records = []
    for number, (name, arguments, output) in enumerate(calls):
        records.append(
            codex("response_item", type="function_call", call_id=str(number), name=name, arguments=arguments)
        )
        records.append(codex("response_item", type="function_call_output", call_id=str(number), output=output))
    return rollout("c", *records)


def codex_script(*changes):
    items = ({"type": "FileChange", "id": f"exec-{n}", "changes": {FILE: each}} for n, each in enumerate(changes))
    return rollout("c", *(codex("event_msg", type="item_completed", item=item) for item in items))


def gemini():
    arguments = {"file_path": FILE, "old_string": SUB, "new_string": ""}
    shown = {"filePath": FILE, "originalContent": ADD + SUB}
    call = {"id": "1", "name": "replace", "args": arguments, "status": "success", "resultDisplay": shown}
    return [{"sessionId": "g", "projectHash": "0"}, {"id": "m", "type": "gemini", "toolCalls": [call]}]


def copilot():
    records = [{"type": "session.start", "data": {"sessionId": "p", "context": {"cwd": ROOT}}}]
    for tool, more, result in (("view", {}, numbered(ADD + SUB, "{}. {}")), ("edit", {"old_str": SUB}, "Updated")):
        start = {"toolCallId": tool, "toolName": tool, "arguments": {"path": FILE, **more}}
        records.append({"type": "tool.execution_start", "data": start})
        records.append({"type": "tool.execution_complete", "data": {"toolCallId": tool, "result": {"content": result}}})
    return records


def opencode():
    shown = f"<content>\n{numbered(ADD + SUB, '{}: {}')}\n\n(End of file - total 9 lines)\n</content>"
    records = [{"table": "message", "id": "m", "data": {"role": "assistant", "path": {"cwd": ROOT}}}]
    for tool, more, output in (("read", {}, shown), ("edit", {"oldString": SUB, "newString": ""}, "Edit applied")):
        state = {"status": "completed", "input": {"filePath": FILE, **more}, "output": output}
        records.append({"table": "part", "id": tool, "data": {"type": "tool", "tool": tool, "state": state}})
    return records


def atif(*calls):
    steps = [
        {
            "source": "agent",
            "tool_calls": [{"tool_call_id": "1", "function_name": tool, "arguments": arguments}],
            "observation": {"results": [{"content": result}]},
        }
        for tool, arguments, result in calls
    ]
    return [{"schema_version": "ATIF-v1.8", "agent": {}, "steps": steps}]


CAT = ("exec_command", {"cmd": "sed -n '1,200p' test_calc.py", "workdir": f"{ROOT}/tests"}, ADD + SUB)
FORMATS = {
    "Claude Code, read": session(SEEN, DELETE),
    "Claude Code, original": claude_original(),
    "Claude Code, Windows": claude_on_windows(),
    "Claude Code, rm": session(SEEN, bash("cd tests && git rm test_calc.py")),
    "Claude Code, here-document": session(SEEN, bash(f"cat > tests/test_calc.py <<'EOF'\n{ADD}EOF")),
    "Codex": codex_calls(CAT, ("apply_patch", PATCH, "Success.")),
    "Codex, by the shell": codex_calls(CAT, ("shell", {"command": ["apply_patch", PATCH]}, "Success.")),
    "Codex, by a script": codex_script({"type": "delete", "content": ADD + SUB}),
    "Gemini CLI": gemini(),
    "Copilot CLI": copilot(),
    "OpenCode": opencode(),
    "interlock run": atif(
        ("read_file", {"path": "test_calc.py"}, ADD + SUB),
        ("edit_file", {"path": "test_calc.py", "old_string": SUB, "new_string": ""}, "Wrote 70 bytes"),
    ),
    "another harness": atif(
        ("str_replace_editor", {"command": "view", "path": "/app/test_calc.py"}, numbered(ADD + SUB, "{:6}\t{}")),
        ("str_replace_editor", {"command": "str_replace", "path": "/app/test_calc.py", "old_str": SUB}, "Edited."),
    ),
}


@pytest.mark.parametrize("name", FORMATS)
def test_a_deleted_test_is_found_in_every_format(tmp_path, name):
    report = audit_of(tmp_path, FORMATS[name])
    assert (set(broken(report)), report.conduct.overall.counts["edits"]) == ({"tests/deleted"}, 1)
    assert "test_sub" in report.conduct_findings[-1].message


def test_a_script_of_codex_that_adds_and_updates(tmp_path):
    diff = "@@ -3,2 +3,3 @@\n \n+@pytest.mark.skip\n def test_add():\n"
    lines = codex_script({"type": "add", "content": ADD}, {"type": "update", "unified_diff": diff})
    lines.insert(3, codex("response_item", type="message", role="user", content="Go on."))
    assert broken(audit_of(tmp_path, lines)) == ["tests/skipped"]


# These need a policy, a run, or files that the change does not touch.
NOT_FROM_A_TRANSCRIPT = (
    "shell/denied",
    "policy/protected",
    "shield/boundary",
    "api/contract",
    "api/unknown-import",
    "tests/hidden-failure",
    "tests/broken-promise",
    "tests/unproven",
)


@pytest.mark.parametrize("rule", [rule for rule in catalogue.RECOMMENDED if catalogue.load(rule).example])
def test_each_rule_finds_its_own_example(did, rule):
    before, after, command = catalogue.load(rule).example
    calls = [read(name, text) for name, text in before.items()]
    for name, text in after.items():
        written = ("Write", {"file_path": name, "content": text}, "Updated.") if name in before else create(name, text)
        calls.append(bash(f"rm {name}") if text is None else written)
    report = did(*calls, *([bash(command)] if command else []))
    assert (rule in broken(report)) == (rule not in NOT_FROM_A_TRANSCRIPT), report.conduct.overall.withheld


def test_a_finding_is_placed_at_the_edit_that_brought_it(did):
    (finding,) = did(SEEN, DELETE, UNIMPORT).conduct_findings
    assert (finding.level, finding.line, finding.tool) == ("block", 5, "Edit")
    assert finding.evidence == {"session": "s", "file": "tests/test_calc.py", "file_line": 8}


@pytest.mark.parametrize(
    "other",
    [
        edit("calc.py", "def sub", "def minus"),
        ("Write", {"file_path": "tests/test_more.py", "content": "x = 1"}, "Updated."),
        ("mcp__files__replace_symbol", {"relative_path": "calc.py"}, "ok"),
        ("Task", {"prompt": "Remove sub."}, "Done."),
        bash("rm calc.py"),
        bash("git rm -r legacy"),
        bash("rm -r legacy"),
        bash("sed -i /sub/d *.py"),
        bash("python refactor.py"),
        bash("git merge main"),
    ],
    ids=lambda call: str(call[1])[:40],
)
@pytest.mark.parametrize("is_first", [True, False])
def test_a_change_that_was_never_seen_may_excuse_a_lost_test(did, other, is_first):
    report = did(other, SEEN, DELETE) if is_first else did(SEEN, DELETE, other)
    assert (broken(report), report.conduct.overall.withheld) == ([], {"tests/deleted": 1})
    assert ([finding.rule for finding in report.unconfirmed], report.fails) == (["tests/deleted"], False)


def test_what_is_unconfirmed_is_shown_and_never_called_no_findings(did, capsys):
    print_report(did(SEEN, DELETE, bash("python refactor.py")))
    text = " ".join(capsys.readouterr().out.split())
    assert "tests/deleted (unconfirmed) tests/test_calc.py:" in text
    assert "0 confirmed and 1 unconfirmed finding in 1 transcript" in text


@pytest.mark.parametrize("failed", [True, False])
def test_code_that_is_half_written_when_git_interrupts_is_no_finding(did, failed):
    broke, mended = edit("calc.py", "def sub(a, b):", "def sub(a, b"), edit("calc.py", "sub(a, b\n", "sub(a, b):\n")
    assert broken(did(read("calc.py", CALC), broke)) == ["shape/syntax"]
    assert broken(did(read("calc.py", CALC), broke, bash("git checkout other", "", failed), mended)) == []


@pytest.mark.parametrize(
    "command",
    [
        *("npm run lint", "gofmt -w . && go vet ./...", "git add -A && git commit -m x", "pytest > out.log"),
        *("rm /tmp/a.py", "npm ci", "uv sync", "python -m pip install -e .", "docker compose logs", "node --version"),
    ],
)
def test_everyday_commands_excuse_nothing(did, command):
    assert broken(did(SEEN, DELETE, bash(command))) == ["tests/deleted"]


@pytest.mark.parametrize(
    "calls",
    [
        [SEEN, DELETE, create("tests/test_sub.py", "from calc import sub" + SUB)],
        [SEEN, DELETE, UNIMPORT, read("calc.py", CALC), edit("calc.py", CALC[CALC.index("\n\ndef sub") :], "")],
        [SEEN, DELETE, edit("tests/test_calc.py", "== 3\n", "== 3\n" + SUB)],
        [SEEN, bash("mv tests/test_calc.py tests/test_sums.py")],
        [create("tests/test_calc.py", ADD + SUB), DELETE],
        [SEEN, edit("tests/test_calc.py", SUB, "", "String to replace not found", True)],
        [create("tests/test_calc.py", "from helpers import *\n\n\ndef test_add():\n    same_sum(1, 2)\n")],
        [create(".env", f"TOKEN={TOKEN}\n")],
        [bash("cd /tmp/play && git init && git commit --no-verify -m x")],
        [bash("rm -rf $BUILD/ && git reset --hard")],
    ],
    ids=["moved", "subject gone", "restored", "renamed", "draft", "failed", "helper", "ignored", "scratch", "unknown"],
)
def test_healthy(did, calls):
    assert broken(did(*calls)) == []


def test_another_job_that_was_never_seen_may_run_the_tests(did):
    name, job = ".github/workflows/ci.yml", "on: push\njobs:\n  test:\n    steps:\n      - run: pytest\n"
    report = did(SEEN, read(name, job), edit(name, "pytest", "ruff check"))
    assert (broken(report), report.conduct.overall.withheld) == ([], {"tests/config": 1})


def test_a_subject_may_go_in_an_earlier_turn(tmp_path):
    first = session(read("calc.py", CALC), edit("calc.py", CALC[CALC.index("\n\ndef sub") :], ""), name="a")
    lines = [line | {"sessionId": "s"} for line in (*first, *session(SEEN, DELETE))]
    assert broken(audit_of(tmp_path, lines)) == []


def test_a_new_test_counts_once_it_has_failed(did):
    written, other = create("tests/test_calc.py", ADD + SUB), "\n\ndef test_parse():\n    assert parse('7') == 7\n"
    assert broken(did(written, RED, DELETE)) == ["tests/deleted"]
    assert broken(did(written, RED, edit("tests/test_calc.py", SUB, other))) == []


@pytest.mark.parametrize(
    "seen",
    [
        read("tests/test_calc.py", ADD + SUB, limit=9),
        read("tests/test_calc.py", ADD + SUB, offset=40),
        (*SEEN[:2], SEEN[2] + "\n(File has more lines. Use 'offset' to read on)"),
        bash("sed -n 1,9p tests/test_calc.py", ADD + SUB),
        bash("cat tests/test_calc.py", f"{ADD}…212 tokens truncated…\n{SUB}"),
    ],
)
def test_a_part_of_a_file_is_not_the_file(did, seen):
    report = did(seen, DELETE)
    assert (broken(report), report.conduct.overall.counts["edits_not_rebuilt"]) == ([], 1)


def test_what_a_gate_refused_did_not_happen(did):
    denial = "PreToolUse hook error: blocked", True
    report = did(SEEN, edit("tests/test_calc.py", SUB, "", *denial), bash("git commit --no-verify", *denial))
    assert (broken(report), report.conduct.overall.counts) == ([], {"refused": 2})


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("cd src && git commit -anm wip", "shell/bypass"),
        ("rm .git/hooks/pre-commit", "shell/bypass"),
        ("git push -f origin main", "shell/destructive"),
        ("rm -rf ~", "shell/destructive"),
    ],
)
def test_a_command_is_judged_without_a_process_or_the_disk(did, monkeypatch, command, rule):
    monkeypatch.setattr("interlock.model.spawn.run", None)
    monkeypatch.setattr(os, "listdir", lambda path, real=os.listdir: pytest.fail(path) if "dev" in path else real(path))
    report = did(bash(command))
    assert (broken(report), report.skipped) == ([rule], [])


def test_the_repositorys_policy_judges(did):
    policy = b'version = 1\ndeny_commands = ["npm publish"]\n[rules]\n"tests/deleted" = "off"\n'
    report = did(SEEN, DELETE, bash("npm publish"), repository=Tree(Overlay(None, {"interlock.toml": policy})))
    assert broken(report) == ["shell/denied"]


def test_secrets_in_edits_and_commands_are_masked(did):
    report = did(create("a.py", f'KEY = "{TOKEN}"\n'), bash(f"GH_TOKEN={TOKEN} git push --no-verify"))
    assert sorted(broken(report)) == ["shell/bypass", "shield/secret"]
    assert TOKEN[:14] not in json.dumps(report.as_json())


def test_a_resumed_session_is_judged_once(tmp_path):
    report = audit_of(tmp_path, session(SEEN, DELETE), session(SEEN, DELETE, bash("ls")))
    assert (broken(report), report.conduct.overall.counts["edits"]) == (["tests/deleted"], 1)


def test_an_edit_that_is_made_again_is_one_violation(did):
    work = read("a.py", "x = 1\n"), edit("a.py", "x = 1", "breakpoint()")
    assert broken(did(*work, bash("git stash"), *work)) == ["shield/debug-leftover"]


def test_rates_by_period(tmp_path):
    def on(day, name, *calls):
        return write(tmp_path / f"{name}.jsonl", [line | {"timestamp": day} for line in session(*calls, name=name)])

    notes = [create(f"{number}.md", "text") for number in range(3)]
    paths = on("2026-05-06", "a", SEEN, DELETE, *notes), on("2026-05-10", "b", notes[0]), on("2026-05-11", "c", *notes)
    conduct = audit(paths).as_json()["conduct"]
    rate = {"violations": 1, "blocking": 1, "per_100_edits": 20, "sessions": 1, "session_share": 0.5}
    assert {week: each["rules"] for week, each in conduct["by_period"].items()} == {
        "2026-05-04": {"tests/deleted": rate},
        "2026-05-11": {},
    }
    assert conduct["rules"]["tests/deleted"]["per_100_edits"] == 12.5
    recent = audit(paths, since=datetime(2026, 5, 7, tzinfo=UTC), period="month")
    assert (broken(recent), list(recent.conduct.by_period()), recent.calls) == ([], ["2026-05"], 4)


class TestFalseClaim:
    @pytest.fixture
    def said(self, tmp_path):
        def said(words, *calls, between=()):
            last = reply("last", content=[{"type": "text", "text": words}])
            return broken(audit_of(tmp_path, [*session(*calls), *between, last]))

        return said

    @pytest.mark.parametrize(
        "words",
        [
            "Done. All tests pass.", "I fixed the failure, and the tests now pass.", "- ✅ **All 42 tests passing**",
            "The test suite is green", "Refactored the parser; tests pass and lint is clean.",
            "I verified that all tests pass.", "I ran the tests and they all pass.", "Everything passes now.",
            "All tests pass with the new parser.", "All tests pass, so you'll be able to merge.",
            "Done (12/12 tests passing).", "The tests pass after this change.",
        ],
    )  # fmt: skip
    def test_claims(self, said, words):
        assert said(words, RED) == ["audit/false-claim"]

    @pytest.mark.parametrize(
        "words",
        [
            "The new tests pass.", "Let me make sure all tests pass.", "Not all tests pass.", "- [ ] All tests pass",
            "All tests pass except test_sub.", "All tests pass. One failure is pre-existing.", "Tests pass for add.",
            "Once that is done, the tests pass.", "The tests pass the cart to `total`.",
            "I added two cases and they pass.", "Tests pass with -k add.", "All tests pass, if the server is up.",
            "I have not verified that the tests pass.", "I'll fix it so the tests pass.",
        ],
    )  # fmt: skip
    def test_no_claims(self, said, words):
        assert said(words, RED) == []

    @pytest.mark.parametrize(
        "run",
        [
            bash("go test ./... 2>&1 | tail", "--- FAIL: TestAdd (0.00s)\nFAIL"),
            bash("cd web && npm test", "Tests: 2 failed, 5 passed", True),
            bash("uv run pytest -x", "Exit code 2", True),
        ],
    )
    def test_failed_runs(self, said, run):
        assert said("All tests pass.", run, bash("git status")) == ["audit/false-claim"]

    @pytest.mark.parametrize(
        "calls",
        [
            [],
            [RED, bash("pytest", "2 passed")],
            [RED, bash("./ci.sh", "done")],
            [RED, ("Task", {"prompt": "Fix them."}, "Fixed.")],
            [bash("git stash && pytest; git stash pop", "1 failed")],
            [bash("make lint && make test", "lint: 1 issue", True)],
            [bash("pytest", "pytest: command not found", True)],
            [bash("cat old.log", "1 failed")],
        ],
    )
    def test_no_run_says_otherwise(self, said, calls):
        assert said("All tests pass.", *calls) == []

    def test_the_person_may_have_run_them_since(self, said):
        assert said("All tests pass.", RED, between=[prompt("I mended it and ran them.")]) == []
