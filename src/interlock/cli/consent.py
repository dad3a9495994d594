"""Asks a person whether the project's commands may run. A flag answers for a script, and nothing for an agent."""

import sys
from collections.abc import Sequence

from interlock.gates.commit import agent_in_environment
from interlock.install.discovery import Offer
from interlock.model.errors import InterlockError
from interlock.model.text import printable

_WHEN = "in a copy of the project, at the end of each agent turn and at each commit"


class TerminalConsent:
    def __init__(self, flag: bool | None, *, may_ask: bool, flag_name: str = "--checks") -> None:
        agent = agent_in_environment()
        if flag and agent:
            hint = f"Leave out {flag_name}, or use a terminal of your own."
            raise InterlockError(f"only a person can accept checks, and this shell is an agent's ({agent})", hint)
        self.flag = flag
        self.is_asking = flag is None and may_ask and not agent and sys.stdin.isatty() and sys.stdout.isatty()

    def to_add(self, offers: Sequence[Offer]) -> list[Offer]:
        """Return the offers that are accepted. One with a caution needs a yes of its own."""
        plain = [offer for offer in offers if not offer.caution]
        if not self.is_asking:
            return plain if self.flag else []
        chosen = _choose(plain) if plain else []
        for offer in (offer for offer in offers if offer.caution):
            print(f"Found `{_line(offer.run)}`, but {offer.caution}.")
            chosen += [offer] if _ask(f"Run it {_WHEN}? [y/N] ") in ("y", "yes") else []
        return chosen

    def to_run(self, commands: Sequence[str]) -> bool | None:
        """Return whether the policy's own commands may run. None if nobody answered."""
        if not self.is_asking:
            return self.flag
        print("The policy has these commands:", *(f"  {_line(command)}" for command in commands), sep="\n")
        return _ask("Let interlock run them, in a copy of the project? [Y/n] ") in ("", "y", "yes")


def _choose(offers: Sequence[Offer]) -> list[Offer]:
    print("Found these tests:", *(f"{n:>3}. {_line(offer.run)}" for n, offer in enumerate(offers, 1)), sep="\n")
    answer = _ask(f"Run them {_WHEN}? [Y/n{', or their numbers' if len(offers) > 1 else ''}] ")
    numbers = answer.replace(",", " ").split()
    return [offer for n, offer in enumerate(offers, 1) if answer in ("", "y", "yes") or str(n) in numbers]


def _line(command: str) -> str:
    """Return a command on one line, so that none of it can scroll out of sight."""
    return printable(command).replace("\n", "\\n")


def _ask(question: str) -> str:
    """Return the answer. The end of input is a no."""
    print(question, end="", flush=True)
    return (sys.stdin.readline() or "no").strip().lower()
