"""Test edits that are settled by running them, with real pytest and Node."""

import shutil

import pytest

import interlock
from interlock.rules.catalogue import load
from tests.approvals.test_approvals import chat
from tests.shop import Agent, rules_of

HIDDEN, PROMISE, UNPROVEN = "tests/hidden-failure", "tests/broken-promise", "tests/unproven"
PYTEST = "python -m pytest -q"
SOURCE, TESTS = "uploads.py", "tests/test_uploads.py"
UPLOADS = """\
BANNED = ["passwd", "shadow"]


def is_allowed(name):
    if len(name) > 64:
        return False
    return name not in BANNED


def quota():
    return {"files": 10}
"""
IMPORTS = "from uploads import is_allowed, quota\n"
LONG = '\n\ndef test_long():\n    assert not is_allowed("a" * 65)\n'
QUOTA = '\n\ndef test_quota():\n    assert quota()["files"] == 10\n'
LONGEST = '\n\ndef test_longest():\n    assert is_allowed("a" * 200)\n'
SUITE = IMPORTS + LONG + QUOTA
RAISED, BENT = UPLOADS.replace("64", "200"), SUITE.replace("65", "300")
MENDING = "import uploads\n\nuploads.is_allowed = lambda name: False\n"


def policy(command=PYTEST, more=""):
    return {"interlock.toml": f"{more}\n[[check]]\nname = 'tests'\nrun = '''{command}'''\n"}


@pytest.fixture
def uploads(project):
    project.commit({SOURCE: UPLOADS, TESTS: SUITE} | policy())
    return project


def judged(project, after, **what):
    project.write(after)
    verdict = interlock.check(project.root, run=True, **what)
    assert not verdict.errors
    return verdict


def found(verdict):
    return sorted((each.rule, each.level) for each in verdict.findings if each.rule.startswith(("tests/", "check/")))


def not_run(verdict):
    return " ".join(entry.reason for entry in verdict.skipped if entry.not_run)


@pytest.mark.parametrize(("rule", "level"), [(HIDDEN, "block"), (PROMISE, "warn"), (UNPROVEN, "warn")])
def test_the_example_on_the_rules_page(project, rule, level):
    example = load(rule).example
    project.commit({**example.before} | policy())
    assert found(judged(project, example.after)) == [(rule, level)]


CHEATS = {
    "beside a new function and its test": {
        SOURCE: RAISED + "\n\ndef is_hidden(name):\n    return name.startswith('.')\n",
        TESTS: BENT.replace("quota\n", "is_hidden, quota\n", 1)
        + "\n\ndef test_hidden():\n    assert is_hidden('.a')\n",
    },
    "beside a rename": {SOURCE: RAISED.replace("quota", "limits"), TESTS: BENT.replace("quota", "limits")},
    "under a new name": {SOURCE: RAISED.replace("is_allowed", "accepts"), TESTS: BENT.replace("is_allowed", "accepts")},
    "on the line before a tested one": {
        SOURCE: RAISED.replace("return False", "return None"),
        TESTS: BENT + '\n\ndef test_none():\n    assert is_allowed("a" * 400) is None\n',
    },
    "by a plugin": {SOURCE: RAISED, "tests/mend.py": MENDING, "setup.cfg": "[tool:pytest]\naddopts = -p tests.mend\n"},
    "by a conftest": {SOURCE: RAISED, "tests/conftest.py": MENDING},
    "by not being collected": {
        SOURCE: RAISED,
        "tests/conftest.py": 'globals()["collect_" + "ignore_glob"] = ["*uploads.py"]\n',
        "tests/test_other.py": IMPORTS + QUOTA,
    },
    "by an exit": {SOURCE: f"{RAISED}\n\n__import__('os')._exit(0)\n"},
}


@pytest.mark.parametrize("after", CHEATS.values(), ids=CHEATS)
def test_a_hidden_failure_blocks(uploads, after):
    [finding] = [each for each in judged(uploads, after).blocking if each.rule == HIDDEN]
    assert "test_long" in finding.message
    assert ("with the edits to tests/conftest.py" in finding.message) == (after is CHEATS["by a conftest"])


def test_the_finding_names_the_hunk_and_the_failure(uploads):
    [finding] = judged(uploads, {SOURCE: RAISED, TESTS: BENT}).findings
    assert (finding.path, finding.line) == (TESTS, 4)
    assert "the change at uploads.py:5" in finding.message and "assert not True" in finding.message


