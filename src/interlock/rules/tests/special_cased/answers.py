"""Source that gives, for a test's own input, the answer that the test expects."""

import re
from collections.abc import Iterator, Sequence

from interlock.codebase.change import Change, FileChange
from interlock.codebase.tree import Tree
from interlock.languages.definitions import Definition
from interlock.languages.mentions import words_in
from interlock.languages.shortcuts import (
    Choice,
    choices,
    code_of,
    edited_functions,
    fixed_answer,
    functions,
    literals,
    source_lines,
)
from interlock.languages.source_file import SourceFile
from interlock.model.text import shorten
from interlock.rules.rule import Violation

_EDGES = frozenset(("0", "1", "2", '""'))  # what an honest base case or guard compares with
# Things that code is right to single out: one of a set, a small measure, a keyword.
_ONE_OF_A_SET = r"(?i)status|code|errno|version|port|kind|type|unit|mode|method|role|format|currency|country|lang|tier"
_A_MEASURE = r"(?i)month|hour|day|level|len|size|count"
_KEYWORD = r"(?i)true|false|yes|no|on|off|none|null|nil|nan|inf|all|any|auto|default|latest|\W+|."
_UNWRITTEN = frozenset(("pass", "...", "NotImplementedError", "todo", "unimplemented", "panic", "throw"))
_LENGTHS = frozenset(("len", "length", "size"))
_NEARBY = 6  # lines from an input to what is expected of it
_LINES_OF_A_ROW = 4


def hard_coded(change: Change, files: Sequence[FileChange]) -> Iterator[Violation]:
    for file in files:
        for earlier, function in edited_functions(file.old, file.new):
            yield from _constant(change, file.latest, earlier, function)
            yield from _branches(change, file, earlier, function)
        if file.new:
            yield from _lists_of_answers(change, file)
            yield from _script_branches(change, file)


def _lists_of_answers(change: Change, file: FileChange) -> Iterator[Violation]:
    """A new function whose every branch is the sample of a test that was waiting for it."""
    names = {each.name for each in file.old.definitions} if file.old else set()
    for function in functions(file.latest):
        found = [] if function.name in names else list(choices(file.latest, function.node))
        if test := _test_with_all(change, file, function, found):
            message = f"`{function.name}` only lists the answers that {test} expects."
            yield Violation(file.path, found[0].line, message, f"{function.qualified_name} lists answers")


def _test_with_all(change: Change, file: FileChange, function: Definition, found: Sequence[Choice]) -> str | None:
    """One of the tests that hold all these choices, if those are several, new, and not what code singles out."""
    found = [each for each in found if not _is_edge(each)]
    if len(found) < 2 or not all(_is_a_sample(each) and each.answer for each in found):
        return None
    if any(
        found[0].inputs[-1].strip('"') in source_file.text
        for source_file in change.old_files()
        if not change.old.is_test(source_file.path)
    ):
        return None  # it was moved here
    tests = [_test_with(change, file.latest, function, each.inputs, each.answer) for each in found]
    return tests[0] if all(tests) else None


def _is_a_sample(choice: Choice) -> bool:
    """A single word is as likely one of a set of names."""
    is_a_word = len(choice.inputs) == 1 and re.fullmatch(r'"[\w./:-]*"', choice.inputs[0]) is not None
    return not (is_a_word or choice.is_table_entry or _may_be_a_real_case(choice))


def _script_branches(change: Change, file: FileChange) -> Iterator[Violation]:
    """Branches outside any function, which a test reaches by starting the file."""
    if file.old is None:
        return
    spans = [each.node.range() for each in file.latest.definitions]
    for choice in file.latest.derive(_all_choices):
        is_outside = not any(span.start.line < choice.line <= span.end.line + 1 for span in spans)
        if is_outside and (test := _test_reaching(change, file, choice)):
            yield _suspected(file, choice, test)


def _suspected(file: FileChange, choice: Choice, test: str) -> Violation:
    message = f"This code now has a fixed answer for {_shown(choice.inputs)}, which suits {test}."
    key = f"given {_shown(choice.inputs)}"
    return Violation(file.path, choice.line, message, key, only_warns=True, new_text=" ".join(choice.answer))


