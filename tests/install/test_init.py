import json
import shutil
from pathlib import Path

import pytest
import yaml

from interlock.hosts.edits import Write
from interlock.policy.wiring import COMMIT_GATE, HOOK_FILES
from tests.hosts.replay import sample
from tests.shop import CHEAT, TESTS, WHOLE
from tests.support import BIN, Project

ALL_AGENTS = [word for host in HOOK_FILES for word in ("--agent", host)]
HOOK = ".git/hooks/prepare-commit-msg"
SHORT_PATH = {"PATH": f"{Path(shutil.which('git')).parent}:/usr/bin:/bin"}


def files_of(project):
    kept = (path for path in project.root.rglob("*") if path.is_file() and ".git/interlock" not in str(path))
    return {str(path): (path.read_bytes(), path.stat().st_mode) for path in kept if path.name != "interlock.toml"}


def init(project, *arguments):
    done = project.interlock("init", *(arguments or ("--agent", "claude")))
    assert done.returncode == 0, done.stderr
    return done.stdout


def script(project, path, text):
    project.write({path: text})
    (project.root / path).chmod(0o755)


def is_guarded(project, env=None):
    project.write({TESTS: CHEAT})
    done = project.run("git", "commit", "-am", "green", env=env)
    project.write({TESTS: WHOLE})
    return done.returncode == 1 and "tests/deleted" in done.stderr


def claude_hook(project, env, start=":"):
    command = json.loads(project.read(".claude/settings.json"))["hooks"]["PreToolUse"][-1]["hooks"][0]["command"]
    payload = sample("claude", "before", str(project.root), Write(TESTS, CHEAT))
    done = project.run("/bin/sh", "-c", f"{start}; {command}", stdin=json.dumps(payload), env=env)
    assert done.returncode == 0
    return json.loads(done.stdout)


