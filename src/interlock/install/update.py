"""Fetches the policies that a repository extends, and writes their copies. All is read before anything is written."""

import os
import posixpath
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Protocol
from urllib.parse import unquote

from interlock.codebase.tree import Tree
from interlock.engine.policies import policy_of
from interlock.git.command import Git, GitError
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk, Stored
from interlock.git.status import ignored
from interlock.install.checks import Consent, recorded_commands, remember_accepted
from interlock.model.errors import InterlockError
from interlock.model.secrets import mask
from interlock.model.snapshot import MAX_FILE_BYTES, Overlay, Snapshot
from interlock.model.text import decode, printable, shorten
from interlock.policy.load import PolicyLayer, as_copy, linearized
from interlock.policy.parse import parse
from interlock.policy.settings import COPIES_FOLDER, POLICY_FILE, SCRIPT_WORD, Policy, PolicyError
from interlock.policy.sources import PolicySource
from interlock.rules.catalogue import CATALOGUE
from interlock.rules.custom.directories import shields_in
from interlock.rules.custom.shield import ShieldMatcher, shields_of

MAX_FILES = 2_000
_KEPT = "The copy was left as it was."
_ACCEPT = (
    f"{_KEPT} A person can accept them with `interlock update` in a terminal of their own, or with "
    "`interlock update --accept-commands` in a script."
)
_GIVE_UP_WHEN_STALLED = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "60"}


@dataclass(frozen=True)
class UpdateReport:
    sources: list[str]
    changed: list[str]
    """The files of the copy that differed from their sources."""
    commands: list[str]
    """The commands that are new, or whose scripts are."""
    notes: list[str]


class _CopiedFile(NamedTuple):
    data: bytes
    is_executable: bool = False


class _Command(NamedTuple):
    run: str
    scripts: frozenset[tuple[str, str]] = frozenset()
    """The path and the digest of each script that was copied with it."""


def update(repository: Repository, consent: Consent | None) -> UpdateReport:
    """Refresh the copies. With no `consent`, only report what would change. A new command needs a yes."""
    if not repository.has_worktree:
        raise InterlockError("there is no working tree here", "Run this in a checkout.")
    disk, root = Disk(repository.git), Path(repository.root)
    if (root / COPIES_FOLDER).resolve() != root.resolve() / COPIES_FOLDER:
        raise InterlockError(f"{COPIES_FOLDER} lies behind a link, so no commit would hold it", "Make it a directory.")
    text = decode(disk.read(POLICY_FILE) or b"")
    own = PolicyLayer(POLICY_FILE, text, parse(text, CATALOGUE).document)
    try:
        with TemporaryDirectory(prefix="interlock-update-") as scratch:
            copier = _Copier(root, Path(scratch))
            sources = [str(layer.source) for layer in linearized(own, copier.copy) if layer.source]
        policy = _checked_policy(text, copier.files)
    except InterlockError as error:
        raise InterlockError(error.message, f"{error.hint} {_KEPT}".strip()) from None
    changed = _differing(root, copier.files)
    commands = _new_commands(repository, own, policy)
    if consent and changed:
        if commands and not consent.to_run(commands):
            listed = ", ".join(f"`{printable(mask(command))}`" for command in commands)
            raise InterlockError(f"the shared policy's new commands were not accepted: {listed}", _ACCEPT)
        _replace(root / COPIES_FOLDER, copier.files)
        remember_accepted(repository, commands)
    is_hidden = bool(copier.files) and bool(ignored(repository.git, list(copier.files)))
    notes = [f"Git ignores files in {COPIES_FOLDER}, and the gates need them: git add -f {COPIES_FOLDER}"]
    return UpdateReport(sources, changed, commands, notes if is_hidden else [])


class _SourceFiles(Protocol):
    """The regular files below a shared policy's directory."""

    def read(self, name: str) -> _CopiedFile | None: ...

    def under(self, folder: str) -> list[str]: ...


class _InGit:
    def __init__(self, stored: Stored, folder: str) -> None:
        self._stored = stored
        self._prefix = f"{folder}/" if folder else ""

    def read(self, name: str) -> _CopiedFile | None:
        path = self._prefix + name
        data = self._stored.read(path) if self._stored.exists(path) else None
        return None if data is None else _CopiedFile(data, self._stored.entries[path][0] == "100755")

    def under(self, folder: str) -> list[str]:
        start = self._prefix + f"{folder}/".removeprefix("./")
        return [path.removeprefix(self._prefix) for path in self._stored.paths() if path.startswith(start)]


