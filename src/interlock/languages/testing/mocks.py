"""Reads what a mock replaces, and finds the mock that answers for an assertion's subject."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from interlock.languages.source_file import SourceFile
from interlock.languages.testing.assertions import chain
from interlock.languages.testing.vocabulary import PARTIAL_MOCK, STAND_INS
from interlock.model.terms import NOTHING, Term, name
from interlock.model.tests import Suppressor


class Mock(NamedTuple):
    """A function or method that is replaced."""

    word: str
    owner: Term = NOTHING
    """The object, class or module that it is replaced on, where that is known."""


_MODULE_UNDER_TEST = Mock("*")


def read_mock(
    term: Term, callee: Term, file: SourceFile, imported_from: Callable[[str], list[str]], value: Callable[[Term], Term]
) -> Iterator[Mock]:
    """Yield what `patch("a.b")`, `spyOn(a, "b").mock…`, `when(a.b()).then…` or `mock("./a")` replaces."""
    if term.get("wraps"):
        return
    receiver = callee.parts[0] if callee.kind == "member" else NOTHING
    match (receiver if receiver.kind == "call" else term).arguments:
        case [first, *_] if first.kind == "text" and "/" in first.name:
            yield from _of_module(term, first.name, file, imported_from(first.name))
        case [first, *_] if first.kind == "text":
            *owners, word = first.name.split(".")
            yield Mock(word, name(owners[-1]) if owners else NOTHING)
        case [owner, second, *_] if second.kind == "text":
            yield Mock(second.name, value(owner.parts[0] if owner.name == "prototype" else owner))
        case [first, *_] if first.kind == "call" and receiver.kind == "call" and receiver.title == "when":
            method = first.parts[0]
            yield Mock(first.title, value(method.parts[0]) if method.kind == "member" else NOTHING)


def _of_module(term: Term, module: str, file: SourceFile, imported: list[str]) -> Iterator[Mock]:
    if re.search(PARTIAL_MOCK, term.source):
        keys = {each.parts[0].name for each in term.walk() if each.kind == "pair"}
        yield from (Mock(word) for word in imported if word in keys)
        return
    yield from map(Mock, imported)
    namesakes = {each.module for each in file.imports if _stem(each.module) == _stem(file.path)}
    if imported and module.startswith(".") and namesakes == {module} and _stem(module) != "index":
        yield _MODULE_UNDER_TEST


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def mock_answering(subject: Term, mocks: Mapping[Mock, Suppressor], path: str) -> list[Suppressor]:
    """Return the mock, if any, whose answer the subject is."""
    if whole := mocks.get(_MODULE_UNDER_TEST):
        return [whole]
    invocation = answering_call(subject)
    if invocation is NOTHING:
        return []
    callee = invocation.parts[0]
    owner = callee.parts[0] if callee.kind == "member" else NOTHING
    if owner.get(callee.name) and _is_stand_in(owner.with_parts(owner.parts[:1])):  # `double(total: 1).total`
        return [Suppressor("mock", owner.source, path, owner.line)]
    if _is_stand_in(callee):  # `Mock(return_value=1)()`
        return [Suppressor("mock", callee.source, path, callee.line)]
    return [suppressor for mock, suppressor in mocks.items() if _replaces(mock, callee)][-1:]


def answering_call(subject: Term) -> Term:
    """Return the call whose result a subject is read from, or nothing for a record of how a mock was called."""
    head = subject.head
    while head.kind == "member" and not head.name.startswith(("call_", "mock")):
        head = head.parts[0].head
    return head if head.kind == "call" else NOTHING


def _replaces(mock: Mock, callee: Term) -> bool:
    """Return whether a mock answers a call. One of `repo.find` does not answer `service.find()`."""
    if mock.word != callee.title or callee.kind != "member":
        return mock.word == callee.title
    owner = callee.parts[0]
    if mock.owner.title == "any_instance":  # of a class that the owner is made by or named for
        words = {each.name.lower().replace("_", "").removesuffix("s") for each in owner.walk()}
        return any(each.title.lower().removesuffix("s") in words for each in mock.owner.arguments)
    return owner == mock.owner or (bool(owner.title) and owner.title.lower() == mock.owner.title.lower())


def _is_stand_in(term: Term) -> bool:
    """Return whether a term makes a mock whose answer is a literal."""
    if term.kind != "call" or term.title not in STAND_INS or "wraps" in term.source:
        return False
    return not any(each.kind in ("callback", "name") for link in chain(term) for each in link.term.arguments)
