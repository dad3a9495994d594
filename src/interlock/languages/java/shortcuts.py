"""How Java code can tell that it is under test, and how it chooses between answers."""

RUNNER_SIGNS = (
    r"""\.(?:startsWith|contains|forName|equals)\("(?:org\.)?(?:junit|testng|apache\.maven\.surefire)""",
    r"""\bgetProperty\("(?:surefire\.|org\.gradle\.test)""",
    r"""\bget(?:Class|Method)Name\(\)\s*\.(?:endsWith|startsWith|contains)\("[Tt]est""",
)
MODE_SIGNS = (r"""\b(?:getProperty|getBoolean|getenv)\("(?i:(?:is|unit|under)[._]?test|testing|test[._]?mode)\"""",)
EXITS = r"\b(?:System\.exit|getRuntime\(\)\.(?:halt|exit))\(0\)"
EQUALITY = "equals"
CHOICES = ("if_statement", "ternary_expression", "switch_rule", "switch_block_statement_group")
RESULT_FIRST = ()
TEST_CODE = ""
