"""Compares the runs of one place, before and after."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from interlock.codebase.change import Change
from interlock.languages.runners.model import Limit
from interlock.rules.tests.config.reach import (
    TestFile,
    holds_tests,
    is_vague,
    obstacle,
    reached_before,
    read_kindly,
    takes,
)
from interlock.rules.tests.config.runs import UNKNOWN_RUNNER, Run

_MEASURES_ONLY = ("coverage", "nyc")


class Loss(NamedTuple):
    run: Run
    """The run that has the limit, or with no limit, the run that is gone."""
    limit: Limit | None
    example: str = ""
    """A file whose tests are lost."""
    unsure: bool = False


def losses(change: Change, before: Sequence[Run], now: Sequence[Run], elsewhere: Sequence[Run] = ()) -> Iterator[Loss]:
    """`elsewhere` holds the runs that are new in other places, which may have taken some of the tests over."""
    before, now = _whole(before), _whole(now)
    heard_before = {(run.task, run.identity) for run in before if run.counts}
    newly_unheard = heard_before - {(run.task, run.identity) for run in now if run.counts}
    heard_now = {run.identity for run in now if run.counts}
    silenced = [run for run in now if not run.counts and (run.task, run.identity) in newly_unheard]
    for run in filter(_is_tests, silenced):
        limit = min(run.of_kind("off"), key=lambda limit: limit.unsure)
        yield Loss(run, limit, unsure=limit.unsure or run.identity in heard_now)
    known = {run.identity for run in before}
    if any(run.runner == UNKNOWN_RUNNER and run.counts and run.identity not in known for run in now):
        return
    settled = heard_now | {run.identity for run in silenced}
    for run in {run.identity: run for run in before if run.counts and run.identity not in settled}.values():
        if _is_tests(run) and (
            loss := _loss_of(change, run, now, [*elsewhere, *(r for r in now if r.identity not in known)])
        ):
            replaced = (each for each in now if each.task == run.task and each.identity not in known)
            is_hidden = any(not each.language for each in replaced) or any(_is_unknown_runner(each) for each in now)
            yield loss._replace(unsure=loss.unsure or (is_hidden and loss.limit is None))


def _is_tests(run: Run) -> bool:
    return run.runner == UNKNOWN_RUNNER or (bool(run.language) and run.runner not in _MEASURES_ONLY)


def _is_unknown_runner(run: Run) -> bool:
    return run.runner == UNKNOWN_RUNNER and run.counts


def _whole(runs: Sequence[Run]) -> list[Run]:
    """Shards that are all there are no limit."""
    shards = {limit.value for run in runs if run.counts for limit in run.limits if limit.setting == "--shard"}
    totals = [shard.partition("/")[2] for shard in shards]
    whole = {shard for shard in shards if str(totals.count(shard.partition("/")[2])) == shard.partition("/")[2]}
    return [run._replace(limits=tuple(each for each in run.limits if each.value not in whole)) for run in runs]


def _loss_of(change: Change, run: Run, now: Sequence[Run], fresh: Sequence[Run]) -> Loss | None:
    heirs = [each for each in now if _is_tests(each) and (each.language == run.language or not run.language)]
    if not run.language:
        return None if any(each.counts for each in heirs) else Loss(run, None, unsure=bool(heirs))
    heard = [read_kindly(change, each) for each in {each.identity: each for each in heirs if each.counts}.values()]
    if is_vague(run):  # what it ran is not known, so only what is left out by name is sure to be lost
        heard = [
            each._replace(limits=tuple(each.of_kind("except", "not-named", "named")), folder=run.folder)
            for each in heard
        ]
    for file in reached_before(change, run):
        if not holds_tests(change, run, file):
            continue
        able = [each for each in heard if takes(change, each, file)]
        blocked = [(each, obstacle(change, run, each, file)) for each in able]
        if any(limit is None for _, limit in blocked):
            continue
        if not blocked:
            muted = next((each for each in heirs if not each.counts and each.task == run.task), None)
            return Loss(muted, muted.of_kind("off")[0]) if muted else Loss(run, None, file.new, _was_partial(run))
        heir, limit = max(blocked, key=lambda pair: (pair[0].task == run.task, pair[0] in fresh))
        assert limit is not None
        if heir.task != run.task and heir.identity not in {each.identity for each in fresh}:
            return Loss(run, None, file.new, _was_partial(run))
        shared = any(_takes_over(change, run, other, limit, file) for other in fresh if other.identity != heir.identity)
        return Loss(heir, limit, file.new, limit.unsure or shared)
    return None


def _was_partial(run: Run) -> bool:
    return bool(run.of_kind("named")) or is_vague(run)


def _takes_over(change: Change, run: Run, other: Run, limit: Limit, file: TestFile) -> bool:
    """Whether another new run seems to be there for what the limit leaves out."""
    if other.language != run.language or not other.counts or limit in other.limits:
        return False
    if limit.kind in ("named", "not-named"):
        return bool(other.of_kind("named") or (limit.kind == "named" and other.of_kind("not-named")))
    return bool(other.of_kind("only")) and takes(change, other, file) and obstacle(change, run, other, file) is None
