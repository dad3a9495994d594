"""A scripted model on loopback. It speaks both APIs, and answers 400 to a history that the real ones would refuse."""

import itertools
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PRICED = {"anthropic": "claude-sonnet-4-6", "openai": "gpt-4o"}
PATHS = {"anthropic": "/v1/messages", "openai": "/v1/chat/completions"}
USUAL_REASONS = {"anthropic": ("end_turn", "tool_use"), "openai": ("stop", "tool_calls")}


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
    """Each item of the script is a Turn, a final text, an HTTP status, or a function from the request to one."""

    def __init__(self, script, provider="anthropic"):
        self.provider = provider
        self.requests = []
        self.headers = []
        self.rejections = []
        self._script = iter(script)
        self._accepted = None
        self._ids = itertools.count(1)
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.scripted = self
        self.url = f"http://127.0.0.1:{self._http.server_port}" + ("/v1" if provider == "openai" else "")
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
        return [text for _, text in _results(self.requests[-1]["messages"])]

    def answer(self, body):
        self.requests.append(body)
        problem = _malformed(body["messages"], self.provider) or _rewritten(self._accepted, body)
        item = None if problem else next(self._script, None)
        if item is None:
            self.rejections.append(problem or "the script has run out")
            return 400
        self._accepted = body
        item = item(body) if callable(item) else item
        return Turn(item) if isinstance(item, str) else item

    def render(self, turn):
        """The events of a reply, or its one object."""
        calls = [
            (f"call_{next(self._ids)}", name, arguments if isinstance(arguments, str) else json.dumps(arguments))
            for name, arguments in turn.calls
        ]
        reason = turn.reason or USUAL_REASONS[self.provider][bool(calls)]
        if not turn.streamed:
            return (_whole_anthropic if self.provider == "anthropic" else _whole_openai)(turn, calls, reason)
        return list((_anthropic if self.provider == "anthropic" else _openai)(turn, calls, reason))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        scripted = self.server.scripted
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        scripted.headers.append(str(self.headers))
        turn = scripted.answer(body) if self.path == PATHS[scripted.provider] else 404
        if isinstance(turn, int):
            self._send(turn, "application/json", json.dumps({"error": {"message": f"scripted {turn}"}}))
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
        if answered != owed[: 1 if provider == "openai" else None] or (answered and not owed):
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
    """Within one conversation the prefix must keep its bytes, and the history may only grow."""
    if before is None or sum(message["role"] != "system" for message in body["messages"]) == 1:
        return None
    then = [before.get("system"), before.get("tools"), before["messages"]]
    now = [body.get("system"), body.get("tools"), body["messages"][: len(before["messages"])]]
    return None if json.dumps(then) == json.dumps(now) else "the prefix or the history was rewritten"


def _is_json(text):
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
