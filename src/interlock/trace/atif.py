"""A journal as an ATIF trajectory. ATIF forbids unknown keys, so what it has no field for goes in `extra.interlock`."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from interlock.model.version import VERSION
from interlock.trace.journal import Record, Replied, Returned, Started
from interlock.trace.usage import Usage

Json = dict[str, Any]


def trajectory(records: Sequence[Record]) -> Json:
    """Return a journal's records as a trajectory, even if the run never ended."""
    start, last = records[0], records[-1]
    assert start["type"] == "start"
    steps = _steps(records)
    return {
        "schema_version": "ATIF-v1.8",
        "session_id": start["id"],
        "agent": _agent(start),
        "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        "final_metrics": _totals([record for record in records if record["type"] == "reply"], len(steps)),
        **(_extra(last, "status", "reason", "spent", "exact") if last["type"] == "end" else {}),
    }


def export(records: Sequence[Record], journal: Path) -> None:
    path = trajectory_path(journal)
    path.touch(0o600)
    path.write_text(json.dumps(trajectory(records), indent=1))


def trajectory_path(journal: Path) -> Path:
    return journal.with_suffix(".atif.json")


def _agent(start: Started) -> Json:
    tools = [{"type": "function", "function": tool} for tool in start["tools"]]
    return {"name": "interlock", "version": VERSION, "model_name": start["model"], "tool_definitions": tools}


def _steps(records: Sequence[Record]) -> list[Json]:
    steps: list[Json] = []
    model: Json = {}
    for record in records:
        if record["type"] == "start":
            steps.append({"timestamp": record["time"], "source": "system", "message": record["system"]})
        elif record["type"] == "resume":
            model = {"model_name": record["model"]}
        elif record["type"] == "compact":
            boundary = {"extra": {"context_management": {"type": "compaction", "boundary": "replace"}}}
            steps.append({"timestamp": record["time"], "source": "system", "message": record["text"], **boundary})
        elif record["type"] == "prompt":
            steps.append({"timestamp": record["time"], "source": "user", "message": record["text"]})
        elif record["type"] == "reply":
            steps.append(_agent_step(record) | model)
        elif record["type"] == "result":
            steps[-1].setdefault("observation", {"results": []})["results"].append(_observed(record))
        elif record["type"] == "check":
            steps[-1]["extra"]["interlock"]["decisions"] = record["decisions"]
    return steps


def _agent_step(reply: Replied) -> Json:
    step: Json = {"timestamp": reply["time"], "source": "agent", "message": reply["text"]}
    if reply["calls"]:
        step["tool_calls"] = [
            {"tool_call_id": call["id"], "function_name": call["name"], "arguments": call["arguments"]}
            for call in reply["calls"]
        ]
    if reply["usage"] is not None:
        usage = Usage(**reply["usage"])
        step["metrics"] = {
            "prompt_tokens": usage.prompt,
            "cached_tokens": usage.cache_read,
            "completion_tokens": usage.output,
            "cost_usd": reply["cost"],
            "extra": {"interlock": reply["usage"]},
        }
    return step | _extra(reply, "stop_reason", "discarded")


def _observed(result: Returned) -> Json:
    extra = _extra(result, "is_error", "is_retryable", "denied", "decisions")
    return {"source_call_id": result["call"]["id"], "content": result["text"], **extra}


def _totals(replies: list[Replied], steps: int) -> Json:
    usage = sum((Usage(**reply["usage"]) for reply in replies if reply["usage"]), Usage())
    costs = [reply["cost"] for reply in replies if reply["cost"] is not None]
    return {
        "total_prompt_tokens": usage.prompt,
        "total_cached_tokens": usage.cache_read,
        "total_completion_tokens": usage.output,
        "total_cost_usd": sum(costs) if len(costs) == len(replies) else None,
        "total_steps": steps,
    }


def _extra(record: Mapping[str, Any], *keys: str) -> Json:
    return {"extra": {"interlock": {key: record[key] for key in keys}}}
