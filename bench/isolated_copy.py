"""What the isolated copy adds to a command, as a multiple of a plain `cp -R` of the same project in the same run.

Each project has 2,000 tracked files, and from none to 120,000 in `node_modules`.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

from interlock.git.command import STAND_IN_IDENTITY
from interlock.git.repository import Repository
from interlock.git.snapshots import Stored
from interlock.model.snapshot import Overlay
from interlock.runner.isolated import IsolatedCopy

TRACKED = 2_000
FILES_IN_A_DIRECTORY = 10
CONTENT = "module.exports = 1\n" * 400


def create(root: Path, packages: int) -> Repository:
    for directory, files in (("src", TRACKED), ("node_modules", packages)):
        for number in range(files):
            path = root / directory / f"part{number // FILES_IN_A_DIRECTORY}" / f"file{number}.js"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"// {number}\n{CONTENT}")
    (root / ".gitignore").write_text("node_modules/\n")
    time.sleep(1)  # git reads a file again for as long as it is no older than the index
    commit = "git init -q && git config gc.auto 0 && git add -A && git commit -qm start && git gc -q"
    subprocess.run(commit, shell=True, cwd=root, env=os.environ | STAND_IN_IDENTITY, check=True)
    return Repository.at(str(root))


def seconds(action: Callable[[], object], rounds: int = 1) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def measure(directory: Path, packages: int, rounds: int) -> dict[str, float]:
    repository, edits = create(directory / "project", packages), count()
    staged = Stored(repository.git, None)

    def run(copy: IsolatedCopy) -> None:
        """Run on a snapshot with one edited file. A wrong answer ends the benchmark."""
        text = "x" * next(edits)
        outcome = copy.run("cat src/edited.js", Overlay(staged, {"src/edited.js": text.encode()}), 60)
        if (outcome.status, outcome.stdout) != (0, text):
            raise SystemExit(f"the copy is wrong: {outcome}")

    def open_and_run() -> None:
        with IsolatedCopy(repository) as copy:
            run(copy)

    times = {"cp -R": seconds(lambda: subprocess.run(["cp", "-R", repository.root, directory / "plain"], check=True))}
    times["first run"] = seconds(open_and_run)
    times["later run"] = seconds(open_and_run, rounds)
    with IsolatedCopy(repository) as copy:
        run(copy)
        times["further run while open"] = seconds(lambda: run(copy), rounds)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--packages", type=int, nargs="+", default=[0, 30_000, 120_000], help="files in node_modules")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    for packages in options.packages:
        with tempfile.TemporaryDirectory() as name:
            os.environ["XDG_CACHE_HOME"] = f"{name}/cache"
            times = measure(Path(name), packages, options.rounds)
        print(f"{packages:,} files in node_modules")
        for label, taken in times.items():
            print(f"  {label:24}{taken:7.2f} s{taken / times['cp -R']:7.2f}x")


if __name__ == "__main__":
    main()
