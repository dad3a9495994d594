"""OpenCode: messages and their parts, from its database, from rows of it as JSONL, or from `opencode export`."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from interlock.audit.events import HISTORY, TASK, Compaction, Event, ModelRequest, Text, Thread, ToolUse, TranscriptLine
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

MESSAGES = "SELECT id, session_id, data FROM message ORDER BY session_id, time_created, id"
PARTS = "SELECT id, data FROM part WHERE message_id = ? ORDER BY id"
DIRECTORIES = "SELECT id, directory FROM session"


def database_rows(path: Path, within: Path | None) -> Iterator[Record]:
    """Yield each message and then its parts, for the sessions that ran `within` a directory, or for all."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        directories = dict(database.execute(DIRECTORIES)) if within else {}
        for message, session, data in database.execute(MESSAGES):
            if within is None or Path(directories.get(session, "")).is_relative_to(within):
                yield {"table": "message", "id": message, "session_id": session, "data": data}
                for part, data in database.execute(PARTS, [message]):
                    yield {"table": "part", "id": part, "message_id": message, "data": data}


class OpenCodeReader:
    title = "OpenCode"

    def __init__(self) -> None:
        self._thread = Thread("")
        self._message: Record = {}
        self._steps = 0
        self._summary: list[Event] = []  # a message's own usage repeats its last step's, so any step replaces it
        self._said: list[Event] = []  # a step's usage follows its parts, which it did not read

    @staticmethod
    def recognises(record: Record) -> bool:
        exported = isinstance(record.get("info"), dict) and isinstance(record.get("messages"), list)
        return exported or (record.get("table") in ("message", "part") and "data" in record)

    def read(self, record: Record, place: TranscriptLine) -> Iterator[Event]:
        if "messages" in record:
            for message in record["messages"]:
                yield from self._open(message["info"], place)
                for part in message["parts"]:
                    yield from self._part(part, place)
        elif record.get("table") == "message":
            yield from self._open({"sessionID": record.get("session_id"), **_data(record)}, place)
        elif record.get("table") == "part":
            yield from self._part(_data(record), place)
        elif record.get("table") != "session":
            raise UnknownRecordError(record.get("table"))

    def finish(self) -> Iterator[Event]:
        held, self._summary, self._said = self._summary + self._said, [], []
        yield from held

    def _open(self, message: Record, place: TranscriptLine) -> Iterator[Event]:
        yield from self.finish()
        self._thread = Thread(str(message.get("sessionID") or ""))
        self._message, self._steps = message, 0
        self._summary = list(self._request(message.get("tokens") or {}, place))

    def _part(self, part: Record, place: TranscriptLine) -> Iterator[Event]:
        match part["type"]:
            case "text" | "reasoning":
                source = TASK if self._message.get("role") == "user" else HISTORY
                text = text_of(part.get("text"))
                prose = text if (part["type"], source) == ("text", HISTORY) else ""
                self._said.append(Text(self._thread, source, len(text), prose, place))
            case "tool" if part["state"]["status"] in ("completed", "error"):
                call = self._answered(part, place)
                self._said += Text(self._thread, HISTORY, len(str(call.arguments))), call
            case "compaction":
                self._said.append(Compaction(self._thread))
            case "step-finish" if part.get("tokens"):
                self._summary = list(self._request(part["tokens"], place))
                self._steps += 1
                yield from self.finish()

    def _request(self, tokens: Record, place: TranscriptLine) -> Iterator[Event]:
        message, cache = self._message, tokens.get("cache") or {}
        usage = Usage(count(tokens, "input"), count(cache, "read"), count(cache, "write"), count(tokens, "output"))
        if count(tokens, "total") != usage.prompt + usage.output:  # early versions count reasoning within output
            usage += Usage(output=count(tokens, "reasoning"))
        if usage.prompt or usage.output:
            key, time = (str(message["id"]), self._steps), time_of((message.get("time") or {}).get("created"))
            yield ModelRequest(self._thread, place, key, str(message.get("modelID") or ""), usage, time)

    def _answered(self, part: Record, place: TranscriptLine) -> ToolUse:
        state = part["state"]
        failed = state["status"] == "error" or bool((state.get("metadata") or {}).get("exit"))
        key, result = (
            (str(self._message.get("id")), str(part.get("callID"))),
            text_of(state.get("error") or state.get("output")),
        )
        directory = str((self._message.get("path") or {}).get("cwd") or "")
        arguments, metadata = arguments_of(state.get("input")), state.get("metadata") or {}
        call = ToolUse(self._thread, place, key, str(part["tool"]), arguments, result, failed, directory)
        call.time = time_of((self._message.get("time") or {}).get("created"))
        is_new = metadata.get("exists") is False
        call.originals = (
            {str(arguments.get("filePath")): None}
            if is_new
            else original_in(metadata.get("filediff"), "file", "before")
        )
        return call


def _data(row: Record) -> Record:
    return {"id": row["id"], **(json.loads(row["data"]) if isinstance(row["data"], str) else row["data"])}
