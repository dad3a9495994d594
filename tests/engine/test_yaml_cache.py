import datetime

from interlock.engine.policies import YamlCache
from interlock.session.store import StateStore


def test_a_text_is_read_once_across_processes(tmp_path):
    assert YamlCache(StateStore(str(tmp_path))).parsed("a b", str.split) == ["a", "b"]
    assert YamlCache(StateStore(str(tmp_path))).parsed("a b", str.upper) == ["a", "b"]
    assert YamlCache(StateStore(str(tmp_path))).parsed("a c", str.upper) == "A C"


def test_what_cannot_be_kept_is_still_read(tmp_path):
    (tmp_path / "readings.json").write_text("damaged")
    assert YamlCache(StateStore(str(tmp_path))).parsed("2020-01-02", datetime.date.fromisoformat).day == 2
