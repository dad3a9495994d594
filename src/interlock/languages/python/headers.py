"""The first lines of Python's functions, found without a parser."""

import re
from collections import Counter

from interlock.languages.source_file import SourceFile

_UNTYPED = r"(?s)def\s+[^\W_](?:(?!->).)*?\)\s*:"


def may_have_gained_untyped(old: SourceFile | None, new: SourceFile) -> bool:
    """False if each header with no return type was there before, word for word."""
    return bool(Counter(re.findall(_UNTYPED, new.text)) - Counter(re.findall(_UNTYPED, old.text if old else "")))
