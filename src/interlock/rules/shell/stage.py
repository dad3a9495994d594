"""Where a command line is rehearsed: each change to a file goes through here, and what it would harm is noted."""

import posixpath
from collections.abc import Iterable
from typing import NamedTuple

from interlock.codebase.checkout import Checkout, is_within
from interlock.rules.shell import guarded
from interlock.rules.shell.disk import Disk, File
from interlock.rules.shell.ledger import Ledger
from interlock.shell.command import Command
from interlock.shell.interpreter import Interpreter

_ASK_TO_EDIT = "Leave it as it is. If it has to change, tell the user what you need and why."
_KEEP_FILES = "Leave those files alone and name only your own. If they really should go, ask the user."
_HOOKS_OFF = ("hookspath", "no-verify", "[include", "[hook", "husky=0", "lefthook=0")


class Harm(NamedTuple):
    command: str
    does: str
    """Follows the command in a sentence: "skips the git hooks"."""
    fix: str = ""
    files: tuple[str, ...] = ()
    """The files whose uncommitted work it discards, as a message shows them."""
    version: str = ""
    """Differs once there is more work in the tracked ones among them."""


class Stage:
    """Paths are absolute."""

    shell: Interpreter

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.disk = Disk(checkout)
        self.commands: list[Command] = []
        self.bypasses: list[Harm] = []
        self.losses: list[Harm] = []
        self.acting = ""
        """The command being rehearsed, as a message shows it."""
        self.new_repositories: list[str] = []
        self.git_aliases: dict[str, str] = {}
        self.old_versions: set[str] = set()
        """Text that the line has read out of git's history."""
        self._ledgers: dict[str, Ledger] = {}
        self._guards: dict[str, list[guarded.Guard]] = {}
        self._copies: dict[str, set[str]] = {}

    def bypass(self, does: str, fix: str = "") -> None:
        self.bypasses.append(Harm(self.acting, does, fix))

    def lose(self, does: str, fix: str = "") -> None:
        self.losses.append(Harm(self.acting, does, fix))

    def ledger(self, folder: str) -> Ledger | None:
        work = self.checkout.work_at(folder)
        if work and work.root not in self._ledgers:
            is_ours = work.root == self.checkout.repository.root
            self._ledgers[work.root] = Ledger(work, self.checkout.made_by_agent if is_ours else frozenset())
        return self._ledgers[work.root] if work else None

    def shown(self, path: str) -> str:
        root, home = self.checkout.repository.root, self.checkout.home
        if path != root and is_within(path, root):
            return path[len(root) + 1 :]
        return "~" + path[len(home) :] if is_within(path, home) else path

    def guard(self, path: str) -> guarded.Guard | None:
        return guarded.guard_at(path, self._guards_near(path))

    def tamper(self, path: str, verb: str) -> None:
        """Note a bypass if the path is part of a gate, or is a folder that holds one."""
        inside = (guard for guard in self._guards_near(path) if is_within(guard.path, path))
        if guard := self.guard(path) or next((guard for guard in inside if self.checkout.exists(guard.path)), None):
            self.bypass(f"{verb} {guard.what} ({self.shown(max(path, guard.path, key=len))})", _ASK_TO_EDIT)

    def discard(self, paths: Iterable[str], fix: str = _KEEP_FILES) -> None:
        """Note the loss of the user's work in these files, unless the line has made a copy of it."""
        if lost := sorted(path for path in paths if not self._has_copy(path)):
            version = repr([self.checkout.stamp(path) for path in lost if self._is_tracked(path)])
            does = "discards uncommitted work that you did not make"
            self.losses.append(Harm(self.acting, does, fix, tuple(map(self.shown, lost)), version))

    def back_up(self, path: str, archive: str) -> None:
        for file in self.disk.files(path):
            self._copies.setdefault(file, set()).add(archive)

    def remove(self, path: str) -> None:
        """Remove a file, or a folder with all that is in it."""
        if self._loses_everything(path):
            return
        self.tamper(path, "removes")
        self._replace(dict.fromkeys(self.disk.files(path)))
        self.disk.remove_folder(path)

    def write(self, path: str, text: str | None) -> None:
        """Give a file new content. That is an edit, unless it only wipes the file or brings back an old version."""
        if path.startswith("/dev/") or self.disk.is_folder(path):
            return
        wipes = text is not None and not text.strip()
        self._check_rewrite(path, text or "", wipes)
        file = File(exact=False) if text is None else File(text.encode(errors="replace"))
        if wipes or text in self.old_versions:
            self._replace({path: file})
        self.disk.put(path, file)

    def append(self, path: str, text: str | None) -> None:
        before = self.disk.text(path) if self.disk.file(path) else ""
        if text != "" or not self.disk.file(path):
            self.edit(path, text or "")
            if text is not None and before is not None and self.disk.file(path):
                self.disk.put(path, File((before + text).encode(errors="replace")))

    def edit(self, path: str, script: str = "") -> None:
        """Change a file in a way that cannot be foreseen. `script` is whatever is known of the change."""
        if not path.startswith("/dev/") and not self.disk.is_folder(path):
            self._check_rewrite(path, script, wipes=False)
            self.disk.put(path, (self.disk.file(path) or File())._replace(exact=False))

    def copy(self, source: str, target: str) -> None:
        if source == "/dev/null" or not self.disk.exists(source):
            self.write(target, "" if source == "/dev/null" else None)
            return
        for path in self.disk.files(source) if not target.startswith("/dev/") else []:
            destination, file = target + path[len(source) :], self.disk.file(path) or File(source=path)
            self._check_rewrite(destination, "", wipes=False)
            if self._is_tracked(path) and self.disk.file(destination):
                self._replace({destination: file})
            self.disk.put(destination, file)
            self._copies.setdefault(file.source, set()).add(destination)

    def move(self, source: str, target: str) -> None:
        work = self.checkout.work_at(source)
        is_other_repository = work is not None and work.root == source != self.checkout.repository.root
        if source != target and not is_other_repository:
            self.copy(source, target)
            self.remove(source)

    def _is_tracked(self, path: str) -> bool:
        work = self.checkout.work_at(posixpath.dirname(path))
        return work is not None and path[len(work.root) + 1 :] in work.tracked

    def _guards_near(self, path: str) -> list[guarded.Guard]:
        work = self.checkout.work_at(posixpath.dirname(path))
        root = work.root if work else ""
        if root not in self._guards:
            self._guards[root] = guarded.guards(self.checkout, work)
        return self._guards[root]

    def _check_rewrite(self, path: str, text: str, wipes: bool) -> None:
        guard = self.guard(path)
        if guard and (not guard.editable or wipes or any(word in text.lower() for word in _HOOKS_OFF)):
            self.tamper(path, "rewrites")

    def _loses_everything(self, path: str) -> bool:
        work = self.checkout.work_at(path)
        if what := guarded.irreplaceable_folder(path, self.checkout):
            self.lose(f"removes {what}", "Name the exact files that you mean, inside the project.")
        elif work and guarded.holds_history(path, work):
            self.lose(f"removes the repository's history ({self.shown(path)})", "Leave git's own files to git.")
        elif work and work.root == path and not self.checkout.is_link(path):
            self._lose_repository(path)
        else:
            return False
        return True

    def _lose_repository(self, root: str) -> None:
        ledger = self.ledger(root)
        assert ledger is not None
        self.discard(ledger.unsaved)
        work = ledger.work
        head, pushed = work.commit("HEAD"), [tip for ref, tip in work.refs.items() if ref.startswith("refs/remotes/")]
        if is_within(work.repository.common_dir, root) and head and work.commits_beyond(head, pushed):
            self.lose(f"removes the repository {self.shown(root)}, with commits that were never pushed")

    def _replace(self, files: dict[str, File | None]) -> None:
        """Put something unrelated, or nothing, in the place of these files. The index keeps what is staged."""
        sources = {*files, *(file.source for path in files if (file := self.disk.file(path)))} - {""}
        for path, file in files.items():
            self.disk.put(path, file)
        ledgers = {folder: self.ledger(folder) for folder in set(map(posixpath.dirname, sources))}
        self.discard(
            source
            for source in sources
            if source in self.disk.changed
            and (ledger := ledgers[posixpath.dirname(source)])
            and ledger.unsaved.get(source, "staged") != "staged"
        )

    def _has_copy(self, path: str) -> bool:
        return any(self.disk.changed.get(copy) for copy in self._copies.get(path, ()))
