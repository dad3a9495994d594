"""Runs a gate in a child process, so that a hang or a crash in native code still gets an answer to the host.

No signal or thread can interrupt the parser, and every host lets a call through when its hook times out or dies.
"""

import os
import select
import time
from collections.abc import Callable

from interlock.model.errors import InterlockError

_SIGKILL = 9  # `signal` is slow to import


def within(seconds: float, work: Callable[[], str]) -> str:
    if not hasattr(os, "fork"):
        return work()
    ours, theirs = os.pipe()
    if (child := os.fork()) == 0:
        _serve(theirs, work)
    os.close(theirs)
    answer = _read_until(ours, time.monotonic() + seconds)
    os.close(ours)
    if answer is None:
        os.kill(child, _SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if answer is None:
        raise InterlockError(f"no answer after {seconds:g} seconds.", "Run `interlock check` to see what is slow.")
    if status:
        raise InterlockError(f"the gate died with status {status}.", "Run `interlock check` to see why.")
    return answer.decode()


def _serve(pipe: int, work: Callable[[], str]) -> None:
    status = 1
    try:
        with os.fdopen(pipe, "wb") as stream:
            stream.write(work().encode())
        status = 0
    except BaseException:
        import traceback

        traceback.print_exc()
    finally:
        os._exit(status)


def _read_until(pipe: int, deadline: float) -> bytes | None:
    chunks: list[bytes] = []
    while select.select([pipe], [], [], max(deadline - time.monotonic(), 0))[0]:
        if not (chunk := os.read(pipe, 1 << 16)):
            return b"".join(chunks)
        chunks.append(chunk)
    return None
