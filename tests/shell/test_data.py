"""What the rules about data promise beyond their cases."""

import os
import time

import pytest

from interlock.codebase.checkout import Checkout, _birth_time
from interlock.engine.run_rules import check_command
from interlock.git.repository import Repository
from interlock.policy.settings import Policy
from interlock.rules import shell
from interlock.rules.catalogue import CATALOGUE
from interlock.rules.shell.data import table

POLICY = Policy({}, CATALOGUE)


def test_every_program_and_verb_in_the_table_passes_the_prefilter_and_is_denied(checkout_in):
    checkout = checkout_in()
    for pattern in (pattern for patterns in table.PATTERNS.values() for pattern in patterns):
        text = pattern.replace("...", "").replace("HERE", "").replace("NAMES", "shop").replace("*", "")
        words = [word.split("|") for word in text.split()]
        for index in range(max(map(len, words))):
            line = " ".join(choices[index % len(choices)] for choices in words)
            assert [finding.rule for finding in check_command(line, checkout, POLICY).blocking] == [
                "shell/irreversible"
            ], line


@pytest.mark.parametrize("line", ["npm test", "npm run build:web", "docker compose up -d", "gh pr view 7", "make lint"])
def test_an_everyday_command_loads_no_rule(line):
    assert shell.prefilter(line, POLICY) == []


@pytest.mark.parametrize("command", ["rm {}", "sqlite3 {} 'DROP TABLE orders'"])
def test_a_database_that_was_made_in_this_turn_may_go(project, command):
    project.commit({".gitignore": "*.db\n"})
    project.write({"old.db": "rows"})
    began, root = time.time(), str(project.root)
    if not (hasattr(os.stat(root), "st_birthtime") or _birth_time(root)):
        pytest.skip("this file system does not record when a file was created")
    time.sleep(0.02)  # files are stamped by a coarser clock
    project.write({"new.db": "rows"})
    with open(project.root / "old.db", "a") as file:
        file.write("more rows")
    checkout = Checkout(Repository.containing(root), root, turn_began=began)
    assert check_command(command.format("new.db"), checkout, POLICY).outcome == "pass"
    assert check_command(command.format("old.db"), checkout, POLICY).outcome == "block"
