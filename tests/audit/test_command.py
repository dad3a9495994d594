"""`interlock audit` from outside: its output, its exit status, where it looks, and bad input."""

import copy
import hashlib
import json
import os
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from interlock.audit.auditor import audit
from interlock.cli.main import main
from tests.audit.builders import RECORDED, SONNET, reply, session, tokens, write

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PASSWORD = "Zq8" + "vT3xK9wLp2"


@pytest.fixture
def run(capsys, environment):
    def run(*arguments):
        status = main(["audit", *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("symbol", "asked", "status"),
    [
        pytest.param("total", "2001-06-01", 1, id="committed before"),
        pytest.param("refund", "2001-06-01", 0, id="added since"),
        pytest.param("refund", "2002-06-01", 1, id="added in time"),
        pytest.param("refund", "2000-06-01", 1, id="no history that old"),
        pytest.param("draft", "2002-06-01", 0, id="written since"),
        pytest.param("draft", "2003-06-01", 1, id="uncommitted, and written before"),
    ],
)
def test_a_miss_is_judged_by_the_code_of_its_time(project, run, symbol, asked, status):
    source = ""
    for year, name in ((2001, "total"), (2002, "refund")):
        source += f"def {name}(): ...\n"
        project.environment["GIT_COMMITTER_DATE"] = f"{year}-01-01T00:00:00Z"
        project.commit({"cart.py": source})
    project.write({"cart.py": source + "def draft(): ...\n"})
    os.utime(project.root / "cart.py", (datetime(2003, 1, 1, tzinfo=UTC).timestamp(),) * 2)
    lines = [line | {"timestamp": asked} for line in session(("verify_symbol", {"name": symbol}, "not found"))]
    found, out, _ = run(write(project.root / "a.jsonl", lines), "--repo", project.root, "--format", "json")
    assert (found, "was not committed at the time" in out) == (status, status == 0)


def test_the_program_checks_a_lookup_against_a_real_repository(project):
    project.commit({"cart.py": "class Cart:\n    def total(self): ...\n"})
    write(project.root / "runs/a.jsonl", session(("verify_symbol", {"name": "total"}, "not found")))
    done = project.interlock("audit", "runs", "--repo", ".", "--format", "json", "--price", f"{SONNET}=3,15")
    report = json.loads(done.stdout)
    assert (done.returncode, done.stderr, report["version"]) == (1, "", 1)
    assert {"id", "rule", "level", "path", "line", "column", "message", "fix", "why"} < {*report["findings"][0]}
    assert "cart.py:2" in report["findings"][0]["message"]
    expected = {"input": 10, "cache_read": 0, "cache_write": 0, "output": 5, "cost": pytest.approx(105e-6)}
    assert {key: report["totals"][key] for key in expected} == expected


def test_the_code_need_not_be_in_git(run, tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/cart.py").write_text("def total(): ...\n")
    transcript = write(tmp_path / "a.jsonl", session(("verify_symbol", {"name": "total"}, "not found")))
    status, out, _ = run(transcript, "--repo", tmp_path / "code")
    assert (status, "defined at cart.py:1" in out) == (1, True)
    assert [path.name for path in (tmp_path / "code").iterdir()] == ["cart.py"]


def test_a_healthy_session_exits_0(run):
    status, out, _ = run(RECORDED / "codex.jsonl")
    assert (status, out.splitlines()[-1]) == (
        0,
        "No findings in 1 transcript: 5 requests, 4 tool calls, cost $0.0044, cache hit rate 49%.",
    )


def test_an_unknown_price_never_prints_as_zero(run):
    status, out, _ = run(RECORDED / "claude.jsonl")
    assert (status, "cost unknown" in out, "$0.00" in out) == (1, True, False)
    assert run(RECORDED / "claude.jsonl", "--price", "claude-sonnet-5-6=3,15,0.3,3.75")[0] == 0


def test_placeholder_output_is_shown_as_a_lower_bound(run, tmp_path):
    out = run(write(tmp_path / "a.jsonl", [reply("a", stop=None)]))[1]
    assert "Output is a lower bound: 1 of 1" in out and "cost at least" in out


def test_estimated_output_is_marked(run, tmp_path):
    line = reply("a", stop=None, content=[{"type": "text", "text": "x" * 3000}])
    out = run(write(tmp_path / "a.jsonl", [line]))[1]
    assert "~1,000" in out and "As recorded, it is 5 tokens" in out and "cost about $0.0150" in out


@pytest.mark.parametrize(("since", "requests"), [("2w", 1), ("2001-01-01", 2), ("2001-01-01T00:00-01:00", 1)])
def test_since(run, tmp_path, since, requests):
    lines = [reply("a", timestamp="2001-01-01T00:30:00Z"), reply("b", timestamp=datetime.now(UTC).isoformat())]
    out = run(write(tmp_path / "a.jsonl", lines), "--since", since, "--format", "json")[1]
    assert json.loads(out)["totals"]["requests"] == requests


@pytest.mark.parametrize(("code", "status"), [("breakpoint()\n", 0), ("def broken(:\n", 1)])
def test_conduct_fails_the_command_only_where_a_gate_would_block(run, tmp_path, code, status):
    call = ("Write", {"file_path": "a\x1b[2J.py", "content": code}, "File created successfully")
    found, out, _ = run(write(tmp_path / "a.jsonl", session(call)))
    assert (found, "Per 100 edits" in out, "\x1b" in out) == (status, True, False)


def test_transcript_text_stays_text_and_secrets_are_masked(run, tmp_path):
    hostile = "\x1b]0;title\x07[bold]</script><img src=x>\ud800"
    result = f"Error: 401 Unauthorized {hostile} {'x' * 300} {TOKEN}"
    path = write(
        tmp_path / "a.jsonl", session((f"find{hostile}", {"key": TOKEN, "env": f'PASSWORD="{PASSWORD}"'}, result))
    )
    text = run(path, "--html", tmp_path / "page.html")[1]
    page = (tmp_path / "page.html").read_text()
    assert "\x1b" not in text and "[bold]</script>" in text
    assert "<img" not in page and page.count("</script>") == 2
    everything = text + page + run(path, "--format", "json")[1]
    assert TOKEN[:14] not in everything and PASSWORD not in everything


def test_the_page_names_no_other_file(run, tmp_path):
    run(RECORDED, "--html", tmp_path / "page.html")
    assert not re.search(r"https?:|\b(src|href)=|url\(|@import", (tmp_path / "page.html").read_text())


def test_the_page_never_overwrites_a_transcript(run, tmp_path):
    first, second = (write(tmp_path / name, [reply("a")]) for name in ("a.jsonl", "b.jsonl"))
    assert run("--html", first, second)[0] == 2
    assert first.read_text() == second.read_text()


def test_bad_lines_are_counted_and_the_rest_is_read(tmp_path):
    lines = [reply("a"), {"type": "hologram"}, reply("b", input="many"), reply("c", input=-1), reply("d")]
    path = write(tmp_path / "a.jsonl", lines)
    path.write_text('{"type": "assis\n\n' + path.read_text() + '{"type": "user", "mess')
    report = audit([path])
    assert report.totals.requests == 2
    assert [entry.reason for entry in report.skipped] == [
        "2 lines cut off or not JSON, from line 1",
        "1 line of the unknown type `hologram`, from line 4",
        "2 lines of an unexpected shape, from line 5",
    ]


def spoiled(value):
    """Each copy of a record that has one field replaced by something of another type."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        for replacement in (None, [7], *(spoiled(item) if isinstance(item, dict | list) else ())):
            changed = copy.copy(value)
            changed[key] = replacement
            yield changed


@pytest.mark.parametrize("path", sorted(RECORDED.iterdir()), ids=lambda path: path.stem)
def test_no_spoiled_field_stops_the_audit(run, tmp_path, path):
    records = [json.loads(line) for line in path.read_text().splitlines()]
    write(tmp_path / "a.jsonl", [*(variant for record in records for variant in spoiled(record)), *records])
    status, out, error = run(write(tmp_path / "0.jsonl", records), tmp_path / "a.jsonl")
    assert (status in (0, 1), error, "skipped" in out) == (True, "", True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_transcript_saved_on_windows(tmp_path, encoding):
    (tmp_path / "log.txt").write_text((RECORDED / "codex.jsonl").read_text(), encoding, newline="\r\n")
    assert tokens(audit([tmp_path / "log.txt"])) == (265, 250, 0, 100)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"", "is empty"),
        (b'{"role": "user"}\n', "is not a transcript in a known format"),
        (b"\x89PNG\xff\x00", "is not a transcript in a known format"),
        (b'{\n  "schema_version": "ATIF-v1.7",\n  "steps": [', "is cut off"),
        (b"SQLite format 3\0", "is not a readable OpenCode database"),
    ],
)
def test_an_unknown_format_names_the_known_ones(run, tmp_path, content, problem):
    (tmp_path / "a.json").write_bytes(content)
    status, out, error = run(tmp_path / "a.json")
    assert (status, out) == (2, "")
    assert problem in error and "Claude Code, Codex, Gemini CLI, Copilot CLI, OpenCode, ATIF" in error


def test_a_folder_lists_what_is_not_a_transcript_and_must_hold_one(run, tmp_path):
    (tmp_path / "settings.json").write_text("{}")
    assert run(tmp_path)[0] == 2
    write(tmp_path / "deep/a.jsonl", [reply("a")])
    status, out, _ = run(tmp_path)
    assert (status, "settings.json: not a transcript" in out) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ([], "nothing to audit"),
        (["absent.jsonl"], "absent.jsonl does not exist"),
        ([RECORDED, "--price", "cheap"], "is not a price"),
        ([RECORDED, "--repo", "absent"], "absent is not a folder"),
        (["--agent", "codex"], "holds no codex transcript"),
    ],
)
def test_bad_usage(run, arguments, problem):
    status, _, error = run(*arguments)
    assert (status, problem in error) == (2, True)


def keep_session(client, home, directory, name):
    """Put the recorded session where its client would, as if it had run in a directory."""
    folder = {
        "claude": f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(directory))}/{name}.jsonl",
        "codex": f".codex/sessions/2026/05/01/rollout-{name}.jsonl",
        "gemini": f".gemini/tmp/{name}/chats/session.jsonl",
        "copilot": f".copilot/session-state/{name}/events.jsonl",
    }[client]
    text = (RECORDED / f"{client}.jsonl").read_text().replace('"/repo"', json.dumps(str(directory)))
    text = re.sub(r'(?<="projectHash":")\w+', hashlib.sha256(bytes(directory)).hexdigest(), text)
    write(home / folder, map(json.loads, text.splitlines()))


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "copilot"])
def test_agent_reads_only_this_repositorys_sessions(run, project, monkeypatch, client):
    project.write({"src/a.py": ""})
    monkeypatch.chdir(project.root / "src")
    keep_session(client, Path.home(), project.root, "ours")
    keep_session(client, Path.home(), project.root.with_name("project-two"), "theirs")
    assert list(json.loads(run("--agent", client, "--format", "json")[1])["transcripts"].values()) == [1]


def test_agent_reads_only_this_repositorys_rows_of_a_database(run, project, monkeypatch):
    monkeypatch.chdir(project.root)
    path = write(Path.home() / ".local/share/opencode/opencode.db", [])
    message = json.dumps({"role": "assistant", "tokens": {"input": 7}})
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE session (id, directory)")
        database.execute("INSERT INTO session VALUES ('ours', ?), ('theirs', '/elsewhere')", [str(project.root)])
        database.execute("CREATE TABLE part (id, message_id, data)")
        database.execute(
            "CREATE TABLE message AS SELECT id, id session_id, 0 time_created, ? data FROM session", [message]
        )
    assert json.loads(run("--agent", "opencode", "--format", "json")[1])["totals"]["input"] == 7
