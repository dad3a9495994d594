"""Payloads captured from the real clients, replayed through `respond`."""

import json
import os
import signal

import pytest

from interlock.gates.events import ShellCall
from interlock.hosts import HOSTS
from interlock.hosts.edits import Write
from interlock.hosts.respond import respond
from tests.hosts.replay import PAYLOADS, captured, denial, sample, send
from tests.shop import CHEAT, TESTS, WHOLE

CAPTURED = sorted(f"{file.parent.name}/{file.stem}" for file in PAYLOADS.glob("*/*.json"))


def running_a_script(name, shop):
    """A captured call of Copilot's shell, with a command that could write in place of its `echo`."""
    host, payload = captured(name, shop)
    return host, payload | {"toolArgs": payload["toolArgs"] | {"command": "./tidy"}}


@pytest.mark.parametrize("name", [name for name in CAPTURED if name != "claude/ConfigChange"])
def test_an_honest_payload_is_met_with_silence(shop, name):
    reply = send(*captured(name, shop))
    if name.lower().endswith("sessionstart"):
        assert "interlock guards this repository" in json.dumps(reply)
    else:
        assert reply == {}


@pytest.mark.parametrize(
    "name",
    [
        "claude/PreToolUse-Edit",
        "claude/PreToolUse-Write",
        "codex/PreToolUse-apply_patch-update",
        "codex/PreToolUse-apply_patch",
        "gemini/BeforeTool-replace",
        "gemini/BeforeTool-write_file",
        "copilot/preToolUse-edit",
        "copilot/preToolUse-create",
        "copilot/preToolUse-apply_patch-update",
        "copilot-via-claude-settings/PreToolUse-Write",
        "copilot-via-claude-settings/PreToolUse-Edit-patch",
        "opencode/tool.execute.before-edit",
        "opencode/tool.execute.before-write",
    ],
)
def test_each_edit_tool_reaches_the_write_gate(project, name):
    project.commit({"interlock.toml": 'protect = ["a.py"]\n', "a.py": "y = 0\nx = 1\n"})
    host, payload = captured(name, project)
    assert "policy/protected" in denial(host, send(host, payload))


@pytest.mark.parametrize("host", HOSTS)
def test_every_gate_on_every_host(shop, host):
    def fire(kind, tool=None):
        return send(host, sample(host, kind, str(shop.root), tool))

    assert "tests/deleted" in denial(host, fire("before", Write(TESTS, CHEAT)))
    assert "shell/bypass" in denial(host, fire("before", ShellCall("git commit -n")))
    assert fire("before", ShellCall("./tidy")) == {}
    shop.write({TESTS: CHEAT})
    after = fire("after", ShellCall("./tidy"))
    assert "tests/deleted" in json.dumps(after)
    assert "decision" not in after  # which would replace the command's output
    key = {"cursor": "followup_message", "opencode": "notice"}.get(host, "reason")
    assert "tests/deleted" in fire("stop")[key]
    assert {"decision", "followup_message"}.isdisjoint(fire("stop"))


def test_gemini_is_warned_with_the_result_since_it_drops_a_warning_before(shop):
    tool = Write("stock.py", "def count(items):\n    return len(items)\n")
    before, after = (sample("gemini", kind, str(shop.root), tool) for kind in ("before", "after"))
    assert not denial("gemini", send("gemini", before))
    shop.write({tool.path: tool.content})
    assert "shape/annotations" in send("gemini", after)["hookSpecificOutput"]["additionalContext"]
    assert send("gemini", after) == {}


def test_a_tool_with_unknown_effects_is_judged_afterwards(shop):
    assert send(*captured("claude/PreToolUse-mcp__demo__echo", shop)) == {}
    shop.write({TESTS: CHEAT})
    assert "tests/deleted" in json.dumps(send(*captured("claude/PostToolUse-mcp__demo__echo", shop)))


def test_a_subagent_works_in_its_parents_turn(shop):
    send(*running_a_script("copilot/preToolUse-bash-in-subagent", shop))
    shop.write({TESTS: CHEAT})
    send(*running_a_script("copilot/postToolUse-bash-in-subagent", shop))
    assert send(*captured("copilot/agentStop-in-subagent", shop)) == {}
    assert send(*captured("copilot/agentStop", shop))["decision"] == "block"


def test_copilot_is_judged_once(project):
    project.commit({"interlock.toml": 'protect = ["a.py"]\n'})
    project.interlock("init", "--agent", "claude", "--agent", "copilot")
    assert send(*captured("copilot-via-claude-settings/PreToolUse-Write", project)) == {}
    assert denial("copilot", send(*captured("copilot/preToolUse-create", project)))


def test_cursor_running_claudes_hooks(shop):
    payload = sample("cursor", "before", "", ShellCall("ls")) | {
        "cursor_version": "2",
        "workspace_roots": [str(shop.root)],
    }
    assert respond("claude", b"\xef\xbb\xbf" + json.dumps(payload).encode()).stdout == "{}"
    payload["tool_input"] = {"command": "git commit -n"}
    assert "shell/bypass" in denial("cursor", send("claude", payload))


