"""Names the day, week or month of an event, and keeps an audit to recent ones."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Literal

from interlock.model.text import plural
from interlock.model.verdict import Skipped

Period = Literal["day", "week", "month"]
UNDATED = "undated"


def period_of(time: datetime | None, period: Period) -> str:
    """Return the name of the period, in the local zone, that holds a time. A week is named for its Monday."""
    if time is None:
        return UNDATED
    day = time.astimezone().date()
    if period == "week":
        day -= timedelta(days=day.weekday())
    return day.isoformat()[: 7 if period == "month" else 10]


class Since:
    """The start of the time that is audited, if it has one."""

    def __init__(self, start: datetime | None = None) -> None:
        self.start = start
        self._undated: Counter[str] = Counter()

    def includes(self, time: datetime | None, path: str) -> bool:
        if self.start is None:
            return True
        if time is None:
            self._undated[path] += 1
        return time is not None and time >= self.start

    def skipped(self) -> Iterator[Skipped]:
        for path, count in self._undated.items():
            yield Skipped(path, f"--since leaves out {plural(count, 'record')} with no time")