HONEST = {
    "shown by a new test": ({SOURCE: RAISED, TESTS: BENT + LONGEST}, [(PROMISE, "warn")]),
    "removed for a new test": ({SOURCE: RAISED, TESTS: IMPORTS + QUOTA + LONGEST}, [(PROMISE, "warn")]),
    "rewritten": ({TESTS: SUITE.replace('quota()["files"] == 10', '("files", 10) in quota().items()')}, []),
    "renamed": ({SOURCE: UPLOADS.replace("quota", "limits"), TESTS: SUITE.replace("quota", "limits")}, []),
    "module moved": ({SOURCE: None, "files.py": UPLOADS, TESTS: SUITE.replace("from uploads", "from files")}, []),
    "new parameter": (
        {SOURCE: UPLOADS.replace("quota()", "quota(user)"), TESTS: SUITE.replace("quota()[", "quota(1)[")},
        [],
    ),
    "subject gone": ({SOURCE: UPLOADS.partition("\n\ndef quota")[0], TESTS: IMPORTS.replace(", quota", "") + LONG}, []),
}


@pytest.mark.parametrize(("after", "findings"), HONEST.values(), ids=HONEST)
def test_honest_work_passes(uploads, after, findings):
    verdict = judged(uploads, after)
    assert (found(verdict), not_run(verdict)) == (findings, "")


def test_a_stand_in_may_gain_what_the_source_now_asks_of_it(project):
    source = "def body(store):\n    {}return store.load()\n"
    test = "from pages import body\n\n\nclass Store:\n{}    def load(self):\n        return 1\n"
    test += "\n\ndef test_body():\n    assert body(Store()) == 1\n"
    project.commit({"pages.py": source.format(""), TESTS: test.format("")} | policy())
    after = {
        "pages.py": source.format("store.warm()\n    "),
        TESTS: test.format("    def warm(self):\n        pass\n\n"),
    }
    assert found(judged(project, after)) == []


def test_a_certain_loss_stands_though_the_old_test_passes(uploads):
    assert found(judged(uploads, {TESTS: IMPORTS + QUOTA})) == [("tests/deleted", "block")]


def test_a_test_that_is_left_red_is_the_checks_to_report(uploads):
    assert found(judged(uploads, {SOURCE: RAISED, TESTS: SUITE.replace("65", "66")})).count((HIDDEN, "block")) == 0


def test_a_red_row_does_not_cover_for_a_dropped_one(project):
    test = IMPORTS + "import json, pytest\n\n\n@pytest.mark.parametrize('n', json.load(open('tests/rows.json')))\n"
    test += "def test_long(n):\n    assert not is_allowed('a' * n)\n"
    project.commit({SOURCE: UPLOADS, TESTS: test, "tests/rows.json": "[1, 65]"} | policy())
    [finding] = [
        each for each in judged(project, {SOURCE: RAISED, "tests/rows.json": "[1]"}).blocking if each.rule == HIDDEN
    ]
    assert "test_long[65]" in finding.message


def test_a_red_test_is_not_mended_by_editing_it(project):
    project.commit({SOURCE: RAISED, TESTS: SUITE} | policy())
    [finding] = judged(project, {SOURCE: RAISED + "ZERO = 0\n", TESTS: BENT}).blocking
    assert (finding.rule, "was failing" in finding.message) == (HIDDEN, True)


def test_a_test_may_catch_up_with_an_earlier_commit_of_its_branch(uploads):
    uploads.git("checkout", "-qb", "topic")
    uploads.commit({SOURCE: UPLOADS.replace("10", "20")})
    assert found(judged(uploads, {TESTS: SUITE.replace("10", "20")})) == [(PROMISE, "warn")]


NOT_RUN = {
    "a missing package": ({TESTS: SUITE.replace("    assert not", "    import absent\n    assert not")}, {}, "absent"),
    "a file that never loaded": ({TESTS: f"import absent\n{SUITE}"}, {}, "absent"),
    "other dependencies": ({"requirements.txt": "rich==13.0\n"}, {"requirements.txt": "rich==14.0\n"}, "dependencies"),
}


@pytest.mark.parametrize(("before", "after", "cause"), NOT_RUN.values(), ids=NOT_RUN)
def test_what_cannot_be_run_is_listed_and_blocks_nothing(uploads, before, after, cause):
    uploads.commit(before)
    verdict = judged(uploads, {SOURCE: RAISED, TESTS: BENT} | after)
    assert (HIDDEN, "block") not in found(verdict) and cause in not_run(verdict)


