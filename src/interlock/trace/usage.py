"""Tokens by billing type."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Usage:
    """Token counts. The first four do not overlap, whatever the provider's own way of counting."""

    input: int = 0  # neither read from the cache nor written to it
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0  # reasoning included
    cache_write_1h: int = 0  # the part of `cache_write` that is kept for an hour, which costs more

    @classmethod
    def from_anthropic(cls, usage: Mapping[str, Any]) -> "Usage":
        """Convert Anthropic's counts, whose `input_tokens` leaves out the cache."""
        return cls(
            input=usage.get("input_tokens") or 0,
            cache_read=usage.get("cache_read_input_tokens") or 0,
            cache_write=usage.get("cache_creation_input_tokens") or 0,
            output=usage.get("output_tokens") or 0,
            cache_write_1h=(usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens") or 0,
        )

    @classmethod
    def from_prompt(cls, prompt: int, *, cache_read: int = 0, cache_write: int = 0, output: int = 0) -> "Usage":
        """Convert counts whose prompt includes the cache, as those of OpenAI, Gemini and ATIF do."""
        return cls(max(prompt - cache_read - cache_write, 0), cache_read, cache_write, output)

    @property
    def prompt(self) -> int:
        """All that the model read."""
        return self.input + self.cache_read + self.cache_write

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input + other.input,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
            self.output + other.output,
            self.cache_write_1h + other.cache_write_1h,
        )