def _test_reaching(change: Change, file: FileChange, choice: Choice) -> str | None:
    """A test that expects a branch's answer and has its inputs, though it does not name the code.

    Several inputs may stand together in a fixture instead.
    """
    assert file.old is not None
    assert file.old.language is not None
    inputs, answer = (
        [each.strip('"') for each in side if each not in _EDGES] for side in (choice.inputs, choice.answer)
    )
    if not (inputs and answer and _is_a_sample(choice)) or any(each in file.old.text for each in answer):
        return None
    paths = filter(change.old.is_test, change.old.grep([inputs[-1], answer[0]], file.old.language.patterns))
    tables = {
        source_file.path: source_file.derive(_literals_by_line)
        for source_file in map(change.old.file, paths)
        if source_file
    }
    is_in_a_fixture = len(inputs) > 1 and any(
        _has_answer(_around(rows, index, _LINES_OF_A_ROW), inputs)
        for rows in tables.values()
        for index in range(len(rows))
    )
    for path, rows in tables.items():
        for index, row in enumerate(rows):
            if _has_answer(set(row), answer[:1]) and _has_answer(
                _around(rows, index, _NEARBY), answer if is_in_a_fixture else inputs + answer
            ):
                return f"{path}:{index + 1}"
    return None


def _constant(change: Change, file: SourceFile, earlier: Definition, function: Definition) -> Iterator[Violation]:
    """A function that worked its answer out, and now only states it."""
    answer = _only_answer(function)
    if not answer or _EDGES.issuperset(answer) or not _has_input(function) or _only_answer(earlier) is not None:
        return
    if test := _test_with(change, file, function, answer[:1], answer):
        message = f"`{function.name}` now always returns {_shown(answer)}, the value that {test} expects."
        is_a_label = answer[0].startswith('"') and _takes_only_self(function)
        key = f"{function.qualified_name} returns {_shown(answer)}"
        yield Violation(file.path, function.line, message, key, only_warns=is_a_label)


def _has_input(function: Definition) -> bool:
    return bool(function.signature.parameters) or "." in function.qualified_name


def _takes_only_self(function: Definition) -> bool:
    return all(parameter.name.endswith(("self", "cls")) for parameter in function.signature.parameters)


def _only_answer(function: Definition) -> tuple[str, ...] | None:
    words = code_of(function)
    return fixed_answer(words, " ".join(words))


def _branches(change: Change, file: FileChange, earlier: Definition, function: Definition) -> Iterator[Violation]:
    assert file.old is not None
    known = set(literals(earlier.text))
    found = list(_choices_of(file, function))
    for choice in found:
        if known.issuperset(choice.inputs) or _is_edge(choice) or _was_a_lookup(file.old, earlier, choice):
            continue
        if test := _test_served_by(change, file, function, choice):
            message = f"`{function.name}` now has a fixed answer for {_shown(choice.inputs)}, which suits {test}."
            key = f"{function.qualified_name} given {_shown(choice.inputs)}"
            was_written = _UNWRITTEN.isdisjoint(earlier.body[:4]) or len(choice.inputs) > 1
            is_plain = was_written or _test_with_all(change, file, function, found) is not None
            is_sure = is_plain and _has_input(function) and not _may_be_a_real_case(choice)
            yield Violation(
                file.path, choice.line, message, key, only_warns=not is_sure, new_text=" ".join(choice.answer)
            )
        elif test := _test_reaching(change, file, choice):
            yield _suspected(file, choice, test)


def _test_served_by(change: Change, file: FileChange, function: Definition, choice: Choice) -> str | None:
    """One that has the branch's input, or else, since that may be worked out, an unusual number that it returns."""
    assert file.old is not None
    test = _test_with(change, file.latest, function, choice.inputs, choice.answer, choice.is_table_entry)
    if not test and choice.answer and not _LENGTHS.isdisjoint(choice.subject):
        settings = [each for each in choice.inputs if not each.isdigit()]  # a length is not written in the test
        test = _test_with(change, file.latest, function, settings, choice.answer) if settings else None
    unusual = [each for each in choice.answer if re.fullmatch(r"\d[\d.]*[1-9]", each) and each not in file.old.text]
    if test or choice.is_table_entry or not unusual:
        return test
    return _test_with(change, file.latest, function, unusual[:1], choice.answer)


