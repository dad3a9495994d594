"""Keeps what was read from a text, so that the next hook need not load the reader."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

from interlock.gates.state import State
from interlock.model.errors import InterlockError

_FILE = "readings.json"
_MOST_TEXTS = 500


class Readings:
    def __init__(self, state: State) -> None:
        self._state = state

    def remember(self, text: str, read: Callable[[str], Any]) -> Any:
        if text not in self._kept:
            self._kept[text] = read(text)
            with suppress(OSError, TypeError):  # it only saves time, and JSON cannot hold all that YAML can
                self._state.save(_FILE, {"texts": dict(list(self._kept.items())[-_MOST_TEXTS:])})
        return self._kept[text]

    @cached_property
    def _kept(self) -> dict[str, Any]:
        with suppress(InterlockError, OSError):
            return dict(self._state.load(_FILE).get("texts", {}))
        return {}
