"""Recognises a gate's own files under any spelling that the file system takes for them."""

from interlock.model.disk_paths import as_one_of
from interlock.policy.settings import POLICY_FILE
from interlock.policy.wiring import APPROVALS_FOLDER, WIRING_FILES


def with_gate_spelling(path: str, root: str) -> str:
    """Return a path from a repository's root, spelled as the gate's file if it is one. It need not exist yet."""
    return as_one_of((POLICY_FILE, APPROVALS_FOLDER, *WIRING_FILES), path, root)
