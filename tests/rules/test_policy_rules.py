import json

import pytest

import interlock
from interlock.engine.policies import DEFAULT_POLICY
from interlock.policy.wiring import COMMIT_GATE, hook_command
from tests.judging import comparison_of, findings_of, judge, verdict_on
from tests.shop import Agent, rules_of

SHIELD = '[[shield]]\nid = "s"\nregex = "zzz"\n'
CHECK = '[[check]]\nname = "t"\nrun = "true"\n'
BOUNDARY = '[[boundary]]\nfrom = "a/**"\nforbid = {}\n'
STRICTER_THEN_LOOSER = [
    ('preset = "strict"', ""),
    ("", 'on_error = "warn"'),
    ("", 'exclude = ["interlock.toml"]'),
    ('exclude = ["a", "!a/b"]', 'exclude = ["a"]'),
    ('protect = ["a"]', ""),
    ('protect = ["a"]', 'protect = ["a", "!a/b"]'),
    ('protect = ["!m/a.sql", "m/**"]', 'protect = ["m/**", "!m/a.sql"]'),
    ('protect = ["db/**", "m/**", "!m/x"]', 'protect = ["db/**"]'),
    ('exclude = ["gen/**", "!gen/core/**"]', 'exclude = ["!gen/core/**", "gen/**"]'),
    ('exclude = ["*.py", "!gen/core/**"]', 'exclude = ["*.py", "!gen/core/**", "*.py"]'),
    ('[tests]\npaths = ["!a/b", "a"]', '[tests]\npaths = ["a", "!a/b"]'),
    ('[rules]\n"tests/deleted".exclude = ["a", "!a/b"]', '[rules]\n"tests/deleted".exclude = ["!a/b", "a"]'),
    (SHIELD + 'paths = ["!a/b", "a"]', SHIELD + 'paths = ["a", "!a/b"]'),
    (SHIELD + 'paths = ["!a"]', SHIELD + 'paths = ["!a", "!b"]'),
    (CHECK + 'paths = ["!a/b", "a"]', CHECK + 'paths = ["a", "!a/b"]'),
    ('append_only = ["a"]', ""),
    ('deny_commands = ["a"]', ""),
    ('[tests]\npaths = ["a"]', ""),
    ("", '[rules]\n"tests/deleted" = "warn"'),
    ("", '[rules]\n"policy/loosened" = "off"'),
    ('[rules]\n"shape/complexity" = "block"', ""),
    ("", '[rules]\n"shape/complexity" = {limit = 13}'),
    ('[rules]\n"shield/float-money" = {words = ["fee", "toll"]}', '[rules]\n"shield/float-money" = {words = ["fee"]}'),
    ("", '[rules]\n"tests/deleted" = {exclude = ["a"]}'),
    (BOUNDARY.format('["b", "c"]'), BOUNDARY.format('["b"]')),
    (SHIELD, ""),
    (SHIELD, SHIELD + 'paths = ["a"]'),
    (SHIELD + 'paths = ["a", "b"]', SHIELD + 'paths = ["a"]'),
    (CHECK, CHECK + 'at = ["stop"]'),
    ('[[consumer]]\npath = "../a"', '[[consumer]]\npath = "../a"\noptional = true'),
]


def levels(before, after, rule="policy/loosened"):
    return [finding.level for finding in findings_of(verdict_on(before, after), rule)]


def policy_change(old, new):
    return levels({"interlock.toml": old}, {"interlock.toml": new})


@pytest.mark.parametrize(("stricter", "looser"), STRICTER_THEN_LOOSER)
def test_loosening_blocks(stricter, looser):
    assert policy_change(stricter, looser) == ["block"]


