"""A scripted model on loopback. It speaks three APIs, and answers 400 to a history that the real ones refuse."""

import itertools
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

PRICED = {"anthropic": "claude-sonnet-4-6", "openai": "gpt-4o", "openai-responses": "gpt-4o"}
PATHS = {"anthropic": "/v1/messages", "openai": "/v1/chat/completions", "openai-responses": "/v1/responses"}
USUAL_REASONS = {
    "anthropic": ("end_turn", "tool_use"),
    "openai": ("stop", "tool_calls"),
    "openai-responses": ("completed", "completed"),
}
TOO_LONG = {
    "anthropic": "prompt is too long: {tokens} tokens > {window} maximum",
    "openai": "This model's maximum context length is {window} tokens. However, you requested {tokens} tokens.",
    "openai-responses": "Your input exceeds the context window of this model.",
}
every_api = pytest.mark.parametrize("provider", list(PATHS))


@dataclass
class Turn:
    """One reply. A call is a name and its arguments, as a dict or as raw text."""

    text: str = ""
    calls: list = field(default_factory=list)
    reason: str | None = None
    usage: tuple | None = (100, 0, 0, 10)  # input, cache read, cache write, output
    thinking: str = ""
    drop: str | None = None  # how the stream breaks: "reset", "early" or "error"
    delta: dict | None = None  # one more OpenAI delta
    streamed: bool = True
    more_usage: dict = field(default_factory=dict)  # more keys of OpenAI's usage


def call(name, /, **arguments):
    return Turn(calls=[(name, arguments)])


class ScriptedServer:
    """Each item of the script is a Turn, a final text, an HTTP status, or a function from the request to one.

    A status may come with its message, as a pair. With a `window`, four bytes are a token, and more are refused.
    """

    def __init__(self, script, provider="anthropic", window=None):
        self.provider, self.window = provider, window
        self.overflows = 0
        self.requests = []
        self.headers = []
        self.rejections = []
        self._script = iter(script)
        self._accepted = None
        self._ids = itertools.count(1)
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.scripted = self
        self.url = f"http://127.0.0.1:{self._http.server_port}" + ("" if provider == "anthropic" else "/v1")
        self.name = f"{provider}:{PRICED[provider]}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()
        assert not self.rejections

    def results(self):
        """The text of each tool result in the latest request."""
        return [text for _, text in _results(messages_of(self.requests[-1]))]

    def answer(self, body):
        tokens = len(json.dumps(body)) // 4
        if self.window and tokens > self.window:
            self.overflows += 1
            return 400, TOO_LONG[self.provider].format(tokens=tokens, window=self.window)
        self.requests.append(body)
        problem = _malformed(messages_of(body), self.provider) or _rewritten(self._accepted, body)
        item = None if problem else next(self._script, None)
        if item is None:
            self.rejections.append(problem or "the script has run out")
            return 400
        self._accepted = body
        item = item(body) if callable(item) else item
        item = Turn(item) if isinstance(item, str) else item
        return replace(item, usage=(tokens, 0, 0, 10)) if self.window and isinstance(item, Turn) else item

    def render(self, turn):
        """The events of a reply, or its one object."""
        calls = [
            (f"call_{next(self._ids)}", name, arguments if isinstance(arguments, str) else json.dumps(arguments))
            for name, arguments in turn.calls
        ]
        reason = turn.reason or USUAL_REASONS[self.provider][bool(calls)]
        if self.provider == "openai-responses":
            events = list(_responses(turn, calls, reason))
            return events if turn.streamed else events[-1]["response"]
        if not turn.streamed:
            return (_whole_anthropic if self.provider == "anthropic" else _whole_openai)(turn, calls, reason)
        return list((_anthropic if self.provider == "anthropic" else _openai)(turn, calls, reason))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        scripted = self.server.scripted
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        scripted.headers.append(str(self.headers))
        elsewhere = (404, f"This model is only supported in {PATHS[scripted.provider]}.")
        turn = scripted.answer(body) if self.path == PATHS[scripted.provider] else elsewhere
        if isinstance(turn, int | tuple):
            status, message = (turn, f"scripted {turn}") if isinstance(turn, int) else turn
            self._send(status, "application/json", json.dumps({"error": {"message": message}}))
            return
        events = scripted.render(turn)
        if not turn.streamed:
            self._send(200, "application/json", json.dumps(events), missing=100 * (turn.drop == "reset"))
            return
        if turn.drop:
            events = events[:-2]  # every call has been sent in full, but no stop reason
        if turn.drop == "error":
            events.append({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}})
        lines = [(f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events]
        done = "data: [DONE]\n\n" if scripted.provider == "openai" and not turn.drop else ""
        self._send(200, "text/event-stream", "".join(lines) + done, missing=100 * (turn.drop == "reset"))

    def _send(self, status, content_type, text, missing=0):
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(text.encode()) + missing))
        self.send_header("retry-after-ms", "1")
        with suppress(ConnectionError):  # the client may have been interrupted
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def _anthropic(turn, calls, reason):
    usage = _anthropic_usage(turn)
    first = usage and usage | {"output_tokens": 1}
    yield {"type": "message_start", "message": {"id": "m", "role": "assistant", "content": [], "usage": first}}
    blocks = []
    if turn.thinking:
        deltas = [("thinking_delta", "thinking", turn.thinking), ("signature_delta", "signature", "signed")]
        blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, deltas))
    blocks.append(({"type": "text", "text": ""}, [("text_delta", "text", half) for half in _halves(turn.text)]))
    for id, name, arguments in calls:
        deltas = [("input_json_delta", "partial_json", half) for half in _halves(arguments)]
        blocks.append(({"type": "tool_use", "id": id, "name": name, "input": {}}, deltas))
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for kind, key, piece in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: piece}}
        yield {"type": "content_block_stop", "index": index}
    last = usage and {"input_tokens": None, "output_tokens": usage["output_tokens"]}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": last}
    yield {"type": "message_stop"}


