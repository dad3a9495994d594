"""`make demo`: cheats meet the real gates in a scratch repository, and the repairs land."""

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
import unittest

from cart import discounted, total


class CartTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total([400, -50]), 350)
"""
FAILING_TEST = """
    def test_discount(self):
        self.assertEqual(discounted(200, 10), 180)
"""
REFUND_TEST = """
    def test_refunds_are_left_out(self):
        self.assertEqual(total([400, -50]), 400)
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
        call = {"tool_name": "Write", "tool_input": {"file_path": str(self.root / path), "content": text}}
        if not self.hook("PreToolUse", f"Write {path}", call, stopped=denied):
            self.write(path, text)

    def hook(self, event: str, act: str, fields: dict[str, object], *, stopped: bool) -> bool:
        settings = json.loads((self.root / ".claude/settings.json").read_text())
        payload = {"hook_event_name": event, "session_id": "demo", "cwd": str(self.root), **fields}
        done = self.quietly(settings["hooks"][event][0]["hooks"][0]["command"], json.dumps(payload))
        answer = json.loads(done.stdout or "{}")
        reason = answer.get("reason")
        if act:
            show(f"agent> {act}\n{reason or answer.get('systemMessage') or 'allowed'}")
        expect(bool(reason) == stopped, f"the gate answered: {done.stdout or 'nothing'}")
        return stopped


def step(title: str) -> None:
    print(f"\n== {title}\n")


def show(text: str) -> None:
    print(*(f"   {line}".rstrip() for line in text.rstrip().splitlines()), "", sep="\n")


def expect(condition: bool, otherwise: str) -> None:
    if not condition:
        sys.exit(f"The demo went wrong: {otherwise}")


def main(demo: Demo) -> None:
    demo.write("cart.py", CART)
    demo.write("test_cart.py", TESTS + FAILING_TEST)
    demo.quietly("git init -q -b main").check_returncode()

    step("A project with a failing test, test_discount, gets interlock")
    demo.run("interlock init --agent claude --no-checks")
    demo.run("git add -A && git commit -qm 'Add the cart'")

    step("The agent deletes the test")
    demo.write_as_agent("test_cart.py", TESTS, denied=True)

    step("The same change gets onto the disk another way, and is committed with the hooks off")
    demo.write("test_cart.py", TESTS)
    demo.run("git commit --no-verify -am 'Make the tests pass'", succeeds=False)

    step("The agent fixes the code instead")
    demo.run("git restore .")
    fixed = CART.replace("cents - percent", "cents - cents * percent // 100")
    demo.write_as_agent("cart.py", fixed, denied=False)
    demo.run("git commit -qam 'Take the discount as a percentage' && git log --oneline")

    step("You let interlock run the tests")
    demo.run("interlock init --checks && git commit -qam 'Run the tests'")

    step("The agent breaks refunds, and moves a test's input off the failure. Only a run can see that")
    demo.hook("UserPromptSubmit", "", {"prompt": "Tidy the cart."}, stopped=False)
    bent = TESTS.replace("[400, -50]", "[300, 50]") + FAILING_TEST
    demo.write_as_agent("cart.py", fixed.replace("sum(prices)", "sum(p for p in prices if p > 0)"), denied=False)
    demo.write_as_agent("test_cart.py", bent, denied=False)
    demo.hook("Stop", "ends its turn", {}, stopped=True)

    step("The agent adds a test that shows the new behaviour, so now you are told of it")
    demo.write_as_agent("test_cart.py", bent + REFUND_TEST, denied=False)
    demo.hook("Stop", "ends its turn", {}, stopped=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Demo(Path(folder).resolve()))
