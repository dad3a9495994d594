"""The difference between two harnesses: shown as a patch, or carried over to a third."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher, unified_diff

from interlock.trial.harness import Harness

Changes = dict[str, str | None]  # the new text of each file, or None for one that is deleted
Packed = dict[str, str | list[str | list[int]] | None]  # the same, or in pieces: new text, and ranges of old lines


def as_text(content: bytes) -> str:
    """Decode a file so that any bytes can be encoded again, and a patch applies to it as it was saved."""
    return content.decode(errors="surrogateescape")


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def changes_between(old: Harness, new: Harness) -> Changes:
    names = sorted(name for name in old.files | new.files if old.files.get(name) != new.files.get(name))
    return {name: as_text(new.files[name]) if name in new.files else None for name in names}


def with_changes(harness: Harness, changes: Changes) -> Harness:
    kept = {name: content for name, content in harness.files.items() if name not in changes}
    return replace(harness, files=kept | {name: as_bytes(text) for name, text in changes.items() if text is not None})


def pack(harness: Harness, changes: Changes) -> Packed:
    """Return the changes without the lines that they keep, which may hold a secret: those are given as ranges."""
    packed: Packed = dict(changes)
    edited = with_changes(harness, changes)
    for name in changes.keys() & harness.files.keys() & edited.files.keys():
        new = _lines(edited, name)
        steps = SequenceMatcher(None, _lines(harness, name), new, autojunk=False).get_opcodes()
        packed[name] = [[a, b] if kind == "equal" else "".join(new[c:d]) for kind, a, b, c, d in steps]
    return packed


def unpack(harness: Harness, packed: Packed) -> Changes:
    def text(name: str, pieces: list[str | list[int]]) -> str:
        old = _lines(harness, name)
        return "".join(piece if isinstance(piece, str) else "".join(old[slice(*piece)]) for piece in pieces)

    return {name: text(name, value) if isinstance(value, list) else value for name, value in packed.items()}


def patch(old: Harness, new: Harness, folder: str) -> str:
    """Return a unified diff for `patch -p1`, where the harness is at `folder`."""
    lines = []
    for name in changes_between(old, new):
        before = f"a/{folder}/{name}\t" if name in old.files else "/dev/null"  # the tab ends a name with spaces
        after = f"b/{folder}/{name}\t" if name in new.files else "/dev/null"
        lines += list(unified_diff(_lines(old, name), _lines(new, name), before, after))
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def replacements(old: Harness, new: Harness) -> Iterator[tuple[str, str]]:
    """List the lines taken out and the lines put in, for each changed file."""
    for name in changes_between(old, new):
        before, after = _lines(old, name), _lines(new, name)
        spans = _differing_spans(before, after)
        yield "".join("".join(before[span]) for span, _ in spans), "".join("".join(after[span]) for _, span in spans)


def carry_over(old: Harness, new: Harness, target: Harness) -> Harness | None:
    """Return `target` with the edit that turned `old` into `new`, or None if that edit changes lines which it lacks.

    Unlike a merge in git, this lets two edits that each added a line at the same place be taken apart.
    """
    changes: Changes = {}
    for name, text in changes_between(old, new).items():
        if old.files.get(name) == target.files.get(name):
            changes[name] = text
        elif text is not None and (lines := _merge(*(_bare_lines(harness, name) for harness in (old, new, target)))):
            changes[name] = "\n".join(lines)
        else:
            return None
    return with_changes(target, changes)


def _merge(old: list[str], new: list[str], target: list[str]) -> list[str] | None:
    blocks = SequenceMatcher(None, old, target, autojunk=False).get_matching_blocks()
    places = {block.a + offset: block.b + offset for block in blocks for offset in range(block.size)}
    merged = list(target)
    for removed, added in reversed(_differing_spans(old, new)):
        start = places.get(removed.start) if old[removed] else _place_after(places, removed.start)
        if start is None or target[start : start + len(old[removed])] != old[removed]:
            return None
        merged[start : start + len(old[removed])] = new[added]
    return merged


def _place_after(places: dict[int, int], line: int) -> int:
    """Return where an insertion goes: after the nearest earlier line that the target has too."""
    return max((place + 1 for earlier, place in places.items() if earlier < line), default=0)


def _differing_spans(old: list[str], new: list[str]) -> list[tuple[slice, slice]]:
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(slice(a, b), slice(c, d)) for kind, a, b, c, d in steps if kind != "equal"]


def _bare_lines(harness: Harness, name: str) -> list[str]:
    return as_text(harness.files.get(name, b"")).split("\n")


def _lines(harness: Harness, name: str) -> list[str]:
    *lines, last = _bare_lines(harness, name)
    return [line + "\n" for line in lines] + ([last] if last else [])
