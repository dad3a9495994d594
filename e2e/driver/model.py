"""A model that plays a script, in the streaming forms of the Anthropic, OpenAI and Gemini APIs."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8411  # each run has a network of its own, so it is always free
_MOST_REQUESTS = 40  # two clients never end a stop hook's loop by themselves


class ScriptedModel(ThreadingHTTPServer):
    """Plays `steps` in order. For runs side by side, `openings` gives each first step by the texts that cue it."""

    def __init__(self, steps, openings=()):
        super().__init__(("127.0.0.1", PORT), _Handler)
        self.steps, self.openings = iter(steps), openings
        self.requests = []

    def next_step(self, request):
        if not any(request.get("tools") or []):  # the client wants a title or a summary
            return "{}"
        self.requests.append(request)
        text = json.dumps(request, ensure_ascii=False)
        cued = (step for cues, step in self.openings if '"step_' not in text and all(cue in text for cue in cues))
        return next(cued, None) or next(self.steps, "Done.")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request, route = json.loads(self._body()), self.path.partition("?")[0]
        stream = next((stream for ending, stream in _STREAMS.items() if route.endswith(ending)), None)
        if stream is None or len(self.server.requests) >= _MOST_REQUESTS:
            self.send_error(404)
            return
        step = self.server.next_step(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in stream(step, f"step_{len(self.server.requests)}"):
            heading = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{heading}data: {json.dumps(event)}\n\n".encode())

    def _body(self):
        if length := self.headers["Content-Length"]:
            return self.rfile.read(int(length))
        chunks = []
        for size in iter(lambda: int(self.rfile.readline(), 16), 0):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        return b"".join(chunks)


def _anthropic(step, name):
    if isinstance(step, str):
        block, delta, ending = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    else:
        block, ending = {"type": "tool_use", "id": name, "name": step["name"], "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["arguments"])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{name}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": ending}, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai(step, name):
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step, "annotations": []}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif isinstance(step["arguments"], str):
        item = {"type": "custom_tool_call", "call_id": name, "name": step["name"], "input": step["arguments"]}
    else:
        item = step | {"type": "function_call", "call_id": name, "arguments": json.dumps(step["arguments"])}
    item |= {"id": f"item_{name}", "status": "completed"}
    response = {"id": f"resp_{name}", "object": "response", "created_at": 0, "model": "scripted", "output": []}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return [
        {"type": "response.created", "response": response},
        *({"type": f"response.output_item.{stage}", "output_index": 0, "item": item} for stage in ("added", "done")),
        {
            "type": "response.completed",
            "response": response | {"status": "completed", "output": [item], "usage": usage},
        },
    ]


def _gemini(step, name):
    if isinstance(step, str):
        part = {"text": step}
    else:
        part = {"functionCall": {"id": name, "name": step["name"], "args": step["arguments"]}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


_STREAMS = {"/messages": _anthropic, "/responses": _openai, ":streamGenerateContent": _gemini}
