"""Locks a file against other processes. The system lets go of it when the file is closed, or its holder is killed."""

import os
import sys
import time

_LOCKED_BYTE = 2**31 - 2  # Windows lets no one else read a locked byte, so it lies past the content
_RETRY_SECONDS = 0.01


def lock_file(descriptor: int, *, wait: bool = True) -> bool:
    """Take the lock. Return False if another holds it, and it is not to be waited for."""
    if sys.platform == "win32":
        import msvcrt

        position = os.lseek(descriptor, 0, os.SEEK_CUR)
        os.lseek(descriptor, _LOCKED_BYTE, os.SEEK_SET)
        try:
            while True:  # the mode that waits gives up after ten seconds
                try:
                    msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
                    return True
                except PermissionError:
                    if not wait:
                        return False
                    time.sleep(_RETRY_SECONDS)
        finally:
            os.lseek(descriptor, position, os.SEEK_SET)
    else:
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True
