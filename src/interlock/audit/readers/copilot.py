"""Copilot CLI: a line for each event. Early versions record usage only as a sum, when the session ends."""

import re
from collections.abc import Iterator

from interlock.audit.context import CHARACTERS_PER_TOKEN
from interlock.audit.events import (
    HISTORY,
    SYSTEM,
    TASK,
    TOOL_DESCRIPTIONS,
    Compaction,
    Event,
    ModelRequest,
    Text,
    Thread,
    ToolUse,
    TranscriptLine,
)
from interlock.audit.readers.reader import Record, UnknownRecordError, arguments_of, count, increase, text_of, time_of
from interlock.trace.usage import Usage

FAMILIES = ("session", "user", "assistant", "system", "tool", "hook", "subagent", "skill", "permission", "abort")
EXIT_STATUS = re.compile(r"\n?<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\s*$")


class CopilotReader:
    title = "Copilot CLI"

    def __init__(self) -> None:
        self._session = self._model = self._directory = ""
        self._calls: dict[str, Record] = {}
        self._described: set[Thread] = set()
        self._instructed: set[Thread] = set()
        self._summed: dict[str, tuple[Usage, int]] = {}

    @staticmethod
    def recognises(record: Record) -> bool:
        family, _, name = str(record.get("type")).partition(".")
        return family in FAMILIES and bool(name) and isinstance(record.get("data"), dict)

    def read(self, record: Record, place: TranscriptLine) -> Iterator[Event]:
        kind, data = str(record.get("type")), record.get("data") or {}
        self._session = self._session or str(data.get("sessionId") or place.path)
        self._model = str(data.get("newModel") or data.get("selectedModel") or self._model)
        thread = Thread(self._session, str(record.get("agentId") or data.get("parentToolCallId") or ""))
        match kind:
            case "session.start" | "session.resume":
                self._directory = str((data.get("context") or {}).get("cwd") or "")
            case "session.usage_record" | "assistant.usage":
                yield from self._request(record, thread, place)
            case "session.shutdown" if not self._described:
                yield from self._sums(record, thread, place)
            case "session.compaction_complete":
                yield Compaction(thread)
            case "user.message" | "assistant.message" | "system.message":
                yield from self._message(kind, data, thread, place)
            case "tool.execution_start":
                self._calls[data["toolCallId"]] = data
            case "tool.execution_complete" if data["toolCallId"] in self._calls:
                call = self._answered(data, thread, place)
                call.time = time_of(record.get("timestamp"))
                yield call
            case _ if kind.partition(".")[0] not in FAMILIES:
                raise UnknownRecordError(record.get("type"))

    def finish(self) -> Iterator[Event]:
        yield from ()

    def _message(self, kind: str, data: Record, thread: Thread, place: TranscriptLine) -> Iterator[Event]:
        characters = len(text_of(data.get("transformedContent") or data.get("content")))
        if kind == "user.message":
            yield Text(thread, TASK, characters)
        elif kind == "assistant.message":
            calls = sum(len(str(call.get("arguments"))) for call in data.get("toolRequests") or ())
            yield Text(thread, HISTORY, characters + calls, text_of(data.get("content")), place)
        elif thread not in self._instructed:  # a later system message replaces the first
            self._instructed.add(thread)
            yield Text(thread, SYSTEM, characters)

    def _request(self, record: Record, thread: Thread, place: TranscriptLine) -> Iterator[Event]:
        usage = record["data"].get("usage") or record["data"]
        if thread not in self._described:
            self._described.add(thread)
            yield Text(thread, TOOL_DESCRIPTIONS, count(usage, "toolTokenCount") * CHARACTERS_PER_TOKEN)
        key = self._session, str(usage.get("apiCallId") or record.get("id") or place)
        model = str(usage.get("model") or self._model)
        yield ModelRequest(thread, place, key, model, _usage(usage), time_of(record.get("timestamp")))

    def _sums(self, record: Record, thread: Thread, place: TranscriptLine) -> Iterator[Event]:
        """Count the usage that a session's end reports.

        A resumed one ends again, with sums that hold the earlier ones.
        """
        for model, metrics in (record["data"].get("modelMetrics") or {}).items():
            total, requests = _usage(metrics["usage"]), count(metrics.get("requests") or {}, "count")
            total_before, requests_before = self._summed.get(model, (Usage(), 0))
            self._summed[model] = total, requests
            usage = increase(total, total_before)
            if usage.prompt or usage.output:
                new = max(requests if usage == total else requests - requests_before, 1)
                key, time = (self._session, model, total), time_of(record.get("timestamp"))
                yield ModelRequest(thread, place, key, model, usage, time, aside=True, count=new)

    def _answered(self, data: Record, thread: Thread, place: TranscriptLine) -> ToolUse:
        call, answer = self._calls.pop(data["toolCallId"]), data.get("error") or data.get("result") or {}
        if isinstance(answer, dict):
            answer = answer.get("message") or answer.get("content") or answer.get("text_result_for_llm")
        result, failed = text_of(answer), data.get("success") is False
        if status := EXIT_STATUS.search(result):
            result, failed = result[: status.start()], failed or status[1] != "0"
        key, arguments = (self._session, data["toolCallId"]), arguments_of(call.get("arguments"))
        return ToolUse(thread, place, key, str(call["toolName"]), arguments, result, failed, self._directory)


def _usage(usage: Record) -> Usage:
    return Usage.from_prompt(
        count(usage, "inputTokens"),
        cache_read=count(usage, "cacheReadTokens"),
        cache_write=count(usage, "cacheWriteTokens"),
        output=count(usage, "outputTokens"),
    )
