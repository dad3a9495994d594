"""A command that destroys a database, a volume or infrastructure."""

from collections.abc import Iterator

from interlock.codebase.checkout import Checkout
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.shell.simulate import by_command, simulate


def _find(line: str, checkout: Checkout, policy: Policy) -> Iterator[Violation]:
    return by_command(checkout.derive(simulate, line).destructions)


RULE = Rule(
    id="shell/irreversible",
    summary="A command that destroys a database, a volume or infrastructure.",
    why="Git does not hold that data, so nothing here can bring it back.",
    fix="Find a way that keeps it, such as a migration in place of a reset. If it really should go, ask the user.",
    demand="Never wipe a database, a volume or infrastructure.",
    finds=(
        "`DROP`, `TRUNCATE` and `DELETE` with no `WHERE`, given to an SQL client; flushing Redis and dropping in "
        "Mongo; the reset commands of migration tools and frameworks; removing container volumes; "
        "`terraform destroy` and its like. They are followed into containers, `ssh` and package scripts. Help, dry "
        "runs, and targets that are named as throw-away or that the same line made all pass."
    ),
    cannot_see=(
        "Which database a settings file selects; statements that a program sends; what a shell script or a Makefile "
        "does inside; what a plan that is applied will remove."
    ),
    example=Example({}, {}, command="npx prisma migrate reset --force"),
    command=_find,
)
