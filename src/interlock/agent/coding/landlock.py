"""Runs a command that cannot read some files: `python -I -S landlock.py LIST COMMAND...`.

LIST is a file of real paths with NUL between them. Landlock needs no privilege, so it works in containers where
bubblewrap does not. This is a program of its own, and imports nothing of interlock's.
"""

import ctypes
import os
import signal
import struct
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PATH_BENEATH = 1
_NO_NEW_PRIVILEGES = 38
_READ_FILE = 1 << 2
_REFER = 1 << 13  # moving a file to another directory, which any ruleset denies unless it grants it
_CAPABILITIES_VERSION = 0x20080522
_CAP_SYS_ADMIN, _CAP_PERFMON = 21, 38
_LIBC = ctypes.CDLL(None, use_errno=True)


def deny_reading(hidden: Collection[str]) -> None:
    """Keep this process and its children from these files and directories, and from other processes' variables."""
    ruleset = _call(_CREATE_RULESET, struct.pack("=Q", _READ_FILE | _REFER), 8, 0)
    _grant(ruleset, "/", _REFER)
    for path in _all_but(hidden, "/"):
        with suppress(FileNotFoundError, PermissionError):  # it has just gone, or cannot be read anyway
            _grant(ruleset, path, _READ_FILE)
    _LIBC.prctl(*map(ctypes.c_ulong, (_NO_NEW_PRIVILEGES, 1, 0, 0, 0)))
    _call(_RESTRICT_SELF, ruleset, 0)
    _drop_capabilities(_CAP_SYS_ADMIN, _CAP_PERFMON)  # with either, root reads /proc/PID/environ in spite of Landlock


def _drop_capabilities(*numbers: int) -> None:
    header = (ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION, 0)
    sets = (ctypes.c_uint32 * 3 * 2)()  # effective, permitted and inheritable, for each 32 capabilities
    _checked(_LIBC.capget(header, sets))
    for number in numbers:
        sets[number // 32][:] = [bits & ~(1 << number % 32) for bits in sets[number // 32]]
    _checked(_LIBC.capset(header, sets))


def _all_but(hidden: Collection[str], directory: str) -> Iterator[str]:
    """Yield the fewest paths that cover a directory but for what is hidden, since Landlock's rules can only grant."""
    for entry in os.scandir(directory):
        if entry.path in hidden or entry.is_symlink():
            continue
        if inside := {path for path in hidden if path.startswith(f"{entry.path}/")}:
            yield from _all_but(inside, entry.path)
        else:
            yield entry.path


def _grant(ruleset: int, path: str, access: int) -> None:
    descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    _call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", access, descriptor), 0)
    os.close(descriptor)


def _call(*arguments: int | bytes) -> int:
    return _checked(_LIBC.syscall(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(f"Landlock: {os.strerror(ctypes.get_errno())}")
    return result


if __name__ == "__main__":
    with open(sys.argv[1], "rb") as listing:
        deny_reading(set(os.fsdecode(listing.read()).split("\0")))
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and the command would inherit that
        signal.signal(number, signal.SIG_DFL)
    os.execvp(sys.argv[2], sys.argv[2:])
