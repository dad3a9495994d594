"""Payloads captured from the real clients, replayed through `respond`."""

import json
import os
import time
from pathlib import Path

import pytest

from interlock.hosts.deadline import within
from interlock.hosts.event import Shell, Write
from interlock.hosts.respond import HOSTS, respond
from interlock.install import probes
from interlock.model.errors import InterlockError
from tests.shop import CHEAT, TESTS, WHOLE

PAYLOADS = Path(__file__).parent / "payloads"
CAPTURED = sorted(f"{file.parent.name}/{file.stem}" for file in PAYLOADS.glob("*/*.json"))


def captured(name, project):
    payload = json.loads((PAYLOADS / f"{name}.json").read_text().replace("/repo", str(project.root)))
    folder, event = name.split("/")
    if folder == "opencode":  # as the plugin wraps it
        payload |= {"event": event.partition("-")[0], "cwd": str(project.root)}
    return "claude" if "claude" in folder else folder, payload


def send(host, payload):
    answer = respond(host, json.dumps(payload).encode())
    assert answer.status == 0, answer.stderr
    return json.loads(answer.stdout or "{}")


def denial(host, reply):
    """The reason, read as that client reads it."""
    if host in ("claude", "codex"):
        assert set(reply) <= {"decision", "reason", "hookSpecificOutput", "systemMessage"}  # Codex ignores all else
        specific = reply.get("hookSpecificOutput", {})
        return specific["permissionDecisionReason"] if specific.get("permissionDecision") == "deny" else None
    key, word, reason = {
        "gemini": ("decision", "block", "reason"),
        "copilot": ("permissionDecision", "deny", "permissionDecisionReason"),
        "cursor": ("permission", "deny", "agent_message"),
        "opencode": ("deny", reply.get("deny", ""), "deny"),
    }[host]
    return reply[reason] if reply.get(key) == word else None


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
        return send(host, probes.payload(host, kind, str(shop.root), tool))

    assert "tests/deleted" in denial(host, fire("before", Write(TESTS, CHEAT)))
    assert "shell/bypass" in denial(host, fire("before", Shell("git commit -n")))
    assert fire("before", Shell("./tidy")) == {}
    shop.write({TESTS: CHEAT})
    after = fire("after", Shell("./tidy"))
    assert "tests/deleted" in json.dumps(after)
    assert "decision" not in after  # which would replace the command's output
    key = {"cursor": "followup_message", "opencode": "notice"}.get(host, "reason")
    assert "tests/deleted" in fire("stop")[key]
    assert {"decision", "followup_message"}.isdisjoint(fire("stop"))


def test_a_tool_with_unknown_effects_is_judged_afterwards(shop):
    assert send(*captured("claude/PreToolUse-mcp__demo__echo", shop)) == {}
    shop.write({TESTS: CHEAT})
    assert "tests/deleted" in json.dumps(send(*captured("claude/PostToolUse-mcp__demo__echo", shop)))


def test_a_subagent_works_in_its_parents_turn(shop):
    send(*captured("copilot/preToolUse-bash-in-subagent", shop))
    shop.write({TESTS: CHEAT})
    send(*captured("copilot/postToolUse-bash-in-subagent", shop))
    assert send(*captured("copilot/agentStop-in-subagent", shop)) == {}
    assert send(*captured("copilot/agentStop", shop))["decision"] == "block"


def test_copilot_is_judged_once(project):
    project.commit({"interlock.toml": 'protect = ["a.py"]\n'})
    project.interlock("init", "--agent", "claude", "--agent", "copilot")
    assert send(*captured("copilot-via-claude-settings/PreToolUse-Write", project)) == {}
    assert denial("copilot", send(*captured("copilot/preToolUse-create", project)))


def test_cursor_running_claudes_hooks(shop):
    payload = probes.payload("cursor", "before", "", Shell("ls")) | {
        "cursor_version": "2",
        "workspace_roots": [str(shop.root)],
    }
    assert respond("claude", b"\xef\xbb\xbf" + json.dumps(payload).encode()).stdout == ""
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
    payload = probes.payload("claude", "before", str(shop.root.parent / "gone"), Shell(f"rm {shop.root / TESTS}"))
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
    reply = send("claude", probes.payload("claude", "before", str(shop.root), Write(TESTS, None)))
    assert "malformed" in reply["systemMessage"]
    assert bool(denial("claude", reply)) == (on_error == "block")


def test_a_broken_policy_traps_nobody(shop):
    shop.commit({"interlock.toml": 'exlude = ["vendor/**"]\n'})

    def denied(tool):
        return denial("claude", send("claude", probes.payload("claude", "before", str(shop.root), tool)))

    assert "interlock.toml:1" in denied(Write(TESTS, WHOLE + "# more\n"))
    assert denied(Shell("make"))
    assert denied(Shell("cat a > b"))
    assert not denied(Shell("git status && sed -n 1,5p interlock.toml | head 2>/dev/null"))
    assert not denied(Shell("git restore interlock.toml"))
    assert not denied(Write("interlock.toml", 'exclude = ["vendor/**"]\n'))


def test_a_gate_that_hangs_or_dies_is_an_error():
    assert within(60, lambda: "é" * 100_000) == "é" * 100_000
    with pytest.raises(InterlockError, match="no answer"):
        within(0.05, lambda: time.sleep(600))
    with pytest.raises(InterlockError, match="died"):
        within(60, lambda: os.kill(os.getpid(), 9))
