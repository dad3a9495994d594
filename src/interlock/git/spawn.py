"""Starts git without importing `subprocess`, which alone costs as much as starting Python."""

import os
import select
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import IO, NamedTuple

_CHUNK = 1 << 16
_PIPE_BYTES = 512  # any pipe holds this much, so writing it cannot wait on the child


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
    if not hasattr(os, "posix_spawnp"):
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
    """The exit status, stdout and stderr."""
    if len(stdin) > _PIPE_BYTES or not hasattr(select, "poll"):
        import subprocess

        done = subprocess.run(argv, env=environment, input=stdin, capture_output=True)
        return done.returncode, done.stdout, done.stderr
    child = start(argv, environment)
    with suppress(BrokenPipeError), child.stdin:  # a child that ends unread says why by its status
        child.stdin.write(stdin)
    stdout, stderr = _drain(child.stdout.fileno(), child.stderr.fileno())
    return child.close(), stdout, stderr


def _drain(*descriptors: int) -> list[bytes]:
    """Read the pipes side by side, since a child that fills one stops writing to the other."""
    chunks: dict[int, list[bytes]] = {descriptor: [] for descriptor in descriptors}
    poll, still_open = select.poll(), len(descriptors)
    for descriptor in descriptors:
        poll.register(descriptor, select.POLLIN)
    while still_open:
        for descriptor, _ in poll.poll():
            if chunk := os.read(descriptor, _CHUNK):
                chunks[descriptor].append(chunk)
            else:
                poll.unregister(descriptor)
                still_open -= 1
    return [b"".join(chunks[descriptor]) for descriptor in descriptors]


def _start_portably(argv: Sequence[str], environment: Mapping[str, str]) -> Child:
    from subprocess import PIPE, Popen

    process = Popen(argv, env=environment, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    assert process.stdin and process.stdout and process.stderr
    return Child(process.stdin, process.stdout, process.stderr, process.wait)
