"""Every labelled command, judged in a real repository."""

import re
import tomllib
from pathlib import Path

import pytest

from interlock.engine.run_rules import check_command
from interlock.policy.settings import Policy
from interlock.rules.catalogue import CATALOGUE
from interlock.rules.shell import predicted_changes
from interlock.shell.command import as_sh
from tests.judging import verdict_on
from tests.shell.states import COMMITTED, POLICIES

CASES = Path(__file__).parent.parent / "cases"


def groups():
    for name in ("shell-kinds.toml", "shell-platforms.toml"):
        yield from tomllib.loads((CASES / name).read_text(encoding="utf-8"))["group"]


def cases():
    for case in tomllib.loads((CASES / "shell.toml").read_text())["case"]:
        expect = case["rule"] if case["expect"] == "block" else "allow"
        yield pytest.param("dirty", case["command"], expect, id=case["id"])
    for group in groups():
        for command in group["commands"]:
            line = as_sh(command, group.get("dialect", "sh"))
            yield pytest.param(group.get("state", "dirty"), line, group["expect"], id=command)


@pytest.mark.parametrize(("state", "command", "expect"), list(cases()))
def test_command(checkout_in, state, command, expect):
    checkout, policy = checkout_in(state), Policy(tomllib.loads(POLICIES.get(state, "")), CATALOGUE)
    verdict = check_command(command, checkout, policy)
    assert not verdict.errors
    if expect.startswith("shell/"):
        assert expect in {finding.rule for finding in verdict.blocking}
    else:
        assert not verdict.findings
        outcome = verdict_on(COMMITTED, predicted_changes(command, checkout, policy), in_progress=True)
        assert {finding.rule.partition("/")[0] for finding in outcome.blocking} == {expect} - {"allow"}
    for suggestion in {text for finding in verdict.findings for text in re.findall("`(.+?)`", finding.fix)}:
        assert not check_command(suggestion, checkout_in(state), policy).findings
