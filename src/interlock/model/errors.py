"""The exception that interlock explains to people, and how any exception becomes a `Failure`."""

import os

from interlock.model.verdict import Failure


class InterlockError(Exception):
    """Something could not be done. The message gives the cause and the hint the next step.

    `path` is the project's file that it is about, if it is about just one.
    """

    def __init__(self, message: str, hint: str = "", path: str = "") -> None:
        super().__init__(message, hint, path)
        self.message = message
        self.hint = hint
        self.path = path

    def __str__(self) -> str:
        return self.message


def as_failure(error: BaseException) -> Failure:
    if isinstance(error, InterlockError):
        return Failure(error.message, error.hint, error.path)
    if isinstance(error, OSError):
        return Failure(str(error), "Check that the path exists, that you may use it and that the disk has room.")
    if isinstance(error, MemoryError):
        return Failure("out of memory", "Judge a smaller change.")
    if os.environ.get("INTERLOCK_TRACEBACK"):
        import traceback

        traceback.print_exception(error)
    return Failure(
        f"interlock crashed: {type(error).__name__}: {error}",
        "This is a bug. Run again with INTERLOCK_TRACEBACK=1 and report what it prints.",
    )
