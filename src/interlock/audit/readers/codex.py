"""Codex: a rollout with running token totals, which a fork opens with a copy of its parent's."""

import json
import re
from collections.abc import Iterator
from datetime import datetime

from interlock.audit.events import (
    HISTORY,
    SYSTEM,
    TASK,
    Compaction,
    Event,
    ModelRequest,
    Text,
    Thread,
    ToolUse,
    TranscriptLine,
    output_of,
)
from interlock.audit.readers.reader import Record, UnknownRecordError, arguments_of, count, increase, text_of, time_of
from interlock.trace.usage import Usage

KINDS = ("session_meta", "turn_context", "response_item", "event_msg", "token_usage_record", "compacted")
BOOKKEEPING = ("world_state", "inter_agent_communication_metadata")
TIME_ORDERED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")
INJECTED = ("<environment_context>", "<user_instructions>", "<recommended_plugins>", "# AGENTS.md")

OUTPUT_HEADER = re.compile(r"(?:Chunk ID|Exit code|Wall time|Script \w+).*\n(?:.+\n){0,5}?Output:\n*")
FAILURE_IN_HEADER = re.compile(r"(?:exited with code|Exit code:) -?[1-9]|Script failed")


def lineage(record: Record) -> tuple[str, str]:
    """Return the ids of a rollout and of the one that it forked from, given its first record."""
    if record.get("type") != "session_meta":
        return "", ""
    meta = spawn = record["payload"]
    for key in ("source", "subagent", "thread_spawn"):
        spawn = spawn[key] if isinstance(spawn.get(key), dict) else {}
    parent = meta.get("forked_from_id") or meta.get("parent_thread_id") or spawn.get("parent_thread_id")
    return str(meta.get("id") or ""), str(parent or "")


