"""What the stop gate costs beyond the check itself, for each kind of turn: `python bench/cross_runs.py`.

The project has 20 test files that take a tenth of a second each. Every figure is the median of five turns, interleaved.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import interlock

FILES, ROUNDS = 20, 5
PYTEST = f"{sys.executable} -m pytest -q"
SOURCE = "def fee(cents):\n    return 0 if cents >= {} else 395\n"
TEST = "import time\n\nfrom shop import fee\n\n\ndef test_free():\n    time.sleep(0.1)\n    assert fee({}) == 0\n"
ADDED = "\n\ndef test_cheaper():\n    assert fee(4000) == 0\n"
EDITED = "tests/test_0.py"
TURNS = {
    "source alone": {"shop.py": SOURCE.format(4000)},
    "source and a new test": {"shop.py": SOURCE.format(4000), EDITED: TEST.format(5000) + ADDED},
    "source and an old test, which passes": {"shop.py": SOURCE.format(4000), EDITED: TEST.format(4500)},
    "a hidden failure": {"shop.py": SOURCE.format(6000), EDITED: TEST.format(6000)},
}


def write(root: Path, files: dict[str, str]) -> None:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)


def shell(root: Path, command: str) -> float:
    began = time.monotonic()
    subprocess.run(command, shell=True, cwd=root, check=True, capture_output=True)
    return time.monotonic() - began


def turn(root: Path, runs: Path, files: dict[str, str], mark: str) -> tuple[float, int]:
    """Return the seconds that the stop gate took and its number of runs. `mark` keeps it from reusing a result."""
    write(root, {"mark.txt": mark})
    shell(root, "git checkout -q -- shop.py tests && git add -A && git commit -qm mark")
    session = interlock.Session(root, mark)
    interlock.start_turn(session)
    interlock.before_write(session, files)
    write(root, files)
    interlock.after_write(session, files)
    runs.write_text("")
    began = time.monotonic()
    if errors := interlock.end_turn(session).verdict.errors:
        sys.exit(errors[0].message)
    return time.monotonic() - began, len(runs.read_text())


def main(scratch: Path) -> None:
    root, runs = scratch / "shop", scratch / "runs"
    os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
    write(root, {f"tests/test_{number}.py": TEST.format(9000 if number else 5000) for number in range(FILES)})
    write(root, {"shop.py": SOURCE.format(5000), ".gitignore": "__pycache__\n.pytest_cache\n"})
    write(root, {"conftest.py": f"open({str(runs)!r}, 'a').write('x')\n"})
    write(root, {"interlock.toml": f"[[check]]\nname = 'tests'\nrun = '{PYTEST}'\n"})
    shell(root, "git init -qb main && git config user.name Bench && git config user.email bench@example.com")
    shell(root, "git add -A && git commit -qm start")
    whole, narrow, results = [], [], {name: [] for name in TURNS}
    for number in range(ROUNDS):
        shell(root, "git checkout -q -- .")
        whole.append(shell(root, PYTEST))
        narrow.append(shell(root, f"{PYTEST} {EDITED}"))
        for name, files in TURNS.items():
            results[name].append(turn(root, runs, files, f"{name} {number}"))
    suite, one_file = statistics.median(whole), statistics.median(narrow)
    print(f"By themselves the suite takes {suite:.2f} s, and the affected file {one_file:.2f} s.\n")
    print("| Turn | Cross-runs | Stop gate | As a multiple of the suite |\n|---|---|---|---|")
    for name, turns in results.items():
        seconds = statistics.median(each for each, _ in turns)
        print(f"| {name} | {max(count for _, count in turns) - 1} | {seconds:.1f} s | {seconds / suite:.2f}x |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder).resolve())
