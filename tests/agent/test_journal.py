import json

import pytest

from interlock.model.errors import InterlockError
from interlock.trace.atif import trajectory
from interlock.trace.journal import read_journal
from tests.agent.server import Turn, call


@pytest.fixture
def path(tmp_path):
    return tmp_path / "runs" / "one.jsonl"


def exported(path):
    return json.loads(path.with_suffix(".atif.json").read_text())


def test_the_export_holds_usage_by_billing_type_and_each_decision(run, note, path):
    def no_bees(call):
        return "No bees." if call.arguments["text"] == "b" else None

    both = Turn("Noting.", [("note", {"text": "a"}), ("note", {"text": "b"})], usage=(10, 20, 30, 40))
    outcome, _ = run([both, "Done."], system="Be exact.", tools=[note], before=[no_bees], journal=path)
    atif = exported(path)
    assert [step["source"] for step in atif["steps"]] == ["system", "user", "agent", "agent"]
    step = atif["steps"][2]
    assert (step["metrics"]["prompt_tokens"], step["metrics"]["cached_tokens"]) == (60, 20)
    assert step["metrics"]["extra"]["interlock"]["cache_write"] == 30
    assert [result["extra"]["interlock"]["decisions"] for result in step["observation"]["results"]] == [
        [{"gate": "no_bees", "allowed": True, "reason": ""}],
        [{"gate": "no_bees", "allowed": False, "reason": "No bees."}],
    ]
    assert atif["final_metrics"]["total_cost_usd"] == pytest.approx(outcome.cost)
    assert atif["extra"]["interlock"]["status"] == "finished"


def test_secrets_reach_the_tool_but_not_the_journal(run, note, path):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    run([call("note", text=token), "Done."], tools=[note], journal=path)
    assert note.taken == [token]
    assert token not in path.read_text() + json.dumps(exported(path))


def test_a_dropped_reply_makes_the_total_unknown(run, path):
    run([Turn("Half", drop="reset"), "Done."], journal=path)
    assert exported(path)["final_metrics"]["total_cost_usd"] is None


def test_a_reply_is_on_disk_before_its_calls_run(run, path):
    def look() -> list[str]:
        return [record["type"] for record in read_journal(path)]

    _, server = run([call("look"), "Done."], tools=[look], journal=path)
    assert server.results() == ['["start", "prompt", "reply"]']


def test_an_interrupted_run_is_exported(run, path):
    def wait() -> None:
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run([call("wait")], tools=[wait], journal=path)
    assert exported(path)["extra"]["interlock"]["status"] == "interrupted"


def test_a_journal_that_was_cut_short_can_be_exported(run, path):
    run(["Done."], journal=path)
    path.write_bytes(path.read_bytes()[:-20])
    assert trajectory(read_journal(path))["steps"] == exported(path)["steps"]


def test_a_journal_is_never_overwritten(run, path):
    run(["Done."], journal=path)
    with pytest.raises(InterlockError, match="already exists"):
        run([], journal=path)


@pytest.mark.parametrize("text", ["", "[]\n", "not json\n", '{"format": "interlock-journal", "version": 2}\n'])
def test_another_file_is_not_read_as_a_journal(tmp_path, text):
    (tmp_path / "other").write_text(text)
    with pytest.raises(InterlockError):
        read_journal(tmp_path / "other")
