"""What running a command takes on Windows: Git's `sh`, and a job object in place of a process group."""

import ctypes
import os
import shutil
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

START_FLAGS = 0x4 | 0x200 | 0x8000000
"""Suspended until it is in the job, in a process group of its own, and with no console to wait for a password on."""
_EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000
_LIMITS_LAYOUT = "qqINNINII6Q4N"  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose third field has the flags
_SET_QUOTA_TERMINATE_RESUME = 0x100 | 0x1 | 0x800


def find_shell() -> str:
    """Return the `sh` of Git for Windows, which puts its own tools on PATH. Failing that, any `sh` will do."""
    git = shutil.which("git")
    beside = (parent / "bin" / "sh.exe" for parent in (Path(git).parents if git else ()) if parent.name != "usr")
    return next((str(path) for path in beside if os.path.isfile(path)), None) or shutil.which("sh") or "sh"


if sys.platform == "win32":

    @contextmanager
    def job() -> Iterator[Callable[[int], object]]:
        """Yield a function that adopts a suspended process and resumes it.

        It and all that it starts are ended when the block is left, or interlock is killed.
        """
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = ctypes.c_void_p
        handle = ctypes.c_void_p(_succeeded(kernel.CreateJobObjectW(None, None)))

        def adopt(pid: int) -> None:
            process = ctypes.c_void_p(_succeeded(kernel.OpenProcess(_SET_QUOTA_TERMINATE_RESUME, False, pid)))
            try:
                _succeeded(kernel.AssignProcessToJobObject(handle, process))
                _succeeded(ctypes.WinDLL("ntdll").NtResumeProcess(process) == 0)
            finally:
                kernel.CloseHandle(process)

        try:
            limits = struct.pack(_LIMITS_LAYOUT, 0, 0, _KILL_ON_CLOSE, *[0] * 16)
            _succeeded(kernel.SetInformationJobObject(handle, _EXTENDED_LIMITS, limits, len(limits)))
            yield adopt
        finally:
            kernel.CloseHandle(handle)

    def _succeeded(result: int | None) -> int:
        if not result:
            raise ctypes.WinError(ctypes.get_last_error())
        return result
