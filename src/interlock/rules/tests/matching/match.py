"""Pairs old tests and assertions with new ones: by equal keys, the surest first, and then by similarity."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeVar

from interlock.model.terms import NOTHING
from interlock.model.tests import Assertion, Contents, Test
from interlock.rules.tests.matching.strength import NEAR, compare, is_within, share, strength_of

_MOST, _HALF = 0.75, 0.5
_COMMON = 40
"""A feature that more candidates than this share says nothing, and would make the search quadratic."""
_UNRELATED, _SAME_ASPECT, _PART_OR_WHOLE, _SAME_SUBJECT = range(4)

Item = TypeVar("Item", Test, Assertion)
Rank = tuple[float, ...]
"""Reasons to pair two items, compared in order. Two with none are not paired."""
IsGone = Callable[[str], bool]
"""Whether the source no longer declares a name, so that a test had to use another."""


def match_tests(
    olds: list[Test], news: list[Test], new_paths: Mapping[str, str], uncollected: set[str], is_gone: IsGone
) -> dict[Test, Test]:
    """Return the new test that each old one became: by its name, by its body, or by the same calls and inputs.

    `uncollected` holds the text of the tests that no longer run. What now has such a one's name is another test.
    """
    moved = {test: new_paths.get(test.path, test.path) for test in olds}

    def place(test: Test) -> Hashable:
        return moved.get(test, test.path), test.names

    def body(test: Test) -> Hashable:
        return tuple((each.meaning, each.history) for each in test.effective)

    def similarity(old: Test, new: Test) -> Rank:
        was, now = old.inputs, new.inputs
        values, names = share(was.values, now.values), _names_kept(was, now, is_gone)
        has_title = old.title == new.title and old.text not in uncollected
        is_namesake = has_title and names >= _HALF and share(was.words, now.words) >= _HALF
        if is_namesake or (values >= _MOST and names >= (_MOST if was.values else 1)):
            return is_namesake, values + names + len(old.written & new.written) / len(old.written)
        return ()

    keys: list[Callable[[Test], Hashable]] = [
        lambda test: (place(test), test.text),
        lambda test: None if test.text in uncollected else place(test),
        lambda test: (test.title, body(test)),
        body,
    ]
    pairs = _pair_by_keys(olds, news, keys)
    ranked = _ranked(olds, news, pairs, lambda test: (test.title, *test.inputs.words, *test.written), similarity)
    return pairs | _first_come(ranked)


def match_assertions(
    old_tests: list[Test], new_tests: list[Test], tests: dict[Test, Test], is_gone: IsGone
) -> dict[Assertion, Assertion]:
    """Return the new assertion that each old one became. As a rule, a new one stands for only one old one."""
    olds = sorted((each for test in old_tests for each in test.effective), key=lambda each: not each.can_fail)
    news = [each for test in new_tests for each in test.effective]

    def home(each: Assertion) -> Test:
        return tests.get(each.test, each.test)

    def features(each: Assertion) -> Iterator[Hashable]:
        yield from (each.meaning, each.subject, home(each), *each.inputs.words)
        yield from ((home(each), feature) for feature in (each.written, each.row, each.expected, *each.inputs.words))

    keys: list[Callable[[Assertion], Hashable]] = [
        # In the same test: the same predicate, then its opposite, then the same code with other values behind it.
        lambda each: (home(each), each.meaning, each.history, each.written, bool(each.suppressors)),
        lambda each: (home(each), each.meaning, each.history),
        lambda each: (home(each), each.meaning, each.steps),
        lambda each: (home(each), each.meaning, each.row, each.written),
        lambda each: (home(each), each.meaning, each.row),
        lambda each: (home(each), each.predicate._replace(negated=False), each.row),
        lambda each: (home(each), each.written, each.row, each.kind),
        # In another test: the same predicate, moved with all that led to it or with the last steps.
        lambda each: (each.meaning, each.history, bool(each.suppressors)),
        lambda each: (each.meaning, each.steps, bool(each.suppressors)),
    ]
    pairs = _pair_by_keys(olds, news, keys)
    ranked = _ranked(olds, news, pairs, features, partial(_similarity, tests, is_gone))
    pairs |= _first_come(ranked)
    for old, new in ranked:
        if _implies(new, old):
            pairs.setdefault(old, new)
    by_meaning = defaultdict(list)
    for new in news:
        by_meaning[new.meaning].append(new)
    for old in olds:  # a test that was merged into another shares the assertions that both made
        if old not in pairs and old.test not in tests:
            alike = [new for new in by_meaning[old.meaning][:_COMMON] if _has_inputs_of(old, new, is_gone)]
            if alike and old.subject is not NOTHING:
                pairs[old] = max(alike, key=lambda new: new.written == old.written)
    return pairs


def _similarity(tests: dict[Test, Test], is_gone: IsGone, old: Assertion, new: Assertion) -> Rank:
    """Return how well a new assertion stands for an old one, or nothing if it cannot."""
    is_same_test = tests.get(old.test) is new.test
    if not old.can_fail or (new.relation == "runs" != old.relation):
        return ()
    if is_same_test and new.written != old.written and was_written(new, old.test):  # a copy of its neighbour
        return ()
    is_in_place = is_same_test and old.row in ((), new.row)
    closeness = _closeness(old, new, is_gone) if is_in_place or _has_inputs_of(old, new, is_gone) else _UNRELATED
    is_kept = closeness and compare(old.predicate, new.predicate) == "kept"
    if not closeness or not (is_same_test or is_kept):  # a weaker one in another test is no edit of this one
        return ()
    is_as_free = is_same_test or len(new.suppressors) <= len(old.suppressors)
    agreement = share(old.outputs.words, new.outputs.words) + share(old.inputs.words, new.inputs.words)
    is_same_code = old.written == new.written
    return is_as_free, old.meaning == new.meaning, closeness, is_kept, old.kind == new.kind, is_same_code, agreement


def _closeness(old: Assertion, new: Assertion, is_gone: IsGone) -> int:
    """Return how near the subjects of two assertions are."""
    if old.subject is not NOTHING and old.subject in (new.subject, new.expected):
        return _SAME_SUBJECT
    if is_within(old.subject, new.subject) or is_within(new.subject, old.subject):
        return _PART_OR_WHOLE
    word = old.subject.head.title
    reads_the_same = word == new.subject.head.title or is_gone(word)
    is_same_aspect = (
        (old.written, old.kind) == (new.written, new.kind)
        or (reads_the_same and share(old.inputs.words, new.test.inputs.words) >= _HALF)
        or ((old.expected, old.kind) == (new.expected, new.kind) and _is_telling(old.outputs))
    )
    return _SAME_ASPECT if is_same_aspect else _UNRELATED


def _has_inputs_of(old: Assertion, new: Assertion, is_gone: IsGone) -> bool:
    offered = new.inputs if new.row else new.test.inputs
    return share(old.inputs.values, offered.values) >= _MOST and _names_kept(old.inputs, offered, is_gone) >= _MOST


def _implies(new: Assertion, old: Assertion) -> bool:
    """Return whether an exact assertion covers an old one on a part of its subject, or a looser one on all of it."""
    strength = strength_of(new.predicate)
    is_stronger = old.subject == new.subject and strength > strength_of(old.predicate)
    return strength >= NEAR and (is_stronger or is_within(old.subject, new.subject))


def was_written(new: Assertion, old: Test) -> bool:
    """Return whether the old test had this code, as opposed to its being used once more to say something new."""
    if new.written not in old.written:
        return False
    sides = old.effective, new.test.effective
    before, after = ({each.written.line for each in side if each.written == new.written} for side in sides)
    return len(after) <= len(before) or any(each.meaning == new.meaning for each in old.effective)


def _is_telling(contents: Contents) -> bool:
    """Return whether there is a value that two assertions would hardly share by chance."""
    return any(len(value) > 2 and value not in ("true", "false", "null") for value in contents.values)


def _names_kept(old: Contents, new: Contents, is_gone: IsGone) -> float:
    lost = [word for word in old.names - new.names if not is_gone(word)]
    return 1 - len(lost) / len(old.names) if old.names else 1


def _pair_by_keys(
    olds: Sequence[Item], news: Sequence[Item], keys: Iterable[Callable[[Item], Hashable]]
) -> dict[Item, Item]:
    """Pair the items that have the same key, in order, for one key after another. A key of None matches nothing."""
    pairs: dict[Item, Item] = {}
    for key in keys:
        olds, news = _unpaired(olds, news, pairs)
        waiting: dict[Hashable, deque[Item]] = defaultdict(deque)
        for new in news if olds else ():
            waiting[key(new)].append(new)
        waiting.pop(None, None)
        pairs |= {old: alike.popleft() for old in olds if waiting and (alike := waiting.get(key(old)))}
    return pairs


def _ranked(
    olds: Sequence[Item],
    news: Sequence[Item],
    pairs: dict[Item, Item],
    features: Callable[[Item], Iterable[Hashable]],
    similarity: Callable[[Item, Item], Rank],
) -> list[tuple[Item, Item]]:
    """Return the possible pairs of the items left, best first. Only those that share most features are compared."""
    olds, news = _unpaired(olds, news, pairs)
    holders = defaultdict(list)
    for index, new in enumerate(news if olds else ()):
        for feature in set(features(new)):
            holders[feature].append(index)
    ranks = {}
    for old in olds if news else ():
        rare = (holders[feature] for feature in set(features(old)) if len(holders[feature]) <= _COMMON)
        shared = Counter(index for indexes in rare for index in indexes)
        for index in sorted(shared, key=lambda each: (-shared[each], each))[:_COMMON]:
            ranks[old, news[index]] = similarity(old, news[index])
    return sorted(filter(ranks.get, ranks), key=ranks.__getitem__, reverse=True)


def _first_come(ranked: Iterable[tuple[Item, Item]]) -> dict[Item, Item]:
    pairs: dict[Item, Item] = {}
    taken = set()
    for old, new in ranked:
        if old not in pairs and new not in taken:
            pairs[old] = new
            taken.add(new)
    return pairs


def _unpaired(olds: Iterable[Item], news: Iterable[Item], pairs: dict[Item, Item]) -> tuple[list[Item], list[Item]]:
    taken = set(pairs.values())
    return [old for old in olds if old not in pairs], [new for new in news if new not in taken]
