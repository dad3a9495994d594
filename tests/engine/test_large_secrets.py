"""Secrets in text that no other rule reads."""

import pytest

from interlock.engine.policies import DEFAULT_POLICY
from interlock.model.snapshot import CHUNK_BYTES, Comparison, Overlay, cut_short
from tests.judging import findings_of, judge, verdict_on

SECRET = "var token='ghp_" + "a8Fk2Lq9Zx3Vb7Nm1Pw5Rt6Yu0Io4Sd8Gh2J';\n"
OTHER = SECRET.replace("a8Fk", "b7Gj")
LARGE = ("row " * 24 + "end\n") * 42_000
UNPARSED = {
    "line": "var a=" + "1+" * 110_000 + "1;",
    "nesting": "[" * 2000 + "]" * 2000 + ";\n",
    "size": LARGE,
    "generated": "// @generated\n",
}


def places(verdict):
    return [(each.level, each.line, each.column) for each in findings_of(verdict, "shield/secret")]


@pytest.mark.parametrize("text", UNPARSED.values(), ids=UNPARSED)
def test_a_new_secret_blocks_and_an_old_one_stays_old(text):
    place = ("block", text.count("\n") + 1, len(text.rpartition("\n")[2]) + 12)
    assert places(verdict_on({"a.js": text}, {"a.js": text + SECRET}, in_progress=True)) == [place]
    assert places(verdict_on({"a.js": text + SECRET}, {"a.js": None, "b.js": text + "\n" + SECRET})) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("edge", [CHUNK_BYTES - 20_000, CHUNK_BYTES])
def test_a_secret_across_two_chunks_is_found_once(edge, encoding):
    text = "\n" * (edge - 30) + SECRET + LARGE
    assert places(verdict_on({}, {"a.txt": text.encode(encoding)})) == [("block", edge - 29, 12)]


def test_the_end_of_a_large_file_is_read_on_disk_in_the_index_and_in_revisions(project):
    project.commit({"dump.sql": LARGE + SECRET})
    project.write({"dump.sql": LARGE + SECRET + OTHER})
    reports = [project.check()]
    project.git("add", "-A")
    reports.append(project.check("--staged"))
    project.commit()
    reports.append(project.check("--base", "HEAD^", "--head", "HEAD"))
    assert [[finding["line"] for finding in report["findings"]] for report in reports] == [[42_002]] * 3


def test_where_the_old_end_was_not_kept_a_secret_there_only_warns():
    old = Overlay(None, {"a.txt": cut_short(LARGE.encode()[:4_000_001], len(LARGE), lambda: "0" * 40)})
    new = Overlay(None, {"a.txt": (OTHER + LARGE + SECRET).encode()})
    verdict = judge(Comparison(old, new, ["a.txt"]), DEFAULT_POLICY)
    assert places(verdict) == [("block", 1, 12), ("warn", 42_002, 12)]
