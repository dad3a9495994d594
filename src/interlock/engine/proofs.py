"""Adds to a report's tests what running them shows: whether each passes, and fails without the change to the source."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from interlock.codebase.change import Change
from interlock.codebase.source_change import changes_source
from interlock.model.changed_tests import ChangedTest, TestProof
from interlock.model.errors import InterlockError
from interlock.model.secrets import mask
from interlock.model.text import shorten
from interlock.model.verdict import Verdict
from interlock.policy.settings import Policy, Table
from interlock.runner.cross.runs import CrossRuns, Results, WrittenTest
from interlock.runner.cross.sides import NEW_SOURCE, Sides
from interlock.runner.results import Result
from interlock.runner.suite import NotRunError, Suite, Suites
from interlock.session.context import GateContext
from interlock.session.store import StateStore

Place = tuple[str, int]
_NEEDS_RUN = "that needs --run"
_DETAIL_CHARACTERS = 200


def with_proofs(verdict: Verdict, change: Change, policy: Policy, checks: list[Table], context: GateContext) -> Verdict:
    """Return the verdict with a proof on each test that the new side has. No finding changes.

    Unless `context.run` is set, only the cached runs of these very files are used, and nothing is started.
    """
    wanted = {(test.new.path, test.new.line) for test in verdict.tests if test.new}
    checks = [check for check in checks if policy.level(f"check/{check['name']}") != "off"]
    store = StateStore.of(context.repository, "runs")
    proofs: dict[Place, TestProof] = {}
    why_not = "no [[check]] runs it" if context.run or not checks else _NEEDS_RUN
    if wanted and checks and (context.run or store.names()):
        sides = Sides(change)
        with Suites(context.repository, checks, context.sandbox, store, None if context.run else 0) as suites:
            for suite in (suite for suite in suites if suite.runs_tests(change.new.snapshot)):
                try:
                    proofs |= dict(_proofs(suite, sides, wanted - proofs.keys(), partial(_why, context)))
                except InterlockError as error:
                    why_not = _why(context, error)

    def proved(test: ChangedTest) -> ChangedTest:
        if test.new is None:
            return test
        proof = proofs.get((test.new.path, test.new.line), TestProof("not run", why_not))
        return test._replace(proof=proof._replace(detail=shorten(mask(proof.detail), _DETAIL_CHARACTERS)))

    return verdict._replace(tests=tuple(map(proved, verdict.tests)))


def _why(context: GateContext, error: InterlockError) -> str:
    return _NEEDS_RUN if isinstance(error, NotRunError) and not context.run else error.message


def _proofs(
    suite: Suite, sides: Sides, wanted: set[Place], why: Callable[[InterlockError], str]
) -> Iterator[tuple[Place, TestProof]]:
    """Yield the proof of each wanted test that this suite runs."""
    runs = CrossRuns(suite, sides)
    now = runs.new_tests(NEW_SOURCE, None)
    passing = []
    for path in sorted({path for path, _ in wanted}):
        if (cause := now.why_unloaded(path)) is not None:
            yield from ((place, TestProof("fails", f"its file does not load: {cause}")) for place in _in(path, wanted))
        for test, cases in now.tests_in(path).items():
            if (path, test.line) not in wanted:
                continue
            if now.passes(test):
                passing.append(test)
            else:
                failure = _failure(cases)
                yield (path, test.line), TestProof("fails", failure.detail) if failure else TestProof("skipped")
    try:
        proofs = _on_old_source(passing, runs, now)
    except InterlockError as error:
        proofs = dict.fromkeys(passing, TestProof("passes", f"not run on the old source: {why(error)}"))
    yield from (((test.path, test.line), proof) for test, proof in proofs.items())


def _on_old_source(tests: Sequence[WrittenTest], runs: CrossRuns, now: Results) -> dict[WrittenTest, TestProof]:
    """Return the proof of each of these tests, which pass on the new source."""
    sides, source = runs.sides, runs.sides.old_source
    if not tests or not source.files or not changes_source(sides.change):
        return dict.fromkeys(tests, TestProof("passes", "no source changed"))
    if source.changed_manifests:
        raise InterlockError("the dependencies changed")
    # The same files as the gates run, so that their runs are found in the cache.
    paths = sorted({*filter(now.tests_in, sides.edited_test_files), *(test.path for test in tests)})
    before = runs.new_tests(source, paths)

    @cache
    def sees_the_source() -> bool:
        corrupted = sides.corrupted(paths, sides.change.new, [source])
        if corrupted is None or not all(map(before.passes, tests)):
            return True
        return not all(map(runs.new_tests(corrupted, paths, may_stub=False).passes, tests))

    def proof_of(test: WrittenTest) -> TestProof:
        cases, is_loaded = before.cases(test), before.why_unloaded(test.path) is None
        if failure := _failure(cases):
            return TestProof("proven", failure.detail)
        if is_loaded and test.path in before.stubbed and not cases:
            return TestProof("proven", "it uses something new")
        if not before.passes(test):
            return TestProof("passes", f"it gave no result on the old source: {before.cause(test.path)}")
        return (
            TestProof("unproven") if sees_the_source() else TestProof("passes", "it does not load the changed source")
        )

    return {test: proof_of(test) for test in tests}


def _in(path: str, places: set[Place]) -> list[Place]:
    return [place for place in places if place[0] == path]


def _failure(cases: Sequence[Result]) -> Result | None:
    return next((case for case in cases if case.status == "failed"), None)
