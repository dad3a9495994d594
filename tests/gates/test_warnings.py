"""Who hears of a warning, and how often."""

import pytest

import interlock
from interlock.cli.verdict_text import print_verdict
from interlock.gates import stop
from interlock.gates.messages import MAX_BYTES, for_agent
from interlock.gates.summary import for_person
from interlock.model.verdict import Finding, Skipped, Verdict
from interlock.model.verdict import TestEdit as Edit
from tests.shop import CART, FILES, TESTS, WHOLE, Agent

DEARER = CART.replace("sum(prices)", "sum(prices) + 1").replace("max(prices)", "max(prices) + 1")
REWRITTEN = WHOLE.replace("== 3", "== 4").replace("== 2", "== 3")


def branching(count):
    return CART + "\n\ndef route(a: int) -> None:\n" + "".join(f"    if a == {n}: go({n})\n" for n in range(count))


def rewrite(number, path=TESTS, level="warn"):
    message = f"In `test_{number}`, `1` became `2`."
    return Finding(f"{path}{number}", "tests/weakened", level, path, number, 1, message, "", "", edit=Edit((), True))


@pytest.fixture
def agent(project):
    project.write(FILES)
    project.commit()
    return Agent(project)


def test_the_agent_is_warned_once_however_the_code_changes_later(agent):
    assert "shape/complexity" in agent.write("cart.py", branching(13)).message
    assert agent.write("cart.py", branching(25)).message == ""
    assert agent.shell("echo '    if a == 99: go(99)' >> cart.py").message == ""
    assert agent.stop().notice == ""


def test_being_sent_back_does_not_repeat_a_warning(agent):
    agent.write("cart.py", branching(13))
    agent.write("broken.py", "def (\n")
    decision = agent.stop()
    assert "shape/syntax" in decision.message
    assert "shape/complexity" not in decision.message
    assert "shape/complexity" in [finding.rule for finding in decision.verdict.findings]


def test_a_denied_edit_leaves_its_warning_for_the_edit_that_lands(agent):
    skipping = WHOLE.replace("def test_total", "@pytest.mark.skip\ndef test_total")
    denial = interlock.before_write(agent.session, {"route.py": branching(13), TESTS: f"import pytest\n{skipping}"})
    assert not denial.allowed
    assert "shape/complexity" not in denial.message
    assert "shape/complexity" in agent.write("route.py", branching(13)).message


def test_a_warning_that_will_block_says_so_and_advice_does_not(agent):
    assert "cannot end your turn" not in agent.write("route.py", branching(13)).message
    assert "cannot end your turn" in agent.write("cart.py", CART.replace("dearest", "costliest")).message
    assert not agent.stop().allowed


def test_a_new_expected_value_with_no_source_change_is_the_agents_to_hear(agent):
    assert "cannot end your turn" in agent.write(TESTS, REWRITTEN).message


def test_rewritten_tests_go_to_the_person_alone_and_once(agent):
    agent.write("cart.py", DEARER)
    assert agent.write(TESTS, REWRITTEN).message == ""
    assert agent.shell("echo >> cart.py").message == ""
    headline, total, dearest = agent.stop().notice.splitlines()[:3]
    assert headline == "interlock: 2 promises changed"
    assert "test_total" in total
    assert "test_dearest" in dearest
    assert agent.stop().notice == ""
    assert interlock.start_turn(agent.session).notice == ""


def test_the_summary_of_an_interrupted_turn_comes_with_the_next_prompt(agent):
    agent.write("cart.py", DEARER)
    agent.write(TESTS, REWRITTEN)
    assert "test_total" in interlock.start_turn(agent.session).notice
    assert agent.stop().notice == ""


def test_the_summary_waits_while_the_agent_is_sent_back(agent):
    agent.write("cart.py", DEARER)
    agent.write(TESTS, REWRITTEN)
    agent.write("broken.py", "def (\n")
    assert "test_total" not in agent.stop().message
    agent.write("broken.py", "")
    assert "test_total" in agent.stop().notice


def test_a_test_rewritten_again_in_a_later_turn_is_summarised_again(agent):
    for extra in (1, 2):
        agent.write("cart.py", CART.replace("sum(prices)", f"sum(prices) + {extra}"))
        agent.write(TESTS, WHOLE.replace("== 3", f"== {3 + extra}"))
        assert "test_total" in agent.stop().notice
        agent.prompt()


