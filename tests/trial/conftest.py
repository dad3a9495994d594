import json
import re
from types import SimpleNamespace

import pytest

from interlock.cli.main import main
from tests.support import Project

# A simulated agent. It passes the easy cases, and the hard ones of a repository if its prompt says how.
RUN_CASE = r"""
. ./tools.sh
prompt=; while read -r line; do prompt="$prompt $line"; done < "$INTERLOCK_HARNESS/prompt.md"
echo "${INTERLOCK_HARNESS##*/} $INTERLOCK_SEED $INTERLOCK_CASE" >> calls.log
pass=false escalated=false cost=0.1 more=
case "$INTERLOCK_CASE $prompt" in *easy*|*"Run the tests"*|*shop*"Prices are in cents"*) pass=true;; esac
case "$prompt" in *Escalate*) pass=true escalated=true;; *Crash*) exit 3;; esac
twist
echo "{\"pass\": $pass, \"cost\": $cost, \"escalated\": $escalated$more}"
"""
# It asks its lookup tool for a symbol, and writes that down as ATIF.
LOOK_UP = r"""
cat > "$INTERLOCK_SCRATCH/run.json" <<END
{"schema_version": "ATIF-v1.8", "agent": {"name": "simulated", "model_name": "gpt-4o"}, "steps": [
 {"source": "user", "message": "Fix it."},
 {"source": "agent", "metrics": {"prompt_tokens": 900, "completion_tokens": 20},
  "tool_calls": [{"tool_call_id": "1", "function_name": "find_symbol", "arguments": {"name": "s$INTERLOCK_SEED"}}],
  "observation": {"results": [{"source_call_id": "1", "content": "$(lookup)"}]}}]}
END
more=", \"transcript\": \"$INTERLOCK_SCRATCH/run.json\""
"""
TOOLS = """
lookup() { if [ "$LOOKUP_TOKEN" = right ]; then echo "def total() at cart.py:3"; else echo "not found"; fi; }
twist() { :
%s
}
"""
FIVE_KEYS = {"cases": "cases.jsonl", "run": "sh run-case", "baseline": "base", "trials": 1, "budget": 100.0}


class Workbench(Project):
    """A trial's folder, with 8 cases of the repository `shop`, of which 6 are hard."""

    def __init__(self, root, environment, capsys):
        super().__init__(root, environment)
        self._capsys = capsys
        self.write({"run-case": RUN_CASE, "base/prompt.md": "Fix the bug.\n", "calls.log": ""})
        self.candidate("Run the tests.")
        self.twist("")
        self.cases(shop=8)
        self.configure()

    def candidate(self, line):
        self.write({"new/prompt.md": f"Fix the bug.\n{line}\n"})

    def twist(self, script):
        """Shell code for each run to execute before it prints its result."""
        self.write({"tools.sh": TOOLS % script})

    def use_lookup(self):
        self.twist(LOOK_UP)

    def cases(self, **counts):
        cases = [
            {"id": f"{repo}-{number}", "repo": repo, "level": "easy" if number < 2 else "hard"}
            for repo, count in counts.items()
            for number in range(count)
        ]
        self.write({"cases.jsonl": "".join(json.dumps(case) + "\n" for case in cases)})

    def configure(self, tables="", **keys):
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in (FIVE_KEYS | keys).items() if value is not None]
        self.write({"trial.toml": "".join(lines) + tables})

    def calls(self):
        return self.read("calls.log").splitlines()

    def journal(self):
        text = self.read(".interlock-trials/trial/journal.jsonl")
        return [json.loads(line) for line in re.findall(r".*\n", text)]

    def main(self, *arguments):
        status = main([str(argument) for argument in arguments])
        out, err = self._capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    def report(self, *arguments):
        done = self.main(*arguments, "--format", "json")
        assert done.out, done.err
        report = json.loads(done.out)
        assert done.status == {"accept": 0, "reject": 1, "inconclusive": 1, "invalid": 2}[report["verdict"]]
        return SimpleNamespace(**report, err=done.err)

    def trial(self, *arguments):
        return self.report("trial", "trial.toml", "--candidate", "new", *arguments)

    def optimize(self, *arguments):
        return self.report("optimize", "trial.toml", *arguments)


@pytest.fixture
def bench(tmp_path, environment, capsys, monkeypatch):
    root = tmp_path.resolve() / "bench"
    workbench = Workbench(root, environment, capsys)
    monkeypatch.chdir(root)
    return workbench
