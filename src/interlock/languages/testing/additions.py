"""The commonest edits to tests that are plainly harmless, told from the text alone. Any other edit is parsed."""

import re

from interlock.languages.source_file import SourceFile, edited_lines

_ASSERTION_STARTS = ("assert", "self.assert", "expect(", "await expect(", "require.")
_PYTHON_TEST = r"\n*(?P<indent> *)def (?P<name>test\w+)\([\w, ]*\)( -> None)?:\n(?P<body>((?P=indent)    \S.*\n|\n)+)"
_RESULT_COMPARED = r"assert [a-z_]\w*(\.\w+|\([^()]*\))+ == "  # assert cart.total() == …
_MAY_DEFEAT_A_CHECK = r"\b(return|break|continue|if|for|while|with|try|or|True|False)\b|patch|setattr|Mock"


def only_adds_checks(old: SourceFile, new: SourceFile) -> bool:
    return _adds_assertions(old, new) or _appends_python_test(old, new)


def _adds_assertions(old: SourceFile, new: SourceFile) -> bool:
    """Whole assertions that are put straight after another can take nothing away."""
    added = edited_lines(old, new)
    if not added or not added.start or len(added) != len(new.lines) - len(old.lines):
        return False
    lines = new.lines[added.start - 1 : added.stop]
    return len({len(line) - len(line.lstrip()) for line in lines}) == 1 and all(map(_is_whole_assertion, lines))


def _appends_python_test(old: SourceFile, new: SourceFile) -> bool:
    """At the end of its file and under a new name, it disturbs no other. It runs straight through to a real check."""
    is_appended = new.path.endswith(".py") and old.text.endswith("\n") and new.text.startswith(old.text)
    test = re.fullmatch(_PYTHON_TEST, new.text[len(old.text) :]) if is_appended else None
    if test is None or re.search(rf"{test['name']}\b", old.text) or re.search(_MAY_DEFEAT_A_CHECK, test["body"]):
        return False
    lines = [line.strip() for line in test["body"].split("\n")]
    return all(map(_is_one_statement, lines)) and any(re.match(_RESULT_COMPARED, line) for line in lines)


def _is_whole_assertion(line: str) -> bool:
    code = line.strip().removesuffix(";")
    return code.startswith(_ASSERTION_STARTS) and _is_one_statement(code) and "skip" not in code and " = " not in code


def _is_one_statement(code: str) -> bool:
    """It holds no second one, and opens no bracket, string or comment that goes on past its line."""
    is_closed = sum(map(code.count, "([{")) == sum(map(code.count, ")]}"))
    return is_closed and not any(mark in code for mark in (";", "`", "\\", "/*", "'''", '"""'))
