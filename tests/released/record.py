"""Has a release of interlock write each of its stored formats in a small project, and prints them as JSON.

python -m tests.released.record /path/to/its/bin/interlock > tests/released/COMMIT.json
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from tests.shop import CART, CHEAT, FILES, IMPORTS, SLY_CHEAT, TEST_EMPTY, TESTS
from tests.support import Project, clean_environment

ROOT, PROGRAM = "/srv/shop", "/opt/bin/interlock"
FIXED_DATES = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "@1700000000 +0000")  # and so fixed commit ids
EMPTY, OTHER = "tests/test_empty.py", "tests/test_other.py"
SETTINGS = '{ "env":\t{"WORD": "marmalade"}}'
START = FILES | {
    EMPTY: IMPORTS + TEST_EMPTY,
    OTHER: IMPORTS + TEST_EMPTY.replace("[]", "[0]"),
    ".gitignore": ".claude/settings.local.json\n",
    "interlock.toml": 'version = 1\ndeny_commands = ["echo release"]\n',
}
SKIPPED = "import pytest\n" + START[EMPTY].replace("def ", "@pytest.mark.skipif(WINDOWS)\ndef ")


def record(program, folder):
    environment = clean_environment(folder) | FIXED_DATES
    project = Project.create(folder / "shop", environment | {"PATH": f"{Path(program).parent}:{environment['PATH']}"})

    def hook(event, **fields):
        payload = {"hook_event_name": event, "session_id": "one", "cwd": str(project.root), **fields}
        return project.run(program, "hook", "claude", stdin=json.dumps(payload)).stdout

    def shell(event, command, **fields):
        return hook(event, tool_name="Bash", tool_input={"command": command}, **fields)

    project.commit(START)
    project.write({".claude/settings.local.json": SETTINGS})
    project.run(program, "init", "--agent", "claude")
    hook("UserPromptSubmit", prompt="Go on.")
    call = {"tool_name": "Write", "tool_input": {"file_path": str(project.root / EMPTY), "content": SKIPPED}}
    assert "tests/skipped" in hook("PreToolUse", **call)
    assert "shell/denied" in shell("PreToolUse", "echo release")
    assert "Approved 2 findings" in hook("UserPromptSubmit", prompt="interlock approve\nIt hangs there.")
    shell("PreToolUse", SLY_CHEAT, tool_use_id="ended")
    project.write({TESTS: CHEAT, "cart.py": CART + "# the agent's\n"})
    assert "tests/deleted" in shell("PostToolUse", SLY_CHEAT, tool_use_id="ended")
    shell("PreToolUse", "./tidy")

    kept = [*project.root.glob("[!.]*"), *project.root.glob("tests/*"), *project.root.glob(".[ci]*/**/*")]
    kept += [*project.root.glob(".git/interlock/**/*"), *project.root.glob(".git/hooks/*")]
    files = {str(path.relative_to(project.root)): path.read_text() for path in sorted(kept) if path.is_file()}
    files = {name: text.replace(str(project.root), ROOT).replace(program, PROGRAM) for name, text in files.items()}
    return {"time": time.time(), "files": files}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print(json.dumps(record(sys.argv[1], Path(name).resolve()), indent=1))
