"""Where two versions of a file differ, found without a parser."""

from interlock.languages.facts import Facts


def edited_lines(old: Facts | None, new: Facts) -> range:
    """The indexes of the new lines, from the first that differs to the last. Empty where lines were only removed."""
    before = old.lines if old else []
    start = _shared(before, new.lines)
    return range(start, len(new.lines) - _shared(before[start:][::-1], new.lines[start:][::-1]))


def edited_text(old: Facts | None, new: Facts) -> str:
    span = edited_lines(old, new)
    return "\n".join(new.lines[span.start : span.stop])


def _shared(these: list[str], those: list[str]) -> int:
    differing = (index for index, (this, that) in enumerate(zip(these, those, strict=False)) if this != that)
    return next(differing, min(len(these), len(those)))
