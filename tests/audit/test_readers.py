"""Each format, on what the real clients recorded against a scripted model and on the variants that they also write."""

import json
import sqlite3
from contextlib import closing

import pytest

from interlock.audit.auditor import audit
from interlock.audit.events import ToolUse
from interlock.audit.transcript import Transcript, ignore_progress
from interlock.trace.atif import export
from interlock.trace.journal import FORMAT, VERSION
from tests.audit.builders import RECORDED, SONNET, audit_of, codex, counter, rollout, rules, tokens, write


def recorded(client):
    return [json.loads(line) for line in (RECORDED / f"{client}.jsonl").read_text().splitlines()]


def calls(path):
    return [event for event in Transcript.open(path).events(ignore_progress) if isinstance(event, ToolUse)]


def document(folder, content):
    (folder / "run.json").write_text(json.dumps(content, indent=2))
    return folder / "run.json"


@pytest.mark.parametrize(
    ("client", "title", "requests", "expected"),
    [
        ("claude", "Claude Code", 5, (515, 250, 150, 100)),
        ("codex", "Codex", 5, (265, 250, 0, 100)),
        ("gemini", "Gemini CLI", 5, (265, 250, 0, 100)),
        ("copilot", "Copilot CLI", 5, (515, 250, 150, 100)),
        ("opencode", "OpenCode", 4, (414, 200, 120, 80)),
    ],
)
def test_a_recorded_session(client, title, requests, expected):
    report = audit([RECORDED / f"{client}.jsonl"])
    assert (report.transcripts, report.totals.requests, tokens(report)) == ({title: 1}, requests, expected)
    assert (report.calls, report.skipped, report.lies) == (4, [], [])
    commands = {call.result.split()[0]: call.failed for call in calls(RECORDED / f"{client}.jsonl")[2:]}
    assert commands.pop("hi") is False
    assert list(commands.values()) == [True]


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "copilot", "opencode"])
def test_a_copy_of_a_session_adds_nothing(tmp_path, client):
    once, twice = audit_of(tmp_path, recorded(client)), audit_of(tmp_path, recorded(client), recorded(client))
    assert (tokens(twice), twice.calls) == (tokens(once), once.calls)


def test_codex_running_totals_agree_with_its_itemised_usage(tmp_path):
    older = [record for record in recorded("codex") if record["type"] != "token_usage_record"]
    assert tokens(audit_of(tmp_path, older)) == (265, 250, 0, 100)


def test_codex_counter_that_starts_again(tmp_path):
    assert tokens(audit_of(tmp_path, rollout("a", counter(100), counter(300), counter(40))))[0] == 340


@pytest.mark.parametrize(("outcome", "expected"), [({"Ok": {}}, ["hidden-error"]), ({"Ok": {"isError": True}}, [])])
def test_codex_tells_a_servers_failure_in_an_event_of_its_own(tmp_path, outcome, expected):
    lines = [
        codex("response_item", type="function_call", name="find", namespace="mcp__index", arguments="{}", call_id="c"),
        codex("event_msg", type="mcp_tool_call_end", call_id="c", result=outcome),
        codex(
            "response_item",
            type="function_call_output",
            call_id="c",
            output='[{"type":"text","text":"401 Unauthorized"}]',
        ),
    ]
    assert rules(audit_of(tmp_path, rollout("a", *lines))) == expected


def test_codex_calls_inside_a_script_are_judged_and_the_script_is_charged(tmp_path):
    answer = {"content": [{"type": "text", "text": "401 Unauthorized"}]}
    inner = {"type": "McpToolCall", "id": "exec-1", "server": "index", "tool": "find", "result": answer}
    lines = [
        codex("response_item", type="custom_tool_call", name="exec", input="text(await tools.find())", call_id="c"),
        codex("event_msg", type="item_completed", item=inner),
        codex("event_msg", type="item_completed", item={"type": "CommandExecution", "id": "exec-2", "command": ["ls"]}),
        codex("response_item", type="custom_tool_call_output", call_id="c", output="x" * 400),
    ]
    report = audit_of(tmp_path, rollout("a", *lines, counter(1000), counter(2200)))
    assert ([finding.tool for finding in report.findings], report.calls) == (["mcp__index__find"], 2)
    assert [source for source in report.by_source() if source.startswith("tool")] == ["tool: exec"]


