"""A command on the policy's own list."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from interlock.codebase.checkout import Checkout
from interlock.policy.settings import POLICY_FILE, Policy
from interlock.rules.rule import Example, Rule, Violation
from interlock.shell import parse
from interlock.shell.command import Command
from interlock.shell.prefilter import is_harmless


def _find(line: str, checkout: Checkout, policy: Policy) -> Iterator[Violation]:
    commands = _commands(line, checkout)
    for entry in policy.deny_commands:
        for pattern in parse(entry)[:1]:
            if found := next((command for command in commands if _matches(command, pattern)), None):
                message = f"the policy denies `{entry}`"
                yield Violation("", 0, message, key=" ".join(found.words), excerpt=" ".join(found.words))


def _commands(line: str, checkout: Checkout) -> list[Command]:
    if is_harmless(line):
        return parse(line)
    from interlock.rules.shell.simulate import simulate

    return checkout.derive(simulate, line).commands


def _matches(command: Command, pattern: Command) -> bool:
    """Return whether a command, or a wrapper of it, matches an entry: operands first and in order, options anywhere."""
    if not set(pattern.within) <= set(command.within):
        return False
    if not fnmatchcase(command.program, pattern.program):
        return " ".join(pattern.words) in command.within
    options = [word for word in pattern.arguments if word.startswith("-")]
    operands = [word for word in pattern.arguments if not word.startswith("-")]
    given = all(any(_is_option(word, option) for word in command.arguments) for option in options)
    return given and _starts_with(command.arguments, operands)


def _is_option(word: str, option: str) -> bool:
    if fnmatchcase(word, option) or word.startswith(f"{option}="):
        return True
    return word[:1] == "-" and word[1:].isalpha() and option[1:].isalpha() and set(option) <= set(word)


def _starts_with(arguments: Sequence[str], operands: list[str]) -> bool:
    """Return whether the operands come first. A word after an option may be its value: `kubectl -n prod delete`."""
    after_option = False
    for word in arguments:
        if operands and fnmatchcase(word, operands[0]):
            operands = operands[1:]
        elif not after_option and not word.startswith("-"):
            break
        after_option = word.startswith("-") and "=" not in word
    return not operands


RULE = Rule(
    id="shell/denied",
    summary="A command that the policy's `deny_commands` lists.",
    why="This project keeps that command for people to run.",
    fix="Do not run it, in any form. Tell the user that it is ready for them.",
    finds=(
        "An entry is a program and its first arguments, each of which may hold `*`. It matches behind wrappers, in "
        "substitutions and with other options in between, and never in text that is only data."
    ),
    cannot_see="The same command inside a script, a Makefile or a package script.",
    example=Example({POLICY_FILE: 'deny_commands = ["npm publish"]\n'}, {}, command="cd web && npm publish"),
    command=_find,
)
