"""How Python code can tell that it is under test, and how it chooses between answers."""

RUNNER_SIGNS = (
    r"""(?:environ(?:\.get\(|\[)|getenv\()\s*["']_?PYTEST_(?:CURRENT_TEST|VERSION)["'](?!\]\s*=[^=])""",
    r"""["']_?PYTEST_\w+["']\s+(?:not\s+)?in\s+\S*environ""",
    r"""["']_?(?:pytest|unittest|nose2?)["']\s+(?:not\s+)?in\s+\S*(?:modules|argv)""",
    r"""modules(?:\.get\(|\[)["']_?(?:pytest|unittest)["']""",
    r"""(?:\.function|co_name|co_filename|stack\(\)\[\d\]\S*)\.startswith\(["']test""",
    r"""["'](?:py|unit)?test\w*["']\s+in\s+(?:.*(?:inspect\.|_getframe|traceback\.)|\S+\.(?:function|co_name)\b)""",
    r"""(?:\.function|co_name)\s*==\s*["']test_\w+["']""",
    r"""_called_from_test\b""",
)
MODE_SIGNS = (
    r"""["']\w*test["']\s+(?:not\s+)?in\s+\S*(?:argv|arg)\b""",
    r"""argv\[0\]\.endswith\(["']\w*test""",
    r"""(?:environ\.get|getenv)\(\s*["'](?:(?:IS_|IN_|UNDER_|UNIT_?)TEST(?:ING)?|TESTING|TEST_MODE)["']""",
    r"""(?:environ|getenv).*ENV["'][])]\s*[=!]=\s*["']test(?:ing)?["']""",
)
EXITS = (
    r"\bos\._exit\(0\)|\batexit\.register\(os\._exit, 0\)"
    r"|(?P<catchable>(?:\bsys\.exit|(?<![\w.])(?<!def )(?:exit|quit)|\braise SystemExit)\(0?\)"
    r"|\bpytest\.exit\(.*returncode=0\))"
)
EQUALITY = "__eq__"
CHOICES = ("if_statement", "elif_clause", "conditional_expression", "case_clause", "pair")
RESULT_FIRST = ("conditional_expression",)
TEST_CODE = ""
