"""Gathers what a report shows, and holds the words that its formats share."""

import os
import shlex
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal, NamedTuple

from interlock.gates.check import check_repository
from interlock.gates.decision import failed
from interlock.gates.summary import CAUSES, explained_by
from interlock.git import history
from interlock.git.repository import Repository
from interlock.model.changed_tests import ChangedTest, ChangeKind, RunResult, TestVersion, by_edit
from interlock.model.secrets import mask
from interlock.model.text import plural
from interlock.model.verdict import Finding, Skipped, Verdict
from interlock.session.log import Fate, Log, LogEntry

TITLES: dict[ChangeKind, str] = {
    "rewritten": "Promises changed",
    "removed": "Tests removed",
    "added": "Tests added",
    "edited": "Tests edited, with no check lost",
}
RESULTS: dict[RunResult, str] = {
    "fails": "fails",
    "unproven": "unproven, since it passes without the change",
    "skipped": "skipped",
    "not run": "not run",
    "passes": "passes",
    "proven": "proven, since it fails without the change",
}
"""The words for each result, with the most worrying first."""
# A run proves nothing in favour of a test that was bent to the change, so an old test gets plainer words.
_OF_AN_OLD_TEST: dict[RunResult, str] = {
    "proven": "passes only with the change",
    "unproven": "passes with and without the change",
    "not run": "",
}
_MOST_ALIKE = 3


class ReportScope(NamedTuple):
    kind: Literal["working tree", "index", "branch", "period"]
    title: str
    base: str | None = None
    """The commit of the old side."""
    since: float | None = None
    approve: str = ""
    """The command that approves what blocks. A period has none."""


class RuleCount(NamedTuple):
    rule: str
    agent: str
    fates: Counter[Fate]


