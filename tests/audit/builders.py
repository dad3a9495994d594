"""Small transcripts in the clients' own formats."""

import json
from pathlib import Path

from interlock.audit.auditor import audit

RECORDED = Path(__file__).parent / "transcripts"
SONNET = "claude-sonnet-4-5"  # $3 in, $0.30 read, $3.75 written, $6 written for an hour, $15 out


def write(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def audit_of(folder, *transcripts, **options):
    """Audit lists of records, each as a file of its own."""
    return audit([write(folder / f"{index}.jsonl", records) for index, records in enumerate(transcripts)], **options)


def tokens(report):
    """Uncached input, cache reads, cache writes and output."""
    return tuple(spend.tokens for spend in report.by_type().values())


def rules(report):
    return [finding.rule.removeprefix("audit/") for finding in report.findings]


def reply(id, *, input=10, read=0, write=0, output=5, model=SONNET, stop="end_turn", content=(), usage=(), **line):
    counts = {
        "input_tokens": input,
        "cache_read_input_tokens": read,
        "cache_creation_input_tokens": write,
        "output_tokens": output,
    }
    message = {"id": id, "model": model, "content": list(content), "stop_reason": stop, "usage": counts | dict(usage)}
    return {"type": "assistant", "sessionId": "s", "cwd": "/home/dev/shop", "message": message, **line}


def prompt(content, **line):
    return {"type": "user", "sessionId": "s", "cwd": "/home/dev/shop", "message": {"content": content}, **line}


def exchange(id, tool, arguments, result, failed=False, **usage):
    """A request that calls a tool, and the tool's answer."""
    return [
        reply(id, content=[{"type": "tool_use", "id": id, "name": tool, "input": arguments}], **usage),
        prompt([{"type": "tool_result", "tool_use_id": id, "content": result, "is_error": failed}]),
    ]


def session(*calls, name="s"):
    """A Claude Code session of (tool, arguments, result[, failed]) calls."""
    lines = [line for index, call in enumerate(calls) for line in exchange(f"{name}{index}", *call)]
    return [line | {"sessionId": name} for line in (prompt("Do the task."), *lines)]


def codex(kind, at="2026-05-01T10:00:00Z", **payload):
    return {"timestamp": at, "type": kind, "payload": payload}


def rollout(id, *records, **meta):
    return [
        codex("session_meta", id=id, cwd="/home/dev/shop", **meta),
        codex("turn_context", model="gpt-5.4"),
        *records,
    ]


def counter(input, output=0, *, last=None, at="2026-05-01T10:00:00Z", **more):
    """A Codex running total."""
    info = {"total_token_usage": {"input_tokens": input, "output_tokens": output, **more}}
    if last is not None:
        info["last_token_usage"] = {"input_tokens": last}
    return codex("event_msg", at, type="token_count", info=info)
