import json
import shlex

import pytest

from interlock.agent import CommandHook, RequiredStep, ToolResult
from tests.agent.server import call

SCRIPT = [call("note", text="a"), "Done."]


def printing(reply):
    return CommandHook(f"echo {shlex.quote(json.dumps(reply))}")


def specific(**reply):
    return printing({"hookSpecificOutput": reply})


@pytest.mark.parametrize(
    ("hook", "reason"),
    [
        (lambda call: f"No notes about {call.arguments['text']}.", "No notes about a."),
        (lambda call: 1 / 0, "ZeroDivisionError"),
        (lambda call: False, "Refused by"),
        (CommandHook("echo Not today. >&2; exit 2"), "Not today."),
        (CommandHook("exit 2"), "Denied by a hook."),
        (CommandHook("exit 1"), "exit status 1"),
        (CommandHook("./no-such-hook"), "exit status 127"),
        (CommandHook("sleep 30", timeout=0.05), "no answer"),
        (CommandHook("echo '{broken'"), "JSONDecodeError"),
        (CommandHook("exit 0", matcher="("), "could not decide"),
        (specific(permissionDecision="deny", permissionDecisionReason="Too much."), "Too much."),
        (specific(permissionDecision="ask"), "Denied by a hook."),
        (specific(permissionDecision="allow", updatedInput={"text": "b"}), "not supported"),
        (printing({"decision": "block", "reason": "Old style."}), "Old style."),
        (printing({"continue": False, "stopReason": "Enough."}), "Enough."),
    ],
)
def test_a_hook_that_objects_or_breaks_denies_and_the_model_reads_why(run, note, hook, reason):
    _, server = run(SCRIPT, tools=[note], before=[hook])
    assert note.taken == []
    assert reason in json.loads(server.results()[0])["message"]


@pytest.mark.parametrize(
    "hook",
    [
        lambda call: None,
        CommandHook("echo fine"),
        CommandHook("exit 2", matcher="not|notes"),
        specific(permissionDecision="allow"),
    ],
)
def test_a_hook_with_no_objection_lets_the_call_run(run, note, hook):
    run(SCRIPT, tools=[note], before=[hook])
    assert note.taken == ["a"]


def test_a_hook_sees_the_values_that_the_tool_would_get(run):
    def pay(cents: int, currency: str = "EUR") -> None: ...

    seen = []
    run([call("pay", cents="900"), "Done."], tools=[pay], before=[lambda call: seen.append(call.arguments)])
    assert seen == [{"cents": 900, "currency": "EUR"}]


def test_a_command_gets_claude_codes_payloads(run, note, tmp_path):
    hook = CommandHook(f"(cat; echo) >> {tmp_path}/payloads")
    run(SCRIPT, tools=[note], before=[hook], after=[hook])
    before, after = map(json.loads, (tmp_path / "payloads").read_text().splitlines())
    assert (before["hook_event_name"], before["tool_name"], before["tool_input"]) == (
        "PreToolUse",
        "note",
        {"text": "a"},
    )
    assert (after["hook_event_name"], after["tool_response"]) == ("PostToolUse", "noted a")


@pytest.mark.parametrize(
    ("hook", "read"),
    [
        (lambda call, result: ToolResult({"status": result.content.upper()}), '{"status": "NOTED A"}'),
        (lambda call, result: None, "noted a"),
        (specific(updatedToolOutput="tidied"), "tidied"),
        (specific(additionalContext="Mind the gap."), "noted a\n\nMind the gap."),
    ],
)
def test_an_after_hook_normalises_the_result(run, note, hook, read):
    _, server = run(SCRIPT, tools=[note], after=[hook])
    assert server.results() == [read]


@pytest.mark.parametrize(
    "hook", [lambda call, result: 1 / 0, lambda call, result: "", CommandHook("exit 1"), CommandHook("exit 2")]
)
def test_an_after_hook_that_blocks_or_breaks_withholds_the_result_and_the_success(run, note, hook):
    def publish() -> None: ...

    script = [call("note", text="a"), call("publish"), "Done."]
    step = RequiredStep("note", before="publish", succeeded=bool)
    _, server = run(script, tools=[note, publish], after=[hook], required=[step])
    withheld, denied = server.results()
    assert "The tool ran" in withheld
    assert "noted a" not in withheld
    assert "must succeed" in denied
