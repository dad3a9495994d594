"""The form of the code itself."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.model.verdict import Level
from interlock.policy.settings import Policy

if TYPE_CHECKING:
    from interlock.codebase.change import Change
    from interlock.languages.source_file import SourceFile

RECOMMENDED: dict[str, Level] = {"shape/syntax": "block", "shape/annotations": "warn", "shape/complexity": "warn"}
_UNTYPED = r"(?s)def\s+[^\W_](?:(?!->).)*?\)\s*:"


def prefilter(change: "Change", policy: Policy) -> Iterator[str]:
    from interlock.languages.source_file import edited_text

    yield "shape/syntax"
    code = [(old, new, new.language) for old, new in change.files if new and new.language]
    if any(language.name == "python" and _may_have_gained_untyped(old, new) for old, new, language in code):
        yield "shape/annotations"
    if any(not language.has("branches") or language.branch_words(edited_text(old, new)) for old, new, language in code):
        yield "shape/complexity"


def _may_have_gained_untyped(old: "SourceFile | None", new: "SourceFile") -> bool:
    """Return whether a Python function header with no return type is new, going by the text alone."""
    return bool(Counter(re.findall(_UNTYPED, new.text)) - Counter(re.findall(_UNTYPED, old.text if old else "")))
