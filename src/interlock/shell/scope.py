"""What one shell process remembers: its folder, variables, functions and aliases."""

import posixpath
from collections.abc import Mapping, Sequence

from interlock.shell.command import Command
from interlock.shell.expansion import NEXT_ITEM
from interlock.shell.lexer import Node, Word
from interlock.shell.limits import hold

DECLARATIONS = ("export", "declare", "typeset", "local", "readonly")
_MAX_NAMES = 2_000


class Scope:
    def __init__(self, folder: str, variables: Mapping[str, str], exported: Mapping[str, str]) -> None:
        self.folder = folder
        self.variables = {**variables, **exported, "PWD": folder}
        self.exported = set(exported)
        self.functions: dict[str, Sequence[Node]] = {}
        self.aliases: dict[str, str] = {}
        self._pushed: tuple[str, ...] = ()

    def copy(self) -> "Scope":
        """The scope of a subshell, whose changes do not come back."""
        twin = Scope(self.folder, self.variables, self.environment())
        twin.functions, twin.aliases, twin._pushed = dict(self.functions), dict(self.aliases), self._pushed
        return twin

    def called_with(self, arguments: Sequence[str], exported: Mapping[str, str]) -> "Scope":
        """The scope of a function or a script."""
        inner = self.copy()
        inner.variables.update(exported)
        inner.exported = set(exported)
        inner._set_arguments(arguments)
        return inner

    def environment(self) -> dict[str, str]:
        hold(len(self.variables) + len(self.functions) + len(self.aliases), _MAX_NAMES, "variables and functions")
        return {name: self.variables[name] for name in self.exported if name in self.variables}

    def move_to(self, folder: str) -> None:
        if folder != self.folder:
            self.variables.update(OLDPWD=self.folder, PWD=folder)
            self.folder = folder

    def change_folder(self, command: Command) -> None:
        """Follow `cd`, `pushd` and `popd`."""
        if command.program == "popd" and self._pushed:
            self.move_to(self._pushed[-1])
            self._pushed = self._pushed[:-1]
        elif command.program in ("cd", "pushd"):
            names = [word for word in command.arguments if word not in ("-L", "-P", "--")]
            target = names[0] if names else self.variables.get("HOME", "~")
            self._pushed += (self.folder,) * (command.program == "pushd")
            folder = posixpath.normpath(posixpath.join(self.folder, target))
            self.move_to(self.variables.get("OLDPWD", folder) if target == "-" else folder)

    def run_builtin(self, words: list[str]) -> None:
        """Follow a builtin that sets names."""
        program, arguments = words[0], words[1:]
        pairs = [word.partition("=") for word in arguments if not word.startswith("-")]
        if program in DECLARATIONS:
            self.variables.update({name: value for name, equals, value in pairs if equals})
            if program == "export" or "-x" in arguments:
                self.exported.update(name for name, _, _ in pairs)
        elif program == "alias":
            self.aliases.update({name: value for name, equals, value in pairs if equals})
        elif program == "unset":
            for name in arguments:
                self.variables.pop(name, None)
        elif program == "set" and "--" in arguments:
            self._set_arguments(arguments[arguments.index("--") + 1 :])
        elif program == "shift" and "@" in self.variables:
            self._set_arguments(self.variables["@"].split(NEXT_ITEM)[1:])

    def _set_arguments(self, arguments: Sequence[str]) -> None:
        self.variables.update(zip("123456789", [*arguments, *[""] * 9], strict=False))
        self.variables["@"] = self.variables["*"] = NEXT_ITEM.join(arguments)


def assignment(word: Word) -> tuple[str, Word] | None:
    """The name and the value, if the word is `NAME=value` or `NAME+=value`."""
    first = word[0]
    name, equals, value = first.text.partition("=")
    if first.kind != "text" or first.quoted or not equals or not name.removesuffix("+").isidentifier():
        return None
    parts = [first._replace(text=value), *word[1:]]
    if name.endswith("+"):
        parts.insert(0, first._replace(kind="variable", text=f"${name[:-1]}"))
    return name.removesuffix("+"), parts
