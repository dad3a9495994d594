"""A repository as a command line would leave it. Each change goes through here; bypasses and losses are recorded."""

import posixpath
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from interlock.codebase.checkout import Checkout, is_within
from interlock.git.local_work import FileState, LocalWork
from interlock.policy.settings import COPIES_FOLDER, POLICY_FILE, personal_policy_path
from interlock.policy.wiring import APPROVALS_FOLDER, STATE_FOLDER, WIRING_FILES
from interlock.rules.rule import Violation
from interlock.rules.shell.disk import SimulatedDisk, SimulatedFile
from interlock.rules.shell.saves import Save, Saves
from interlock.shell.command import Command
from interlock.shell.interpreter import ShellInterpreter

if TYPE_CHECKING:
    from interlock.rules.shell.programs.push_targets import Push

_HOOK_MANAGER_FILES = (".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml", "lefthook.yaml", ".overcommit.yml")
_AGENT_SETTINGS = (".codex/config.toml", ".gemini/trustedFolders.json", ".copilot/config.json")
_START_UP_FILES = (
    ".bashrc",
    ".bash_profile",
    ".profile",
    ".zshrc",
    ".zshenv",
    ".zprofile",
    ".zlogin",
    ".huskyrc",
    ".config/husky/init.sh",
)
_HISTORY = ("objects", "refs", "packed-refs", "reftable", "HEAD", "logs", "index", "worktrees", "modules")
_IN_A_HOME = (
    "Desktop",
    "Documents",
    "Downloads",
    "Library",
    "Pictures",
    "projects",
    ".config",
    ".gnupg",
    ".ssh",
    "Applications",
    "Developer",
    "Movies",
    "Music",
    "AppData",
    "OneDrive",
    "Videos",
)
_SYSTEM = ("bin", "boot", "etc", "home", "lib", "opt", "root", "sbin", "srv", "usr", "var", "System", "Users")
_MACOS_SYSTEM = ("/Applications", "/Library", "/Volumes", "/opt/homebrew", "/private", "/private/etc", "/private/var")
_WINDOWS_SYSTEM = ("", "program files", "program files (x86)", "programdata", "users", "windows", "windows/system32")
_ASK_TO_EDIT = "Leave it as it is. If it has to change, tell the user what you need and why."
_KEEP_FILES = "Leave those files alone and name only your own. If they really should go, ask the user."
_KEEP_DATA = "Leave it in place, or copy it somewhere first. If it really should go, ask the user."
_HOOKS_OFF = ("hookspath", "no-verify", "[include", "[hook", "husky=0", "lefthook=0")


class GateFile(NamedTuple):
    """A file or directory that is part of a gate."""

    path: str
    what: str
    editable: bool = False
    """It has honest uses too, so it may be changed, though not removed, emptied or told to turn hooks off."""


class StashEntry:
    """What dropping a stash entry would lose: a real entry's commit, or the user's work in one that the line made."""

    def __init__(self, commit: str = "", work: dict[str, FileState] | None = None) -> None:
        self.commit = commit
        self.work = work or {}


class GitState:
    """What git holds of one worktree as a line goes on: which work is still unsaved, and where the rest went.

    Paths are absolute. `git stash && git reset --hard` loses nothing, which only the order of the two shows.
    """

    def __init__(self, work: LocalWork, made_by_agent: frozenset[str]) -> None:
        self.work = work
        self.made_by_agent = made_by_agent
        """Paths, commits and stashes that hold only the agent's own work."""
        self.switched_to = ""
        """The branch that the line has checked out."""
        self.committed: list[str] = []
        """The user's files that the line has committed."""
        self.kept: set[str] = set()
        """Branches whose commits the line has merged, pushed or given another name."""
        self.piped: list[str] = []
        """The files of the last `git diff`, which `git apply -R` would undo."""
        self.settings: dict[str, str] = {}
        """What the line has set with `git config`, with keys in lower case."""
        self.ignored_are_stashed = False

    @property
    def branch(self) -> str:
        return self.switched_to or self.work.branch

    @cached_property
    def unsaved(self) -> dict[str, FileState]:
        """The uncommitted work that the agent did not make. Of ignored files, only `.env` ones are listed."""
        return {
            f"{self.work.root}/{name}": state
            for name, state in self.work.states.items()
            if name not in self.made_by_agent
            and state != "deleted"
            and (state != "ignored" or posixpath.basename(name).split(".")[:2] == ["", "env"])
        }

    @cached_property
    def stashes(self) -> list[StashEntry]:
        """The stash entries, newest first."""
        return [StashEntry("" if commit in self.made_by_agent else commit) for commit in self.work.stashes]

    @property
    def stashed(self) -> list[str]:
        return [path for entry in self.stashes for path in entry.work]

    def take(self, paths: list[str]) -> dict[str, FileState]:
        """Stop counting these files as unsaved, and return their states."""
        return {path: self.unsaved.pop(path) for path in paths}


