"""The history, which only grows, and each request that is made from it."""

from collections.abc import Sequence
from dataclasses import replace

from interlock.agent import records
from interlock.agent.apis import ApiError
from interlock.agent.budget import Meter
from interlock.agent.messages import Json, Reply, Request, Stop, ToolResult
from interlock.agent.model import Model
from interlock.agent.outcome import Halt
from interlock.model.text import shorten
from interlock.trace.journal import Journal, Prompted

MOST_SPOILED = 3


class Conversation:
    """The system text and the tools are fixed here, so every request starts with the same bytes and hits the cache."""

    def __init__(self, model: Model, system: str, tools: list[Json], meter: Meter, journal: Journal) -> None:
        self._model, self._meter, self._journal = model, meter, journal
        self._system, self._tools = system, tools
        self._history: list[Json] = []

    def say(self, text: str) -> None:
        self._history.append({"role": "user", "content": text})
        self._journal.add(Prompted(type="prompt", text=text))

    def give_results(self, results: Sequence[tuple[str, ToolResult]]) -> None:
        self._history += self._model.results(results)

    def next_reply(self, force: str | None) -> Reply:
        """A reply that may be acted on. Any other is paid for and journalled, and then it is as if it never came."""
        request = Request(self._system, self._tools, self._history, self._model.max_tokens, force)
        spoiled = cut_at = 0
        while True:
            sent = self._meter.reserve(request, at_least=2 * cut_at)
            reply = self._send(sent)
            match reply.stop:
                case Stop.COMPLETE | Stop.PAUSED:
                    self._history += reply.messages
                    return reply
                case Stop.CUT_OFF:
                    if cut_at:
                        raise Halt("failed", f"the reply was cut off at {cut_at} tokens, and at {sent.max_tokens}")
                    cut_at = sent.max_tokens
                    request = replace(request, max_tokens=2 * cut_at)
                case Stop.SPOILED:
                    spoiled += 1
                    if spoiled == MOST_SPOILED:
                        raise Halt("failed", f"{spoiled} replies in a row were unusable ({reply.reason})")
                case Stop.REFUSED:
                    raise Halt("refused", f"the model refused: {shorten(reply.text, 300) or reply.reason}")
                case Stop.EXHAUSTED:
                    raise Halt("failed", f"the model could not go on ({reply.reason})")
                case Stop.UNKNOWN:
                    raise Halt("failed", f"the model stopped for a reason that is not known: `{reply.reason}`")

    def _send(self, request: Request) -> Reply:
        try:
            reply = self._model.send(request)
        except ApiError as error:
            self._meter.release()
            raise Halt("failed", f"{error.message} {error.hint}".strip()) from error
        cost = self._meter.settle(reply.usage)
        self._journal.add(records.replied(reply, cost, self._meter.spent))
        return reply
