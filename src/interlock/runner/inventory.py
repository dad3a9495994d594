"""Lists what a copy needs beside a snapshot: ignored files, packages, submodules, and what they name outside."""

import hashlib
import os
import re
import stat
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from interlock.git.repository import Repository
from interlock.model.disk_paths import real_path
from interlock.model.globs import matches
from interlock.model.paths import resolve
from interlock.runner.environment import innermost, is_inside, named_paths, read_text
from interlock.runner.mirror import MirrorEntry, copy_file, directory_with, link_to, parents_of, version_of
from interlock.runner.runners import RUNNERS

MANIFEST = re.compile(
    r"(^|/)(pyproject\.toml|setup\.(py|cfg)|(tox|pytest)\.ini|Pipfile|requirements[^/]*\.(txt|in)|package\.json"
    r"|pnpm-workspace\.yaml|tsconfig[^/]*\.json|Cargo\.toml|go\.(mod|work)|pom\.xml|settings\.gradle(\.kts)?|Gemfile"
    r"|composer\.json|mix\.exs|pubspec\.yaml|Package\.swift|[^/]*\.(csproj|slnx?)|CMakeLists\.txt|Makefile)$"
)
DOTENV = re.compile(r"(?i)(^|/)(\.env[^/]*|[^/]*\.env|\.dev\.vars)$")
# What in an installed environment may name the checkout, or the environment itself.
_NAMES_PATHS = re.compile(
    r"/\.?bin/[^/]+$|/site-packages/(_[^/]*\.py|[^/]*\.(pth|egg-link))$|/(pyvenv\.cfg|direct_url\.json)$"
)
_PACKAGE_CACHES = frozenset((".git", ".cache", ".vite", ".vite-temp"))
_CACHES = _PACKAGE_CACHES | {
    *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".coverage"),
    *(".eslintcache", ".parcel-cache", ".turbo", ".gradle", ".DS_Store"),
}
# Each directory that a build makes anew, with the manifests that may lie beside it.
_BUILD_OUTPUT = [(f"/{name}", runner.manifests) for runner in RUNNERS.values() for name in runner.build_output]
_BUILD_OUTPUT.append(("/target", ("build.sbt",)))
_BUILD_OUTPUT_NAMES = {name.rpartition("/")[2] for name, _ in _BUILD_OUTPUT}
MAX_DATA_BYTES = 4_000_000_000
_MAX_TEXT_BYTES = 1_000_000


@dataclass
class Quota:
    """How much of one kind is copied: bytes in all, and files in any one directory."""

    size: int
    files: int
    used: int = 0


@dataclass
class _Listing:
    """One file or directory, as far as it was walked."""

    root: str
    is_packages: bool
    entries: dict[str, MirrorEntry] = field(default_factory=dict)
    links: list[str] = field(default_factory=list)
    nested_packages: list[str] = field(default_factory=list)
    size: int = 0


