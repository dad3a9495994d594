"""The form of the code itself."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.model.verdict import Level
from interlock.policy.settings import Policy

if TYPE_CHECKING:
    from interlock.codebase.change import Change

RECOMMENDED: dict[str, Level] = {"shape/syntax": "block", "shape/annotations": "warn", "shape/complexity": "warn"}


def concerned(change: "Change", policy: Policy) -> Iterator[str]:
    from interlock.languages.edited import edited_text
    from interlock.languages.python.headers import may_have_gained_untyped

    yield "shape/syntax"
    code = [(old, new, new.language) for old, new in change.files if new and new.language]
    if any(language.name == "python" and may_have_gained_untyped(old, new) for old, new, language in code):
        yield "shape/annotations"
    if any(re.search(language.reader("branches").WORDS, edited_text(old, new)) for old, new, language in code):
        yield "shape/complexity"
