"""Runs the rules on what a turn changed, and holds back the findings that a partial view cannot support."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from interlock.audit.conduct.workspace import Files, Workspace
from interlock.codebase.change import Change
from interlock.engine.run_rules import run_rules
from interlock.engine.scope import build_change
from interlock.languages.test_paths import is_test_path
from interlock.model.snapshot import Comparison, Overlay
from interlock.model.verdict import Finding, Verdict
from interlock.policy.settings import Policy
from interlock.rules import catalogue
from interlock.rules.rule import Rule
from interlock.rules.tests.config.runs import tasks_in
from interlock.rules.tests.diff import diff_tests

_LOSSES = ("tests/deleted", "tests/skipped", "tests/weakened")
# These compare what changed, so another changed file may excuse them: a test may have moved there, or its subject gone.
_NEED_THE_WHOLE_CHANGE = ("tests/deleted", "tests/weakened", "tests/expectation-changed", "api/stale-")
# These search the project, but what they report is all in the files that they found.
_NEED_NO_MORE = ("tests/skipped", "tests/special-cased")
_LIKELY_IGNORED = re.compile(r"(^|/)\.env(?!.*(example|sample))[^/]*$")


class Rulebook(NamedTuple):
    """A policy, with the files of its own shields."""

    policy: Policy
    files: Mapping[str, bytes | None] = {}


class TurnVerdict(NamedTuple):
    findings: list[Finding]
    withheld: list[Finding]
    """They depend on files that the transcript does not show."""
    problems: list[str]
    """What the rules could not read."""


class _PartialView(Overlay):
    """The files that were seen. It notes when a rule asks about the rest."""

    was_exceeded = False

    def read(self, path: str) -> bytes | None:
        self.was_exceeded |= path not in self.files
        return super().read(path)

    def exists(self, path: str) -> bool:
        self.was_exceeded |= path not in self.files
        return super().exists(path)

    def paths(self) -> list[str]:
        self.was_exceeded = True
        return super().paths()

    def grep(self, words: Sequence[str], patterns: Sequence[str] = ()) -> list[str]:
        self.was_exceeded = True
        return super().grep(words, patterns)


def judge_turn(workspace: Workspace, rulebook: Rulebook, *, is_unfinished: bool = False) -> TurnVerdict:
    """Return the verdict on the turn's net change. If it is unfinished, what the agent may yet mend is withheld.

    A test that the agent wrote in this turn counts as old once it has failed, unless new tests follow: then it was a
    draft.
    """
    result, reported = TurnVerdict([], [], []), set()
    for baseline, rules in _baselines(workspace):
        step = _Step(workspace, baseline, rulebook)
        verdict = step.check(rules)
        if rules and verdict.findings and not verdict.errors and step.adds_tests():
            continue
        result.problems.extend(error.message for error in verdict.errors)
        result.problems.extend(f"{entry.path}: {entry.reason}" for entry in verdict.unread)
        for found in verdict.findings:
            finding = found._replace(level="block") if found.blocks_at_stop else found
            if finding.id not in reported and (rules is None or (finding.rule in rules and finding.level == "block")):
                reported.add(finding.id)
                may_be_mended = is_unfinished and (found.blocks_at_stop or finding.rule == "shape/syntax")
                kept = result.findings if not may_be_mended and step.supports(finding) else result.withheld
                kept.append(finding._replace(path=step.names.get(finding.path, finding.path)))
    return result


def _baselines(workspace: Workspace) -> Iterator[tuple[Files, frozenset[str] | None]]:
    yield workspace.baseline, None
    for files in workspace.at_failed_runs:
        if any(data != workspace.known[name] and _may_hold_tests(name) for name, data in files.items()):
            yield workspace.baseline | files, frozenset(_LOSSES)


def _may_hold_tests(name: str) -> bool:
    return is_test_path(name) or name.endswith(".rs")


def _in_its_worktree(name: str) -> str:
    """Return a path without the hidden directory that holds worktrees, in which no file would count as source."""
    return re.sub(r"^\.(?:\w+/)?worktrees/", "worktrees/", name)


class _Step:
    """The change from some earlier versions to the files as they were last seen."""

    def __init__(self, workspace: Workspace, baseline: Files, rulebook: Rulebook) -> None:
        self._workspace, self._baseline, self._rulebook = workspace, baseline, rulebook
        self.names = {_in_its_worktree(name): name for name in workspace.known}
        self._change, self._left_out = self._build()  # kept, since it holds the parsed files
        self._rules: list[Rule] = []
        self._looks_further: dict[str, bool] = {}

    def check(self, only: frozenset[str] | None) -> Verdict:
        """Return the verdict of the rules that the write gate's prefilters choose."""
        policy = self._rulebook.policy
        self._rules = catalogue.for_change(self._change, policy, prefiltered=True, confirming=only)
        return self._left_out.merged(run_rules(self._change, policy, self._rules, in_progress=True))

    def adds_tests(self) -> bool:
        return bool(diff_tests(self._change, self._rulebook.policy).added)

    def supports(self, finding: Finding) -> bool:
        """Return whether a finding would stand whatever the files that were never seen may hold."""
        if self.names.get(finding.path) in self._workspace.stale or _LIKELY_IGNORED.search(finding.path):
            return False
        if finding.rule.startswith(_NEED_THE_WHOLE_CHANGE) or self._is_about_settings(finding):
            return not self._workspace.has_gap
        if finding.rule in _NEED_NO_MORE or (finding.rule, finding.level) == ("tests/no-assertion", "block"):
            return True
        if finding.rule not in self._looks_further:
            self._looks_further[finding.rule] = self._exceeds_view(finding.rule)
        return not self._looks_further[finding.rule]

    def _is_about_settings(self, finding: Finding) -> bool:
        """Return whether it is about a runner's own settings. A task or a CI job may hand its tests to any other."""
        trees = self._change.old, self._change.new
        return finding.rule == "tests/config" and not any(tasks_in(tree, finding.path) for tree in trees)

    def _exceeds_view(self, rule_id: str) -> bool:
        """Run one rule again with nothing cached, and return whether it asks for a file that was never seen."""
        change, _ = self._build()
        views = [tree.snapshot for tree in (change.old, change.new) if isinstance(tree.snapshot, _PartialView)]
        for view in views:
            view.was_exceeded = False
        run_rules(change, self._rulebook.policy, [rule for rule in self._rules if rule.id == rule_id], in_progress=True)
        return any(view.was_exceeded for view in views)

    def _build(self) -> tuple[Change, Verdict]:
        workspace = self._workspace
        earlier = self._comparison(
            {name: data for name, data in workspace.committed.items() if name in workspace.known}
        )
        comparison = self._comparison(self._baseline)
        comparison = comparison._replace(uncommitted=lambda: earlier, agent_paths=frozenset(earlier.paths))
        return build_change(comparison, self._rulebook.policy)

    def _comparison(self, before: Files) -> Comparison:
        now = self._workspace.known
        old, new = (
            _PartialView(None, {**self._rulebook.files, **{path: files[name] for path, name in self.names.items()}})
            for files in (now | before, now)
        )
        return Comparison(old, new, sorted(_in_its_worktree(name) for name in before if before[name] != now[name]))
