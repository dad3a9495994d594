"""Copies the project's installed packages into another checkout of it, which git leaves without them."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from interlock.git.export import Export
from interlock.git.repository import Repository
from interlock.model.disk_paths import real_path
from interlock.model.errors import InterlockError
from interlock.runner.environment import innermost, is_inside
from interlock.runner.inventory import Inventory
from interlock.runner.mirror import MirrorEntry, remove

# What installing a project in editable mode builds among its source. Any other ignored file may hold a secret.
_BUILT_IN_PLACE = re.compile(r"\.(?:so|pyd|dylib|node)$|/_version\.py$")


def copy_dependencies(origin: Repository, target: Repository, known_as: str = "") -> list[str]:
    """Copy them, and return a warning for each that is left out.

    Their paths into the origin are led to the target, or to the place where a sandbox shows it, `known_as`.
    """
    checkout, root, place = real_path(origin.root), target.root, os.fsencode(known_as or target.root)
    names_checkout = re.compile(re.escape(os.fsencode(checkout)) + rb"(?![\w.-])")

    def copy_text(source: str, copy: str) -> None:
        data = Path(source).read_bytes()
        Path(copy).write_bytes(data if b"\0" in data else names_checkout.sub(lambda _: place, data))
        shutil.copystat(source, copy)

    export = Export(origin)
    inventory = Inventory(checkout, export.worktrees(), root, copy_text=copy_text, is_outside_read_only=True)
    inventory.add(f"{checkout}/{path}" for path in export.unversioned)
    warnings = [f"{path} is not in the worktree: {why}." for path, why in inventory.left_out.items()]
    for top, entries in _wanted(inventory, checkout):
        name = top.removeprefix(f"{checkout}/")
        if _has_a_place(Path(root, name)):
            _write(entries, checkout, root)
            if target.git.output("ls-files", "--others", "--exclude-standard", "--", f":(literal){name}"):
                remove(f"{root}/{name}")
                warnings.append(f"{name} is not in the worktree: no committed .gitignore keeps it out of commits.")
    return warnings


def _wanted(inventory: Inventory, checkout: str) -> Iterator[tuple[str, dict[str, MirrorEntry]]]:
    """Yield each directory of packages with all that it holds, and each file that was built in place."""
    groups: dict[str, dict[str, MirrorEntry]] = {top: {} for top in inventory.packages if is_inside(top, checkout)}
    for path, entry in sorted(inventory.entries.items()):
        if top := innermost(path, groups):
            groups[top][path] = entry
        elif is_inside(path, checkout) and not entry.directory_mode and _BUILT_IN_PLACE.search(path):
            yield path, {path: entry}
    yield from groups.items()


def _has_a_place(target: Path) -> bool:
    """Return whether nothing is there yet, in a directory that the worktree really has."""
    return not os.path.lexists(target) and target.parent.is_dir() and target.parent.resolve() == target.parent


def _write(entries: dict[str, MirrorEntry], checkout: str, root: str) -> None:
    try:
        for path, entry in entries.items():
            entry.write(entry.source, root + path.removeprefix(checkout))
    except OSError as error:
        hint = "Check the space there. XDG_STATE_HOME says where runs are kept."
        raise InterlockError(f"cannot copy the project's packages into the worktree: {error}", hint) from error
