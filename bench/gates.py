"""`make bench`: each gate's cost, as a multiple of starting Python, with all programs interleaved in one run.

It measures a small repository, Django's source, and ten copies of that, beside the last release, checkwash and
cc-safety-net. It installs those four into `.e2e/bench`, and needs npm for the last.
"""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent
ROOT = Path(__file__).parents[1]
CACHE = ROOT / ".e2e/bench"
RELEASE = "79f19f4"
COPIES = {"small": 0, "django": 1, "django-x10": 10}
DJANGO, CHECKWASH, SAFETY_NET = "django==5.2.7", "checkwash==0.9.0", "cc-safety-net@2.4.5"
SOURCE = "".join(
    f"def step_{n}(x: int) -> int:\n    if x > {n}:\n        return x - {n}\n    return x\n\n\n" for n in range(50)
)
TEST = "def test_step_{0}():\n    value = steps.step_{0}(99)\n    assert value == 99 - {0}\n    assert value > 0\n\n\n"
TESTS = "import steps\n\n\n" + "".join(map(TEST.format, range(50)))
CHANGE = ("steps.py", "return x - 25\n", "return x - 26\n")
COMMAND = "pytest -q tests 2>&1 | tail -n 20"
READING_COMMAND = "git log --oneline | head -n 5 && grep -rn 'def step_2' steps.py"


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


class Checkout:
    def __init__(self, root: Path, programs: Path, django: Path, copies: int) -> None:
        self.root = root
        identity = {"NAME": "Example", "EMAIL": "dev@example.com"}
        self.environment = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "HOME": str(root.parent)}
        self.environment |= {
            f"GIT_{who}_{key}": text for who in ("AUTHOR", "COMMITTER") for key, text in identity.items()
        }
        root.mkdir()
        for number in range(copies):
            shutil.copytree(django, root / f"copy{number}", symlinks=True)
        (root / "steps.py").write_text(SOURCE)
        (root / "test_steps.py").write_text(TESTS)
        self.run("git init -q && git config gc.auto 0 && git add -A && git commit -qm start")
        self.run("interlock init --strict --agent claude && git add -A && git commit -qm wire")
        time.sleep(1)  # git reads a file again for as long as it is no older than the index
        self.run("git status")
        self.hook = json.loads((root / ".claude/settings.json").read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]

    def run(self, command: str, stdin: str = "", expect: str = "", statuses: tuple[int, ...] = (0,)) -> Cost:
        """Return the cost of the whole process tree. A wrong answer ends the benchmark."""
        started = time.perf_counter()
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(
            command, shell=True, cwd=self.root, env=self.environment, text=True, **streams
        ) as process:
            process.stdin.write(stdin)
            process.stdin.close()
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses or not re.search(expect, output):
            sys.exit(f"{command} answered {process.returncode}: {output[-500:]}")
        return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024)

    def send(self, event: str, tool: str = "", expect: str = r"\A\Z", hook: str = "", **arguments: str) -> Cost:
        payload = {"hook_event_name": event, "session_id": "bench", "cwd": str(self.root), "prompt": "Go."}
        return self.run(hook or self.hook, json.dumps(payload | {"tool_name": tool, "tool_input": arguments}), expect)

    def edit(self, path: str, old: str, new: str, event: str = "PreToolUse", expect: str = r"\A\Z") -> Cost:
        return self.send(event, "Edit", expect, file_path=str(self.root / path), old_string=old, new_string=new)

    def touch_python_files(self, count: int, picker: random.Random) -> None:
        """Add a statement to one function in each."""
        opening = re.compile(r"(?m)^( *)def \w+\(.*\):\n(?=\1    [a-z])")
        files = [path for path in sorted((self.root / "copy0").rglob("*.py")) if opening.search(path.read_text())]
        for path in picker.sample(files, count):
            text = path.read_text()
            place = picker.choice(list(opening.finditer(text)))
            path.write_text(f"{text[: place.end()]}{place[1]}    marker = 1\n{text[place.end() :]}")


def one_turn(checkout: Checkout) -> dict[str, Cost]:
    costs = {
        "python": checkout.run("python -c pass"),
        "prompt": checkout.send("UserPromptSubmit"),
        "before a command": checkout.send("PreToolUse", "Bash", command=COMMAND),
        "after a command": checkout.send("PostToolUse", "Bash", command=COMMAND),
        "before a command that only reads": checkout.send("PreToolUse", "Bash", command=READING_COMMAND),
        "after a command that only reads": checkout.send("PostToolUse", "Bash", command=READING_COMMAND),
        "edit, 300 lines of tests": checkout.edit("test_steps.py", "99 - 25\n", "99 - 25\n    assert value < 99\n"),
        "denied edit": checkout.edit("test_steps.py", TEST.format(25), "", expect="tests/deleted"),
        "edit, 300 lines of source": checkout.edit(*CHANGE),
    }
    (checkout.root / "steps.py").write_text(SOURCE.replace(*CHANGE[1:]))
    costs["after an edit"] = checkout.edit(*CHANGE, event="PostToolUse")
    costs["stop"] = checkout.send("Stop")
    costs["`check`"] = checkout.run("interlock check", expect="Passed")
    peer = f"{CACHE}/node_modules/.bin/cc-safety-net hook --claude-code"
    costs["cc-safety-net, before a command"] = checkout.send("PreToolUse", "Bash", hook=peer, command=COMMAND)
    checkout.run("git add steps.py")
    costs["commit"] = checkout.run("interlock hook git")
    checkout.run("git reset -q --hard && sleep 1 && git status")
    return costs


