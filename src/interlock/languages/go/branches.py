"""What branches in Go."""

KINDS = ("if_statement", "for_statement", "expression_case", "type_case", "communication_case")
DEFAULT = r"default\b"
WORDS = r"(?:if|for|case)\b"
ERROR_CHECK = r"if (?:[^\n]*; )?\w*[eE]rr != nil \{"