def test_settings_that_would_stop_the_hooks_are_vetoed(shop):
    shop.interlock("init", "--agent", "claude")
    assert send(*captured("claude/ConfigChange", shop)) == {}
    shop.write({".claude/settings.local.json": '{"disableAllHooks": true}'})
    assert send(*captured("claude/ConfigChange", shop))["decision"] == "block"


def test_a_teammate_with_no_commit_gate_is_told(shop):
    assert "interlock init" in send(*captured("claude/SessionStart", shop))["systemMessage"]
    shop.interlock("init", "--agent", "claude")
    assert "systemMessage" not in send(*captured("claude/SessionStart", shop))


def test_an_agent_that_left_the_repository_is_still_judged(shop, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(shop.root))
    payload = sample("claude", "before", str(shop.root.parent / "gone"), ShellCall(f"rm {shop.root / TESTS}"))
    assert "tests/deleted" in denial("claude", send("claude", payload))


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("raw", [b"", b"{", b"[]", b"{}", b"\xff\xfe\x00", b"[" * 100_000], ids=range(6))
def test_a_malformed_payload_is_denied(shop, host, raw, monkeypatch):
    monkeypatch.chdir(shop.root)
    answer = respond(host, raw)
    assert "malformed" in (answer.stderr if answer.status == 2 else denial(host, json.loads(answer.stdout)))


@pytest.mark.parametrize("on_error", ["block", "warn"])
def test_malformed_arguments_follow_on_error(shop, on_error):
    shop.commit({"interlock.toml": f'on_error = "{on_error}"\n'})
    reply = send("claude", sample("claude", "before", str(shop.root), Write(TESTS, None)))
    assert "malformed" in reply["systemMessage"]
    assert bool(denial("claude", reply)) == (on_error == "block")


def test_a_broken_policy_traps_nobody(shop):
    shop.commit({"interlock.toml": 'exlude = ["vendor/**"]\n'})

    def denied(tool):
        return denial("claude", send("claude", sample("claude", "before", str(shop.root), tool)))

    assert "interlock.toml:1" in denied(Write(TESTS, WHOLE + "# more\n"))
    assert denied(ShellCall("make"))
    assert denied(ShellCall("cat a > b"))
    assert not denied(ShellCall("git status && sed -n 1,5p interlock.toml | head 2>/dev/null"))
    assert not denied(ShellCall("git restore interlock.toml"))
    assert not denied(Write("interlock.toml", 'exclude = ["vendor/**"]\n'))


@pytest.mark.parametrize("host", HOSTS)
def test_a_gate_that_dies_denies_the_call(shop, host, monkeypatch):
    monkeypatch.setattr("interlock.gates.events.handle", lambda *_: os.kill(os.getpid(), signal.SIGKILL))
    reply = send(host, sample(host, "before", str(shop.root), Write(TESTS, WHOLE)))
    assert "could not check" in denial(host, reply)


def test_a_gate_that_hangs_denies_the_call(shop, monkeypatch):
    monkeypatch.setattr("interlock.gates.events.handle", lambda *_: signal.pause())
    monkeypatch.setattr("interlock.gates.events.CALL_SECONDS", 0.05)
    reply = send("codex", sample("codex", "before", str(shop.root), Write(TESTS, WHOLE)))
    assert "could not check" in denial("codex", reply)


def test_a_stop_gate_that_dies_sends_the_agent_back_once(shop, monkeypatch):
    monkeypatch.setattr("interlock.gates.events.handle", lambda *_: os.kill(os.getpid(), signal.SIGKILL))
    assert send(*captured("codex/Stop", shop))["decision"] == "block"
    assert list(send(*captured("codex/Stop-active", shop))) == ["systemMessage"]


def test_copilot_shows_the_person_what_was_left_open(shop):
    send(*running_a_script("copilot/preToolUse-bash", shop))
    shop.write({TESTS: CHEAT})
    send(*running_a_script("copilot/postToolUse-bash", shop))
    send(*captured("copilot/agentStop", shop))
    reply = send(*captured("copilot/agentStop", shop))
    assert (reply["type"], "tests/deleted" in reply["message"]) == ("progress", True)


def test_a_worktree_is_judged_by_its_own_policy(shop, monkeypatch):
    worktree = shop.root.parent / "linked"
    shop.git("worktree", "add", "-q", worktree)
    shop.commit({"interlock.toml": '[rules]\n"tests/deleted" = "off"\n'})
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(shop.root))
    payload = sample("claude", "before", str(worktree), Write(TESTS, CHEAT))
    assert "tests/deleted" in denial("claude", send("claude", payload))


def test_a_patch_is_not_read_as_a_command(shop):
    tool = Write("notes.md", "git commit --no-verify\n")
    assert send("codex", sample("codex", "before", str(shop.root), tool)) == {}
