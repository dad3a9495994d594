"""shield/swallowed-error"""

from functools import partial

from interlock.rules.rule import Example, Rule
from interlock.rules.shield.faults import EVERY_LANGUAGE, scan_for_signs
from interlock.rules.shield.screen import is_cued

RULE = Rule(
    id="shield/swallowed-error",
    summary="any error dropped, or turned into an empty answer",
    why="An outage then reads as success, or as nothing found.",
    fix="Handle only the error that you expect, and pass the rest on.",
    demand="Never drop an error, or turn it into an empty answer.",
    finds=(
        "A handler for every error that does nothing, or only gives back nothing, zero or an empty collection: "
        "`except Exception`, `catch`, `.catch`, `if err != nil`, `Err(_)`. Also the result of a save, a commit or a "
        "write thrown away. A narrow handler passes, as does one that logs, raises or answers a yes-or-no question. "
        "A comment does not excuse it."
    ),
    cannot_see="Which other discarded results are errors, since it has no types. Test code is left out.",
    example=Example({}, {"orders.py": "try:\n    save()\nexcept Exception:\n    pass\n"}),
    languages=EVERY_LANGUAGE,
    may_add=partial(is_cued, "shield/swallowed-error"),
    scan=scan_for_signs("swallowed-error", "{} drops the error without a trace."),
)
