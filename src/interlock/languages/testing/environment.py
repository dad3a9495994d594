"""What names mean at one point of a test: its variables, and the helpers and constants around it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from interlock.languages.testing.outline import Scope, dialect_of
from interlock.languages.testing.values import item
from interlock.languages.testing.vocabulary import HELPER_PREFIXES
from interlock.model.terms import Term, name, number, patterns_of

_DEEPEST_CALL = 10
_MOST_ROUNDS = 5_000
"""Calls entered and rows unrolled in one test. Past this, helpers stay names and loops run once."""


class Library(Protocol):
    """The names that test code can see, in its own file and in others."""

    def lookup(self, scope: Scope, word: str) -> list[tuple[Scope, Term]]:
        """Each definition of a helper or a constant, with the scope that it stands in."""

    def namespace(self, scope: Scope, word: str) -> Scope | None:
        """The class or module of test code that a name stands for."""

    def original(self, scope: Scope, word: str) -> str:
        """What a name was called before it was imported. Nothing if it stands for a whole module."""

    def imported_from(self, scope: Scope, module: str) -> list[str]: ...

    def is_assertion(self, word: str) -> bool:
        """Whether the policy says so."""


class Frame:
    """One function while it runs."""

    def __init__(self, scope: Scope, variables: dict[str, Term] | None = None) -> None:
        self.scope = scope
        self.variables = dict(variables or {})
        self.results: list[Term] = []


class Environment:
    def __init__(self, scope: Scope, library: Library) -> None:
        self.library = library
        self.dialect = dialect_of(scope.file)
        self.frame = Frame(scope)
        self.fixtures: dict[str, Term] = {}
        self._entered: list[Term] = []
        self._rounds = 0

    @property
    def path(self) -> str:
        return self.frame.scope.file.path

    @property
    def is_in_test_itself(self) -> bool:
        return not self._entered

    def can_afford(self, rounds: int) -> bool:
        is_affordable = self._rounds + rounds <= _MOST_ROUNDS
        self._rounds += rounds * is_affordable
        return is_affordable

    def may_enter(self, definition: Term) -> bool:
        is_open = any(definition is each for each in self._entered)
        return not is_open and len(self._entered) < _DEEPEST_CALL and self._rounds < _MOST_ROUNDS

    @contextmanager
    def entering(self, definition: Term, frame: Frame) -> Iterator[None]:
        outer, self.frame = self.frame, frame
        self._entered.append(definition)
        self._rounds += 1
        yield
        self._entered.pop()
        self.frame = outer

    def closure(self) -> Frame:
        """A frame that sees the variables of this one."""
        return Frame(self.frame.scope, self.frame.variables)

    def bind(self, pattern: Term, value: Term) -> None:
        if pattern.kind == "name":
            self.frame.variables[pattern.name] = value
        elif pattern.kind == "map":
            for key, part in (entry.parts for entry in pattern.parts if entry.kind == "pair"):
                self.bind(part, item(value, key))
        elif pattern.kind == "list":
            for index, part in enumerate(pattern.parts):
                self.bind(part, item(value, number(index)))
        for part in pattern.arguments:  # `Some(x)`
            self.bind(part, value)

    @contextmanager
    def perhaps(self) -> Iterator[None]:
        """Code that may or may not run. A variable that it sets has either value afterwards."""
        before = dict(self.frame.variables)
        yield
        for word, value in before.items():
            now = self.frame.variables[word]
            if now is not value and now.kind not in ("raised", "ever", "function"):
                self.frame.variables[word] = Term("other", "either", [value, now])

    def definition(self, word: str) -> tuple[Scope, Term] | None:
        return next(reversed(self.library.lookup(self.frame.scope, word)), None)

    def expand(self, term: Term) -> Term:
        """A name as what it is defined as, or imported as."""
        if term.kind != "name" or term.name in self.frame.variables:
            return term
        found = self.definition(term.name)
        return found[1] if found else name(self.library.original(self.frame.scope, term.name) or term.name)

    def unaliased(self, term: Term) -> Term:
        """A call, with its function under the name that it had before it was imported."""
        if term.kind != "call" or term.parts[0].kind != "name":
            return term
        original = self.library.original(self.frame.scope, term.title)
        return term if original in ("", term.title) else term.with_parts([name(original), *term.parts[1:]])

    def helper(self, invocation: Term) -> tuple[Frame, Term] | None:
        """The function of test code that a call goes to, and the frame to run it in."""
        callee = invocation.parts[0]
        if callee.kind == "function" or (callee.kind == "name" and callee.name in self.frame.variables):
            local = self.frame.variables.get(callee.name, callee)
            return (self.closure(), local) if local.kind == "function" and self.may_enter(local) else None
        scope = self._home_of(callee)
        found = self.library.lookup(scope, callee.title) if scope else []
        overloads = [(home, each) for home, each in found if each.kind == "function" and self.may_enter(each)]
        if not overloads:
            return None
        wanted = len(invocation.parts) - 1
        home, helper = max(reversed(overloads), key=lambda overload: len(patterns_of(overload[1])) == wanted)
        return Frame(home, self.frame.variables if home.parent else None), helper

    def _home_of(self, callee: Term) -> Scope | None:
        """Where the type of an object is not known, its method is looked for only if it is named as a helper."""
        if callee.kind != "member":
            return self.frame.scope
        owner = callee.parts[0]
        value = self.frame.variables.get(owner.name, owner) if owner.kind == "name" else owner
        is_named = value.kind == "name" or (value.kind == "call" and value.title[:1].isupper())
        namespace = self.library.namespace(self.frame.scope, value.title) if is_named else None
        if namespace and value.kind == "call":  # an object of test code: a helper if it asserts, and else a fake
            methods = self.library.lookup(namespace, callee.name)
            return (
                namespace if any(mark in each.source for _, each in methods for mark in ("assert", "expect(")) else None
            )
        is_helper = self.dialect.shares_folder and callee.name.lower().startswith(HELPER_PREFIXES)
        return namespace or (self.frame.scope if is_helper else None)
