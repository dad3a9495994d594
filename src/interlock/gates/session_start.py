"""The start of a session: tells the agent the rules, and checks that the gates are still wired.

What the agent is told depends on the policy alone, so it never breaks a prompt cache.
"""

import os
import re

from interlock.engine.policies import local_policy
from interlock.gates.decision import Decision
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk, Stored
from interlock.model.snapshot import Snapshot
from interlock.model.text import decode, printable, shorten
from interlock.policy.hooks import switches_hooks_off
from interlock.policy.settings import Policy, Table
from interlock.policy.wiring import GIT_HOOK, HOOK_FILES, LEFTHOOK_LOCAL, PLUGIN, PROGRAM_SETTING, REPOSITORY, calls_us
from interlock.rules.catalogue import RECOMMENDED, load
from interlock.session import notes
from interlock.session.checkouts import checkout_of, checkouts_of
from interlock.session.context import Session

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
_NO_COMMIT_GATE = "interlock: commits are not being checked in this clone. Run: interlock init"
_NOT_ACCEPTED = "interlock: this policy's commands are not run until you accept them in this clone. Run: interlock init"
_OWNED_BLOCK = r"# >>> interlock: the commit gate (.+)\n(?s:.*?)# <<< interlock\n"
"""In a hooks directory that serves several repositories, a block acts only for the one that it names."""
_WIRING_NOTE = "the repository's wiring at the start"
_VETO = "interlock: these settings would stop its hooks, so this session ignores them. Restart to apply them."


def start_session(session: Session, origin: str = "") -> Decision:
    """Tell the agent the rules, and the person if the commit gate is missing, since git's hooks are not cloned."""
    repository = checkout_of(session)
    if repository is None:
        return Decision()
    policy, is_wired = local_policy(repository), has_host(repository, session.agent)
    if not notes.find(session, _WIRING_NOTE):  # a client starts a session again when it compacts it
        notes.leave(session, _WIRING_NOTE, "wired" if is_wired else "none")
    has_commands = policy.checks or any("run" in shield for shield in policy.shields)
    if has_commands and not session.trusts(repository):
        notice = _NOT_ACCEPTED
    elif origin == PLUGIN and not is_wired:
        notice = ""
    else:
        notice = "" if has_commit_gate(repository) else _NO_COMMIT_GATE
    return Decision(message=contract_of(policy), notice=notice)


def check_settings(session: Session, origin: str = "") -> Decision:
    """Refuse settings that stop the hooks. Claude Code reloads them at once, which would silence the after gate."""
    repository = checkout_of(session._replace(folder=session.project or session.folder))
    if repository is None:
        return Decision()
    disk = Disk(repository.git)
    off = any(switches_hooks_off(decode(disk.read(path) or b"")) for path in HOOK_FILES[session.agent])
    gone = not has_host(repository, session.agent) and _was_wired(repository, session, origin)
    return Decision(False, _VETO, _VETO) if off or gone else Decision()


def _was_wired(repository: Repository, session: Session, origin: str) -> bool:
    """Return whether the hook came from the repository's settings, and not from a plugin or the user's own."""
    if origin:
        return origin == REPOSITORY
    if note := notes.find(session, _WIRING_NOTE):
        return note == "wired"
    return (head := repository.head()) is not None and _wires(Stored(repository.git, head), session.agent)


def accepted_checkouts(session: Session) -> list[str]:
    """Return the session's checkouts in which a person has run `init`. A plugin also meets strangers' policies."""
    return [repository.root for repository in checkouts_of(session) if has_had_init(repository)]


def has_had_init(repository: Repository) -> bool:
    """Return whether `init` was run in this clone, by the setting that it leaves in the clone's own configuration.

    Hooks prove nothing: their directory may serve other repositories, or come with the clone.
    """
    return bool(repository.git.output("config", "--local", "--get", PROGRAM_SETTING, allow=[1]))  # 1: it is not set


def has_commit_gate(repository: Repository) -> bool:
    """Return whether git runs interlock before a commit. A hook manager or an edit can stop that without a word."""
    directory = repository.hooks_folder
    hook = os.path.join(directory, GIT_HOOK)
    text = _read_text(hook)
    if "generated by pre-commit" in text:
        text += _read_text(f"{hook}.legacy")
    elif "call_lefthook" in text:
        text += _read_text(os.path.join(repository.root, LEFTHOOK_LOCAL))
    elif os.path.basename(directory) == "_":  # husky's hook runs its namesake one directory up
        text += _read_text(os.path.join(os.path.dirname(directory), GIT_HOOK))
    text = re.sub(_OWNED_BLOCK, lambda block: block[0] if block[1] == repository.common_dir else "", text)
    return os.access(hook, os.X_OK) and calls_us(text, "git")


def has_host(repository: Repository, host: str) -> bool:
    """Return whether a client's settings run interlock."""
    return _wires(Disk(repository.git), host)


def _wires(snapshot: Snapshot, host: str) -> bool:
    files = (snapshot.read(path) or b"" for path in HOOK_FILES[host])
    return any(calls_us(data.decode(errors="replace"), host) for data in files)


def _read_text(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, errors="replace") as file:
        return file.read()


def contract(folder: str | os.PathLike[str] = ".") -> str:
    """Return the rules of the repository that holds this directory, in at most 2,400 bytes."""
    return contract_of(local_policy(Repository.at(os.fspath(folder))))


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
    if policy.append_only and policy.level("policy/protected") != "off":
        lines.append(f"In {', '.join(policy.append_only)}, add files and leave the committed ones as they are.")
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
