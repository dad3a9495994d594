"""Ways in which usage counters have been reported to miscount, one test for each."""

import pytest

from interlock.audit.auditor import audit
from interlock.audit.events import Thread
from interlock.trace.prices import Prices
from tests.audit.builders import audit_of, codex, counter, reply, rollout, rules, tokens, write


def test_a_streamed_reply_counts_its_last_output(tmp_path):
    report = audit_of(tmp_path, [reply("m", output=output) for output in (9, 9, 159)])
    assert tokens(report) == (10, 0, 0, 159)


def test_input_and_cache_count_once_while_output_grows(tmp_path):
    report = audit_of(tmp_path, [reply("m", read=700, write=40, output=output) for output in (3, 50, 80)])
    assert tokens(report) == (10, 700, 40, 80)


def test_identical_copies_are_one_request(tmp_path):
    report = audit_of(tmp_path, [reply(f"m{line % 89}") for line in range(180)])
    assert (report.totals.requests, tokens(report)) == (89, (890, 0, 0, 445))


def test_the_message_id_is_enough_when_the_request_id_is_empty(tmp_path):
    assert audit_of(tmp_path, [reply("m", requestId="")] * 3).totals.requests == 1


def test_an_endpoint_that_reports_usage_only_at_the_end(tmp_path):
    report = audit_of(tmp_path, [reply("m", input=0, output=0, stop=None), reply("m", input=900, output=70)])
    assert (report.totals.requests, report.totals.placeholders, tokens(report)) == (1, 0, (900, 0, 0, 70))


def test_output_that_was_never_finalised_is_a_lower_bound(tmp_path):
    report = audit_of(tmp_path, [reply("m", output=9, stop=None, content=[{"type": "text", "text": "word " * 900}])])
    assert report.as_json()["totals"]["output_is_lower_bound"]


def test_the_largest_unfinished_count_is_still_a_lower_bound(tmp_path):
    report = audit_of(tmp_path, [reply("m", output=output, stop=None) for output in (8, 8, 8, 8, 310)])
    assert (tokens(report)[3], report.totals.placeholders) == (310, 1)


def test_unfinished_usage_is_flagged_and_never_inflated(tmp_path):
    long = [{"type": "text", "text": "word " * 900}]
    report = audit_of(
        tmp_path, [reply(f"m{n}", input=1, read=500, output=2, stop=None, content=long) for n in range(9)]
    )
    assert (tokens(report), report.totals.placeholders) == ((9, 4500, 0, 18), 9)


def test_a_sessions_subagent_files_are_read_with_it(tmp_path):
    write(tmp_path / "s/subagents/agent-x.jsonl", [reply("child", agentId="x", isSidechain=True)])
    parent = write(tmp_path / "s.jsonl", [reply("parent")])
    for paths in ([parent], [tmp_path], [parent, tmp_path]):
        report = audit(paths)
        assert (tokens(report), {run.thread for run in report.runs}) == (
            (20, 0, 0, 10),
            {Thread("s"), Thread("s", "x")},
        )


def test_sidechain_lines_count(tmp_path):
    sidechain = [reply("b", isSidechain=True, uuid="1"), reply("c", isSidechain=True, uuid="2", parentUuid="1")]
    report = audit_of(tmp_path, [reply("a"), *sidechain])
    assert (report.totals.requests, len(report.runs)) == (3, 2)


def test_an_advisor_is_added_at_its_own_price(tmp_path):
    iterations = [
        {"type": "message", "input_tokens": 1000, "output_tokens": 0},
        {"type": "advisor_message", "model": "claude-opus-4-6", "input_tokens": 2000, "output_tokens": 0},
    ]
    report = audit_of(tmp_path, [reply("m", input=1000, output=0, usage={"iterations": iterations})] * 2)
    assert (tokens(report)[0], report.cost) == (3000, pytest.approx((1000 * 3 + 2000 * 5) / 1e6))


def test_a_running_total_that_is_sent_again_adds_nothing(tmp_path):
    repeats = [counter(1000, 100, at=f"2026-05-01T10:00:0{second}Z") for second in range(3)]
    assert audit_of(tmp_path, rollout("a", *repeats, counter(3000, 300))).totals.overall.tokens == 3300


@pytest.mark.parametrize("fork", [[counter(100), counter(150)], [counter(150, last=50)]], ids=["replayed", "continued"])
def test_a_fork_does_not_count_its_parents_tokens(tmp_path, fork):
    report = audit_of(tmp_path, rollout("fork", *fork, forked_from_id="parent"), rollout("parent", counter(100)))
    assert tokens(report)[0] == 150


