"""Where two versions of a file differ, found without a parser."""

from interlock.languages.source_file import SourceFile


def edited_lines(old: SourceFile | None, new: SourceFile) -> range:
    """The indexes of the new lines, from the first that differs to the last. Empty where lines were only removed."""
    return differing_span(new.lines, old.lines if old else [])


def differing_span(lines: list[str], other: list[str]) -> range:
    """The indexes in `lines` that are left once the start and the end that it shares with `other` are taken off."""
    start = _shared(lines, other)
    return range(start, len(lines) - _shared(lines[start:][::-1], other[start:][::-1]))


def edited_text(old: SourceFile | None, new: SourceFile) -> str:
    span = edited_lines(old, new)
    return "\n".join(new.lines[span.start : span.stop])


def _shared(these: list[str], those: list[str]) -> int:
    differing = (index for index, (this, that) in enumerate(zip(these, those, strict=False)) if this != that)
    return next(differing, min(len(these), len(those)))
