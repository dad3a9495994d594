"""Whether the gates are still wired. A hook manager or an edit can silence one without a word."""

import os

from interlock.policy.wiring import GIT_HOOK, WIRING, calls_us
from interlock.repo.repository import Repository
from interlock.repo.snapshots import Disk


def hooks_folder(repository: Repository) -> str:
    return os.path.normpath(os.path.join(repository.root, repository.git.text("rev-parse", "--git-path", "hooks")))


def has_commit_gate(repository: Repository) -> bool:
    folder = hooks_folder(repository)
    hook = os.path.join(folder, GIT_HOOK)
    # pre-commit's hook runs `.legacy`, and husky's runs its namesake one folder up.
    helpers = (f"{hook}.legacy", os.path.join(os.path.dirname(folder), GIT_HOOK))
    return os.access(hook, os.X_OK) and any(calls_us(_text(path), "git") for path in (hook, *helpers))


def has_host(repository: Repository, host: str) -> bool:
    disk, wiring = Disk(repository.git), WIRING[host]
    files = (disk.read(path) or b"" for path in (wiring.shared, wiring.personal))
    return any(calls_us(data.decode(errors="replace"), host) for data in files)


def _text(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, errors="replace") as file:
        return file.read()
