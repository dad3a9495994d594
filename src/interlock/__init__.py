"""Rules for coding agents, enforced in code.

`check` judges a change. The other functions are the gates, for an agent loop of your own: see docs/api.md.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from interlock.model.version import VERSION

if TYPE_CHECKING:
    from interlock.gates.after import after_command
    from interlock.gates.check import check
    from interlock.gates.command import before_command
    from interlock.gates.commit import before_commit
    from interlock.gates.decision import Decision
    from interlock.gates.prompt import start_turn
    from interlock.gates.session_start import contract
    from interlock.gates.stop import end_turn
    from interlock.gates.write import after_write, before_write
    from interlock.model.errors import InterlockError
    from interlock.model.verdict import Finding, Verdict
    from interlock.session.context import Session

__version__ = VERSION
__all__ = [
    "Decision",
    "Finding",
    "InterlockError",
    "Session",
    "Verdict",
    "after_command",
    "after_write",
    "before_command",
    "before_commit",
    "before_write",
    "check",
    "contract",
    "end_turn",
    "start_turn",
]
_HOMES = {
    "gates.after": ("after_command",),
    "gates.command": ("before_command",),
    "gates.commit": ("before_commit",),
    "gates.session_start": ("contract",),
    "gates.prompt": ("start_turn",),
    "gates.check": ("check",),
    "gates.decision": ("Decision",),
    "session.context": ("Session",),
    "gates.stop": ("end_turn",),
    "gates.write": ("after_write", "before_write"),
    "model.errors": ("InterlockError",),
    "model.verdict": ("Finding", "Verdict"),
}


def __getattr__(name: str) -> object:
    """Import a public name when it is first used, since every hook imports this package."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"interlock.{module}"), name)
    raise AttributeError(f"module 'interlock' has no attribute '{name}'")
