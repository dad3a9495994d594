"""Tracks whether a step that saves work is sure to have succeeded by the time that a later command runs."""

from collections.abc import Callable
from typing import NamedTuple

from interlock.shell.command import Command

_HAVE_THEIR_OWN_LISTS = ("$()", "for", "while", "if", "branch")


class Save(NamedTuple):
    """A commit, a stash or a copy that the simulation has carried out."""

    command: Command
    undo: Callable[[], object]
    redo: Callable[[], object]
    often_fails: bool = False
    """A hook may reject it, so only what depends on its status can rely on it."""


class Saves:
    """What follows `||` runs because the save failed. What follows `;` runs whether or not it did."""

    def __init__(self) -> None:
        self._pending: list[Save] = []
        self._failed: list[Save] = []
        self._stops_on_error = False

    def add(self, save: Save) -> None:
        self._pending.append(save)

    def after(self, command: Command) -> None:
        """Undo the saves that the next command cannot rely on."""
        if command.program == "set" and any(word[:1] == "-" and "e" in word for word in command.arguments):
            self._stops_on_error = True
        if command.program in ("exit", "return"):  # so what follows runs only if they succeeded
            while self._failed:
                self._failed.pop().redo()
        pending, self._pending = self._pending, []
        for save in pending:
            if self._may_have_failed(save, command):
                save.undo()
                self._failed += [save] if command.joiner == "||" or "!" in command.within else []
            elif save.often_fails and "if" not in save.command.within:
                self._pending.append(save)

    def _may_have_failed(self, save: Save, command: Command) -> bool:
        if command is save.command and (command.joiner == "||" or "!" in command.within):
            return True
        is_nested = any(name in _HAVE_THEIR_OWN_LISTS for name in command.within[len(save.command.within) :])
        if not save.often_fails or is_nested or "if" in save.command.within:
            return False
        if command.joiner == "|":
            return command is save.command and not self._stops_on_error
        return command.joiner == "||" or (command.joiner != "&&" and not self._stops_on_error)
