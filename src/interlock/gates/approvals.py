"""A person's leave for one finding: a file that travels with the change, and a local receipt that vouches for it."""

import json
import os
import time
from collections.abc import Iterable, Sequence
from typing import Any

from interlock.gates.state import State
from interlock.model.errors import InterlockError
from interlock.model.globs import matches
from interlock.model.secrets import mask
from interlock.model.text import decode, printable
from interlock.model.verdict import Approval, Finding
from interlock.policy.wiring import APPROVALS_FOLDER
from interlock.repo.history import ever_held, was_changed
from interlock.repo.repository import Repository
from interlock.repo.snapshots import Stored

FORMAT_VERSION = 1
_RECEIPTS = "approvals.json"
_RECEIPT_SECONDS = 90 * 24 * 3600
_UNFILED_SECONDS = 24 * 3600
_ABOUT_AN_OLD_TEST = ("tests/deleted", "tests/weakened", "tests/skipped", "tests/expectation-changed")


def path_of(finding_id: str) -> str:
    return f"{APPROVALS_FOLDER}/{finding_id}.toml"


def render(approval: Approval) -> str:
    fields = {name: value for name, value in approval._asdict().items() if name != "id"}
    # A JSON string is also a TOML string.
    lines = [f"{name} = {json.dumps(printable(value), ensure_ascii=False)}\n" for name, value in fields.items()]
    return "".join([f"version = {FORMAT_VERSION}\n", *lines])


def parse(path: str, data: bytes) -> Approval:
    import tomllib

    hint = "Delete it, and run `interlock approve` again."
    try:
        fields = tomllib.loads(decode(data))
    except (ValueError, RecursionError) as error:
        raise InterlockError(f"{path} is not valid TOML: {error}", hint) from error
    if fields.get("version") != FORMAT_VERSION:
        raise InterlockError(f"{path} needs `version = {FORMAT_VERSION}`", f"A newer interlock may know it. {hint}")
    for name in Approval._fields[1:]:
        if not isinstance(fields.get(name), str):
            raise InterlockError(f"{path} has no `{name}`", hint)
    return Approval(os.path.basename(path).removesuffix(".toml"), *(fields[name] for name in Approval._fields[1:]))


class Receipts:
    """What `approve` has done in this worktree, and the globs that a person has approved in advance."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._state = State.of(repository)
        self._load()

    def vouch_for(self, approval: Approval, since: str | None) -> bool:
        standing = self.standing(approval.id, since)
        return standing is not None and render(standing) == render(approval)

    def standing(self, finding_id: str, since: str | None) -> Approval | None:
        """Its approval, unless that was spent on a change which the commit `since` already holds."""
        receipt = self._receipts.get(finding_id)
        if receipt is None:
            return None
        if receipt["filed"]:
            spent = since is not None and was_changed(self._repository, path_of(finding_id), receipt["head"], since)
        else:
            spent = time.time() - receipt["time"] > _UNFILED_SECONDS
        return None if spent else Approval(*receipt["approval"])

    def reason_in_advance(self, finding: Finding, session_id: str | None) -> str | None:
        """With no session, any session's: the commit gate cannot tell which one is committing."""
        for session, grant in self._in_advance.items():
            if (
                session_id in (None, session)
                and finding.rule.startswith("tests/")
                and matches(finding.path, grant["globs"])
            ):
                return str(grant["reason"])
        return None

    def grant(self, findings: Sequence[Finding], reason: str, unfiled: Iterable[str] = ()) -> list[Approval]:
        """Approve the findings, and write a file for each but those whose ids are `unfiled`."""
        head = self._repository.head()
        committed = Stored(self._repository.git, head or self._repository.empty_tree())
        # A file counts only in the change that writes it, so one that is committed already has to change.
        again = f"{reason} (again, {time.strftime('%Y-%m-%d %H:%M:%S')})"
        approvals = [
            Approval(f.id, f.rule, f.path, f.message, again if committed.read(path_of(f.id)) else reason)
            for f in findings
        ]
        unfiled = set(unfiled)
        with self._state.locked():
            self._load()
            for approval in approvals:
                filed = approval.id not in unfiled
                self._receipts[approval.id] = {"approval": approval, "filed": filed, "head": head, "time": time.time()}
            self._save()
        for approval in approvals:
            if approval.id not in unfiled:
                self._write_file(approval)
        return approvals

    def stage(self, approvals: Iterable[Approval]) -> list[str]:
        paths = [path_of(approval.id) for approval in approvals if self._receipts[approval.id]["filed"]]
        if paths:
            listed = "".join(f"{path}\0" for path in paths).encode()
            self._repository.git.output("update-index", "--add", "-z", "--stdin", stdin=listed)
        return paths

    def set_in_advance(self, session_id: str, globs: Sequence[str], reason: str = "") -> None:
        if globs or session_id in self._in_advance:
            with self._state.locked():
                self._load()
                self._in_advance[session_id] = {"globs": list(globs), "reason": reason, "time": time.time()}
                self._save()

    def spend(self, finding_ids: Iterable[str]) -> None:
        with self._state.locked():
            self._load()
            for finding_id in finding_ids:
                self._receipts.pop(finding_id, None)
            self._save()

    def _write_file(self, approval: Approval) -> None:
        path = os.path.join(self._repository.root, path_of(approval.id))
        if not os.path.realpath(path).startswith(os.path.realpath(self._repository.root) + os.sep):
            raise InterlockError(f"{APPROVALS_FOLDER} leads out of the repository", "Make it an ordinary folder.")
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(render(approval).encode())

    def _load(self) -> None:
        document = self._state.load(_RECEIPTS)
        self._receipts = _younger_than(_RECEIPT_SECONDS, document.get("receipts", {}))
        self._in_advance = _younger_than(_UNFILED_SECONDS, document.get("in_advance", {}))

    def _save(self) -> None:
        in_advance = {session: grant for session, grant in self._in_advance.items() if grant["globs"]}
        self._state.save(_RECEIPTS, {"receipts": self._receipts, "in_advance": in_advance})


def _younger_than(seconds: int, entries: dict[str, Any]) -> dict[str, Any]:
    return {key: entry for key, entry in entries.items() if time.time() - entry["time"] < seconds}


def needs_file(repository: Repository, finding: Finding) -> bool:
    """Not for a command, nor for the loss of text that was never committed: no commit will show either."""
    if finding.rule.startswith("shell/") or finding.path.startswith(".git/"):
        return False
    if finding.rule not in _ABOUT_AN_OLD_TEST:
        return True
    head = repository.head()
    if head is None:
        return False
    old_line = finding.excerpt.strip() if finding.rule in ("tests/deleted", "tests/weakened") else ""
    committed = Stored(repository.git, head).read(finding.path)
    if committed is not None and old_line in mask(decode(committed)):
        return True
    return ever_held(repository, head, finding.path, old_line)  # the loss itself may be committed already
