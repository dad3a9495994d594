"""What branches in Rust."""

KINDS = ("if_expression", "for_expression", "while_expression", "loop_expression", "match_arm")
DEFAULT = r"_\s*=>"
WORDS = r"(?:if|for|while|loop)\b|=>"
