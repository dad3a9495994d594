"""Gets a reply that may be acted on: within the budget and the context window, and past a server that is busy."""

import json
import random
import time
from collections.abc import Callable
from dataclasses import asdict, replace

from interlock.agent.apis import ApiError
from interlock.agent.budget import Meter
from interlock.agent.history import ChatHistory
from interlock.agent.messages import Json, Reply, Request, Stop
from interlock.agent.model import Model
from interlock.agent.outcome import Halt
from interlock.agent.waiting import pause, stop_if_cancelled
from interlock.model.text import shorten
from interlock.trace.journal import CallRecord, Compacted, Journal, Replied, Waited

MOST_SPOILED = 3
MOST_TRIES = 10  # of a busy server
MOST_UNANSWERED = 3  # tries of an address that has never answered, which is more likely wrong than busy
LONGEST_PAUSE = 60

BYTES_PER_TOKEN = 3  # fewer than in most text, so that an estimate errs upwards
FULL = 0.9  # of the window
RECAP_SHARE = 0.2  # of the window. The smaller a recap, the longer the cache lasts until the next
UNKNOWN_WINDOW = 128_000  # only for the size of a recap


class Exchange:
    """The requests of one conversation. The system text and tools are fixed, so that every request hits the cache."""

    def __init__(
        self,
        model: Model,
        start: Request,
        history: ChatHistory,
        meter: Meter,
        journal: Journal,
        recap: Callable[[int], str],
    ) -> None:
        """`start` has the system text and the tools. `recap` gives the history in about so many characters."""
        self._model, self._start, self._history, self._recap = model, start, history, recap
        self._meter, self._journal = meter, journal
        self._window = model.context_window
        self._counted = (0, 0)  # the bytes of the latest request that a server counted, and its tokens
        self._has_answered = False

    def next_reply(self, force: str | None, on_text: Callable[[str], object]) -> Reply:
        """Return a reply that may be acted on. Any other is paid for and journalled, and then dropped."""
        request = replace(self._start, force=force, on_text=on_text)
        backoff = _Backoff(self._model.patience, self._journal)
        spoiled = cut_at = 0
        while True:
            sent = self._meter.reserve(self._fitted(request), at_least=max(2 * cut_at, self._model.shortest_reply))
            reply = self._send(sent)
            match reply.stop:
                case Stop.COMPLETE | Stop.PAUSED:
                    return reply
                case Stop.CUT_OFF:
                    if cut_at:
                        raise Halt("failed", f"the reply was cut off at {cut_at} tokens, and at {sent.max_tokens}")
                    cut_at = sent.max_tokens
                    request = replace(request, max_tokens=2 * cut_at)
                case Stop.SPOILED:
                    spoiled += 1
                    if spoiled == MOST_SPOILED:
                        reason = f"{spoiled} replies in a row were unusable ({reply.reason})"
                        raise Halt("failed", reason, provider_failed=reply.usage is None)
                case Stop.BUSY:
                    backoff.wait(reply, MOST_TRIES if self._has_answered else MOST_UNANSWERED)
                case Stop.OVERFLOW:
                    self._recover(sent, reply)
                case _:
                    raise _halt_for(reply)

    def _send(self, request: Request) -> Reply:
        stop_if_cancelled()
        try:
            reply = self._model.send(request)
        except ApiError as error:
            self._meter.release()
            self._has_answered |= error.status is not None
            reason = f"{error.message} {error.hint}".strip()
            if error.stop is None:
                raise Halt("failed", reason, provider_failed=error.status != 400) from error
            return Reply(error.stop, reason, retry_after=error.retry_after, window=error.window)
        self._has_answered = True
        if reply.usage:
            self._counted = (request.size(), reply.usage.prompt)
        cost = self._meter.settle(reply.usage)
        if reply.stop in (Stop.COMPLETE, Stop.PAUSED):  # first, since the journal's watcher may raise
            self._history.add_reply(reply.text, reply.calls, reply.messages)
        self._journal.add(_reply_record(reply, cost, self._meter.spent))
        return reply

    def _fitted(self, request: Request) -> Request:
        """Return the request with the history, which is compacted first if it would leave no room for a reply."""
        window = self._window
        reply = min(request.max_tokens, window // 4) if window else 0
        request = replace(request, history=self._history.messages)
        if self._history.needs_recap:
            self._compact("the run was resumed", must_shrink=False)
        elif window and (tokens := self._tokens(request)) + reply > window * FULL:
            self._compact(f"about {tokens:,} of {window:,} tokens were used")
        request = replace(request, history=self._history.messages)
        room = max(int(window * FULL) - self._tokens(request), reply) if window else request.max_tokens
        return replace(request, max_tokens=min(request.max_tokens, max(room, self._model.shortest_reply)))

    def _recover(self, request: Request, refusal: Reply) -> None:
        """Learn the window from a request that did not fit it, and compact. Each time, the recap has to be smaller."""
        tokens = self._tokens(request)
        is_news = refusal.window is not None and refusal.window != self._window
        self._window = refusal.window if is_news else int(min(self._window or tokens, tokens) * FULL)
        if is_news and self._window and tokens < self._window * FULL / 2:
            return  # it was the room for the reply that did not fit
        if not any(self._compact("the server found the prompt too long", share=share) for share in (1, 0.3, 0)):
            raise Halt("failed", f"the task does not fit the model's context window ({refusal.reason})")

    def _compact(self, reason: str, *, share: float = 1, must_shrink: bool = True) -> bool:
        """Put a recap in place of the messages. Return False if that would free too little to be worth the cache."""
        text = self._recap(int((self._window or UNKNOWN_WINDOW) * RECAP_SHARE * BYTES_PER_TOKEN * share))
        messages: list[Json] = [{"role": "user", "content": text}]
        if must_shrink and len(json.dumps(messages)) > len(json.dumps(self._history.messages)) * 0.8:
            return False
        self._history.messages, self._history.needs_recap = messages, False
        self._counted = (0, 0)
        self._meter.forget_count()
        self._journal.add(Compacted(type="compact", reason=reason, text=text))
        return True

    def _tokens(self, request: Request) -> int:
        size, tokens = self._counted
        return tokens + (request.size() - size) // BYTES_PER_TOKEN


class _Backoff:
    """Waits longer after each refusal of one request, or as long as the server asks, until patience runs out."""

    def __init__(self, patience: float, journal: Journal) -> None:
        self._patience, self._journal = patience, journal
        self._tries, self._deadline = 0, 0.0

    def wait(self, refusal: Reply, most_tries: int) -> None:
        self._tries += 1
        self._deadline = self._deadline or time.monotonic() + self._patience
        doubling = min(2 ** (self._tries - 2), LONGEST_PAUSE) * random.uniform(0.75, 1)
        seconds = doubling if refusal.retry_after is None else refusal.retry_after
        if self._tries >= most_tries or time.monotonic() + seconds > self._deadline:
            raise Halt("failed", refusal.reason, provider_failed=True)
        self._journal.add(Waited(type="wait", reason=refusal.reason, seconds=round(seconds, 3)))
        pause(seconds)


def _halt_for(reply: Reply) -> Halt:
    if reply.stop is Stop.REFUSED:
        return Halt("refused", f"the model refused: {shorten(reply.text, 300) or reply.reason}")
    if reply.stop is Stop.EXHAUSTED:
        return Halt("failed", f"the model could not go on ({reply.reason})")
    return Halt("failed", f"the model stopped for a reason that is not known: `{reply.reason}`")


def _reply_record(reply: Reply, cost: float | None, spent: float) -> Replied:
    return Replied(
        type="reply",
        text=reply.text,
        calls=[CallRecord(id=call.id, name=call.name, arguments=call.arguments) for call in reply.calls],
        stop_reason=reply.reason,
        discarded=reply.stop not in (Stop.COMPLETE, Stop.PAUSED),
        usage=asdict(reply.usage) if reply.usage else None,
        cost=cost,
        spent=spent,
    )
