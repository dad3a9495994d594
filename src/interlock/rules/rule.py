"""What a rule is, and what it reports."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from interlock.model.verdict import Failure, Level, Skipped, TestEdit

if TYPE_CHECKING:
    from interlock.codebase.change import Change, FileChange
    from interlock.codebase.checkout import Checkout
    from interlock.codebase.tree import Tree
    from interlock.languages.source_file import SourceFile
    from interlock.model.changed_tests import ChangedTest
    from interlock.policy.settings import Policy

    Compare = Callable[[Change, Policy], Iterable["Violation | Skipped | Failure"]]
    Scan = Callable[[SourceFile, Tree, Policy], Iterable["Violation"]]
    ReadCommand = Callable[[str, Checkout, Policy], Iterable["Violation"]]


class Violation(NamedTuple):
    """What a rule saw. The engine gives it its level and its id."""

    path: str
    line: int
    message: str
    key: str
    """What was found, in words that no shift, reformat or rewording changes. The id is made from it."""
    column: int = 1
    fix: str = ""
    """Where this one has a better fix than the rule's."""
    why: str = ""
    in_old: bool = False
    """The place no longer exists, so the line is the old file's."""
    only_warns: bool = False
    """Suspicion, not evidence: it never blocks, whatever the policy."""
    excerpt: str | None = None
    """What to show in place of the line itself."""
    alias: str = ""
    """A second way to know an old fault in the same file once its text is edited, such as the function around it."""
    new_text: str = ""
    """What the change put there, unless the key says it all. An approval covers this text and no other."""
    subject: str = ""
    """What it is about, for a key that quotes the old side and so depends on the range of commits."""
    old_text: str = ""
    """For a loss in a test, a piece of one line that any version which could suffer this loss holds."""
    within: tuple[str, str] | None = None
    """The rule and the key of a wider fault that this one is a part of."""
    edit: TestEdit = TestEdit()
    waits: bool = False
    """What the agent does next may clear it, so it only warns until the turn ends."""


class Example(NamedTuple):
    """A change that the rule finds. It is shown on the rule's page, and tried by the tests."""

    before: Mapping[str, str]
    after: Mapping[str, str | None]
    command: str = ""


class Rule(NamedTuple):
    """A check with its documentation. It has one of `compare`, `scan` and `command`."""

    id: str
    summary: str
    """What it finds, in a line."""
    why: str
    fix: str
    demand: str = ""
    """What agents are told at the start, in a few words."""
    finds: str = ""
    """The detail for its page."""
    cannot_see: str = ""
    example: Example | None = None
    languages: Sequence[str] = ()
    """The names of the languages that it reads. None if it reads any file."""
    options: Mapping[str, Any] = {}
    """Each with its default."""
    level: Level = "block"
    """For a rule that the policy defines. A built-in rule's level is in its family's table."""
    waits: bool = False
    """A refactor passes through it, so it only warns until the turn ends."""
    needs_finished_change: bool = False
    """The agent's next step is likely to clear what it finds, so it does not run while a change is in progress."""
    compare: "Compare | None" = None
    """Reads both sides of the change."""
    scan: "Scan | None" = None
    """Reads one file. The engine runs it on both sides, and subtracts what was there by `key`."""
    prefilter: "Callable[[FileChange, Policy], bool] | None" = None
    """Guesses whether an edit could add what `scan` finds. While a change is in progress, no other file is read."""
    is_local: bool = False
    """What `scan` finds in a function depends on nothing outside it, so the unchanged ones need not be parsed."""
    reads_any_text: bool = False
    """`scan` needs no parser, so it is also given the files that are generated or past a limit."""
    command: "ReadCommand | None" = None
    """Reads a command line."""
    lists: "Callable[[Change, Policy], Iterable[ChangedTest]] | None" = None
    """Lists the changed tests, in place of finding faults. No policy switches that off."""
