"""Runs somebody's command, with a deadline and bounded output, and leaves none of its processes behind."""

import os
import queue
import selectors
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Literal, NamedTuple

from interlock.model.errors import InterlockError
from interlock.runner import windows

OUTPUT_LIMIT = 1_000_000
_CANNOT_EXECUTE, _NOT_FOUND = 126, 127  # what a shell exits with
_KILLED = 128 + 9
_CHUNK = 65536
_POLL_SECONDS = 0.05
_LINGER_SECONDS = 0.2  # a `tee` that the command started may still be writing when the command exits
_GRACE_SECONDS = 1
_MARGIN = 16_000  # longer than any secret, such as a private key
# No handler runs when interlock gets SIGKILL, but its end of this script's pipe closes, which ends the second `read`.
_WATCHDOG = f"""
read -r group || exit
read -r _
kill -s TERM -- "-$group" && sleep {_GRACE_SECONDS} && kill -s KILL -- "-$group"
"""


class CommandOutcome(NamedTuple):
    """How a command ended. `missing` means that its program was not found or may not be executed."""

    ending: Literal["exited", "timeout", "missing"]
    status: int  # as a shell gives it, so 128 + N after signal N; 0 only if the command exited with 0
    stdout: str
    stderr: str


def run_command(
    command: str | Sequence[str],
    *,
    cwd: str | os.PathLike[str],
    timeout: float,
    environment: Mapping[str, str] | None = None,
    stdin: str = "",
    merge_stderr: bool = False,
    output_limit: int = OUTPUT_LIMIT,
    stop: threading.Event | None = None,
    clean: Callable[[str], str] | None = None,
) -> CommandOutcome:
    """Run a string through `sh`, or a list as it is. `environment` replaces this process's own.

    Each stream keeps `output_limit` bytes, from its start and its end. Whatever the command leaves in the background
    is ended with it. Setting `stop` brings the deadline forward to now, since Ctrl-C reaches only the main thread.
    `clean` is applied to the output before it is cut, so that it can mask a secret that lies across the cut.
    """
    if not os.path.isdir(cwd):
        raise InterlockError(f"cannot run a command in {cwd}: there is no such folder")
    words = ["/bin/sh", "-c", command] if isinstance(command, str) else list(command)
    if sys.platform == "win32" and words[0] == "/bin/sh":
        words = [windows.find_shell(), words[1], f" {words[2]}", *words[3:]]  # it is quoted only if it has a space
    deadline = time.monotonic() + timeout
    with _watchdog() as watch:
        try:
            process = _start(words, cwd, environment, stdin, merge_stderr)
        except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
            message = f"{words[0]}: {error.strerror}\n"
            return CommandOutcome("missing", _NOT_FOUND, *((message, "") if merge_stderr else ("", message)))
        with process:
            output = _Output(process, output_limit, clean)
            try:
                watch(process.pid)
                exited = _wait(process, output, deadline, stop)
            finally:
                _end_group(process, output)
    if not exited:
        return CommandOutcome("timeout", _KILLED, *output.texts())
    status = process.returncode if process.returncode >= 0 else 128 - process.returncode
    return CommandOutcome("missing" if status in (_CANNOT_EXECUTE, _NOT_FOUND) else "exited", status, *output.texts())


def _start(
    words: list[str], cwd: str | os.PathLike[str], environment: Mapping[str, str] | None, stdin: str, merge_stderr: bool
) -> "subprocess.Popen[bytes]":
    with tempfile.TemporaryFile() as source:  # unlike a pipe, it cannot fill up if the command never reads
        source.write(stdin.encode(errors="replace"))
        source.seek(0)
        return subprocess.Popen(
            words,
            cwd=cwd,
            env=environment,
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if merge_stderr else subprocess.PIPE,
            start_new_session=True,  # a group of its own, and no terminal on which to wait for a password
            creationflags=windows.START_FLAGS if sys.platform == "win32" else 0,
        )


@contextmanager
def _watchdog() -> Iterator[Callable[[int], object]]:
    """A function that names the process group to end if interlock dies inside the block."""
    if sys.platform == "win32":
        with windows.job() as adopt:
            yield adopt
        return
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG],
        env={"PATH": os.environ.get("PATH", os.defpath)},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as watchdog:
        assert watchdog.stdin
        pipe = watchdog.stdin.fileno()
        try:
            yield lambda group: os.write(pipe, b"%d\n" % group)
        finally:
            watchdog.kill()


