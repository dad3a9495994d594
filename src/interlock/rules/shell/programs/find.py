"""`find`: which files its expression selects, and what it then does to them."""

import posixpath
from fnmatch import fnmatchcase
from itertools import takewhile

from interlock.codebase.checkout import is_within
from interlock.rules.shell.programs import lines
from interlock.rules.shell.programs.readers import is_consumed
from interlock.rules.shell.stage import Stage
from interlock.shell.command import Command
from interlock.shell.limits import MAX_DEPTH, hold
from interlock.shell.wrappers import fill_in

_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_PRINTS = ("-print", "-print0")
_NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")
_VALUED = (*_NAME_TESTS, "-type", "-maxdepth", "-mindepth")
_ALWAYS_TRUE = ("-a", "-and", "-depth", "-xdev", "-true", "-maxdepth", "-mindepth")

Term = tuple[str, ...]
"""A test or an action with its arguments, or an operator."""


def find(command: Command, stage: Stage) -> str | None:
    words = [word for word in command.arguments if word not in ("-H", "-L", "-P")]
    starts = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words))
    terms = _terms(words[len(starts) :])
    if terms is None:
        return None
    acts = any(term[0] in ("-delete", *_RUNS) for term in terms)
    if not acts and not is_consumed(command):
        return None
    if not acts and not any(term[0] in _PRINTS for term in terms):
        terms = [("(",), *terms, (")",), ("-print",)]
    output = []
    for start in starts or ["."]:
        search = _Search(terms, command, stage)
        search.walk(start)
        output += search.act(start)
    return None if acts else lines(output)


def _terms(words: list[str]) -> list[Term] | None:
    """None if there is a test whose answer is not known here, such as a file's age."""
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
    hold(terms.count(("(",)) + terms.count(("!",)) + terms.count(("-not",)), 4 * MAX_DEPTH, "levels of nesting")
    return terms


class _Search:
    def __init__(self, terms: list[Term], command: Command, stage: Stage) -> None:
        self._terms, self._command, self._stage = terms, command, stage
        self._selected: dict[Term, list[str]] = {}
        self._files: set[str] = set()
        self._pruned: set[str] = set()
        self._name = self._path = ""
        self._waiting: list[Term] = []

    def walk(self, start: str) -> None:
        top = self._locate(start)
        self._files = set(self._stage.disk.files(top))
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
        """Rehearse the actions, and give the names that are printed."""
        for term, names in self._selected.items():
            if term[0] in _RUNS and term[1:]:
                for words in fill_in(list(term[1:]), "{}", names):
                    self._stage.shell.run_command(self._command._replace(words=words, redirects=(), joiner=";"))
        deleted = set(map(self._locate, self._selected.get(("-delete",), ())))
        whole = self._locate(start) in deleted and self._files <= deleted  # only an empty folder can be deleted
        for path in [self._locate(start)] if whole else sorted(deleted & self._files):
            if whole or not self._stage.disk.is_folder(path):
                self._stage.remove(path)
        return [name for action in _PRINTS for name in self._selected.get((action,), ())]

    def _locate(self, name: str) -> str:
        return self._stage.disk.locate(self._command.folder, name)

    def _entries(self, top: str) -> list[str]:
        hooks = f"{self._stage.checkout.repository.common_dir}/hooks"
        self._files.update(self._stage.disk.files(hooks) if is_within(hooks, top) else ())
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
        test, disk = term[0], self._stage.disk
        if test in _NAME_TESTS:
            name = posixpath.basename(self._name) if test in ("-name", "-iname") else self._name
            return fnmatchcase(name.lower(), term[1].lower()) if test[1] == "i" else fnmatchcase(name, term[1])
        if test == "-type":
            return ("d" if disk.is_folder(self._path) else "f") in term[1]
        if test == "-empty":
            return disk.text(self._path) == ""
        if test == "-prune":
            self._pruned.add(self._path)
        self._selected.setdefault(term, []).append(self._name)
        return test not in _RUNS or "".join(term[1:2]) not in ("grep", "test", "[")  # these are tests in disguise
