"""What has been counted so far. It spills to disk, so that memory does not grow with the size of a history."""

import sqlite3
from collections.abc import Hashable

from interlock.trace.usage import Usage

SCHEMA = """
PRAGMA cache_size = -32000;
PRAGMA journal_mode = OFF;
CREATE TABLE call (key INTEGER PRIMARY KEY);
CREATE TABLE request (key INTEGER PRIMARY KEY, input, cache_read, cache_write, output, cache_write_1h, final);
"""


class Seen:
    """Holds hashes and counts, never a transcript's text."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")  # a temporary file, which SQLite removes
        self._database.executescript(SCHEMA)

    def close(self) -> None:
        self._database.close()

    def add_call(self, key: Hashable) -> bool:
        """False if it was there already."""
        return self._database.execute("INSERT OR IGNORE INTO call VALUES (?)", [hash(key)]).rowcount == 1

    def request(self, key: Hashable) -> tuple[Usage, bool] | None:
        """What it was charged for, and whether that count was final."""
        row = self._database.execute("SELECT * FROM request WHERE key = ?", [hash(key)]).fetchone()
        return (Usage(*row[1:-1]), bool(row[-1])) if row else None

    def set_request(self, key: Hashable, usage: Usage, final: bool) -> None:
        row = hash(key), usage.input, usage.cache_read, usage.cache_write, usage.output, usage.cache_write_1h, final
        self._database.execute("REPLACE INTO request VALUES (?, ?, ?, ?, ?, ?, ?)", row)
