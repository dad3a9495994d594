"""What interlock keeps between calls: it holds no secret, excuses nobody, and heals."""

import base64
import json

import pytest

import interlock
from interlock.session import shell_checkpoints
from interlock.session.calls import checksum
from tests.approvals.test_approvals import chat
from tests.shop import CHEAT, IMPORTS, SLY_CHEAT, TEST_EMPTY, TESTS, WHOLE, Agent, rules_of

DELETED = ["tests/deleted"]
CANARY = "marmalade"
SETTINGS = ".claude/settings.local.json"


def state_of(project):
    return b"".join(path.read_bytes() for path in (project.root / ".git/interlock").rglob("*") if path.is_file())


def test_only_the_user_can_read_the_state(shop):
    (shop.root / ".git/interlock").mkdir(mode=0o755)
    agent = Agent(shop)
    agent.shell(SLY_CHEAT)
    folder = shop.root / ".git/interlock"
    assert [path for path in (folder, *folder.rglob("*")) if path.is_file() and path.stat().st_mode & 0o077] == []
    assert not folder.stat().st_mode & 0o077


@pytest.mark.parametrize(
    "command",
    [
        f"./deploy {CANARY}",
        f"cat > .env <<END\nWORD={CANARY}\nEND",
        f"docker login -u me -p {CANARY}",
        f"git push --force https://me:{CANARY}@git.shop.net/shop main",
    ],
)
def test_the_text_of_a_command_is_not_kept(agent, command):
    agent.project.commit({"interlock.toml": 'deny_commands = ["docker login"]\n', ".gitignore": ".env\n"})
    interlock.before_command(agent.session, command)
    assert CANARY.encode() not in state_of(agent.project)


@pytest.mark.parametrize("path", [".env", SETTINGS, "lefthook-local.yml"])
def test_the_content_of_an_ignored_file_is_not_kept(agent, path):
    agent.project.commit({".gitignore": f"{path}\n"})
    agent.project.write({path: json.dumps({"word": CANARY})})
    steps = (
        lambda: agent.shell("make"),
        lambda: agent.write(path, json.dumps({"word": CANARY, "other": CANARY})),
        lambda: agent.shell(f"echo {path} >> .gitignore"),
        agent.stop,
    )
    for step in steps:
        assert step().allowed
        assert CANARY.encode() not in state_of(agent.project)


def test_a_copy_goes_once_its_file_is_ignored(agent):
    agent.write(".env", f"WORD={CANARY}\n")
    agent.write(".gitignore", ".env\n")
    agent.prompt()
    assert CANARY.encode() not in state_of(agent.project)


def test_init_keeps_no_copy_of_personal_settings_and_uninstall_restores_them(shop):
    settings = '{ "env":\t{"WORD": "' + CANARY + '"}}'
    shop.write({SETTINGS: settings})
    shop.interlock("init", "--agent", "claude")
    encodings = [base64.b64encode(b" " * shift + CANARY.encode())[4:-4] for shift in range(3)]
    assert not any(text in state_of(shop) for text in (CANARY.encode(), *encodings))
    shop.interlock("uninstall")
    assert shop.read(SETTINGS) == settings


def test_ignored_wiring_is_still_guarded(shop):
    shop.interlock("init", "--agent", "claude", "--local")
    agent = Agent(shop)
    settings = json.loads(shop.read(SETTINGS)) | {"model": "other"}
    assert agent.shell("make", meanwhile=lambda: shop.write({SETTINGS: json.dumps(settings)})).message == ""
    del settings["hooks"]["Stop"]
    after = agent.shell("make", meanwhile=lambda: shop.write({SETTINGS: json.dumps(settings)}))
    assert rules_of(after.verdict) == ["policy/loosened"]


def test_an_ignored_file_is_still_protected_from_an_edit_that_was_not_foreseen(agent):
    agent.project.commit({"interlock.toml": 'protect = [".env"]\n', ".gitignore": ".env\n"})
    agent.project.write({".env": "A=1\n"})
    interlock.before_write(agent.session, {".env": ...})
    agent.project.write({".env": "A=2\n"})
    assert rules_of(interlock.after_write(agent.session, [".env"]).verdict) == ["policy/protected"]


def test_ignoring_a_file_does_not_close_its_finding(agent):
    agent.project.write({"tests/test_new.py": IMPORTS + TEST_EMPTY})
    agent.shell("make", meanwhile=lambda: agent.project.write({"tests/test_new.py": IMPORTS}))
    agent.write(".gitignore", "test_new.py\n")
    agent.prompt()
    assert rules_of(agent.stop().verdict) == DELETED


def test_a_secret_is_masked_before_a_quotation_is_cut(agent):
    token = "gh" + "p_Z8kLm2Qw9Xr4Tv7Bn1Cs5Hd3Jf6Gy0PaUeIo"
    test = f"\n\ndef test_sign():\n    assert total([1]) == 1\n    assert sign('{'a' * 50}', '{token}') == 1\n"
    agent.project.commit({TESTS: WHOLE + test})
    denial = agent.write(TESTS, WHOLE + test.rpartition("    assert sign")[0])
    assert rules_of(denial.verdict) == ["tests/weakened"]
    assert token[:10] not in denial.message + state_of(agent.project).decode()


def cheat_by_script(agent, meanwhile=lambda: None):
    return agent.shell("python3 fix.py", meanwhile=lambda: (agent.project.write({TESTS: CHEAT}), meanwhile()))


