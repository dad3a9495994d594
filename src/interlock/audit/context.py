"""Estimates what a model's context is made of, so that each text is charged for every request that reads it."""

from collections import defaultdict
from collections.abc import Iterator

from interlock.audit.events import HISTORY, SYSTEM, TOOL_DESCRIPTIONS, UNSEEN, TokenSource

CHARACTERS_PER_TOKEN = 4
# Code and JSON take more tokens than their length suggests. Growth past this factor is text that we cannot see.
DENSEST = 2

Layer = defaultdict[TokenSource, float]


class Context:
    """Tokens by source, in the order that the model reads them, which is also the order that a cache covers them."""

    def __init__(self) -> None:
        self._prefix: Layer = defaultdict(float)
        self._earlier: Layer = defaultdict(float)
        self._fresh: Layer = defaultdict(float)

    def add(self, source: TokenSource, characters: int) -> None:
        tokens = characters / CHARACTERS_PER_TOKEN
        if source == TOOL_DESCRIPTIONS and self._prefix:  # recorded late, though they were there from the start
            tokens = min(tokens, self._prefix[UNSEEN])
            self._prefix[UNSEEN] -= tokens
            self._prefix[source] += tokens
        else:
            self._fresh[source] += tokens

    def compact(self) -> None:
        self._earlier.clear()
        self._fresh.clear()

    def fit(self, prompt: int) -> None:
        """Make the estimates add up to the size of prompt that the provider reported."""
        room = prompt - _size(self._prefix) - _size(self._earlier)
        if room < 0:  # the client dropped something, and the old conversation is what goes first
            for layer in (self._earlier, self._fresh, self._prefix):
                others = _size(self._prefix) + _size(self._earlier) + _size(self._fresh) - _size(layer)
                _resize(layer, min(max(prompt - others, 0), _size(layer)))
            return
        _resize(self._fresh, min(room, _size(self._fresh) * (DENSEST if self._prefix else 1)))
        self._fresh[UNSEEN] += room - _size(self._fresh)
        if not self._prefix:
            self._prefix.update({part: self._fresh.pop(part, 0) for part in (TOOL_DESCRIPTIONS, SYSTEM, UNSEEN)})

    def shares(self, start: int, end: int) -> Iterator[tuple[TokenSource, float]]:
        """Yield each source's share of the tokens between two positions. The shares add up to 1."""
        position = 0.0
        for layer in (self._prefix, self._earlier, self._fresh):
            size = _size(layer)
            overlap = min(end, position + size) - max(start, position)
            position += size
            if overlap > 0:
                scale = overlap / size / (end - start)
                yield from ((source, tokens * scale) for source, tokens in layer.items() if tokens > 0)

    def advance(self) -> None:
        """End a request: the tokens that it read for the first time now count as old."""
        for source, tokens in self._fresh.items():
            self._earlier[source] += tokens
        self._fresh.clear()

    def reply_was(self, tokens: int) -> None:
        """Record a reply's true size, which hidden reasoning makes more than that of its text."""
        self._fresh[HISTORY] = max(self._fresh[HISTORY], tokens)


def _size(layer: Layer) -> float:
    return sum(layer.values())


def _resize(layer: Layer, size: float) -> None:
    if current := _size(layer):
        for source in layer:
            layer[source] *= size / current
