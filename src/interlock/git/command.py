"""Runs git so that no setting can hide a change and no failure can pass for an answer."""

import os
from collections.abc import Mapping, Sequence

from interlock.model import spawn
from interlock.model.errors import InterlockError

_OPTIONS = (
    "--no-optional-locks",  # a plain `status` takes the index lock, and breaks the user's `git add`
    "--no-replace-objects",  # `git replace` can make any diff empty
    *("-c", "core.fsmonitor=false"),  # a monitor is a program, and may report that nothing changed
    *("-c", "core.ignoreStat=false"),
    *("-c", "core.checkStat=default"),
    *("-c", "core.trustCtime=true"),  # a program can put back a file's modification time, but not this one
)
# A hook inherits these, and they would send every git call to the hook's repository, whatever its folder.
_LOCATION_VARIABLES = frozenset(
    ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX")
)
# These change what a path given to git means, or where its answer goes. `git --literal-pathspecs` exports the first.
_DISTORTING_VARIABLES = frozenset(
    (
        *(f"GIT_{kind}_PATHSPECS" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")),
        *("GIT_ATTR_SOURCE", "GIT_GRAFT_FILE", "GIT_FLUSH", "GIT_REDIRECT_STDOUT", "GIT_REDIRECT_STDERR"),
    )
)
STAND_IN_IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "interlock"), ("EMAIL", "interlock@localhost"))
}


class GitError(InterlockError):
    pass


def detached_environment() -> dict[str, str]:
    """Return this process's environment, less the variables that tie git to one repository or change its answers."""
    dropped = _LOCATION_VARIABLES | _DISTORTING_VARIABLES
    return {name: value for name, value in os.environ.items() if name not in dropped}


class Git:
    def __init__(self, folder: str, variables: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self.variables = dict(variables or {})

    def with_variables(self, **variables: str) -> "Git":
        return Git(self.folder, self.variables | variables)

    def attempt(self, *arguments: str, allow: Sequence[int] = (), stdin: bytes = b"") -> tuple[int, bytes]:
        """Return the exit status and output. Raise on any complaint, or a status other than 0 and those allowed."""
        try:
            status, stdout, stderr = spawn.run(self._argv(arguments), self._environment(), stdin)
        except OSError as error:
            raise _cannot_start(error) from error
        # Asked for one ref that is broken, `rev-parse` only warns, and goes on to a namesake or says there is none.
        is_broken_ref = arguments[0] == "rev-parse" and b"ignoring broken ref" in stderr
        if is_broken_ref or any(map(_is_complaint, stderr.splitlines())) or (status and status not in allow):
            raise failure(arguments, stderr or f"exit status {status}".encode())
        return status, stdout

    def output(self, *arguments: str, allow: Sequence[int] = (), stdin: bytes = b"") -> bytes:
        return self.attempt(*arguments, allow=allow, stdin=stdin)[1]

    def text(self, *arguments: str, allow: Sequence[int] = ()) -> str:
        return os.fsdecode(self.output(*arguments, allow=allow)).removesuffix("\n")

    def records(self, *arguments: str, allow: Sequence[int] = ()) -> list[str]:
        """Return the fields of a command that was given `-z`."""
        return os.fsdecode(self.output(*arguments, allow=allow)).split("\0")[:-1]

    def records_about(self, paths: Sequence[str], *arguments: str, allow: Sequence[int] = ()) -> list[str]:
        """Return the fields of a command that was given `-z`, and reads paths from standard input."""
        names = b"".join(os.fsencode(path) + b"\0" for path in paths)
        found = self.output(*arguments, "--stdin", allow=allow, stdin=names) if paths else b""
        return os.fsdecode(found).split("\0")[:-1]

    def start(self, *arguments: str) -> spawn.Child:
        try:
            return spawn.start(self._argv(arguments), self._environment())
        except OSError as error:
            raise _cannot_start(error) from error

    def _argv(self, arguments: Sequence[str]) -> list[str]:
        return ["git", "-C", self.folder, *_OPTIONS, *arguments]

    def _environment(self) -> dict[str, str]:
        return detached_environment() | {"LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0"} | self.variables


def _is_complaint(line: bytes) -> bool:
    """`grep` calls it an error that a tracked file's folder is now a file, though it only means that it is gone."""
    return line.startswith((b"fatal:", b"error:")) and not line.endswith(b"': Not a directory")


def failure(arguments: Sequence[str], stderr: bytes) -> GitError:
    command = next((word for word in arguments if not word.startswith("-") and "=" not in word), "")
    said = stderr.decode(errors="replace").strip() or "it gave no reason"
    return GitError(f"git {command} failed: {said[:600]}", "Mend what git reports (`git status` shows most faults).")


def _cannot_start(error: OSError) -> GitError:
    return GitError(f"git could not be started: {error.strerror}", "Install git 2.38 or newer and put it on PATH.")