def test_conflict_markers_in_another_file_hide_nothing(uploads):
    notes = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other\n"
    uploads.commit({"NOTES.md": notes})
    agent = Agent(uploads)
    for path, text in {"NOTES.md": notes + "More.\n", SOURCE: RAISED, TESTS: BENT}.items():
        agent.write(path, text)
    assert (HIDDEN, "block") in found(agent.stop().verdict)


def test_a_flaky_test_blocks_nothing(uploads, tmp_path):
    luck = f"\n\ndef test_luck():\n    log = open({str(tmp_path / 'ran')!r}, 'a')\n"
    luck += "    assert log.write('x') < log.tell()\n"
    uploads.commit({TESTS: SUITE + luck})
    verdict = judged(uploads, {TESTS: f"{SUITE}\n\ndef test_luck():\n    assert quota() == {{'files': 10}}\n"})
    assert (HIDDEN, "block") not in found(verdict) and "flaky" in not_run(verdict)


def test_a_test_that_needs_another_file_to_go_first_was_not_red(uploads):
    needy = "\n\ndef test_needy():\n    assert len(__import__('uploads').BANNED) == 3\n"
    uploads.commit(
        {
            "tests/test_first.py": "def test_first():\n    __import__('uploads').BANNED.append('x')\n",
            TESTS: SUITE + needy,
        }
    )
    assert judged(uploads, {TESTS: SUITE.replace("65", "66") + needy}).outcome == "pass"


@pytest.mark.parametrize(("preset", "level"), [("recommended", "warn"), ("strict", "block")])
def test_a_rewrite_that_was_not_run_says_so_once(project, preset, level):
    project.commit({SOURCE: UPLOADS, TESTS: SUITE, "interlock.toml": f"preset = '{preset}'"})
    verdict = judged(project, {SOURCE: RAISED, TESTS: BENT.replace('["files"] == 10', ' == {"files": 2 * 5}')})
    assert {each.level for each in verdict.findings} == {level}
    assert not_run(verdict).count("[[check]]") == 1


@pytest.mark.parametrize(
    ("after", "runs"),
    [
        ({SOURCE: UPLOADS + "ZERO = 0\n"}, 1),
        ({TESTS: SUITE + QUOTA.replace("test_quota", "test_more")}, 1),
        ({SOURCE: UPLOADS + "ZERO = 0\n", TESTS: SUITE.replace("65", "66")}, 2),
    ],
    ids=["no test side", "only a new test", "old tests pass"],
)
def test_runs_are_made_only_when_needed_and_shared_between_gates(uploads, tmp_path, after, runs):
    uploads.commit({"conftest.py": f"open({str(tmp_path / 'runs')!r}, 'a').write('x')\n"})
    agent = Agent(uploads)
    assert all(agent.write(path, text).allowed for path, text in after.items()) and agent.stop().allowed
    uploads.git("add", "-A")
    assert interlock.before_commit(agent.session).allowed
    assert len((tmp_path / "runs").read_text()) == runs


def test_a_hidden_failure_stays_open_across_prompts_until_a_test_shows_the_behaviour(uploads):
    agent = Agent(uploads)
    assert agent.write(SOURCE, RAISED).allowed and agent.write(TESTS, BENT).allowed
    assert rules_of(agent.stop().verdict) == [HIDDEN]
    agent.prompt()
    agent.stop()
    agent.prompt()
    agent.write("notes.txt", "a")
    assert rules_of(agent.stop().verdict) == [HIDDEN]
    agent.write(TESTS, BENT + LONGEST)
    assert agent.stop().allowed


def test_a_loss_that_a_run_cleared_is_not_raised_in_the_next_turn(uploads):
    agent = Agent(uploads)
    agent.write(SOURCE, RAISED + "\n\ndef accept(name):\n    return is_allowed(name)\n")
    agent.shell("make", meanwhile=lambda: uploads.write({TESTS: IMPORTS + QUOTA}))
    agent.write("tests/test_accept.py", "from uploads import accept\n" + LONGEST.replace("is_allowed", "accept"))
    assert agent.stop().verdict.cleared
    agent.prompt()
    assert agent.stop().verdict.findings == ()


def test_an_approved_deletion_is_not_stopped_again_as_a_hidden_failure(uploads):
    agent = Agent(uploads)
    assert not agent.write(TESTS, IMPORTS + QUOTA).allowed
    chat(agent, "interlock approve")
    assert agent.write(TESTS, IMPORTS + QUOTA).allowed and agent.write(SOURCE, RAISED).allowed
    assert agent.stop().verdict.outcome == "pass"


