"""Stores an approval twice: in a file that travels with the change, and in a local receipt that vouches for it."""

import json
import os
import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

from interlock.git import history
from interlock.git.repository import Repository
from interlock.git.snapshots import Stored
from interlock.model.errors import InterlockError
from interlock.model.globs import matches
from interlock.model.secrets import mask
from interlock.model.text import decode, printable
from interlock.model.verdict import Approval, Finding
from interlock.policy.wiring import APPROVALS_FOLDER
from interlock.session.store import StateStore

FORMAT_VERSION = 1
_FIELDS = ("rule", "path", "finding", "reason")
_RECEIPTS = "approvals.json"
_RECEIPT_SECONDS = 90 * 24 * 3600
_UNFILED_SECONDS = 24 * 3600
_ABOUT_AN_OLD_TEST = ("tests/deleted", "tests/weakened", "tests/skipped", "tests/expectation-changed")

if TYPE_CHECKING:
    from typing import TypedDict

    class Receipt(TypedDict):
        approval: Sequence[str]
        filed: bool
        head: str | None
        time: float

    class AdvanceGrant(TypedDict):
        globs: list[str]
        reason: str
        time: float

    Dated = TypeVar("Dated", Receipt, AdvanceGrant)


def path_of(finding_id: str) -> str:
    return f"{APPROVALS_FOLDER}/{finding_id}.toml"


def render(approval: Approval) -> str:
    names = (*_FIELDS, "digest") if approval.digest else _FIELDS
    # A JSON string is also a TOML string.
    lines = [f"{name} = {json.dumps(printable(getattr(approval, name)), ensure_ascii=False)}\n" for name in names]
    return "".join([f"version = {FORMAT_VERSION}\n", *lines])


def parse(path: str, data: bytes) -> Approval:
    import tomli

    hint = "Delete it, and run `interlock approve` again."
    try:
        fields = {"digest": ""} | tomli.loads(decode(data))
    except (ValueError, RecursionError) as error:
        raise InterlockError(f"{path} is not valid TOML: {error}", hint) from error
    if fields.get("version") != FORMAT_VERSION:
        raise InterlockError(f"{path} needs `version = {FORMAT_VERSION}`", f"A newer interlock may know it. {hint}")
    for name in (*_FIELDS, "digest"):
        if not isinstance(fields.get(name), str):
            raise InterlockError(f"{path} has no `{name}`", hint)
    return Approval(os.path.basename(path).removesuffix(".toml"), *(fields[name] for name in (*_FIELDS, "digest")))


def is_unused(repository: Repository, approval: Approval, commit: str) -> bool:
    """Return whether an approval that `commit` holds went in ahead of its change, which is still to come."""
    added = history.last_change(repository, path_of(approval.id), commit)
    before = repository.find_commit(f"{added}^") if added else None
    return before is not None and not history.was_changed(repository, approval.path, before, commit)


def needs_file(repository: Repository, finding: Finding) -> bool:
    """Return whether a commit can show the finding. None shows a command, or the loss of text that none ever held."""
    if not finding.path or finding.path.startswith(".git/"):
        return False
    if finding.rule not in _ABOUT_AN_OLD_TEST:
        return True
    head = repository.head()
    if head is None:
        return False
    committed = Stored(repository.git, head).read(finding.path)
    if committed is not None and finding.scope.old_text in decode(committed):
        return True
    # The loss itself may be committed already.
    return history.ever_held(repository, head, finding.path, finding.scope.old_text)


class Receipts:
    """What `approve` has done in this worktree, and the globs that a person has approved in advance."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._store = StateStore.of(repository)
        self._load()

    def approvals(self) -> list[Approval]:
        return [Approval(*receipt["approval"]) for receipt in self._receipts.values()]

    def vouch_for(self, approval: Approval, since: str | None) -> bool:
        return render(approval) in map(render, self.approvals()) and self.is_valid(approval, since)

    def is_valid(self, approval: Approval, since: str | None) -> bool:
        """Return whether it was granted here, and not spent on a change which the commit `since` already holds."""
        receipt = self._receipts.get(approval.id)
        if receipt is None:
            return False
        if not receipt["filed"]:
            return time.time() - receipt["time"] < _UNFILED_SECONDS
        return since is None or not history.was_changed(self._repository, path_of(approval.id), receipt["head"], since)

    def reason_in_advance(self, finding: Finding, session_id: str | None) -> str | None:
        """Return the reason of a glob that covers it. With no session, any session's: git's hook cannot tell."""
        for session, grant in self._in_advance.items():
            if (
                session_id in (None, session)
                and finding.rule.startswith("tests/")
                and matches(finding.path, grant["globs"])
            ):
                return grant["reason"]
        return None

    def grant(self, findings: Sequence[Finding], reason: str, unfiled: Iterable[str] = ()) -> list[Approval]:
        """Approve the findings, and write a file for each but those whose ids are `unfiled`."""
        head = self._repository.head()
        committed = Stored(self._repository.git, head or self._repository.empty_tree())
        # A file counts in the change that writes it, so one that is committed already has to change.
        reason = mask(reason)
        again = f"{reason} (again, {time.strftime('%Y-%m-%d %H:%M:%S')})"
        approvals = [
            Approval(
                f.id, f.rule, f.path, f.message, again if committed.read(path_of(f.id)) else reason, f.scope.digest
            )
            for f in findings
        ]
        unfiled = set(unfiled)
        with self._store.locked():
            self._load()
            for approval in approvals:
                filed = approval.id not in unfiled
                self._receipts[approval.id] = {"approval": approval, "filed": filed, "head": head, "time": time.time()}
            self._save()
        for approval in approvals:
            if approval.id not in unfiled:
                self._write_file(approval)
        return approvals

    def files_of(self, approvals: Iterable[Approval]) -> list[str]:
        return [path_of(approval.id) for approval in approvals if self._receipts[approval.id]["filed"]]

    def set_in_advance(self, session_id: str, globs: Sequence[str], reason: str = "") -> None:
        if globs or session_id in self._in_advance:
            with self._store.locked():
                self._load()
                self._in_advance[session_id] = {"globs": list(globs), "reason": mask(reason), "time": time.time()}
                self._save()

    def spend(self, finding_ids: Iterable[str]) -> None:
        with self._store.locked():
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
        document = self._store.load(_RECEIPTS)
        with self._store.reading(_RECEIPTS):
            self._receipts: dict[str, Receipt] = _younger_than(_RECEIPT_SECONDS, document.get("receipts", {}))
            self._in_advance: dict[str, AdvanceGrant] = _younger_than(_UNFILED_SECONDS, document.get("in_advance", {}))

    def _save(self) -> None:
        in_advance = {session: grant for session, grant in self._in_advance.items() if grant["globs"]}
        self._store.save(_RECEIPTS, {"receipts": self._receipts, "in_advance": in_advance})


def _younger_than(seconds: int, entries: "dict[str, Dated]") -> "dict[str, Dated]":
    return {key: entry for key, entry in entries.items() if time.time() - entry["time"] < seconds}