def test_advice_that_the_agent_never_had_goes_to_the_person(agent):
    agent.project.write({"cart.py": branching(13)})
    for count in (17, 21):  # neither edit adds much by itself
        assert agent.write("cart.py", branching(count)).message == ""
    assert "grew from 13 to 21" in agent.stop().notice


def test_a_reason_not_to_run_tests_is_given_once_in_a_session(agent, monkeypatch):
    reasons = [
        "1 rewritten test was not run: no check",
        "`cart: total` and 3 others could not be run: no check",
        "check/unit was not run: its 60 s are up",
        "check/unit was not run: its 59 s are up",
        "check/api was not run: its 60 s are up",
    ]
    notices = []
    for number, reason in enumerate(reasons):
        agent.write("notes.txt", str(number))
        skipped = Verdict(skipped=(Skipped("", reason, not_run=True),))
        monkeypatch.setattr(stop, "check_change", lambda *_, skipped=skipped: skipped)
        notices.append(agent.stop().notice)
        agent.prompt()
    said = [reason in notice for reason, notice in zip(reasons, notices, strict=True)]
    assert said == [True, False, True, False, True]


def test_a_commit_repeats_nothing_that_the_session_has_had(agent):
    agent.write("cart.py", DEARER)
    agent.write("route.py", branching(13))
    agent.write(TESTS, REWRITTEN)
    agent.project.git("add", "-A")
    own = interlock.before_commit(agent.session)
    assert (own.message, own.notice) == ("", "")
    assert own.verdict.findings
    other = interlock.before_commit(agent.session._replace(id="other"))
    assert "shape/complexity" in other.message
    assert "test_total" not in other.message
    assert "test_total" in other.notice


@pytest.mark.parametrize("is_in_a_call", [True, False])
def test_gits_hook_gives_an_agent_the_summary_only_if_no_stop_gate_will(agent, is_in_a_call):
    agent.write("cart.py", DEARER)
    agent.write(TESTS, REWRITTEN)
    agent.project.git("add", "-A")
    if is_in_a_call:
        interlock.before_command(agent.session, "git commit")
    done = agent.project.interlock("hook", "git", env={"CLAUDECODE": "1"})
    assert done.returncode == 0
    assert ("Tell the user" in done.stderr and "test_total" in done.stderr) != is_in_a_call


def test_repaired_state_is_not_a_failure_to_check(agent):
    (agent.project.root / ".git/interlock/sessions/one/turn.json").write_text("{")
    decision = interlock.start_turn(agent.session)
    assert "starts afresh" in decision.notice
    assert "could not check" not in decision.notice
    assert not decision.verdict.errors


def test_a_summary_of_any_size_is_short_and_counts_the_rest():
    findings = tuple(rewrite(number, f"tests/{'é' * 90}{file}.py") for file in range(30) for number in range(30))
    notice = for_person(Verdict(findings, skipped=(Skipped("", "time ran out", not_run=True),)))
    assert len(notice.encode()) <= MAX_BYTES
    assert "`test_5` and 24 more" in notice
    assert f"… and {30 - notice.count('tests/weakened')} more" in notice
    assert notice.endswith("  time ran out\n`interlock report` has the rest.")


def test_a_new_failure_is_not_listed_under_an_old_one():
    old, new = "fails, as it did before this turn: 1", "fails, and is new in this turn: 2"
    said = [f"{TESTS}::test_{number} {what}" for number, what in enumerate((old, new, old))]
    findings = tuple(Finding(text, "check/unit", "warn", TESTS, 1, 1, text, "", "") for text in said)
    _, first, second = for_person(Verdict(findings)).splitlines()
    assert first.endswith(f"{said[0]}. Also `test_2`.")
    assert second.endswith(said[1])


def test_a_rewrite_that_blocks_is_the_agents_to_hear():
    strict = rewrite(1, level="block")
    assert "test_1" in for_agent("stop", Verdict((strict,)), allowed=False)
    assert "test_1" in for_agent("write", Verdict((strict.deferred(),)), allowed=True)


@pytest.mark.parametrize(("count", "lines"), [(3, 3), (4, 1)])
def test_check_groups_many_rewrites_and_names_each_test(capsys, count, lines):
    print_verdict(Verdict(tuple(map(rewrite, range(count)))))
    text = capsys.readouterr().out
    assert text.count("tests/weakened") == lines
    assert all(f"`test_{number}`" in text for number in range(count))
    assert f"{count} warnings" in text