def test_a_subagent_that_opens_with_its_parents_history(tmp_path):
    history = [counter(10 * n) for n in range(1, 2001)]
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}}
    report = audit_of(tmp_path, rollout("parent", *history), rollout("child", *history, counter(20_007), source=source))
    assert (report.totals.requests, tokens(report)[0]) == (2001, 20_007)


def test_copied_history_is_told_by_lineage_and_reasoning_is_not_added_twice(tmp_path):
    def history(hour):
        return [
            counter(100 * n, 10 * n, reasoning_output_tokens=4 * n, at=f"2026-05-01T{hour}:00:0{n}Z") for n in (1, 2, 3)
        ]

    fork = rollout("fork", *history(11), counter(350, 35), forked_from_id="parent")
    assert tokens(audit_of(tmp_path, rollout("parent", *history(10)), fork)) == (350, 0, 0, 35)


def test_siblings_drop_the_replay_and_keep_their_equal_turns(tmp_path):
    children = [rollout(name, counter(100), counter(130), forked_from_id="parent") for name in "ab"]
    assert tokens(audit_of(tmp_path, *children, rollout("parent", counter(100))))[0] == 160


def test_a_resumed_rollout_with_two_ids_in_its_name(tmp_path):
    write(tmp_path / "rollout-2026-05-01T10-00-00-aaaa_bbbb.jsonl", rollout("aaaa", counter(100)))
    assert tokens(audit([tmp_path]))[0] == 100


def test_an_unknown_model_is_unpriced_not_free(tmp_path):
    report = audit_of(tmp_path, [reply("a"), reply("b", model="brand-new")])
    assert (report.cost, rules(report)) == (None, ["unpriced"])
    assert report.totals.overall.known_cost > 0


def test_a_longer_name_does_not_take_a_shorter_ones_price(tmp_path):
    assert audit_of(tmp_path, [reply("m", model="claude-opus-4-99")]).cost is None


def test_a_write_kept_for_an_hour_costs_twice_the_input_price(tmp_path):
    lifetimes = {"cache_creation": {"ephemeral_1h_input_tokens": 100_000}}
    report = audit_of(tmp_path, [reply("m", input=0, output=0, write=100_000, usage=lifetimes)])
    assert report.cost == pytest.approx(0.6)


def test_a_missing_rate_leaves_that_billing_type_unpriced(tmp_path):
    report = audit_of(tmp_path, [reply("m", model="resold", write=50)], prices=Prices.parse(["resold=1,2,0.1"]))
    assert [kind for kind, spend in report.by_type().items() if spend.cost is None] == ["cache_write"]
    assert (report.cost, report.findings[0].evidence["tokens"]) == (None, {"cache_write": 50})


def test_a_fuller_copy_in_another_file_is_charged_the_difference(tmp_path):
    early, late = [reply("m", output=2, stop=None)], [reply("m", output=90)]
    for first, second in ((early, late), (late, early)):
        report = audit_of(tmp_path, first, second)
        assert (tokens(report), report.totals.requests, report.totals.placeholders) == ((10, 0, 0, 90), 1, 0)
        assert report.cost == pytest.approx((10 * 3 + 90 * 15) / 1e6)


def test_a_subagent_in_progress_lines_and_in_its_own_file_counts_once(tmp_path):
    progress = {"type": "progress", "data": {"type": "agent_progress", "agentId": "x", "message": reply("child")}}
    assert audit_of(tmp_path, [reply("parent"), progress]).totals.requests == 2
    assert audit_of(tmp_path, [reply("parent"), progress], [reply("child", agentId="x")]).totals.requests == 2


def test_the_clients_own_notices_are_not_requests(tmp_path):
    report = audit_of(tmp_path, [reply("a"), reply("b", model="<synthetic>")])
    assert (report.totals.requests, report.findings) == (1, [])


def test_a_fork_read_without_its_parent_drops_what_its_ordinals_mark_as_copied(tmp_path):
    fork = rollout("fork", counter(100), counter(150), forked_from_id="parent", subagent_history_start_ordinal=3)
    assert tokens(audit_of(tmp_path, [line | {"ordinal": n} for n, line in enumerate(fork)]))[0] == 50


def test_a_fork_read_without_its_parent_drops_turns_older_than_itself(tmp_path):
    before, fork, after = (f"019dbc0{n}-79ee-7ee0-b40b-26920c74c524" for n in (1, 2, 3))
    turns = [codex("turn_context", turn_id=before), counter(100), codex("turn_context", turn_id=after), counter(150)]
    assert tokens(audit_of(tmp_path, rollout(fork, *turns, forked_from_id="parent")))[0] == 50
