"""Finds each test's heir: by its name, by its body, and then by the same calls with the same inputs."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial

from interlock.rules.tests.matching import likeness
from interlock.rules.tests.matching.likeness import HALF, MOST, Case, IsGone, Rank, kept, left_over, names_kept


def find_heirs(olds: list[Case], news: list[Case], shadowed: set[str], is_gone: IsGone) -> dict[Case, Case]:
    """`shadowed` holds the text of the tests that no longer run. What now has such a one's name is not its heir."""

    def title(case: Case) -> str | None:
        return None if case.test.text in shadowed else case.test.names[-1]

    keys: list[Callable[[Case], Hashable]] = [
        lambda case: (case.path, case.test.names, case.test.text),
        lambda case: title(case) and (case.path, case.test.names),
        lambda case: (case.test.names[-1], _body(case)),
        _body,
    ]
    heirs: dict[Case, Case] = {}
    for key in keys:
        heirs |= likeness.pair_off(*left_over(olds, news, heirs), key)
    near = likeness.candidates(*left_over(olds, news, heirs), _features)
    return heirs | likeness.first_come(likeness.ranked(near, partial(_resemblance, title, is_gone)))


def _body(case: Case) -> Hashable:
    return tuple((site.meaning, site.check.history) for site in case.sites)


def _features(case: Case) -> Iterator[Hashable]:
    yield from (case.test.names[-1], *case.inputs.words, *case.written)


def _resemblance(title: Callable[[Case], str | None], is_gone: IsGone, old: Case, new: Case) -> Rank:
    """Nothing unless the new test makes the same calls with the same inputs, or is plainly the old one edited."""
    was, now = old.inputs, new.inputs
    values, names, words = kept(was.values, now.values), names_kept(was, now, is_gone), kept(was.words, now.words)
    assertions = len(old.written & new.written) / len(old.written)
    is_namesake = title(old) == title(new) and names >= HALF and words >= HALF
    is_same_call = values >= MOST and names >= (MOST if was.values else 1)
    is_edited = assertions >= HALF and len(old.sites) > 1 and words >= MOST
    return (is_namesake, values + names + assertions) if is_namesake or is_same_call or is_edited else ()
