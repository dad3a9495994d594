"""OpenAI's chat API, which most local servers speak too."""

import re
import uuid
from collections.abc import Sequence

import openai

from interlock.agent.apis import ApiError, Settings, dropped, read_reply
from interlock.agent.messages import Json, Reply, Request, Stop, ToolCall, ToolResult, parse_arguments
from interlock.trace.usage import Usage

STOPS = {
    "tool_calls": Stop.COMPLETE,
    "function_call": Stop.COMPLETE,
    "stop": Stop.COMPLETE,  # it comes with calls when a tool was forced
    "length": Stop.CUT_OFF,
    "content_filter": Stop.REFUSED,
    "refusal": Stop.REFUSED,
}


class Chat:
    def __init__(self, name: str, client: openai.OpenAI, settings: Settings) -> None:
        self._name, self._client, self._settings = name, client, settings
        # OpenAI's newer models refuse `max_tokens`, and some other servers ignore its successor.
        by_openai = client.base_url.host == "api.openai.com" or re.match(r"gpt-\d|o\d", name)
        self._limit = "max_completion_tokens" if by_openai else "max_tokens"

    def send(self, request: Request) -> Reply:
        try:
            stream = self._client.chat.completions.create(**self._body(request), stream=True)
        except (openai.APIStatusError, openai.APIConnectionError) as error:
            raise ApiError(self._client.base_url, error) from error
        return read_reply(stream, request, as_events=_as_chunks, text_of=_text_of, reply_of=_reply)

    def results(self, results: Sequence[tuple[str, ToolResult]]) -> list[Json]:
        return [{"role": "tool", "tool_call_id": id, "content": result.text} for id, result in results]

    def _body(self, request: Request) -> Json:
        system = [{"role": "system", "content": request.system}] if request.system else []
        body: Json = {
            "model": self._name,
            "messages": system + request.history,
            "stream_options": {"include_usage": True},
            self._limit: request.max_tokens,
            **self._settings.sampling,
        }
        if request.tools:
            body["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
        if request.force:
            body["tool_choice"] = {"type": "function", "function": {"name": request.force}}
        if self._settings.thinking is not None:
            body["reasoning_effort"] = self._settings.thinking
        return body


def _text_of(chunk: Json) -> str:
    return _joined([choice.get("delta") or {} for choice in chunk.get("choices") or ()], "content")


def _as_chunks(completion: Json) -> list[Json]:
    choice = completion["choices"][0]
    calls = [call | {"index": index} for index, call in enumerate(choice["message"].get("tool_calls") or ())]
    return [completion | {"choices": [choice | {"delta": choice["message"] | {"tool_calls": calls}}]}]


def _reply(chunks: list[Json]) -> Reply:
    choices = [choice for chunk in chunks for choice in chunk.get("choices") or ()]
    reason = next((choice["finish_reason"] for choice in reversed(choices) if choice.get("finish_reason")), None)
    if reason is None:
        return dropped()
    deltas = [choice.get("delta") or {} for choice in choices]
    text, refusal, reasoning = (_joined(deltas, key) for key in ("content", "refusal", "reasoning_content"))
    reason = "refusal" if refusal else reason  # it has a field of its own, and ends with a plain `stop`
    calls = _calls(deltas)
    arguments = {call["id"]: parse_arguments(call["function"]["arguments"]) for call in calls}
    for call in calls:
        if not arguments[call["id"]]:
            call["function"]["arguments"] = "{}"  # servers parse the history, and refuse broken JSON in it
    message = {"role": "assistant", "content": text, "tool_calls": calls, "reasoning_content": reasoning}
    return Reply(
        Stop.SPOILED if reason in ("tool_calls", "function_call") and not calls else STOPS.get(reason, Stop.UNKNOWN),
        reason,
        text=refusal or text,
        calls=[ToolCall(call["id"], call["function"]["name"], arguments[call["id"]] or {}) for call in calls],
        malformed=frozenset(id for id, parsed in arguments.items() if parsed is None),
        usage=_usage(chunks),
        messages=[{key: value for key, value in message.items() if value or key == "content"}],
    )


def _calls(deltas: list[Json]) -> list[Json]:
    """Join the pieces of each call. Keys that a server adds, such as a thought signature, are kept for the replay."""
    pieces: dict[object, list[Json]] = {}
    latest: dict[int | None, str | None] = {}
    for delta in deltas:
        legacy = [{"function": delta["function_call"]}] if delta.get("function_call") else []
        for piece in delta.get("tool_calls") or legacy:
            index = piece.pop("index", None)
            latest[index] = piece.get("id") or latest.get(index)  # some servers give every call the same index
            pieces.setdefault((index, latest[index]), []).append(piece)
    calls: dict[str, Json] = {}
    for parts in pieces.values():
        id = parts[0].get("id")
        if not id or id in calls:  # each result needs an id of its own, which some servers do not give
            id = f"call_{uuid.uuid4().hex[:24]}"
        functions = [part.get("function") or {} for part in parts]
        function = {"name": functions[0].get("name") or "", "arguments": _joined(functions, "arguments")}
        calls[id] = parts[0] | {"id": id, "type": "function", "function": function}
    return list(calls.values())


def _usage(chunks: list[Json]) -> Usage | None:
    usage: Json = next((chunk["usage"] for chunk in reversed(chunks) if chunk.get("usage")), {})
    if usage.get("prompt_tokens") is None or usage.get("completion_tokens") is None:
        return None
    cache = usage.get("prompt_tokens_details") or {}
    return Usage.from_prompt(
        usage["prompt_tokens"],
        cache_read=cache.get("cached_tokens") or 0,
        cache_write=cache.get("cache_write_tokens") or 0,
        output=_output_tokens(usage),
    )


def _output_tokens(usage: Json) -> int:
    """Return all the tokens that were written. OpenAI counts reasoning in `completion_tokens`, and xAI beside it.

    Reasoning was counted apart if the total has more than the prompt and the completion, or if it alone is more
    than the completion.
    """
    completion: int = usage["completion_tokens"]
    reasoning: int = (usage.get("completion_tokens_details") or usage).get("reasoning_tokens") or 0
    beyond_prompt: int = (usage.get("total_tokens") or 0) - usage["prompt_tokens"]
    return max(beyond_prompt, completion + reasoning if reasoning > completion else completion)


def _joined(pieces: list[Json], key: str) -> str:
    return "".join(piece.get(key) or "" for piece in pieces)
