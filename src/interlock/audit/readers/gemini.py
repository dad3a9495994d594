"""Gemini CLI: one document of messages or, from 0.40, a line for each rewrite of a message."""

import hashlib
import re
from collections.abc import Iterator

from interlock.audit.events import HISTORY, TASK, Event, ModelRequest, Text, Thread, ToolUse, TranscriptLine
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

NOTICES = ("info", "warning", "error")
WRAPPER = re.compile(r"</?untrusted_context>\n?|^Output: |^Process Group PGID: .*\n?", re.MULTILINE)
FAILED_COMMAND = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)


class GeminiReader:
    title = "Gemini CLI"

    def __init__(self) -> None:
        self._thread = Thread("")
        self._project_hash = self._directory = ""
        self._message_id: object = None
        self._latest: list[Event] = []  # held until the message's last rewrite

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") == "gemini" or (
            "sessionId" in record and bool({"projectHash", "messages"} & {*record})
        )

    def read(self, record: Record, place: TranscriptLine) -> Iterator[Event]:
        kind = record.get("type")
        if kind in ("user", "gemini"):
            if not self._message_id or record.get("id") != self._message_id:
                yield from self.finish()
            self._message_id = record.get("id")
            self._latest = list(self._reply(record, place) if kind == "gemini" else self._prompt(record))
        elif kind is None and {"sessionId", "$set", "$rewindTo"} & {*record}:  # what was rewound was still billed
            self._thread = Thread(str(record.get("sessionId") or self._thread.session))
            self._project_hash = str(record.get("projectHash") or self._project_hash)
            for message in record.get("$set", record).get("messages") or ():
                yield from self.read(message, place)
        elif kind not in NOTICES:
            raise UnknownRecordError(kind)

    def finish(self) -> Iterator[Event]:
        latest, self._latest = self._latest, []
        yield from latest

    def _prompt(self, message: Record) -> Iterator[Event]:
        content = message.get("content")
        for part in content if isinstance(content, list) else [content]:
            if isinstance(part, str) or "text" in (part or ()):  # a function's response is read from its call
                yield Text(self._thread, TASK, len(text_of(part)))

    def _reply(self, message: Record, place: TranscriptLine) -> Iterator[Event]:
        key = self._thread.session, str(message.get("id") or (place, message.get("timestamp")))
        if tokens := message.get("tokens"):
            usage = Usage.from_prompt(
                count(tokens, "input") + count(tokens, "tool"),
                cache_read=count(tokens, "cached"),
                output=count(tokens, "output") + count(tokens, "thoughts"),
            )
            yield ModelRequest(
                self._thread, place, key, str(message.get("model") or ""), usage, time_of(message.get("timestamp"))
            )
        prose = text_of(message.get("content"))
        yield Text(self._thread, HISTORY, len(prose), prose, place)
        for call in message.get("toolCalls") or ():
            arguments = arguments_of(call.get("args"))
            yield Text(self._thread, HISTORY, len(str(arguments)))
            if call.get("status") in ("success", "error"):
                result = WRAPPER.sub("", _result(call))
                failed = call["status"] == "error" or bool(FAILED_COMMAND.search(result))
                originals = original_in(call.get("resultDisplay"), "filePath", "originalContent")
                self._find_directory(*(originals or ()), str(arguments.get("file_path")))
                use = ToolUse(
                    self._thread, place, (key, str(call.get("id"))), str(call["name"]), arguments, result, failed
                )
                use.directory, use.time, use.originals = self._directory, time_of(message.get("timestamp")), originals
                yield use

    def _find_directory(self, *paths: str) -> None:
        """Find the project's directory, of which only a hash is recorded, among the parents of some paths."""
        for path in () if self._directory else paths:
            for separator in re.finditer(r"[\\/]", path[:4096]):
                parent = path[: separator.start()]
                if hashlib.sha256(parent.encode(errors="replace")).hexdigest() == self._project_hash:
                    self._directory = parent


def _result(call: Record) -> str:
    parts = call.get("result")
    for part in parts if isinstance(parts, list) else ():
        if "functionResponse" in part:
            response = part["functionResponse"].get("response") or {}
            return text_of(response.get("error") or response.get("output", response))
    return text_of(parts)
