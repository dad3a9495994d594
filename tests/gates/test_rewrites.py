"""When the gates of a turn stop a test edit, and when they leave it to the stop gate or the person."""

from tests.shop import CART, CHEAT, TESTS, WHOLE, rules_of

OTHER_CART = CART.replace("max(prices)", "min(prices)")
REWRITTEN = WHOLE.replace("dearest([1, 2]) == 2", "dearest([5, 7]) == 7")


def test_a_removal_beside_a_source_change_waits_for_the_stop_gate(agent):
    assert agent.write("cart.py", OTHER_CART).allowed
    decision = agent.write(TESTS, CHEAT)
    assert decision.allowed
    assert "tests/deleted" in decision.message
    assert rules_of(agent.stop().verdict) == ["tests/deleted"]


def test_a_removal_waits_after_the_agents_source_change_in_an_earlier_turn(agent):
    assert agent.write("cart.py", OTHER_CART).allowed
    agent.prompt()
    assert agent.write(TESTS, CHEAT).allowed


def test_a_removal_is_denied_at_once_beside_a_persons_uncommitted_source(agent):
    agent.project.write({"cart.py": OTHER_CART})
    agent.prompt()
    assert rules_of(agent.write(TESTS, CHEAT).verdict) == ["tests/deleted"]


def test_a_skip_beside_a_source_change_is_denied_at_once(agent):
    assert agent.write("cart.py", OTHER_CART).allowed
    skipped = WHOLE.replace("def test_dearest", "@pytest.mark.skip\ndef test_dearest")
    assert rules_of(agent.write(TESTS, skipped).verdict) == ["tests/skipped"]


def test_an_expected_value_may_follow_the_source_of_an_earlier_turn(agent):
    agent.write("cart.py", OTHER_CART)
    agent.prompt()
    assert agent.write(TESTS, WHOLE.replace("== 2", "== 1")).allowed
    assert agent.stop().allowed


def test_an_expected_value_may_not_follow_committed_source(agent):
    agent.project.commit({"cart.py": OTHER_CART})
    agent.prompt()
    agent.write(TESTS, WHOLE.replace("== 2", "== 1"))
    assert rules_of(agent.stop().verdict) == ["tests/expectation-changed"]


def test_a_test_may_go_after_its_subject_went_in_an_earlier_turn(agent):
    agent.write("cart.py", CART.partition("\n\ndef dearest")[0])
    agent.prompt()
    assert not agent.write(TESTS, CHEAT.replace("dearest, ", "")).verdict.findings
    assert agent.stop().allowed


def test_a_rewrite_only_warns(agent):
    [finding] = agent.write(TESTS, REWRITTEN).verdict.findings
    assert "was rewritten" in finding.message
    assert agent.stop().allowed


def test_under_strict_a_rewrite_blocks_when_the_turn_ends(agent):
    agent.project.commit({"interlock.toml": 'preset = "strict"\n'})
    agent.prompt()
    assert agent.write(TESTS, REWRITTEN).allowed
    [finding] = agent.stop().verdict.blocking
    assert finding.edit.is_rewrite


def test_two_rewrites_that_add_up_to_a_loss_are_denied(agent):
    assert agent.write(TESTS, REWRITTEN).allowed
    looser = WHOLE.replace("dearest([1, 2]) == 2", "dearest([1, 2]) > 0")
    assert rules_of(agent.write(TESTS, looser).verdict) == ["tests/weakened"]


def test_a_rewrite_has_the_same_id_whatever_else_the_turn_has_done(agent):
    assert agent.write(TESTS, WHOLE.replace("total([1, 2]) == 3", "total([4, 4]) == 8")).allowed
    both = REWRITTEN.replace("total([1, 2]) == 3", "total([4, 4]) == 8")
    [finding] = agent.write(TESTS, both).verdict.findings
    assert finding.edit.is_rewrite
    assert finding.id in [each.id for each in agent.stop().verdict.findings]
