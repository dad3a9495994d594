"""A person's own policy holds at the local gates, and can only add."""

import json
from pathlib import Path

import pytest

import interlock
from interlock.hosts.edits import Write
from interlock.policy.parse import parse
from interlock.policy.personal import with_personal
from interlock.rules.catalogue import CATALOGUE
from tests.hosts.replay import sample
from tests.judging import comparison_of, findings_of, judge
from tests.shop import CHEAT, TESTS, Agent, rules_of
from tests.support import BIN

SHIELD = '[[shield]]\nid = "s"\nregex = "{}"\n'


def both(theirs, mine):
    return with_personal(parse(theirs, CATALOGUE), parse(mine, CATALOGUE))


@pytest.fixture
def personal(environment):
    path = Path(environment["HOME"], ".config/interlock/interlock.toml")
    path.parent.mkdir(parents=True)
    return path


def test_only_what_is_stricter_is_used():
    theirs = 'protect = ["a"]\n[rules]\n"shape/complexity" = {limit = 10}\n"tests/skipped" = "off"\n'
    mine = """exclude = ["**"]\non_error = "warn"\nprotect = ["b", "!a"]\n[rules]\n"tests/deleted" = "off"
"shape/complexity" = {level = "block", limit = 20}\n"tests/skipped" = "warn"
"shield/float-money" = {words = ["toll"]}"""
    policy = both(theirs, mine)
    assert (policy.exclude, policy.on_error, policy.protects("a"), policy.protects("b")) == ([], "block", True, True)
    assert [policy.level(rule) for rule in ("tests/deleted", "tests/skipped")] == ["block", "warn"]
    assert policy.setting("shape/complexity") == {"level": "block", "limit": 10}
    assert {"toll", "price"} <= set(policy.option("shield/float-money", "words"))
    assert len(policy.unused) == 4


@pytest.mark.parametrize("key", ["protect", "append_only"])
def test_an_exception_in_one_list_takes_nothing_from_the_other(key):
    policy = both(f'{key} = ["m/**", "!m/x", "!m/y"]', f'{key} = ["m/x", "n", "!n/a", "!m/z"]')
    before = dict.fromkeys(["m/x", "m/y", "m/z", "n/a", "n/b"], "a\n")
    verdict = judge(comparison_of(before, dict.fromkeys(before, "b\n")), policy)
    assert [each.path for each in findings_of(verdict, "policy/protected")] == ["m/x", "m/z", "n/b"]


def test_a_shield_does_not_replace_the_repositorys():
    policy = both(SHIELD.format("a"), '[rules]\n"custom/s" = "warn"\n' + SHIELD.format("b"))
    levels = [(each["regex"], policy.level(f"custom/{each['id']}")) for each in policy.shields]
    assert levels == [("a", "block"), ("b", "warn")]


def test_it_holds_locally_and_not_in_ci(shop, personal):
    personal.write_text('exclude = ["**"]\ndeny_commands = ["ls"]\n' + SHIELD.format("zzz"))
    agent = Agent(shop)
    assert [agent.write("a.txt", "zzz\n").allowed, agent.shell("ls").allowed] == [False, False]
    assert "Do not run: ls" in interlock.contract(shop.root)
    shop.write({"a.txt": "zzz\n", TESTS: CHEAT})
    verdict = interlock.check(shop.root)
    assert rules_of(verdict) == ["custom/s", "tests/deleted"]
    assert "not used: `exclude` would allow more" in [each.reason for each in verdict.skipped]
    assert rules_of(interlock.check(shop.root, base="HEAD")) == ["tests/deleted"]


def test_one_that_does_not_load_is_named(shop, tmp_path, monkeypatch):
    (tmp_path / "interlock").mkdir()
    (tmp_path / "interlock/interlock.toml").write_text("protekt = []\n")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    with pytest.raises(interlock.InterlockError, match=f"{tmp_path}/interlock/interlock.toml:1: unknown key"):
        interlock.check(shop.root)


def test_a_hook_parses_neither_it_nor_a_shared_policy_twice(shop, personal):
    personal.write_text('protect = ["mine"]\n')
    shop.write({"interlock.toml": 'extends = ["base.toml"]\n', "base.toml": 'protect = ["ours"]\n'})
    assert shop.interlock("update").returncode == 0
    shop.commit()
    payload = json.dumps(sample("claude", "before", str(shop.root), Write("notes.txt", "a\n")))
    hook = (BIN / "python", "-X", "importtime", "-m", "interlock", "hook", "claude")
    imports = [shop.run(*hook, stdin=payload).stderr for _ in range(2)]
    assert ["tomli" in each for each in imports] == [True, False]
