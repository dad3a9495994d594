"""One file for each fault. A detector sees calls or turns one at a time, and keeps little of them."""

from collections.abc import Iterator
from typing import Protocol

from interlock.audit.answers import Answer
from interlock.audit.events import Call
from interlock.audit.findings import Finding
from interlock.audit.ledger import Turn


class CallDetector(Protocol):
    def see(self, call: Call, answer: Answer) -> None: ...

    def findings(self) -> Iterator[Finding]: ...


class TurnDetector(Protocol):
    def see(self, turn: Turn) -> None: ...

    def findings(self) -> Iterator[Finding]: ...
