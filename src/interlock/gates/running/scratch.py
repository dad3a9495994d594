"""A copy of one side of a change in which the project's commands can run, with the checkout's dependencies."""

import filecmp
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from interlock.gates.occasion import Occasion
from interlock.languages.catalogue import language_of
from interlock.model.snapshot import Snapshot
from interlock.repo.export import export, ignored_paths

_PREFIX = "interlock-copy-"
_ABANDONED_SECONDS = 24 * 3600
_MAX_COPIED_FILES = 2_000
_MAX_COPIED_BYTES = 50_000_000
_CACHES = ("__pycache__", ".cache", ".vite", ".vite-temp", ".hypothesis", ".tox", ".nox", ".gradle", "target")
_BUILD_OUTPUTS = ("build", "dist", "out", "coverage", ".next")


@contextmanager
def scratch_copy(snapshot: Snapshot, occasion: Occasion) -> Iterator[Path]:
    repository = occasion.repository
    parent = Path(repository.git_dir if occasion.sandbox else tempfile.gettempdir())  # a sandbox has its own /tmp
    _remove_abandoned(parent)
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent, ignore_cleanup_errors=True) as folder:
        checkout = Path(repository.root)
        copy = Path(folder, checkout.name).resolve()
        copy.mkdir()
        export(repository, snapshot, copy)
        _keep_times(checkout, copy)
        for path in ignored_paths(repository):
            if not os.path.lexists(copy / path) and (copy / path).parent.resolve().is_relative_to(copy):
                _lend(checkout, copy, Path(path))
        yield copy


def variables_for(checkout: Path, copy: Path) -> dict[str, str]:
    """What makes the copy's source the one that runs."""
    shim = str(Path(__file__).with_name("shim"))
    variables = {
        "INTERLOCK_CHECKOUT": str(checkout.resolve()),
        "INTERLOCK_COPY": str(copy),
        "PYTHONPATH": os.pathsep.join(filter(None, (shim, os.environ.get("PYTHONPATH")))),
    }
    if (copy / ".venv").exists():
        variables["UV_NO_SYNC"] = "1"  # or `uv run` would point the user's environment at the copy
    if (checkout / "target/CACHEDIR.TAG").exists():
        variables["CARGO_TARGET_DIR"] = str(checkout / "target/interlock")  # so that dependencies are built once
    return variables


def _keep_times(checkout: Path, copy: Path) -> None:
    """An unchanged manifest must not look new, or `make` would reinstall. Source must, or a compiler could skip it."""
    for folder, inner, names in os.walk(copy):
        inner[:] = [name for name in inner if name != ".git"]
        for file in (Path(folder, name) for name in names if language_of(name) is None or name == "setup.py"):
            original = checkout / file.relative_to(copy)
            if not file.is_symlink() and original.is_file() and filecmp.cmp(original, file, shallow=False):
                os.utime(file, ns=(original.stat().st_atime_ns, original.stat().st_mtime_ns))


def _lend(checkout: Path, copy: Path, path: Path) -> None:
    """Ignored files are settings, generated code and dependencies. What is small is copied, and the rest linked."""
    source, target = checkout / path, copy / path
    if path.name in _CACHES or path.name.endswith(("_cache", ".pyc")):
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    if path.name == "node_modules" and source.is_dir():
        _link_packages(checkout, copy, path)
    elif source.is_symlink() or (source / "pyvenv.cfg").exists() or not _is_small(source):
        if path.name not in _BUILD_OUTPUTS:  # a build would write through the link
            target.symlink_to(source)
    elif source.is_dir():
        shutil.copytree(source, target, symlinks=True, ignore=_not_worth_copying)
    elif source.is_file():
        shutil.copy2(source, target)


def _link_packages(checkout: Path, copy: Path, modules: Path) -> None:
    """A workspace's own packages are links back into the checkout, and have to lead into the copy."""
    (copy / modules).mkdir()
    for package in (checkout / modules).iterdir():
        real = package.resolve()
        if package.name.startswith("@") and not package.is_symlink():
            _link_packages(checkout, copy, modules / package.name)
        elif real.is_relative_to(checkout) and "node_modules" not in real.relative_to(checkout).parts:
            (copy / modules / package.name).symlink_to(copy / real.relative_to(checkout))
        elif package.name not in _CACHES:
            (copy / modules / package.name).symlink_to(package)


def _is_small(path: Path) -> bool:
    count, size = 0, path.lstat().st_size
    for folder, _, names in os.walk(path):
        count += len(names)
        size += sum(Path(folder, name).lstat().st_size for name in names[:_MAX_COPIED_FILES])
        if count > _MAX_COPIED_FILES:
            return False
    return size <= _MAX_COPIED_BYTES


def _not_worth_copying(folder: str, names: list[str]) -> list[str]:
    paths = (Path(folder, name) for name in names)
    return [path.name for path in paths if path.name in _CACHES or path.is_socket() or path.is_fifo()]


def _remove_abandoned(parent: Path) -> None:
    """A copy outlives an interlock that was killed."""
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if time.time() - folder.lstat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(folder)
