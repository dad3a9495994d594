"""Finds what each offending function was before the change, through renames, moves and reformatting."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from interlock.codebase.change import Change
from interlock.languages.definitions import Definition
from interlock.languages.source_file import SourceFile

_LEAST_SIMILARITY = 0.6  # the share of a function's phrases that its old version must have had
_COMMON_PHRASE = 20  # a phrase in more functions than this says nothing of where one came from


class Offender(NamedTuple):
    path: str
    """The path that its file has now."""
    function: Definition


_MATCH_KEYS: tuple[Callable[[Offender], Hashable], ...] = (
    lambda offender: (offender.path, offender.function.qualified_name, offender.function.text),
    lambda offender: (offender.path, offender.function.qualified_name, offender.function.signature),
    lambda offender: offender.function.name and (offender.path, offender.function.qualified_name),
    lambda offender: (offender.function.name, offender.function.body),
    lambda offender: offender.function.body,
    lambda offender: offender.function.name and offender.function.qualified_name,
)


def with_old_versions(
    change: Change, offending: Callable[[SourceFile], Iterable[Definition]]
) -> Iterator[tuple[Offender, Definition | None]]:
    """Yield each function that offends now, with the one that it was if that offended too. Each is used once."""
    files = [file.narrowed() for file in change.files]
    now = [Offender(new.path, each) for _, new in files if new and new.language for each in offending(new)]
    if not now:
        return
    code = [(file.path, file.old) for file in files if file.old and file.old.language]
    before = [Offender(path, each) for path, old in code for each in offending(old)]
    old_versions: dict[Offender, Offender] = {}
    unpaired = now
    for key_of in _MATCH_KEYS:
        old_versions |= _equal(unpaired, before, key_of) if unpaired and before else {}
        taken = set(old_versions.values())
        unpaired = [offender for offender in unpaired if offender not in old_versions]
        before = [offender for offender in before if offender not in taken]
    old_versions |= _similar(unpaired, before) if unpaired and before else {}
    for offender in now:
        yield offender, old_versions[offender].function if offender in old_versions else None


def _equal(
    now: list[Offender], before: list[Offender], key_of: Callable[[Offender], Hashable]
) -> dict[Offender, Offender]:
    waiting: dict[Hashable, deque[Offender]] = defaultdict(deque)
    for offender in before:
        waiting[key_of(offender)].append(offender)
    return {each: waiting[mark].popleft() for each in now if (mark := key_of(each)) and waiting[mark]}


def _similar(now: list[Offender], before: list[Offender]) -> dict[Offender, Offender]:
    phrases_of = {offender: _phrases(offender) for offender in before}
    holders = defaultdict(list)
    for offender, phrases in phrases_of.items():
        for phrase in phrases:
            holders[phrase].append(offender)
    pairs = {}
    for offender in now:
        phrases = _phrases(offender)
        shared = Counter(old for phrase in phrases if len(holders[phrase]) <= _COMMON_PHRASE for old in holders[phrase])
        for old, _ in shared.most_common(_COMMON_PHRASE):
            if len(phrases & phrases_of[old]) > _LEAST_SIMILARITY * len(phrases):
                pairs[offender], phrases_of[old] = old, set()
                break
    return pairs


def _phrases(offender: Offender) -> set[tuple[str, str]]:
    return set(pairwise(offender.function.body))
