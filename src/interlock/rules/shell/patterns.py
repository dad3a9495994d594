"""Matches a command's arguments against a pattern: operands first and in order, options anywhere."""

from collections.abc import Sequence
from fnmatch import fnmatchcase


def has_option(arguments: Sequence[str], option: str) -> bool:
    """Return whether an option is given: alone, with a value, or in a cluster. It may hold `*`."""
    return any(_is_option(word, option) for word in arguments)


def _is_option(word: str, option: str) -> bool:
    if fnmatchcase(word, option) or word.startswith(f"{option}="):
        return True
    return word[:1] == "-" and word[1:].isalpha() and option[1:].isalpha() and set(option) <= set(word)


def end_of_operands(arguments: Sequence[str], operands: Sequence[str]) -> int | None:
    """Return the position after these operands, if they come first. Each may hold `*`.

    A word after an option may be its value, and is then passed over: `kubectl -n prod delete`.
    """
    position, after_option = 0, False
    for word in arguments:
        if not operands:
            break
        if fnmatchcase(word, operands[0]):
            operands = operands[1:]
        elif not after_option and not word.startswith("-"):
            break
        position, after_option = position + 1, word.startswith("-") and "=" not in word
    return None if operands else position
