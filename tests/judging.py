"""Judges a change held in memory, with the real engine and no git."""

from interlock.engine.policies import policy_of
from interlock.engine.run_rules import run_rules
from interlock.engine.scope import build_change
from interlock.model.snapshot import Comparison, Overlay
from interlock.rules import catalogue

TOKEN_BREAK = "<<>>"  # keeps anything shaped like a credential out of the case files


def encoded(files):
    return {
        path: content.replace(TOKEN_BREAK, "").encode() if isinstance(content, str) else content
        for path, content in files.items()
    }


def comparison_of(before, after):
    """`after` holds only what changed; None deletes."""
    old = Overlay(None, encoded(before))
    return Comparison(old, Overlay(old, encoded(after)), sorted(after))


def judge(comparison, policy, in_progress=False):
    """The engine's syntax step, in this process."""
    change, left_out = build_change(comparison, policy)
    rules = catalogue.for_change(change, policy, prefiltered=in_progress)
    return left_out.merged(run_rules(change, policy, rules, in_progress=in_progress))


def verdict_on(before, after, policy=None, in_progress=False):
    comparison = comparison_of(before | ({"interlock.toml": policy} if policy else {}), after)
    return judge(comparison, policy_of(comparison.old), in_progress=in_progress)


def findings_of(verdict, rule):
    """The findings of one rule (`shield/secret`) or of one family (`tests`)."""
    assert not verdict.errors
    return [finding for finding in verdict.findings if f"{finding.rule}/".startswith(f"{rule}/")]
