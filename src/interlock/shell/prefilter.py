"""Tells quickly that a command line changes no file by name and no gate, so that no rule need be imported."""

from functools import lru_cache

from interlock.shell.command import Command, program_name
from interlock.shell.read_only import only_reads

_CHANGE_FILES = (
    *("rm", "unlink", "shred", "rimraf", "trash", "trash-put", "mv", "cp", "install", "rsync", "ln", "truncate"),
    *("tee", "sponge", "dd", "chmod", "touch", "ed", "ex", "vi", "vim", "nvim", "sd", "patch", "curl", "wget"),
    *("gzip", "bzip2", "xz"),
)
_EDIT_WITH_OPTION = ("sed", "gsed", "awk", "gawk", "yq", "tomlq")
_WRITE_WITH_OPTION = ("find", "sort", "tree", "uniq")
INTERPRETERS = ("python", "pypy", "py", "node", "bun", "deno", "perl", "ruby", "php")
HOOK_TOOLS = ("interlock", "husky", "lefthook", "pre-commit", "pre_commit", "prek", "overcommit", "simple-git-hooks")
AGENTS = ("claude", "codex", "opencode")
_ALWAYS = (*_CHANGE_FILES, *HOOK_TOOLS, *AGENTS, "alias", "base64")
_WATCHED = (*_ALWAYS, *_EDIT_WITH_OPTION, *_WRITE_WITH_OPTION, *INTERPRETERS, "git", "xargs", "env", "export")
_OTHER_SHELLS = ("pwsh", "powershell", "cmd")
_REMOVING = ("uninstall", "remove", "rm", "un", "purge")


@lru_cache(maxsize=1)
def is_harmless(line: str) -> bool:
    """Return whether a line is sure to change no file by name and no gate."""
    if _is_plain(line):
        return True
    from interlock.shell.recorder import CommandRecorder

    recorder = CommandRecorder(line)
    writes = any(not path.startswith("/dev/") for path in recorder.written)
    exports = any(command.program == "export" for command in recorder.commands[-1:])
    return not writes and not exports and not any(map(_may_change_something, recorder.commands))


def _is_plain(line: str) -> bool:
    """Return whether a line is only bare words that name no watched program. This saves importing the parser."""
    text = line.replace("2>&1", " ")
    for operator in "|&;=":
        text = text.replace(operator, " ")
    bare = len(text) < 1000 and all(character.isalnum() or character in " -_./:," for character in text)
    return bare and not any(program_name(word) in (*_WATCHED, *_OTHER_SHELLS) for word in text.split())


def _may_change_something(command: Command) -> bool:
    program, arguments = command.program, command.arguments
    if program == "git":
        return not only_reads([program, *arguments]) and "".join(arguments[:1]) not in ("add", "fetch")
    if program in _WRITE_WITH_OPTION:
        return not only_reads([program, *arguments])
    if program in _EDIT_WITH_OPTION:
        return any(word.startswith("-") and "i" in word.lower() for word in arguments)
    if program in INTERPRETERS:
        return command.stdin is not None or any(word.startswith("-") or word == "eval" for word in arguments[:1])
    if program in _ALWAYS:
        return True
    # A program named by `$(which git)` is only known with a look at the machine.
    return command.words[0].startswith(("$(", "`")) or names_hook_tool_to_remove(command)


def names_hook_tool_to_remove(command: Command) -> bool:
    """Return whether a command is like `pip uninstall interlock`, whatever the package manager."""
    return any(word in _REMOVING for word in command.arguments) and any(word in HOOK_TOOLS for word in command.words)