class _OnDisk:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()

    def read(self, name: str) -> _CopiedFile | None:
        path = self._folder / name
        if not os.path.isfile(path) or path.resolve() != path:  # a link may lead to any file of this machine
            return None
        with path.open("rb") as file:
            return _CopiedFile(file.read(MAX_FILE_BYTES + 1), bool(path.stat().st_mode & 0o100))

    def under(self, folder: str) -> list[str]:
        paths = (Path(parent, name) for parent, _, names in os.walk(self._folder / folder) for name in names)
        return sorted(path.relative_to(self._folder).as_posix() for path in paths)


class _Copier:
    """Gathers the files of each source, by their paths in the copy."""

    def __init__(self, root: Path, scratch: Path) -> None:
        self.files: dict[str, _CopiedFile] = {}
        self._root = root
        self._scratch = scratch
        self._fetched: dict[tuple[str, str], Stored] = {}

    def copy(self, source: PolicySource) -> PolicyLayer:
        folder, name = posixpath.split(source.path)
        files: _SourceFiles = _InGit(self._tree(source), folder) if source.url else _OnDisk(self._root / folder)
        if (found := files.read(name)) is None:
            raise InterlockError(f"cannot read {source}: there is no file {source.path}", "Correct `extends`.")
        text = decode(found.data)
        policy = parse(text, CATALOGUE, str(source))
        words = (word for shield in policy.shields for word in re.findall(SCRIPT_WORD, shield.get("run", "")))
        scripts = sorted({each for each in map(posixpath.normpath, words) if _is_inside(each) and files.read(each)})
        for each in (*scripts, *_rule_files(source, policy, files)):
            if file := files.read(each):
                self._add(source, each, file)
        self._add(source, POLICY_FILE, _CopiedFile(as_copy(source, text, scripts).encode()))
        return PolicyLayer(str(source), text, policy.document, source)

    def _add(self, source: PolicySource, name: str, file: _CopiedFile) -> None:
        if len(file.data) > MAX_FILE_BYTES or len(self.files) >= MAX_FILES:
            limits = f"over {MAX_FILES:,} files, or one of over {MAX_FILE_BYTES // 1_000_000} MB"
            raise InterlockError(f"{source} brings {limits}", "Keep only rules in its `shield_dirs`.")
        self.files[f"{source.folder}/{name}"] = file

    def _tree(self, source: PolicySource) -> Stored:
        key = (source.url, source.revision)
        if key not in self._fetched:
            git = Git(str(self._root), {"GIT_DIR": str(self._scratch / str(len(self._fetched)))})
            git.output("init", "--quiet", "--bare", "--template=")
            try:
                self._fetched[key] = Stored(git, _fetch(git.with_variables(**_GIVE_UP_WHEN_STALLED), source))
            except GitError as error:
                hint = "Check the URL, the revision and your access, as `git ls-remote URL` does."
                raise InterlockError(f"cannot fetch {source}: {_without_secrets(error, source)}", hint) from None
        return self._fetched[key]


