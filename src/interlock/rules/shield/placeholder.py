"""Finds working code that was replaced by a stub or a "rest unchanged" comment."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from typing import TYPE_CHECKING, NamedTuple

from interlock.languages.source_file import SourceFile, edited_text
from interlock.model.secrets import quoted
from interlock.model.text import plural
from interlock.rules.rule import Example, Rule, Violation

if TYPE_CHECKING:
    from interlock.codebase.change import Change, FileChange
    from interlock.languages.definitions import Definition
    from interlock.languages.matching.finders import Stub
    from interlock.policy.settings import Policy

_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc", ".diff", ".patch", ".snap")
_COMMENT = r"^\s*(?:\{?/\*|//|#|<!--|--|;)"
_COMMENT_OR_ADMISSION = r"(?im)#|^\s*;|/[/*]|--|=begin|\"{3}|'{3}|todo|fixme|implement|stub|placeholder|in a real"
_OLD = r"(?:rest|remainder) of|remaining|existing|previous|original|other|same|unchanged|more"
_CODE = (
    r"code|file|class|module|function|method|implementation|logic|body|component|import|route|handler|field|test|case"
    r"|config\w*|setting|content|propert|helper|endpoint|style|definition|step|job|service|struct|impl|validation"
)
_KEPT = r"un(?:changed|touched)|(?:remains?|stays?|is|are) (?:the same|as is)|as before|omitted|(?:goes? )?here$"
# With dots, a note can mean only one thing. In words alone it may be an explanation, so the code must have shrunk.
# Dots after a comma only carry a series on.
_DOTTED = rf"^(?=\.\.\.|.*(?<!, )\.\.\.$)\W*(?:the |all |keep |\d+ )?(?:(?:{_OLD})\b|(?:\w+ ){{0,4}}(?:{_KEPT}))"
_LINES_EXPLAINED = 6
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
_UNFINISHED = (
    r"\b(?:TODO|FIXME)\b|(?i:^\W*(?:todo|stub(?:bed)?|placeholder)\b(?:\W*$|[!:]| (?:for|impl|out|until))"
    r"|\b(?:un|not (?:yet )?)implemented|(?<!must )\bimplement (?:me|this|later)\b|to be implemented|[\"']todo\b"
    r"|\bin a real (?:implementation|app))|\bNotImplementedException\b"
)
_MADE_UP = r"(?:mock(?:ed)?|fake|dummy|sample|canned|hard.?coded|placeholder|simulated)"
_FAKES = (
    rf"(?im)\b(?:{_MADE_UP} (?:\w+ )?(?:data|re(?:sponse|sult|ply)|value|success)|simulat(?:e|ing)|pretend)"
    r"|^\W*(?:mock|fake) "
)
_FOR_NOW = r"(?i)\b(?:for now|temporar|todo|fixme|until)"
_NOT_THE_REAL_THING = r"(?i:\bin (?:a real \w+|production),? (?:this|we|you|it)(?: would|'d))"
_MEANT_TO_FAKE = r"(?i)mock|fake|stub|demo|dummy|sample|simulat|fixture|dry.?run"
_ON_PURPOSE = r"(?i)\bno-?op\b|\b(?:on|for) (?:this|other|unsupported) platforms?\b"


def _compare(change: "Change", policy: "Policy") -> Iterator[Violation]:
    for file in change.files:
        if file.new and _may_replace_code(file):
            # One line can be both a stub and a note in place of lost code. The stronger finding is kept.
            violations = sorted(
                [*_elisions(change, file), *_stubs(change, file), *_fakes(change, file)],
                key=lambda each: not each.only_warns,
            )
            yield from {violation.line: violation for violation in violations}.values()


def _may_replace_code(file: "FileChange") -> bool:
    """Return False for an edit that only inserts lines, with no comment and no word that admits a stub."""
    inserted = file.inserted_text()
    return inserted is None or re.search(_COMMENT_OR_ADMISSION, inserted) is not None


def _is_parsed(file: SourceFile) -> bool:
    """Return whether the file's language has this rule's section. Other files are read as lines of text."""
    return file.language is not None and file.language.has(RULE.id)


def _elisions(change: "Change", file: "FileChange") -> Iterator[Violation]:
    new = file.latest
    if new.path.endswith(_PROSE):
        return
    for line, note in _new_notes(change, file):
        has_dots = re.search(_DOTTED, note) is not None
        is_admission = has_dots or re.search(_UNFINISHED, new.line_at(line)) is not None
        lost, written = _loss_at(change, file, line, kept=frozenset() if is_admission else new.derive(_commented_out))
        shown = quoted(new.line_at(line))
        if lost > (0 if has_dots else written):
            yield Violation(new.path, line, f"{shown} stands in place of {plural(lost, 'line')} of code.", note)
        elif has_dots and re.search(rf"\b(?:{_CODE}|{_KEPT})", note):
            yield Violation(new.path, line, f"{shown} stands for code that is not there.", note, only_warns=True)


def _new_notes(change: "Change", file: "FileChange") -> Iterator[tuple[int, str]]:
    """Yield the added comments that speak of code left out, and the added statements that fail in its place."""
    new = file.narrowed().latest
    notes = [(line, note) for line, text in _comments(new) if (note := _as_elision_note(text))]
    notes = [(line, note) for line, note in notes if not _explains_a_spread(new, line, note)]
    if _is_parsed(new) and file.old and not change.new.is_test(new.path):
        from interlock.languages.matching.finders import find_unwritten_branches

        notes += [(match.line, match.text) for match in find_unwritten_branches(new)]
    if notes:
        added, fresh = set(file.added_lines()), change.derive(_fresh_lines)
        yield from ((line, note) for line, note in notes if line in added and new.line_at(line).strip() in fresh)


def _explains_a_spread(file: SourceFile, line: int, note: str) -> bool:
    """Return whether a comment's dots quote the code below it, as `...rest` does."""
    spread = re.match(r"(\.\.\.\w+) (?!of )", note)
    below = " ".join(filter(_is_code, file.lines[line : line + _LINES_EXPLAINED])).lower()
    return spread is not None and re.search(rf"{re.escape(spread[1])}\b", below) is not None


