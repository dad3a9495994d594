"""Which examples a shield is tried on. tests/cli/test_test.py has the command."""

from interlock.engine.shield_examples import ExampleProblem, try_shields
from interlock.git.repository import Repository

FOLDER = 'shield_dirs = ["lint"]'
NO_EXIT = "id: no-exit\nlanguage: python\nrule: {pattern: exit()}\n"


def problems_in(project, files):
    project.write(files)
    return {trial.rule: trial.problems for trial in try_shields(Repository.at(str(project.root)))}


def test_a_yaml_rule_is_tried_on_a_test_in_its_own_file(project):
    examples = "---\nid: no-exit\ninvalid: [exit(), quit()]\nvalid: [stay()]\n"
    problems = problems_in(project, {"interlock.toml": FOLDER, "lint/a.yml": NO_EXIT + examples})
    assert problems == {"custom/no-exit": [ExampleProblem("miss", "quit()")]}


def test_a_broken_yaml_file_does_not_hide_the_others(project):
    problems = problems_in(project, {"interlock.toml": FOLDER, "lint/a.yml": NO_EXIT, "lint/broken.yml": "rule: ["})
    assert problems["custom/no-exit"] == []
    assert [problem.kind for problem in problems["custom/broken"]] == ["cannot fire"]


def test_a_regex_is_tried_on_its_examples(project):
    policy = 'shield = [{ id = "pin", regex = ":latest", blocks = ["a:latest"], allows = ["a:1", "a:latest-lts"] }]'
    assert problems_in(project, {"interlock.toml": policy}) == {
        "custom/pin": [ExampleProblem("false alarm", "a:latest-lts")]
    }


def test_a_script_is_tried_on_its_examples(project):
    policy = """shield = [
        { id = "todo", run = "sh todo.sh", blocks = ["TODO", "FIXME"], allows = ["done"] },
        { id = "absent", run = "absent-program" },
    ]"""
    problems = problems_in(project, {"interlock.toml": policy, "todo.sh": '! grep -q TODO "$PROPOSED_DIFF"\n'})
    assert problems["custom/todo"] == [ExampleProblem("miss", "FIXME")]
    assert [problem.kind for problem in problems["custom/absent"]] == ["cannot fire"]


def test_a_glob_that_matches_no_file_cannot_fire(project):
    policy = """shield = [{ id = "pin", regex = ":latest", paths = ["*.py", "deploy/**", "!absent"] }]
boundary = [{ from = "core/**", forbid = ["flask"] }]"""
    problems = problems_in(project, {"interlock.toml": policy, "a.py": ""})
    assert {rule: [problem.text for problem in found] for rule, found in problems.items()} == {
        "custom/pin": ["`deploy/**` matches no file"],
        "shield/boundary": ["`core/**` matches no file"],
    }
