"""A cache for work that several rules share."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

Result = TypeVar("Result")


class Memo:
    def derive(self, read: Callable[..., Result], *settings: Hashable) -> Result:
        """Return `read(self, *settings)`, computed once however many rules ask."""
        key = (read, settings)
        if key not in self._derived:
            self._derived[key] = read(self, *settings)
        result: Result = self._derived[key]
        return result

    @cached_property
    def _derived(self) -> dict[Hashable, Any]:
        return {}