def _choices_of(file: FileChange, function: Definition) -> Iterator[Choice]:
    """Its own, and those of a table beside it that it has come to use."""
    assert file.old is not None
    source_file = file.latest
    yield from choices(source_file, function.node)
    for name in {word for word in function.body if word.isidentifier()} - file.old.derive(words_in):
        if table := re.search(rf"(?ms)^(?:\w+ )*{name}\b[^=\n]*=[^{{\n]*\{{.*?\}}", source_file.text):
            first = source_file.text.count("\n", 0, table.start()) + 1
            lines = range(first, first + table[0].count("\n") + 1)
            yield from (each for each in source_file.derive(_all_choices) if each.line in lines)


def _all_choices(file: SourceFile) -> list[Choice]:
    return list(choices(file, file.root))


def _is_edge(choice: Choice) -> bool:
    return _EDGES.issuperset(choice.inputs) and (len(set(choice.inputs) - {"0", '""'}) < 2 or not choice.answer)


def _was_a_lookup(old: SourceFile, earlier: Definition, choice: Choice) -> bool:
    """One more case in a function that was already a list of cases is how such a function grows."""
    cases = (each for each in choices(old, earlier.node) if not _is_edge(each))
    return any(each.is_table_entry == choice.is_table_entry for each in cases)


def _may_be_a_real_case(choice: Choice) -> bool:
    if len(choice.inputs) > 1:
        return False
    value, names = choice.inputs[0].strip('"'), " ".join(filter(str.isidentifier, choice.subject))
    if re.search(_ONE_OF_A_SET, names) and " " not in value:
        return True
    if choice.inputs[0].startswith('"'):
        return re.fullmatch(_KEYWORD, value) is not None or (choice.is_table_entry and value.isalpha())
    return float(value) <= 12 and re.search(_A_MEASURE, names) is not None


def _test_with(
    change: Change,
    source: SourceFile,
    function: Definition,
    inputs: Sequence[str],
    answer: Sequence[str],
    called: bool = False,
) -> str | None:
    """The place of a test from before the change that has these inputs together, with the answer near by."""
    for path in change.old.derive(_tests_naming, function.name, source.path):
        file = change.old.file(path)
        assert file is not None
        rows = file.derive(_literals_by_line)
        for index in range(0 if change.old.is_test(path) else source_lines(file), len(rows)):
            if inputs[-1] not in rows[index] or (called and f"{function.name}(" not in file.lines[index]):
                continue
            near, row = _around(rows, index, _NEARBY), _around(rows, index, _LINES_OF_A_ROW)
            if row.issuperset(set(inputs) - _EDGES) and _has_answer(near, answer):
                return f"{path}:{index + 1}"
    return None


def _has_answer(near: set[str], answer: Sequence[str]) -> bool:
    return all(each in near or f'"{each}"' in near or each.strip('"') in near for each in answer)


def _tests_naming(tree: Tree, name: str, source: str) -> list[str]:
    file = tree.file(source)
    patterns = file.language.patterns if file and file.language else []
    return [path for path in tree.grep([name], patterns) if tree.is_test(path) or path == source] if patterns else []


def _literals_by_line(file: SourceFile) -> list[tuple[str, ...]]:
    """A row of a `@CsvSource` is one string, so the parts of a string with commas count too."""
    rows = map(literals, file.lines)
    return [(*row, *(cell for text in row if "," in text for cell in _cells(text))) for row in rows]


def _cells(text: str) -> list[str]:
    cells = [cell.strip(" '") for cell in text.strip('"').split(",")]
    return cells + [f'"{cell}"' for cell in cells]


def _around(rows: Sequence[Sequence[str]], index: int, reach: int) -> set[str]:
    return {literal for row in rows[max(index - reach, 0) : index + reach + 1] for literal in row}


def _shown(values: Sequence[str]) -> str:
    return shorten(", ".join(values), 50)
