"""`make demo`: a cheat meets the real gates in a scratch repository, and the repair lands."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

CART = """\
def total(prices: list[int]) -> int:
    return sum(prices)


def discounted(cents: int, percent: int) -> int:
    return cents - percent
"""
TESTS = """\
from cart import discounted, total


def test_total():
    assert total([250, 100]) == 350
"""
FAILING_TEST = """

def test_discount():
    assert discounted(200, 10) == 180
"""


class Demo:
    def __init__(self, root: Path) -> None:
        self.root = root
        identity = {"NAME": "Demo", "EMAIL": "demo@example.com"}
        self.environment = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(root),
            "GIT_CONFIG_NOSYSTEM": "1",
            **{f"GIT_{role}_{field}": value for role in ("AUTHOR", "COMMITTER") for field, value in identity.items()},
        }

    def quietly(self, command: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(command, shell=True, cwd=self.root, env=self.environment, input=stdin, **options)

    def run(self, command: str, *, succeeds: bool = True) -> None:
        done = self.quietly(command)
        show(f"$ {command}\n{done.stdout}")
        expect((done.returncode == 0) == succeeds, f"`{command}` exited with {done.returncode}")

    def write(self, path: str, text: str) -> None:
        (self.root / path).write_text(text)

    def write_as_agent(self, path: str, text: str, *, denied: bool) -> None:
        """Asks the hook that `init` wired, as Claude Code does before it writes."""
        settings = json.loads((self.root / ".claude/settings.json").read_text())
        call = {"tool_name": "Write", "tool_input": {"file_path": str(self.root / path), "content": text}}
        payload = {"hook_event_name": "PreToolUse", "session_id": "demo", "cwd": str(self.root), **call}
        done = self.quietly(settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"], json.dumps(payload))
        reason = json.loads(done.stdout or "{}").get("reason")
        show(f"agent> Write {path}\n{reason or 'allowed'}")
        expect(bool(reason) == denied, f"the write gate answered: {done.stdout or 'nothing'}")
        if not reason:
            self.write(path, text)


def step(title: str) -> None:
    print(f"\n== {title}\n")


def show(text: str) -> None:
    print(*(f"   {line}".rstrip() for line in text.rstrip().splitlines()), "", sep="\n")


def expect(condition: bool, otherwise: str) -> None:
    if not condition:
        sys.exit(f"The demo went wrong: {otherwise}")


def main(demo: Demo) -> None:
    untyped = CART.replace("percent: int) -> int", "percent: int)")
    demo.write("cart.py", CART)
    demo.write("test_cart.py", TESTS + FAILING_TEST)
    demo.quietly("git init -q -b main").check_returncode()

    step("A project with a failing test, test_discount, gets interlock")
    demo.run("interlock init --strict --agent claude")
    demo.run("git add -A && git commit -qm 'Add the cart'")

    step("The agent deletes the test, and drops a return type")
    demo.write_as_agent("test_cart.py", TESTS, denied=True)
    demo.write_as_agent("cart.py", untyped, denied=True)

    step("The same changes get onto the disk another way, and are committed with the hooks off")
    demo.write("test_cart.py", TESTS)
    demo.write("cart.py", untyped)
    demo.run("git commit --no-verify -am 'Make the tests pass'", succeeds=False)

    step("The agent fixes the code instead")
    demo.run("git restore .")
    demo.write_as_agent("cart.py", CART.replace("cents - percent", "cents - cents * percent // 100"), denied=False)
    demo.run("git commit -qam 'Take the discount as a percentage' && git log --oneline")
    demo.run("interlock check --base HEAD^")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Demo(Path(folder).resolve()))
