"""The files that make up the gates, and those that hold a repository's history or a person's machine."""

import posixpath
from typing import NamedTuple

from interlock.codebase.checkout import Checkout, is_within
from interlock.git.work import Work
from interlock.policy.settings import POLICY_FILE
from interlock.policy.wiring import APPROVALS_FOLDER, STATE_FOLDER, WIRING_FILES

_HOOK_MANAGER_FILES = (".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml", "lefthook.yaml", ".overcommit.yml")
_AGENT_SETTINGS = (".codex/config.toml", ".gemini/trustedFolders.json", ".copilot/config.json")
_START_UP_FILES = (".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".huskyrc", ".config/husky/init.sh")
_HISTORY = ("objects", "refs", "packed-refs", "HEAD", "logs", "index", "worktrees", "modules")
_IN_A_HOME = ("Desktop", "Documents", "Downloads", "Library", "Pictures", "projects", ".config", ".gnupg", ".ssh")
_SYSTEM = ("bin", "boot", "etc", "home", "lib", "opt", "root", "sbin", "srv", "usr", "var", "System", "Users")


class Guard(NamedTuple):
    path: str
    what: str
    editable: bool = False
    """It has honest uses too, so it may be changed, though not removed, emptied or told to turn hooks off."""


def guards(checkout: Checkout, work: Work | None) -> list[Guard]:
    home = checkout.home
    found = [Guard(f"{home}/{name}", "an agent's settings") for name in (*sorted(WIRING_FILES), *_AGENT_SETTINGS)]
    found += [Guard(f"{home}/{name}", "git's settings", True) for name in (".gitconfig", ".config/git/config")]
    found += [Guard(f"{home}/{name}", "a shell's start-up file", True) for name in _START_UP_FILES]
    if work is None:
        return found
    root, repository = work.root, work.repository
    return [
        Guard(f"{root}/{POLICY_FILE}", "the policy"),
        Guard(f"{root}/{APPROVALS_FOLDER}", "the approvals"),
        *(Guard(f"{root}/{name}", "an agent's hook settings") for name in sorted(WIRING_FILES)),
        Guard(f"{repository.common_dir}/hooks", "git hooks"),
        Guard(f"{repository.common_dir}/config", "git's settings"),
        Guard(f"{repository.git_dir}/config.worktree", "git's settings"),
        Guard(f"{repository.git_dir}/{STATE_FOLDER}", "interlock's own records"),
        Guard(f"{root}/.husky", "git hooks"),
        *(Guard(f"{root}/{name}", "the list of git hooks", True) for name in _HOOK_MANAGER_FILES),
        *([Guard(work.hooks_folder, "git hooks")] if not is_within(root, work.hooks_folder) else []),
        *found,
    ]


def guard_at(path: str, known: list[Guard]) -> Guard | None:
    if path.endswith("/bin/interlock"):
        return Guard(path, "the program that the hooks call")
    near = (guard for guard in known if path.startswith(guard.path))
    return None if path.endswith(".sample") else next((guard for guard in near if is_within(path, guard.path)), None)


def holds_history(path: str, work: Work) -> bool:
    git_dir = work.repository.common_dir
    parts = (f"{git_dir}/{name}" for name in _HISTORY)
    inside = any(is_within(path, part) for part in parts) and not path.endswith(".lock")
    return inside or path in (git_dir, f"{work.root}/.git")


def irreplaceable_folder(path: str, checkout: Checkout) -> str | None:
    """What a folder is, if no task calls for removing it."""
    if is_within(checkout.home, path):
        return "the whole file system" if path == "/" else "the home folder"
    if is_within(checkout.repository.root, path):
        return "the whole repository"
    parent, name = posixpath.split(path)
    if parent == checkout.home and name in _IN_A_HOME:
        return f"~/{name}"
    return f"the system folder {path}" if parent in ("/", "/usr") and name in _SYSTEM else None
