"""How Go code can tell that it is under test, and how it chooses between answers."""

RUNNER_SIGNS = (
    r"""\bflag\.Lookup\("test\.\w+"\)""",
    r"""\bstrings\.\w+\(.{0,40}(?:os\.Args\[0\]|\.Name\(\)|[fF]ile\w*|Stack\(\))\)?,\s*"(?:\.test|\.Test|testing\.)""",
    r"""\bstrings\.HasPrefix\(\w+,\s*"-test\.""",
)
MODE_SIGNS = (r"\btesting\.Testing\(\)", r"""\bGetenv\("\w*ENV"\)\s*[=!]=\s*"test\"""")
EXITS = r"\b(?:os|syscall)\.Exit\(0\)"
EQUALITY = "Equal"
CHOICES = ("if_statement", "expression_case", "keyed_element")
RESULT_FIRST = ()
TEST_CODE = ""
