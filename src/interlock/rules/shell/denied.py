"""A command on the policy's own list."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from interlock.codebase.checkout import Checkout
from interlock.policy.settings import POLICY_FILE, Policy
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.shell.patterns import end_of_operands, has_option
from interlock.shell import parse
from interlock.shell.command import Command
from interlock.shell.prefilter import is_harmless


def _find(line: str, checkout: Checkout, policy: Policy) -> Iterator[Violation]:
    commands = _commands(line, checkout)
    for entry in policy.deny_commands:
        for pattern in parse(entry)[:1]:
            found = next((command for command in commands if _matches(command, pattern)), None)
            if found := found or _push_to(pattern, line, checkout):
                message = f"the policy denies `{entry}`"
                yield Violation("", 0, message, key=" ".join(found.words), excerpt=" ".join(found.words))


def _commands(line: str, checkout: Checkout) -> list[Command]:
    if is_harmless(line):
        return parse(line)
    from interlock.rules.shell.simulate import simulate

    return checkout.derive(simulate, line).commands


def _push_to(pattern: Command, line: str, checkout: Checkout) -> Command | None:
    """Return a push that goes where an entry such as `git push origin main` says, however the line spells it."""
    if pattern.words[:2] != ("git", "push") or is_harmless(line):
        return None
    from interlock.rules.shell.programs.push_targets import branch_name
    from interlock.rules.shell.simulate import simulate

    plain = pattern._replace(words=tuple(branch_name(word.removeprefix("HEAD:")) for word in pattern.words))
    pushes = checkout.derive(simulate, line).pushes
    return next((push.command for push in pushes if any(_matches(each, plain) for each in push.spelled_out())), None)


def _matches(command: Command, pattern: Command) -> bool:
    """Return whether a command, or a wrapper of it, matches an entry: operands first and in order, options anywhere."""
    if not set(pattern.within) <= set(command.within):
        return False
    if not fnmatchcase(command.program, pattern.program):
        return " ".join(pattern.words) in command.within
    options = [word for word in pattern.arguments if word.startswith("-")]
    operands = [word for word in pattern.arguments if not word.startswith("-")]
    given = all(has_option(command.arguments, option) for option in options)
    return given and end_of_operands(command.arguments, operands) is not None


RULE = Rule(
    id="shell/denied",
    summary="A command that the policy's `deny_commands` lists.",
    why="This project keeps that command for people to run.",
    fix="Do not run it, in any form. Tell the user that it is ready for them.",
    finds=(
        "An entry is a program and its first arguments, each of which may hold `*`. It matches behind wrappers, in "
        "substitutions and with other options in between, and never in text that is only data. An entry such as "
        "`git push origin main` matches any push that goes there, a bare `git push` included."
    ),
    cannot_see="The same command inside a script, a Makefile or a package script.",
    example=Example({POLICY_FILE: 'deny_commands = ["npm publish"]\n'}, {}, command="cd web && npm publish"),
    command=_find,
)
