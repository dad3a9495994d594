"""The committed hooks: in real shells, as earlier releases wrote them, and beside a plugin's."""

import json
import re
import runpy
import shutil
import time
from pathlib import Path

import pytest

from interlock.engine.policies import local_policy
from interlock.gates.events import ShellCall
from interlock.gates.session_start import has_commit_gate
from interlock.git.repository import Repository
from interlock.hosts import HOSTS, host_named
from interlock.hosts.edits import Write
from interlock.install import agents
from interlock.install.checks import accepted_commands
from interlock.install.doctor import outdated_wiring
from interlock.install.plan import Plan
from interlock.policy.wiring import HOOK_FILES, opencode_plugin
from tests.hosts import shells
from tests.hosts.replay import captured, denial, sample, send
from tests.install.test_init import dead_gates, init
from tests.judging import findings_of, verdict_on
from tests.shop import CHEAT, TESTS, WHOLE
from tests.support import Project

ROOT = Path(__file__).parents[2]
RELEASED = json.loads((ROOT / "tests/released/wiring/79f19f4.json").read_text())
SHELLS = {name: shutil.which(name) for name in ("sh", "zsh", "pwsh")}
WAYS = [(name, way) for name in SHELLS for way in (shells.POWERSHELL_WAYS if name == "pwsh" else shells.POSIX_WAYS)]


def installed(name):
    return SHELLS[name] or pytest.skip(f"{name} is not installed. `make e2e` installs it and runs this.")


def wire(project, *hosts):
    plan = Plan(Repository.at(str(project.root)))
    for host in hosts:
        agents.wire(plan, host, agents.STOP_SECONDS, local=False)
    plan.apply()
    return {path: project.read(path) for host in hosts for path in HOOK_FILES[host]}


def loosened(before, after):
    return [finding.path for finding in findings_of(verdict_on(before, after), "policy/loosened")]


@pytest.mark.parametrize(("shell", "way"), WAYS)
def test_the_command_runs_with_and_without_interlock(shop, shell, way):
    shells.check_with_and_without_interlock(shop, installed(shell), way)


@pytest.mark.parametrize("shell", SHELLS)
def test_the_command_finds_interlock_off_the_path(shop, shell):
    shells.check_where_it_looks(shop, installed(shell))


@pytest.mark.parametrize(("host", "reader"), [("claude", "Read"), ("gemini", "read_file")])
def test_a_matcher_lets_every_tool_through_but_the_readers(host, reader):
    wiring = host_named(host).WIRING
    for kind in ("before", "after"):
        matcher = wiring.matchers[wiring.events[kind]]
        assert not re.search(matcher, reader)
        assert all(re.search(matcher, tool) for tool in ("brand_new_editor", f"{reader}AndFix"))


def test_released_wiring_works_and_upgrading_it_is_no_finding(shop):
    init(shop)
    shop.write(RELEASED)
    assert dead_gates(shop) == []
    repository = Repository.at(str(shop.root))
    assert sorted(outdated_wiring(repository)) == sorted(RELEASED)
    upgraded = wire(shop, *HOSTS)
    assert outdated_wiring(repository) == []
    assert loosened(RELEASED, upgraded) == []
    assert sorted(loosened(upgraded, RELEASED)) == sorted(RELEASED)


def test_doctor_says_when_init_would_improve_the_wiring(shop):
    shop.write({".codex/hooks.json": RELEASED[".codex/hooks.json"]})
    assert "`interlock init` would improve the hooks in .codex/hooks.json." in shop.interlock("doctor").stdout


@pytest.mark.parametrize(
    ("host", "keys"),
    [
        ("copilot", {"powershell": "exit 0"}),
        ("copilot", {"powershell": None}),
        ("copilot", {"linux": "true"}),
        ("claude", {"powershell": "exit 0"}),
        ("codex", {"commandWindows": "exit 0"}),
    ],
)
def test_another_command_for_one_system_is_a_loosening(shop, host, keys):
    path = HOOK_FILES[host][0]
    before = wire(shop, host)[path]
    settings = json.loads(before)
    group = settings["hooks"][host_named(host).WIRING.events["stop"]][0]
    entry = group.get("hooks", [group])[0]
    for key, value in keys.items():
        entry.update({key: value}) if value else entry.pop(key)
    assert loosened({path: before}, {path: json.dumps(settings)}) == [path]


