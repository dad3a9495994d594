"""shield/placeholder"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.shield.elisions import elisions
from interlock.rules.shield.screen import may_hold_a_placeholder
from interlock.rules.shield.stubs import stubs

if TYPE_CHECKING:
    from interlock.codebase.change import Change
    from interlock.policy.settings import Policy


def _compare(change: "Change", policy: "Policy") -> Iterator[Violation]:
    for file in change.files:
        if file.new and file.new.derive(may_hold_a_placeholder, file.old):
            violations = [*elisions(change, file), *stubs(change, file)]
            # One line can be both a stub and a note in place of lost code. The stronger finding is kept.
            yield from {
                violation.line: violation
                for violation in sorted(violations, key=lambda violation: not violation.only_warns)
            }.values()


RULE = Rule(
    id="shield/placeholder",
    summary="Working code replaced by a stub or a “rest unchanged” comment.",
    why="The file is saved as it is written: nothing fills the gap, and the code is lost.",
    fix="Put the code back and write it out in full, or edit only the lines that change.",
    demand="Write code in full, with no stubs or elisions.",
    finds=(
        "A comment such as `// ... existing code ...` where lines were lost, in code and in settings files. A working "
        "function that becomes `pass`, `todo!()`, a “not implemented” error, or a TODO over an empty result. A new "
        "stub only warns, since test-first work starts with one. Abstract methods, protocols and moved bodies pass, "
        "and so does a new function that calls itself a no-op."
    ),
    cannot_see="A body replaced by a plausible constant with no note, or an elision in a language other than English.",
    example=Example(
        {"cart.py": "def total(items):\n    return sum(item.price for item in items)\n"},
        {"cart.py": "def total(items):\n    pass  # TODO: implement\n"},
    ),
    compare=_compare,
)