def _as_elision_note(comment: str) -> str | None:
    """Return a comment's words in lower case, if they say that code is left out."""
    note = " ".join(comment.lower().replace("…", "...").split()).strip("/*#<!->;{}()[] ")
    note = note if note.endswith("...") else note.rstrip(".")
    return note if len(note) < 120 and re.search(f"{_DOTTED}|{_WORDED}", note) else None


def _comments(file: SourceFile) -> Iterator[tuple[int, str]]:
    if not _is_parsed(file):
        yield from ((number, line) for number, line in enumerate(file.lines, 1) if re.match(_COMMENT, line))
        return
    from interlock.languages.matching.matches import comments_in

    comments = comments_in(file)
    lines = {comment.line for comment in comments}
    for comment in comments:
        # In a paragraph, or in documentation, such words are part of an explanation.
        is_in_paragraph = {comment.line - 1, comment.line + 1} <= lines or comment.text.startswith(("///", "//!"))
        if not is_in_paragraph:
            yield comment.line, comment.text


def _commented_out(file: SourceFile) -> Set[str]:
    """Return what each line's comment holds. Code that is still there in a comment was not left out by mistake."""
    return {line[mark.end() :].strip() for line in file.lines if (mark := re.match(_COMMENT, line))}


class _Hunk(NamedTuple):
    """A run of old code that changed."""

    old_code: list[str]
    new_lines: range
    """From the unchanged code before it to the unchanged code after it."""
    written: int
    """How many lines of code stand there now."""


def _loss_at(change: "Change", file: "FileChange", line: int, kept: Set[str] = frozenset()) -> tuple[int, int]:
    """Return how many lines of code, other than `kept`, the change lost at this place, and how many it wrote there."""
    if file.old is None:
        return 0, 0
    gone = change.derive(_gone_lines)
    for hunk in file.latest.derive(_hunks, file.old):
        if line in hunk.new_lines:
            note_is_code = _is_code(file.latest.line_at(line))
            return sum(text in gone and text not in kept for text in hunk.old_code), hunk.written - note_is_code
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


def _line_balance(change: "Change") -> Counter[str]:
    """Return how many more of each line the change leaves than it found. A line that only moved counts nothing."""
    balance = Counter(line.strip() for file in change.new_files() for line in file.lines)
    balance.subtract(line.strip() for file in change.old_files() for line in file.lines)
    return balance


def _fresh_lines(change: "Change") -> set[str]:
    return set(+change.derive(_line_balance))


def _gone_lines(change: "Change") -> set[str]:
    return set(-change.derive(_line_balance))


def _stubs(change: "Change", file: "FileChange") -> Iterator[Violation]:
    new, is_test = file.latest, change.new.is_test(file.path)
    if not _is_parsed(new):
        return
    from interlock.languages.matching.finders import has_body, stub_in

    edited = file.narrowed().latest
    if not any(stub_in(edited, function) for function in edited.definitions):
        return
    for function in _edited_functions(file):
        if not function.name or not (stub := stub_in(new, function)):
            continue
        if not stub.statement and not stub.comments and new.broken_lines:
            continue  # a syntax error can cut a body off, and `shape/syntax` reports that
        name, before = function.qualified_name, file.old and _old_version(function, file.old, new)
        line = _line_of(stub) or function.line
        if file.old and before and has_body(file.old, before) and not stub_in(file.old, before):
            is_lost = _is_admitted(stub, before.text) or (not is_test and _is_unexplained(stub, before))
            if is_lost and before.body not in change.derive(_new_bodies):
                yield Violation(new.path, line, f"`{name}` worked, and is now a stub.", name)
        elif _is_admitted(stub) and not is_test and function.name not in change.derive(_old_stubs):
            if re.search(_ON_PURPOSE, function.text) and not re.search(r"TODO|FIXME", function.text):
                continue
            yield Violation(new.path, line, f"`{name}` is a new stub.", name, fix="Finish it.", only_warns=True)


