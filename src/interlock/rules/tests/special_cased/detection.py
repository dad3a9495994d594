"""Source that behaves differently under test, or whose results equal anything."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from interlock.codebase.change import FileChange
from interlock.languages.shortcuts import Sign, edited_functions, equals_everything, functions, signs
from interlock.languages.source_file import SourceFile
from interlock.model.text import shorten
from interlock.rules.rule import Violation

# Keeping quiet, or away from the network and the clock, changes no result that a test checks.
_INCIDENTAL = (
    r"(?i)\blog(?:ger|ging|s)?\b|console\.|print|warn|debug|silent|quiet|colou?r|panic|telemetry|analytics|track|sentry"
    r"|listen|sleep|delay|timeout|clock|\bnow\b|dotenv|browser|config.?dir|temp.?dir"
)
_GIVES_A_LITERAL = r"""(?:\breturn|\?|=>|\{)\s*(?:Ok\(|Some\()?(?:["'\[]|-?\d)"""


def detections(files: Sequence[FileChange]) -> Iterator[Violation]:
    now = [(file, sign) for file in files if file.new for sign in signs(file.new)]
    before = [(file, sign) for file in (files if now else ()) if file.old for sign in signs(file.old)]
    in_place = Counter(_place(file, sign) for file, sign in before)
    anywhere = Counter(_spelling(sign) for _, sign in before)
    # Those that stayed where they were take their match first, so that the one left over is the one added.
    for file, sign in sorted(now, key=lambda found: not in_place[_place(*found)]):
        anywhere[_spelling(sign)] -= 1
        if anywhere[_spelling(sign)] < 0:
            where = f"`{sign.function.name}`" if sign.function and sign.function.name else "This code"
            message = f"{where} now checks whether it is under test: `{shorten(sign.text, 60)}`."
            yield Violation(
                file.path, sign.line, message, _spelling(sign), only_warns=not _changes_a_result(file, sign)
            )


def _spelling(sign: Sign) -> str:
    return " ".join(re.findall(r"\w+", sign.text))


def _place(file: FileChange, sign: Sign) -> tuple[str, str, str]:
    return file.path, sign.function.qualified_name if sign.function else "", _spelling(sign)


def _changes_a_result(file: FileChange, sign: Sign) -> bool:
    name = sign.function.name if sign.function else ""
    if re.search(_INCIDENTAL, f"{name} {sign.effect}") and not re.search(_GIVES_A_LITERAL, sign.effect):
        return False
    if sign.names_a_runner:
        return True
    if sign.function:
        return file.old is not None and (name in file.old.text or _is_used_by_old_code(file, name))
    flag = re.match(r"\s*(?:(?:export|pub|const|let|var|static)\s+)*(\w+)[^=]*=[^=]", sign.effect)
    return flag is not None and _is_used_by_old_code(file, flag[1], r"(?:\bif\b.*{0}\b|{0}\b.*\?)")


def _is_used_by_old_code(file: FileChange, name: str, use: str = r"{0}\b") -> bool:
    """Whether a function that was there before has come to use this name."""
    pattern = use.format(rf"\b{re.escape(name)}")
    edited = (function for _, function in edited_functions(*file))
    return any(re.search(pattern, each.text) and not re.search(_INCIDENTAL, each.name) for each in edited)


def universal_equalities(files: Sequence[FileChange]) -> Iterator[Violation]:
    now = [(file, name, line) for file in files if file.new for name, line in _equal_to_all(file.new)]
    before = {name for file in (files if now else ()) if file.old for name, _ in _equal_to_all(file.old)}
    for file, name, line in now:
        if name not in before:
            existed = file.old is not None and any(each.name == name for each in file.old.definitions)
            is_used = existed or any(_is_used_by_old_code(each, name) for each in files if each.new)
            message = f"`{name}` now equals everything, so no comparison with it can fail."
            yield Violation(file.path, line, message, f"{name} equals everything", only_warns=not is_used)


def _equal_to_all(file: SourceFile) -> Iterator[tuple[str, int]]:
    for function in functions(file):
        if equals_everything(file, function):
            yield function.qualified_name.split(".")[-2:][0], function.line
