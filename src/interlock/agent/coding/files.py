"""The file tools, which cannot leave the worktree."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import Field

from interlock.agent.tools import ToolError
from interlock.model.text import decode, encoding_of, plural

MOST_BYTES = 10_000_000
Positive = Annotated[int, Field(ge=1)]


class Files:
    def __init__(self, root: Path) -> None:
        self._root = root

    def read_file(self, path: str, first_line: Positive = 1, lines: Positive | None = None) -> str:
        """Read a text file, or some lines of it. Paths are relative to the repository's root."""
        text = decode(self._read(path))
        if "\0" in text:
            raise ToolError(f"{path} is not text.")
        every = text.split("\n")
        if first_line > len(every):
            raise ToolError(f"{path} ends before line {first_line}.")
        return "\n".join(every[first_line - 1 :][:lines])

    def write_file(self, path: str, content: str) -> str:
        """Create a file, or replace all of it."""
        return self._write(path, content.encode())

    def edit_file(self, path: str, old_string: str, new_string: str, replace_all: bool = False) -> str:
        """Replace exact text in a file. It must occur once, unless `replace_all` is set."""
        return self._write(path, self.edited(path, old_string, new_string, replace_all))

    def edited(self, path: str, old_string: str, new_string: str, replace_all: bool) -> bytes:
        """What the file would hold, in its own encoding and with its own line ends."""
        data = self._read(path)
        encoding = encoding_of(data)
        text = data.decode(encoding)
        if "\r\n" in text and ("\n" not in old_string or old_string not in text):
            old_string, new_string = (s.replace("\r\n", "\n").replace("\n", "\r\n") for s in (old_string, new_string))
        count = text.count(old_string) if old_string else 0
        if count == 0:
            raise ToolError(f"`old_string` is not in {path}. Read the file again and copy the text exactly.")
        if count > 1 and not replace_all:
            raise ToolError(f"`old_string` is in {path} {count} times. Give more of the text, or set `replace_all`.")
        try:
            return text.replace(old_string, new_string).encode(encoding)
        except UnicodeEncodeError as error:
            raise ToolError(f"{path} is in {encoding}, which has no {error.object[error.start]!r}.") from None

    def locate(self, path: str) -> Path:
        """Where a path really leads, through any links."""
        target = Path(os.path.realpath(self._root / path))
        if not target.is_relative_to(self._root):
            raise ToolError(f"{path} is outside the worktree. Give a path from the repository's root.")
        if ".git" in (part.lower() for part in target.relative_to(self._root).parts):
            raise ToolError(f"{path} belongs to git.")
        return target

    def _file(self, path: str) -> Path:
        target = self.locate(path)
        if target.exists() and not target.is_file():  # opening a named pipe would never return
            raise ToolError(f"{path} is not a file.")
        return target

    def _read(self, path: str) -> bytes:
        target = self._file(path)
        if not target.exists():
            raise ToolError(f"There is no file {path}.")
        if target.stat().st_size > MOST_BYTES:
            raise ToolError(f"{path} is too large to open. Use `search` or `shell`.")
        return target.read_bytes()

    def _write(self, path: str, data: bytes) -> str:
        target = self._file(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
        return f"Wrote {plural(len(data), 'byte')} to {path}."