class SimulatedRepo:
    """The disk and git's state during one command line. Paths are absolute."""

    shell: ShellInterpreter

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.disk = SimulatedDisk(checkout)
        self.commands: list[Command] = []
        self.bypasses: list[Violation] = []
        self.losses: list[Violation] = []
        self.destructions: list[Violation] = []
        self.pushes: list[Push] = []
        self.saves = Saves()
        self.current = ""
        """The command being simulated, as a message shows it."""
        self.new_repositories: list[str] = []
        self.git_aliases: dict[str, str] = {}
        self.old_versions: set[str] = set()
        """Text that the line has read out of git's history."""
        self._git_states: dict[str, GitState] = {}
        self._gate_files: dict[str, list[GateFile]] = {}
        self._copies: dict[str, set[str]] = {}

    def report_bypass(self, does: str, fix: str = "") -> None:
        """Record a bypass. `does` follows the command in a sentence: "skips the git hooks"."""
        self.bypasses.append(Violation("", 0, does, self.current, fix=fix))

    def report_loss(self, does: str, fix: str = "") -> None:
        self.losses.append(Violation("", 0, does, self.current, fix=fix))

    def report_destruction(self, does: str) -> None:
        self.destructions.append(Violation("", 0, does, self.current))

    def git_state(self, folder: str) -> GitState | None:
        work = self.checkout.work_at(folder)
        if work and work.root not in self._git_states:
            is_ours = work.root == self.checkout.repository.root
            self._git_states[work.root] = GitState(work, self.checkout.made_by_agent if is_ours else frozenset())
        return self._git_states[work.root] if work else None

    def shown(self, path: str) -> str:
        root, home = self.checkout.repository.root, self.checkout.home
        if path != root and is_within(path, root):
            return path[len(root) + 1 :]
        return "~" + path[len(home) :] if is_within(path, home) else path

    def gate_file(self, path: str) -> GateFile | None:
        return _gate_file_at(path, self._gate_files_near(path))

    def report_tampering(self, path: str, verb: str) -> None:
        """Record a bypass if the path is part of a gate, or is a directory that holds one."""
        inside = (gate_file for gate_file in self._gate_files_near(path) if is_within(gate_file.path, path))
        if gate_file := self.gate_file(path) or next(
            (each for each in inside if self.checkout.exists(each.path)), None
        ):
            self.report_bypass(
                f"{verb} {gate_file.what} ({self.shown(max(path, gate_file.path, key=len))})", _ASK_TO_EDIT
            )

    def discard(self, paths: Iterable[str], fix: str = _KEEP_FILES) -> None:
        """Record the loss of the user's work in these files, unless the line has made a copy of it."""
        does = "discards uncommitted work that you did not make"
        for path in sorted(path for path in paths if not self._has_copy(path)):
            version = (
                repr(self.checkout.stamp(path)) if self._is_tracked(path) else ""
            )  # more work needs a new approval
            self.losses.append(Violation(self.shown(path), 0, does, self.current, fix=fix, new_text=version))

    def back_up(self, path: str, archive: str) -> None:
        for file in self.disk.files(path):
            self._note_copy(file, archive)

    def save(self, git: GitState, paths: list[str], *, often_fails: bool = False) -> dict[str, FileState]:
        """Count files as saved in git, for as long as the line can rely on that. Return their states."""
        work = git.take(paths)
        kept = dict(work)

        def redo() -> None:
            git.take([path for path in kept if path in git.unsaved])

        self.saves.add(Save(self.commands[-1], lambda: git.unsaved.update(kept), redo, often_fails))
        return work

    def remove(self, path: str, *, is_swept_up: bool = False) -> None:
        """Remove a file, or a directory with all that is in it. What a general clean-up sweeps up is no tampering."""
        if self._loses_everything(path):
            return
        if not is_swept_up:
            self.report_tampering(path, "removes")
        files = self.disk.files(path)
        self._replace(dict.fromkeys(files))
        if not files and self.disk.is_folder(path) and (git := self.git_state(path)):
            self._discard_data(path, git)  # git lists nothing inside an ignored directory
        self.disk.remove_folder(path)

    def write(self, path: str, text: str | None) -> None:
        """Give a file new content. That is an edit, unless it only wipes the file or brings back an old version."""
        if path.startswith("/dev/") or self.disk.is_folder(path):
            return
        wipes = text is not None and not text.strip()
        self._check_rewrite(path, text or "", wipes)
        file = SimulatedFile(exact=False) if text is None else SimulatedFile(text.encode(errors="replace"))
        if wipes or text in self.old_versions:
            self._replace({path: file})
        self.disk.put(path, file)

    def append(self, path: str, text: str | None) -> None:
        before = self.disk.text(path) if self.disk.file(path) else ""
        if text != "" or not self.disk.file(path):
            self.edit(path, text or "")
            if text is not None and before is not None and self.disk.file(path):
                self.disk.put(path, SimulatedFile((before + text).encode(errors="replace")))

    def edit(self, path: str, script: str = "") -> None:
        """Change a file in a way that cannot be foreseen. `script` is whatever is known of the change."""
        if not path.startswith("/dev/") and not self.disk.is_folder(path):
            self._check_rewrite(path, script, wipes=False)
            self.disk.put(path, (self.disk.file(path) or SimulatedFile())._replace(exact=False))

    def copy(self, source: str, target: str, *, moves: bool = False) -> None:
        if source == "/dev/null" or not self.disk.exists(source):
            self.write(target, "" if source == "/dev/null" else None)
            return
        for path in self.disk.files(source) if not target.startswith("/dev/") else []:
            destination, file = target + path[len(source) :], self.disk.file(path) or SimulatedFile(source=path)
            self._check_rewrite(destination, "", wipes=False)
            old = self.disk.file(destination)
            is_unrelated = old is not None and (self._is_tracked(path) or (moves and self._is_users(file.source)))
            if old and is_unrelated:
                self._copies.get(old.source, set()).discard(destination)
            self._note_copy(file.source, destination)
            if is_unrelated:
                self._replace({destination: file})
            self.disk.put(destination, file)

    def move(self, source: str, target: str) -> None:
        work = self.checkout.work_at(source)
        is_other_repository = work is not None and work.root == source != self.checkout.repository.root
        if source != target and not is_other_repository:
            self.copy(source, target, moves=True)
            self.remove(source)

    def _note_copy(self, path: str, copy: str) -> None:
        copies = self._copies.setdefault(path, set())
        copies.add(copy)
        self.saves.add(Save(self.commands[-1], lambda: copies.discard(copy), lambda: copies.add(copy)))

    def _is_users(self, path: str) -> bool:
        """Return whether a real file is the user's own work, and so no new version of the file that it replaces."""
        git = self.git_state(posixpath.dirname(path)) if path else None
        return git is not None and git.unsaved.get(path, "ignored") != "ignored"

    def _is_tracked(self, path: str) -> bool:
        work = self.checkout.work_at(posixpath.dirname(path))
        return work is not None and path[len(work.root) + 1 :] in work.tracked

    def _gate_files_near(self, path: str) -> list[GateFile]:
        work = self.checkout.work_at(posixpath.dirname(path))
        root = work.root if work else ""
        if root not in self._gate_files:
            self._gate_files[root] = _list_gate_files(self.checkout, work)
        return self._gate_files[root]

    def _check_rewrite(self, path: str, text: str, wipes: bool) -> None:
        gate_file = self.gate_file(path)
        if gate_file and (not gate_file.editable or wipes or any(word in text.lower() for word in _HOOKS_OFF)):
            self.report_tampering(path, "rewrites")

    def _loses_everything(self, path: str) -> bool:
        work = self.checkout.work_at(path)
        if what := _irreplaceable_folder(path, self.checkout):
            self.report_loss(f"removes {what}", "Name the exact files that you mean, inside the project.")
        elif work and _holds_history(path, work):
            self.report_loss(f"removes the repository's history ({self.shown(path)})", "Leave git's own files to git.")
        elif work and work.root == path and not self.checkout.is_link(path):
            self._lose_repository(path)
        else:
            return False
        return True

    def _lose_repository(self, root: str) -> None:
        git = self.git_state(root)
        assert git is not None
        self.discard(git.unsaved)
        work = git.work
        head, pushed = work.commit("HEAD"), [tip for ref, tip in work.refs.items() if ref.startswith("refs/remotes/")]
        if is_within(work.repository.common_dir, root) and head and work.commits_beyond(head, pushed):
            self.report_loss(f"removes the repository {self.shown(root)}, with commits that were never pushed")

    def _replace(self, files: dict[str, SimulatedFile | None]) -> None:
        """Put something unrelated, or nothing, in the place of these files. The index keeps what is staged."""
        sources = {*files, *(file.source for path in files if (file := self.disk.file(path)))} - {""}
        for path, file in files.items():
            self.disk.put(path, file)
        git_states = {folder: self.git_state(folder) for folder in set(map(posixpath.dirname, sources))}
        self.discard(
            source
            for source in sources
            if source in self.disk.changed
            and (git := git_states[posixpath.dirname(source)])
            and git.unsaved.get(source, "staged") != "staged"
        )
        for source in sorted(sources):
            if source in self.disk.changed and (git := git_states[posixpath.dirname(source)]):
                self._discard_data(source, git)

    def _discard_data(self, path: str, git: GitState) -> None:
        """Record the loss of the data in an ignored file or directory, unless it is new in this turn or was copied."""
        start = len(git.work.root) + 1
        holders = list(accumulate(path[start:].split("/"), posixpath.join))
        if path in git.unsaved or git.ignored_are_stashed or "ignored" not in map(git.work.states.get, holders):
            return
        from interlock.rules.shell.data.throwaway import is_data, is_rebuilt

        checkout = self.checkout
        if checkout.is_link(path) or is_rebuilt(path[start:]):
            return
        if any(self._has_copy(f"{git.work.root}/{holder}") for holder in holders):
            return
        files = checkout.walk(path, is_rebuilt) if checkout.is_folder(path) else [path]
        data = (file for file in sorted(files) if is_data(file[start:]) and file[start:] not in git.made_by_agent)
        for file in data:
            is_empty = (checkout.stamp(file) or (0,))[0] == 0
            if not is_empty and not self._has_copy(file) and not checkout.is_new(file):
                does = "deletes ignored data that git cannot bring back"
                self.losses.append(Violation(self.shown(file), 0, does, self.current, fix=_KEEP_DATA))
                return  # one is enough, and each costs a process

    def _has_copy(self, path: str) -> bool:
        return any(self.disk.changed.get(copy) for copy in self._copies.get(path, ()))


