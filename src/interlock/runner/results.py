"""What a run of a check gives."""

from typing import Literal, NamedTuple

Status = Literal["passed", "failed", "skipped"]


class Result(NamedTuple):
    """One test's outcome. One with no name stands for a file or a package that did not load."""

    path: str
    """The test's file, from the repository's root. It is empty if that cannot be told."""
    name: str
    """As the runner gives it, with its suites and parameters. With the path, it is the same in every run."""
    title: str
    """As the source has it: without its suites or parameters."""
    status: Status
    detail: str = ""
    """What went wrong, masked and short, starting with the error's type."""
    line: int = 0
    """A line of the test's declaration, where the runner gives one."""
    printed: str = ""
    """What the runner calls it on the console, if that is not its label. A check's finding goes by this."""

    @property
    def label(self) -> str:
        return "::".join(filter(None, (self.path, self.name)))


class Run(NamedTuple):
    exit_status: int
    results: tuple[Result, ...]
    report: Literal["whole", "partial", "none"]
    """`partial` is a runner that began and did not finish, so a test with no result is unknown."""
    complaints: tuple[str, ...]
    """The lines of its output that say what is wrong."""
    seconds: float
    """How long it took when it ran."""
