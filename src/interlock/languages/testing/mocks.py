"""What a call to a mocking library replaces, and whether a check's subject is that replacement."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from interlock.languages.testing.assertions import chain
from interlock.languages.testing.environment import Environment
from interlock.languages.testing.vocabulary import STAND_INS
from interlock.model.terms import NOTHING, Term, name

EVERYTHING = "*"
"""The word of a mock that replaces the whole module under test."""
_KEEPS_THE_REST = r"importActual|requireActual|importOriginal|\bspy: true"


class Target(NamedTuple):
    word: str
    owner: Term = NOTHING
    """The object, class or module that it is replaced on, where that is known."""


def targets_of(term: Term, callee: Term, names: Environment, evaluate: Callable[[Term], Term]) -> Iterator[Target]:
    """Read `patch("a.b")`, `setattr(a, "b", …)`, `spyOn(a, "b").mock…`, `when(a.b()).then…` or `mock("./a")`."""
    receiver = callee.parts[0] if callee.kind == "member" else NOTHING
    if is_stubbed_after(callee):
        yield Target(callee.name, evaluate(receiver.arguments[0]))
        return
    match (receiver if receiver.kind == "call" else term).arguments:
        case [first, *_] if first.kind == "text" and "/" in first.name:
            yield from _of_module(term, first.name, names)
        case [first, *_] if first.kind == "text":
            *owners, word = first.name.split(".")
            yield Target(word, name(owners[-1]) if owners else NOTHING)
        case [owner, second, *_] if second.kind == "text":
            yield Target(second.name, evaluate(owner.parts[0] if owner.name == "prototype" else owner))
        case [first, *_] if first.kind == "call" and receiver.kind == "call" and receiver.title == "when":
            method = first.parts[0]
            yield Target(first.title, evaluate(method.parts[0]) if method.kind == "member" else NOTHING)


def is_stubbed_after(callee: Term) -> bool:
    """Mockito's `doReturn(5).when(cart).total()`."""
    links = chain(callee) if callee.kind == "member" and callee.parts[0].title == "when" else []
    return [link.name for link in links[-3:-1]] == ["doReturn", "when"] and bool(links[-2].term.arguments)


def _of_module(term: Term, module: str, names: Environment) -> Iterator[Target]:
    scope = names.frame.scope
    imported = names.library.imported_from(scope, module)
    if re.search(_KEEPS_THE_REST, term.source):
        keys = {each.parts[0].name for each in term.walk() if each.kind == "pair"}
        yield from (Target(word) for word in imported if word in keys)
        return
    yield from map(Target, imported)
    namesakes = {each.module for each in scope.file.imports if _stem(each.module) == _stem(scope.file.path)}
    if imported and module.startswith(".") and namesakes == {module} and _stem(module) != "index":
        yield Target(EVERYTHING)


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def answering_call(subject: Term) -> Term:
    """The call whose result a subject is read from. Nothing for a record of how a mock was called."""
    head = subject.head
    while head.kind == "member" and not head.name.startswith(("call_", "mock")):
        head = head.parts[0].head
    return head if head.kind == "call" else NOTHING


def replaces(target: Target, invocation: Term) -> bool:
    """A mock of `repo.find` does not answer `service.find()`."""
    callee = invocation.parts[0]
    if target.word != invocation.title:
        return False
    if callee.kind != "member":
        return True
    owner = callee.parts[0]
    return owner == target.owner or (bool(owner.title) and owner.title.lower() == target.owner.title.lower())


def is_made_by_the_test(invocation: Term) -> bool:
    """Whether what is called is a stand-in itself, as in `Mock(return_value=1)()`."""
    callee = invocation.parts[0]
    return callee.kind == "call" and callee.title in STAND_INS and "wraps" not in callee.source and _is_canned(callee)


def _is_canned(stand_in: Term) -> bool:
    return not any(each.kind in ("callback", "name") for link in chain(stand_in) for each in link.term.arguments)
