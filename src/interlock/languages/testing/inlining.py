"""Finds what a name or a call in test code stands for, and says whether it may be inlined."""

from typing import Protocol

from interlock.languages.testing.context import CodeContext, Variables
from interlock.languages.testing.outline import Dialect, Scope
from interlock.model import terms
from interlock.model.terms import Term, name

_MAX_DEPTH = 10
_BUDGET = 5_000
"""Helpers inlined and rows unrolled in one test. Past this, a helper stays a call and a loop is read once."""

Definition = tuple[Scope, Term]


class Library(Protocol):
    """The helpers, constants and imports that test code can see."""

    def definition(self, scope: Scope, word: str) -> Definition | None: ...

    def member(self, scope: Scope, owner: str, word: str) -> Definition | None:
        """Return a definition in the class or module of test code that `owner` stands for."""

    def functions(self, scope: Scope, word: str, receiver: Term | None) -> list[Definition]:
        """Return the functions of test code that a call may go to."""

    def original(self, scope: Scope, word: str) -> str:
        """Return a name as it was before it was imported, or nothing if it stands for a whole module."""

    def imported_from(self, scope: Scope, module: str) -> list[str]: ...

    def is_assertion(self, word: str) -> bool:
        """Return whether the policy lists the call as an assertion."""


class HelperFinder:
    """Looks names up for one test, and holds what is left of its budget."""

    def __init__(self, library: Library, dialect: Dialect) -> None:
        self._library = library
        self._dialect = dialect
        self.budget = _BUDGET

    def expand(self, term: Term, at: CodeContext) -> Term:
        """Return a name as what it is defined as or imported as."""
        if term.kind != "name":
            return term
        found = self._library.definition(at.scope, term.name)
        return found[1] if found else name(self._library.original(at.scope, term.name) or term.name)

    def unaliased(self, term: Term, at: CodeContext) -> Term:
        """Return a call with its function under the name that it had before it was imported."""
        if term.kind != "call" or term.parts[0].kind != "name":
            return term
        original = self._library.original(at.scope, term.title)
        return term if original in ("", term.title) else term.with_parts([name(original), *term.parts[1:]])

    def is_of_receiver(self, term: Term, at: CodeContext) -> bool:
        """Return whether a bare name is a member of the object that the code runs on, since nothing else gives it."""
        if terms.RECEIVER.name not in at.variables or term.kind != "name" or term.name in at.variables:
            return False
        found = self._library.definition(at.scope, term.name)
        is_in_sight = found is not None and (found[0].file is at.scope.file or found[0].parent is None)
        is_imported = any(each.alias == term.name for each in at.scope.file.imports)
        return term.name[:1].islower() and not is_in_sight and not is_imported

    def home(self, defined_in: Scope, at: CodeContext) -> Scope:
        """Return the scope in which the names that a definition uses are looked up."""
        return at.scope if self._dialect.names_are_methods and defined_in in at.scope.lineage else defined_in

    def may_inline(self, definition: Term, at: CodeContext) -> bool:
        is_recursive = any(definition is each for each in at.inlined)
        return not is_recursive and len(at.inlined) < _MAX_DEPTH and self.budget > 0

    def called_by(self, term: Term, at: CodeContext) -> tuple[Scope, Term, Variables] | None:
        """Return the function of test code that a call goes to, with its scope and the variables that it sees."""
        callee = term.parts[0]
        if callee.kind == "function" or (callee.kind == "name" and callee.name in at.variables):
            local = at.variables.get(callee.name, callee)
            return (at.scope, local, at.variables) if local.kind == "function" and self.may_inline(local, at) else None
        receiver = callee.parts[0] if callee.kind == "member" else None
        receiver = at.variables.get(receiver.name, receiver) if receiver and receiver.kind == "name" else receiver
        found = self._library.functions(at.scope, callee.title, receiver)
        if receiver and not found:
            found = [each for each in self._library.functions(at.scope, callee.title, None) if is_extension(each[1])]
        overloads = [each for each in reversed(found) if self.may_inline(each[1], at)]
        if not overloads:
            return None
        count = len(term.parts) - 1
        home, helper = max(overloads, key=lambda each: len(terms.patterns_of(each[1])) - is_extension(each[1]) == count)
        return home, helper, at.variables if home.parent else {}


def is_extension(function: Term) -> bool:
    return terms.patterns_of(function)[:1] == [terms.RECEIVER]
