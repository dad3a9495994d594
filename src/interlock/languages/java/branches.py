"""What branches in Java."""

KINDS = (
    "if_statement",
    "for_statement",
    "enhanced_for_statement",
    "while_statement",
    "do_statement",
    "catch_clause",
    "switch_label",
)
DEFAULT = r"(?:case\s+null\s*,\s*)?default\b"
WORDS = r"(?:if|for|while|catch|case)\b"
