import datetime

from interlock.gates.remembering import Readings
from interlock.gates.state import State


def test_a_text_is_read_once_across_processes(tmp_path):
    assert Readings(State(str(tmp_path))).remember("a b", str.split) == ["a", "b"]
    assert Readings(State(str(tmp_path))).remember("a b", str.upper) == ["a", "b"]
    assert Readings(State(str(tmp_path))).remember("a c", str.upper) == "A C"


def test_what_cannot_be_kept_is_still_read(tmp_path):
    (tmp_path / "readings.json").write_text("damaged")
    assert Readings(State(str(tmp_path))).remember("2020-01-02", datetime.date.fromisoformat).day == 2
