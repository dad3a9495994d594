"""What a shell command is to the tests: a call of another task, something harmless, or something unknown."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from interlock.languages.test_config.model import BORROWED
from interlock.shell.command import Command

_TOOLS = dict.fromkeys(("npm", "pnpm", "yarn", "bun", "deno", "run-s", "run-p", "npm-run-all"), "npm") | {
    tool: tool for tool in ("make", "just", "task", "tox", "nox", "poe", "pdm", "hatch", "pixi", "mise")
}
_FOLDER_OPTIONS = ("-C", "--directory", "--prefix", "--dir", "--cwd")
_ELSEWHERE = r"-[rFwf]|--recursive|--filter|(?:--)?workspaces?"
_SESSION_OPTIONS = ("-e", "-s", "--session", "--sessions")
_HARMLESS = (
    r"echo|printf|true|false|:|exit|set|export|cd|ls|cat|cp|mv|rm|mkdir|touch|sleep|test|\[\[?|chmod|tee|grep|find|sed|"
    r"git|curl|pip3?|uv|apt(?:-get)?|rustup|mvnw?|ruff|mypy|flake8|black|pylint|eslint|prettier|tsc|"
    r"golangci-lint|gofmt|coverage|compileall|info|warning|\$\(.*|(?:node|python) -[ecp]|"
    r"go (?!run|tool)\w+|cargo(?: \+\S+)? (?:build|check|clippy|fmt|doc|install|update|bench)|"
    r"gradlew?(?: (?:-\S+|clean|assemble|compile\w*|classes|jar))*$"
)
_TEST_WORD = r"(?i)(?:^|[\s/:_.-])(?:run-?)?(?:tests?|tox|nox|nextest)(?:$|[\s:_.-])"


class Call(NamedTuple):
    """A command that starts tasks. With no names, it starts whichever its tool would."""

    tool: str
    names: Sequence[str]
    folder: str = ""
    arguments: Sequence[str] = ()


def call_in(command: Command) -> Call | None:
    wrapper = "".join(command.within[-1:]).removesuffix(" run")
    if wrapper in ("hatch", "pdm") and command.program not in _TOOLS:
        return Call(wrapper, command.words[:1], arguments=command.arguments)
    tool, words = _TOOLS.get(command.program), list(command.arguments)
    is_elsewhere = tool in ("npm", "make") and any(re.fullmatch(_ELSEWHERE, word.partition("=")[0]) for word in words)
    if tool is None or is_elsewhere:
        return None
    own, passed = (words[: words.index("--")], words[words.index("--") + 1 :]) if "--" in words else (words, [])
    own, passed = (own + passed, []) if tool == "make" else (own, passed)
    own = [part for word in own for part in (word.split("=", 1) if word.startswith("--") else [word])]
    folder = "".join(_values(own, _FOLDER_OPTIONS)[-1:])
    if tool in ("tox", "nox"):
        names = [name for value in _values(own, _SESSION_OPTIONS) for name in value.split(",")]
        return Call(tool, names, folder, passed)
    names = [word for word in own if word not in (folder, "run", "run-script", "task") and not re.search("^-|=", word)]
    if command.program in ("npm", "pnpm", "yarn", "bun") and names:
        passed += [] if command.program == "npm" else words[words.index(names[0]) + 1 : len(words) - len(passed)]
        names = ["test" if names[0] == "t" else names[0]]
    return Call(tool, names, folder, passed)


def _values(words: list[str], options: Sequence[str]) -> list[str]:
    return [value for option, value in pairwise(words) if option in options]


def unwrapped(command: Command) -> Command | None:
    """The command inside a coverage tool or a package manager."""
    if command.program in ("nyc", "c8", "yarn", "pnpm", "bun", "dotenv", "env-cmd"):
        for index, word in enumerate(command.arguments, 1):
            if re.fullmatch(r"_?mocha|jest|vitest|ava|tap|playwright|node|tsx|npm|yarn|pnpm|nyc|c8", word):
                return command._replace(words=command.words[index:])
    return None


def is_harmless(command: Command) -> bool:
    """Whether it is known to run no tests."""
    return re.match(f"(?:{_HARMLESS})(?: |$)", " ".join((command.program, *command.arguments))) is not None


def leaves_it_to_others(command: Command) -> bool:
    """Whether what it runs is written where we do not look: another repository, a default goal, a variable."""
    has_no_goal = command.program in ("mvn", "mvnw") and all(word.startswith("-") for word in command.arguments)
    call = call_in(command)
    return has_no_goal or command.program == BORROWED or (call is not None and "$" in "".join(call.names))


def sounds_like_tests(command: Command) -> bool:
    """An operand of `tests` is a folder, which a linter takes too."""
    operands = [word for word in command.arguments if not word.startswith("-") and word.strip("./") != "tests"][:3]
    is_set_up = not {"install", "add", "ci", "setup"}.isdisjoint(operands)
    return not is_set_up and re.search(_TEST_WORD, " ".join([command.words[0], *operands])) is not None
