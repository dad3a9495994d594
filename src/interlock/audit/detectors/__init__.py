"""One detector for each kind of fault. Each sees calls or turns one at a time, and stores little of them."""

from collections.abc import Iterator
from typing import Protocol

from interlock.audit.answers import ResultKind
from interlock.audit.events import ToolUse
from interlock.audit.findings import AuditFinding
from interlock.audit.ledger import ModelTurn


class CallDetector(Protocol):
    def see(self, call: ToolUse, answer: ResultKind) -> None: ...

    def findings(self) -> Iterator[AuditFinding]: ...


class TurnDetector(Protocol):
    def see(self, turn: ModelTurn) -> None: ...

    def findings(self) -> Iterator[AuditFinding]: ...