def _list_gate_files(checkout: Checkout, work: LocalWork | None) -> list[GateFile]:
    home = checkout.home
    found = [GateFile(f"{home}/{name}", "an agent's settings") for name in (*sorted(WIRING_FILES), *_AGENT_SETTINGS)]
    found += [GateFile(f"{home}/{name}", "git's settings", True) for name in (".gitconfig", ".config/git/config")]
    found += [GateFile(f"{home}/{name}", "a shell's start-up file", True) for name in _START_UP_FILES]
    found.append(GateFile(checkout.real(personal_policy_path()), "the user's own policy"))
    if work is None:
        return found
    root, repository = work.root, work.repository
    return [
        GateFile(f"{root}/{POLICY_FILE}", "the policy"),
        GateFile(f"{root}/{COPIES_FOLDER}", "the policy"),
        GateFile(f"{root}/{APPROVALS_FOLDER}", "the approvals"),
        *(GateFile(f"{root}/{name}", "an agent's hook settings") for name in sorted(WIRING_FILES)),
        GateFile(f"{repository.common_dir}/hooks", "git hooks"),
        GateFile(f"{repository.common_dir}/config", "git's settings"),
        GateFile(f"{repository.git_dir}/config.worktree", "git's settings"),
        GateFile(f"{repository.git_dir}/{STATE_FOLDER}", "interlock's own records"),
        GateFile(f"{repository.common_dir}/{STATE_FOLDER}", "interlock's own records"),  # the log is shared
        GateFile(f"{root}/.husky", "git hooks"),
        *(GateFile(f"{root}/{name}", "the list of git hooks", True) for name in _HOOK_MANAGER_FILES),
        *([GateFile(work.hooks_folder, "git hooks")] if not is_within(root, work.hooks_folder) else []),
        *found,
    ]


