"""Starts a program of interlock's own choosing, such as git.

Importing `subprocess` costs as much as starting Python, so the hooks use `posix_spawn`. That cannot set a working
directory, and a project's own command also needs a deadline and bounded output: `runner.process` runs those.
"""

import os
import select
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import IO, NamedTuple

_CHUNK = 1 << 16


class Child(NamedTuple):
    stdin: IO[bytes]
    stdout: IO[bytes]
    stderr: IO[bytes]
    wait: Callable[[], int]

    def close(self) -> int:
        for pipe in (self.stdout, self.stderr, self.stdin):
            pipe.close()
        return self.wait()


def start(argv: Sequence[str], environment: Mapping[str, str]) -> Child:
    if sys.platform == "win32" or not hasattr(os, "posix_spawnp"):
        return _start_portably(argv, environment)
    (child_in, stdin), (stdout, child_out), (stderr, child_err) = os.pipe(), os.pipe(), os.pipe()
    theirs = (child_in, child_out, child_err)
    ours = (os.fdopen(stdin, "wb", 0), os.fdopen(stdout, "rb"), os.fdopen(stderr, "rb"))
    try:
        actions = [(os.POSIX_SPAWN_DUP2, descriptor, number) for number, descriptor in enumerate(theirs)]
        pid = os.posix_spawnp(argv[0], list(argv), environment, file_actions=actions)
    finally:
        for descriptor in theirs:
            os.close(descriptor)
    return Child(*ours, lambda: os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def run(argv: Sequence[str], environment: Mapping[str, str], stdin: bytes = b"") -> tuple[int, bytes, bytes]:
    """Run a program to its end. Return its exit status, stdout and stderr."""
    if sys.platform == "win32" or not hasattr(select, "poll"):
        import subprocess

        done = subprocess.run(argv, env=environment, input=stdin, capture_output=True)
        return done.returncode, done.stdout, done.stderr
    child = start(argv, environment)
    stdout, stderr = _exchange(child, memoryview(stdin))
    return child.close(), stdout, stderr


def _exchange(child: Child, unsent: memoryview) -> list[bytes]:
    """Serve the three pipes side by side, since a child that waits on one does not use the others."""
    if sys.platform == "win32":
        raise NotImplementedError
    chunks: dict[int, list[bytes]] = {child.stdout.fileno(): [], child.stderr.fileno(): []}
    poll, still_open = select.poll(), 3
    poll.register(child.stdin, select.POLLOUT)
    os.set_blocking(child.stdin.fileno(), False)
    for descriptor in chunks:
        poll.register(descriptor, select.POLLIN)
    while still_open:
        for descriptor, _ in poll.poll():
            if descriptor not in chunks:
                if unsent := _send(descriptor, unsent):
                    continue
                child.stdin.close()
            elif chunk := os.read(descriptor, _CHUNK):
                chunks[descriptor].append(chunk)
                continue
            poll.unregister(descriptor)
            still_open -= 1
    return [b"".join(parts) for parts in chunks.values()]


def _send(descriptor: int, data: memoryview) -> memoryview:
    """Write what the pipe will take, and return the rest."""
    try:
        return data[os.write(descriptor, data) :]
    except BlockingIOError:
        return data
    except BrokenPipeError:  # a child that ends without reading says why by its status
        return data[:0]


def _start_portably(argv: Sequence[str], environment: Mapping[str, str]) -> Child:
    from subprocess import PIPE, Popen

    process = Popen(argv, env=environment, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    assert process.stdin and process.stdout and process.stderr
    return Child(process.stdin, process.stdout, process.stderr, process.wait)
