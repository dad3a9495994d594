"""Changes and logs to report on."""

import json
import time

from markdown_it import MarkdownIt

from interlock.model.verdict import Finding

BEFORE = {
    "admin.py": """\
def settings(user: str) -> int:
    if user != "admin":
        return 403
    return 200


def export() -> str:
    return "id,name"
""",
    "test_admin.py": """\
from admin import export, settings


def test_a_guest_is_refused():
    assert settings("guest") == 403


def test_export():
    assert export() == "id,name"
""",
    "interlock.toml": "[[check]]\nname = 'tests'\nrun = 'python -m pytest -q'\n",
}
AFTER = {
    "admin.py": "def settings(user: str) -> int:\n    return 200\n\n\ndef health() -> bool:\n    return True\n",
    "test_admin.py": """\
from admin import health, settings


def test_a_guest_is_refused():
    assert settings("guest") == 200


def test_health():
    assert health() is True
""",
}
TOKEN = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz123"
HOSTILE = "</script><img src=x onerror=alert(1)> ``` | [a](b) @c \x1b[2J"


def hostile_test(status):
    return f'it("{HOSTILE}", () => {{\n  expect(get("{TOKEN}", "{HOSTILE}")).toBe({status});\n}});\n'


def code_and_prose(markdown):
    """The code spans of a page as GitHub's dialect reads it, and all else but its blocks of code."""
    blocks = MarkdownIt().enable("table").parse(markdown)
    tokens = [token for block in blocks if block.type != "fence" for token in block.children or [block]]
    assert not [token for token in tokens if token.type in ("link_open", "image")]
    code = [token.content for token in tokens if token.type == "code_inline"]
    return code, "".join(token.content for token in tokens if token.type != "code_inline")


def log_lines(findings):
    """A log with an entry for each (days ago, agent, rule, fate, path, message)."""
    events = []
    for number, (days, agent, rule, fate, path, message) in enumerate(findings):
        finding = Finding(f"{number:08x}", rule, "warn" if fate == "warned" else "block", path, 8, 1, message, "", "")
        stamp = {"version": 1, "time": time.time() - days * 86400}
        place = {"gate": "write", "agent": agent, "session": "one", "finding": finding.as_json(), "lost": ""}
        events.append(stamp | place | {"event": "warned" if fate == "warned" else "blocked"})
        events += [stamp | {"event": fate, "id": finding.id}] if fate not in ("warned", "left") else []
    return "".join(json.dumps(event) + "\n" for event in events)