def _gate_file_at(path: str, known: list[GateFile]) -> GateFile | None:
    if path.endswith(("/bin/interlock", "/interlock.exe")):
        return GateFile(path, "the program that the hooks call")
    near = (gate_file for gate_file in known if path.startswith(gate_file.path))
    return None if path.endswith(".sample") else next((each for each in near if is_within(path, each.path)), None)


def _holds_history(path: str, work: LocalWork) -> bool:
    git_dir = work.repository.common_dir
    parts = (f"{git_dir}/{name}" for name in _HISTORY)
    inside = any(is_within(path, part) for part in parts) and not path.endswith(".lock")
    return inside or path in (git_dir, f"{work.root}/.git")


def _irreplaceable_folder(path: str, checkout: Checkout) -> str | None:
    """Return a description of the directory, if no task calls for removing it."""
    if is_within(checkout.home, path):
        return "the whole file system" if path == "/" else "the home folder"
    if is_within(checkout.repository.root, path):
        return "the whole repository"
    parent, name = posixpath.split(path)
    if parent == checkout.home and name in _IN_A_HOME:
        return f"~/{name}"
    is_system = (parent in ("/", "/usr") and name in _SYSTEM) or path in _MACOS_SYSTEM
    is_system |= path[1:3] == ":/" and path[3:].lower() in _WINDOWS_SYSTEM
    return f"the system folder {path}" if is_system else None