class CodexReader:
    title = "Codex"

    def __init__(self) -> None:
        self._id = self._parent = self._model = self._directory = self._turn = ""
        self._thread = Thread("")
        self._started: datetime | None = None
        self._first_own_ordinal = 0
        self._total: Usage | None = None
        self._itemised = self._scripted = False
        self._reply_ended = False
        self._calls: dict[str, Record] = {}
        self._failed: set[str] = set()
        self._deleted: dict[str, dict[str, str | None]] = {}  # by call, the files that its patch deleted
        self._reply: list[Event] = []  # usage follows the reply and even its results, which it did not read

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in KINDS and isinstance(record.get("payload"), dict)

    def read(self, record: Record, place: TranscriptLine) -> Iterator[Event]:
        kind, payload = record.get("type"), record.get("payload", {})
        if kind == "session_meta":
            yield from self._start(record)
        elif kind == "response_item":
            yield from self._item(record, place)
        elif kind == "token_usage_record":
            yield from self._itemised_usage(record, place)
        elif kind == "event_msg":
            yield from self._event(record, place)
        elif kind == "turn_context":
            self._model = str(payload.get("model") or self._model)
            self._directory = str(payload.get("cwd") or self._directory)
            self._turn = str(payload.get("turn_id") or "")
        elif kind == "compacted":
            yield from self.finish()
            yield Compaction(self._thread)
        elif kind not in BOOKKEEPING:
            raise UnknownRecordError(kind)

    def finish(self) -> Iterator[Event]:
        reply, self._reply = self._reply, []
        yield from reply

    def _start(self, record: Record) -> Iterator[Event]:
        meta = record["payload"]
        own, parent = lineage(record)
        if self._id:  # a second header opens the copy of the parent's history
            self._parent = self._parent or (own if own != self._id else "")
            return
        self._id, self._parent = own, parent
        self._thread = Thread(parent, own) if parent else Thread(own)
        self._directory = str(meta.get("cwd") or "")
        self._started = time_of(meta.get("timestamp"))
        self._first_own_ordinal = count(meta, "subagent_history_start_ordinal")
        yield Text(self._thread, SYSTEM, len(text_of(meta.get("base_instructions") or meta.get("instructions"))))

    def _event(self, record: Record, place: TranscriptLine) -> Iterator[Event]:
        payload = record["payload"]
        item = payload.get("item") or payload
        if payload.get("type") == "token_count":
            yield from self._running_total(record, place)
        elif payload.get("type") == "task_started":
            self._turn = str(payload.get("turn_id") or "")
        elif payload.get("type") == "item_completed" and (call := scripted_call(item)):
            self._scripted = True
            if not self._is_inherited(record):
                key = self._thread.session, str(item["id"])
                use = ToolUse(self._thread, place, key, *call, reports_failure(item), self._directory, scripted=True)
                use.time, use.originals = time_of(record.get("timestamp")), _deleted_files(item)
                yield from self._in_order(use)
        elif reports_failure(item):
            self._failed.add(str(item.get("call_id") or item.get("id")))
        elif deleted := _deleted_files(item):
            self._deleted[str(item.get("call_id") or item.get("id"))] = deleted

    def _in_order(self, event: Event) -> Iterator[Event]:
        """Yield an event, or hold it behind the reply that came before it."""
        if self._reply:
            self._reply.append(event)
        else:
            yield event

    def _is_inherited(self, record: Record) -> bool:
        """Return whether the record itself shows that it predates this fork.

        A copy may carry the time of its copying.
        """
        if not self._parent:
            return False
        if self._first_own_ordinal and "ordinal" in record:
            return count(record, "ordinal") < self._first_own_ordinal
        if TIME_ORDERED_ID.match(self._turn) and TIME_ORDERED_ID.match(self._id):
            return self._turn[:13] < self._id[:13]
        time = time_of(record.get("timestamp"))
        return bool(time and self._started and time < self._started)

    def _itemised_usage(self, record: Record, place: TranscriptLine) -> Iterator[Event]:
        payload = record["payload"]
        self._itemised = True
        total = payload.get("thread_token_usage")
        mark = _usage(total) if total else str(payload.get("response_id") or place)
        yield from self._request(record, place, _usage(payload["usage"]), mark)

    def _running_total(self, record: Record, place: TranscriptLine) -> Iterator[Event]:
        info = record["payload"].get("info")
        if self._itemised or not info:
            return
        last = _usage(info["last_token_usage"]) if info.get("last_token_usage") else None
        before = self._total or Usage()
        total = _usage(info["total_token_usage"]) if info.get("total_token_usage") else before + (last or Usage())
        # A fork or a resumed session may start counting where an earlier file stopped.
        usage = last if last and self._total is None else increase(total, before)
        self._total = total
        if usage.prompt or usage.output:
            yield from self._request(record, place, usage, total)

    def _request(self, record: Record, place: TranscriptLine, usage: Usage, mark: Usage | str) -> Iterator[Event]:
        if not self._is_inherited(record):
            model, time = str(record["payload"].get("model") or self._model), time_of(record.get("timestamp"))
            key, parent_key = (self._id or place.path, mark), (self._parent, mark) if self._parent else None
            yield ModelRequest(self._thread, place, key, model, usage, time, parent_key=parent_key)
        yield from self.finish()

    def _item(self, record: Record, place: TranscriptLine) -> Iterator[Event]:
        item = record["payload"]
        if item["type"].endswith("_call") or item["type"] == "reasoning" or item.get("role") == "assistant":
            yield from self._said(item, place)
            return
        self._reply_ended = True
        yield from self._in_order(self._heard(record, place))

    def _said(self, item: Record, place: TranscriptLine) -> Iterator[Event]:
        if self._reply_ended:  # so the last reply's usage is not coming
            yield from self.finish()
        self._reply_ended = False
        if "call_id" in item:
            self._calls[item["call_id"]] = item
        text = text_of(item.get("content") or item.get("arguments") or item.get("input"))
        self._reply.append(Text(self._thread, HISTORY, len(text), text if "role" in item else "", place))

    def _heard(self, record: Record, place: TranscriptLine) -> Event:
        item = record["payload"]
        if call := self._calls.pop(item.get("call_id"), None):
            return self._answered(call, record, place)
        text = text_of(item.get("content"))
        injected = item.get("role") in ("developer", "system") or text.startswith(INJECTED)
        return Text(self._thread, SYSTEM if injected else TASK, len(text))

    def _answered(self, call: Record, record: Record, place: TranscriptLine) -> Event:
        tool = "__".join(str(call[part]).strip("_") for part in ("namespace", "name") if call.get(part)) or call["type"]
        result, failed = unwrap(record["payload"].get("output", record["payload"].get("tools")))
        if self._is_inherited(record) or (tool == "exec" and self._scripted):  # its calls are judged elsewhere
            return Text(self._thread, output_of(tool), len(result))
        arguments = arguments_of(call.get("arguments") or call.get("input") or call.get("action"))
        key, failed = (self._thread.session, call["call_id"]), failed or call["call_id"] in self._failed
        use = ToolUse(self._thread, place, key, tool, arguments, result, failed, self._directory)
        use.time, use.originals = time_of(record.get("timestamp")), self._deleted.pop(call["call_id"], None)
        return use