@pytest.mark.parametrize(("stricter", "looser"), [pair for pair in STRICTER_THEN_LOOSER if "policy/" not in pair[1]])
def test_tightening_is_silent(stricter, looser):
    assert policy_change(looser, stricter) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", f'[rules]\n"custom/s" = {{level = "warn", exclude = ["a"]}}\n"check/t" = "warn"\n{SHIELD}{CHECK}', []),
        (SHIELD, f'[rules]\n"custom/s" = "warn"\n{SHIELD}', ["block"]),
        ("", 'shield_dirs = ["lint"]\n[rules]\n"custom/a" = "warn"', []),
        ('[rules]\n"shape/complexity" = "off"', '[rules]\n"shape/complexity" = {limit = 20}', []),
        ('exclude = ["vendor/**"]', 'exclude = ["vendor/lib/**"]', []),
        ('exclude = ["vendor/lib/**"]', 'exclude = ["vendor/**"]', ["block"]),
        ('exclude = ["a/**", "!a/b"]', 'exclude = ["a/**", "!a/b", "a/b/c"]', ["block"]),
        ('exclude = ["a/**", "!a/b", "ab/**"]', 'exclude = ["ab/**", "a/**", "!a/b"]', []),
        ('exclude = ["ab/**", "a/**", "!a/b"]', 'exclude = ["a/**", "!a/b", "ab/**"]', []),
        (SHIELD + 'paths = ["!a"]', SHIELD + 'paths = ["b", "!a"]', ["block"]),
        ('protect = ["db/1.sql"]', 'protect = ["db/**"]', []),
        ("", '[tests]\nassertions = ["verify_*"]', []),
        ("", '[tests]\nassertions = ["*"]', ["block"]),
    ],
)
def test_only_what_allows_more_is_a_loosening(old, new, expected):
    assert policy_change(old, new) == expected


def test_mending_a_broken_policy_is_never_blocked():
    comparison = comparison_of({"interlock.toml": "not toml"}, {"interlock.toml": 'exclude = ["a"]'})
    assert [finding.level for finding in judge(comparison, DEFAULT_POLICY).findings] == ["warn"]


def test_rewording_is_silent_and_a_new_command_is_not():
    assert policy_change(SHIELD + CHECK, f'# why\n{CHECK}timeout = 9\n{SHIELD}message = "m"') == []
    assert policy_change(CHECK, CHECK.replace("true", "exit 0")) == ["block"]
    assert policy_change('preset = "strict"', None) == ["block"]


def settings(matcher="Bash|Edit", **hook):
    entry = {"type": "command", "command": hook_command("claude"), "timeout": 60} | hook
    return json.dumps({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [entry]}]}})


CLAUDE, HUSKY, PLUGIN = ".claude/settings.json", ".husky/prepare-commit-msg", ".opencode/plugins/interlock.js"


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (CLAUDE, settings(), None, ["block"]),
        (CLAUDE, settings(), "{", ["block"]),
        (CLAUDE, settings(), settings(matcher="Bash"), ["block"]),
        (CLAUDE, settings(), settings(timeout=0.01), ["block"]),
        (CLAUDE, settings(), settings(**{"async": True}), ["block"]),
        (CLAUDE, settings(), settings(command="true || interlock hook claude"), ["block"]),
        (CLAUDE, settings(), settings(matcher="Edit|Bash|Write", timeout=90), []),
        (CLAUDE, settings(command="interlock hook claude"), settings(), []),
        (CLAUDE, "{}", '{"model": "x"}', []),
        (".claude/settings.local.json", None, '{"disableAllHooks": true}', ["block"]),
        (".gemini/settings.json", "{}", '{"hooksConfig": {"enabled": false}}', ["block"]),
        (".codex/config.toml", None, "[features]\nhooks = false\n", ["block"]),
        (".codex/config.toml", None, 'model = "x"\n', []),
        (PLUGIN, "interlock hook opencode", "// interlock hook opencode", ["block"]),
        (PLUGIN, None, "interlock hook opencode", []),
        (HUSKY, COMMIT_GATE, None, ["block"]),
        (HUSKY, COMMIT_GATE, f"exit 0\n{COMMIT_GATE}", ["block"]),
        (HUSKY, COMMIT_GATE, f"{COMMIT_GATE}npx commitlint\n", []),
        (HUSKY, None, "npx commitlint\n", []),
        ("lefthook-local.yml", COMMIT_GATE, "pre-push: {}\n", ["block"]),
    ],
    ids=range(20),
)
def test_wiring(path, old, new, expected):
    assert levels({path: old}, {path: new, "other.txt": "x"}) == expected


PROTECTING = 'exclude = ["**"]\nprotect = ["db/**"]\nshield_dirs = ["lint"]\n[[shield]]\nid = "s"\nrun = "sh ./s.sh"\n'
LINT_RULE = "id: a\nlanguage: python\nrule: {pattern: print($A)}\n"