def test_gemini_document_with_thoughts_added_to_output(tmp_path):
    message = {"id": "1", "type": "gemini", "model": "gemini-2.5-pro", "content": "Done."}
    message["tokens"] = {"input": 100, "cached": 60, "output": 7, "thoughts": 30}
    report = audit([document(tmp_path, {"sessionId": "s", "projectHash": "h", "messages": [message]})])
    assert tokens(report) == (40, 60, 0, 37)


def test_gemini_rewound_turns_were_still_billed(tmp_path):
    assert tokens(audit_of(tmp_path, [*recorded("gemini"), {"$rewindTo": "any"}])) == (265, 250, 0, 100)


def test_copilot_falls_back_on_the_sums_at_shutdown(tmp_path):
    older = [record for record in recorded("copilot") if record["type"] != "session.usage_record"]
    report = audit_of(tmp_path, [*older, older[-1]])
    assert (report.totals.requests, tokens(report)) == (5, (515, 250, 150, 100))


def test_opencode_database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "opencode.db")) as database, database:
        database.execute("CREATE TABLE message (id, session_id, time_created, data)")
        database.execute("CREATE TABLE part (id, message_id, data)")
        for row in reversed(recorded("opencode")):
            columns = ("s", 0) if row["table"] == "message" else (row["message_id"],)
            values = (row["id"], *columns, json.dumps(row["data"]))
            database.execute(f"INSERT INTO {row['table']} VALUES ({', '.join('?' * len(values))})", values)
    report = audit([tmp_path])
    assert (tokens(report), report.calls) == ((414, 200, 120, 80), 4)


@pytest.mark.parametrize(("total", "output"), [(150, 50), (130, 30)])
def test_opencode_export_counts_reasoning_once(tmp_path, total, output):
    counts = {"total": total, "input": 100, "output": 30, "reasoning": 20}
    message = {"info": {"id": "m", "role": "assistant", "modelID": SONNET, "tokens": counts}, "parts": []}
    assert tokens(audit([document(tmp_path, {"info": {"id": "s"}, "messages": [message]})])) == (100, 0, 0, output)


def trajectory(*steps, **more):
    return {"schema_version": "ATIF-v1.7", "session_id": "s", "agent": {"model_name": SONNET}, "steps": steps, **more}


def test_atif_leaves_out_copied_steps_and_adds_embedded_subagents(tmp_path):
    metrics = {"prompt_tokens": 100, "cached_tokens": 50, "completion_tokens": 9}
    step = {"source": "agent", "message": "", "metrics": metrics | {"extra": {"cache_creation_input_tokens": 20}}}
    run = trajectory(step | {"is_copied_context": True}, step, subagent_trajectories=[trajectory(step)])
    report = audit([document(tmp_path, run | {"final_metrics": {"total_prompt_tokens": 9999}})])
    assert (tokens(report), len(report.runs)) == ((60, 100, 40, 18), 2)


def test_atif_runs_that_share_a_session_id_both_count(tmp_path):
    run = trajectory({"source": "agent", "metrics": {"prompt_tokens": 100}}, {"source": "agent", "metrics": "spoiled"})
    report = audit_of(tmp_path, [run], [run])
    assert (tokens(report)[0], len(report.skipped)) == (200, 2)


def test_our_own_run_counts_once_with_or_without_its_export(tmp_path):
    start = {
        "type": "start",
        "format": FORMAT,
        "version": VERSION,
        "id": "r",
        "model": SONNET,
        "system": "",
        "tools": [],
    }
    call = {"id": "c", "name": "verify_symbol", "arguments": {"name": "total"}}
    usage = {"input": 1, "cache_read": 2, "cache_write": 3, "output": 4, "cache_write_1h": 0}
    records = [
        start,
        {
            "type": "reply",
            "text": "",
            "calls": [call],
            "stop_reason": "tool_use",
            "discarded": False,
            "usage": usage,
            "cost": 0,
        },
        {
            "type": "result",
            "call": call,
            "text": "401 Unauthorized",
            "is_error": True,
            "is_retryable": False,
            "denied": False,
            "decisions": [],
        },
    ]
    records = [record | {"time": "2026-05-01T10:00:00+00:00"} for record in records]
    journal = write(tmp_path / "journal.jsonl", records)
    crashed = audit([tmp_path])
    export(records, journal)
    for report in (crashed, audit([tmp_path])):
        assert (tokens(report), report.calls, report.findings) == ((1, 2, 3, 4), 1, [])