def _wait(process: "subprocess.Popen[bytes]", output: "_Output", deadline: float, stop: threading.Event | None) -> bool:
    """Collect output until the process exits. False if the deadline came first."""
    while process.poll() is None:
        if time.monotonic() >= deadline or (stop and stop.is_set()):
            return False
        output.collect(_POLL_SECONDS)
        with suppress(subprocess.TimeoutExpired):
            process.wait(0 if output.open else _POLL_SECONDS)
    output.collect(_LINGER_SECONDS)
    return True


def _end_group(process: "subprocess.Popen[bytes]", output: "_Output") -> None:
    """Give a command that is still running a moment to clean up, then kill all that is left."""
    if sys.platform == "win32":  # which has no signal to ask with. The job ends the rest
        process.kill()
        return
    try:
        if process.poll() is None:
            _signal_group(process.pid, signal.SIGTERM)
            _wait(process, output, time.monotonic() + _GRACE_SECONDS, None)
    finally:
        _signal_group(process.pid, signal.SIGKILL)


def _signal_group(group: int, number: int) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group that holds only zombies
            os.killpg(group, number)


class _Ends:
    """The start and the end of a stream. Each has a margin, which is cut off only once it has been cleaned."""

    def __init__(self, limit: int, clean: Callable[[str], str] | None) -> None:
        self._margin = _MARGIN if clean else 0
        self._limit = limit + 2 * self._margin
        self._clean = clean or str
        self._kept = bytearray()
        self._dropped = 0

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        excess = max(0, len(self._kept) - self._limit)
        del self._kept[self._limit // 2 : self._limit // 2 + excess]
        self._dropped += excess

    def text(self) -> str:
        if not self._dropped:
            return self._clean(self._kept.decode(errors="replace"))
        middle, margin = self._limit // 2, self._margin
        start, end = (self._clean(half.decode(errors="replace")) for half in (self._kept[:middle], self._kept[middle:]))
        return f"{start[: max(0, len(start) - margin)]}\n[{self._dropped + 2 * margin} bytes left out]\n{end[margin:]}"


class _Output:
    """Reads both pipes of a process, so that neither fills up."""

    def __init__(self, process: "subprocess.Popen[bytes]", limit: int, clean: Callable[[str], str] | None) -> None:
        self._stdout, self._stderr = _Ends(limit, clean), _Ends(limit, clean)
        pipes = ((process.stdout, self._stdout), (process.stderr, self._stderr))
        self._open = {pipe.fileno(): ends for pipe, ends in pipes if pipe}
        self._read = _reader_of(list(self._open))

    @property
    def open(self) -> bool:
        return bool(self._open)

    def collect(self, seconds: float) -> None:
        """Read for this long, or until both pipes close. The last look comes after the time is up, however late."""
        until, remaining = time.monotonic() + seconds, seconds
        while self.open and remaining >= 0:
            remaining = until - time.monotonic()
            for pipe, chunk in self._read(max(remaining, 0)):
                if chunk:
                    self._open[pipe].add(chunk)
                else:
                    del self._open[pipe]

    def texts(self) -> tuple[str, str]:
        return self._stdout.text(), self._stderr.text()


_Reader = Callable[[float], list[tuple[int, bytes]]]
"""Waits up to so many seconds, and returns what each pipe has given. An empty chunk is its end."""


def _reader_of(pipes: list[int]) -> _Reader:
    if sys.platform == "win32" or not hasattr(selectors, "PollSelector"):
        return _read_by_threads(pipes)
    selector = selectors.PollSelector()
    for pipe in pipes:
        selector.register(pipe, selectors.EVENT_READ)

    def read(seconds: float) -> list[tuple[int, bytes]]:
        chunks = [(key.fd, os.read(key.fd, _CHUNK)) for key, _ in selector.select(seconds)]
        for pipe in (pipe for pipe, chunk in chunks if not chunk):
            selector.unregister(pipe)
        return chunks

    return read


def _read_by_threads(pipes: list[int]) -> _Reader:
    """Windows cannot wait on a pipe. Each thread has a descriptor of its own, and ends when the pipe's writers do."""
    chunks: queue.SimpleQueue[tuple[int, bytes]] = queue.SimpleQueue()

    def forward(pipe: int, own: int) -> None:
        with open(own, "rb", buffering=0) as stream:
            while chunk := stream.read(_CHUNK):
                chunks.put((pipe, chunk))
        chunks.put((pipe, b""))

    def read(seconds: float) -> list[tuple[int, bytes]]:
        try:
            return [chunks.get(timeout=seconds), *(chunks.get() for _ in range(chunks.qsize()))]
        except queue.Empty:
            return []

    for pipe in pipes:
        threading.Thread(target=forward, args=(pipe, os.dup(pipe)), daemon=True).start()
    return read
