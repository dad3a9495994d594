"""Remembers runs by the digest of all that they were given."""

import json
import os
import time
from contextlib import suppress
from typing import Protocol

from interlock.runner.results import Result, Run

_MAX_RUNS = 100
_PASS_SECONDS = 24 * 3600
_FAILURE_SECONDS = 15 * 60  # its cause may lie outside the files, such as a database that was down


class Store(Protocol):
    """A private folder, in which a write is whole or absent."""

    def names(self) -> list[str]: ...

    def path(self, name: str) -> str: ...

    def read(self, name: str) -> bytes: ...

    def write(self, name: str, data: bytes) -> None: ...

    def remove(self, name: str) -> None: ...


def recall(store: Store, key: str) -> Run | None:
    with suppress(OSError, ValueError, TypeError):  # the next run replaces what is missing or damaged
        made, status, results, report, complaints, seconds = json.loads(store.read(key))
        if time.time() - made < (_FAILURE_SECONDS if status else _PASS_SECONDS):
            return Run(status, tuple(Result(*result) for result in results), report, tuple(complaints), seconds)
    return None


def remember(store: Store, key: str, run: Run) -> None:
    with suppress(OSError):  # remembering only saves time
        store.write(key, json.dumps([time.time(), *run]).encode())
        for name in sorted(store.names(), key=lambda name: os.path.getmtime(store.path(name)))[:-_MAX_RUNS]:
            store.remove(name)
