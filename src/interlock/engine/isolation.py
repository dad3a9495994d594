"""Runs work in a child process, so that a hang or a crash in native code still ends in an answer.

No signal or thread can interrupt the parser.
"""

import os
import select
import sys
import time
from collections.abc import Callable

from interlock.model.errors import InterlockError

_SIGKILL, _SIGPROF = 9, 27  # `signal` is slow to import
_HINT = "Split the file if it is huge, or simplify what is nested very deeply in it."


class Worker:
    """A forked child, which starts at once. With no `fork`, as on Windows, the work is done by a thread.

    `seconds` go by the clock. `cpu_seconds`, if given, count only the time that the child spends computing.
    """

    def __init__(self, work: Callable[[], bytes], seconds: float, cpu_seconds: float = 0) -> None:
        self._seconds = seconds
        self._cpu_seconds = cpu_seconds
        self._deadline = time.monotonic() + seconds
        self._child = 0
        self._pipe = -1
        if sys.platform == "win32" or not hasattr(os, "fork"):
            self._outcome = _in_a_thread(work, seconds)
            return
        self._pipe, theirs = os.pipe()
        self._child = os.fork()
        if self._child == 0:
            _serve(theirs, work, cpu_seconds)
        os.close(theirs)

    def answer(self) -> bytes:
        """Wait for what the work returns. Raise if the child dies, or its time is up."""
        if not self._child:
            if isinstance(self._outcome, BaseException):
                raise self._outcome
            return self._outcome
        answer = None
        try:
            answer = _read_until(self._pipe, self._deadline)
        finally:
            os.close(self._pipe)
            if answer is None:
                os.kill(self._child, _SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(self._child, 0)[1])
        if answer is None:
            raise _too_slow(self._seconds)
        if status == -_SIGPROF:
            raise InterlockError(f"no answer after {self._cpu_seconds:.3g} seconds of CPU time.", _HINT)
        if status:
            raise InterlockError(f"the judging process died with status {status}.", _HINT)
        return answer


def _too_slow(seconds: float) -> InterlockError:
    return InterlockError(f"no answer after {seconds:.3g} seconds.", _HINT)


def _in_a_thread(work: Callable[[], bytes], seconds: float) -> bytes | BaseException:
    """Return what the work returns or raises. Work that is late is left behind, unless it hangs inside the parser."""
    import threading

    outcomes: list[bytes | BaseException] = [_too_slow(seconds)]

    def serve() -> None:
        try:
            outcomes.append(work())
        except BaseException as error:
            outcomes.append(error)

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    thread.join(seconds)
    return outcomes[-1]


def _serve(pipe: int, work: Callable[[], bytes], cpu_seconds: float) -> None:
    status = 1
    try:
        if cpu_seconds:
            _limit_cpu(cpu_seconds)
        with os.fdopen(pipe, "wb") as stream:
            stream.write(work())
        status = 0
    finally:
        os._exit(status)


def _limit_cpu(seconds: float) -> None:
    """Have the kernel end this process once it has computed for so long, even inside the parser."""
    import signal

    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _read_until(pipe: int, deadline: float) -> bytes | None:
    chunks: list[bytes] = []
    while select.select([pipe], [], [], max(deadline - time.monotonic(), 0))[0]:
        if not (chunk := os.read(pipe, 1 << 16)):
            return b"".join(chunks)
        chunks.append(chunk)
    return None
