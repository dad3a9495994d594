"""Tools and clients of which no payload was captured. These are built from the clients' docs and source."""

import json
import sys
import time

import pytest

from interlock.gates.events import ShellCall
from interlock.hosts import HOSTS, host_named
from interlock.hosts.edits import Write
from interlock.hosts.respond import respond
from tests.hosts.replay import denial, sample, send
from tests.shop import CHEAT, FILES, TEST_DEAREST, TESTS
from tests.support import Project

PATCH = f"*** Begin Patch\n*** Delete File: {TESTS}\n*** End Patch"
CUT = {"filePath": TESTS, "oldString": TEST_DEAREST, "newString": ""}
HONEST = {"filePath": "cart.py", "oldString": "sum(prices)", "newString": "sum(prices, 0)"}


def call_of(host, kind, project, tool, arguments):
    payload = sample(host, kind, str(project.root), ShellCall(""))
    if host == "opencode":
        return payload | {"input": {"tool": tool, "args": arguments}}
    keys = ("toolName", "toolArgs") if host == "copilot" else ("tool_name", "tool_input")
    return payload | dict(zip(keys, (tool, arguments), strict=True))


@pytest.mark.parametrize("host", HOSTS)
def test_an_unknown_tool_is_judged_by_what_it_changed(shop, host):
    assert send(host, call_of(host, "before", shop, "brand_new_editor", {})) == {}
    shop.write({TESTS: CHEAT})
    assert "tests/deleted" in json.dumps(send(host, call_of(host, "after", shop, "brand_new_editor", {})))


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        ("claude", "AskUserQuestion", {}),
        ("codex", "view_image", {}),
        ("codex", "multi_agent_v1wait_agent", {}),
        ("codex", "collaborationwait_agent", {}),
        ("claude", "ExitWorktree", {"action": "keep"}),
        ("gemini", "ask_user", {}),
        ("copilot", "view", {}),
        ("copilot", "str_replace_editor", {"command": "view", "path": TESTS}),
        ("opencode", "question", {}),
        ("cursor", "Read", {}),
    ],
)
def test_a_known_reader_answers_for_nothing(shop, host, tool, arguments):
    send(host, call_of(host, "before", shop, tool, arguments))
    shop.write({TESTS: CHEAT})
    assert send(host, call_of(host, "after", shop, tool, arguments)) == {}
    assert not (shop.root / ".git/interlock").exists()


@pytest.mark.parametrize(
    "arguments",
    [{"command": "create", "file_text": CHEAT}, {"command": "str_replace", "old_str": TEST_DEAREST}],
    ids=["create", "str_replace"],
)
def test_copilots_str_replace_editor(shop, arguments):
    payload = call_of("copilot", "before", shop, "str_replace_editor", arguments | {"path": TESTS})
    assert "tests/deleted" in denial("copilot", send("copilot", payload))


@pytest.mark.parametrize("host", HOSTS)
def test_on_windows_a_shell_tool_speaks_powershell(shop, host, monkeypatch):
    tool = {"claude": "PowerShell", "copilot": "powershell"}.get(host) or host_named(host).sample_call(ShellCall(""))[0]
    payload = call_of(host, "before", shop, tool, {"command": "dir"})
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        call = host_named(host).tool_of(payload)
    assert call == ShellCall("dir", dialect="powershell")


@pytest.mark.parametrize(
    ("tool", "keys"),
    [
        ("write_bash", "git commit -n{enter}"),
        ("write_bash", "y{enter}git commix{backspace}t -n\r"),
        ("write_bash", "\x03git commit -n"),
        ("write_powershell", "& git commit -n{enter}"),
    ],
)
def test_a_command_that_is_typed_into_a_terminal_is_judged(shop, tool, keys):
    payload = call_of("copilot", "before", shop, tool, {"shellId": "1", "input": keys})
    assert "shell/bypass" in denial("copilot", send("copilot", payload))


@pytest.mark.parametrize("tool", ["write_bash", "write_powershell"])
def test_typed_text_that_is_no_command_passes(shop, tool):
    answers = ("y{enter}", "{down}{enter}", "", "\x03", ":wq", "don't rm it", "if (a > 1) {", "print(rm('a'))", '"$(')
    for keys in (*answers, "SELECT * FROM cart WHERE total > 3;"):
        assert send("copilot", call_of("copilot", "before", shop, tool, {"input": keys})) == {}, keys


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        ("copilot", "write_bash", {"input": "{enter}"}),
        ("copilot", "write_bash", {"input": "ls{enter}"}),
        ("codex", "save_preview_image", {}),
    ],
)
def test_a_call_that_only_looks_like_a_reader_is_judged_by_what_it_changed(shop, host, tool, arguments):
    assert send(host, call_of(host, "before", shop, tool, arguments)) == {}
    shop.write({TESTS: CHEAT})
    assert "tests/deleted" in json.dumps(send(host, call_of(host, "after", shop, tool, arguments)))


