"""A command that would lose someone's work."""

from collections.abc import Iterator

from interlock.codebase.checkout import Checkout
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.shell.simulate import by_command, simulate


def _find(line: str, checkout: Checkout, policy: Policy) -> Iterator[Violation]:
    return by_command(checkout.derive(simulate, line).losses)


RULE = Rule(
    id="shell/destructive",
    summary="A command that would lose history, or uncommitted work that the agent did not make.",
    why="That work exists nowhere else.",
    fix="Leave it in place. If it really should go, ask the user.",
    demand="Never discard others' work, or force-push.",
    finds=(
        "Resets, checkouts, cleans and removals that reach the user's uncommitted files; a dropped stash that was "
        "never applied; deleted commits that no other ref holds; a forced push; removing the repository, the home "
        "folder or a system folder; removing ignored data, such as `.env` or a SQLite file. The same commands pass "
        "where nothing would be lost."
    ),
    cannot_see="What a script or a build tool does inside, and paths that only exist once another program has run.",
    example=Example({}, {}, command="git push --force origin main"),
    command=_find,
)