@dataclass
class Report:
    scope: ReportScope
    verdict: Verdict
    log: Sequence[LogEntry] = ()
    """What the gates blocked or warned of meanwhile, oldest first."""
    project: str = ""
    made: float = field(default_factory=time.time)
    gap: str = ""
    """Why the tests or the log are missing from it, if they are."""

    def __post_init__(self) -> None:
        # Findings and tests come masked. These may quote any file, such as an approval that someone wrote by hand.
        verdict = self.verdict
        self.verdict = verdict._replace(
            approved=tuple(
                each._replace(finding=mask(each.finding), reason=mask(each.reason)) for each in verdict.approved
            ),
            skipped=tuple(each._replace(reason=mask(each.reason)) for each in verdict.skipped),
            errors=tuple(each._replace(message=mask(each.message), hint=mask(each.hint)) for each in verdict.errors),
        )

    def tests(self, kind: ChangeKind) -> list[ChangedTest]:
        """Return the tests of one kind, with those that most need a look first, and then by their place."""

        def order(test: ChangedTest) -> tuple[int, int, str, int]:
            result = list(RESULTS).index(test.proof.result) if test.proof and kind == "added" else 0
            return result, list(CAUSES).index(test.cause) if test.cause else 0, test.latest.path, test.latest.line

        return sorted((test for test in self.verdict.tests if test.kind == kind), key=order)

    @cached_property
    def promises(self) -> list[tuple[ChangedTest, list[ChangedTest]]]:
        """The rewritten tests, rarest edit first. Where many had the same edit, one stands for the others."""
        groups = by_edit(self.tests("rewritten"))
        alone = [[test] for group in groups if len(group) <= _MOST_ALIKE for test in group]
        return [(first, others) for first, *others in (*alone, *(each for each in groups if len(each) > _MOST_ALIKE))]

    def by_file(self, kind: ChangeKind) -> list[tuple[str, list[ChangedTest], str]]:
        """Return the tests that share a file and an outcome, with both."""
        groups = defaultdict(list)
        for test in self.tests(kind):
            groups[test.latest.path, outcome(test)].append(test)
        return [(path, tests, words) for (path, words), tests in groups.items()]

    @cached_property
    def findings(self) -> list[Finding]:
        """The findings, blocks first, less the warnings that only repeat a listed test."""
        explained = {finding.id for finding in explained_by(self.verdict.tests, self.verdict.findings)}
        others = (finding for finding in self.verdict.findings if finding.id not in explained)
        return sorted(others, key=lambda finding: finding.level != "block")

    @property
    def findings_title(self) -> str:
        are_others = len(self.findings) < len(self.verdict.findings) and not self.verdict.blocking
        return "Other findings" if are_others else "Findings"

    def findings_of(self, test: ChangedTest) -> list[Finding]:
        return self._by_old_place.get(test.old_place, [])

    def remarks(self, test: ChangedTest) -> str:
        """Return what the rules and the runs say of a rewritten test."""
        rules = dict.fromkeys(f"{finding.level} {finding.rule}" for finding in self.findings_of(test))
        return "; ".join(filter(None, (*rules, outcome(test))))

    @cached_property
    def _by_old_place(self) -> dict[tuple[str, int] | None, list[Finding]]:
        found: dict[tuple[str, int] | None, list[Finding]] = defaultdict(list)
        for finding in self.verdict.findings:
            for place in finding.edit.tests:
                found[place].append(finding)
        return found

    @property
    def stopped(self) -> list[LogEntry]:
        """What a gate blocked, newest first."""
        return [entry for entry in reversed(self.log) if entry.times_blocked]

    @property
    def by_rule_and_agent(self) -> list[RuleCount]:
        """The totals of a period's log. A change has too few entries to need them."""
        counts: dict[tuple[str, str], Counter[Fate]] = defaultdict(Counter)
        for entry in self.log if self.scope.kind == "period" else ():
            counts[entry.finding.rule, entry.agent][entry.fate] += 1
        return sorted((RuleCount(*key, fates) for key, fates in counts.items()), key=lambda row: -row.fates.total())

    @property
    def approve(self) -> str:
        """The command that approves what waits for a person, if anything does."""
        return self.scope.approve if self.verdict.approvable else ""

    @property
    def headline(self) -> str:
        counts = Counter(test.kind for test in self.verdict.tests)
        nouns = {"rewritten": ("promise", "changed")}
        parts = []
        for kind in (kind for kind in TITLES if counts[kind]):
            noun, verb = nouns.get(kind, ("test", kind))
            parts.append(f"{plural(counts[kind], noun)} {verb}")
        if self.verdict.errors or self.verdict.unread:
            return ", ".join([*parts, "and not all of it was read"] if parts else ["not all of it was read"])
        return ", ".join(parts) or ("its tests are not listed" if self.gap else "no test changed")

    def as_json(self) -> dict[str, object]:
        scope = self.scope
        since = None if scope.since is None else datetime.fromtimestamp(scope.since, UTC).isoformat(timespec="seconds")
        return self.verdict.as_json() | {
            "scope": {"kind": scope.kind, "base": scope.base, "since": since},
            "tests": {kind: [self._test_as_json(test) for test in self.tests(kind)] for kind in sorted(TITLES)},
            "log": [entry.as_json() for entry in self.log],
        }

    def _test_as_json(self, test: ChangedTest) -> dict[str, object]:
        def version(side: TestVersion | None) -> dict[str, object] | None:
            return side._asdict() if side else None

        return {
            "name": test.latest.name,
            "path": test.latest.path,
            "line": test.latest.line,
            "old": version(test.old),
            "new": version(test.new),
            "checks": [check._asdict() for check in test.checks],
            "cause": test.cause,
            "run": test.proof._asdict() if test.proof else None,
            "findings": [finding.id for finding in self.findings_of(test)],
        }


