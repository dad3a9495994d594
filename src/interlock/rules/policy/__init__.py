"""The rules that keep a change from loosening the policy or the wiring."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.model.verdict import Level
from interlock.policy.settings import Policy, is_policy_path
from interlock.policy.wiring import EDITOR_SETTINGS, GIT_HOOK, LEFTHOOK_LOCAL, WIRING_FILES

if TYPE_CHECKING:
    from interlock.codebase.change import Change

RECOMMENDED: dict[str, Level] = {"policy/loosened": "block", "policy/protected": "block"}
CODEX_SETTINGS = ".codex/config.toml"
_SETTINGS = (CODEX_SETTINGS, EDITOR_SETTINGS, LEFTHOOK_LOCAL, *WIRING_FILES)


def prefilter(change: "Change", policy: Policy) -> Iterator[str]:
    edits_policy = any(is_policy_path(path) or policy.is_shield_file(path) for path in change.touched)
    if edits_policy or any(path in _SETTINGS or path.endswith(GIT_HOOK) for path in change.touched):
        yield "policy/loosened"
    in_git_dir = any(path.startswith(".git/") for path in change.touched)
    has_scripts = any("run" in shield for shield in policy.shields)
    if in_git_dir or policy.protect or policy.append_only or policy.shield_dirs or has_scripts:
        yield "policy/protected"