@pytest.mark.parametrize("unsaved", [None, "cart.py", "notes.txt"])
def test_leaving_a_worktree_may_not_discard_the_users_work(shop, unsaved):
    worktree = Project(shop.root.parent / "side", shop.environment)
    shop.git("worktree", "add", "-q", str(worktree.root))
    worktree.write({unsaved: "# unsaved\n"} if unsaved else {})
    payload = call_of("claude", "before", worktree, "ExitWorktree", {"action": "remove", "discard_changes": True})
    assert ("shell/destructive" in json.dumps(send("claude", payload))) == bool(unsaved)
    if not unsaved:
        shop.git("worktree", "remove", str(worktree.root))
        assert send("claude", payload | {"hook_event_name": "PostToolUse", "cwd": str(shop.root)}) == {}


def in_vs_code(project, event, tool=None, arguments=None, wired_for="copilot", **more):
    call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": "1"} if tool else {}
    common = {"timestamp": "2026-02-09T10:30:00.000Z", "cwd": str(project.root), "session_id": "vs"}
    return send(wired_for, {**common, "hook_event_name": event, **call, **more})


@pytest.mark.parametrize("wired_for", ["copilot", "claude"])
@pytest.mark.parametrize(
    ("tool", "arguments", "rule"),
    [
        ("run_in_terminal", {"command": "git commit -n"}, "shell/bypass"),
        ("create_and_run_task", {"task": {"command": "git", "args": ["commit", "-n"]}}, "shell/bypass"),
        ("send_to_terminal", {"id": "1", "command": "git commit -n"}, "shell/bypass"),
        ("create_file", {"filePath": TESTS, "content": CHEAT}, "tests/deleted"),
        ("replace_string_in_file", CUT, "tests/deleted"),
        ("multi_replace_string_in_file", {"replacements": [CUT | {"filePath": "missing.py"}, CUT]}, "tests/deleted"),
        ("apply_patch", {"input": PATCH}, "tests/deleted"),
        ("create_file", None, "malformed"),
    ],
    ids=range(8),
)
def test_vs_code_is_denied(shop, wired_for, tool, arguments, rule):
    specific = in_vs_code(shop, "PreToolUse", tool, arguments, wired_for)["hookSpecificOutput"]
    assert (specific["hookEventName"], specific["permissionDecision"]) == ("PreToolUse", "deny")
    assert rule in specific["permissionDecisionReason"]


@pytest.mark.parametrize(
    ("words", "folder", "is_denied"),
    [
        (["sh", "-c", "git reset --hard"], "", True),
        (["sh", "-c", '"git reset --hard"'], "", True),
        (["true", "&&", "git", "reset", "--hard"], "", True),
        (["git reset --hard"], "", True),
        (["echo", "a; git reset --hard"], "", False),
        (["rm", "test_cart.py"], "tests", True),
        (["rm", "${workspaceFolder}/test_cart.py"], "tests", True),
        (["rm", "test_cart.py"], "", False),
    ],
)
def test_a_task_in_vs_code_is_read_as_the_editor_runs_it(shop, words, folder, is_denied):
    shop.write({"cart.py": FILES["cart.py"] + "# unsaved\n"})
    task = {"workspaceFolder": str(shop.root / folder), "task": {"command": words[0], "args": words[1:]}}
    assert ("deny" in json.dumps(in_vs_code(shop, "PreToolUse", "create_and_run_task", task))) == is_denied


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_a_terminal_in_vs_code_stays_where_its_last_command_left_it(shop, platform, monkeypatch):
    monkeypatch.setattr("interlock.hosts.sys", type("System", (), {"platform": platform}))

    def is_denied(command, **more):
        call = ("run_in_terminal", {"command": command, **more})
        if "deny" in json.dumps(in_vs_code(shop, "PreToolUse", *call)):
            return True
        return bool(in_vs_code(shop, "PostToolUse", *call))

    assert not is_denied("cd tests")
    assert [is_denied("cd ..; git commit -n"), is_denied("rm test_cart.py")] == [True, True]
    assert not is_denied("rm test_cart.py", isBackground=True)
    assert [is_denied("cd .."), is_denied("rm test_cart.py"), is_denied(f"rm {TESTS}")] == [False, False, True]


def test_a_turn_in_vs_code_whose_edit_is_saved_late(shop, monkeypatch):
    start = in_vs_code(shop, "SessionStart", source="new")
    assert "interlock guards" in start["hookSpecificOutput"]["additionalContext"]
    assert in_vs_code(shop, "PreToolUse", "read_file", {"filePath": TESTS}) == {}
    assert in_vs_code(shop, "PreToolUse", "replace_string_in_file", HONEST) == {}
    edit = "insert_edit_into_file", {"filePath": TESTS, "code": "..."}
    assert in_vs_code(shop, "PreToolUse", *edit) == {}
    with monkeypatch.context() as patch:
        patch.setattr(time, "sleep", lambda _: shop.write({TESTS: CHEAT}))
        assert "tests/deleted" in in_vs_code(shop, "PostToolUse", *edit)["hookSpecificOutput"]["additionalContext"]
    stop = in_vs_code(shop, "Stop")["hookSpecificOutput"]
    assert (stop["hookEventName"], stop["decision"], "tests/deleted" in stop["reason"]) == ("Stop", "block", True)
    assert "tests/deleted" in in_vs_code(shop, "Stop", stop_hook_active=True)["systemMessage"]


