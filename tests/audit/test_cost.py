"""Cost by billing type, by model and by source."""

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
    for parts in (report.by_type(), report.by_model(), report.by_source()):
        assert sum(part.tokens for part in parts.values()) == report.totals.overall.tokens
        assert sum(part.cost for part in parts.values()) == pytest.approx(report.cost)
        assert all(part.tokens >= 0 for part in parts.values())
