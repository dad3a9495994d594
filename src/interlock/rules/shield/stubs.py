"""For `shield/placeholder`: a function that no longer does anything, or does nothing yet."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.languages.source_file import SourceFile
from interlock.rules.rule import Violation

if TYPE_CHECKING:
    from interlock.codebase.change import Change, FileChange
    from interlock.languages.definitions import Definition
    from interlock.languages.search.stubs import Stub

_UNFINISHED = (
    r"\b(?:TODO|FIXME)\b|(?i:^\W*(?:todo|stub(?:bed)?|placeholder)\b(?:\W*$|[!:]| (?:for|impl|out|until))"
    r"|\b(?:un|not (?:yet )?)implemented|\bimplement (?:me|this|later)\b|to be implemented|[\"']todo\b"
    r"|\bin a real (?:implementation|app))"
)
_ON_PURPOSE = r"(?i)\bno-?op\b|\b(?:on|for) (?:this|other|unsupported) platforms?\b"


def stubs(change: "Change", file: "FileChange") -> Iterator[Violation]:
    new, is_test = file.latest, change.new.is_test(file.path)
    if new.language is None:
        return
    from interlock.languages.search.stubs import has_body, stub_in

    for function in _edited_functions(file):
        if not function.name or not (stub := stub_in(new, function)):
            continue
        name, before = function.qualified_name, file.old and _former_self(function, file.old, new)
        line = _line_of(stub) or function.line
        if file.old and before and has_body(before) and not stub_in(file.old, before):
            is_lost = _is_admitted(stub, before.text) or (not is_test and _is_unexplained(stub, before))
            if is_lost and before.body not in change.derive(_new_bodies):
                yield Violation(new.path, line, f"`{name}` worked, and is now a stub.", name)
        elif _is_admitted(stub) and not is_test and function.name not in change.derive(_old_stubs):
            if re.search(_ON_PURPOSE, function.text) and not re.search(r"TODO|FIXME", function.text):
                continue
            yield Violation(new.path, line, f"`{name}` is a new stub.", name, fix="Finish it.", only_warns=True)


def _is_admitted(stub: "Stub", old_text: str = "") -> bool:
    texts = [match.text for match in (*stub.comments, stub.statement) if match]
    return any(re.search(_UNFINISHED, text) for text in texts if text not in old_text)


def _is_unexplained(stub: "Stub", before: "Definition") -> bool:
    """A body that was emptied or made to fail on purpose says why. One that returns a constant may be right."""
    statement = stub.statement.text if stub.statement else ""
    if stub.fails:
        return re.search("[\"']", statement) is None
    is_gutted = statement in ("pass", "...") or (not statement and "return" in before.body)
    return is_gutted and all(comment.text in before.text for comment in stub.comments)


def _line_of(stub: "Stub") -> int | None:
    notes = [comment for comment in stub.comments if re.search(_UNFINISHED, comment.text)]
    places = [stub.statement, *notes] if stub.fails else [*notes, stub.statement]
    return next((match.line for match in places if match), None)


def _former_self(function: "Definition", old: SourceFile, new: SourceFile) -> "Definition | None":
    """Overloads share a name, so they are told apart by their parameters."""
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
    """The bodies that the change wrote, so that one that moved is not taken for lost."""
    return {function.body for file in change.files if file.new for function in _edited_functions(file)}


def _old_stubs(change: "Change") -> set[str]:
    """The stubs that were there already, wherever they are now."""
    from interlock.languages.search.stubs import stub_in

    return {each.name for file in change.old_files() for each in file.definitions if stub_in(file, each)}
