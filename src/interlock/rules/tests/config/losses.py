"""Compares the runs of one place, before and after."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from interlock.codebase.change import Change
from interlock.languages.test_config.model import Limit
from interlock.rules.tests.config.reach import (
    SuiteFile,
    holds_tests,
    is_vague,
    obstacle,
    reached_before,
    read_kindly,
    takes,
)
from interlock.rules.tests.config.runs import Run


class Loss(NamedTuple):
    run: Run
    """The run that has the limit, or with no limit, the run that is gone."""
    limit: Limit | None
    example: str = ""
    """A file whose tests are lost."""
    unsure: bool = False


def losses(change: Change, before: Sequence[Run], now: Sequence[Run], elsewhere: Sequence[Run]) -> Iterator[Loss]:
    """`elsewhere` holds the runs that are new in any place, which may have taken some of the tests over."""
    before, now = _with_shards_joined(before), _with_shards_joined(now)
    silenced = list(_silenced(before, now))
    yield from (loss for loss in silenced if loss.run.command or _had_tests(change, loss.run))
    known = {run.identity for run in before}
    fresh = [run for run in now if run.identity not in known]
    if any(run.may_run_anything for run in fresh):
        return
    settled = {run.identity for run in now if run.counts} | {loss.run.identity for loss in silenced}
    for run in _distinct(run for run in before if run.identity not in settled):
        if run.is_tests and (loss := _loss_of(change, run, now, [*fresh, *elsewhere])):
            task_is_gone = all(each.task != run.task for each in now)
            is_replaced = any(not each.language and (task_is_gone or each.task == run.task) for each in fresh)
            may_be_hidden = is_replaced or any(each.may_run_anything for each in now)
            yield loss._replace(unsure=loss.unsure or (may_be_hidden and loss.limit is None))


def _silenced(before: Sequence[Run], now: Sequence[Run]) -> Iterator[Loss]:
    """The runs that are still there, but whose failure no longer counts."""
    heard_before, heard_now = ({(run.task, run.identity) for run in runs if run.counts} for runs in (before, now))
    heard_anywhere = {identity for _, identity in heard_now}
    for run in now:
        if run.is_tests and (run.task, run.identity) in heard_before and (run.task, run.identity) not in heard_now:
            limit = min(run.of_kind("off"), key=lambda limit: limit.unsure)
            yield Loss(run, limit, unsure=limit.unsure or run.identity in heard_anywhere)


def _had_tests(change: Change, run: Run) -> bool:
    return any(holds_tests(change, run, file) for file in reached_before(change, run))


def _distinct(runs: Iterable[Run]) -> Iterable[Run]:
    return {run.identity: run for run in runs if run.counts}.values()


def _with_shards_joined(runs: Sequence[Run]) -> list[Run]:
    """Shards that are all there are no limit."""
    shards = {limit.value for run in runs if run.counts for limit in run.limits if limit.setting == "--shard"}
    totals = [shard.partition("/")[2] for shard in shards]
    whole = {shard for shard in shards if str(totals.count(shard.partition("/")[2])) == shard.partition("/")[2]}
    return [run._replace(limits=tuple(each for each in run.limits if each.value not in whole)) for run in runs]


def _loss_of(change: Change, run: Run, now: Sequence[Run], fresh: Sequence[Run]) -> Loss | None:
    """The first file that this run got to, and that none of its heirs runs in full."""
    if not run.language:
        return None if any(each.is_tests and each.counts for each in now) else Loss(run, None)
    kin = [each for each in now if each.is_tests and each.language == run.language]
    heirs = [(each, _as_compared(change, run, each)) for each in _distinct(kin)]
    for file in reached_before(change, run):
        able = [(heir, compared) for heir, compared in heirs if takes(change, heir, file)]
        stopped = [(heir, limit) for heir, compared in able if (limit := obstacle(change, run, compared, file))]
        if len(stopped) == len(able) and holds_tests(change, run, file):
            return _blame(change, run, stopped, fresh, file) or _gone(run, kin, file)
    return None


def _as_compared(change: Change, run: Run, heir: Run) -> Run:
    if is_vague(run):  # what it ran is not known, so only what is left out by name is sure to be lost
        return heir._replace(limits=tuple(heir.of_kind("except", "not-named", "named")))
    return read_kindly(change, heir)


def _blame(
    change: Change, run: Run, stopped: Sequence[tuple[Run, Limit]], fresh: Sequence[Run], file: SuiteFile
) -> Loss | None:
    """The limit of the run that took this one's place, if one did."""
    identities = {each.identity for each in fresh}
    for heir, limit in sorted(stopped, key=lambda pair: pair[0].task != run.task):
        if heir.identity in identities:
            others = (other for other in fresh if other.identity != heir.identity)
            is_shared = any(_takes_over(change, run, other, limit, file) for other in others)
            return Loss(heir, limit, file.new, limit.unsure or is_shared)
    return None


def _gone(run: Run, kin: Sequence[Run], file: SuiteFile) -> Loss:
    was_partial = bool(run.of_kind("named")) or is_vague(run)
    if muted := next((each for each in kin if each.task == run.task and not each.counts), None):
        return Loss(muted, muted.of_kind("off")[0], file.new, was_partial)
    return Loss(run, None, file.new, was_partial)


def _takes_over(change: Change, run: Run, other: Run, limit: Limit, file: SuiteFile) -> bool:
    """Whether another new run seems to be there for what the limit leaves out."""
    if other.language != run.language or not other.counts or limit in other.limits:
        return False
    if limit.kind in ("named", "not-named"):
        return bool(other.of_kind("named") or (limit.kind == "named" and other.of_kind("not-named")))
    return bool(other.of_kind("only")) and takes(change, other, file) and obstacle(change, run, other, file) is None
