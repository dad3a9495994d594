"""shield/swallowed-error"""

import re
from functools import partial

from interlock.languages.search.matches import Match
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule
from interlock.rules.shield.faults import EVERY_LANGUAGE, scan_for_signs
from interlock.rules.shield.screen import is_cued

_GIVES_A_REASON = r"(?://|/\*|#)(?!.*(?:TODO|FIXME))(?:[^\w\n]*\w+\b){5}"
_NAMED_AS_IGNORED = r"^(?:catch|except)\b[^{:]*\b_?(?:ignored?|expected)\s*[):]"


def _is_explained(match: Match, policy: Policy) -> bool:
    """A stated intent answers a warning. It lifts no block, since an agent can write a comment."""
    return policy.level(RULE.id) == "warn" and bool(re.search(f"{_GIVES_A_REASON}|{_NAMED_AS_IGNORED}", match.text))


RULE: Rule = Rule(
    id="shield/swallowed-error",
    summary="Any error dropped, or turned into an empty answer.",
    why="An outage then reads as success, or as nothing found.",
    fix="Handle only the error that you expect, and pass the rest on.",
    demand="Never drop an error, or turn it into an empty answer.",
    finds=(
        "A handler for every error that does nothing, or only gives back nothing, zero or an empty collection: "
        "`except Exception`, `catch`, `.catch`, `if err != nil`, `Err(_)`. Also the result of a save, a commit or a "
        "write thrown away. A narrow handler passes, as does one that logs, raises, answers a yes-or-no question or "
        "leads to a real fallback. While the rule only warns, a handler also passes if a comment of five words or more "
        "explains it, or if it names the error `ignored`. Set to block, it accepts neither."
    ),
    cannot_see="Which other discarded results are errors, since it has no types. Test code is left out.",
    example=Example({}, {"orders.py": "try:\n    save()\nexcept Exception:\n    pass\n"}),
    languages=EVERY_LANGUAGE,
    may_add=partial(is_cued, "shield/swallowed-error"),
    scan=scan_for_signs("swallowed-error", "{} drops the error without a trace.", _is_explained),
)
