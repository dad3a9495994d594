import json

import pytest

from interlock import check
from interlock.model.verdict import Verdict
from interlock.rules.custom.shield import Shield
from interlock.runner.script_shields import run_script

NO_F64 = 'if grep -n f64 "$PROPOSED_DIFF" >&2; then exit 1; fi'


def guard(project, script, **files):
    policy = '[[shield]]\nid = "own"\nrun = "sh guard.sh"\npaths = ["*.rs", "*.sh"]\nmessage = "no floats"\n'
    project.commit(
        {"interlock.toml": policy, "guard.sh": script, **{f"{name}.rs": text for name, text in files.items()}}
    )


def test_the_script_sees_only_the_added_lines_of_its_files(project):
    guard(project, 'cat "$PROPOSED_DIFF" >&2', a="// old\n// moves\n")
    project.write({"a.rs": "  // old\n// new\n", "b.rs": "// moves\n", "c.txt": "other\n"})
    [finding] = check(project.root, run=True).findings
    assert (finding.rule, finding.level, finding.message) == ("custom/own", "warn", "// new")


def test_exit_1_blocks_at_the_file_and_line_that_it_quotes(project):
    guard(project, NO_F64)
    project.write({"a.rs": "type A = u8;\n", "b.rs": "type B = u8;\ntype C = f64;\n"})
    [finding] = check(project.root, run=True).findings
    assert (finding.level, finding.path, finding.line, finding.message) == ("block", "b.rs", 2, "2:type C = f64;")


def test_a_fault_that_no_single_file_shows_still_blocks(project):
    guard(project, 'test "$(wc -l < "$PROPOSED_DIFF")" -lt 2')
    project.write({"a.rs": "// a\n", "b.rs": "// b\n"})
    assert [(each.level, each.message) for each in check(project.root, run=True).findings] == [("block", "no floats")]


def test_a_quiet_exit_0_passes(project):
    guard(project, NO_F64 + "; echo looked", a="type Old = f64;\n")
    project.write({"a.rs": "type Old = f64;\ntype New = u8;\n"})
    assert check(project.root, run=True) == Verdict()


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo broken >&2; exit 2", "exited with 2: broken"),
        ("no-such-program", "exited with 127"),
        ("sleep 60", "did not end"),
    ],
)
def test_any_other_ending_is_could_not_check(project, script, reason):
    guard(project, script)
    project.write({"a.rs": "// a\n"})
    [error] = check(project.root, run=True).errors
    assert error.message.startswith("custom/own: `sh guard.sh`") and reason in error.message


def test_a_script_shield_that_cannot_fire_says_so(project):
    project.commit({"interlock.toml": '[[shield]]\nid = "own"\nrun = "true"\nlanguage = "cobol"\n'})
    project.write({"a.rs": "// a\n"})
    [error] = check(project.root).errors
    assert "custom/own in interlock.toml cannot fire" in error.message


def test_check_runs_no_script_unless_asked(project):
    guard(project, "touch ran; exit 1")
    project.write({"a.rs": "// a\n"})
    verdict = check(project.root)
    assert verdict.outcome == "pass" and "custom/own" in verdict.skipped[0].reason
    assert not (project.root / "ran").exists()


def test_a_script_denies_a_write(project):
    guard(project, NO_F64)
    call = {"file_path": str(project.root / "a.rs"), "content": "type A = f64;\n"}
    event = {"session_id": "s", "cwd": str(project.root), "hook_event_name": "PreToolUse", "tool_name": "Write"}
    reply = project.interlock("hook", "claude", stdin=json.dumps(event | {"tool_input": call}))
    assert "custom/own" in reply.stdout + reply.stderr


def test_behind_a_sandbox_the_lines_still_arrive(project):

    objection = run_script(Shield("custom/own", "", command=NO_F64), "f64\n", str(project.root), sandbox=["env"])
    assert objection == ("1:f64", False)


def test_a_script_in_the_first_policy_that_an_agent_proposes_is_not_run(agent):
    agent.write("notes.txt", "a")
    agent.write("interlock.toml", '[[shield]]\nid = "mine"\nrun = "touch ran"\n')
    assert agent.project.read("interlock.toml")
    assert not (agent.project.root / "ran").exists()
