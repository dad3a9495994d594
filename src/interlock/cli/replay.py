"""Show what today's policy would have stopped in this repository's history. Nothing of the project's is run.

examples:
  interlock replay
  interlock replay -n 500 --rule tests     one family of rules
  interlock replay --rule custom/no-print  try a new shield before it blocks anyone"""

import argparse
import sys
from collections import Counter

from interlock.cli.check import EXIT_STATUS
from interlock.cli.terminal import add_format, positive, print_json, with_progress
from interlock.cli.verdict_text import Pen
from interlock.codebase.tree import Tree
from interlock.engine.policies import policy_of
from interlock.gates.replay import current_files, replay
from interlock.git.history import Commit, newest_commits
from interlock.git.repository import Repository
from interlock.model.errors import InterlockError
from interlock.model.snapshot import Snapshot
from interlock.model.text import did_you_mean, plural, printable
from interlock.model.verdict import Verdict
from interlock.rules.custom.directories import shields_in
from interlock.rules.custom.shield import shields_of

_SHOWN_A_COMMIT = 5
Results = list[tuple[Commit, Verdict]]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-n", type=positive, default=100, metavar="COUNT", help="how many commits; default: 100")
    parser.add_argument("--rule", action="append", default=[], help="only this rule, or family of rules")
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    repository = Repository.here()
    _check_names(arguments.rule, current_files(repository))
    commits = newest_commits(repository, arguments.n)
    verdicts = with_progress(replay(repository, commits), len(commits), "Replaying")
    results = [(commit, _only(verdict, arguments.rule)) for commit, verdict in zip(commits, verdicts, strict=True)]
    outcomes = Counter(verdict.outcome for _, verdict in results)
    outcome = "error" if outcomes["error"] else "block" if outcomes["block"] else "pass"
    if arguments.format == "json":
        each = [{"commit": commit.id, "subject": commit.subject, **verdict.as_json()} for commit, verdict in results]
        print_json({"verdict": outcome, "stopped": outcomes["block"], "rules": _by_rule(results), "commits": each})
    else:
        _print_text(results, show_warnings=bool(arguments.rule))
    return EXIT_STATUS[outcome]


def _check_names(names: list[str], files: Snapshot) -> None:
    policy = policy_of(files)
    shields = [*shields_of(policy), *shields_in(Tree(files), policy)]
    rules = [*policy.catalogue.recommended, *(shield.as_rule().id for shield in shields)]
    known = [*rules, "custom", *sorted({rule.partition("/")[0] for rule in rules})]
    for name in names:
        if name not in known:
            raise InterlockError(f"unknown rule `{name}`", did_you_mean(name, known))
        if name in rules and policy.level(name) == "off":
            raise InterlockError(f"`{name}` is off in this policy", "Set it to `warn` to see what it would find.")


def _only(verdict: Verdict, rules: list[str]) -> Verdict:
    prefixes = tuple(f"{rule}/" for rule in rules) or ("",)
    return verdict._replace(findings=tuple(f for f in verdict.findings if f"{f.rule}/".startswith(prefixes)))


def _by_rule(results: Results) -> dict[str, dict[str, int]]:
    """For each rule, the commits that it stopped, those that it only warned of, and its findings."""
    summary: dict[str, dict[str, int]] = {}
    for _, verdict in results:
        for rule, count in Counter(finding.rule for finding in verdict.findings).items():
            row = summary.setdefault(rule, {"stopped": 0, "warned": 0, "findings": 0})
            row["stopped" if any(finding.rule == rule for finding in verdict.blocking) else "warned"] += 1
            row["findings"] += count
    return dict(sorted(summary.items()))


def _print_text(results: Results, *, show_warnings: bool) -> None:
    pen = Pen(sys.stdout)
    for commit, verdict in results:
        findings = verdict.findings if show_warnings else verdict.blocking
        lines = [f"{pen(f.level, f.rule)} {printable(f'{f.path}:{f.line}: {f.message}')}" for f in findings]
        lines += [pen("error", f"could not check: {error.message}") for error in verdict.errors]
        if lines:
            more = [f"… and {len(lines) - _SHOWN_A_COMMIT} more"] if len(lines) > _SHOWN_A_COMMIT else []
            print(pen("bold", f"{commit.id[:8]} {commit.subject}"), *lines[:_SHOWN_A_COMMIT], *more, sep="\n    ")
    if summary := _by_rule(results):
        print("\n" + pen("bold", f"{'rule':30}{'stopped':>9}{'warned':>9}{'findings':>10}"))
        for rule, row in summary.items():
            print(f"{rule:30}{row['stopped']:>9}{row['warned']:>9}{row['findings']:>10}")
    skipped = sorted({each.reason for _, verdict in results for each in verdict.skipped})
    print(*(pen("dim", f"skipped: {reason}") for reason in skipped[:_SHOWN_A_COMMIT]), sep="\n")
    outcomes = Counter(verdict.outcome for _, verdict in results)
    unchecked = f", and could not check {outcomes['error']}" if outcomes["error"] else ""
    print(f"Would have stopped {outcomes['block']} of {plural(len(results), 'commit')}{unchecked}.")
