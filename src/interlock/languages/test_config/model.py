"""What any settings file comes down to: filters on a runner, and tasks that run commands."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

FilterKind = Literal[
    "only",
    "except",
    "named",
    "not-named",
    "off",
    "floor",
    "lenient",
    "strict",
    "unmeasured",
    "settings-file",
    "adapter",
]
"""Only or except some files; only or except some names; never failing; a least coverage; more forgiving; more
demanding; files that are left out of coverage; a file that holds more filters; a package that finds the tests."""
NOT_RUN = "not run"
"""The pattern of an `off` filter under which no test runs. Under any other, their failures do not count."""
SHARED_JOBS = "shared-jobs"
"""The program of a step that stands for jobs which are written elsewhere."""


class TestFilter(NamedTuple):
    """One option or setting that changes which tests run, or what it takes to pass."""

    kind: FilterKind
    setting: str
    """As written. The `only` or `named` filters of one setting are alternatives."""
    value: str = ""
    pattern: str = ""
    """For files, a regex for `/` and the path from the run's directory. For names, a word in such tests."""
    unsure: bool = False
    """It holds only under some condition."""

    @property
    def shown(self) -> str:
        return f"{self.setting} {self.value}".strip()


class RunnerSettings(NamedTuple):
    """The filters that hold whenever a runner is started in a file's directory."""

    runner: str
    filters: tuple[TestFilter, ...]


class TaskStep(NamedTuple):
    """A shell script that a task runs."""

    script: str
    folder: str = ""
    variables: Mapping[str, str] = {}
    suppressed_by: str = ""
    """The setting that keeps it from running, or from failing."""
    stops_on_error: bool = False
    fails_in_pipes: bool = False


class Trigger(NamedTuple):
    """The changes that start a CI job, as globs in which `!` takes back. With no globs, any change does."""

    paths: tuple[str, ...] = ()
    branches: tuple[str, ...] = ()


class Task(NamedTuple):
    """A make target, a package script, a CI job or their like."""

    tool: str
    """What starts it: `make`, `npm`, `tox`. For one that starts by itself, `ci` or `hook`."""
    name: str
    steps: tuple[TaskStep, ...]
    matrix: tuple[str, ...] = ()
    triggers: tuple[Trigger, ...] = (Trigger(),)
