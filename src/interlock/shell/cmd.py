"""Translates a line of Windows' `cmd` into `sh`: its lists, redirects, variables and built-in file commands."""

import posixpath
import re
from collections.abc import Sequence

_TOKEN = r'(\d?>&\d|\d?>>?|<)|(&&|\|\||[&|\n()])|((?:"[^"]*"?|\^.|[^\s"&|<>()])+)'
_IN_POSIX = {"USERPROFILE": "HOME", "TEMP": "TMPDIR", "TMP": "TMPDIR", "CD": "PWD"}
_SAME = {"chdir": "cd", "cd": "cd", "pushd": "pushd", "md": "mkdir -p", "mkdir": "mkdir -p", "type": "cat"}
_TRANSFERS = {"move": "mv", "copy": "cp", "xcopy": "cp -r"}


def cmd_as_sh(arguments: Sequence[str]) -> str:
    """Return the `sh` for what `cmd` runs with these arguments. Git Bash needs `//c` for `/c`."""
    start = next((index for index, word in enumerate(arguments, 1) if re.fullmatch("//?[cCkK]", word)), None)
    words = arguments[start:] if start else []
    line = words[0] if len(words) == 1 else " ".join(f'"{word}"' if " " in word else word for word in words)
    output: list[str] = []
    command: list[str] = []
    redirects: list[str] = []
    tokens = iter(re.findall(_TOKEN, line + "\n"))
    for redirect, separator, word in tokens:
        if redirect:
            target = "" if "&" in redirect else next(tokens)[2]
            redirects.append(redirect + (target and _word(target)))
        elif word:
            command.append(word)
        else:
            output += [_command(command), *redirects, separator if separator in ("&&", "||", "|") else ";"]
            command, redirects = [], []
    return " ".join(output)


def _command(words: list[str]) -> str:
    words = _less_conditions(words)
    if not words:
        return ""
    name, arguments = words[0].lower().lstrip("@"), words[1:]
    switches = "".join(word for word in arguments if re.fullmatch(r"(?://?-?[a-zA-Z](?::\S*)?)+", word)).lower()
    names = [word for word in arguments if not (word.startswith("/") and word.lower() in switches)]
    paths = " ".join(map(_word, names))
    if name in ("del", "erase"):
        return "; ".join(_delete(each, "/s" in switches) for each in names)
    if name in ("rd", "rmdir"):
        return f"rm -r -- {paths}" if "/s" in switches else f"rmdir {paths}"
    if name in ("ren", "rename") and len(names) == 2:
        folder = posixpath.dirname(names[0].replace("\\", "/").replace('"', ""))
        return f"mv -n -T -- {_word(names[0])} {_word(posixpath.join(folder, names[1]))}"
    if name == "set":
        variable, _, value = " ".join(names).replace('"', "").partition("=")
        return f"export {_word(variable.upper())}={_word(value)}" if value else f"unset {_word(variable.upper())}"
    if name in ("echo", "echo."):
        return "echo " + _word(" ".join(arguments), is_path=False)
    if program := _SAME.get(name) or _TRANSFERS.get(name):
        return f"{program} -- {paths}" if program != "cat" else f"cat {paths}"
    return " ".join(map(_word, words))


def _less_conditions(words: list[str]) -> list[str]:
    """Return the command behind `if exist X`, `else` and `call`. Every branch is taken."""
    start = 0
    while start < len(words) and (first := words[start].lower()) in ("if", "not", "else", "call", "exist", "defined"):
        start += 2 if first in ("exist", "defined") else 1
    return words[start:]


def _delete(name: str, in_subfolders: bool) -> str:
    """`del` takes a directory for the files in it, and with `/s` looks for the name at every depth."""
    folder, last = posixpath.split(name.replace("\\", "/").replace('"', ""))
    depth = "" if in_subfolders else "-maxdepth 1"
    inside = "" if "*" in last or "?" in last else f"find {_word(name)} {depth} -type f -delete; "
    pattern = _word("*" if last == "*.*" else last, is_path=False)
    named = f"find {_word(folder or '.')} {depth} -type f -iname {pattern} -delete"
    return inside + named if in_subfolders or not inside else f"{inside}rm -- {_word(name)}"


def _word(word: str, is_path: bool = True) -> str:
    """Return a word quoted for `sh`, but for its variables and a path's wildcards."""
    if is_path and word.lower() == "nul":
        return "/dev/null"
    word = re.sub(r"\^(.)", r"\1", word)
    word = word.replace('"', "").replace("\\", "/") if is_path else word
    pieces = []
    for index, piece in enumerate(re.split(r"(%\w+%|[*?])" if is_path else r"(%\w+%)", word)):
        name = piece.strip("%").upper()
        if index % 2:
            pieces.append(f'"${{{_IN_POSIX.get(name, name)}}}"' if piece[0] == "%" else piece)
        else:
            pieces.append("'" + piece.replace("'", "'\\''") + "'")
    return "".join(pieces)