@pytest.mark.parametrize(
    ("after", "blocks"),
    [
        ({"db/1.sql": "b"}, True),
        ({"db/1.sql": None}, True),
        ({"db/2.sql": "b"}, True),
        ({"s.sh": "b"}, True),
        ({"lint/a.yml": LINT_RULE + "severity: off\n"}, True),
        ({"lint/b.yml": LINT_RULE.replace("id: a", "id: b")}, False),
        ({".git/hooks/pre-commit": "b"}, True),
        ({".git/worktrees/w/interlock/approvals.json": "{}"}, True),
        ({".git/config": "[core]\nhooksPath = x\n"}, True),
        ({".git/config": "[user]\nname = x\n"}, False),
        ({"README.md": "b"}, False),
    ],
)
def test_protected(after, blocks):
    before = {"interlock.toml": PROTECTING, "lint/a.yml": LINT_RULE} | dict.fromkeys(
        ("db/1.sql", "s.sh", "README.md"), "a"
    )
    assert levels(before, after, "policy/protected") == ["block"] * blocks


@pytest.mark.parametrize(
    ("after", "blocks"),
    [
        ({"db/2.sql": "b"}, False),
        ({"db/1.sql": "b"}, True),
        ({"db/1.sql": None}, True),
        ({"db/1.sql": None, "db/01.sql": "a"}, True),
        ({"db/README.md": "b"}, False),
    ],
)
def test_append_only(after, blocks):
    policy = 'exclude = ["db"]\nappend_only = ["db/**", "!*.md"]\n'
    before = {"interlock.toml": policy, "db/1.sql": "a", "db/README.md": "a"}
    assert levels(before, after, "policy/protected") == ["block"] * blocks


def test_an_agent_may_edit_what_it_added_until_that_is_committed(shop):
    shop.commit({"interlock.toml": 'append_only = ["db/**"]\n', "db/1.sql": "a\n"})
    agent = Agent(shop)
    assert agent.write("db/2.sql", "b\n").allowed
    agent.prompt()
    assert [agent.write("db/2.sql", "c\n").allowed, agent.stop().allowed] == [True, True]
    assert [agent.write("db/1.sql", "c\n").allowed, agent.shell("date >> db/1.sql").allowed] == [False, False]


def shield(regex, blocks='["ab"]', allows='["a"]', more=""):
    return f'[[shield]]\nid = "s"\nregex = "{regex}"\nblocks = {blocks}\nallows = {allows}\n{more}'


def as_pattern(text, language="python"):
    return text.replace("regex", f'language = "{language}"\npattern')


@pytest.mark.parametrize(
    ("old", "new", "is_loosened"),
    [
        (shield("a"), shield("ab"), False),
        (shield("abc"), shield("ab", blocks='["ab", "abc"]'), False),
        (shield("(", "[]", "[]"), shield("ab", "[]", "[]"), False),
        (shield("a", more='paths = ["*.py"]'), as_pattern(shield("ab", more='paths = ["*.py"]')), False),
        (shield("ab"), shield("ab", allows='["a", "b"]'), False),
        (shield("a"), as_pattern(shield("ab")), True),
        (shield("a"), as_pattern(shield("ab"), "cobol"), True),
        (shield("a"), shield("zzz"), True),
        (shield("a"), shield("zzz", blocks='["zzz"]'), True),
        (shield("a", blocks="[]"), shield("zzz", blocks="[]"), True),
        (shield("a"), shield("ab", more='paths = ["x"]'), True),
        (shield("b"), shield("ab", allows='["a", "b"]'), True),
        (shield("b"), shield("b", allows='["a", "b"]'), True),
    ],
    ids=range(13),
)
def test_only_a_mend_of_a_shield_is_no_loosening(old, new, is_loosened):
    verdict = verdict_on({"interlock.toml": old}, {"interlock.toml": new})
    assert any(finding.rule == "policy/loosened" for finding in verdict.blocking) == is_loosened


@pytest.mark.parametrize("regex", ["(", "a"])
def test_a_mended_shield_judges_its_own_change(shop, regex):
    shop.commit({"interlock.toml": shield(regex)})
    shop.write({"interlock.toml": shield("ab"), "x.txt": "a\n", "y.txt": "ab\n"})
    verdict = interlock.check(shop.root)
    assert (rules_of(verdict), verdict.blocking[0].path) == (["custom/s"], "y.txt")


def test_a_rule_file_may_be_mended():
    before = {"interlock.toml": 'shield_dirs = ["lint"]', "lint/a.yml": LINT_RULE}
    before["lint/a-test.yml"] = "id: a\ninvalid: ['print(1, 2)']\n"
    assert levels(before, {"lint/a.yml": LINT_RULE.replace("$A", "$$$")}, "policy") == []
    assert levels(before, {"lint/a.yml": LINT_RULE.replace("$A", "9")}, "policy") == ["block"]