def outcome(test: ChangedTest) -> str:
    """Return why a test was removed, or what a run showed of one that is there."""
    if test.proof is None:
        return CAUSES.get(test.cause, "")
    result, detail = test.proof
    if test.old and result in _OF_AN_OLD_TEST:
        return _OF_AN_OLD_TEST[result]
    return f"{RESULTS[result]}: {detail}" if detail and result != "proven" else RESULTS[result]


def fates_in_words(fates: Counter[Fate]) -> str:
    return ", ".join(f"{count} {fate}" for fate, count in fates.most_common())


def place_of(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}" if finding.path else finding.excerpt


def report_of_change(
    repository: Repository, *, staged: bool = False, base: str | None = None, head: str | None = None, run: bool = False
) -> Report:
    """Return the report of the change that `check` judges with the same arguments."""
    verdict = check_repository(repository, staged=staged, base=base, head=head, run=run, listing="all")
    return _with_log(repository, _scope_of(staged, base, head), verdict, base, head)


def report_of_verdict(verdict: Verdict, *, staged: bool, base: str | None, head: str | None, run: bool) -> Report:
    """Return the report of a change that `check` has judged here. A failure to make it is its `gap`, and no error."""
    scope = _scope_of(staged, base, head)
    try:
        repository = Repository.here()
        listed = check_repository(repository, staged=staged, base=base, head=head, run=run, listing="only")
        verdict = verdict._replace(tests=listed.tests)
        report, failures = _with_log(repository, scope, verdict, base, head), listed.errors
    except Exception as error:
        report, failures = Report(scope, verdict), failed(error).errors
    report.gap = mask(" ".join(failure.as_text() for failure in failures))
    return report


def _scope_of(staged: bool, base: str | None, head: str | None) -> ReportScope:
    if base is None:
        title = "What is staged" if staged else "Uncommitted work"
        return ReportScope("index" if staged else "working tree", title, approve="interlock approve")
    title = f"{_short(head) if head else 'This branch'} against {_short(base)}"
    return ReportScope("branch", title, approve=f"interlock approve --base {shlex.quote(base)}")


def _with_log(
    repository: Repository, scope: ReportScope, verdict: Verdict, base: str | None, head: str | None
) -> Report:
    """Return the report of a change, with the log's entries since the commit that it starts from."""
    log = Log(repository)
    start = repository.head() if base is None else repository.merge_base(base, head or "HEAD")
    branch = log.branch if head in (None, "HEAD") else head

    def is_about_it(entry: LogEntry) -> bool:
        if entry.branch and branch:
            return entry.branch == branch and (base is not None or entry.worktree == log.worktree)
        return entry.worktree == log.worktree and head in (None, "HEAD")

    began = history.commit_time(repository, start) if start else 0
    entries = [entry for entry in log.occurrences() if entry.time >= began and is_about_it(entry)]
    return Report(scope._replace(base=start), verdict, entries, _name_of(repository))


def report_of_period(repository: Repository, since: float, *, run: bool = False) -> Report:
    """Return the report of the working tree against this branch as it was then, with the log of every worktree."""
    head = repository.head()
    start = history.commit_at(repository, head, since) if head else None
    verdict = check_repository(repository, base=start, run=run, listing="all")
    if start and history.commit_time(repository, start) > since:
        is_shallow = os.path.exists(os.path.join(repository.common_dir, "shallow"))
        what = "this clone is shallow" if is_shallow else "the history is shorter than the period"
        note = Skipped("", f"{what}, so tests are compared with its first commit, {_short(start)}", unread=is_shallow)
        verdict = verdict.merged(Verdict(skipped=(note,)))
    scope = ReportScope("period", f"Since {time.strftime('%Y-%m-%d %H:%M', time.localtime(since))}", start, since)
    entries = [entry for entry in Log(repository).occurrences() if entry.time >= since]
    return Report(scope, verdict, entries, _name_of(repository))


def _short(revision: str) -> str:
    return revision[:7] if len(revision) >= 40 and revision.isalnum() else revision


def _name_of(repository: Repository) -> str:
    return os.path.basename(repository.root)
