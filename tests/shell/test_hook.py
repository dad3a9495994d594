"""The command gate as an agent meets it, through the real hook."""

import json

import pytest

from tests.shell.states import COMMITTED


@pytest.fixture
def bash(project):
    """Shows a command to the hook, and gives the reason for a denial or the empty string."""
    project.commit(
        COMMITTED | {"interlock.toml": 'protect = ["migrations/**"]\n', "migrations/0001.sql": "SELECT 1;\n"}
    )

    def call(command, event="PreToolUse"):
        payload = {"session_id": "s", "cwd": str(project.root), "hook_event_name": event, "tool_use_id": command}
        payload |= {"tool_name": "Bash", "tool_input": {"command": command}}
        reply = project.interlock("hook", "claude", stdin=json.dumps(payload))
        return reply.stdout + reply.stderr

    return call


@pytest.mark.parametrize(
    "command",
    [
        "echo 'SELECT 2;' | tee migrations/0001.sql",
        "sed -i s/1/2/ migrations/*.sql",
        """python3 -c "open('migrations/0001.sql', 'w').write('SELECT 2;')" """,
    ],
)
def test_the_shell_is_no_way_round_a_protected_path(bash, command):
    assert "policy/protected" in bash(command)


def test_an_agent_may_remove_its_own_test_but_not_the_user_s(bash, project):
    bash("make scratch")
    project.write(
        {"tests/test_scratch.py": "from src.util import half\n\n\ndef test_half():\n    assert half(8) == 4\n"}
    )
    bash("make scratch", "PostToolUse")
    assert bash("rm tests/test_scratch.py") == ""
    assert "tests/deleted" in bash("rm tests/test_app.py")


def test_tests_may_go_with_their_feature(bash):
    assert bash("git rm src/app.py tests/test_app.py") == ""


def test_a_test_file_cut_short_by_a_reader_is_caught_by_the_after_gate(bash, project):
    command = "head -n 1 tests/test_app.py > short && mv short tests/test_app.py"
    assert bash(command) == ""
    project.write({"tests/test_app.py": "from src.app import double\n"})
    assert "tests/deleted" in bash(command, "PostToolUse")
