"""Whether a file parses."""

import re
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from interlock.languages.catalogue import ending_of
from interlock.languages.facts import Facts

DATA_ENDINGS = (".json", ".jsonc", ".ipynb", ".toml", ".yaml", ".yml")
Gaps = Mapping[str, str]
"""Valid syntax that a parser does not know, as patterns, each with a stand-in that it does know."""


class Mistake(NamedTuple):
    line: int
    column: int
    reason: str


def new_mistake(old: Facts | None, new: Facts) -> Mistake | None:
    """The first mistake in a file that had none."""
    if new.language:
        mistake: Mistake | None = new.language.reader("syntax").first_mistake(new, old)
    elif ending_of(new.path) in DATA_ENDINGS:
        from interlock.languages.syntax.data import first_mistake

        mistake = first_mistake(new, old)
    else:
        return None
    return None if mistake and old and new_mistake(None, old) else mistake


def bridged(text: str, gaps: Gaps) -> str:
    """The text with a stand-in for each gap. Every line keeps its number."""
    for pattern, stand_in in gaps.items():
        text = re.sub(pattern, partial(_filled_in, stand_in), text, flags=re.MULTILINE)
    return text


def _filled_in(stand_in: str, gap: re.Match[str]) -> str:
    replacement = gap.expand(stand_in)
    return replacement + "\n" * (gap[0].count("\n") - replacement.count("\n"))
