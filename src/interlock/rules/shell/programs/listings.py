"""Programs whose output may name the files that another command acts on, and `find`, which acts on them itself."""

import posixpath
import re
from fnmatch import fnmatchcase
from itertools import takewhile

from interlock.codebase.checkout import is_within
from interlock.rules.shell.programs import Program, lines
from interlock.rules.shell.programs.files import edit_with_option
from interlock.rules.shell.repo import SimulatedRepo
from interlock.shell.command import Command, Options
from interlock.shell.lexer import MAX_DEPTH, check_limit
from interlock.shell.recorder import printed
from interlock.shell.wrappers import fill_in

_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_PRINTS = ("-print", "-print0")
_NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")
_LEADING = r"-[HLPEXdsxf]{1,4}"  # GNU's and BSD's options, which come before the directories
_VALUED = (*_NAME_TESTS, "-regex", "-type", "-maxdepth", "-mindepth")
_ALWAYS_TRUE = ("-a", "-and", "-depth", "-xdev", "-true", "-maxdepth", "-mindepth")

Term = tuple[str, ...]
"""A test or an action with its arguments, or an operator."""


def is_consumed(command: Command) -> bool:
    """Return whether the output goes anywhere but the terminal, and so is worth working out."""
    return command.joiner == "|" or "$()" in command.within or any(">" in kind for kind, _ in command.redirects)


def _cat(command: Command, repo: SimulatedRepo) -> str | None:
    """Return the input, or the text of one file, which may be a list of names, a script or `/dev/null`."""
    if len(command.arguments) == 1 and not command.arguments[0].startswith("-"):
        return repo.disk.text(repo.disk.locate(command.folder, command.arguments[0], follow=True))
    return printed(command)


def _head(command: Command, repo: SimulatedRepo) -> str | None:
    form = re.fullmatch(r"(?:-n ?|-)([0-9]{1,9})", " ".join(command.arguments))
    return lines(command.stdin.splitlines()[: int(form[1])]) if form and command.stdin else None


def _awk(command: Command, repo: SimulatedRepo) -> str | None:
    """Return the output only for `{print $2}`, the usual way to cut a name out of a listing."""
    edit_with_option(command, repo)
    form = re.fullmatch(r"\{ ?print \$([1-9]) ?\}", " ".join(command.arguments))
    if not form or command.stdin is None:
        return None
    return lines(["".join(line.split()[int(form[1]) - 1 :][:1]) for line in command.stdin.splitlines()])


def _ls(command: Command, repo: SimulatedRepo) -> str | None:
    options = Options(command.arguments)
    names = options.operands or ["."]
    if any(option not in ("-1", "-d", "-A") for option, _ in options.given):
        return None
    path = repo.disk.locate(command.folder, names[0])
    if len(names) > 1 or options.has("-d") or not repo.disk.is_folder(path):
        return lines(names)
    return lines([name for name in repo.disk.names(path) if options.has("-A") or not name.startswith(".")])


def _grep(command: Command, repo: SimulatedRepo) -> str | None:
    """Return the output only for a pattern of plain text and anchors: another dialect of regex would be a guess."""
    options = Options(command.arguments)
    form = re.fullmatch(r"(\^?)((?:[\w /,:=@?-]|\\?\.)+)(\$?)", "".join(options.operands[:1]))
    simple = all(option in ("-l", "-r", "-R", "-v", "-Z", "-0") for option, _ in options.given)
    if not form or not simple or not is_consumed(command):
        return None
    pattern, names = re.compile(form[0].replace("?", "[?]"), re.MULTILINE), options.operands[1:]
    if not options.has("-l"):
        text = None if names else command.stdin
        return text and lines([line for line in text.splitlines() if bool(pattern.search(line)) != options.has("-v")])
    paths = [path for name in names or ["."] for path in repo.disk.files(repo.disk.locate(command.folder, name))]
    return lines([path for path in paths if pattern.search(repo.disk.text(path) or "")])


