"""Recognises the command lines that cannot change a file, such as `ls` or `git log | head`.

It reads a small part of the shell's grammar: words, quotes, pipes and lists. A line with anything else may write, and
so may any program that is not named here.
"""

import re

from interlock.shell.command import Dialect

_READERS = frozenset(
    (
        *("basename", "cat", "cd", "cmp", "cut", "df", "diff", "dirname", "du", "echo", "egrep", "fgrep", "grep"),
        *("head", "jq", "ls", "nl", "pwd", "readlink", "realpath", "stat", "tac", "tail", "tr"),
        *("column", "comm", "od", "paste", "sha256sum", "shasum", "true", "uname", "wc", "which", "whoami"),
    )
)
# These read unless an argument matches. Long options can be abbreviated, and short ones combined.
_WRITING_OPTIONS = {
    "awk": r"(?s)-(?!F)|.*(system|[|@]|>(?!=)|\\\n)",
    "file": r"-\w*C|--co",
    "find": r"-(delete|exec|ok|fprint|fls)",
    "printf": r"(?s)-v|.*%n",  # both set a variable, which may be `PATH`
    "rg": r"--(pre|hostname-bin)",
    "sort": r"-\w*o|--o|--co",
    "tree": r"-\w*[oR]",
    "uniq": r"[^-]|-+$",  # its second file is its output
}
_READING_GIT = (
    *("blame", "cat-file", "describe", "diff", "grep", "log", "ls-files", "ls-tree", "merge-base", "rev-list"),
    *("check-ignore", "diff-tree", "for-each-ref", "rev-parse", "shortlog", "show", "show-ref", "status"),
)
# These read only if their arguments, taken together, match.
_LISTING_GIT = {
    "branch": r"((-[arv]+|--all|--list|--remotes|--show-current) ?)*",
    "config": r"--get [\w.]+|--list",
    "remote": r"(-v)?",
    "stash": r"list",
    "tag": r"(-l|--list)?",
    "worktree": r"list",
}
_WRITING_GIT_OPTIONS = r"--ou|--op|--ext|-\w*O"
_SED_ADDRESS = r"(?:\d+|\$|/[^/\\\n]*/)"
_SED_PRINTS = rf"(?:{_SED_ADDRESS}(?:,{_SED_ADDRESS})?p;? *)+"

# To `sh`, `&>` ends a command and starts another, so no word may follow it.
_DISCARDING = r"(?:2>&1|2?> ?/dev/null)(?![^ ;|&\n])|&> ?/dev/null(?= *(?:[;|\n]|&&|\Z))"
_SEPARATORS = ("|", "||", "&&", ";", "\n")
_VARIABLE = r"\$[\w?]"
_WORD_PART = rf"""[\w./,:=@%+~^*?-]|\\[()]|{_VARIABLE}|'[^']*'|"(?:[^"\\`$!]|\\.|{_VARIABLE}|\$(?="))*+\""""
_TOKEN = rf"{_DISCARDING}|((?:{_WORD_PART})++)|(\|\||&&|[^ ])"
_QUOTED = r"""'([^']*)'|"((?:[^"\\]|\\.)*)\""""
_UNKNOWN = "$unknown"
"""Stands for a word that the shell may turn into anything, and so into an option."""
_MAX_CHARACTERS = 4_000

_READING_CMDLETS = (
    r"get-(childitem|command|content|date|filehash|item|location)|(resolve|split|join|test)-path|set-location"
    r"|(select|sort|measure|compare|group)-object|select-string|format-(list|table)|out-(string|null|host)"
    r"|write-(host|output)|convert(from|to)-json|dir|gci|gc|gi|gl|sl|sls|type|select|measure|fl|ft"
)
_POWERSHELL_WORD = r"""(?:[\w./\\,:=+~*?-]|'[^'\u2018-\u201b]*'|"[^"`$\u201c-\u201e]*")++"""
_POWERSHELL_TOKEN = rf"(?:2>&1|[2*]?> ?\$null)(?![^ ;|&\n])|({_POWERSHELL_WORD})|(\|\||&&|[^ ])"


def is_read_only(line: str, dialect: Dialect = "sh") -> bool:
    """Return whether every command on a line only reads."""
    if dialect == "sh" and line.lstrip().partition(" ")[0] not in (*_READERS, *_WRITING_OPTIONS, "git", "sed"):
        return False  # without compiling a pattern
    commands = simple_commands(line, dialect)
    return commands is not None and all(map(only_reads, commands))


def simple_commands(line: str, dialect: Dialect = "sh") -> list[list[str]] | None:
    """Split a line into the words of each command, less their quotes. Return None if it has any other syntax."""
    if len(line) > _MAX_CHARACTERS:
        return None
    commands: list[list[str]] = [[]]
    for word, sign in re.findall(_TOKEN if dialect == "sh" else _POWERSHELL_TOKEN, line):
        if dialect == "powershell" and not commands[-1] and re.fullmatch(_READING_CMDLETS, word.lower()):
            commands[-1].append("cat")  # which reads too, whatever its arguments
        elif word:
            commands[-1].append(_value_of(word))
        elif sign in _SEPARATORS:
            commands.append([])
        elif sign:
            return None
    return [words for words in commands if words]


def _value_of(word: str) -> str:
    """Return a word less its quotes. A variable is unknown, and so is a glob that can match a file named `-i`."""
    pieces = re.split(_QUOTED, word)
    bare, double_quoted = "".join(pieces[::3]), "".join(filter(None, pieces[2::3]))
    value = "".join(filter(None, pieces))
    is_open_glob = ("*" in bare or "?" in bare) and value[0] in "-*?"
    return _UNKNOWN if is_open_glob or "$" in bare or re.search(_VARIABLE, double_quoted) else value


def only_reads(words: list[str]) -> bool:
    """Return whether one command only reads."""
    program, *arguments = words
    if program in _READERS:
        return True
    if _UNKNOWN in arguments:
        return False
    if program == "xargs":  # which may add any option
        return next((word for word in arguments if word not in ("-0", "-r")), "") in _READERS
    if program == "sed":
        return _sed_only_prints(arguments)
    if program == "git":
        return _git_only_reads(arguments)
    return program in _WRITING_OPTIONS and not _has_option(arguments, _WRITING_OPTIONS[program])


def _sed_only_prints(arguments: list[str]) -> bool:
    if len(arguments) < 2 or arguments[0] != "-n" or any(word[:1] == "-" for word in arguments[2:]):
        return False
    return re.fullmatch(_SED_PRINTS, arguments[1]) is not None


def _git_only_reads(arguments: list[str]) -> bool:
    while arguments[:1] in (["--no-pager"], ["-C"]):
        arguments = arguments[2 if arguments[0] == "-C" else 1 :]
    command, *rest = arguments or [""]
    if command in _LISTING_GIT:
        return re.fullmatch(_LISTING_GIT[command], " ".join(rest)) is not None
    return command in _READING_GIT and not _has_option(rest, _WRITING_GIT_OPTIONS)


def _has_option(arguments: list[str], pattern: str) -> bool:
    return any(re.match(pattern, argument) for argument in arguments)