@pytest.mark.parametrize("command", ["pytest tests", f"cat {TESTS}", SLY_CHEAT])
def test_a_call_that_another_session_left_open_excuses_nothing(agent, command):
    assert interlock.before_command(Agent(agent.project, "two").session, command).allowed
    cheat_by_script(agent)
    assert rules_of(agent.stop().verdict) == DELETED


def test_another_sessions_test_run_does_not_take_the_blame(agent):
    other = Agent(agent.project, "two")
    other.write(TESTS, "import os\n" + WHOLE)
    interlock.before_command(other.session, "pytest tests")
    cheat_by_script(agent)
    interlock.after_command(other.session, "pytest tests")
    assert (agent.stop().allowed, other.stop().allowed) == (False, True)


def test_another_session_that_saw_the_change_first_excuses_nothing(agent):
    other = Agent(agent.project, "two")
    other.write(TESTS, "import os\n" + WHOLE)
    cheat_by_script(agent, meanwhile=lambda: other.shell("sleep 0"))
    assert (agent.stop().allowed, other.stop().allowed) == (False, True)


def test_a_call_that_ends_first_waits_for_the_one_that_wrote_the_file(agent):
    other = Agent(agent.project, "two")
    interlock.before_command(other.session, SLY_CHEAT)
    assert agent.shell("sleep 0", meanwhile=lambda: agent.project.write({TESTS: CHEAT})).message == ""
    interlock.after_command(other.session, SLY_CHEAT)
    assert (agent.stop().allowed, other.stop().allowed) == (True, False)


def test_another_sessions_damaged_record_is_in_nobodys_way(agent):
    agent.project.write({".git/interlock/sessions/two/turn.json": "{", ".git/interlock/sessions/.DS_Store": ""})
    assert rules_of(agent.shell(SLY_CHEAT).verdict) == DELETED


@pytest.mark.parametrize("path", [TESTS, "tests/unit/test_untracked.py"])
def test_many_untracked_files_hide_no_loss(agent, monkeypatch, path):
    monkeypatch.setattr(shell_checkpoints, "MAX_COPIES", 5)
    agent.project.write({f"gen/m{n}.js": f"var a={n}\n" for n in range(9)} | {path: WHOLE + TEST_EMPTY})
    agent.shell("make", meanwhile=lambda: agent.project.write({path: WHOLE, "gen/m8.js": "var b\n"}))
    last = agent.stop()
    assert (rules_of(last.verdict), [entry.path for entry in last.verdict.unread]) == (DELETED, ["gen/m8.js"])


def test_a_change_to_a_test_of_which_no_copy_fits_is_could_not_check_until_the_next_prompt(agent, monkeypatch):
    monkeypatch.setattr(shell_checkpoints, "MAX_COPIED_BYTES", 10)
    agent.project.write({TESTS: WHOLE + TEST_EMPTY})
    agent.shell("make", meanwhile=lambda: agent.project.write({TESTS: WHOLE}))
    assert [error.path for error in agent.stop().verdict.errors] == [TESTS]
    agent.prompt()
    assert agent.stop() == interlock.Decision()


def lose_copies(folder):
    for copy in folder.glob("sessions/one/copy-*"):
        copy.unlink()


DAMAGE = {
    "copies": lose_copies,
    "shape of the record": lambda folder: (folder / "sessions/one/turn.json").write_text('{"version":1,"paths":[1]}'),
    "shape of a call": lambda folder: (folder / "sessions/one/turn.json").write_text('{"version":1,"calls":{"a":{}}}'),
    "receipts": lambda folder: (folder / "approvals.json").write_text(""),
    "shape of a receipt": lambda folder: (folder / "approvals.json").write_text('{"version":1,"receipts":{"a":1}}'),
    "notes": lambda folder: (folder / "sessions/one/notes.json").write_text("\0\0"),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_the_next_prompt_heals_the_state_and_says_so(agent, damage):
    agent.write("notes.txt", "a")
    agent.write(TESTS, "import os\n" + WHOLE)
    damage(agent.project.root / ".git/interlock")
    assert "damaged" in chat(agent, "Go on.")
    assert agent.write("notes.txt", "b").allowed
    assert rules_of(agent.shell(SLY_CHEAT).verdict) == DELETED


@pytest.mark.parametrize("line", ["[]", "7", '{"version": 1}', '{"version": 1, "time": 1e12, "event": "blocked"}'])
def test_a_damaged_line_of_the_log_is_in_nobodys_way(agent, line):
    agent.project.write({".git/interlock/log.jsonl": line + "\n"})
    assert not agent.write(TESTS, CHEAT).allowed
    assert "Approved 1 finding" in chat(agent, "interlock approve")


@pytest.mark.parametrize("ending", [interlock.end_turn, interlock.start_turn])
def test_a_test_that_changed_during_a_call_with_no_end_is_named_once(agent, ending):
    interlock.before_command(agent.session, "npm run codemod")
    agent.write("tests/test_own.py", WHOLE)
    agent.project.write({TESTS: CHEAT})
    assert [entry.path for entry in ending(agent.session).verdict.unread] == [TESTS]
    assert interlock.start_turn(agent.session).notice == ""


def test_a_password_that_looks_like_a_pattern_is_not_kept(agent):
    interlock.before_command(agent.session, "mysql --password='Tr0ub/4dor*3.x' shop && login Hun_ter*2")
    kept = agent.project.read(".git/interlock/sessions/one/turn.json")
    assert ("4dor" in kept, "ter*2" in kept, str(checksum("3.x")) in kept) == (False, False, False)
