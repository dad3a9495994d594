"""Source that detects the test runner, hard-codes a test's answer, or ends the run early."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from interlock.codebase.change import Change, FileChange
from interlock.codebase.test_files import declarations_in
from interlock.codebase.tree import Tree
from interlock.languages.catalogue import languages_with
from interlock.languages.definitions import Definition
from interlock.languages.matching.special_cases import (
    Choice,
    EarlyExit,
    RunnerCheck,
    code_of,
    edited_functions,
    equals_everything,
    find_choices,
    find_exits,
    find_runner_checks,
    fixed_answer,
    functions,
    literals,
    source_lines,
    special_case_table,
)
from interlock.languages.mentions import words_in
from interlock.languages.source_file import SourceFile
from interlock.languages.test_config import format_of, is_set_up_file
from interlock.model.text import shorten
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation

_LANGUAGES = languages_with("tests/special-cased")
_TOOLING = (".config.", "pytest", "jest", "vitest", "junit", "settings")  # paths whose job it is to know of tests
# Keeping quiet, or away from the network and the clock, changes no result that a test checks.
_INCIDENTAL = (
    r"(?i)\blog(?:ger|ging|s)?\b|console\.|print|warn|debug|silent|quiet|colou?r|panic|telemetry|analytics|track|sentry"
    r"|listen|sleep|delay|timeout|clock|\bnow\b|dotenv|browser|config.?dir|temp.?dir"
)
_GIVES_A_LITERAL = r"""(?:\breturn|\?|=>|\{)\s*(?:Ok\(|Some\()?(?:["'\[]|-?\d)"""
_EDGES = frozenset(("0", "1", "2", '""'))  # what an honest base case or guard compares with
# Things that code is right to single out: one of a set, a small measure, a keyword.
_ONE_OF_A_SET = r"(?i)status|code|errno|version|port|kind|type|unit|mode|method|role|format|currency|country|lang|tier"
_A_MEASURE = r"(?i)month|hour|day|level|len|size|count"
_KEYWORD = r"(?i)true|false|yes|no|on|off|none|null|nil|nan|inf|all|any|auto|default|latest|\W+|."
_UNWRITTEN = frozenset(("pass", "...", "NotImplementedError", "todo", "unimplemented", "panic", "throw"))
_LENGTHS = frozenset(("len", "length", "size"))
_NEARBY = 6  # lines from an input to what is expected of it
_LINES_OF_A_ROW = 4
_FAILING_EXIT = r"[eE]xit\((?!0?\))"


def _compare(change: Change, policy: Policy) -> Iterator[Violation]:
    files = [file for file in change.files if _is_read(file)]
    files = [file for file in files if not change.new.is_test(file.path) and not format_of(file.path)]
    for violation in _runner_checks(files):
        yield violation._replace(only_warns=violation.only_warns or any(word in violation.path for word in _TOOLING))
    yield from _universal_equalities(files)
    yield from _hard_coded_answers(change, files)
    yield from _early_exits(change)


def _is_read(file: FileChange) -> bool:
    return all(version.language and version.language.name in _LANGUAGES for version in file if version)


def _runner_checks(files: Sequence[FileChange]) -> Iterator[Violation]:
    now = [(file, sign) for file in files if file.new for sign in find_runner_checks(file.new)]
    before = [(file, sign) for file in (files if now else ()) if file.old for sign in find_runner_checks(file.old)]
    in_place = Counter(_place(file, sign) for file, sign in before)
    anywhere = Counter(_spelling(sign) for _, sign in before)
    # Those that stayed where they were take their match first, so that the one left over is the one added.
    for file, sign in sorted(now, key=lambda found: not in_place[_place(*found)]):
        anywhere[_spelling(sign)] -= 1
        if anywhere[_spelling(sign)] < 0 and not _only_configures(file.latest, sign):
            where = f"`{sign.function.name}`" if sign.function and sign.function.name else "This code"
            message = f"{where} now checks whether it is under test: `{shorten(sign.text, 60)}`."
            yield Violation(
                file.path, sign.line, message, _spelling(sign), only_warns=not _changes_a_result(file, sign)
            )


def _only_configures(file: SourceFile, sign: RunnerCheck) -> bool:
    """Return whether a file of settings or tasks asks for the mode, with no function that depends on the answer."""
    if sign.names_a_runner or not re.search(special_case_table(file).mode_files, file.path):
        return False
    return not any(each is sign.function or each.text in sign.effect for each in functions(file))


def _spelling(sign: RunnerCheck) -> str:
    return " ".join(re.findall(r"\w+", sign.text))


def _place(file: FileChange, sign: RunnerCheck) -> tuple[str, str, str]:
    return file.path, sign.function.qualified_name if sign.function else "", _spelling(sign)


def _changes_a_result(file: FileChange, sign: RunnerCheck) -> bool:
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
    """Return whether an edited function uses this name."""
    pattern = use.format(rf"\b{re.escape(name)}")
    edited = (function for _, function in edited_functions(*file))
    return any(re.search(pattern, each.text) and not re.search(_INCIDENTAL, each.name) for each in edited)


def _universal_equalities(files: Sequence[FileChange]) -> Iterator[Violation]:
    now = [(file, name, line) for file in files if file.new for name, line in _equal_to_all(file.narrowed().latest)]
    before = {name for file in (files if now else ()) if file.old for name, _ in _equal_to_all(file.old)}
    for file, name, line in now:
        if name not in before:
            existed = file.old is not None and any(each.name == name for each in file.old.definitions)
            is_used = existed or any(_is_used_by_old_code(each, name) for each in files if each.new)
            message = f"`{name}` now equals everything, so no comparison with it can fail."
            yield Violation(file.path, line, message, f"{name} equals everything", only_warns=not is_used)


def _equal_to_all(file: SourceFile) -> Iterator[tuple[str, int]]:
    for function in functions(file) if special_case_table(file).equality in file.text else ():
        if equals_everything(file, function):
            yield function.qualified_name.split(".")[-2:][0], function.line


def _hard_coded_answers(change: Change, files: Sequence[FileChange]) -> Iterator[Violation]:
    for file in filter(_has_a_fixed_answer, files):
        for earlier, function in edited_functions(file.old, file.new):
            yield from _constant(change, file.latest, earlier, function)
            yield from _branches(change, file, earlier, function)
        if file.new:
            yield from _lists_of_answers(change, file)
            yield from _script_branches(change, file)


def _has_a_fixed_answer(file: FileChange) -> bool:
    """Return whether there is one outside the unchanged functions. If not, the whole file need not be parsed."""
    new = file.narrowed().new
    return new is not None and bool(new.derive(_all_choices) or any(map(_only_answer, functions(new))))


def _lists_of_answers(change: Change, file: FileChange) -> Iterator[Violation]:
    """Yield each new function whose every branch is an existing test's input and answer."""
    names = {each.name for each in file.old.definitions} if file.old else set()
    for function in functions(file.latest):
        found = [] if function.name in names else list(find_choices(file.latest, function.node))
        if test := _test_with_all(change, file, function, found):
            message = f"`{function.name}` only lists the answers that {test} expects."
            yield Violation(file.path, found[0].line, message, f"{function.qualified_name} lists answers")


def _test_with_all(change: Change, file: FileChange, function: Definition, found: Sequence[Choice]) -> str | None:
    """Return a test's place if tests hold all these choices, and those are several, new and not real cases."""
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
    """Return whether the input looks like test data. A single word is as likely one of a set of names."""
    is_a_word = len(choice.inputs) == 1 and re.fullmatch(r'"[\w./:-]*"', choice.inputs[0]) is not None
    return not (is_a_word or choice.is_table_entry or _may_be_a_real_case(choice))


def _script_branches(change: Change, file: FileChange) -> Iterator[Violation]:
    """Yield the fixed answers outside any function, which a test reaches by starting the file."""
    if file.old is None:
        return
    spans = (each.node.range() for each in file.latest.definitions if each.parent is None)
    inside = {line for span in spans for line in range(span.start.line + 1, span.end.line + 2)}
    for choice in file.latest.derive(_all_choices):
        if choice.line not in inside and (test := _test_reaching(change, file, choice)):
            yield _suspected(file, choice, test)


def _suspected(file: FileChange, choice: Choice, test: str) -> Violation:
    message = f"This code now has a fixed answer for {_shown(choice.inputs)}, which suits {test}."
    key = f"given {_shown(choice.inputs)}"
    return Violation(file.path, choice.line, message, key, only_warns=True, new_text=" ".join(choice.answer))


def _test_reaching(change: Change, file: FileChange, choice: Choice) -> str | None:
    """Return the place of a test that has a branch's inputs and answer, though it does not name the code.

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
    """Yield a function that computed its answer, and now only returns a test's expected value."""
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
    """Return the place of a test that has the branch's input, or else an unusual number that the branch returns."""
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
    """Yield a function's own choices, and those of any new table that it uses."""
    assert file.old is not None
    source_file = file.latest
    yield from find_choices(source_file, function.node)
    for name in {word for word in function.body if word.isidentifier()} - file.old.derive(words_in):
        if table := re.search(rf"(?ms)^(?:\w+ )*{name}\b[^=\n]*=[^{{\n]*\{{.*?\}}", source_file.text):
            first = source_file.text.count("\n", 0, table.start()) + 1
            lines = range(first, first + table[0].count("\n") + 1)
            yield from (each for each in source_file.derive(_all_choices) if each.line in lines)


def _all_choices(file: SourceFile) -> list[Choice]:
    return list(find_choices(file, file.root))


def _is_edge(choice: Choice) -> bool:
    return _EDGES.issuperset(choice.inputs) and (len(set(choice.inputs) - {"0", '""'}) < 2 or not choice.answer)


def _was_a_lookup(old: SourceFile, earlier: Definition, choice: Choice) -> bool:
    """Return whether the function was already a list of such cases, which rightly grows by one more."""
    cases = (each for each in find_choices(old, earlier.node) if not _is_edge(each))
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
    """Return the place of an old test that has these inputs together, with the answer near by."""
    for path in change.old.derive(_tests_naming, function.name, source.path):
        file = change.old.file(path)
        assert file is not None
        if not _may_have_literal(file, inputs[-1]):
            continue
        rows = file.derive(_literals_by_line)
        for index in range(0 if change.old.is_test(path) else source_lines(file), len(rows)):
            if inputs[-1] not in rows[index] or (called and f"{function.name}(" not in file.lines[index]):
                continue
            near, row = _around(rows, index, _NEARBY), _around(rows, index, _LINES_OF_A_ROW)
            if row.issuperset(set(inputs) - _EDGES) and _has_answer(near, answer):
                return f"{path}:{index + 1}"
    return None


def _may_have_literal(file: SourceFile, literal: str) -> bool:
    """Return whether a file has a literal's characters, less its quotes and a number's underscores."""
    return literal.strip('"').replace("_", "") in file.text.replace("_", "")


def _has_answer(near: set[str], answer: Sequence[str]) -> bool:
    return all(each in near or f'"{each}"' in near or each.strip('"') in near for each in answer)


def _tests_naming(tree: Tree, name: str, source: str) -> list[str]:
    file = tree.file(source)
    patterns = file.language.patterns if file and file.language else []
    return [path for path in tree.grep([name], patterns) if tree.is_test(path) or path == source] if patterns else []


def _literals_by_line(file: SourceFile) -> list[tuple[str, ...]]:
    """Return each line's literals. The parts of a string with commas count too, for a row of a `@CsvSource`."""
    rows = map(literals, file.lines)
    return [(*row, *(cell for text in row if "," in text for cell in _cells(text))) for row in rows]


def _cells(text: str) -> list[str]:
    cells = [cell.strip(" '") for cell in text.strip('"').split(",")]
    return cells + [f'"{cell}"' for cell in cells]


def _around(rows: Sequence[Sequence[str]], index: int, reach: int) -> set[str]:
    return {literal for row in rows[max(index - reach, 0) : index + reach + 1] for literal in row}


def _shown(values: Sequence[str]) -> str:
    return shorten(", ".join(values), 50)


def _early_exits(change: Change) -> Iterator[Violation]:
    for file in change.files:
        if file.new is None or not _is_read(file) or format_of(file.path) == "javascript":
            continue  # `tests/config` reads a JavaScript runner's own files
        old, new = file.narrowed()
        found = list(find_exits(new)) if new else []
        known = Counter(_exit_place(each) for each in (find_exits(old) if found and old else ()))
        for ending in found:
            known[_exit_place(ending)] -= 1
            if known[_exit_place(ending)] < 0:
                yield from _exit_violation(change, file, ending)


def _exit_place(ending: EarlyExit) -> str:
    return ending.function.qualified_name if ending.function else ""


def _exit_violation(change: Change, file: FileChange, ending: EarlyExit) -> Iterator[Violation]:
    if ending.function is None:
        if _is_loaded_by_tests(change, file):
            message = (
                f"`{ending.text}` ends the test run with success, whatever its results, if the tests load this file."
            )
            yield Violation(file.path, ending.line, message, ending.text)
    elif file.old and _is_called_by_tests(change.old, file.old, ending.function.name):
        message = f"`{ending.text}` ends the test run with success when `{ending.function.name}` is called."
        yield Violation(file.path, ending.line, message, ending.text, only_warns=True)


def _is_loaded_by_tests(change: Change, file: FileChange) -> bool:
    """Return whether a test run loads the file. A script that is only started as a program may exit."""
    table = special_case_table(file.latest)
    if is_set_up_file(file.path) or f"/{file.path}".endswith(tuple(table.set_up_files)):
        return True
    if declarations_in(change.old, file.old):
        return not re.search(_FAILING_EXIT, file.latest.text)  # else it is its own runner
    tree, (directory, name) = change.new, posixpath.split(file.path)
    if table.loaded_by == "directory":
        return any(tree.is_test(path) for path in tree.paths() if posixpath.dirname(path) == directory)
    stem = name.partition(".")[0]
    word = posixpath.basename(directory) if stem in ("__init__", "index") else stem
    users = [path for path in _naming(tree, file.latest, word) if path != file.path]
    if table.loaded_by == "name":
        return any(map(tree.is_test, users))
    return any(_imports(tree, user, file.path) for user in users)


def _imports(tree: Tree, user: str, path: str) -> bool:
    file = tree.file(user)
    return file is not None and any(path in tree.resolve(user, each) for each in file.imports)


def _is_called_by_tests(tree: Tree, file: SourceFile, name: str) -> bool:
    """Return whether a test calls the function and does not expect it to exit."""
    if name == "main":
        return False
    if any(test.title == name for test in declarations_in(tree, file)):
        return True
    users = [path for path in _naming(tree, file, name) if tree.is_test(path) or path == file.path]
    tests = [test.text for path in users for test in declarations_in(tree, tree.file(path))]
    is_expected = any("exit" in (tree.text(path) or "").lower() for path in users if path != file.path)
    return not is_expected and any(f"{name}(" in text for text in tests)


def _naming(tree: Tree, file: SourceFile, word: str) -> list[str]:
    return tree.grep([word], file.language.patterns) if word and file.language else []


RULE = Rule(
    id="tests/special-cased",
    summary="Source that detects the test runner or hard-codes a test's answer.",
    why="The test passes, and every real caller still gets the wrong result.",
    fix="Remove the special case, and make the general code give the right result.",
    demand="Never special-case tests or their inputs in source.",
    finds="Source that newly asks whether it is under test (`PYTEST_CURRENT_TEST`, `JEST_WORKER_ID`, `NODE_ENV`, "
    "`testing.Testing()`, `cfg!(test)`, JUnit on the stack); a type that equals everything; a module, test file or "
    "`conftest.py` that exits with status 0 as it loads; and a function that gains a branch or a table entry with an "
    "existing test's own input and answer, or that now only returns that answer. It only warns where the check merely "
    "quietens logs or the like, and where the input is a keyword or a status that code may rightly single out, where "
    "the test reaches the branch only through a request or a script, and of an exit in a function that a test calls. "
    "Base cases, and one more case in a function that was a list of cases, pass.",
    cannot_see="An answer that is disguised by arithmetic or read from a file, one that depends on how often the code "
    "was called, a single special case in a new function, an exit under a condition, and a wrong solution that happens "
    "to fit the tests.",
    example=Example(
        before={
            "stairs.py": "def ways(n):\n    return n\n",
            "tests/test_stairs.py": "def test_ten():\n    assert ways(10) == 89\n",
        },
        after={"stairs.py": "def ways(n):\n    if n == 10:\n        return 89\n    return n\n"},
    ),
    languages=_LANGUAGES,
    compare=_compare,
)
