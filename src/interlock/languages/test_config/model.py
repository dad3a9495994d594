"""What any such file comes down to: limits on a runner, and tasks that run commands."""

from collections.abc import Mapping
from importlib import import_module
from typing import Literal, NamedTuple

from interlock.languages.source_file import SourceFile
from interlock.languages.test_config import format_of

LimitKind = Literal["only", "except", "named", "not-named", "off", "floor", "lenient", "strict", "unmeasured"]
"""Only or except some files; only or except some names; never failing; a least coverage; more forgiving; more
demanding; files that are left out of coverage."""
BORROWED = "shared-jobs"
"""The program of a step that stands for jobs which are written elsewhere."""


class Limit(NamedTuple):
    kind: LimitKind
    setting: str
    """As written. The `only` or `named` limits of one setting are alternatives."""
    value: str = ""
    pattern: str = ""
    """For files, a regular expression for `/` and the path from the run's folder. For names, a word in such tests."""
    unsure: bool = False
    """It holds only under some condition."""

    @property
    def shown(self) -> str:
        return f"{self.setting} {self.value}".strip()


class Settings(NamedTuple):
    """What holds whenever a runner is started in this file's folder."""

    runner: str
    limits: tuple[Limit, ...]


class Step(NamedTuple):
    script: str
    folder: str = ""
    variables: Mapping[str, str] = {}
    excused_by: str = ""
    """The setting that keeps it from running, or from failing."""
    stops_on_error: bool = False
    fails_in_pipes: bool = False


class Trigger(NamedTuple):
    """The changes that start a CI job, as globs in which `!` takes back. With no globs, any change does."""

    paths: tuple[str, ...] = ()
    branches: tuple[str, ...] = ()


class Task(NamedTuple):
    tool: str
    """What starts it: `make`, `npm`, `tox`. For one that starts by itself, `ci` or `hook`."""
    name: str
    steps: tuple[Step, ...]
    matrix: tuple[str, ...] = ()
    triggers: tuple[Trigger, ...] = (Trigger(),)


class Malformed(Exception):
    """The file cannot be read, so its own tool will fail on it too."""


def read(file: SourceFile) -> list[Settings | Task] | None:
    """None if the file is malformed, which is for `shape/syntax` to report."""
    module = format_of(file.path)
    try:
        return list(import_module(f"interlock.languages.test_config.{module}").read(file)) if module else []
    except Malformed:
        return None
