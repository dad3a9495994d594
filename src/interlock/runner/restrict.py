"""Runs a command on Linux that cannot read, or cannot change, some paths.

    python -I -S restrict.py hide LIST COMMAND...
    python -I -S restrict.py protect LIST ROOT COMMAND...

LIST is a file of real paths with NUL between them. For `hide`, each follows `-`, or `+` if it is shown all the same.
For `protect`, one that ends in `/` has a copy under ROOT. Landlock needs no privilege, so it works in containers where
namespaces do not. This is a program of its own, and imports nothing of interlock's.
"""

import ctypes
import os
import signal
import struct
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress

assert sys.platform == "linux"

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PATH_BENEATH = 1
_NO_NEW_PRIVILEGES = 38
_READ_FILE = 1 << 2
_REFER = 1 << 13  # moving a file to another directory, which any ruleset denies unless it grants it
_WRITE_FILE, _TRUNCATE = 1 << 1, 1 << 14
_CHANGE_DIRECTORY = 0b1_1111_1111 << 4  # removing an entry, and making one of each kind
_ASK_VERSION = 1
_NEW_MOUNTS, _NEW_USERS = 0x20000, 0x10000000
_BIND, _RECURSIVE, _SLAVE = 1 << 12, 1 << 14, 1 << 19
_MOUNT_SETATTR, _AT_CWD, _AT_RECURSIVE, _READ_ONLY = 442, -100, 0x8000, 1
_CAPABILITIES_VERSION = 0x20080522
_CAP_SYS_ADMIN, _CAP_PERFMON = 21, 38
_LIBC = ctypes.CDLL(None, use_errno=True)


def deny_reading(hidden: Collection[str], shown: Collection[str]) -> None:
    """Keep this process and its children from the hidden paths, and from other processes' variables."""
    ruleset = _call(_CREATE_RULESET, struct.pack("=Q", _READ_FILE | _REFER), 8, 0)
    _grant(ruleset, "/", _REFER)
    for top in ("/", *shown):
        for path in _all_but(hidden, top):
            _grant(ruleset, path, _READ_FILE)
    _enforce(ruleset)
    _drop_capabilities(_CAP_SYS_ADMIN, _CAP_PERFMON)  # with either, root reads /proc/PID/environ in spite of Landlock


def protect(paths: list[str], root: str, scratch: str) -> None:
    """Keep this process and its children from changing these paths, by the best means that the kernel allows."""
    if _can_mount(paths, root):
        _mount_over(paths, root)
    elif (version := _LIBC.syscall(*map(ctypes.c_long, (_CREATE_RULESET, 0, 0, _ASK_VERSION)))) >= 2:
        _replace_closed_directories(paths, scratch)
        _deny_writing(paths, _WRITE_FILE | (_TRUNCATE if version >= 3 else 0))


def _can_mount(paths: list[str], root: str) -> bool:
    """Return whether the mounts work. A child tries them, since a process cannot leave a namespace again."""
    if (child := os.fork()) == 0:
        try:
            _mount_over(paths, root)
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


def _mount_over(paths: list[str], root: str) -> None:
    """In a namespace, show each directory's copy in its place, and make whatever has none read-only.

    A single file is never replaced: a database would write its journal beside the real one.
    """
    user, group = os.geteuid(), os.getegid()
    if _LIBC.unshare(_NEW_MOUNTS) < 0:
        _checked(_LIBC.unshare(_NEW_USERS | _NEW_MOUNTS))
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
    _mount("none", "/", _SLAVE)  # so that no mount below is seen outside
    replaced: list[str] = []
    for path in sorted(paths):
        if not os.path.exists(path) or any(path.startswith(f"{directory}/") for directory in replaced):
            continue
        if path.endswith("/"):
            _mount(root + path, path, _BIND)
            replaced.append(path.rstrip("/"))
        else:
            _mount(path, path, _BIND)
            attributes = struct.pack("=4Q", _READ_ONLY, 0, 0, 0)
            _call(_MOUNT_SETATTR, _AT_CWD, os.fsencode(path), _AT_RECURSIVE, attributes, len(attributes))


def _mount(source: str, target: str, flags: int) -> None:
    _checked(_LIBC.mount(os.fsencode(source), os.fsencode(target), None, ctypes.c_ulong(flags | _RECURSIVE), None))


def _deny_writing(paths: list[str], on_files: int) -> None:
    on_directories = on_files | _CHANGE_DIRECTORY | _REFER
    ruleset = _call(_CREATE_RULESET, struct.pack("=Q", on_directories), 8, 0)
    for path in _all_but({path.rstrip("/") for path in paths}, "/"):
        _grant(ruleset, path, on_directories if os.path.isdir(path) else on_files)
    _enforce(ruleset)


def _replace_closed_directories(paths: list[str], scratch: str) -> None:
    """Give the command a TMPDIR and a HOME that take new files: under Landlock, none above a protected path does."""
    for name, default in (("TMPDIR", "/tmp"), ("HOME", "/")):
        real = os.path.realpath(os.environ.get(name) or default)
        if any(path.startswith(f"{real}/") for path in paths):
            os.environ[name] = own = f"{scratch}/{name.lower()}-{os.getpid()}"
            os.mkdir(own)
            for entry in os.listdir(real) if name == "HOME" else ():
                os.symlink(f"{real}/{entry}", f"{own}/{entry}")


def _enforce(ruleset: int) -> None:
    _LIBC.prctl(*map(ctypes.c_ulong, (_NO_NEW_PRIVILEGES, 1, 0, 0, 0)))
    _call(_RESTRICT_SELF, ruleset, 0)


def _drop_capabilities(*numbers: int) -> None:
    header = (ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION, 0)
    sets = (ctypes.c_uint32 * 3 * 2)()  # effective, permitted and inheritable, for each 32 capabilities
    _checked(_LIBC.capget(header, sets))
    for number in numbers:
        sets[number // 32][:] = [bits & ~(1 << number % 32) for bits in sets[number // 32]]
    _checked(_LIBC.capset(header, sets))


def _all_but(denied: Collection[str], top: str) -> Iterator[str]:
    """Yield the fewest paths that cover `top` but for what is denied, since Landlock's rules can only grant."""
    if top in denied:
        return
    if not (inside := {path for path in denied if path.startswith(f"{top.rstrip('/')}/")}):
        yield top
        return
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        for entry in os.scandir(top):
            if not entry.is_symlink():
                yield from _all_but(inside, entry.path)


def _grant(ruleset: int, path: str, access: int) -> None:
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):  # it has gone, or is out of reach anyway
        descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        _call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", access, descriptor), 0)
        os.close(descriptor)


def _call(*arguments: int | bytes) -> int:
    return _checked(_LIBC.syscall(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(f"cannot confine the command: {os.strerror(ctypes.get_errno())}")
    return result


def main(action: str, listing: str, *command: str) -> None:
    with open(listing, "rb") as file:
        paths = os.fsdecode(file.read()).split("\0")
    if action == "hide":
        deny_reading(*({path[1:] for path in paths if path[0] == sign} for sign in "-+"))
    else:
        protect(paths, command[0], os.path.dirname(listing))
        command = command[1:]
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and the command would inherit that
        signal.signal(number, signal.SIG_DFL)
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
