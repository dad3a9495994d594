"""How Rust code can tell that it is under test, and how it chooses between answers."""

RUNNER_SIGNS = (
    r"""\bvar(?:_os)?\("(?:NEXTEST\w*|RUST_TEST\w*)"\)""",
    r"""\bcurrent\(\)\s*\.name\(\).{0,80}"\w*test""",
    r"#\[cfg\(test\)\]\s*\{?\s*return\b",
)
MODE_SIGNS = (
    r"\bcfg!\((?:not\()?test\)",
    r"#\[cfg\(not\(test\)\)\](?=\s*(?:pub\S* )?(?:async )?(?:fn|return|let|if|\{))",
    r"#\[cfg\(test\)\](?=\s*if\b)",
)
EXITS = r"\bprocess::exit\(0\)"
EQUALITY = "eq"
CHOICES = ("if_expression", "match_arm")
RESULT_FIRST = ()
TEST_CODE = r"#\[cfg\((?:all\()?test\b[^]]*\]\s*(?:#\[.*\]\s*)*(?:pub\S* )?mod \w+\s*\{|#\[(?:\w+::)?test\]"
"""Where the tests at the end of a source file begin."""
