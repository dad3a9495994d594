"""Whether a file parses."""

import re
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from interlock.languages.catalogue import ending_of
from interlock.languages.source_file import SourceFile

DATA_ENDINGS = (".json", ".jsonc", ".ipynb", ".toml", ".yaml", ".yml")
Gaps = Mapping[str, str]
"""Valid syntax that a parser does not know, as patterns, each with a stand-in that it does know."""


class ParseError(NamedTuple):
    line: int
    column: int
    reason: str


def new_parse_error(old: SourceFile | None, new: SourceFile) -> ParseError | None:
    """The first mistake in a file that had none."""
    if new.language:
        parse_error: ParseError | None = new.language.reader("syntax").first_parse_error(new, old)
    elif ending_of(new.path) in DATA_ENDINGS:
        from interlock.languages.syntax.data import first_parse_error

        parse_error = first_parse_error(new, old)
    else:
        return None
    return None if parse_error and old and new_parse_error(None, old) else parse_error


def bridged(text: str, gaps: Gaps) -> str:
    """The text with a stand-in for each gap. Every line keeps its number."""
    for pattern, stand_in in gaps.items():
        text = re.sub(pattern, partial(_filled_in, stand_in), text, flags=re.MULTILINE)
    return text


def _filled_in(stand_in: str, gap: re.Match[str]) -> str:
    replacement = gap.expand(stand_in)
    return replacement + "\n" * (gap[0].count("\n") - replacement.count("\n"))
