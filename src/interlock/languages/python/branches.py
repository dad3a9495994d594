"""What branches in Python."""

KINDS = ("if_statement", "elif_clause", "for_statement", "while_statement", "except_clause", "case_clause")
DEFAULT = r"case\s+_\s*:"
WORDS = r"(?:if|for|while|except|case)\b"
