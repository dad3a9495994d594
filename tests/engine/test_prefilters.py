"""The prefilters only save time: no case has another verdict with them than without."""

import pytest

import interlock
from interlock.engine.policies import policy_of
from interlock.engine.run_rules import run_rules
from interlock.engine.scope import build_change
from interlock.rules import catalogue
from tests.judging import comparison_of, verdict_on
from tests.pins import FOLDER, cases_in
from tests.shop import CHEAT, TESTS, rules_of

FINAL = "api/contract"  # it never runs while a change is in progress


def findings(case, prefiltered):
    before = case.get("before", {}) | ({"interlock.toml": case["policy"]} if "policy" in case else {})
    comparison = comparison_of(before, dict.fromkeys(case.get("deleted", [])) | case.get("after", {}))
    policy = policy_of(comparison.old)
    change, _ = build_change(comparison, policy)
    rules = catalogue.for_change(change, policy, prefiltered=prefiltered)
    rules = rules if prefiltered else [rule._replace(prefilter=None) for rule in rules if rule.id != FINAL]
    return {(each.rule, each.id, each.level) for each in run_rules(change, policy, rules, in_progress=True).findings}


@pytest.mark.parametrize("file", sorted(FOLDER.rglob("*.toml")), ids=lambda file: str(file.relative_to(FOLDER)))
def test_they_change_no_verdict(file):
    differences = {case["id"]: findings(case, True) ^ findings(case, False) for case in cases_in(file)}
    assert {case: found for case, found in differences.items() if found} == {}


def test_a_finished_change_is_not_prefiltered(shop, monkeypatch):
    monkeypatch.setattr("interlock.rules.tests.prefilter", lambda change, policy: [])
    session = interlock.Session(shop.root, "one")
    assert interlock.before_write(session, {TESTS: CHEAT}).allowed
    shop.write({TESTS: CHEAT})
    assert rules_of(interlock.end_turn(session).verdict) == rules_of(interlock.check(shop.root)) == ["tests/deleted"]


def test_branches_that_only_move_between_functions_are_counted():
    branches = [f"    if x == {n}:\n        return {n}\n" for n in range(14)]
    text = "def one(x) -> int:\n{}    return -1\n\n\ndef two(x) -> int:\n{}    return -2\n"
    before, after = (text.format("".join(branches[:cut]), "".join(branches[cut:])) for cut in (7, 14))
    assert [finding.rule for finding in verdict_on({"a.py": before}, {"a.py": after}).findings] == ["shape/complexity"]
