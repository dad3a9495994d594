"""What branches in JavaScript and TypeScript."""

KINDS = (
    "if_statement",
    "for_statement",
    "for_in_statement",
    "while_statement",
    "do_statement",
    "catch_clause",
    "switch_case",
)
DEFAULT = r"default\b"
WORDS = r"(?:if|for|while|catch|case)\b"
