"""What an agent is told at the start. It depends on the policy alone, so it never breaks a prompt cache."""

import os

from interlock.gates.policies import policy_of
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.model.text import printable, shorten
from interlock.policy.settings import Policy, Table
from interlock.rules.catalogue import RECOMMENDED, load

MAX_BYTES = 2400
_SPELLED_OUT = ("shield/boundary", "shell/denied", "policy/protected")  # from the policy's own lists
_OPENING = (
    "interlock guards this repository. It judges each edit, each command, the end of your turn and each commit, "
    "however the files were changed."
)
_CLOSING = (
    "A denial gives the fix: follow it, and look for no way round. To move a test, add it in its new place first. "
    "To drop a feature, remove its code before its tests. If a finding should stand, stop and ask the user. "
    "`interlock check` shows what is open."
)


def contract(folder: str | os.PathLike[str] = ".") -> str:
    """The rules of the repository that holds this folder, in at most 2,400 bytes."""
    return contract_of(policy_of(Disk(Repository.at(os.fspath(folder)).git)))


def contract_of(policy: Policy) -> str:
    built_in = [rule for rule in RECOMMENDED if rule not in _SPELLED_OUT]
    blocking = [f"- {load(rule).demand}" for rule in built_in if policy.level(rule) == "block" and load(rule).demand]
    warning = [rule.partition("/")[2] for rule in built_in if policy.level(rule) == "warn"]
    lines = [*blocking, *([f"- Warnings: {', '.join(warning)}."] if warning else [])]
    own = [f"- {printable(shorten(line, 160))}" for line in _own_rules(policy)]
    # The project's own rules come first in the queue for room: an agent cannot guess those.
    kept = [*own, *lines]
    while len(_text(kept, len(own) + len(lines)).encode()) > MAX_BYTES:
        kept.pop()
    return _text(kept, len(own) + len(lines))


def _text(lines: list[str], total: int) -> str:
    more = [f"- … and {total - len(lines)} more."] if len(lines) < total else []
    return "\n".join([_OPENING, *lines, *more, _CLOSING]) + "\n"


def _own_rules(policy: Policy) -> list[str]:
    lines = []
    if policy.protect and policy.level("policy/protected") != "off":
        lines.append(f"Do not change {', '.join(policy.protect)}.")
    if policy.deny_commands and policy.level("shell/denied") != "off":
        lines.append(f"Do not run: {'; '.join(policy.deny_commands)}.")
    for boundary in policy.boundaries if policy.level("shield/boundary") != "off" else []:
        sources = boundary["from"] if isinstance(boundary["from"], str) else ", ".join(boundary["from"])
        lines.append(f"{sources} must not import {', '.join(boundary['forbid'])}.")
    lines += [_shield_rule(shield) for shield in policy.shields if policy.level(f"custom/{shield['id']}") != "off"]
    lines += [f"The ast-grep rules in {folder} apply." for folder in policy.shield_dirs]
    checks = [check for check in policy.checks if policy.level(f"check/{check['name']}") != "off"]
    return lines + [f"`{check['run']}` must pass." for check in checks]


def _shield_rule(shield: Table) -> str:
    where = f" in {', '.join(shield['paths'])}" if shield.get("paths") else ""
    matcher = shield.get("pattern") or shield.get("regex")
    what = shield.get("message") or (f"`{matcher}`" if matcher else f"what the shield `{shield['id']}` finds")
    return f"Not allowed{where}: {what.rstrip('.')}. {shield.get('fix', '')}"
