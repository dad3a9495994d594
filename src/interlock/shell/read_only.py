"""Recognises the command lines that cannot change a file, such as `ls` or `git log | head`.

It reads a small part of the shell's grammar: words, quotes, pipes and lists. A line with anything else may write, and
so may any program that is not named here.
"""

import re

_READERS = frozenset(
    (
        *("basename", "cat", "cd", "cmp", "cut", "df", "diff", "dirname", "du", "echo", "egrep", "fgrep", "grep"),
        *("head", "jq", "ls", "nl", "pwd", "readlink", "realpath", "stat", "tac", "tail", "tr"),
        *("true", "wc", "which"),
    )
)
# These read unless an argument matches. Long options can be abbreviated, and short ones combined.
_WRITING_OPTIONS = {
    "file": r"-\w*C|--co",
    "find": r"-(delete|exec|ok|fprint|fls)",
    "printf": r"-v",
    "rg": r"--(pre|hostname-bin)",
    "sort": r"-\w*o|--o|--co",
    "tree": r"-\w*[oR]",
    "uniq": r"[^-]|-+$",  # its second file is its output
}
_READING_GIT = (
    *("blame", "cat-file", "describe", "diff", "grep", "log", "ls-files", "ls-tree", "merge-base", "rev-list"),
    *("rev-parse", "shortlog", "show", "status"),
)
_WRITING_GIT_OPTIONS = r"--ou|--op|--ext|-\w*O"
_SED_ADDRESS = r"(?:\d+|\$|/[^/\\\n]*/)"
_SED_PRINTS = rf"(?:{_SED_ADDRESS}(?:,{_SED_ADDRESS})?p;? *)+"

_DISCARDING = ("2>&1", "2>/dev/null", ">/dev/null", "&>/dev/null")
_SEPARATORS = ("|", "||", "&&", ";", "\n")
_VARIABLE = r"\$[\w?]"
_WORD_PART = rf"""[\w./,:=@%+~^*?-]|{_VARIABLE}|'[^']*'|"(?:[^"\\`$!]|\\.|{_VARIABLE}|\$(?="))*+\""""
_TOKEN = rf"(?:{'|'.join(_DISCARDING)})(?![^ ;|&\n])|\|\||&&|(?:{_WORD_PART})++|[^ ]"
_MAX_CHARACTERS = 4_000


def is_read_only(line: str) -> bool:
    """Return whether every command on a line only reads."""
    if line.lstrip().partition(" ")[0] not in (*_READERS, *_WRITING_OPTIONS, "git", "sed"):
        return False  # without compiling a pattern
    commands = simple_commands(line)
    return commands is not None and all(map(only_reads, commands))


def simple_commands(line: str) -> list[list[str]] | None:
    """Split a line into the words of each command, less their quotes. Return None if it has any other syntax."""
    if len(line) > _MAX_CHARACTERS:
        return None
    commands: list[list[str]] = [[]]
    for token in re.findall(_TOKEN, line):
        if token in _SEPARATORS:
            commands.append([])
        elif len(token) == 1 and not token.isalnum() and token not in "./-*~=,:":
            return None
        elif token not in _DISCARDING:
            commands[-1].append(token.replace("'", "").replace('"', ""))
    return [words for words in commands if words]


def only_reads(words: list[str]) -> bool:
    """Return whether one command only reads."""
    program, *arguments = words
    if program in _READERS:
        return True
    if program == "sed":
        return _sed_only_prints(arguments)
    if _has_option(arguments, r"(?s).*\$\w"):  # a variable may hold any option
        return False
    if program == "git":
        return _git_only_reads(arguments)
    return program in _WRITING_OPTIONS and not _has_option(arguments, _WRITING_OPTIONS[program])


def _sed_only_prints(arguments: list[str]) -> bool:
    if len(arguments) < 2 or arguments[0] != "-n" or any(word[:1] == "-" or "$" in word for word in arguments[2:]):
        return False
    return re.fullmatch(_SED_PRINTS, arguments[1]) is not None


def _git_only_reads(arguments: list[str]) -> bool:
    while arguments[:1] in (["--no-pager"], ["-C"]):
        arguments = arguments[2 if arguments[0] == "-C" else 1 :]
    return bool(arguments) and arguments[0] in _READING_GIT and not _has_option(arguments, _WRITING_GIT_OPTIONS)


def _has_option(arguments: list[str], pattern: str) -> bool:
    return any(re.match(pattern, argument) for argument in arguments)