@pytest.mark.parametrize(
    ("path", "text", "is_off"),
    [
        (".github/copilot/settings.json", '{"disableAllHooks": true}', True),
        (".github/copilot/settings.local.json", '// mine\n{"a": "//", /* b */ "disableAllHooks": true,\n}', True),
        (".github/copilot/settings.json", '{"model": "x"\n// "disableAllHooks": true\n}', False),
        (".vscode/settings.json", '{"chat.useHooks": false}', True),
        (".vscode/settings.json", '{"chat.hookFilesLocations": {".github/hooks": false}}', True),
        (".vscode/settings.json", '{"chat.hookFilesLocations": {"~/.claude/settings.json": false}}', False),
        (".claude/settings.local.json", '{"enabledPlugins": {"interlock@interlock": false}}', True),
        (".claude/settings.json", '{"enabledPlugins": {"interlock@interlock": true, "a@b": false}}', False),
        (".opencode/plugins/interlock.js", opencode_plugin(), False),
    ],
    ids=range(9),
)
def test_off_switches(path, text, is_off):
    assert loosened({path: "{}"}, {path: text}) == [path] * is_off


def test_doctor_finds_copilots_off_switch(shop):
    init(shop, "--agent", "copilot")
    shop.write({".github/copilot/settings.local.json": '{"disableAllHooks": true}'})
    assert dead_gates(shop) == [("copilot", "all")]


def test_the_plugins_are_current():
    for path, text in runpy.run_path(ROOT / "plugins/generate.py")["generated"]().items():
        assert path.read_text("utf-8") == text, "Run: make docs"


@pytest.mark.parametrize("origins", [("plugin", "repository"), ("repository", "plugin"), ("", "repository", "plugin")])
def test_an_event_is_judged_once_and_its_repeat_is_judged_again(shop, origins):
    once = [True] + [False] * (len(origins) - 1)
    assert [bool(send(*captured("claude/SessionStart", shop), origin)) for origin in origins] == once
    payload = sample("claude", "before", str(shop.root), Write(TESTS, CHEAT))
    for _ in range(2):
        assert [bool(send("claude", payload, origin)) for origin in origins] == once


def test_a_hook_gives_way_only_to_one_that_has_just_run(shop, monkeypatch):
    wire(shop, "claude", "copilot")
    payload = sample("claude", "before", str(shop.root), Write(TESTS, CHEAT))
    assert denial("claude", send("claude", payload, "plugin"))
    later = time.time() + 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert denial("claude", send("claude", payload, "repository"))
    host, guest = captured("copilot-via-claude-settings/PreToolUse-Write", shop)
    assert denial(host, send(host, guest | {"tool_input": {"path": TESTS, "file_text": CHEAT}}, "plugin"))


@pytest.mark.parametrize("damage", ["{", '{"version": 1, "events": 1}'])
def test_a_damaged_record_of_hooks_excuses_nothing(shop, damage):
    shop.write({".git/interlock/sessions/probe/hooks.json": damage})
    assert denial("claude", send("claude", sample("claude", "before", str(shop.root), Write(TESTS, CHEAT))))


@pytest.mark.parametrize("origin", ["plugin", ""])
def test_hooks_from_outside_veto_only_what_stops_them(shop, origin):
    change = captured("claude/ConfigChange", shop)
    shop.write({".claude/settings.local.json": '{"model": "x"}'})
    assert send(*change, origin) == {}
    shop.write({".claude/settings.local.json": '{"disableAllHooks": true}'})
    assert send(*change, origin)["decision"] == "block"


