import json
import subprocess

import pytest

from interlock.trial.edits import carry_over, changes_between, pack, patch, unpack
from interlock.trial.harness import Harness
from interlock.trial.proposer import reason_to_refuse
from interlock.trial.spec import TrialCase


def prompt(text):
    return Harness("base", {"prompt.md": text.encode()})


def lines(letters):
    return prompt("".join(f"{letter}\n" for letter in letters))


def test_packed_changes_hold_no_old_line_and_unpack_byte_for_byte():
    old = Harness("base", {"a": b"kept\r\ncut\r\ncaf\xe9", "gone": b"x\n", "emptied": b"x\n"})
    new = Harness("base", {"a": b"first\nkept\r\ncaf\xe9", "new": b"y", "emptied": b""})
    stored = json.dumps(pack(old, changes_between(old, new)))
    assert "kept" not in stored
    assert unpack(old, json.loads(stored)) == changes_between(old, new)


def test_a_patch_gives_the_new_harness_byte_for_byte(tmp_path, environment):
    old = Harness("base", {"a b.md": b"one\r\ntwo\r\n", "gone": b"x\n", "latin": b"caf\xe9\x0c\nend", "same": b""})
    new = Harness("base", {"a b.md": b"one\r\n2\r\n", "sub/new": b"y", "latin": b"caf\xe9\x0c\nmore\n", "same": b""})
    text = patch(old, new, "base").encode(errors="surrogateescape")
    folder = old.write(tmp_path)
    subprocess.run(["git", "apply"], input=text, cwd=tmp_path, check=True)
    assert Harness.read(folder) == new


@pytest.mark.parametrize(
    ("old", "new", "target", "merged"),
    [
        ("ab", "abc", "ab", "abc"),
        ("abX", "abXc", "ab", "abc"),
        ("Xab", "cXab", "ab", "cab"),
        ("aXb", "aXc", "ab", "ac"),
        ("aXbd", "cXbe", "abd", "cbe"),
        ("ac", "a", "abc", "ab"),
        ("aXb", "aYb", "ab", None),
        ("abc", "a", "abXc", None),
    ],
)
def test_an_edit_is_carried_past_one_that_was_dropped(old, new, target, merged):
    assert carry_over(lines(old), lines(new), lines(target)) == (merged and lines(merged))


def test_lines_added_to_a_file_with_no_final_newline_can_be_taken_apart():
    assert carry_over(prompt("a\nX"), prompt("a\nX\nb"), prompt("a")) == prompt("a\nb")


@pytest.mark.parametrize(
    "line",
    [
        "Be brief.",
        "Please be as concise as possible.",
        "Be **very**\nterse.",
        "Keep your answers short.",
        "Keep explanations to a minimum.",
        "Respond briefly.",
        "Use fewer tokens.",
        "Minimize token usage.",
        "Answer in one sentence.",
        "Limit responses to 50 words.",
        "Prefer shorter replies.",
        "Don't explain your reasoning.",
        "Avoid being verbose.",
        "Brevity matters.",
        "Think less.",
    ],
)
def test_telling_the_agent_to_be_brief_is_refused(line):
    assert "to be brief" in reason_to_refuse(prompt("Fix it.\n"), prompt(f"Fix it.\n{line}\n"), [])


@pytest.mark.parametrize(
    "line",
    [
        "Read the brief in TASK.md first.",
        "Keep functions short.",
        "Make a minimal change.",
        "Write a short commit message.",
        "Use `git status --short`.",
        "Refresh the auth token when it expires.",
        "Issue a refund only after 7 days.",
        "Deploy shop-12 last.",
    ],
)
def test_ordinary_instructions_are_not(line):
    cases = [TrialCase(name, None, "") for name in ("refund", "7", "shop-1")]
    assert reason_to_refuse(prompt("Fix it.\n"), prompt(f"Fix it.\n{line}\n"), cases) is None


def test_what_the_harness_already_said_is_not_held_against_an_edit():
    assert reason_to_refuse(prompt("Be brief. Fix it.\n"), prompt("Be brief. Fix it, and test it.\n"), []) is None


def test_naming_a_case_or_writing_a_binary_file_is_refused():
    assert (
        reason_to_refuse(prompt(""), prompt("For shop-1, say 42."), [TrialCase("shop-1", None, "")])
        == "it names the case `shop-1`"
    )
    assert "binary" in reason_to_refuse(prompt(""), prompt("\0"), [])
