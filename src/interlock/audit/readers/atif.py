"""ATIF, the Agent Trajectory Interchange Format: one document of steps. `interlock run` exports it too."""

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
    output_of,
)
from interlock.audit.readers.reader import Record, UnknownRecordError, arguments_of, count, text_of, time_of
from interlock.trace.usage import Usage

SOURCES = {"system": SYSTEM, "user": TASK, "agent": HISTORY}
# The format has no field for these, so each agent names them in its own way under `extra`.
CACHE_WRITES = ("cache_write", "cache_write_tokens", "cache_creation_input_tokens", "cache_creation_tokens")
FAILURES = ("is_error", "isError", "tool_result_is_error")


class AtifReader:
    title = "ATIF"

    def __init__(self) -> None:
        self._thread = Thread("")
        self._model = self._directory = ""
        self._steps = 0

    @staticmethod
    def recognises(record: Record) -> bool:
        return str(record.get("schema_version")).startswith("ATIF")

    def read(self, record: Record, place: TranscriptLine) -> Iterator[Event]:
        """Read one of the records that `unpack` yields."""
        if "agent" in record:
            agent = record["agent"]
            self._thread = Thread(str(record.get("session_id") or ""), record.get("subagent", ""))
            self._model, self._directory = str(agent.get("model_name") or ""), str(_extra(agent).get("cwd") or "")
            yield Text(self._thread, TOOL_DESCRIPTIONS, len(text_of(agent.get("tool_definitions") or None)))
        elif record.get("source") in SOURCES:
            self._steps += 1
            yield from self._step(record, place)
        else:
            raise UnknownRecordError(record.get("source"))

    def finish(self) -> Iterator[Event]:
        yield from ()

    def _step(self, step: Record, place: TranscriptLine) -> Iterator[Event]:
        key, own = (place.path, self._steps), not step.get("is_copied_context")
        if (_extra(step).get("context_management") or {}).get("type") == "compaction":
            yield Compaction(self._thread)
        if own and (metrics := step.get("metrics")):
            model, time = str(step.get("model_name") or self._model), time_of(step.get("timestamp"))
            yield ModelRequest(self._thread, place, key, model, _usage(metrics), time)
        calls = {call.get("tool_call_id"): call for call in step.get("tool_calls") or ()}
        message = text_of(step.get("message"))
        said = len(message) + sum(len(str(call.get("arguments"))) for call in calls.values())
        yield Text(self._thread, SOURCES[step["source"]], said, message if step["source"] == "agent" else "", place)
        for result in (step.get("observation") or {}).get("results") or ():
            call_id = result.get("source_call_id") or (next(iter(calls)) if len(calls) == 1 else None)
            call, text = calls.get(call_id, {}), text_of(result.get("content"))
            tool = str(call.get("function_name") or "observation")
            if own and call and not _extra(result).get("denied"):  # a tool that never ran has not answered
                failed = any(_extra(holder).get(name) for holder in (result, step) for name in FAILURES)
                arguments = arguments_of(call.get("arguments"))
                use = ToolUse(self._thread, place, (key, str(call_id)), tool, arguments, text, failed, self._directory)
                use.time = time_of(step.get("timestamp"))
                yield use
            else:
                yield Text(self._thread, output_of(tool), len(text))


def unpack(trajectory: Record, subagent: str = "") -> Iterator[object]:
    """Yield a header and then each step, so that a broken step loses only itself. Embedded subagents follow."""
    yield {"agent": {}, **trajectory, "subagent": subagent}
    steps, children = trajectory.get("steps"), trajectory.get("subagent_trajectories")
    yield from steps if isinstance(steps, list) else ()
    for number, child in enumerate(children if isinstance(children, list) else (), 1):
        if isinstance(child, dict):
            yield from unpack(child, str(child.get("trajectory_id") or f"{subagent}/{number}"))


def _extra(holder: Record) -> Record:
    extra = holder.get("extra") or {}
    return {**extra, **extra.get("interlock", {})}


def _usage(metrics: Record) -> Usage:
    extra = _extra(metrics)
    written = max(count(extra, name) for name in CACHE_WRITES)
    hour = count(extra, "cache_write_1h") or count(extra.get("cache_creation") or {}, "ephemeral_1h_input_tokens")
    usage = Usage.from_prompt(
        count(metrics, "prompt_tokens"),
        cache_read=count(metrics, "cached_tokens"),
        cache_write=written,
        output=count(metrics, "completion_tokens"),
    )
    return usage + Usage(cache_write_1h=min(hour, written))
