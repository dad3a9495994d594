"""Predicts an `apply_patch` call."""

from collections.abc import Callable
from types import EllipsisType
from typing import NamedTuple

_HEADERS = {"*** Add File:": "add", "*** Delete File:": "delete", "*** Update File:": "update"}
_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2011\u2012\u2013\u2014\u2212\u00a0", "''\"\"------ ")
# Each way of comparing lines is tried only if the stricter ones find nothing.
_NORMALISERS: tuple[Callable[[str], str], ...] = (
    str,
    str.rstrip,
    str.strip,
    lambda line: line.translate(_PLAIN).strip(),
)


class PatchSection(NamedTuple):
    action: str
    path: str
    lines: list[str]

    @property
    def destination(self) -> str:
        first = "".join(self.lines[:1])
        return first.removeprefix("*** Move to:").strip() if first.startswith("*** Move to:") else self.path


class PatchHunk(NamedTuple):
    anchor: str
    old: list[str]
    new: list[str]
    at_end: bool


def sections(text: str) -> list[PatchSection]:
    found: list[PatchSection] = []
    for line in text.replace("\r\n", "\n").split("\n"):
        # Inside an update, a line that starts with a space is context, even if it looks like a header.
        bare = line if found and found[-1].action == "update" else line.strip()
        if bare.rstrip() == "*** End Patch":
            break
        if header := next((header for header in _HEADERS if bare.startswith(header)), None):
            found.append(PatchSection(_HEADERS[header], bare.removeprefix(header).strip(), []))
        elif found:
            found[-1].lines.append(line)
    return [section for section in found if section.path]


def patched(
    patch: str, read: Callable[[str], str | None], *, adds_at_anchor: bool
) -> dict[str, str | EllipsisType | None]:
    """Return each file's new text. A section that does not apply gives `...`: one client still applies the others."""
    files: dict[str, str | EllipsisType | None] = {}
    for section in sections(patch):
        if section.action == "add":
            files[section.path] = "".join(f"{line[1:]}\n" for line in section.lines if line.startswith("+"))
        elif section.action == "delete":
            files[section.path] = None
        else:
            text = files[section.path] if section.path in files else read(section.path)
            result = _updated(text, _hunks(section.lines), adds_at_anchor) if isinstance(text, str) else None
            files[section.path] = ... if result is None else None
            files[section.destination] = ... if result is None else result
    return files


def _hunks(lines: list[str]) -> list[PatchHunk]:
    hunks = [PatchHunk("", [], [], False)]
    for line in lines:
        if line.startswith("@@"):
            hunks.append(PatchHunk(line[2:].strip(), [], [], False))
        elif line.startswith("*** End of File"):
            hunks[-1] = hunks[-1]._replace(at_end=True)
        elif not line.startswith("***"):
            if not line.startswith("+"):
                hunks[-1].old.append(line[1:])
            if not line.startswith("-"):
                hunks[-1].new.append(line[1:])
    return hunks


def _updated(text: str, hunks: list[PatchHunk], adds_at_anchor: bool) -> str | None:
    lines = text.removesuffix("\n").split("\n") if text else []
    position, appended = 0, []
    for anchor, old, new, at_end in hunks:
        if anchor:
            if (found := _find(lines, [anchor], position)) is None:
                return None
            position = found + 1
        if not old and not (anchor and adds_at_anchor):
            appended += new
            continue
        start = _find(lines, old, max(position, len(lines) - len(old)) if at_end else position)
        if start is None and old[-1:] == [""]:  # a blank line that only separates hunks
            old, new = old[:-1], new[:-1] if new[-1:] == [""] else new
            start = _find(lines, old, position)
        if start is None:
            return None
        lines[start : start + len(old)] = new
        position = start + len(new)
    return "".join(f"{line}\n" for line in lines + appended)


def _find(lines: list[str], wanted: list[str], start: int) -> int | None:
    for normalise in _NORMALISERS:
        # As one string, since comparing line by line from each start is quadratic.
        haystack, needle = ("\n".join(["", *map(normalise, part), ""]) for part in (lines[start:], wanted))
        if (found := haystack.find(needle)) >= 0:
            return start + haystack.count("\n", 0, found)
    return None
