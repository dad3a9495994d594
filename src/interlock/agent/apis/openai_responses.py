"""OpenAI's Responses API, with nothing stored on the server."""

from collections.abc import Sequence

import openai

from interlock.agent.apis import ApiError, Settings, dropped, read_reply
from interlock.agent.messages import Json, Reply, Request, Stop, ToolCall, ToolResult, parse_arguments
from interlock.trace.usage import Usage

STOPS = {
    "completed": Stop.COMPLETE,
    "max_output_tokens": Stop.CUT_OFF,
    "content_filter": Stop.REFUSED,
    "refusal": Stop.REFUSED,
    "max_messages": Stop.EXHAUSTED,
    "reasoning_deadline_exceeded": Stop.EXHAUSTED,
}
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


class Responses:
    def __init__(self, name: str, client: openai.OpenAI, settings: Settings) -> None:
        self._name, self._client, self._settings = name, client, settings

    def send(self, request: Request) -> Reply:
        try:
            stream = self._client.responses.create(**self._body(request), stream=True)
        except (openai.APIStatusError, openai.APIConnectionError) as error:
            raise ApiError(self._client.base_url, error) from error
        return read_reply(stream, request, as_events=_as_events, text_of=_text_of, reply_of=_reply)

    def results(self, results: Sequence[tuple[str, ToolResult]]) -> list[Json]:
        return [{"type": "function_call_output", "call_id": id, "output": result.text} for id, result in results]

    def _body(self, request: Request) -> Json:
        body: Json = {
            "model": self._name,
            "input": request.history,
            "max_output_tokens": request.max_tokens,
            "store": False,
            **self._settings.sampling,
        }
        if request.system:
            body["instructions"] = request.system
        if request.tools:  # a strict schema could have no optional parameter
            body["tools"] = [{"type": "function", "strict": False, **tool} for tool in request.tools]
        if request.force:
            body["tool_choice"] = {"type": "function", "name": request.force}
        if self._settings.thinking is not None:
            body["reasoning"] = {"effort": self._settings.thinking}
        return body


def _as_events(response: Json) -> list[Json]:
    text = {"type": "response.output_text.delta", "delta": _joined(response.get("output") or [], "text")}
    return [text, {"type": "response.completed", "response": response}]


def _text_of(event: Json) -> str:
    return str(event["delta"]) if event.get("type") == "response.output_text.delta" else ""


def _reply(events: list[Json]) -> Reply:
    last = events[-1] if events else {}
    if last.get("type") not in _LAST_EVENTS:
        return dropped(f"{last.get('code')}: {last.get('message')}" if last.get("type") == "error" else "")
    response = last["response"]
    if error := response.get("error"):
        failure = dropped(f"{error.get('code')}: {error.get('message')}")
        stop = Stop.EXHAUSTED if failure.stop is Stop.SPOILED else failure.stop
        return Reply(stop, failure.reason.removeprefix("dropped stream: "), usage=_usage(response))
    items = [each["item"] for each in events if each.get("type") == "response.output_item.done"] or response["output"]
    calls = [item for item in items if item["type"] == "function_call"]
    arguments = {call["call_id"]: parse_arguments(call["arguments"]) for call in calls}
    for call in calls:
        call["arguments"] = call["arguments"] if arguments[call["call_id"]] else "{}"
    refusal = _joined(items, "refusal")
    reason = "refusal" if refusal else (response.get("incomplete_details") or {}).get("reason") or response["status"]
    return Reply(
        STOPS.get(reason, Stop.UNKNOWN) if len(arguments) == len(calls) else Stop.SPOILED,
        reason,
        text=refusal or _joined(items, "text"),
        calls=[ToolCall(call["call_id"], call["name"], arguments[call["call_id"]] or {}) for call in calls],
        malformed=frozenset(id for id, parsed in arguments.items() if parsed is None),
        usage=_usage(response),
        messages=[item for item in items if item["type"] != "reasoning" or _can_be_replayed(item)],
    )


def _can_be_replayed(reasoning: Json) -> bool:
    """Return whether an item holds its reasoning. One that does not would be looked for on the server."""
    return bool(reasoning.get("encrypted_content") or reasoning.get("content"))


def _joined(items: list[Json], key: str) -> str:
    parts = (part for item in items if item["type"] == "message" for part in item.get("content") or ())
    return "\n".join(part[key] for part in parts if part.get(key))


def _usage(response: Json) -> Usage | None:
    usage = response.get("usage") or {}
    if usage.get("input_tokens") is None or usage.get("output_tokens") is None:
        return None
    cache = usage.get("input_tokens_details") or {}
    return Usage.from_prompt(
        usage["input_tokens"],
        cache_read=cache.get("cached_tokens") or 0,
        cache_write=cache.get("cache_write_tokens") or 0,
        output=max(usage["output_tokens"], (usage.get("total_tokens") or 0) - usage["input_tokens"]),
    )