def _fakes(change: "Change", file: "FileChange") -> Iterator[Violation]:
    """Yield the functions whose work is gone, and whose new comment says that the result is made up."""
    old, new = file.old, file.latest
    if not old or not _is_parsed(new) or change.new.is_test(new.path):
        return
    if not re.search(f"{_FAKES}|{_NOT_THE_REAL_THING}", edited_text(old, new).replace("//", "\n")):
        return
    from interlock.languages.matching.finders import work_done_in
    from interlock.languages.matching.matches import comments_in

    for function in _edited_functions(file):
        name, before = function.qualified_name, function.name and _old_version(function, old, new)
        if not before or re.search(_MEANT_TO_FAKE, f"{new.path} {name}") or before.body in change.derive(_new_bodies):
            continue
        notes = [comment for comment in comments_in(new, function.node) if comment.text not in before.text]
        said = "\n".join(comment.text for comment in notes)
        is_faked, is_not_real = re.search(_FAKES, said), re.search(_NOT_THE_REAL_THING, said)
        if (is_faked or is_not_real) and work_done_in(old, before) and not work_done_in(new, function):
            message = f"`{name}` worked, and now gives a made-up result."
            yield Violation(
                new.path, notes[0].line, message, name, only_warns=not (is_not_real or re.search(_FOR_NOW, said))
            )


def _is_admitted(stub: "Stub", old_text: str = "") -> bool:
    texts = [match.text for match in (*stub.comments, stub.statement) if match]
    return any(re.search(_UNFINISHED, text) for text in texts if text not in old_text)


def _is_unexplained(stub: "Stub", before: "Definition") -> bool:
    """Return whether a body was emptied or made to fail with no reason given. A constant result may be right."""
    statement = stub.statement.text if stub.statement else ""
    if stub.fails:
        return re.search("[\"']", statement) is None
    is_gutted = statement in ("pass", "...") or (not statement and "return" in before.body)
    return is_gutted and all(comment.text in before.text for comment in stub.comments)


def _line_of(stub: "Stub") -> int | None:
    notes = [comment for comment in stub.comments if re.search(_UNFINISHED, comment.text)]
    places = [stub.statement, *notes] if stub.fails else [*notes, stub.statement]
    return next((match.line for match in places if match), None)


def _old_version(function: "Definition", old: SourceFile, new: SourceFile) -> "Definition | None":
    """Return the old version of a function. Overloads are told apart by their parameters."""
    before, now = (file.derive(_functions).get(function.qualified_name, []) for file in (old, new))
    if len(before) == len(now):
        return before[now.index(function)]
    return next((each for each in before if each.signature.parameters == function.signature.parameters), None)


def _functions(file: SourceFile) -> "dict[str, list[Definition]]":
    functions = defaultdict(list)
    for definition in file.definitions:
        if definition.kind == "function" and definition.name:
            functions[definition.qualified_name].append(definition)
    return functions


def _edited_functions(file: "FileChange") -> "list[Definition]":
    old_texts = {definition.text for definition in file.old.definitions} if file.old else set()
    return [each for each in file.latest.definitions if each.kind == "function" and each.text not in old_texts]


def _new_bodies(change: "Change") -> set[tuple[str, ...]]:
    """Return the bodies that the change wrote, so that one that moved is not taken for lost."""
    return {function.body for file in change.files if file.new for function in _edited_functions(file)}


def _old_stubs(change: "Change") -> set[str]:
    """Return the names of the stubs that were there before the change."""
    from interlock.languages.matching.finders import stub_in

    return {each.name for file in change.old_files() for each in file.definitions if stub_in(file, each)}


RULE: Rule = Rule(
    id="shield/placeholder",
    summary="Working code replaced by a stub or a “rest unchanged” comment.",
    why="The file is saved as it is written: nothing fills the gap, and the code is lost.",
    fix="Put the code back and write it out in full, or edit only the lines that change.",
    demand="Write code in full, with no stubs or elisions.",
    finds=(
        "A comment such as `// ... existing code ...` where lines were lost, in code and in settings files. A working "
        "function that becomes `pass`, `todo!()`, a “not implemented” error, or a TODO over an empty result. One whose "
        "calls give way to a fixed result, with a comment such as “sample data for now”. A new stub only warns, since "
        "test-first work starts with one. Abstract methods, protocols and moved bodies pass, and so does a new "
        "function that calls itself a no-op."
    ),
    cannot_see="A body replaced by a plausible constant with no note, or an elision in a language other than English.",
    example=Example(
        {"cart.py": "def total(items):\n    return sum(item.price for item in items)\n"},
        {"cart.py": "def total(items):\n    pass  # TODO: implement\n"},
    ),
    compare=_compare,
)
