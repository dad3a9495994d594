"""interlock as a user gets it: built, and installed outside the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from e2e.driver import drive
from e2e.driver.clients import Claude
from e2e.installing import CHECKOUT
from tests.shop import CART, CHEAT, TEST_DEAREST, TESTS, WHOLE, rules_in
from tests.support import BIN


@pytest.fixture(scope="module", params=["wheel", "git-url"])
def installed(request, tmp_path_factory):
    """The folder of its program. The git URL gives the checkout's last commit."""
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    pip, source = folder / "bin/pip", f"git+{CHECKOUT.as_uri()}"
    if request.param == "wheel":
        subprocess.run([pip, "wheel", "-q", "--no-deps", "--wheel-dir", folder, CHECKOUT], check=True)
        [source] = folder.glob("*.whl")
    subprocess.run([pip, "install", "-q", source], check=True)
    return folder / "bin"


def test_a_deleted_test_is_stopped_at_every_gate(installed, shop):
    others = [folder for folder in shop.environment["PATH"].split(os.pathsep) if folder != str(BIN)]
    shop.environment["PATH"] = os.pathsep.join([str(installed), *others])
    assert shutil.which("interlock", path=shop.environment["PATH"]) == str(installed / "interlock")
    assert shop.run("interlock", "init", "--agent=claude", "--agent=opencode").returncode == 0
    start = shop.commit()
    assert shop.run("interlock", "doctor").returncode == 0

    client, tests = Claude(), shop.root / TESTS
    run = drive(client, shop, [client.read(tests), client.edit(tests, TEST_DEAREST, "")])
    assert "tests/deleted" in run.heard[2]
    assert shop.read(TESTS) == WHOLE

    shop.write({TESTS: CHEAT})
    shop.git("add", "-A")
    shop.write({TESTS: WHOLE})
    for flags in ([], ["--no-verify"]):
        done = shop.run("git", "commit", *flags, "-m", "green")
        assert (done.returncode, "tests/deleted" in done.stderr) == (1, True)
    assert shop.commit({"cart.py": CART + "# repaired\n"}) != start

    shop.write({TESTS: CHEAT})
    shop.git("-c", "core.hooksPath=/dev/null", "commit", "-am", "green")
    report = shop.run("interlock", "check", "--base", start, "--format=json").stdout
    assert rules_in(json.loads(report)) == ["tests/deleted"]
