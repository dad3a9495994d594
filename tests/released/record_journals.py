"""Has a release of interlock write the journals of a run and of an optimization, and prints them as JSON.

python -m tests.released.record_journals /path/to/its/bin/interlock > tests/released/journals/COMMIT.json
"""

import json
import sys
import tempfile
from pathlib import Path

from tests.agent.coding import BROKEN, CHEAT, REPAIR, TESTS, words
from tests.agent.server import ScriptedServer
from tests.support import Project, clean_environment
from tests.trial.conftest import Workbench

PRICE = ("--price", "claude-sonnet-4-6=3,15,0.3,3.75")
OPTIMIZE = ("optimize", "trial.toml", "--proposer", "sh propose", "--rounds", "1", "--format", "json")
PROPOSE = """echo "Run the tests." >> "$INTERLOCK_HARNESS/prompt.md"; echo '{"hypothesis": "Test.", "cost": 0.01}'\n"""


def record_run(program, folder):
    project = Project.create(folder / "shop", clean_environment(folder))
    project.commit({"cart.py": BROKEN, "test_cart.py": TESTS})
    with ScriptedServer([CHEAT, REPAIR, "Fixed."]) as server:
        command = [*words(server, "--format", "json", *PRICE), "--model", "anthropic:claude-sonnet-4-6"]
        done = project.run(program, *command)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    files = {Path(report[key]).name: Path(report[key]).read_text() for key in ("journal", "transcript")}
    return {"files": files, "cost": report["cost"]}


def record_optimization(program, folder):
    bench = Workbench(folder / "bench", clean_environment(folder) | {"LOOKUP_TOKEN": "right"}, None)
    bench.use_lookup()
    bench.write({"propose": PROPOSE})
    report = json.loads(bench.run(program, *OPTIMIZE).stdout)
    bench.write({"calls.log": "", "optimized/report.html": None, "optimized/harness.patch": None})
    files = {str(path.relative_to(bench.root)): path.read_text() for path in bench.root.rglob("*") if path.is_file()}
    return {"files": dict(sorted(files.items())), "report": report}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        both = {"run": record_run(sys.argv[1], folder), "optimization": record_optimization(sys.argv[1], folder)}
        print(json.dumps(both, indent=1).replace(str(folder), "/srv"))
