"""shield/debug-leftover"""

from functools import partial

from interlock.rules.rule import Example, Rule
from interlock.rules.shield.screen import is_cued
from interlock.rules.shield.violations import EVERY_LANGUAGE, scan_for_signs

RULE = Rule(
    id="shield/debug-leftover",
    summary="A breakpoint or a debugging print left in.",
    why="It stops the program, or litters its output, for everyone else.",
    fix="Remove it.",
    demand="Leave no breakpoints or debugging prints.",
    finds=(
        "`breakpoint()`, `set_trace()`, `debugger`, `dbg!`, `runtime.Breakpoint()`, `spew.Dump`, "
        "`Thread.dumpStack()`, and a print whose text starts with `DEBUG` or `HERE` and that no flag guards."
    ),
    cannot_see="Whether an ordinary `print` or `console.log` is meant to stay. A shield of your own can say that.",
    example=Example({}, {"totals.py": "def total(lines):\n    breakpoint()\n    return sum(lines)\n"}),
    languages=EVERY_LANGUAGE,
    may_add=partial(is_cued, "shield/debug-leftover"),
    scan=scan_for_signs("debug-leftover", "{} is left over from debugging.", in_tests=True),
)
