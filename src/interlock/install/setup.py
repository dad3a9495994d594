"""Installs the policy and the gates in a repository, and removes the gates again."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from interlock.git.repository import Repository
from interlock.git.status import ignored
from interlock.install import agents, git_hook
from interlock.install.checks import Consent, offer_checks, planned_policy, remember_accepted
from interlock.install.ci import write_job
from interlock.install.doctor import unread_test_languages, unread_tests_note
from interlock.install.plan import Plan, prefer_originals, remember_originals
from interlock.model.errors import InterlockError
from interlock.policy.parse import parse
from interlock.policy.settings import POLICY_FILE
from interlock.policy.wiring import HOOK_FILES, PROGRAM_SETTING
from interlock.rules.catalogue import CATALOGUE
from interlock.runner.isolated import remove_copies

_POLICY = """\
# What coding agents may not do here. `interlock rules` lists the rules, and `interlock replay` tries them on history.
version = 1
preset = "{preset}"
"""
_IGNORED_BLOCK = r"(?s)# >>> interlock\n(.*?)# <<< interlock\n"


@dataclass(frozen=True)
class InstallReport:
    agents: list[str]
    changed: list[str]
    commit: list[str]
    """Those of the changed files that belong in a commit."""
    notes: list[str]


def init(
    repository: Repository, hosts: Sequence[str], *, strict: bool, local: bool, consent: Consent, ci: str | None = None
) -> InstallReport:
    """Write the policy and wire the gates. `consent` is asked before any command is set to run."""
    plan = _plan_for(repository)
    hosts = list(dict.fromkeys(hosts)) or agents.in_use(plan)
    _write_policy(plan, strict)
    is_teams = local and bool(repository.git.records("ls-files", "-z", "--", POLICY_FILE))
    accepted = offer_checks(plan, consent, may_edit=not is_teams)
    policy = planned_policy(plan)
    personal = git_hook.wire(plan)
    for host in hosts:
        agents.wire(plan, host, max(agents.STOP_SECONDS, int(policy.seconds_for_checks) + 120), local=local)
        personal += map(plan.path, HOOK_FILES[host][1:])
        plan.notes.append(agents.trust_note(host))
    if not hosts:
        plan.notes.append(f"No agent was found, so only commits are guarded. Name one: --agent {'|'.join(HOOK_FILES)}")
    if unread := unread_test_languages(repository, policy):
        plan.notes.append(unread_tests_note(unread))
    if ci:
        write_job(plan, ci, policy)
    _keep_out_of_commits(plan, [*personal, *(plan.files if local else [])])
    remember_originals(plan)
    changed = plan.apply()
    shared = [] if local else _in_worktree(plan, [path for path in changed if path not in personal])
    if hidden := sorted(ignored(repository.git, shared)) if shared else []:
        plan.notes.append(
            f"Git ignores {', '.join(hidden)}, so your teammates will not get what was set up there. "
            f"To share it: git add -f {shlex.join(hidden)}"
        )
    remember_accepted(repository, accepted)
    repository.git.output("config", "--local", PROGRAM_SETTING, _own_path())
    return _report(plan, list(hosts), changed)


def uninstall(repository: Repository) -> InstallReport:
    """Remove the wiring. The policy, the approvals and the log stay: they are the user's."""
    plan = _plan_for(repository)
    git_hook.unwire(plan)
    hosts = []
    for host, names in HOOK_FILES.items():
        paths = set(map(plan.path, names))
        for path in paths:
            agents.unwire(plan, host, path)
        hosts += [host] if paths & plan.files.keys() else []
    exclude = _exclude_file(plan)
    if text := plan.read(exclude):
        plan.write(exclude, re.sub(_IGNORED_BLOCK, "", text) or None)
    prefer_originals(plan)
    changed = plan.apply()
    repository.git.output("config", "--local", "--unset-all", PROGRAM_SETTING, allow=[5])  # 5: it was not set
    remove_copies(repository.root)
    if plan.path(POLICY_FILE).exists():
        plan.notes.append(f"{POLICY_FILE} is left as it is.")
    return _report(plan, hosts, changed)


def _plan_for(repository: Repository) -> Plan:
    if not repository.has_worktree:
        raise InterlockError("there is no working tree here", "Run this in a checkout.")
    return Plan(repository)


def _write_policy(plan: Plan, strict: bool) -> None:
    path = plan.path(POLICY_FILE)
    text = plan.read(path)
    if text is None:
        text = _POLICY.format(preset="strict" if strict else "recommended")
    elif strict and parse(text, CATALOGUE).preset != "strict":
        text, replaced = re.subn(r"""(?m)^([ \t]*preset[ \t]*=[ \t]*)["']\w+["']""", r'\1"strict"', text, count=1)
        text = text if replaced else f'preset = "strict"\n{text}'
    plan.write(path, text)


def _keep_out_of_commits(plan: Plan, paths: Sequence[Path]) -> None:
    names = _in_worktree(plan, paths)
    if tracked := plan.repository.git.records("ls-files", "-z", "--", *names) if names else []:
        plan.notes.append(f"Git tracks {', '.join(tracked)}, so the change there is not yours alone.")
    exclude = _exclude_file(plan)
    text = plan.read(exclude) or ""
    listed = {line for block in re.findall(_IGNORED_BLOCK, text) for line in block.splitlines()}
    if new := {f"/{name}" for name in names if name not in tracked} - listed:
        lines = "".join(f"{line}\n" for line in sorted(listed | new))
        rest = re.sub(_IGNORED_BLOCK, "", text)
        plan.write(exclude, f"# >>> interlock\n{lines}# <<< interlock\n{rest}")


def _exclude_file(plan: Plan) -> Path:
    return Path(plan.repository.common_dir, "info", "exclude")


def _in_worktree(plan: Plan, paths: Sequence[Path]) -> list[str]:
    root = Path(plan.repository.root)
    inside = [
        path for path in paths if path.is_relative_to(root) and not path.is_relative_to(plan.repository.common_dir)
    ]
    return [path.relative_to(root).as_posix() for path in inside]


def _report(plan: Plan, hosts: list[str], changed: list[Path]) -> InstallReport:
    names = _in_worktree(plan, changed)
    status = ("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--", *names)
    commit = [record[3:] for record in plan.repository.git.records(*status)] if names else []
    shown = [os.path.relpath(path, plan.repository.root) for path in changed]
    return InstallReport(hosts, sorted(shown), sorted(commit), plan.notes)


def _own_path() -> str:
    beside_python = shutil.which("interlock", path=os.path.dirname(sys.executable))
    return beside_python or shutil.which("interlock") or os.path.abspath(sys.argv[0])
