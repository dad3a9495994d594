"""For `shield/placeholder`: a note that stands where lines were lost."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from interlock.languages.source_file import SourceFile
from interlock.model.secrets import quoted
from interlock.model.text import plural
from interlock.rules.rule import Violation

if TYPE_CHECKING:
    from interlock.codebase.change import Change, FileChange

_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc", ".diff", ".patch", ".snap")
_COMMENT = r"^\s*(?:\{?/\*|//|#|<!--|--|;)"
_OLD = r"(?:rest|remainder) of|remaining|existing|previous|original|other|same|unchanged|more"
_CODE = (
    r"code|file|class|module|function|method|implementation|logic|body|component|import|route|handler|field|test|case"
    r"|config\w*|setting|content|propert|helper|endpoint|style|definition|step|job|service|struct|impl|validation"
)
_KEPT = r"un(?:changed|touched)|(?:remains?|stays?|is|are) (?:the same|as is)|as before|omitted|(?:goes? )?here$"
# With dots, a note can mean only one thing. In words alone it may be an explanation, so the code must have shrunk.
# Dots after a comma only carry a series on.
_DOTTED = rf"^(?=\.\.\.|.*(?<!, )\.\.\.$)\W*(?:the |all |keep |\d+ )?(?:(?:{_OLD})\b|(?:\w+ ){{0,4}}(?:{_KEPT}))"
_FEW = r"(?: \w+){0,3}"
_WORDED = "|".join(
    (
        rf"^(?:the |todo:? )?(?:rest of|existing|previous|remaining){_FEW} (?:{_CODE})\w*$",  # rest of the file
        rf"^(?:the |all |your )?(?:{_OLD}){_FEW} (?:{_CODE})\w*{_FEW}\W+(?:{_KEPT})",  # other methods as before
        rf"^(?:the )?(?:rest|remainder|everything else){_FEW}(?: \w+)? (?:{_KEPT})",  # the rest is unchanged
        rf"^(?:\w+ )?(?:{_CODE})\w* (?:\w+ )?(?:{_KEPT})$",  # your code here
        rf"^(?:same as (?:before|above)|unchanged|(?:no changes?|keep (?:the )?(?:existing|rest)){_FEW})$",
        rf"^\.\.\.(?:.*\.\.\.|{_FEW} (?:{_CODE})\w*)?$",
        r"^(?:todo|fixme)\W+(?:re-?)?implement|for brevity",
    )
)


def elisions(change: "Change", file: "FileChange") -> Iterator[Violation]:
    new = file.latest
    if new.path.endswith(_PROSE):
        return
    for line, note in _new_notes(change, file):
        has_dots = re.search(_DOTTED, note) is not None
        lost, written = _loss_at(change, file, line)
        shown = quoted(new.line_at(line))
        if lost > (0 if has_dots else written):
            yield Violation(new.path, line, f"{shown} stands in place of {plural(lost, 'line')} of code.", note)
        elif has_dots and re.search(rf"\b(?:{_CODE}|{_KEPT})", note):
            yield Violation(new.path, line, f"{shown} stands for code that is not there.", note, only_warns=True)


def _new_notes(change: "Change", file: "FileChange") -> Iterator[tuple[int, str]]:
    """The added comments that speak of code left out, and the added statements that fail in its place."""
    new, fresh = file.latest, change.derive(_fresh_lines)
    added = {number for number in file.added_lines() if new.line_at(number).strip() in fresh}
    for line, text in _comments(new):
        note = " ".join(text.lower().replace("…", "...").split()).strip("/*#<!->;{}()[] ")
        note = note if note.endswith("...") else note.rstrip(".")
        if line in added and len(note) < 120 and re.search(f"{_DOTTED}|{_WORDED}", note):
            yield line, note
    if new.language and file.old and not change.new.is_test(new.path):
        from interlock.languages.search.stubs import unwritten_branches

        yield from ((match.line, match.text) for match in unwritten_branches(new) if match.line in added)


def _comments(file: SourceFile) -> Iterator[tuple[int, str]]:
    if file.language is None:
        yield from ((number, line) for number, line in enumerate(file.lines, 1) if re.match(_COMMENT, line))
        return
    from interlock.languages.search.matches import comments_in

    comments = comments_in(file)
    lines = {comment.line for comment in comments}
    for comment in comments:
        # In a paragraph, or in documentation, such words are part of an explanation.
        is_in_paragraph = {comment.line - 1, comment.line + 1} <= lines or comment.text.startswith(("///", "//!"))
        if not is_in_paragraph:
            yield comment.line, comment.text


class _Hunk(NamedTuple):
    """A run of old code that changed."""

    old_code: list[str]
    new_lines: range
    """From the unchanged code before it to the unchanged code after it."""
    written: int
    """How many lines of code stand there now."""


def _loss_at(change: "Change", file: "FileChange", line: int) -> tuple[int, int]:
    """How many lines of code the change lost at this place, and how many it wrote there."""
    if file.old is None:
        return 0, 0
    gone = change.derive(_gone_lines)
    for hunk in file.latest.derive(_hunks, file.old):
        if line in hunk.new_lines:
            note_is_code = _is_code(file.latest.line_at(line))
            return sum(text in gone for text in hunk.old_code), hunk.written - note_is_code
    return 0, 0


def _hunks(new: SourceFile, old: SourceFile) -> list[_Hunk]:
    from difflib import SequenceMatcher

    before = [line.strip() for line in old.lines if _is_code(line)]
    numbers = [number for number, line in enumerate(new.lines, 1) if _is_code(line)]
    edges = [0, *numbers, len(new.lines) + 1]
    matcher = SequenceMatcher(None, before, [new.line_at(number).strip() for number in numbers])
    return [
        _Hunk(before[old_start:old_end], range(edges[start], edges[end + 1] + 1), end - start)
        for action, old_start, old_end, start, end in matcher.get_opcodes()
        if action in ("replace", "delete")
    ]


def _is_code(line: str) -> bool:
    return re.search(r"\w", line) is not None and not re.match(rf"{_COMMENT}(?!\[|include)|\s*\* ", line)


def _balance(change: "Change") -> Counter[str]:
    """How many more of each line the change leaves than it found. A line that only moved counts nothing."""
    balance = Counter(line.strip() for file in change.new_files() for line in file.lines)
    balance.subtract(line.strip() for file in change.old_files() for line in file.lines)
    return balance


def _fresh_lines(change: "Change") -> set[str]:
    return set(+change.derive(_balance))


def _gone_lines(change: "Change") -> set[str]:
    return set(-change.derive(_balance))
