"""Anthropic's Messages API."""

from collections import defaultdict
from collections.abc import Sequence

import anthropic

from interlock.agent.apis import ApiError, Settings, dropped, read_reply
from interlock.agent.messages import Json, Reply, Request, Stop, ToolCall, ToolResult, parse_arguments
from interlock.trace.usage import Usage

STOPS = {
    "tool_use": Stop.COMPLETE,
    "end_turn": Stop.COMPLETE,
    "stop_sequence": Stop.COMPLETE,
    "pause_turn": Stop.PAUSED,
    "compaction": Stop.PAUSED,
    "max_tokens": Stop.CUT_OFF,
    "schema_enforcement_failed": Stop.SPOILED,
    "refusal": Stop.REFUSED,
    "model_context_window_exceeded": Stop.OVERFLOW,
    "server_timeout": Stop.EXHAUSTED,
}
CACHE = {"cache_control": {"type": "ephemeral"}}


class Messages:
    def __init__(self, name: str, base_url: str | None, api_key: str, settings: Settings) -> None:
        self._name, self._settings = name, settings
        base_url = base_url and base_url.rstrip("/").removesuffix("/v1")  # unlike OpenAI's, this SDK adds it
        self._client = anthropic.Anthropic(base_url=base_url, api_key=api_key, max_retries=0)

    def send(self, request: Request) -> Reply:
        try:
            stream = self._client.messages.create(**self._body(request), stream=True)
        except (anthropic.APIStatusError, anthropic.APIConnectionError) as error:
            raise ApiError(self._client.base_url, error) from error
        return read_reply(stream, request, as_events=_as_events, text_of=_text_of, reply_of=_reply)

    def results(self, results: Sequence[tuple[str, ToolResult]]) -> list[Json]:
        blocks = [
            {"type": "tool_result", "tool_use_id": id, "content": result.text, "is_error": result.is_error}
            for id, result in results
        ]
        return [{"role": "user", "content": blocks}]

    def _body(self, request: Request) -> Json:
        # The top-level marker follows the end of the history, so no message is ever rewritten to move one.
        body: Json = {"model": self._name, "max_tokens": request.max_tokens, "messages": request.history, **CACHE}
        if request.system:
            body["system"] = [{"type": "text", "text": request.system, **CACHE}]
        if request.tools:
            body["tools"] = [
                {"name": tool["name"], "description": tool["description"], "input_schema": tool["parameters"]}
                for tool in request.tools
            ]
            body["tools"][-1] |= CACHE
        if request.force:
            body["tool_choice"] = {"type": "tool", "name": request.force}
        return body | _thinking(self._settings.thinking) | {"extra_body": self._settings.sampling}


def _thinking(setting: str | int | None) -> Json:
    if isinstance(setting, int):
        return {"thinking": {"type": "enabled", "budget_tokens": setting}}
    if setting == "none":
        return {"thinking": {"type": "disabled"}}
    return {"thinking": {"type": "adaptive"}, "output_config": {"effort": setting}} if setting else {}


def _text_of(event: Json) -> str:
    return str((event.get("delta") or event.get("content_block") or {}).get("text") or "")


def _as_events(message: Json) -> list[Json]:
    blocks = enumerate(message["content"])
    return [
        *({"type": "content_block_start", "index": index, "content_block": block} for index, block in blocks),
        {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": message.get("usage")},
        {"type": "message_stop"},
    ]


def _reply(events: list[Json]) -> Reply:
    """Build the reply from its events.

    The SDK's accumulator completes half-written arguments and misses an early end.
    """
    if not events or events[-1]["type"] != "message_stop":
        return dropped()
    usage: Json = {}
    reason = ""
    for event in events:
        counts = event.get("message", event).get("usage") or {}
        usage |= {key: count for key, count in counts.items() if count is not None}  # each count is a running total
        reason = event.get("delta", {}).get("stop_reason") or reason
    blocks, malformed = _blocks(events)
    calls = [ToolCall(block["id"], block["name"], block["input"]) for block in blocks if block["type"] == "tool_use"]
    return Reply(
        Stop.SPOILED if reason == "tool_use" and not calls else STOPS.get(reason, Stop.UNKNOWN),
        reason,
        text="\n".join(block["text"] for block in blocks if block["type"] == "text"),
        calls=calls,
        malformed=malformed,
        usage=Usage.from_anthropic(usage) if usage else None,
        messages=[{"role": "assistant", "content": blocks}] if blocks else [],
    )


def _blocks(events: list[Json]) -> tuple[list[Json], frozenset[str]]:
    """Return the content as the API takes it back, thinking included, and the ids of calls with broken arguments."""
    blocks = {event["index"]: event["content_block"] for event in events if event["type"] == "content_block_start"}
    pieces: dict[tuple[int, str], list[str]] = defaultdict(list)
    for event in events:
        if event["type"] == "content_block_delta":
            for key, piece in event["delta"].items():
                if key != "type" and isinstance(piece, str) and piece:
                    pieces[event["index"], key].append(piece)
    malformed = set()
    for (index, key), parts in pieces.items():
        block = blocks[index]
        if key != "partial_json":
            block[key] = (block.get(key) or "") + "".join(parts)
        elif (arguments := parse_arguments("".join(parts))) is not None:
            block["input"] = arguments
        else:
            malformed.add(block["id"])
    # The API sends blank text blocks, and refuses to be sent one.
    kept = [block for block in blocks.values() if block["type"] != "text" or block["text"].strip()]
    return kept, frozenset(malformed)