class Inventory:
    """The files to copy beside a snapshot.

    Paths are absolute, and have no link among their parents. Every link that it lists leads into the copy.
    """

    def __init__(
        self,
        checkout: str,
        worktrees: Collection[str],
        cache: str,
        *,
        copy_text: Callable[[str, str], None],
        is_outside_read_only: bool,
    ) -> None:
        """`copy_text` copies a file that may name the user's paths.

        Under a sandbox the outside is read-only, and links to it stay: a copy would show what the sandbox hides.
        """
        self.entries: dict[str, MirrorEntry] = {}
        self.left_out: dict[str, str] = {}
        """The paths that are not copied, each with the reason."""
        self.outside: list[str] = []
        self.linked: set[str] = set()
        """The paths outside that links in the copy still lead to, under a sandbox."""
        self.packages: list[str] = []
        self.private: set[str] = set()
        """The files that must not outlast a run, since any may be a key: all but packages and the checkout's large."""
        self._checkout, self._worktrees, self._cache = checkout, {checkout, *worktrees}, cache
        self._copy_text, self._is_outside_read_only = copy_text, is_outside_read_only
        self._for_data = Quota(size=MAX_DATA_BYTES, files=100_000)
        self._for_packages = Quota(size=20_000_000_000, files=1_000_000)
        self._digests: dict[str, str] = {}
        self._neighbour_links: list[str] = []
        self._waiting: set[str] = set()

    def add(self, paths: Iterable[str]) -> None:
        """List these paths of the checkout, less caches, and all that they lead to."""
        self._waiting.update(path for path in paths if not _is_cache(path, in_packages=False))
        self._list_waiting()

    def add_outside(self, path: str) -> None:
        """List what a path leads to, if that is outside the checkout."""
        self._queue(real_path(path))
        self._list_waiting()

    def add_neighbours(self, directory: str, text: str) -> None:
        """List what a manifest or a command in `directory` names outside the checkout, such as `../library`."""
        self._find_neighbours(directory, text)
        self._list_waiting()

    def add_named_data(self, settings: str) -> None:
        """List the files, and the directories in the user's home, that a `.env` file names outside the checkout."""
        self._find_named_data(settings)
        self._list_waiting()

    def add_packages_above(self) -> None:
        """List the `node_modules` that Node would find above the checkout, as from a worktree inside another."""
        for parent in Path(self._checkout).parents:
            if os.path.isdir(modules := (parent / "node_modules").as_posix()):
                self._queue_by_name(modules)
        self._list_waiting()

    def link(self, path: str, destination: str) -> MirrorEntry | None:
        """Return what the copy has in place of a link, if anything, and list what it leads to."""
        entry = self._link(path, destination)
        self._list_waiting()
        return entry

    def parents(self) -> dict[str, MirrorEntry]:
        """Return the directories above the entries that are not entries themselves."""
        return parents_of([*self._digests, *self._neighbour_links])

    def digest(self) -> str:
        """Return a digest that changes when any listed file does, bytecode apart."""
        return _digest([*self._digests.items(), *self.left_out.items()])

    def _list_waiting(self) -> None:
        """List the queued paths, smallest first, so that what is left out is the largest."""
        while self._waiting:
            roots, self._waiting = self._waiting - self.entries.keys() - self.left_out.keys(), set()
            outermost = (root for root in sorted(roots) if roots.isdisjoint(map(Path.as_posix, Path(root).parents)))
            for tree in sorted(filter(None, map(self._walk, outermost)), key=lambda tree: tree.size):
                quota = self._for_packages if tree.is_packages else self._for_data
                if len(tree.entries) > quota.files:
                    self.left_out[tree.root] = f"it has more than {quota.files:,} files"
                elif quota.used + tree.size > quota.size:
                    self.left_out[tree.root] = f"it would take the copy past {quota.size / 1e9:g} GB"
                else:
                    quota.used += tree.size
                    self._accept(tree)

    def _walk(self, root: str) -> _Listing | None:
        """List a file or a directory, and stop once it is past its quota: it may hold millions of files."""
        if root in self._worktrees:
            return None
        tree = _Listing(root, _is_packages(root))
        quota = self._for_packages if tree.is_packages else self._for_data
        for path, about in self._contents(tree):
            if stat.S_ISDIR(about.st_mode):
                tree.entries[path] = directory_with(about.st_mode)
            elif stat.S_ISLNK(about.st_mode):
                tree.links.append(path)
            elif stat.S_ISREG(about.st_mode):
                is_text = about.st_size <= _MAX_TEXT_BYTES and (not tree.is_packages or _NAMES_PATHS.search(path))
                write = self._copy_text if is_text else copy_file
                tree.entries[path] = MirrorEntry(version_of(about), write, path, about.st_size)
                tree.size += about.st_size
            if len(tree.entries) > quota.files or tree.size > quota.size:
                break
        return tree if tree.entries or tree.links else None

    def _contents(self, tree: _Listing) -> Iterator[tuple[str, os.stat_result]]:
        waiting = [tree.root]
        while waiting:
            path = waiting.pop()
            try:
                about = os.lstat(path)
                if stat.S_ISDIR(about.st_mode):
                    if path in self._worktrees or path == self._cache:
                        continue
                    if not tree.is_packages and _is_packages(path):
                        tree.nested_packages.append(path)
                        continue
                    inside = (f"{path}/{name}" for name in os.listdir(path))
                    waiting += [each for each in inside if not _is_cache(each, in_packages=tree.is_packages)]
                yield path, about
            except PermissionError:
                self.left_out[path] = "it cannot be read"
            except (FileNotFoundError, NotADirectoryError):
                continue

    def _accept(self, tree: _Listing) -> None:
        if is_outside := innermost(tree.root, self._worktrees) != self._checkout:
            self.outside.append(tree.root)
        self._waiting.update(tree.nested_packages)
        texts = [path for path, entry in tree.entries.items() if entry.write is self._copy_text]
        if tree.is_packages:
            self.packages.append(tree.root)
            for path in (path for path in texts if path.endswith((".pth", "/direct_url.json"))):
                self._find_editable_installs(read_text(path))
        else:
            files = (path for path, entry in tree.entries.items() if not entry.directory_mode)
            self.private.update(files if is_outside else texts)
            for path in () if is_outside else filter(DOTENV.search, texts):
                self._find_named_data(read_text(path))
            for path in filter(MANIFEST.search, texts):
                self._find_neighbours(os.path.dirname(path), read_text(path))
        for path in tree.links:
            with suppress(FileNotFoundError):
                if entry := self._link(path, os.readlink(path)):
                    tree.entries[path] = entry
        self.entries |= tree.entries
        versions = ((path, entry.version) for path, entry in tree.entries.items() if "/__pycache__" not in path)
        self._digests[tree.root] = _digest(versions)

    def _link(self, path: str, destination: str) -> MirrorEntry | None:
        directory = os.path.dirname(path)
        target = resolve(directory, destination)
        has_detour = ".." in destination.lstrip("./").split("/")  # after a link, `..` is not what it seems
        if has_detour or innermost(target, self._worktrees) != self._checkout:
            target = real_path(os.path.join(directory, destination))
        worktree = innermost(target, self._worktrees)
        if worktree and _is_packages(directory) and not _is_packages(target):  # a workspace's own package
            target = self._checkout + target[len(worktree) :]
        elif worktree != self._checkout:
            if _is_interpreter(path) or _cannot_be_changed(target):
                return link_to(target)
            if self._is_outside_read_only:
                self.linked.add(target)
                return link_to(target)
            if not self._queue(target):
                self.left_out[path] = f"it is a link to {target}"
                return None
        relative = os.path.relpath(target, directory)
        return link_to(destination if destination.removeprefix("./").rstrip("/") == relative else relative)

    def _queue(self, target: str) -> bool:
        """Queue a real path for copying. False where that would be absurd: a device, a home, the project's parent."""
        if innermost(target, self._worktrees) == self._checkout or self._is_outside_read_only:
            return True
        holds_all = any(is_inside(each, target) for each in (self._checkout, real_path(os.path.expanduser("~"))))
        is_special = os.path.exists(target) and not (os.path.isfile(target) or os.path.isdir(target))
        if holds_all or is_special or innermost(target, ("/dev", "/proc", "/sys", self._cache)):
            return False
        above, modules, _ = target.partition("/node_modules/")  # a package imports those beside it
        self._waiting.add(above + modules.rstrip("/"))
        return True

    def _find_neighbours(self, directory: str, text: str) -> None:
        for relative in set(re.findall(r"(?<![\w.])(?:\.\./)+[\w@.+-][\w@.+/-]*", text)):
            path = resolve(directory, relative)
            while not os.path.exists(path):  # the rest may be a pattern, or an output
                path = os.path.dirname(path)
            repository = Repository.containing(path)
            if repository and is_inside(path, repository.root) and not is_inside(self._checkout, repository.root):
                path = repository.root
            if not (is_inside(path, self._checkout) or is_inside(self._checkout, path) or path in self.entries):
                self._queue_by_name(path)

    def _find_named_data(self, settings: str) -> None:
        home = real_path(os.path.expanduser("~"))
        for path in map(real_path, named_paths(settings.replace("\0", ""))):
            is_data = os.path.isfile(path) or (os.path.isdir(path) and is_inside(path, home))
            is_program = os.path.isdir(f"{path}/bin") or os.path.basename(os.path.dirname(path)) == "bin"
            is_own = innermost(path, self._worktrees) or is_inside(self._cache, path)
            if is_data and os.access(path, os.W_OK) and not (is_program or is_own):
                self._queue(path)
                self._queue(f"{path}-wal")  # SQLite's latest rows

    def _queue_by_name(self, path: str) -> None:
        """Queue a path outside the checkout, which may be a link, so that the copy has it under the same name."""
        if not self._is_outside_read_only and real_path(path) == path:
            self._queue(path)
        elif entry := self._link(path, path):
            self.entries[path] = entry
            self._neighbour_links.append(path)

    def _find_editable_installs(self, text: str) -> None:
        """Queue the other projects that a `.pth` file or a `direct_url.json` names."""
        for line, url in re.findall(r'(?m)^(/.*)$|^(?=.*"editable": ?true).*"file://(/[^"]*)"', text):
            path = real_path(line or url)
            if not _is_packages(path) and not innermost(path, self._worktrees):
                self._queue(path)