def _usage(usage: Record) -> Usage:
    """Convert Codex's counts, whose `output_tokens` already holds the reasoning."""
    return Usage.from_prompt(
        count(usage, "input_tokens"),
        cache_read=count(usage, "cached_input_tokens"),
        cache_write=count(usage, "cache_write_input_tokens"),
        output=count(usage, "output_tokens"),
    )


def scripted_call(item: Record) -> tuple[str, Record, str] | None:
    """Return the tool, arguments and result of a call made inside an `exec` script, which only an event records."""
    match item.get("type") if str(item.get("id")).startswith("exec-") else None:
        case "McpToolCall":
            result = (item.get("error") or {}).get("message") or (item.get("result") or {}).get("content")
            return f"mcp__{item['server']}__{item['tool']}", arguments_of(item.get("arguments")), text_of(result)
        case "CommandExecution":
            return "exec_command", {"cmd": item["command"]}, text_of(item.get("aggregated_output"))
        case "FileChange":
            return "apply_patch", {"input": _as_patch(item.get("changes") or {})}, text_of(item.get("stdout"))
    return None


def _as_patch(changes: Record) -> str:
    """Return the patch that an event's changes were made from."""
    lines = []
    for path, change in changes.items():
        lines.append(f"*** {change['type'].title()} File: {path}")
        if change["type"] == "add":
            lines += (f"+{line}" for line in change["content"].removesuffix("\n").split("\n"))
        elif change["type"] == "update":
            lines += [f"*** Move to: {change['move_path']}"] if change.get("move_path") else []
            hunks = re.sub(r"(?m)\A--- .*\n\+\+\+ .*\n|^\\ .*\n?|(?<=^@@).*", "", change["unified_diff"])
            lines.append(hunks.partition("\n\nMoved to: ")[0].rstrip("\n"))
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def _deleted_files(item: Record) -> dict[str, str | None]:
    changes = (item.get("changes") or {}).items()
    return {path: str(change["content"]) for path, change in changes if change.get("type") == "delete"}


def reports_failure(item: Record) -> bool:
    result = item.get("result")
    if isinstance(result, dict) and ("Err" in result or result.get("Ok", result).get("isError")):
        return True
    return item.get("status") == "failed" or item.get("success") is False


def unwrap(output: object) -> tuple[str, bool]:
    """Return what a tool printed and whether it failed, without the envelope that Codex puts around a command."""
    if isinstance(output, dict) and "content" in output:
        return text_of(output["content"]), output.get("success") is False
    text = text_of(output)
    if header := OUTPUT_HEADER.match(text):
        return _server_text(text[header.end() :]), bool(FAILURE_IN_HEADER.search(header.group()))
    if text.startswith('{"output":') and "metadata" in (envelope := arguments_of(text)):
        return text_of(envelope["output"]), bool(envelope["metadata"].get("exit_code"))
    return _server_text(text), False


def _server_text(text: str) -> str:
    """Return the text of an MCP server's parts, which arrive as JSON inside the string."""
    try:
        return text_of(json.loads(text)) if text.startswith(('[{"type":', '[{"text":')) else text
    except ValueError:
        return text
