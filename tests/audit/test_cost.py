"""Cost by billing type, by model and by source."""

from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from interlock.audit.auditor import audit
from interlock.trace.prices import Prices
from tests.audit.builders import RECORDED, audit_of, exchange, prompt, reply

COMPACTION = {"type": "system", "subtype": "compact_boundary"}


def reading_a_file(*later):
    """A prefix of 10,000 tokens that the transcript does not show, and then a file of 2,000."""
    first = exchange("a", "Read", {}, "x" * 8000, input=0, write=10_000, output=0)
    return [*first, reply("b", input=0, read=10_000, write=2000, output=0), *later]


def test_text_is_charged_for_each_request_that_reads_it(tmp_path):
    later = [reply(f"c{n}", input=0, read=12_000, output=0) for n in range(10)]
    parts = audit_of(tmp_path, reading_a_file(*later)).by_source()
    assert parts["tool: Read"].tokens == pytest.approx(11 * 2000, rel=0.001)
    assert parts["tool: Read"].cost == pytest.approx(2000 * (3.75 + 10 * 0.30) / 1e6, rel=0.001)
    assert parts["unseen"].tokens == 12 * 10_000


def test_a_compaction_ends_the_charge(tmp_path):
    later = [COMPACTION, prompt("x" * 400, isCompactSummary=True), reply("c", input=100, read=10_000, output=0)]
    parts = audit_of(tmp_path, reading_a_file(*later)).by_source()
    assert (parts["tool: Read"].tokens, parts["history"].tokens) == pytest.approx((2000, 100), abs=1)


def test_the_prefix_is_split_where_the_transcript_shows_it():
    assert {"system", "tool descriptions", "task", "history", "output"} <= {
        *audit([RECORDED / "copilot.jsonl"]).by_source()
    }


def test_a_long_prompt_reprices_only_its_own_request(tmp_path):
    short = [reply(id, input=150_000, output=0) for id in "ab"]
    assert audit_of(tmp_path, [*short, reply("c", input=250_000, output=0)]).cost == pytest.approx(0.9 + 1.5)


@pytest.mark.parametrize(("price", "cost"), [("local=2,4", 40e-6), ("local=free", 0)])
def test_the_users_own_price(tmp_path, price, cost):
    report = audit_of(tmp_path, [reply("a", model="local")], prices=Prices.parse([price]))
    assert (report.cost, report.findings) == (pytest.approx(cost), [])


def test_a_transcript_with_no_usage_has_no_cost(tmp_path):
    line = reply("a", content=[{"type": "text", "text": "Done."}])
    del line["message"]["usage"]
    report = audit_of(tmp_path, [line])
    assert report.cost is None
    assert "no token usage" in report.skipped[0].reason


LONG = [{"type": "text", "text": "x" * 3000}]


def test_a_placeholder_is_estimated_beside_the_recorded_totals(tmp_path):
    report = audit_of(tmp_path, [reply("a", output=2, stop=None, content=LONG)]).as_json()
    assert (report["totals"]["output"], report["totals"]["cost"]) == (2, pytest.approx(60e-6))
    assert (report["estimated"]["output"], report["estimated"]["cost"]) == (1000, pytest.approx(15_030e-6))
    assert (report["by_type"]["output"]["tokens"], report["by_type"]["output"]["estimated"]["tokens"]) == (2, 1000)


@pytest.mark.parametrize(
    ("copies", "output"),
    [
        ([{"output": 2, "stop": "end_turn"}], 2),
        ([{"output": 700, "stop": None}], 700),
        ([{"output": 2, "stop": None}] * 2, 1000),
        ([{"output": 2, "stop": None}, {"output": 900, "stop": "end_turn"}], 900),
    ],
    ids=["final", "plausible", "copied", "finished in a later copy"],
)
def test_an_estimate_is_made_once_and_gives_way_to_a_true_count(tmp_path, copies, output):
    report = audit_of(tmp_path, *([reply("a", content=LONG, **copy)] for copy in copies))
    assert report.as_json()["estimated"]["output"] == output
    assert report.as_json()["estimated"]["cost"] == pytest.approx((30 + 15 * output) / 1e6)


def test_cost_by_session_and_day_and_since(tmp_path):
    times = {"a": "2026-05-01T23:00:00Z", "b": "2026-05-01T23:00:00-02:00", "c": "2026-05-03T00:00:00Z", "d": None}
    lines = [reply(id, timestamp=time, sessionId="one" if id == "a" else "two") for id, time in times.items()]
    report = audit_of(tmp_path, lines)
    assert list(report.by_day()) == ["2026-05-01", "2026-05-02", "2026-05-03", "undated"]
    assert [(name, spend.tokens) for name, spend in report.by_session().items()] == [("two", 45), ("one", 15)]
    recent = audit_of(tmp_path, lines, since=datetime(2026, 5, 2, tzinfo=UTC))
    assert (recent.totals.requests, recent.skipped[0].reason) == (2, "--since leaves out 1 record with no time")


counts = st.integers(0, 90_000) | st.just(0)
lines = st.one_of(
    st.builds(reply, st.sampled_from("abcdef"), input=counts, read=counts, write=counts, output=counts),
    st.builds(prompt, st.integers(0, 50_000).map("x".__mul__), isMeta=st.booleans()),
    st.just(COMPACTION),
)


@given(st.lists(lines, max_size=12))
@settings(max_examples=150, deadline=None, database=None, suppress_health_check=list(HealthCheck))
def test_every_split_adds_up_to_the_total(tmp_path, records):
    report = audit_of(tmp_path, [reply("first"), *records])
    for parts in (report.by_type(), report.by_model(), report.by_source(), report.by_session(), report.by_day()):
        assert sum(part.tokens for part in parts.values()) == report.totals.overall.tokens
        assert sum(part.cost for part in parts.values()) == pytest.approx(report.cost)
        assert all(part.tokens >= 0 for part in parts.values())
