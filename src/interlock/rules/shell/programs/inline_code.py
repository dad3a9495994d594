"""Finds the calls that change a file named by a literal, in code given straight to Python, Node, Perl, Ruby or PHP.

Strings and comments are taken out first, so that text which only mentions such a call is not one.
"""

import re

from interlock.rules.shell.programs import Program
from interlock.rules.shell.programs.files import edit_all
from interlock.rules.shell.repo import SimulatedRepo
from interlock.shell.command import Command, Options
from interlock.shell.lexer import unescape
from interlock.shell.prefilter import INTERPRETERS

_STRING_OR_COMMENT = (
    r"""(?s)(?:\b[rbfRBF]{1,2})?(?:(\"{3}|'{3})(.*?)(?:\1|\Z)|(["'`])((?:\\.|(?!\3)[^\\])*)\3?)"""
    r"|(?<!\S)(?:#|//)[^\n]*"
)
_LITERAL = r"\0(\d+)\0"
_PATH_CALL = r"\b(?:(?:pathlib\.)?Path|(?:os\.)?path\.(?:join|resolve|expanduser)|str)\(([\0\d, ]+)\)"
_PATH_FIRST = rf"(?:(?:[A-Z]+|my \$\w+) *, *)?{_LITERAL} *(,|$)"  # Perl has a handle before it
_IMPORT = rf"\b(?:require|__import__)\({_LITERAL}\)"
_REMOVES = ("remove", "unlink", "rmtree", "rm", "rm_rf", "rm_r", "rm_f", "rimraf", "delete")
_WRITES = ("write", "write_text", "write_bytes", "writeFile", "writeTextFile", "file_put_contents", "truncate")
_RUNS = ("system", "popen", "run", "call", "check_call", "check_output", "Popen", "exec", "execFile", "spawn")
_PROCESS_MODULES = ("", "os", "subprocess", "sp", "cp", "child_process")
_FILE_MODULES = ("", "os", "shutil", "fs", "promises", "File", "FileUtils", "Deno", "Bun")


def _interpret(command: Command, repo: SimulatedRepo) -> None:
    python = command.program in ("python", "pypy", "py")
    flags = "-c" if python else "-e -E -r --eval" if command.program == "php" else "-e -E --eval --print"
    flags += " -p" * (command.program in ("node", "bun"))
    options = Options(command.arguments, f"{flags} -W -X -M -I", "-i", in_order=True)
    code = "\n".join(options.values(*flags.split()))
    if options.has("-i") and command.program in ("perl", "ruby"):
        edit_all(options.operands, code, command, repo)
    elif options.operands[:1] == ["eval"]:
        code = "".join(options.operands[1:2])
    elif not code:
        code = _script(options.operands, command, repo)
    _InlineCode(code, command, repo).simulate()


def _script(operands: list[str], command: Command, repo: SimulatedRepo) -> str:
    """Return the code from the input, or from a file that the line itself wrote."""
    if operands[:1] in ([], ["-"]):
        return command.stdin or ""
    file = repo.disk.changed.get(repo.disk.locate(command.folder, operands[0]))
    return (file.data or b"").decode(errors="replace") if file else ""


