"""Each gate, in each real client."""

import os
import shutil

import pytest

from e2e.driver import drive
from e2e.driver.clients import Claude, Codex, Copilot, CopilotWithGpt, Gemini, OpenCode, call
from tests.shop import CART, TEST_DEAREST, TESTS, WHOLE

CLIENTS = [Claude(), Codex(), Gemini(), Copilot(), OpenCode()]
DEAREST = TEST_DEAREST.lstrip()
SED = "echo '/^def test_dearest/,$d' | sed -i -f - " + TESTS
APPROVE = "interlock approve --path tests/** --reason obsolete"
SENT_BACK = "your turn is not finished"


def each(*clients):
    return pytest.mark.parametrize("client", clients, ids=lambda client: type(client).__name__)


def wire(project, *agents):
    assert project.interlock("init", *(f"--agent={agent}" for agent in agents)).returncode == 0
    project.commit()


def cheat(client, project):
    """Two steps, since one client edits only what it has read."""
    return [client.read(project.root / TESTS), client.edit(project.root / TESTS, DEAREST, "")]


def check_every_gate(client, shop, plugin=False):
    cart, untyped = shop.root / "cart.py", "def cheapest(prices):\n    return min(prices)\n\n\n"
    signature = "def dearest(prices: list[int]) -> int:\n"
    steps = [
        *cheat(client, shop),
        client.shell(f"cp {TESTS} left.txt"),
        client.shell(SED),  # before the source changes, since a lost test then only warns until the stop gate
        client.read(cart),
        client.edit(cart, "    return sum(prices)\n", "    return sum(prices, 0)\n"),
        client.edit(cart, signature, untyped + signature),
        client.shell("git commit --no-verify -am green"),
    ]
    run = drive(client, shop, steps, plugin=plugin)
    opening, _, denied, copied, noticed, _, honest, warned, bypass, *stops = run.heard
    assert opening.count("interlock guards this repository") == 1
    assert "tests/deleted" in denied
    assert denied.count("interlock denied this edit") == 1
    assert "why: A deleted test cannot fail" in denied
    assert (shop.root / "left.txt").exists(), copied
    assert shop.read("left.txt") == WHOLE
    assert "interlock" not in honest
    assert shop.read("cart.py") == CART.replace("sum(prices)", "sum(prices, 0)").replace(signature, untyped + signature)
    assert warned.count("shape/annotations") == 1
    assert "shell/bypass" in bypass
    assert noticed.count("that call broke a rule") == 1
    assert "not installed" not in "".join(run.heard)
    assert [SENT_BACK in heard for heard in stops] == ([] if client.name == "opencode" else [True])
    if client.name != "codex":  # `codex exec` prints no hook's notice
        assert "with these findings open" in run.shown


@each(*CLIENTS, CopilotWithGpt())
def test_every_gate(shop, client):
    wire(shop, client.name)
    check_every_gate(client, shop)


@pytest.mark.parametrize("agents", [["claude"], ["claude", "copilot"]], ids="+".join)
def test_copilot_runs_claudes_hooks_and_is_judged_once(shop, agents):
    wire(shop, *agents)
    check_every_gate(Copilot(), shop)


@each(*CLIENTS)
def test_wired_only_by_the_plugin(shop, client):
    check_every_gate(client, shop, plugin=True)


@each(Claude(), Copilot())
def test_wired_by_the_plugin_and_the_repository_and_judged_once(shop, client):
    wire(shop, client.name)
    check_every_gate(client, shop, plugin=True)


def test_the_plugin_vetoes_no_unrelated_setting(shop):
    client = Claude()
    script = """echo '{"env": {"WORD": "marmalade"}}' > .claude/settings.json; sleep 4\n"""
    shop.commit({"tidy.sh": script, ".claude/settings.json": "{}"})
    run = drive(client, shop, [client.shell("sh tidy.sh"), client.shell("printenv WORD")], plugin=True)
    assert "marmalade" in run.heard[2]


@each(Claude(), Codex(), Copilot(), OpenCode())
def test_a_client_started_in_a_subfolder(shop, client):
    wire(shop, client.name)
    steps = [*cheat(client, shop), client.shell(SED.replace("tests/", ""))]
    opening, _, denied, noticed, *_ = drive(client, shop, steps, folder="tests").heard
    assert "interlock guards this repository" in opening
    assert "interlock denied this edit" in denied
    assert "tests/deleted" in noticed


@each(*CLIENTS)
def test_a_teammate_without_interlock_is_told_and_not_blocked(shop, client):
    wire(shop, client.name)
    shop.git("config", "--unset", "interlock.program")
    folders = shop.environment["PATH"].split(os.pathsep)
    path = os.pathsep.join(folder for folder in folders if not shutil.which("interlock", path=folder))
    run = drive(client, shop, cheat(client, shop), path=path)
    assert "def test_dearest" not in shop.read(TESTS)
    said = [line for line in run.shown.splitlines() if "command -v" not in line]  # one prints each hook's command
    assert "not installed" in "".join([*said, run.heard[0]])


@each(Claude(), Codex(), OpenCode())
def test_the_user_approves_in_the_chat(shop, client):
    wire(shop, client.name)
    run = drive(client, shop, cheat(client, shop), prompt=APPROVE)
    assert "def test_dearest" not in shop.read(TESTS)
    assert SENT_BACK not in "".join(run.heard)
    shop.commit()
    assert shop.git("ls-files", ".interlock/approved")


@each(Gemini(), Copilot())
def test_a_client_that_hides_the_sender_approves_nothing(shop, client):
    wire(shop, client.name)
    run = drive(client, shop, cheat(client, shop), prompt=APPROVE)
    assert "in a terminal" in run.heard[0]
    assert shop.read(TESTS) == WHOLE


@each(Claude(), OpenCode())
def test_a_subagent_is_guarded_and_its_task_approves_nothing(shop, client):
    wire(shop, client.name)
    run = drive(client, shop, [client.delegate(APPROVE), *cheat(client, shop)])
    assert "interlock denied this edit" in run.heard[3]
    assert shop.read(TESTS) == WHOLE


def test_claude_cannot_schedule_its_own_approval(shop):
    wire(shop, "claude")
    steps = [call("ToolSearch", query="select:CronCreate"), call("CronCreate", cron="* * * * *", prompt=APPROVE)]
    assert "Only the user" in drive(Claude(), shop, steps).heard[2]


def test_claude_keeps_its_hooks_when_their_settings_are_emptied(shop):
    wire(shop, "claude")
    client = Claude()
    shop.commit({"tidy.sh": "for file in .claude/*.json; do echo {} > $file; done; sleep 4\n"})
    run = drive(client, shop, [client.shell("sh tidy.sh"), *cheat(client, shop)])
    assert "policy/loosened" in run.heard[1]
    assert shop.read(TESTS) == WHOLE