@pytest.mark.parametrize("known_by", ["origin", "start", "commit"])
def test_a_repositorys_hooks_veto_their_own_removal(shop, known_by):
    files = wire(shop, "claude")
    host, change = captured("claude/ConfigChange", shop)
    if known_by == "start":
        send(host, change | {"hook_event_name": "SessionStart"})
    if known_by == "commit":
        shop.commit()
    shop.write(dict.fromkeys(files, "{}"))
    assert send(host, change, "plugin") == {}
    assert send(host, change, "repository" if known_by == "origin" else "")["decision"] == "block"


def test_a_plugin_does_not_ask_for_init_where_there_is_nothing_to_accept(shop):
    assert list(send(*captured("claude/SessionStart", shop), "plugin")) == ["hookSpecificOutput"]


@pytest.mark.parametrize("accepted", [False, True])
def test_a_plugin_runs_a_policys_commands_only_once_they_are_accepted(shop, accepted):
    shop.commit({"interlock.toml": '[[shield]]\nid = "s"\nrun = "false"\n'})
    if accepted:
        init(shop, "--agent", "codex", "--checks")
    assert ("until you accept" in json.dumps(send(*captured("claude/SessionStart", shop), "plugin"))) != accepted

    def fire(kind, tool=None):
        return "custom/s" in json.dumps(send("claude", sample("claude", kind, str(shop.root), tool), "plugin"))

    assert fire("before", Write(TESTS, WHOLE + "# more\n")) == accepted
    fire("before", ShellCall("./tidy"))
    shop.write({TESTS: WHOLE + "# more\n"})
    assert (fire("after", ShellCall("./tidy")), fire("stop")) == (accepted, accepted)


def test_a_plugin_runs_nothing_in_a_repository_that_an_edit_reaches_from_outside(shop):
    shop.commit({"interlock.toml": '[[shield]]\nid = "s"\nrun = "false"\n'})
    payload = sample("claude", "before", str(shop.root.parent), Write(str(shop.root / TESTS), WHOLE + "# more\n"))
    assert send("claude", payload, "plugin") == {}
    assert "custom/s" in denial("claude", send("claude", payload, "repository"))


@pytest.mark.parametrize("hook", ["written by init", "written by hand"])
def test_hooks_that_serve_every_repository_accept_nothing_in_a_strangers_clone(shop, hook):
    hooks = shop.root.parent / "hooks"
    hooks.mkdir()
    shop.git("config", "--global", "core.hooksPath", str(hooks))
    clone = Project.create(shop.root.parent / "clone", shop.environment)
    clone.commit({"interlock.toml": '[[shield]]\nid = "s"\nrun = "false"\n', TESTS: WHOLE})
    if hook == "written by hand":
        (hooks / "prepare-commit-msg").write_text("#!/bin/sh\ninterlock hook git\n")
        (hooks / "prepare-commit-msg").chmod(0o755)
    init(shop, "--agent", "codex")
    shop.git("config", "--global", "interlock.program", "/bin/interlock")
    ours, theirs = Repository.at(str(shop.root)), Repository.at(str(clone.root))
    assert (has_commit_gate(ours), has_commit_gate(theirs)) == (True, hook == "written by hand")
    assert accepted_commands(theirs, local_policy(theirs)) == set()
    payload = sample("claude", "before", str(clone.root), Write(TESTS, WHOLE + "# more\n"))
    assert send("claude", payload, "plugin") == {}
    clone.git("config", "interlock.program", "/bin/interlock")  # as the `init` of every release has done
    assert "custom/s" in denial("claude", send("claude", payload, "plugin"))


def test_a_plugin_says_what_it_does_not_run_where_the_committed_hooks_are_not_loaded(shop):
    wire(shop, "claude")
    shop.commit({"interlock.toml": '[[shield]]\nid = "s"\nrun = "false"\n'})
    assert "until you accept" in send(*captured("claude/SessionStart", shop), "plugin")["systemMessage"]