def _sort(command: Command, repo: SimulatedRepo) -> str | None:
    for name in Options(command.arguments, "-o --output").values("-o", "--output"):
        repo.edit(repo.disk.locate(command.folder, name, follow=True))
    text = command.stdin if command.arguments in ((), ("-u",)) else None
    return text and lines(sorted(set(text.splitlines()) if command.arguments else text.splitlines()))


def _cut(command: Command, repo: SimulatedRepo) -> str | None:
    form = re.fullmatch(r"-c ?([1-9])-", " ".join(command.arguments))
    return lines([line[int(form[1]) - 1 :] for line in command.stdin.splitlines()]) if form and command.stdin else None


def _decode(command: Command, repo: SimulatedRepo) -> str | None:
    import binascii

    text = "".join((command.stdin or "?").split())
    if not Options(command.arguments).has("-d", "-D", "--decode") or not re.fullmatch(r"[A-Za-z0-9+/]*={0,2}", text):
        return None
    return None if len(text) % 4 else binascii.a2b_base64(text).decode(errors="replace")


def _which(command: Command, repo: SimulatedRepo) -> str:
    """Return a path for each program. Only its name matters, not its directory."""
    return lines([f"/usr/bin/{name}" for name in Options(command.arguments).operands])


def _realpath(command: Command, repo: SimulatedRepo) -> str:
    return lines([posixpath.join(command.folder, name) for name in Options(command.arguments).operands])


def _find(command: Command, repo: SimulatedRepo) -> str | None:
    leading = list(takewhile(lambda word: re.fullmatch(_LEADING, word), command.arguments))
    words = list(command.arguments[len(leading) :])
    starts = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words))
    terms = _terms(words[len(starts) :])
    is_extended = "E" in "".join(leading)
    if terms is None or not all(_is_simple_regex(term[1], is_extended) for term in terms if term[0] == "-regex"):
        return None
    acts = any(term[0] in ("-delete", *_RUNS) for term in terms)
    if not acts and not is_consumed(command):
        return None
    if not acts and not any(term[0] in _PRINTS for term in terms):
        terms = [("(",), *terms, (")",), ("-print",)]
    output = []
    for start in starts or ["."]:
        search = _FindExpression(terms, command, repo)
        search.walk(start)
        output += search.act(start)
    return None if acts else lines(output)


def _is_simple_regex(pattern: str, is_extended: bool) -> bool:
    """Return whether `find`'s regex means the same in Python, and repeats too little to take long."""
    atom = r"(?:[\w/-]|\\\.|\.\*?)"
    group = rf"|\((?:{atom}|\|)*\)" if is_extended else ""
    return pattern.count("*") <= 3 and re.fullmatch(rf"\^?(?:{atom}{group}){{0,200}}\$?", pattern) is not None


def _terms(words: list[str]) -> list[Term] | None:
    """Parse `find`'s expression. Return None if it has a test whose answer is not known, such as a file's age."""
    terms: list[Term] = []
    remaining = iter(words)
    for word in remaining:
        if word in _RUNS:
            terms.append((word, *takewhile(lambda word: word not in (";", "+"), remaining)))
        elif word in _VALUED:
            terms.append((word, next(remaining, "")))
        elif word in ("(", ")", "!", "-not", "-o", "-or", "-prune", "-delete", "-empty", *_PRINTS, *_ALWAYS_TRUE):
            terms.append((word,))
        else:
            return None
    check_limit(terms.count(("(",)) + terms.count(("!",)) + terms.count(("-not",)), 4 * MAX_DEPTH, "levels of nesting")
    return terms