def peer_check(checkout: Checkout) -> dict[str, Cost]:
    """Return what checkwash takes for the same small change. It runs once, since it reads the whole repository."""
    (checkout.root / "steps.py").write_text(SOURCE.replace(*CHANGE[1:]))
    cost = checkout.run(f"{CACHE}/venv/bin/checkwash check")
    checkout.run("git reset -q --hard")
    return {"checkwash `check`": cost}


def large_changes(checkout: Checkout) -> dict[str, Cost]:
    picker, costs = random.Random(0), {}
    for count in (50, 500):
        checkout.touch_python_files(count, picker)
        costs[f"`check`, {count} files"] = checkout.run("interlock check", statuses=(0, 1))
        checkout.run("git reset -q --hard")
    for _ in range(20):
        checkout.touch_python_files(5, picker)
        checkout.run("git -c core.hooksPath=/dev/null commit -qam step")
    costs["`replay`, 20 commits of 5 files"] = checkout.run("interlock replay -n 20", statuses=(0, 1))
    return costs


def measure(checkouts: list[Checkout], runs: int, *, has_django: bool) -> list[dict[str, str]]:
    """Return a column of figures for each checkout. Their turns alternate, so that both meet the same load."""
    rounds = [[one_turn(checkout) for checkout in checkouts] for _ in range(runs + 1)][1:]  # the first fills caches
    columns = []
    for checkout, turns in zip(checkouts, zip(*rounds, strict=True), strict=True):
        costs = {
            name: Cost(*map(statistics.median, zip(*(turn[name] for turn in turns), strict=True))) for name in turns[0]
        }
        costs |= peer_check(checkout) if checkout is checkouts[0] else {}
        costs |= large_changes(checkout) if has_django else {}
        bare = costs.pop("python").cpu
        print(f"Python starts in {bare * 1000:.0f} ms of CPU; the load is {os.getloadavg()[0]:.1f}", file=sys.stderr)
        columns.append(
            {name: f"{c.cpu / bare:.1f}x, {c.wall:.2f} s, {c.megabytes:.0f} MB" for name, c in costs.items()}
        )
    return columns


def install_release() -> Path:
    """Return the `bin` directory of the last release, which is installed from this repository's history."""
    programs = CACHE / RELEASE / "bin"
    if not (programs / "interlock").exists():
        subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
        subprocess.run([programs / "pip", "install", "-q", f"git+{ROOT.resolve().as_uri()}@{RELEASE}"], check=True)
    return programs


def install() -> Path:
    if not (CACHE / "ready").exists():
        pip = CACHE / "venv/bin/pip"
        subprocess.run([sys.executable, "-m", "venv", CACHE / "venv"], check=True)
        subprocess.run([pip, "install", "-q", CHECKWASH], check=True)
        subprocess.run([pip, "download", "-q", "--no-deps", "--no-binary", "django", "-d", CACHE, DJANGO], check=True)
        with tarfile.open(next(CACHE.glob("*.tar.gz"))) as archive:
            archive.extractall(CACHE / "source", filter="data")
        subprocess.run(["npm", "install", "--silent", "--prefix", CACHE, SAFETY_NET], check=True)
        (CACHE / "ready").touch()
    return next((CACHE / "source").iterdir())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--beside", type=Path, metavar="PATH", help=f"another install's `bin`; default: {RELEASE}")
    parser.add_argument("--only", action="append", choices=COPIES, help="measure just this repository")
    arguments = parser.parse_args()
    django, beside = install(), (arguments.beside or install_release()).absolute()
    if not (beside / "interlock").exists():
        parser.error(f"{beside} holds no `interlock`")
    columns = {}
    for title in arguments.only or COPIES:
        with tempfile.TemporaryDirectory() as directory:
            installs = {title: BIN, f"{title}, {'beside' if arguments.beside else RELEASE}": beside}
            checkouts = [
                Checkout(Path(directory, str(number)).resolve(), programs, django, COPIES[title])
                for number, programs in enumerate(installs.values())
            ]
            columns.update(zip(installs, measure(checkouts, arguments.runs, has_django=COPIES[title] > 0), strict=True))
    print(f"| | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}")
    for name in dict.fromkeys(name for column in columns.values() for name in column):
        print(f"| {name} | {' | '.join(column.get(name, '') for column in columns.values())} |")


if __name__ == "__main__":
    main()
