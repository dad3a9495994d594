"""Builds command prefixes that restrict reading and writing paths: restrict.py on Linux, Seatbelt on macOS."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from interlock.runner.process import run_command

_RESTRICT = [sys.executable, "-IS", str(Path(__file__).with_name("restrict.py"))]
_SEATBELT = ["/usr/bin/sandbox-exec", "-p"]
_ALLOW_ALL = "(version 1) (allow default)"
# The last three would have a process outside the sandbox act for the command.
_SEALED = ' (deny file-write*) (allow file-write* (subpath "/dev")) (deny appleevent-send lsopen job-creation)'
# Tests start servers on this machine, and Seatbelt cannot give them a loopback of their own.
_OFFLINE = (
    ' (deny network*) (allow network-bind network-inbound (local ip "localhost:*"))'
    ' (allow network-outbound (remote ip "localhost:*"))'
)


def hiding_prefix(hidden: Iterable[Path], shown: Iterable[Path], directory: Path) -> list[str]:
    """Return the prefix that keeps a command from reading the hidden paths. It is empty if that fails here.

    Of a hidden and a shown path, the inner one counts. `directory` is the run's own. The proof is that a command can
    read one file in it, and not another.
    """
    if sys.platform == "win32":
        return []
    decoy, listing = directory / "decoy", directory / "hidden"
    decoy.touch()
    probe = [*_hiding([decoy], [], listing), "/bin/sh", "-c", "cat hidden && ! cat decoy"]
    works = run_command(probe, cwd=directory, timeout=30).status == 0
    return _hiding(hidden, shown, listing) if works else []


def protecting_prefix(paths: Iterable[str], root: str, scratch: Path, sandbox: Sequence[str]) -> list[str]:
    """Return the prefix that keeps a command from changing these real paths. It includes `sandbox`.

    A directory that ends in `/` has a copy under `root`, which is shown in its place where that can be done.
    `scratch` is a directory for the command's own files.
    """
    if sys.platform == "win32":  # there is only the copy
        return list(sandbox)
    paths = sorted(set(paths))
    if sys.platform != "darwin":
        listing = scratch / "protected"
        listing.write_bytes(os.fsencode("\0".join(paths)))
        return [*_RESTRICT, "protect", str(listing), root, *sandbox]
    rules = "".join(_rule("deny file-write*", path.rstrip("/")) for path in paths)
    if list(sandbox[:2]) == _SEATBELT:  # one profile cannot be applied inside another
        own = "".join(_rule("allow file-write*", os.path.realpath(path)) for path in (root, scratch))
        return [*_SEATBELT, sandbox[2] + rules + own, *sandbox[3:]]
    profile = _ALLOW_ALL + rules
    return [*_SEATBELT, profile, *sandbox] if _is_enforced(profile, scratch) else list(sandbox)


def sealed_prefix(hiding: Sequence[str], writable: Mapping[Path, bool], network: bool, directory: Path) -> list[str]:
    """Return Seatbelt's `hiding_prefix` with limits on writing and the network. It is empty if that fails here.

    Only the paths that map to True can be written, and of two paths the inner one counts. `directory` is the run's
    own.
    """
    if list(hiding[:2]) != _SEATBELT:
        return []
    profile = hiding[2] + _SEALED + _write_rules(writable) + ("" if network else _OFFLINE)
    return [*_SEATBELT, profile] if _is_enforced(profile, directory) else []


def _is_enforced(profile: str, directory: Path) -> bool:
    """Return whether a command under this Seatbelt profile can write one file in the directory, and not another."""
    probe = directory / "probe"
    probe.mkdir(exist_ok=True)
    free, kept = probe / "free", probe / "kept"
    free.write_bytes(b"")
    kept.write_bytes(b"")
    words = [*_SEATBELT, profile + _write_rules({free: True, kept: False})]
    run_command([*words, "/bin/sh", "-c", "echo x >> free; echo x >> kept"], cwd=probe, timeout=30)
    return bool(free.read_bytes()) and not kept.read_bytes()


def _write_rules(writable: Mapping[Path, bool]) -> str:
    real = {os.path.realpath(path): may for path, may in writable.items()}
    return "".join(_rule("allow file-write*" if real[path] else "deny file-write*", path) for path in sorted(real))


def _hiding(hidden: Iterable[Path], shown: Iterable[Path], listing: Path) -> list[str]:
    signs = dict.fromkeys(map(os.path.realpath, shown), "+") | dict.fromkeys(map(os.path.realpath, hidden), "-")
    listing.write_bytes(os.fsencode("\0".join(sign + path for path, sign in signs.items())))
    if sys.platform != "darwin":
        return [*_RESTRICT, "hide", str(listing)]
    actions = {"+": "allow file-read-data", "-": "deny file-read-data"}
    return [*_SEATBELT, _ALLOW_ALL + "".join(_rule(actions[signs[path]], path) for path in sorted(signs))]


def _rule(action: str, path: str) -> str:
    """Return a Seatbelt rule. Of those that match, the last counts."""
    quoted = path.replace("\\", "\\\\").replace('"', '\\"')
    return f' ({action} (subpath "{quoted}"))'
