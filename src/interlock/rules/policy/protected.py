"""`policy/protected`: a file changed that only a person may change."""

import posixpath
import re
import zlib
from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.policy.settings import POLICY_FILE, SCRIPT_WORD, Policy, is_policy_path
from interlock.policy.wiring import GIT_HOOK
from interlock.rules.rule import Example, Rule, Violation

# Git's hooks, and interlock's own state in the main worktree, a linked one or a submodule.
_IN_GIT_DIR = r"\.git/(.*/)?(hooks|interlock)/.*"
_GIT_SETTINGS = r"\.git/(.*/)?config(\.worktree)?"
_RISKY_SETTING = r"(?im)^.*(?:hookspath|interlock|\[include|\[hook\b|program\s*=).*$"
_APPEND_ONLY = "files may only be added there"
_ADD_ANOTHER = "Leave it as it was, and put the change in a new file. If it has to change, ask the user."


def compare(change: Change, policy: Policy) -> Iterator[Violation]:
    for path in change.touched:
        old, new = change.old.file(path), change.new.file(path)
        if reason := _why_protected(change, path, policy):
            verb = "added" if old is None else "deleted" if new is None else "changed"
            # The content is in the key, so that approving one change does not approve the next.
            key = f"{zlib.crc32(new.text.encode()):08x}" if new else "deleted"
            fix = _ADD_ANOTHER if reason == _APPEND_ONLY else ""
            yield Violation(
                path, 1, f"{verb}, but {reason}", key, fix=fix, excerpt="", new_text=new.text if new else ""
            )


def _why_protected(change: Change, path: str, policy: Policy) -> str | None:
    if re.fullmatch(_IN_GIT_DIR, path) and path != f".git/hooks/{GIT_HOOK}":  # `policy/loosened` reads that one
        return "git's hooks and interlock's state are protected"
    if re.fullmatch(_GIT_SETTINGS, path):
        before, now = (re.findall(_RISKY_SETTING, side.text(path) or "") for side in (change.old, change.new))
        return "the settings that run git's hooks are protected" if before != now else None
    if policy.protects(path):
        return "the policy protects it"
    if change.old.file(path) is None:
        return None  # a new rule only tightens
    if policy.is_append_only(path) and _alters_a_commit(change, path):
        return _APPEND_ONLY
    if is_policy_path(path):
        return None  # `policy/loosened` reads what it means
    if policy.is_shield_file(path) and not _only_mends(change, path, policy):
        return "it is one of the policy's shields"
    for shield in policy.shields:
        if path in (posixpath.normpath(word) for word in re.findall(SCRIPT_WORD, shield.get("run", ""))):
            return f"it is the script of the shield `{shield['id']}`"
    return None


def _alters_a_commit(change: Change, path: str) -> bool:
    """Return whether a file is committed and now differs. One from an agent's earlier turn is still being added."""
    committed = change.committed.file(path)
    return committed is not None and committed.text != change.new.text(path)


def _only_mends(change: Change, path: str, policy: Policy) -> bool:
    from interlock.rules.policy.shield_edits import all_shields, edited_shields, is_mend

    before = [shield for shield in change.old.derive(all_shields, policy) if shield.source == path]
    edited = list(edited_shields(before, change.new.derive(all_shields, policy)))
    return bool(edited) and all(
        new and (old.paths, old.level) == (new.paths, new.level) and is_mend(old, new) for old, new in edited
    )


RULE = Rule(
    id="policy/protected",
    summary="A protected path changed.",
    why="The project keeps this file for people to change.",
    fix="Leave it as it was. If it has to change, ask the user.",
    finds=(
        "Any change to a path under `protect`, to a shield's script, to an existing rule in `shield_dirs`, to git's "
        "hooks or to interlock's state; and an approval file that `interlock approve` did not write. Under "
        "`append_only`, a committed file that is changed, renamed or removed."
    ),
    cannot_see="Files that a shield's script reads or imports: list those under `protect`.",
    example=Example(
        {POLICY_FILE: 'protect = ["migrations/**"]\n', "migrations/0001.sql": "create table cart (id int);\n"},
        {"migrations/0001.sql": "create table cart (id text);\n"},
    ),
    compare=compare,
)