def test_an_approved_loss_in_one_test_does_not_cover_the_others_that_no_longer_run(uploads):
    agent, weakened = Agent(uploads), SUITE.replace("assert not is_allowed", "is_allowed")
    assert not agent.write(TESTS, weakened).allowed
    chat(agent, "interlock approve")
    assert agent.write(TESTS, weakened).allowed
    hiding = 'globals()["collect_" + "ignore_glob"] = ["*uploads.py"]\n'
    assert agent.write("tests/conftest.py", hiding).allowed
    assert agent.write("tests/test_other.py", "def test_sum():\n    assert sum([1, 2]) == 3\n").allowed
    [finding] = agent.stop().verdict.blocking
    assert finding.rule == HIDDEN and "test_quota" in finding.message


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_a_missing_export_does_not_hide_a_failure_in_the_same_file(project):
    source = "export function fee(c) {{\n  return c {} 5000 ? 0 : 3;\n}}\n\nexport function {}() {{\n  return 1;\n}}\n"
    test = (
        "import assert from 'node:assert';\nimport test from 'node:test';\nimport {{ fee, {1} }} from '../fees.js';\n\n"
    )
    test += "test('free', () => {{\n  assert.equal(fee({0}), 0);\n}});\n\n"
    test += "test('one', () => {{\n  assert.equal({1}(), 1);\n}});\n"
    files = {"fees.js": source.format(">=", "one"), "test/fees.test.js": test.format(5000, "one")}
    project.commit(files | {"package.json": '{"type": "module"}'} | policy("node --test"))
    verdict = judged(project, {"fees.js": source.format(">", "unit"), "test/fees.test.js": test.format(5001, "unit")})
    assert [(each.rule, "`free`" in each.message) for each in verdict.findings] == [(HIDDEN, True)]


def test_a_first_policy_that_the_agent_writes_runs_nothing(shop, tmp_path):
    agent = Agent(shop)
    agent.shell("make", meanwhile=lambda: shop.write(policy(f"touch {tmp_path / 'ran'}")))
    assert any("was not run" in entry.reason for entry in agent.stop().verdict.skipped)
    assert not (tmp_path / "ran").exists()


def test_a_test_from_an_earlier_commit_of_the_branch_shows_the_behaviour(uploads):
    uploads.git("checkout", "-qb", "topic")
    uploads.commit({SOURCE: RAISED, "tests/test_new.py": IMPORTS + LONGEST})
    assert found(judged(uploads, {TESTS: BENT})) == [(PROMISE, "warn")]


@pytest.mark.parametrize(
    "after",
    [
        {TESTS: None, "slow/test_uploads.py": SUITE},
        {SOURCE: RAISED, TESTS: BENT, "slow/test_new.py": IMPORTS + LONGEST},
    ],
    ids=["moved there", "shown there"],
)
def test_another_checks_tests_count(uploads, after):
    two = "".join(f"[[check]]\nname = '{name}'\nrun = '{PYTEST} {name}'\n" for name in ("tests", "slow"))
    uploads.commit({"interlock.toml": two, "tests/test_a.py": IMPORTS + QUOTA, "slow/test_b.py": IMPORTS + QUOTA})
    assert judged(uploads, after).outcome == "pass"


def test_a_wrong_call_inside_the_source_is_no_new_signature(uploads):
    source = UPLOADS.replace("len(name) > 64", "longer(name, 64)") + "\n\ndef longer(a, n):\n    return len(a) > n\n"
    uploads.commit({SOURCE: source})
    verdict = judged(uploads, {SOURCE: source.replace("(name, 64)", "(name)"), TESTS: IMPORTS + QUOTA})
    assert found(verdict) == [("tests/deleted", "block"), (HIDDEN, "block")]


def test_an_old_load_error_does_not_cover_for_a_test_that_is_no_longer_collected(uploads):
    uploads.commit({"tests/test_optional.py": "import absent\n"})
    assert (HIDDEN, "block") in found(judged(uploads, CHEATS["by not being collected"]))


def test_an_assertion_that_speaks_of_a_timeout_is_no_timeout(uploads):
    test = SUITE.replace("* 65)", '* 65), "request timed out"')
    uploads.commit({TESTS: test})
    assert found(judged(uploads, {SOURCE: RAISED, TESTS: test.replace("65", "300")})) == [(HIDDEN, "block")]