class _FindExpression:
    """Works out which files `find` selects, and what it does to them."""

    def __init__(self, terms: list[Term], command: Command, repo: SimulatedRepo) -> None:
        self._terms, self._command, self._repo = terms, command, repo
        self._selected: dict[Term, list[str]] = {}
        self._files: set[str] = set()
        self._pruned: set[str] = set()
        self._name = self._path = ""
        self._waiting: list[Term] = []

    def walk(self, start: str) -> None:
        top = self._locate(start)
        self._files = set(self._repo.disk.files(top))
        limits = {term[0]: int(term[1]) for term in self._terms if "depth" in term[0] and term[-1].isdecimal()}
        for path in self._entries(top):
            below = path[len(top.rstrip("/")) :].rstrip("/")
            self._path = path
            self._name = start.rstrip("/") + below if below else start
            if posixpath.dirname(path) in self._pruned:
                self._pruned.add(path)
            elif limits.get("-mindepth", 0) <= below.count("/") <= limits.get("-maxdepth", 999):
                self._waiting = self._terms[::-1]
                self._any(live=True)

    def act(self, start: str) -> list[str]:
        """Simulate the actions, and return the names that are printed."""
        for term, names in self._selected.items():
            if term[0] in _RUNS and term[1:]:
                for words in fill_in(list(term[1:]), "{}", names):
                    self._repo.shell.run_command(self._command._replace(words=words, redirects=(), joiner=";"))
        deleted = set(map(self._locate, self._selected.get(("-delete",), ())))
        whole = self._locate(start) in deleted and self._files <= deleted  # only an empty folder can be deleted
        for path in [self._locate(start)] if whole else sorted(deleted & self._files):
            if whole or not self._repo.disk.is_folder(path):
                self._repo.remove(path)
        return [name for action in _PRINTS for name in self._selected.get((action,), ())]

    def _locate(self, name: str) -> str:
        return self._repo.disk.locate(self._command.folder, name)

    def _entries(self, top: str) -> list[str]:
        hooks = f"{self._repo.checkout.repository.common_dir}/hooks"
        self._files.update(self._repo.disk.files(hooks) if is_within(hooks, top) else ())
        entries = {top}
        for path in self._files:
            while path not in entries:
                entries.add(path)
                path = posixpath.dirname(path)
        return sorted(entries)

    # Each of these reads its part of the expression, and has effects only while `live`.

    def _any(self, live: bool) -> bool:
        result = self._all(live)
        while self._waiting and self._waiting.pop() != (")",):
            result |= self._all(live and not result)
        return result

    def _all(self, live: bool) -> bool:
        result = True
        while self._waiting and self._waiting[-1][0] not in ("-o", "-or", ")"):
            result &= self._one(live and result)
        return result

    def _one(self, live: bool) -> bool:
        term = self._waiting.pop()
        if term[0] in ("!", "-not"):
            return bool(self._waiting) and not self._one(live)
        if term[0] == "(":
            return self._any(live)
        return live and self._holds(term)

    def _holds(self, term: Term) -> bool:
        test, disk = term[0], self._repo.disk
        if test in _NAME_TESTS:
            name = posixpath.basename(self._name) if test in ("-name", "-iname") else self._name
            return fnmatchcase(name.lower(), term[1].lower()) if test[1] == "i" else fnmatchcase(name, term[1])
        if test == "-regex":
            return re.fullmatch(term[1], self._name) is not None
        if test == "-type":
            return ("d" if disk.is_folder(self._path) else "f") in term[1]
        if test == "-empty":
            return disk.text(self._path) == ""
        if test == "-prune":
            self._pruned.add(self._path)
        self._selected.setdefault(term, []).append(self._name)
        return test not in _RUNS or "".join(term[1:2]) not in ("grep", "test", "[")  # these are tests in disguise


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(("awk", "gawk"), _awk),
    **dict.fromkeys(("grep", "rg"), _grep),
    **dict.fromkeys(("which", "command"), _which),
    "base64": _decode,
    "cat": _cat,
    "cut": _cut,
    "find": _find,
    "head": _head,
    "ls": _ls,
    "realpath": _realpath,
    "sort": _sort,
}
