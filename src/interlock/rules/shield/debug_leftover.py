"""Finds a breakpoint or a debugging print that a change leaves in."""

import re
from functools import partial

from interlock.languages.catalogue import languages_with
from interlock.languages.matching.matches import CodeMatch
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule
from interlock.rules.shield.prefiltering import prefilter
from interlock.rules.shield.scans import scan_for_matches

ID = "shield/debug-leftover"
_ABOUT_A_SETTING = (
    r"""^[^"'`]*["'`]\W*DEBUG(?:=\w+)?(?: (?:mode|logging|flag|setting|level|output))? (?:must|should|cannot|needs"""
    r"|(?:is |was )?(?:not |still |now )?(?:enabled|disabled)"
    r"|(?:is|was) (?:not |still |now )?(?i:on|off|set|true|false))\b"
)


def _speaks_of_the_setting(match: CodeMatch, policy: Policy) -> bool:
    """Return whether `DEBUG` is the subject of a sentence, as in "DEBUG must be off", and not a mark before one."""
    return re.search(_ABOUT_A_SETTING, match.text) is not None


RULE = Rule(
    id=ID,
    summary="A breakpoint or a debugging print left in.",
    why="It stops the program, or litters its output, for everyone else.",
    fix="Remove it.",
    demand="Leave no breakpoints or debugging prints.",
    finds=(
        "`breakpoint()`, `set_trace()`, `debugger`, `dbg!`, `runtime.Breakpoint()`, `spew.Dump`, "
        "`Thread.dumpStack()`, `binding.pry`, `Debugger.Break()`, `dd()`, `var_dump()`, and a print whose text starts "
        "with `DEBUG` or `HERE` and that no flag guards. A message about the `DEBUG` setting passes."
    ),
    cannot_see="Whether an ordinary `print` or `console.log` is meant to stay. A shield of your own can say that.",
    example=Example({}, {"totals.py": "def total(lines):\n    breakpoint()\n    return sum(lines)\n"}),
    languages=languages_with(ID),
    prefilter=partial(prefilter, ID),
    scan=scan_for_matches(ID, "{} is left over from debugging.", _speaks_of_the_setting, in_tests=True),
)
