"""Recognises a test runner in a command's words, and reads the limits in its arguments."""

import re
from collections.abc import Iterator, Mapping, Sequence

from interlock.languages.test_config.limits import inverted, limits_of, meaning_of
from interlock.languages.test_config.model import Limit, Settings
from interlock.languages.test_config.vocabulary import RUNNERS

OPERAND = "the argument"
# What starts each runner, up to its own arguments.
_COMMANDS = {
    "pytest": r"pytest|py\.test|coverage run .*?-m pytest|hatch test",
    "unittest": r"(?:coverage run .*?-m )?unittest(?: discover)?|nose2|nosetests|(?:\S+ )*?\S*manage\.py test",
    "coverage": r"coverage (?:report|xml|html)",
    "jest": r"(?:node (?:\S+ )*?\S*/)?jest(?:\.js)?|(?:react-scripts|craco) test",
    "vitest": r"vitest(?! bench| list| typecheck)(?: run| watch)?",
    "mocha": r"(?:_|ts-)?mocha|ava|tap|jasmine",
    "playwright": r"playwright test",
    "node": r"(?:node|tsx)(?= (?:\S+ )*--test(?: |$))|(?:bun|deno) test",
    "go": r"(?:go|richgo) test|gotestsum(?: (?:\S+ )*?--(?= ))?",
    "cargo": r"(?:cargo|cross)(?: \+\S+)?(?: hack| miri| llvm-cov)? (?:test|t|nextest(?: run)?|tarpaulin|llvm-cov)",
    "maven": r"mvnw?(?:\.cmd)?(?= (?:\S+ )*(?:test|verify|package|install|deploy|integration-test)(?: |$))",
    "gradle": r"gradlew?(?:\.bat)?(?= (?:(?!-x )\S+ |-x \S+ )*\S*(?:[tT]est|check|build)(?: |$))",
}
_FROM_ENVIRONMENT = {"pytest": "PYTEST_ADDOPTS", "go": "GOFLAGS", "maven": "MAVEN_ARGS"}
_TEST_PATH = r"(?:^|/)(?:tests?|spec|__tests__)(?:/|$)|[._](?:test|spec)\.|(?:^|/)test_|^\.(?:/.*)?/\.\.\.$"


def recognise(words: Sequence[str], variables: Mapping[str, str]) -> Settings | None:
    """The runner that a command starts, if it starts one. The first word is the program's bare name."""
    line = " ".join(word.replace(" ", "_") for word in words)
    for runner, command in _COMMANDS.items():
        if start := re.match(f"(?:{command})(?= |$)", line):
            arguments = [*from_environment(runner, variables), *words[start[0].count(" ") + 1 :]]
            return Settings(runner, from_arguments(runner, arguments))
    return None


def from_environment(runner: str, variables: Mapping[str, str]) -> list[str]:
    return split(variables.get(_FROM_ENVIRONMENT.get(runner, ""), ""))


def split(line: str) -> list[str]:
    """The words of a line that holds arguments and no other shell syntax."""
    words = re.findall(r"""(?:"[^"]*"|'[^']*'|[^\s"'])+""", line)
    return [re.sub(r""""([^"]*)"|'([^']*)'""", r"\1\2", word) for word in words]


def from_arguments(runner: str, arguments: Sequence[str]) -> tuple[Limit, ...]:
    limits = [
        limit
        for name, value in _options(runner, arguments)
        for limit in limits_of(RUNNERS[runner].operands if name == OPERAND else meaning_of(runner, name), name, [value])
    ]
    return inverted(limits) if runner == "mocha" and {"-i", "--invert"} & set(arguments) else tuple(limits)


def _options(runner: str, arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    """No list of options is complete, so the word after an unknown one is an operand only if it looks like one."""
    pending = list(reversed(arguments))
    while pending:
        word = pending.pop()
        name, equals, value = _spelled_out(runner, word).partition("=")
        meaning = meaning_of(runner, name)
        if not word.startswith("-"):
            yield OPERAND, word
        elif equals or meaning.endswith("switch") or word.startswith("-D"):
            yield name, value if equals else "true"
        elif pending and _takes(runner, name, pending[-1]):
            yield name, pending.pop()


def _takes(runner: str, option: str, following: str) -> bool:
    if following.startswith("-") or option in ("--", *RUNNERS[runner].flags.split()):
        return False
    return bool(meaning_of(runner, option)) or not re.search(_TEST_PATH, following)


def _spelled_out(runner: str, word: str) -> str:
    if runner == "go":
        return re.sub(r"^--?(?:test\.)?", "-", word)
    return re.sub(r"^(-[km])(?=[^=])", r"\1=", word) if runner == "pytest" else word.removeprefix("-D")
