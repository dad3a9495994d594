"""The text of `interlock.toml` to a policy, or to an error that names the line."""

import re

import tomli

from interlock.policy.settings import POLICY_FILE, Catalogue, Policy, PolicyError
from interlock.policy.validate import Place, first_mistake

MAX_POLICY_CHARACTERS = 500_000


def parse(text: str, catalogue: Catalogue) -> Policy:
    if len(text) > MAX_POLICY_CHARACTERS:
        raise PolicyError(
            f"{POLICY_FILE} is over {MAX_POLICY_CHARACTERS:,} characters", "Move shields to `shield_dirs`."
        )
    try:
        document = tomli.loads(text)
    except (ValueError, RecursionError) as error:
        last = max(1, len(text.splitlines()))
        line = min(getattr(error, "lineno", last), last)
        raise PolicyError(f"{POLICY_FILE}:{line}: not valid TOML: {error}", "Correct that line.") from error
    if mistake := first_mistake(document, catalogue):
        raise PolicyError(f"{POLICY_FILE}:{line_of(text, mistake.place)}: {mistake.message}", mistake.hint)
    return Policy(document, catalogue)


def line_of(text: str, place: Place) -> int:
    """The line of a key, or of the nearest table around it. `tomli` keeps no positions, so this follows the keys."""
    position, pattern = 0, ""
    for step in place:
        if isinstance(step, str):
            key = rf"""["']?{re.escape(step)}["']?"""
            pattern = rf"^[ \t]*\[+[ \t]*(?:[^\n\]]*\.)?{key}[ \t]*[.\]]|(?:^|[{{,.])[ \t]*{key}[ \t]*[=.]"
        starts = [match.start() for match in re.compile(pattern, re.MULTILINE).finditer(text, position)]
        if isinstance(step, int):  # only `[[tables]]` repeat their key
            starts = [start for start in starts if text[start:].lstrip(" \t").startswith("[[")][step:]
        position = starts[0] if starts else position
    return text.count("\n", 0, position) + 1
