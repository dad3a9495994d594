"""Predicts a search-and-replace edit as the client will make it.

Clients bend an edit in these ways, which a `Replace` lists as its habits:
`trims` takes trailing spaces off the new text, `eats-newline` removes the line break after text replaced by nothing,
`curls-quotes` matches straight quotes to curly ones, `loose-spacing` matches lines whose spacing differs, and
`reindents` then gives the new text the indentation that was found.
"""

import re

from interlock.hosts.event import Replace

_STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")

Span = tuple[int, int]


def replaced(text: str | None, tool: Replace) -> str | None:
    """None where the edit will fail, or will land in a way that cannot be foreseen."""
    for old, new, everywhere in tool.edits:
        old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
        if "trims" in tool.habits and not tool.path.endswith((".md", ".mdx")):
            new = "\n".join(line.rstrip() for line in new.split("\n"))
        if not old:
            text = None if text and text.strip() else new
        elif text is not None:
            text = _replace(text, old, new, everywhere, tool.habits)
        if text is None:
            return None
    return text


def _replace(text: str, old: str, new: str, everywhere: bool, habits: frozenset[str]) -> str | None:
    spans = _exact(text, old)
    if not spans and "curls-quotes" in habits:
        spans = _exact(text.translate(_STRAIGHT), old.translate(_STRAIGHT))
    if not spans and "loose-spacing" in habits and (spans := _loose(text, old)):
        new = new.removesuffix("\n") if old.endswith("\n") else new
        new = _indented_like(text[spans[0][0] :], old, new) if "reindents" in habits else new
    if not spans or (len(spans) > 1 and not everywhere):
        return None
    eats_newline = not new and not old.endswith("\n") and "eats-newline" in habits
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], new]
        position = end + (eats_newline and text.startswith("\n", end))
    return "".join([*pieces, text[position:]])


def _exact(text: str, old: str) -> list[Span]:
    spans, start = [], text.find(old)
    while start >= 0:
        spans.append((start, start + len(old)))
        start = text.find(old, start + len(old))
    return spans


def _loose(text: str, old: str) -> list[Span]:
    words = r"\s*+".join(re.escape(word) for word in re.findall(r"\w+|\S", old))
    return [match.span() for match in re.finditer(rf"(?m)^[ \t]*+{words}[ \t]*+", text)] if words else []


def _indented_like(found: str, old: str, new: str) -> str:
    had, wanted = _indent(old.lstrip("\n")), _indent(found)
    return "\n".join(wanted + line.removeprefix(had) if line.strip() else line for line in new.split("\n"))


def _indent(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]
