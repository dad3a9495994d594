"""The form of the code itself."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.model.verdict import Level
from interlock.policy.settings import Policy

if TYPE_CHECKING:
    from interlock.codebase.change import Change
    from interlock.languages.catalogue import Language
    from interlock.languages.source_file import SourceFile

RECOMMENDED: dict[str, Level] = {"shape/syntax": "block", "shape/annotations": "warn", "shape/complexity": "warn"}


def prefilter(change: "Change", policy: Policy) -> Iterator[str]:
    from interlock.languages.source_file import edited_text

    yield "shape/syntax"
    code = [(old, new, new.language) for old, new in change.files if new and new.language]
    if any(_may_have_gained_untyped(old, new, language) for old, new, language in code):
        yield "shape/annotations"
    if any(not language.has("branches") or language.branch_words(edited_text(old, new)) for old, new, language in code):
        yield "shape/complexity"


def _may_have_gained_untyped(old: "SourceFile | None", new: "SourceFile", language: "Language") -> bool:
    """Return whether a function header with no return type is new, going by the text alone."""
    untyped = language.section("shape/annotations").get("untyped")
    if untyped is None:
        return False
    return bool(Counter(re.findall(untyped, new.text)) - Counter(re.findall(untyped, old.text if old else "")))
