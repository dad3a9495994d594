"""One run of a program, and its arguments parsed into options and operands."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

Dialect = Literal["sh", "powershell"]
"""The language of a command line. `sh` stands for bash and zsh too."""
_GNU_ON_MACOS = ("grm", "gmv", "gcp", "gln", "gfind", "gxargs", "gtee", "gtruncate", "gchmod", "genv", "gtouch", "gdd")


class Command(NamedTuple):
    """One run of a program, as a shell would start it."""

    words: tuple[str, ...]
    """The program and its arguments, unquoted and with wrappers removed. What is unknown stays as written: `$X`."""
    variables: Mapping[str, str]
    """What the line itself put in its environment: `A=1 make`, `env A=1 make`, `export A=1; make`."""
    redirects: tuple[tuple[str, str], ...]
    """Operator and target, such as `("2>&", "1")`. A here-document's target is its text."""
    folder: str
    """Where it runs, after any `cd`."""
    joiner: str
    """What follows it, or the group that it ends: `&&`, `||`, `|`, `&`, or `;` for a line end too."""
    within: tuple[str, ...]
    """What runs it, outermost first: wrappers (`sudo`, `bash`), `$()`, `!`, `if` (a condition), `branch`, loops."""
    stdin: str | None
    """What it reads, where that is known."""
    exact: bool
    """Whether every word is known."""
    source: str = ""
    """How it was written, if that was in other words: the `Remove-Item` that this `rm` stands for."""

    @property
    def program(self) -> str:
        return program_name(self.words[0]) if self.words else ""

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.words[1:]


def as_sh(line: str, dialect: Dialect) -> str:
    """Return a line of `sh` that runs this one. The rules take only `sh`, and follow it into other shells."""
    return line if dialect == "sh" else "pwsh -Command '" + line.replace("'", "'\\''") + "'"


def program_name(word: str) -> str:
    """Return the bare name: `/usr/bin/python3.12` is `python`, and `interlock@latest` is `interlock`.

    macOS and Windows find a program in any case, so `Git.EXE` is `git`.
    """
    name = word.replace("\\", "/").rpartition("/")[2]
    name = (name if "$" in name else name.lower()).removesuffix(".exe").removesuffix(".cmd").partition("@")[0]
    name = name[1:] if name in _GNU_ON_MACOS else name
    unversioned = name.rstrip("0123456789.")
    return unversioned if unversioned in ("python", "pypy", "pip", "perl", "ruby") else name


class Options:
    """Arguments parsed as getopt and git parse them.

    Clusters (`-anm text`) are taken apart, and a long option may be abbreviated (`--no-verif`).
    `valued` lists the options that take a value, and `attached` the short ones whose value is optional (`-uno`).
    With `in_order`, options end at the first operand, as they do for a program that runs another.
    """

    def __init__(self, words: Sequence[str], valued: str = "", attached: str = "", in_order: bool = False) -> None:
        self.given: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.separator: int | None = None
        """How many operands came before `--`."""
        self._valued = valued.split()
        self._attached = attached.split()
        remaining = iter(words)
        for word in remaining:
            if word == "--":
                self.separator = len(self.operands)
                self.operands += remaining
            elif word.startswith("--"):
                self._read_long(word, remaining)
            elif word.startswith("-") and word != "-":
                self._read_cluster(word, remaining)
            else:
                self.operands += [word, *remaining] if in_order else [word]

    def values(self, *names: str) -> list[str]:
        return [value for option, value in self.given if _is_one_of(option, names)]

    def value(self, *names: str) -> str:
        """Return the last value given to any of these options, or the empty string."""
        return ["", *self.values(*names)][-1]

    def has(self, *names: str) -> bool:
        return bool(self.values(*names))

    def _read_long(self, word: str, remaining: Iterator[str]) -> None:
        option, equals, value = word.partition("=")
        self.given.append((option, next(remaining, "") if not equals and _is_one_of(option, self._valued) else value))

    def _read_cluster(self, word: str, remaining: Iterator[str]) -> None:
        for index, letter in enumerate(word[1:], 2):
            option = "-" + letter
            if option in self._valued or option in self._attached:
                self.given.append((option, word[index:] or (next(remaining, "") if option in self._valued else "")))
                return
            self.given.append((option, ""))


def _is_one_of(option: str, names: Sequence[str]) -> bool:
    return option in names or (len(option) > 2 and any(name.startswith(option) for name in names))
