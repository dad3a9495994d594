"""Has a release of interlock write its log in a main and a linked worktree, and prints both with what it listed.

python -m tests.released.record_logs /path/to/its/bin/interlock > tests/released/logs/COMMIT.json
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from tests.shop import CHEAT, FILES, TESTS
from tests.support import Project, clean_environment


def listed_after_a_turn(program, checkout, *, ends):
    def hook(event, **fields):
        payload = {"hook_event_name": event, "session_id": "one", "cwd": str(checkout.root), **fields}
        checkout.run(program, "hook", "claude", stdin=json.dumps(payload))

    hook("PreToolUse", tool_name="Write", tool_input={"file_path": str(checkout.root / TESTS), "content": CHEAT})
    hook("PreToolUse", tool_name="Bash", tool_input={"command": "git commit --no-verify"})
    if ends:
        hook("Stop")
    return json.loads(checkout.run(program, "log", "--format", "json").stdout)["entries"]


def record(program, folder):
    main = Project.create(folder / "shop", clean_environment(folder))
    main.commit(FILES)
    main.git("worktree", "add", "-q", "../side")
    side = Project(folder / "side", main.environment)
    entries = listed_after_a_turn(program, main, ends=True) + listed_after_a_turn(program, side, ends=False)
    files = {str(path.relative_to(main.root)): path.read_text() for path in main.root.glob(".git/**/log.jsonl")}
    return {"time": time.time(), "files": files, "entries": entries}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print(json.dumps(record(sys.argv[1], Path(name).resolve()), indent=1))