def _is_packages(path: str) -> bool:
    """Return whether it is an installed environment or a directory of packages, or lies in one of the latter."""
    if re.search(r"/(node_modules|site-packages|dist-packages|vendor/bundle)(/|$)", path):
        return True
    if (vendor := re.match(r".*?/vendor(?=/|$)", path)) and os.path.exists(f"{vendor[0]}/composer/installed.json"):
        return True
    return os.path.exists(f"{path}/pyvenv.cfg") or os.path.exists(f"{path}/conda-meta")


def _is_cache(path: str, *, in_packages: bool) -> bool:
    directory, _, name = path.rpartition("/")
    if in_packages:  # their bytecode is kept, or each run would compile them
        return name in _PACKAGE_CACHES and (name == ".git" or directory.endswith("/node_modules"))
    return name in _CACHES or "/__pycache__/" in path or (name in _BUILD_OUTPUT_NAMES and _is_build_output(path))


def _is_build_output(path: str) -> bool:
    projects = ((path.removesuffix(name), manifests) for name, manifests in _BUILD_OUTPUT if path.endswith(name))
    return any(matches(name, manifests) for project, manifests in projects for name in os.listdir(project))


def _is_interpreter(link: str) -> bool:
    match = re.fullmatch(r"(.*)/bin/(?:python|pypy|\U0001d70bthon)[\d.]*t?", link)
    return match is not None and os.path.exists(f"{match[1]}/pyvenv.cfg")


def _cannot_be_changed(path: str) -> bool:
    if sys.platform == "win32":  # where a file has no owner to compare
        return False
    is_anothers = os.path.isfile(path) and not os.access(path, os.W_OK) and os.stat(path).st_uid != os.getuid()
    return is_anothers or path == os.devnull


def _digest(versions: Iterable[tuple[str, str]]) -> str:
    return hashlib.sha256(
        os.fsencode("\0".join(sorted(f"{path}\0{version}" for path, version in versions)))
    ).hexdigest()
