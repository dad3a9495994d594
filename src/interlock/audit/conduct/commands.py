"""Tells what kind of work a recorded command does, from its words."""

import re

from interlock.codebase.tree import Tree
from interlock.model.snapshot import Overlay
from interlock.rules.shell.programs import files, listings
from interlock.runner.runners import runner_of
from interlock.shell.command import Command, Options
from interlock.shell.read_only import only_reads

_NO_PROJECT = Tree(Overlay(None, {}))
_TASK_RUNNER = r"(?:npm|pnpm|yarn|bun|deno|make|just|task|mise|composer|rake|hatch|pdm|poe|nx|turbo|mix|bazel)"
_TEST_TASK = re.compile(rf"{_TASK_RUNNER}(?: -\S+| run)* (?:test|spec)s?(?:[:_-]\S*)?(?: |$)|(?:tox|nox|ctest)(?: |$)")
# These leave the code as it was, but for its layout.
_KEEPS_CODE = re.compile(
    r"(?:\S+ ){0,2}(?:build|test|vet|doc|clean|fmt|format|lint|check|typecheck|clippy)\b"
    r"|(?:\S+ ){0,3}(?:install|mod)\b|(?:npm|pnpm|yarn|bun|uv|poetry|cargo|go) (?:ci|i|add|get|sync|lock|audit)(?: |$)"
    r"|(?:\S+ ){1,2}(?:list|show|status|outdated|ps|logs|-{0,2}version|--help)(?: |$)"
    r"|(?:gofmt|goimports|rustfmt|black|isort|ruff|mypy|pyright|tsc|prettier|eslint|rubocop|\S+-lint|shellcheck"
    r"|git|gh|cd|pushd|popd|export|set|unset|exit|echo|printf|sleep|mkdir|curl|kill|ps|lsof|jq|awk|xargs|read)(?: |$)"
)
_BRINGS_FILES = (
    *("checkout", "switch", "restore", "reset", "stash", "clean"),
    *("merge", "pull", "rebase", "cherry-pick", "revert", "am", "apply", "bisect"),
)


def runs_tests(command: Command) -> bool:
    words = [command.program, *command.arguments]
    return bool(_TEST_TASK.match(" ".join(words)) or runner_of(words, _NO_PROJECT))


def git_words(command: Command) -> list[str]:
    """Return a git command's subcommand and its arguments. For another program, nothing."""
    if command.program != "git":
        return []
    return Options(command.arguments, "-C -c --git-dir --work-tree", in_order=True).operands


def brings_files(command: Command) -> bool:
    """Return whether git puts other versions of the files in their place."""
    if (command.program, *command.arguments[:2]) == ("gh", "pr", "checkout"):
        return True
    name, *arguments = git_words(command) or [""]
    if name in ("checkout", "switch") and len(arguments) == 2 and arguments[0] in ("-b", "-c"):
        return False
    if name == "reset" or (name == "restore" and "--staged" in arguments):
        return not {"--hard", "--merge", "--keep", "--worktree"}.isdisjoint(arguments)
    return name in _BRINGS_FILES and not only_reads(["git", name, *arguments])


def is_opaque(command: Command) -> bool:
    """Return whether a command may change code in a way that no simulation shows, as a script or a generator may."""
    words = [command.program, *command.arguments]
    if only_reads(words):
        return False
    if command.program in files.PROGRAMS or command.program in listings.PROGRAMS:
        return not command.exact
    return not (_KEEPS_CODE.match(" ".join(words)) or runs_tests(command))
