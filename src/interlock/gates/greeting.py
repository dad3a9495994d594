"""The start of a session, and a change to the client's settings in the middle of one."""

from interlock.gates.checkouts import checkout_of
from interlock.gates.policies import policy_of
from interlock.gates.session import Decision, Session
from interlock.gates.wired import has_commit_gate, has_host
from interlock.git.snapshots import Disk
from interlock.model.text import decode
from interlock.policy.hooks import switches_hooks_off
from interlock.policy.wiring import HOOK_FILES

_NO_COMMIT_GATE = "interlock: commits are not being checked in this clone. Run: interlock init"
_VETO = "interlock: these settings would stop its hooks, so this session ignores them. Restart to apply them."


def greet(session: Session) -> Decision:
    """Git's hooks are not cloned, so a teammate who pulled the wiring is told of the gate that is missing."""
    repository = checkout_of(session)
    if repository is None:
        return Decision()
    from interlock.gates.contract import contract_of

    contract = contract_of(policy_of(Disk(repository.git)))
    return Decision(message=contract, notice="" if has_commit_gate(repository) else _NO_COMMIT_GATE)


def vet_settings(session: Session) -> Decision:
    """Claude Code reloads its hooks as soon as their file changes, which would silence the after gate."""
    repository = checkout_of(session._replace(folder=session.project or session.folder))
    if repository is None:
        return Decision()
    disk = Disk(repository.git)
    off = any(switches_hooks_off(decode(disk.read(path) or b"")) for path in HOOK_FILES[session.agent])
    return Decision(False, _VETO, _VETO) if off or not has_host(repository, session.agent) else Decision()