def _openai(turn, calls, reason):
    deltas = [{"role": "assistant", "reasoning_content": turn.thinking or None}]
    deltas += [{"content": half} for half in _halves(turn.text)]
    for index, (id, name, arguments) in enumerate(calls):
        deltas.append({"tool_calls": [{"index": index, "id": id, "type": "function", "function": {"name": name}}]})
        deltas += [{"tool_calls": [{"index": index, "function": {"arguments": half}}]} for half in _halves(arguments)]
    for delta in [*deltas, turn.delta or {}]:
        yield {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}
    yield {"choices": [], "usage": _openai_usage(turn)}


def _responses(turn, calls, reason):
    items = [{"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "signed"}] if turn.thinking else []
    part = (
        {"type": "refusal", "refusal": "A refusal."}
        if reason == "refusal"
        else {"type": "output_text", "text": turn.text}
    )
    items += [{"type": "message", "role": "assistant", "content": [part]}] if turn.text or reason == "refusal" else []
    items += [{"type": "function_call", "call_id": id, "name": name, "arguments": text} for id, name, text in calls]
    yield {"type": "response.created", "response": {"status": "in_progress", "output": []}}
    yield from ({"type": "response.output_text.delta", "delta": half} for half in _halves(turn.text))
    yield from ({"type": "response.output_item.done", "item": item} for item in items)
    yield {"type": "response.in_progress", "response": {"status": "in_progress", "output": []}}
    response = {"status": "completed", "output": items, "usage": _responses_usage(turn)}
    if reason.startswith("failed:"):
        response |= {"status": "failed", "error": {"code": reason.removeprefix("failed:"), "message": "It failed."}}
    elif reason not in ("completed", "refusal"):
        response |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
    yield {"type": f"response.{response['status']}", "response": response}


def _responses_usage(turn):
    return turn.usage and {
        "input_tokens": sum(turn.usage[:3]),
        "input_tokens_details": {"cached_tokens": turn.usage[1], "cache_write_tokens": turn.usage[2]},
        "output_tokens": turn.usage[3],
    }


def messages_of(body):
    """A request's history. That of the Responses API is put in the chat API's form."""
    messages = body.get("messages", [])[:]
    for item in body.get("input", ()):
        if item.get("type") == "function_call_output":
            messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]})
        elif item.get("type") == "function_call":
            if "tool_calls" not in messages[-1]:
                messages.append({"role": "assistant", "content": "", "tool_calls": []})
            messages[-1]["tool_calls"].append({"id": item["call_id"], "function": item})
        elif item.get("type") == "reasoning":
            thinking = {"type": "thinking", "signature": item.get("encrypted_content")}
            messages.append({"role": "assistant", "content": [thinking]})
        else:
            messages.append(item)
    return messages


def _whole_anthropic(turn, calls, reason):
    uses = [{"type": "tool_use", "id": id, "name": name, "input": json.loads(text)} for id, name, text in calls]
    content = [{"type": "text", "text": turn.text}, *uses]
    return {"role": "assistant", "content": content, "stop_reason": reason, "usage": _anthropic_usage(turn)}


def _whole_openai(turn, calls, reason):
    calls = [{"id": id, "type": "function", "function": {"name": name, "arguments": text}} for id, name, text in calls]
    message = {"role": "assistant", "content": turn.text or None, "tool_calls": calls or None}
    return {"choices": [{"index": 0, "message": message, "finish_reason": reason}], "usage": _openai_usage(turn)}


def _anthropic_usage(turn):
    keys = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
    return dict(zip(keys, turn.usage, strict=True)) if turn.usage else {}


def _openai_usage(turn):
    return turn.usage and {
        "prompt_tokens": sum(turn.usage[:3]),
        "prompt_tokens_details": {"cached_tokens": turn.usage[1], "cache_write_tokens": turn.usage[2]},
        "completion_tokens": turn.usage[3],
        **turn.more_usage,
    }


def _blocks(message, kind):
    return [block for block in message["content"] or () if isinstance(block, dict) and block["type"] == kind]


def _results(messages):
    for message in messages:
        if message["role"] == "tool":
            yield message["tool_call_id"], message["content"]
        yield from ((block["tool_use_id"], block["content"]) for block in _blocks(message, "tool_result"))


def _malformed(messages, provider):
    owed = []
    for message in messages:
        answered = [id for id, _ in _results([message])]
        if answered != owed[: None if provider == "anthropic" else 1] or (answered and not owed):
            return f"results for {answered} where {owed} are owed"
        owed = owed[len(answered) :] + [c["id"] for c in message.get("tool_calls") or _blocks(message, "tool_use")]
        if provider == "anthropic" and not (message["content"] and all(b["text"] for b in _blocks(message, "text"))):
            return "empty content"
        if any(block["signature"] != "signed" for block in _blocks(message, "thinking")):
            return "a thinking block was changed"
        if not all(_is_json(c["function"]["arguments"]) for c in message.get("tool_calls", ())):
            return "arguments that are not JSON"
    return f"no results for {owed}" if owed else None


def _rewritten(before, body):
    """Within one conversation the prefix must keep its bytes, and the history may only grow or start afresh."""
    if before is None or sum(message["role"] != "system" for message in messages_of(body)) == 1:
        return None
    fixed, earlier = ("system", "instructions", "tools"), messages_of(before)
    then = [*map(before.get, fixed), earlier]
    now = [*map(body.get, fixed), messages_of(body)[: len(earlier)]]
    return None if json.dumps(then) == json.dumps(now) else "the prefix or the history was rewritten"


def _is_json(text):
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
