"""Expands words into arguments (variables, `~`, braces, splitting, globs), and keeps a shell's variables.

While a word is expanded, each quoted character that a later step would act on is swapped for a lone surrogate,
which no real text holds. What cannot be known keeps its source text, behind the mark `UNKNOWN`.
"""

import re
from collections.abc import Callable, Mapping, Sequence

from interlock.model.paths import resolve
from interlock.shell.command import Command
from interlock.shell.lexer import MAX_CHARACTERS, ShellNode, Word, WordPart, check_limit

UNKNOWN = "\ud900"
NEXT_ITEM = "\ud901"
"""Separates the items of an array, and of `$@`, in a variable's value."""

_QUOTES = "\ud902"  # keeps `""` an argument
_SPECIAL = " \t\n*?[{},~"
_PROTECT = {ord(character): 0xD800 + ord(character) for character in _SPECIAL}
_RESTORE = {protected: plain for plain, protected in _PROTECT.items()} | {ord(_QUOTES): None}
_AS_GLOB = _RESTORE | {_PROTECT[ord(character)]: f"[{character}]" for character in "*?["}
_MAX_ALTERNATIVES = 256
DECLARATIONS = ("export", "declare", "typeset", "local", "readonly")
_MAX_NAMES = 2_000


class Expander:
    """Expands words. `substitute` runs commands and returns their output, if known; `glob` lists matching names."""

    def __init__(
        self,
        variables: Mapping[str, str],
        substitute: Callable[[Sequence[ShellNode]], str | None],
        glob: Callable[[str], list[str]],
    ) -> None:
        self._variables = variables
        self._substitute = substitute
        self._glob = glob

    def arguments(self, words: Sequence[Word]) -> list[str]:
        fields = [field for word in words for field in _split(self._protected(word))]
        return [name for field in fields for choice in _alternatives(field) for name in self._names(choice)]

    def text(self, word: Word) -> str:
        """Expand a word that is not split: the value of an assignment, or a here-document."""
        return self._with_home(self._protected(word)).translate(_RESTORE)

    def _protected(self, word: Word) -> str:
        pieces, size = [], 0
        for part in word:
            value = self._value(part)
            if value is None:
                value = UNKNOWN + part.text.translate(_PROTECT)
            elif part.quoted:
                value = value.translate(_PROTECT) or ("" if part.kind == "variable" and "@" in part.text else _QUOTES)
            size += len(value)
            check_limit(size, 2 * MAX_CHARACTERS, "characters once expanded")
            pieces.append(value)
        return "".join(pieces)

    def _value(self, part: WordPart) -> str | None:
        if part.kind in ("text", "item"):
            return part.text if part.kind == "text" else NEXT_ITEM
        output = self._substitute(part.body) if part.body else None
        if part.kind == "variable":
            value = _parameter(part.text[2:-1] if part.text[1] == "{" else part.text[1:], self._variables)
            return value.translate(_PROTECT) if value and UNKNOWN in value else value
        return output.rstrip("\n") if part.kind == "command" and output is not None else None

    def _with_home(self, field: str) -> str:
        if field != "~" and not field.startswith("~/"):
            return field
        return self._variables.get("HOME", "~").translate(_PROTECT) + field[1:]

    def _names(self, field: str) -> list[str]:
        field = self._with_home(field)
        is_pattern = "*" in field or "?" in field or ("[" in field and "]" in field)
        return (self._glob(field.translate(_AS_GLOB)) if is_pattern else []) or [field.translate(_RESTORE)]


def _split(text: str) -> list[str]:
    return [field for field in text.replace(NEXT_ITEM, " ").replace("\n", " ").replace("\t", " ").split(" ") if field]


def _alternatives(field: str) -> list[str]:
    """Expand `a{b,c}` into `ab` and `ac`, for as long as the list stays short."""
    done: list[str] = []
    waiting = [field]
    for _ in range(_MAX_ALTERNATIVES):
        if not waiting:
            break
        text = waiting.pop()
        braces = re.search(r"\{([^{},]*,[^{}]*)\}", text) if "{" in text and len(text) < 4096 else None
        if braces:
            waiting += [text[: braces.start()] + item + text[braces.end() :] for item in reversed(braces[1].split(","))]
        else:
            done.append(text)
    return done + waiting[::-1]


def _parameter(expression: str, variables: Mapping[str, str]) -> str | None:
    """Return the value of `${expression}`, for a plain name, a default, or a prefix or suffix taken off."""
    expression = expression.replace("[@]", "").replace("[*]", "")
    if expression.isidentifier() or len(expression) == 1:
        return variables.get(expression)
    form = re.fullmatch(r"(\w+)(:?[-=?]|%%?|##?)([^$`]*)", expression)
    if form is None:
        return None
    value, operator, operand = variables.get(form[1]), form[2], form[3].strip("\"'")
    if operator[-1] in "-=":
        return value or operand
    return value if value is None or operator[-1] == "?" else _trimmed(value, operator, operand)


def _trimmed(value: str, operator: str, pattern: str) -> str | None:
    from fnmatch import fnmatchcase

    if len(value) > 300:
        return None
    from_start, longest = operator[0] == "#", len(operator) == 2
    cuts = range(len(value) + 1)
    for cut in reversed(cuts) if from_start == longest else cuts:
        removed, kept = (value[:cut], value[cut:]) if from_start else (value[cut:], value[:cut])
        if fnmatchcase(removed, pattern):
            return kept
    return value


class ShellScope:
    """The state of one shell process: its directory, variables, functions and aliases."""

    def __init__(self, folder: str, variables: Mapping[str, str], exported: Mapping[str, str]) -> None:
        self.folder = folder
        self.variables = {**variables, **exported, "PWD": folder}
        self.exported = set(exported)
        self.functions: dict[str, Sequence[ShellNode]] = {}
        self.aliases: dict[str, str] = {}
        self._pushed: tuple[str, ...] = ()

    def copy(self) -> "ShellScope":
        """Return the scope of a subshell, whose changes do not come back."""
        twin = ShellScope(self.folder, self.variables, self.environment())
        twin.functions, twin.aliases, twin._pushed = dict(self.functions), dict(self.aliases), self._pushed
        return twin

    def called_with(self, arguments: Sequence[str], exported: Mapping[str, str]) -> "ShellScope":
        """Return the scope of a function or a script."""
        inner = self.copy()
        inner.variables.update(exported)
        inner.exported = set(exported)
        inner._set_arguments(arguments)
        return inner

    def environment(self) -> dict[str, str]:
        check_limit(
            len(self.variables) + len(self.functions) + len(self.aliases), _MAX_NAMES, "variables and functions"
        )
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
            folder = resolve(self.folder, target)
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
    """Return the name and the value, if the word is `NAME=value` or `NAME+=value`."""
    first = word[0]
    name, equals, value = first.text.partition("=")
    if first.kind != "text" or first.quoted or not equals or not name.removesuffix("+").isidentifier():
        return None
    parts = [first._replace(text=value), *word[1:]]
    if name.endswith("+"):
        parts.insert(0, first._replace(kind="variable", text=f"${name[:-1]}"))
    return name.removesuffix("+"), parts