def _fetch(git: Git, source: PolicySource) -> str:
    """Return the commit of a source's revision. Its history is fetched only where git cannot do without."""
    fetch = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc")
    wanted = "FETCH_HEAD"
    try:
        git.output(*fetch, "--depth=1", "--", source.url, source.revision or "HEAD")
    except GitError as error:
        if re.fullmatch(r"[0-9a-f]{7,40}", source.revision):  # a server is asked only for whole names
            git.output(*fetch, "--", source.url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
            wanted = source.revision
        elif "shallow" in error.message:
            git.output(*fetch, "--", source.url, source.revision or "HEAD")
        else:
            raise
    return git.text("rev-parse", "--verify", f"{wanted}^{{commit}}")


def _without_secrets(error: GitError, source: PolicySource) -> str:
    said = error.message
    for user in re.findall(r"^[^/]*://([^/]*)@", source.url):
        secret = user.partition(":")[2] or user
        for spelling in (f"{user}@", f"{unquote(user)}@", secret, unquote(secret)):
            said = said.replace(spelling, "") if user != "git" else said
    return shorten(re.sub(r"(?<=://)[^/\s]*@", "", said), 300)


def _is_inside(name: str) -> bool:
    """Return whether a source's file may be copied under this name: it stays in the copy, and git takes it for data."""
    steps = name.lower().split("/")
    is_plain = name.isprintable() and "\\" not in name and name != POLICY_FILE
    return is_plain and {"", ".", "..", ".git", ".gitattributes", ".gitignore", ".gitmodules"}.isdisjoint(steps)


def _rule_files(source: PolicySource, policy: Policy, files: _SourceFiles) -> Iterator[str]:
    for folder in map(posixpath.normpath, policy.shield_dirs):
        if folder != "." and not _is_inside(folder):
            hint = "Keep a shared policy's rules in or below its own directory."
            raise InterlockError(f"`shield_dirs` of {source} has `{folder}`, which lies outside it", hint)
        yield from (name for name in files.under(folder) if name.endswith((".yml", ".yaml")) and _is_inside(name))


def _checked_policy(own: str, files: dict[str, _CopiedFile]) -> Policy:
    """Return the policy as the gates would load it. A shared shield that cannot fire would stop them, so it raises."""
    tree = Tree(Overlay(None, {POLICY_FILE: own.encode(), **{path: file.data for path, file in files.items()}}))
    policy = policy_of(tree.snapshot)
    local = parse(own, CATALOGUE)
    shields = [shield for shield in policy.shields if shield not in local.shields and "run" not in shield]
    folders = [folder for folder in policy.shield_dirs if folder not in local.shield_dirs]
    shared = Policy({"shield": shields, "shield_dirs": folders}, CATALOGUE)
    for shield in (*shields_of(shared), *shields_in(tree, shared)):
        try:
            ShieldMatcher(shield)
        except InterlockError as error:
            if policy.level(shield.id, shield.level) != "off":
                message = f"the shared shield {shield.id} cannot fire: {error.message}"
                raise InterlockError(message, "Mend it at its source.") from error
    return policy


def _differing(root: Path, files: dict[str, _CopiedFile]) -> list[str]:
    """Return the paths at which the copy is not as it should be. Line ends are git's business."""
    on_disk = _OnDisk(root)
    present = {path: on_disk.read(path) for path in on_disk.under(COPIES_FOLDER)}
    now = {path: file and decode(file.data) for path, file in present.items()}
    wanted = {path: decode(file.data) for path, file in files.items()}
    return sorted(path for path in now.keys() | wanted.keys() if path not in wanted or now.get(path) != wanted[path])


def _new_commands(repository: Repository, own: PolicyLayer, policy: Policy) -> list[str]:
    """Return the commands that are in neither the policy on disk nor the committed one, and that nobody accepted."""
    known = {_Command(run) for run in recorded_commands(repository)}
    known.update(_commands(Policy(own.document, CATALOGUE)))
    head = repository.head()
    committed: list[Snapshot] = [Stored(repository.git, head)] if head else []
    for snapshot in (Disk(repository.git), *committed):
        with suppress(PolicyError):  # it has no copy, or one of another revision, and so vouches for nothing
            known.update(_commands(policy_of(snapshot)))
    return list(dict.fromkeys(command.run for command in _commands(policy) if command not in known))


def _commands(policy: Policy) -> list[_Command]:
    tables = (table for table in (*policy.checks, *policy.shields) if "run" in table)
    return [_Command(table["run"], frozenset(table.get("scripts", {}).items())) for table in tables]


def _replace(folder: Path, files: dict[str, _CopiedFile]) -> None:
    """Put a new copy in place of the old one, whole or not at all."""
    folder.parent.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix="update-", dir=folder.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        for name, file in files.items():
            path = new / name.removeprefix(f"{COPIES_FOLDER}/")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.data)
            if file.is_executable:
                path.chmod(path.stat().st_mode | 0o111)
        try:
            with suppress(FileNotFoundError):
                folder.rename(old)
            if files:
                new.rename(folder)
        except BaseException:
            if old.exists() and not folder.exists():
                shutil.move(old, folder)
            raise
