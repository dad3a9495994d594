"""Claude Code: a line for each content block, each repeating its request's usage."""

from collections.abc import Iterator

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
from interlock.audit.readers.reader import (
    Record,
    UnknownRecordError,
    arguments_of,
    count,
    original_in,
    text_of,
    time_of,
)
from interlock.trace.usage import Usage

BOOKKEEPING = {
    "agent-color", "agent-name", "agent-setting", "ai-title", "api-request", "api-request-blob", "api-request-route",
    "api-request-shape", "atis-latch", "call-started", "cost-state", "custom-title", "file-history-delta",
    "file-history-snapshot", "last-prompt", "mode", "permission-mode", "pr-link", "queue-operation", "result",
    "summary", "tag", "tools-used", "worktree-state",
}  # fmt: skip
# The top-level counts cover a request's ordinary iterations, and leave these out.
BILLED_APART = ("advisor_message", "compaction")


class ClaudeReader:
    title = "Claude Code"

    def __init__(self) -> None:
        self._session = ""
        self._directory = ""
        self._calls: dict[str, tuple[str, Record]] = {}
        self._sidechains: dict[str, str] = {}
        self._snapshots: set[tuple[Thread, str]] = set()

    @staticmethod
    def recognises(record: Record) -> bool:
        if record.get("type") in ("user", "assistant"):
            return isinstance(record.get("message"), dict)
        return record.get("type") in ("summary", "file-history-snapshot", "queue-operation", "progress")

    def read(self, record: Record, place: TranscriptLine) -> Iterator[Event]:
        self._session = str(record.get("sessionId") or self._session)
        self._directory = str(record.get("cwd") or self._directory)
        thread = Thread(self._session, self._subagent(record))
        match record.get("type"):
            case "assistant":
                yield from self._reply(record, thread, place)
            case "user":
                yield from self._prompt(record, thread, place)
            case "progress" if record["data"].get("type") == "agent_progress":
                agent = record["data"].get("agentId") or record.get("parentToolUseID") or "subagent"
                yield from self.read({**record["data"]["message"], "agentId": agent}, place)
            case "attachment":
                yield from self._attachment(record, thread)
            case "system" if record.get("subtype") == "compact_boundary":
                yield Compaction(thread)
            case kind if kind not in BOOKKEEPING and kind not in ("system", "progress"):
                raise UnknownRecordError(kind)

    def finish(self) -> Iterator[Event]:
        yield from ()

    def _subagent(self, record: Record) -> str:
        if agent := record.get("agentId") or record.get("parent_tool_use_id"):
            return str(agent)
        if not record.get("isSidechain"):
            return ""
        # Early versions mix their subagents' lines into one file, and only the chain of parents tells them apart.
        uuid = str(record.get("uuid", "sidechain"))
        self._sidechains[uuid] = self._sidechains.get(str(record.get("parentUuid")), uuid)
        return self._sidechains[uuid]

    def _reply(self, record: Record, thread: Thread, place: TranscriptLine) -> Iterator[Event]:
        message = record["message"]
        if message.get("model") == "<synthetic>":  # the client's own notice, never billed
            return
        key = str(message.get("id") or record.get("requestId") or record.get("uuid") or place)
        if message.get("usage"):
            yield from _requests(record, key, thread, place)
        for block in _blocks(message):
            if block["type"] == "tool_use":
                self._calls[block["id"]] = key, block
            prose = str(block.get("text") or "")
            yield Text(
                thread, HISTORY, len(prose or str(block.get("thinking") or block.get("input", ""))), prose, place
            )

    def _prompt(self, record: Record, thread: Thread, place: TranscriptLine) -> Iterator[Event]:
        source = HISTORY if record.get("isCompactSummary") else SYSTEM if record.get("isMeta") else TASK
        for block in _blocks(record["message"]):
            if block["type"] != "tool_result":
                yield Text(thread, source, len(text_of(block)))
            elif pending := self._calls.pop(block["tool_use_id"], None):
                request, use = pending
                arguments, result = arguments_of(use.get("input")), text_of(block.get("content"))
                key, failed = (request, use["id"]), bool(block.get("is_error"))
                call = ToolUse(thread, place, key, str(use["name"]), arguments, result, failed, self._directory)
                call.time = time_of(record.get("timestamp"))
                call.originals = original_in(record.get("toolUseResult"), "filePath", "originalFile")
                yield call

    def _attachment(self, record: Record, thread: Thread) -> Iterator[Event]:
        yield Text(thread, SYSTEM, len(text_of(record.get("rendered"))))
        if record["attachment"].get("type") == "prompt_snapshot":
            for part, source in (("systemPrompt", SYSTEM), ("tools", TOOL_DESCRIPTIONS)):
                if part in record["attachment"] and (thread, part) not in self._snapshots:
                    self._snapshots.add((thread, part))
                    yield Text(thread, source, len(str(record["attachment"][part])))


def _blocks(message: Record) -> list[Record]:
    content = message.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _requests(record: Record, key: str, thread: Thread, place: TranscriptLine) -> Iterator[ModelRequest]:
    message = record["message"]
    usage, model, time = message["usage"], str(message.get("model") or ""), time_of(record.get("timestamp"))
    final, fast = bool(message.get("stop_reason")), usage.get("speed") == "fast"
    yield ModelRequest(thread, place, key, model, _usage(usage), time, final, fast)
    for index, iteration in enumerate(usage.get("iterations") or ()):
        if iteration.get("type") in BILLED_APART:
            own_model = str(iteration.get("model") or model)
            yield ModelRequest(thread, place, (key, index), own_model, _usage(iteration), time, aside=True)


def _usage(usage: Record) -> Usage:
    lifetimes = usage.get("cache_creation") or {}
    hour = count(lifetimes, "ephemeral_1h_input_tokens")
    written = count(usage, "cache_creation_input_tokens") or hour + count(lifetimes, "ephemeral_5m_input_tokens")
    read, output = count(usage, "cache_read_input_tokens"), count(usage, "output_tokens")
    return Usage(count(usage, "input_tokens"), read, written, output, min(hour, written))
