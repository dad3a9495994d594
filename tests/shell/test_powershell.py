"""How PowerShell is read. The real `pwsh` is only ever asked to parse."""

import json
import random
import shutil
import subprocess

import pytest

from interlock.engine.run_rules import check_command
from interlock.gates.command import only_reads_or_repairs
from interlock.model.errors import InterlockError
from interlock.policy.settings import Policy
from interlock.rules.catalogue import CATALOGUE
from interlock.shell import parse
from interlock.shell.command import as_sh
from interlock.shell.powershell.parser import parse_script
from interlock.shell.read_only import is_read_only
from tests.shell.test_cases import groups

PWSH = shutil.which("pwsh")
LINES = [line for group in groups() if group.get("dialect") == "powershell" for line in group["commands"]]
LIST_COMMANDS = """
$lists = foreach ($line in [Console]::In.ReadToEnd() | ConvertFrom-Json) {
    $errors = $null
    $tree = [Management.Automation.Language.Parser]::ParseInput($line, [ref]$null, [ref]$errors)
    $found = $tree.FindAll({ $args[0] -is [Management.Automation.Language.CommandAst] }, $true)
    @{ errors = $errors.Count; commands = @($found | % { , @($_.Extent.Text, $_.CommandElements.Count) }) }
}
ConvertTo-Json $lists -Depth 5 -EscapeHandling EscapeNonAscii
"""


def commands_in(nodes):
    for node in nodes:
        if node.kind == "command":
            yield [node.text, sum(item.kind != "redirect" for item in node.items)]
        yield from commands_in(node.items)


@pytest.mark.skipif(not PWSH, reason="needs pwsh")
def test_commands_and_their_arguments_part_where_powershell_parts_them(environment):
    lines = [line for line in LINES if "--%" not in line]  # what follows that is one argument until it is run
    quiet = environment | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    command = [PWSH, "-NoProfile", "-NonInteractive", "-Command", LIST_COMMANDS]
    done = subprocess.run(command, input=json.dumps(lines), env=quiet, capture_output=True, text=True, check=True)
    ours = [{"errors": 0, "commands": list(commands_in(parse_script(line)))} for line in lines]
    assert [(line, a, b) for line, a, b in zip(lines, ours, json.loads(done.stdout), strict=True) if a != b] == []


def test_a_finding_shows_the_cmdlet_as_it_was_written(checkout_in):
    line = as_sh("ls; ri -Force .\\notes.txt; ls", "powershell")
    [finding] = check_command(line, checkout_in(), Policy({}, CATALOGUE)).findings
    assert finding.message.startswith("`ri -Force .\\notes.txt` discards")


@pytest.mark.parametrize("line", ["Stop-Process -Name node", "del a.txt"])
def test_a_cmdlet_can_be_denied_by_name(checkout_in, line):
    policy = Policy({"deny_commands": ["Stop-Process", "Remove-Item"]}, CATALOGUE)
    assert check_command(as_sh(line, "powershell"), checkout_in(), policy).outcome == "block"


@pytest.mark.parametrize(
    ("line", "reads"),
    [
        ("Get-ChildItem .\\tests -Recurse | Select-Object Name, Length; git status 2>$null", True),
        ('gc "a b.txt" | sls x', True),
        ("Get-Content a > b", False),
        ("Get-ChildItem | Remove-Item", False),
        ("Get-Content (Remove-Item a)", False),
        ('echo "$(Remove-Item a)"', False),
        ('echo "a\\"; Remove-Item b; "', False),
        ("gci | select { del $_ }", False),
    ],
)
def test_readers_take_no_checkpoint_and_run_while_a_gate_is_broken(line, reads):
    assert is_read_only(line, "powershell") == only_reads_or_repairs(line, "powershell") == reads


@pytest.mark.parametrize(
    "line", ["(" * 100, "$a" + ".b" * 100, "$a = " * 100, "$f = { & $f }; & $f", "$a = 'x'; " + "$a = $a + $a; " * 40]
)
def test_a_line_past_the_limits_is_refused(line):
    with pytest.raises(InterlockError, match="too much to check"):
        parse(as_sh(line, "powershell"))


def test_broken_lines_are_read_as_far_as_they_go():
    generator = random.Random(3)
    for line in LINES:
        for other in generator.choices(LINES, k=3):
            broken = line[: generator.randint(0, len(line))] + other[generator.randint(0, len(other)) :]
            commands = parse(as_sh(f"git status\n{broken}", "powershell"))
            assert commands[0].words == ("git", "status"), broken
