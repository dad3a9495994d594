"""Only a prompt that the user sent may start a turn or approve a finding."""

import json

import pytest

from interlock.hosts.edits import Write
from tests.hosts.replay import captured, denial, sample, send
from tests.shop import CHEAT, TEST_EMPTY, TESTS, WHOLE

APPROVE = "interlock approve --path tests/**"
PROMPTS = {
    "claude": "claude/UserPromptSubmit",
    "codex": "codex/UserPromptSubmit",
    "gemini": "gemini/BeforeAgent",
    "copilot": "copilot/userPromptSubmitted",
}


class Chat:
    def __init__(self, project, host):
        self.project, self.host = project, host

    def replay(self, name, **changes):
        ids = ("session_id", "sessionId", "parentAgentId")
        payload = captured(name, self.project)[1]
        return send(self.host, payload | {key: "probe" for key in ids if key in payload} | changes)

    def prompt(self, text):
        if self.host == "opencode":
            payload = {"event": "chat.message", "session": "probe", "cwd": str(self.project.root), "prompt": text}
            return send(self.host, payload)
        return self.replay(PROMPTS[self.host], prompt=text)

    def call(self, tool, arguments):
        payload = sample(self.host, "before", str(self.project.root))
        named = {"tool_name": tool, "tool_input": arguments, "input": {"tool": tool, "args": arguments}}
        return denial(self.host, send(self.host, payload | named))

    def may_write(self, text):
        before, after = (
            sample(self.host, kind, str(self.project.root), Write(TESTS, text)) for kind in ("before", "after")
        )
        if denial(self.host, send(self.host, before)):
            return False
        self.project.write({TESTS: text})
        send(self.host, after)
        return True


@pytest.mark.parametrize("host", [*PROMPTS, "opencode"])
def test_the_users_prompt_starts_a_turn(shop, host):
    chat = Chat(shop, host)
    assert chat.may_write(WHOLE + TEST_EMPTY)
    chat.prompt("Go on.")
    assert not chat.may_write(WHOLE)


@pytest.mark.parametrize(
    "name",
    [
        "claude/UserPromptSubmit-task-notification",
        "codex/UserPromptSubmit-in-subagent",
        "copilot/userPromptSubmitted-in-subagent",
        "copilot/userPromptSubmitted-notification",
        "copilot/userPromptSubmitted-stop-feedback",
        "gemini/BeforeAgent-stop-feedback",
    ],
)
def test_a_prompt_that_the_client_sent_does_not(shop, name):
    chat = Chat(shop, name.partition("/")[0])
    assert chat.may_write(WHOLE + TEST_EMPTY)
    assert chat.replay(name) == {}
    assert chat.may_write(WHOLE)


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        ("claude", "CronCreate", lambda text: {"cron": "* * * * *", "prompt": text}),
        ("claude", "ScheduleWakeup", lambda text: {"delaySeconds": 60, "prompt": text}),
        ("codex", "multi_agent_v1send_input", lambda text: {"target": "probe", "message": text}),
        ("codex", "multi_agent_v1send_input", lambda text: {"target": "probe", "items": [{"text": text}]}),
        ("opencode", "task", lambda text: {"task_id": "probe", "prompt": text}),
    ],
)
def test_nor_does_one_that_the_agent_wrote_for_itself(shop, host, tool, arguments):
    chat = Chat(shop, host)
    assert "Only the user" in chat.call(tool, arguments(APPROVE))
    assert chat.may_write(WHOLE + TEST_EMPTY)
    assert not chat.call(tool, arguments("Go on."))
    chat.prompt("Go on.")
    assert chat.may_write(WHOLE)


@pytest.mark.parametrize(("host", "text"), [("claude", APPROVE), ("codex", APPROVE), ("opencode", f'"{APPROVE}"')])
def test_the_user_approves_in_the_chat(shop, host, text):
    chat = Chat(shop, host)
    chat.prompt(text)
    assert chat.may_write(CHEAT)


@pytest.mark.parametrize(
    ("host", "text"), [("copilot", APPROVE), ("gemini", f"<hook_context>Hello.</hook_context>\n\n{APPROVE}")]
)
def test_but_not_where_the_sender_is_unknown(shop, host, text):
    chat = Chat(shop, host)
    assert "in a terminal" in json.dumps(chat.prompt(text))
    assert not chat.may_write(CHEAT)