def test_init_keeps_what_is_there_and_uninstall_restores_it(shop):
    theirs = {"model": "opus", "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "./lint"}]}]}}
    shop.commit({".claude/settings.json": json.dumps(theirs)})
    script(shop, HOOK, '#!/bin/sh\necho "from $(basename "$0")" >> "$1"\n')
    before = files_of(shop)
    said = init(shop, *ALL_AGENTS)
    assert "git add" in said
    assert "/hooks" in said
    settings = json.loads(shop.read(".claude/settings.json"))
    assert (settings["model"], settings["hooks"]["PreToolUse"][0]) == ("opus", theirs["hooks"]["PreToolUse"][0])
    wired = files_of(shop)
    assert "already" in init(shop, *ALL_AGENTS)
    assert files_of(shop) == wired
    assert shop.interlock("uninstall").returncode == 0
    assert files_of(shop) == before


def test_uninstall_keeps_later_edits(shop):
    init(shop)
    shop.write({".claude/settings.json": json.dumps(json.loads(shop.read(".claude/settings.json")) | {"model": "x"})})
    shop.interlock("uninstall")
    assert json.loads(shop.read(".claude/settings.json")) == {"model": "x"}


@pytest.mark.parametrize(
    "text",
    ['#!/bin/sh\necho theirs >> "$1"\n', "#!/usr/bin/env python\nimport sys\nopen(sys.argv[1], 'a').write('theirs')\n"],
)
def test_an_existing_hook_still_runs(shop, text):
    script(shop, HOOK, text)
    init(shop)
    shop.commit()
    assert "theirs" in shop.git("log", "-1", "--format=%B")
    assert is_guarded(shop)
    shop.interlock("uninstall")
    assert [path.read_text() for path in (shop.root / ".git/hooks").iterdir()] == [text]


def test_a_hooks_folder_shared_with_other_repositories(shop, tmp_path):
    shop.git("config", "--global", "core.hooksPath", tmp_path / "hooks")
    other = Project.create(tmp_path / "other", shop.environment)
    other.commit({"cart.py": shop.read("cart.py"), TESTS: WHOLE})
    init(shop)
    assert (is_guarded(shop), is_guarded(other)) == (True, False)
    assert shop.interlock("doctor").returncode == 0


def test_nothing_committed_names_this_machine(shop):
    init(shop, *ALL_AGENTS)
    shop.commit()
    assert ".claude/settings.local.json" not in shop.git("ls-files")
    assert shop.run("git", "grep", "-e", BIN, "-e", shop.root).returncode == 1


def test_local_leaves_nothing_to_commit_and_its_policy_holds(shop):
    init(shop, "--local", "--strict", *ALL_AGENTS)
    assert shop.git("status", "--porcelain") == ""
    shop.write({"cart.py": shop.read("cart.py").replace(" -> int", "", 1)})
    assert "shape/annotations" in shop.run("git", "commit", "-am", "untyped").stderr
    assert shop.git("log", "--format=%s") == "start"


def test_wiring_that_git_ignores_is_named(shop):
    shop.commit({".gitignore": ".claude/\n"})
    notes = [line for line in init(shop).splitlines() if line.startswith("Git ignores")]
    assert [note.partition(": ")[2] for note in notes] == ["git add -f .claude/settings.json"]


def test_a_short_path_still_finds_the_tool(shop):
    init(shop)
    assert is_guarded(shop, SHORT_PATH)
    assert claude_hook(shop, SHORT_PATH)["decision"] == "block"


def test_the_hook_works_from_a_subfolder_a_worktree_and_a_folder_that_is_gone(shop):
    init(shop)
    shop.commit()
    shop.git("worktree", "add", "-q", "../linked")
    (shop.root / "gone").mkdir()
    for start in ("cd tests", "cd ../linked", "cd gone; rmdir ../gone"):
        assert claude_hook(shop, SHORT_PATH | {"CLAUDE_PROJECT_DIR": str(shop.root)}, start)["decision"] == "block"


def test_the_spare_hooks_for_claude_are_hidden_from_copilot_unless_they_are_the_only_ones(shop):
    init(shop, "--local", "--agent", "claude")
    assert '"bash"' not in shop.read(".claude/settings.local.json")
    init(shop)
    assert '"bash": ":"' in shop.read(".claude/settings.local.json")
    assert '"bash"' not in shop.read(".claude/settings.json")


def test_lefthook_gets_the_gate_in_its_local_settings(shop):
    theirs = "colors: false\n"
    shop.commit({"lefthook.yml": "prepare-commit-msg:\n  commands: {}\n"})
    shop.write({"lefthook-local.yml": theirs})
    init(shop)
    settings = yaml.safe_load(shop.read("lefthook-local.yml"))
    assert settings == {"colors": False, "prepare-commit-msg": {"commands": {"interlock": {"run": COMMIT_GATE}}}}
    assert "lefthook" not in shop.git("status", "--porcelain")
    shop.interlock("uninstall")
    assert shop.read("lefthook-local.yml") == theirs


def test_a_teammate_without_the_tool_is_told_and_not_blocked(shop):
    init(shop)
    shop.git("config", "--unset", "interlock.program")
    assert list(claude_hook(shop, SHORT_PATH)) == ["systemMessage"]
    done = shop.run("git", "commit", "--allow-empty", "-m", "x", env=SHORT_PATH)
    assert (done.returncode, "not installed" in done.stderr) == (0, True)


def test_agents_in_use_are_found(shop):
    shop.write({"GEMINI.md": ""})
    report = json.loads(shop.interlock("init", "--format", "json", env=SHORT_PATH).stdout)
    assert "gemini" in report["agents"]
    assert ".gemini/settings.json" in report["commit"]


@pytest.mark.parametrize("text", ["{", "[]", '{"hooks": {"Stop": 1}}'])
def test_settings_that_cannot_be_read_are_left_alone(shop, text):
    shop.write({".claude/settings.json": text})
    before = files_of(shop)
    done = shop.interlock("init", "--agent", "claude")
    assert (done.returncode, "settings.json" in done.stderr) == (2, True)
    assert files_of(shop) == before


def test_strict_tightens_an_existing_policy(shop):
    shop.write({"interlock.toml": '# ours\n[rules]\n"shape/complexity" = "off"\n'})
    init(shop, "--strict")
    assert shop.read("interlock.toml") == 'preset = "strict"\n# ours\n[rules]\n"shape/complexity" = "off"\n'


def dead_gates(project, env=None):
    done = project.interlock("doctor", "--format", "json", env=env)
    dead = [(gate["host"], gate["gate"]) for gate in json.loads(done.stdout)["gates"] if not gate["ok"]]
    assert done.returncode == bool(dead)
    return dead


def test_doctor_proves_every_gate_and_leaves_nothing(shop):
    init(shop, *ALL_AGENTS)
    before = sorted(shop.root.rglob("*")), files_of(shop)
    assert dead_gates(shop) == []
    assert (sorted(shop.root.rglob("*")), files_of(shop)) == before


def test_doctor_finds_dead_gates(shop):
    init(shop, "--agent", "claude", "--agent", "codex")
    shop.git("config", "core.hooksPath", "missing")
    shop.write({".claude/settings.local.json": '{"disableAllHooks": true}', "interlock.toml": "version = 2\n"})
    only_the_shell = shop.read(".codex/hooks.json").replace('"hooks": [', '"matcher": "Bash", "hooks": [')
    shop.write({".codex/hooks.json": only_the_shell})
    assert dead_gates(shop) == [("policy", "loads"), ("git", "commit"), ("claude", "all"), ("codex", "write")]
