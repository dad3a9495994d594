"""The rules that keep a change from loosening the policy or the wiring."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.model.verdict import Level
from interlock.policy.settings import POLICY_FILE, Policy
from interlock.policy.wiring import GIT_HOOK, LEFTHOOK_LOCAL, WIRING_FILES

if TYPE_CHECKING:
    from interlock.codebase.change import Change

RECOMMENDED: dict[str, Level] = {"policy/loosened": "block", "policy/protected": "block"}
CODEX_SETTINGS = ".codex/config.toml"
_SETTINGS = (POLICY_FILE, CODEX_SETTINGS, LEFTHOOK_LOCAL, *WIRING_FILES)


def prefilter(change: "Change", policy: Policy) -> Iterator[str]:
    if any(path in _SETTINGS or path.endswith(GIT_HOOK) for path in change.touched):
        yield "policy/loosened"
    in_git_dir = any(path.startswith(".git/") for path in change.touched)
    if in_git_dir or policy.protect or policy.shield_dirs or any("run" in shield for shield in policy.shields):
        yield "policy/protected"
