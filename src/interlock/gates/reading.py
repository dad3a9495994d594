"""Commands that stay possible while a gate is broken, so that nobody is trapped."""

from interlock.model.errors import InterlockError
from interlock.policy.settings import POLICY_FILE
from interlock.shell.recorder import CommandRecorder

_READERS = frozenset(
    "cat cd cut df diff du echo file grep head ls nl printf pwd rg stat tail test tr true wc which".split()  # noqa: SIM905
)
_SUBCOMMANDS = {
    "git": ("status", "diff", "log", "show", "grep", "ls-files", "blame", "rev-parse", "fsck"),
    "interlock": ("check", "doctor", "rules", "log", "contract", "symbol", "callers", "test", "--version", "--help"),
}
_WRITING_FLAGS = ("-delete", "-exec", "-ok", "-fprint", "-fls", "-i", "--in-place")


def only_reads_or_repairs(line: str) -> bool:
    try:
        recorded = CommandRecorder(line)
    except InterlockError:
        return False
    writes_nothing = all(path.startswith("/dev/") for path in recorded.written)
    return writes_nothing and all(_is_safe([str(word) for word in command.words]) for command in recorded.commands)


def _is_safe(words: list[str]) -> bool:
    program, *arguments = words
    if program in ("sed", "find"):
        return not any(argument.startswith(_WRITING_FLAGS) for argument in arguments)
    if program == "git" and arguments[:1] in (["restore"], ["checkout"]):
        return [word for word in arguments[1:] if word not in ("--", "HEAD")] == [POLICY_FILE]
    return program in _READERS or (bool(arguments) and arguments[0] in _SUBCOMMANDS.get(program, ()))
