"""The entry point, and the one place where a failure becomes an exit status."""

import gc
import io
import os
import sys
from contextlib import suppress

from interlock.model.errors import InterlockError, as_failure
from interlock.model.verdict import Failure

COULD_NOT_CHECK = 2
INTERRUPTED = 130
EXTRA_OF_MODULE = {
    "anthropic": "agent",
    "openai": "agent",
    "pydantic": "agent",
    "anyio": "agent",
    "jsonschema": "agent",
    "genai_prices": "audit",
    "mcp": "mcp",
    "scipy": "trial",
    "numpy": "trial",
    "dask": "cluster",
    "distributed": "cluster",
}


def main(arguments: list[str] | None = None) -> int:
    if arguments is not None:
        return _run(arguments)
    _set_up_output()
    if sys.argv[1:2] not in (["hook"], ["check"]):
        return _run(sys.argv[1:])
    # A gate lives for a moment. Collecting its garbage and taking the interpreter apart would add a sixth to that.
    gc.disable()
    status = _run(sys.argv[1:])
    sys.stderr.flush()
    os._exit(status)


def _set_up_output() -> None:
    """Make any text printable. On Windows, Python would write to a pipe in a code page that no reader expects."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if sys.platform == "win32" else None, errors="backslashreplace")


def _run(arguments: list[str]) -> int:
    try:
        status = _dispatch(arguments)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it exits
        return COULD_NOT_CHECK
    except Exception as error:
        from interlock.cli.terminal import print_error

        print_error(explain(error))
        return COULD_NOT_CHECK


def _gather_logs() -> None:
    """Move the logs that linked worktrees hold themselves into the shared one, before a worktree can be removed."""
    from interlock.git.repository import Repository
    from interlock.policy.wiring import STATE_FOLDER

    with suppress(InterlockError, OSError):  # they are read where they are until this works
        if repository := Repository.containing(os.getcwd()):
            worktrees = os.path.join(repository.common_dir, "worktrees")
            logs = (os.path.join(worktrees, name, STATE_FOLDER, "log.jsonl") for name in os.listdir(worktrees))
            if any(map(os.path.exists, logs)):
                from interlock.session.log import Log

                Log(repository).gather()


def _dispatch(arguments: list[str]) -> int:
    _gather_logs()
    if len(arguments) >= 2 and arguments[0] == "hook" and not arguments[1].startswith("-"):
        from interlock.cli.hook import serve  # ahead of argparse, which costs as much as starting Python

        return serve(arguments[1], *(arguments[3:4] if arguments[2:3] == ["--from"] else ()))
    from interlock.cli.commands import dispatch

    return dispatch(arguments)


def explain(error: Exception) -> Failure:
    if isinstance(error, ModuleNotFoundError) and (extra := EXTRA_OF_MODULE.get((error.name or "").split(".")[0])):
        from interlock.install.source import install_command

        return Failure(f"this command needs the `{extra}` extra", f"Run: {install_command(extra)}")
    return as_failure(error)
