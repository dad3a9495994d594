"""What a session stores about a running shell call. A command may hold secrets, so its text is not kept."""

import re
import zlib
from typing import NamedTuple

from interlock.model.errors import InterlockError
from interlock.model.globs import matches

_WORD = r"[\w./*?@+~-]+"
_GLOB = r"/[^*]*\*|\*[^/]*/|\*[^.]*\.\w+$|_\*$"
_MAX_WORDS = 4_000
_GIT_STEP = r"\b(?:git\b|GIT_REFLOG_ACTION)[^;&|\n]{0,2000}"
_RUNS_A_SCRIPT = r"(?:^|[;&|]\s*)(?:\./\S|(?:python[\d.]*|node|perl|ruby|bash|sh)\s+(?!-m\b))"
# How likely it is that a call wrote a file which changed while it ran.
UNLIKELY, POSSIBLE, LIKELY, CERTAIN = range(4)


class CallSummary(NamedTuple):
    words: list[int]
    """A checksum of each word, and of each last name in a path."""
    globs: list[str]
    git: str
    """Its git commands, with secrets masked."""
    writes: bool
    """It does more than read, or run the project's own tools."""
    runs_script: bool
    edits_ignores: bool

    @classmethod
    def of(cls, command: str, *, is_shell: bool = True) -> "CallSummary":
        """Summarise a command. `is_shell` is false for the arguments of a tool whose effect is unknown."""
        from interlock.model.secrets import mask

        masked = mask(command)
        words = list(dict.fromkeys(word.removeprefix("./") for word in re.findall(_WORD, masked)))[:_MAX_WORDS]
        names = {name for word in words for name in (word.strip("./*"), word.rstrip(".").rpartition("/")[2])}
        return cls(
            words=sorted(map(checksum, names)),
            globs=[word for word in words if "*" in word and re.search(_GLOB, word)],
            git="\n".join(re.findall(_GIT_STEP, masked)) if "git" in command else "",
            writes=not is_shell or _may_write(command),
            runs_script=is_shell and re.search(_RUNS_A_SCRIPT, command) is not None,
            edits_ignores=".gitignore" in command or "info/exclude" in command,
        )

    def names_file(self, path: str) -> bool:
        return checksum(path.rpartition("/")[2].rpartition(" ")[2]) in self.words

    def names(self, path: str) -> bool:
        """Return whether it names a path by its name, by its directory, or by a pattern such as `tests/*.py`."""
        parent = path.rpartition("/")[0]
        return self.names_file(path) or (bool(parent) and checksum(parent) in self.words) or matches(path, self.globs)

    def likelihood_for(self, path: str) -> int:
        """Return how likely it is that this call wrote a path."""
        if self.writes and self.names(path):
            return LIKELY
        return POSSIBLE if self.writes or self.runs_script else UNLIKELY


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def call_key(call_id: str, command: str) -> str:
    """Return the key under which a call is stored. Some hosts give no id."""
    return call_id or f"#{checksum(command):08x}"


def _may_write(command: str) -> bool:
    from interlock.shell.prefilter import is_harmless

    try:
        return not is_harmless(command)
    except InterlockError:  # a line that cannot be parsed still runs if `on_error` lets it
        return True
