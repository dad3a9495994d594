"""Finds the files on which judging fails, so that they are named and the rest is still judged."""

from collections.abc import Callable

from interlock.codebase.change import Change
from interlock.model.errors import InterlockError, as_failure
from interlock.model.verdict import Failure, Verdict

Attempt = Callable[[Change], Verdict]


def judge_around(error: Exception, change: Change, attempt: Attempt) -> Verdict:
    """The verdict on all but the files that make `attempt` raise, with a failure for each of those.

    A person may approve a failure that has a path. So one has a path only if everything else was judged.
    """
    files = [*change.files, *change.unparsed]
    errors = {file: error if len(files) == 1 else _error_of(attempt, change.only([file])) for file in files}
    failures = tuple(_about(file.path, found) for file, found in errors.items() if found)
    rest = change.only([file for file in files if not errors[file]])
    try:
        return attempt(rest).merged(Verdict(errors=failures)) if failures else failed(error)
    except Exception:
        return failed(error)


def failed(error: Exception) -> Verdict:
    """The verdict of an attempt that judged nothing."""
    return Verdict(errors=(_describe(error)._replace(path=""),))


def is_about_files(error: Exception, change: Change) -> bool:
    """Whether one of the changed files may be the cause. When git or the disk fails, none is."""
    return error.path in change.touched if isinstance(error, InterlockError) else not isinstance(error, OSError)


def _error_of(attempt: Attempt, change: Change) -> Exception | None:
    try:
        attempt(change)
    except Exception as error:
        return error
    return None


def _about(path: str, error: Exception) -> Failure:
    message, hint = _describe(error)[:2]
    return Failure(message if path in message else f"{path} cannot be judged: {message}", hint, path)


def _describe(error: Exception) -> Failure:
    if isinstance(error, RecursionError):
        return Failure("the code is nested too deeply", "Break its longest chain or deepest nesting into steps.")
    return as_failure(error)