class _InlineCode:
    def __init__(self, code: str, command: Command, repo: SimulatedRepo) -> None:
        self._command, self._repo = command, repo
        self._strings: list[str] = []
        self._code = re.sub(_STRING_OR_COMMENT, self._take_out, code.replace("\0", ""))
        self._variables: dict[str, str] = {}

    def simulate(self) -> None:
        for statement in re.split(r";|(?<![(\[,])\n", self._code):
            statement = re.sub(r"(?<![\w.])\$?[A-Za-z_]\w*\b(?! *=[^=]|\()", self._variable, statement[:2000])
            statement = re.sub(_IMPORT, self._module, self._with_paths_joined(statement))
            for call in re.finditer(r"(?:(\w+|\0\d+\0|\))\.)?\b(\w+)(?=[( ]\s*([^()]*))", statement):
                self._call(call[1] or "", call[2].removesuffix("Sync"), call[3])
            if assigned := re.fullmatch(r"\s*(?:(?:const|let|var|my) +)?(\$?\w+) *= *(.*?)\s*", statement):
                self._variables[assigned[1]] = assigned[2] if re.fullmatch(_LITERAL, assigned[2]) else assigned[1]

    def _take_out(self, match: re.Match[str]) -> str:
        return self._literal(unescape(match[2] or match[4] or "")) if match[1] or match[3] else ""

    def _literal(self, text: str) -> str:
        self._strings.append(text)
        return f"\0{len(self._strings) - 1}\0"

    def _texts(self, code: str) -> list[str]:
        return [self._strings[int(number)] for number in re.findall(_LITERAL, code)]

    def _variable(self, match: re.Match[str]) -> str:
        return self._variables.get(match[0], match[0])

    def _module(self, match: re.Match[str]) -> str:
        return "".join(self._texts(match[0])).removeprefix("node:")

    def _with_paths_joined(self, statement: str) -> str:
        for pattern in (_PATH_CALL, _PATH_CALL, rf"{_LITERAL}(?: */ *{_LITERAL})+"):
            statement = re.sub(pattern, lambda match: self._literal("/".join(self._texts(match[0]))), statement)
        return statement

    def _call(self, owner: str, name: str, arguments: str) -> None:
        if name in _RUNS and owner in _PROCESS_MODULES:
            self._run(arguments)
        elif owner.startswith("\0") and name != "replace":  # a method of a path; a string has `replace` too
            self._act(name, self._texts(owner) + self._texts(arguments))
        elif owner in _FILE_MODULES and re.match(_PATH_FIRST, arguments):
            self._act(name, self._texts(arguments))

    def _run(self, arguments: str) -> None:
        words, command = self._texts(arguments.partition("]")[0]), self._command
        if "cwd" in arguments or not words:
            return
        if "[" in arguments:
            self._repo.shell.run_command(command._replace(words=tuple(words), redirects=(), stdin=None))
        else:
            self._repo.shell.run_line(words[0], command.folder, command.variables)

    def _act(self, name: str, texts: list[str]) -> None:
        repo = self._repo
        if name == "open" and texts[0].startswith(">"):  # Perl puts the mode first
            texts = [texts[0].lstrip("> ") or "".join(texts[1:2]), "a"]
        path, second = self._locate(texts[0]), "".join(texts[1:2])
        if name in _REMOVES and texts[0]:
            repo.remove(path)
        elif name in ("rename", "replace", "move", "mv") and second:
            repo.move(path, self._locate(second))
        elif name in ("copy", "copy2", "copyfile", "copyFile", "cp") and second:
            repo.copy(path, self._locate(second))
        elif name in _WRITES or (name == "open" and re.fullmatch(r"w[bt+]*", second)):
            repo.write(path, "" if self._only_empties(name, texts) else None)
        elif name in ("appendFile", "chmod") or (name == "open" and re.fullmatch(r"(a|r[bt]?\+)[bt+]*", second)):
            repo.edit(path)

    def _only_empties(self, name: str, texts: list[str]) -> bool:
        if name != "open":
            return name == "truncate" or (texts[1:] == [""] and self._code.count("\0") <= 6)
        written = re.findall(r"\b(?:write\w*|dump|print)\(([^()]*)", self._code)
        return all(re.fullmatch(_LITERAL, text) and self._texts(text) == [""] for text in written)

    def _locate(self, name: str) -> str:
        name = self._repo.checkout.home + name[1:] if name == "~" or name.startswith("~/") else name
        return self._repo.disk.locate(self._command.folder, name, follow=True)


PROGRAMS: dict[str, Program] = dict.fromkeys(INTERPRETERS, _interpret)