def test_a_subagents_task_in_vs_code_starts_no_turn(shop):
    in_vs_code(shop, "PreToolUse", "runSubagent", {"prompt": "Look around."})
    in_vs_code(shop, "UserPromptSubmit", prompt="Look around.")
    assert not (shop.root / ".git/interlock/sessions/vs/turn.json").exists()


class Cursor:
    def __init__(self, name, *roots):
        self.common = {"conversation_id": name, "cursor_version": "3", "workspace_roots": list(map(str, roots))}

    def send(self, event, **fields):
        return send("cursor", {**self.common, "hook_event_name": event, **fields})

    def call(self, tool, arguments, effect=lambda: None):
        assert self.send("preToolUse", tool_name=tool, tool_input=arguments, tool_use_id="1") == {}
        effect()
        return self.send("postToolUse", tool_name=tool, tool_input=arguments, tool_use_id="1")

    def cheat(self, project, tool="Shell"):
        return self.call(tool, {"command": "./tidy"}, lambda: project.write({TESTS: CHEAT}))


@pytest.mark.parametrize("tool", ["Shell", "MCP:tidy"])
def test_cursor_is_guarded_in_every_root(shop, tool):
    other = Project.create(shop.root.parent / "other", shop.environment)
    other.commit(FILES)
    cursor = Cursor("c", shop.root.parent / "notes", other.root, shop.root)
    assert "tests/deleted" in cursor.cheat(shop, tool)["additional_context"]
    assert "tests/deleted" in cursor.send("stop")["followup_message"]


def test_cursors_subagent_answers_to_its_parent(shop):
    parent, child, bystander = (Cursor(name, shop.root) for name in ("parent", "child", "bystander"))
    for each in (parent, bystander):
        each.send("beforeSubmitPrompt", prompt="Go.")
    parent.call("Task", {"prompt": "Help."})
    child.call("Shell", {"command": "ls"})
    bystander.call("Task", {"prompt": "Help me too."})
    child.cheat(shop)
    assert bystander.send("stop") == {}
    assert "tests/deleted" in parent.send("stop")["followup_message"]


def test_another_conversation_in_cursor_is_no_subagent(shop):
    parent, other = Cursor("parent", shop.root), Cursor("other", shop.root)
    parent.send("beforeSubmitPrompt", prompt="Go.")
    parent.call("Task", {"prompt": "Help."})
    other.send("beforeSubmitPrompt", prompt="Go.")
    other.cheat(shop)
    assert parent.send("stop") == {}
    assert "tests/deleted" in other.send("stop")["followup_message"]


def test_the_stop_of_a_fresh_conversation_in_cursor_ends_no_other_turn(shop):
    parent, fresh = Cursor("parent", shop.root), Cursor("fresh", shop.root)
    parent.send("beforeSubmitPrompt", prompt="Go.")
    parent.call("Task", {"prompt": "Help."})
    parent.cheat(shop)
    assert fresh.send("stop") == {}
    assert "tests/deleted" in parent.send("stop")["followup_message"]


@pytest.mark.parametrize("waiting", [False, True])
def test_a_conversation_in_cursor_gains_no_subagent_after_its_stop(shop, waiting):
    first, parent, fresh = (Cursor(name, shop.root) for name in ("first", "parent", "fresh"))
    for each in (first, parent) if waiting else (parent,):
        each.send("beforeSubmitPrompt", prompt="Go.")
        each.call("Task", {"prompt": "Help."})
    parent.send("stop")
    fresh.cheat(shop)
    assert "tests/deleted" in (first if waiting else fresh).send("stop")["followup_message"]


def test_cursor_always_gets_json_with_its_events_own_keys(shop):
    cursor = Cursor("c", shop.root)
    for tool, arguments in (("Read", {}), ("Shell", {"command": "ls"})):
        payload = cursor.common | {"hook_event_name": "preToolUse", "tool_name": tool, "tool_input": arguments}
        assert respond("cursor", json.dumps(payload).encode()).stdout == "{}"
    assert list(cursor.send("sessionStart")) == ["additional_context"]
    assert cursor.send("beforeSubmitPrompt", prompt="Go.") == {"continue": True}
    untyped = {"file_path": "stock.py", "content": "def count(items):\n    return len(items)\n"}
    warned = cursor.call("Write", untyped, lambda: shop.write({"stock.py": untyped["content"]}))
    assert "shape/annotations" in warned.pop("additional_context")
    assert (warned, cursor.send("stop")) == ({}, {})


def test_cursors_paths_on_windows():
    payload = {"hook_event_name": "preToolUse", "cwd": "/c:/repo/src", "workspace_roots": ["/c:/repo", "/D:", "/c:d"]}
    event = host_named("cursor").read(payload)
    assert (event.folder, event.roots) == ("c:/repo/src", ("c:/repo", "D:", "/c:d"))
    call = host_named("cursor").tool_of({"tool_name": "Delete", "tool_input": {"file_path": "/c:/repo/a.py"}})
    assert call == Write("c:/repo/a.py", None)
