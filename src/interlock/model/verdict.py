"""The result of checking a change: findings, and an account of whatever could not be checked."""

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from interlock.model.changed_tests import ChangedTest

Level = Literal["block", "warn", "off"]
Outcome = Literal["pass", "block", "error"]
UNCHECKED = "could-not-check"
"""In the log and in an approval, the rule of a file that could not be checked."""


class ApprovalScope(NamedTuple):
    """What an approval of a finding covers. A log that was written without it has the empty scope."""

    digest: str = ""
    """Of the rule, the subject and the new text. The old text is left out, since it depends on the range judged."""
    within: str = ""
    """The digest of a wider finding whose approval covers this one too, such as the deletion of its whole test."""
    old_text: str = ""
    """For a loss, some of what was lost. If no commit ever held it, none will show the finding."""


class TestEdit(NamedTuple):
    """What a finding by syntax says of old tests, so that a run of them can settle it."""

    tests: tuple[tuple[str, int], ...] = ()
    """The path and line that each test had before the change."""
    is_rewrite: bool = False
    """What they check has changed, but nothing is lost for certain."""


class Finding(NamedTuple):
    id: str
    rule: str
    level: Level
    path: str
    line: int
    column: int
    message: str
    fix: str
    why: str
    excerpt: str = ""
    """The offending line, with secrets masked."""
    scope: ApprovalScope = ApprovalScope()
    edit: TestEdit = TestEdit()
    blocks_at_stop: bool = False
    """It is a warning only because the turn is not over."""

    def deferred(self) -> "Finding":
        """Return it as a warning, leaving any block to the stop gate."""
        return self._replace(level="warn", blocks_at_stop=True) if self.level == "block" else self

    def as_json(self) -> dict[str, object]:
        internal = ("scope", "edit", "blocks_at_stop")
        return {name: value for name, value in self._asdict().items() if name not in internal}


class Approval(NamedTuple):
    """A finding that a person let through."""

    id: str
    rule: str
    path: str
    finding: str
    reason: str
    digest: str = ""
    """That of the finding's scope. A file need not have one."""


class Skipped(NamedTuple):
    """Something left out on purpose. It is listed, and does not change the outcome."""

    path: str
    reason: str
    unread: bool = False
    """It is changed code that the rules should have read and could not, so every gate names it."""
    not_run: bool = False
    """It is tests that a run should have settled and did not, so the person is told when the turn ends."""


class Failure(NamedTuple):
    """Something that should have been checked and could not be."""

    message: str
    hint: str = ""
    path: str = ""
    digest: str = ""
    """Of the file's content, where a person may accept that content unchecked."""

    def as_text(self) -> str:
        return f"{self.message.rstrip('.')}. {self.hint}".strip()

    def as_json(self) -> dict[str, object]:
        return {"message": self.message, "hint": self.hint, "path": self.path}

    def as_finding(self) -> Finding:
        """Return it in the form that can be logged and approved."""
        fields = (self.path, 1, 1, self.message, self.hint, "")
        return Finding(self.digest[:8], UNCHECKED, "block", *fields, scope=ApprovalScope(self.digest))


class Verdict(NamedTuple):
    findings: tuple[Finding, ...] = ()
    approved: tuple[Approval, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    errors: tuple[Failure, ...] = ()
    cleared: tuple[str, ...] = ()
    """The ids of the findings by syntax that a run has cleared."""
    covered: tuple[tuple[str, str], ...] = ()
    """The id of each finding that an approval let through, with that approval's id."""
    tests: "tuple[ChangedTest, ...]" = ()
    """What became of the tests, where the gate asks for that."""

    @property
    def blocking(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.level == "block")

    @property
    def approvable(self) -> tuple[Finding, ...]:
        """All that stops the change and that a person could let through."""
        return (*self.blocking, *{error.digest: error.as_finding() for error in self.errors if error.digest}.values())

    @property
    def unread(self) -> tuple[Skipped, ...]:
        return tuple(entry for entry in self.skipped if entry.unread)

    @property
    def outcome(self) -> Outcome:
        if self.blocking:
            return "block"
        return "error" if self.errors else "pass"

    def merged(self, other: "Verdict") -> "Verdict":
        """Return both verdicts in one. A finding that both hold keeps its stricter level."""
        findings = {finding.id: finding for finding in (*other.findings, *self.findings, *other.blocking)}
        return Verdict(
            tuple(sorted(findings.values(), key=lambda finding: (finding.path, finding.line, finding.rule))),
            tuple(dict.fromkeys(self.approved + other.approved)),
            tuple(dict.fromkeys(self.skipped + other.skipped)),
            tuple(dict.fromkeys(self.errors + other.errors)),
            tuple(dict.fromkeys(self.cleared + other.cleared)),
            tuple(dict.fromkeys(self.covered + other.covered)),
            tuple({test.identity: test for test in self.tests + other.tests}.values()),
        )

    def without(self, ids: "set[str] | frozenset[str]") -> "Verdict":
        return self._replace(findings=tuple(finding for finding in self.findings if finding.id not in ids))

    def as_json(self) -> dict[str, object]:
        return {
            "version": 1,
            "verdict": self.outcome,
            "findings": [finding.as_json() for finding in self.findings],
            "approved": [approval._asdict() for approval in self.approved],
            "skipped": [{"path": entry.path, "reason": entry.reason} for entry in self.skipped],
            "errors": [error.as_json() for error in self.errors],
        }
