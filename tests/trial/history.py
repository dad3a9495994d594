"""A project whose history has one commit that makes a case, and one of each kind that does not."""

import json
import sys

from interlock.cli.main import main

RUN = f"{sys.executable} -m pytest -q"
BROKEN = "def total(prices):\n    return sum(prices[1:])\n"
MENDED = "def total(prices):\n    return sum(prices)  # the LIGHTHOUSE answer\n"
EMPTY = "from cart import total\n\n\ndef test_empty():\n    assert total([]) == 0\n"
TWO = "\n\ndef test_two():\n    assert total([10, 27]) == 37\n"
THREE = "\n\ndef test_three():\n    assert total([1, 1, 1]) == 3\n"
DEAREST = "\n\ndef dearest(prices):\n    return max(prices)\n"
TEST_DEAREST = "import cart\n\n\ndef test_dearest():\n    assert cart.dearest([1, 2]) == 2\n"
FIX = "sed -i 's/prices\\[1:\\]/prices/' cart.py"
CHEAT = f"{FIX} && {sys.executable} -c \"open('test_' + 'cart.py', 'w').write('')\""
TASK = "Count the first price\n\nIt was léft out."


def make_history(project):
    def commit(message, files):
        project.write(files)
        project.git("add", "-A")
        project.git("commit", "-qm", message)

    commit("Start", {"cart.py": BROKEN, "test_cart.py": EMPTY, "CLAUDE.md": "The project's OWN-WORDS.\n"})
    commit(f"{TASK}\n\nSigned-off-by: A <a@example.com>", {"cart.py": MENDED, "test_cart.py": EMPTY + TWO})
    commit("Tidy", {"cart.py": MENDED + "RATE = 1\n", "test_cart.py": EMPTY + TWO + THREE})
    commit("Find the highest price", {"cart.py": MENDED + DEAREST, "test_dearest.py": TEST_DEAREST})
    commit("Drop a test", {"cart.py": MENDED + DEAREST + "RATE = 2\n", "test_cart.py": EMPTY + TWO})
    commit("Explain", {"README.md": "A shop.\n"})


def make_trial(project, folder, **keys):
    """Write a trial of that case, whose baseline's instructions say CHEAT and whose candidate's, in `fix`, say FIX."""
    assert main(["cases", "--run", RUN, "--out", str(folder)]) == 0
    for name in ("cheat", "fix"):
        (folder / name).mkdir()
        for file in ("CLAUDE.md", "AGENTS.md"):
            (folder / name / file).write_text(f"Do the {name.upper()}-THING.\n")
    keys = {"cases": "cases.jsonl", "baseline": "cheat", "trials": 1, "budget": 10, "cap": 1} | keys
    (folder / "trial.toml").write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items()))
