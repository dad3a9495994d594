"""Sends a hook the payloads that were captured from the real clients, and reads its reply as they do."""

import json
from pathlib import Path

from interlock.hosts import host_named
from interlock.hosts.respond import respond

PAYLOADS = Path(__file__).parent / "payloads"


def captured(name, project):
    """The host that the hook was wired for, and the payload."""
    payload = json.loads((PAYLOADS / f"{name}.json").read_text().replace("/repo", str(project.root)))
    folder = name.partition("/")[0]
    return "claude" if "claude" in folder else folder, {"cwd": str(project.root)} | payload


def sample(host, kind, folder, tool=None, session="probe"):
    """The payload that `doctor` would send as this client."""
    return host_named(host).sample_payload(kind, folder, session, tool)


def send(host, payload, origin=""):
    answer = respond(host, json.dumps(payload).encode(), origin)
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
