"""What judging a change gives: findings, and an account of whatever could not be judged."""

from typing import Literal, NamedTuple

Level = Literal["block", "warn", "off"]
Outcome = Literal["pass", "block", "error"]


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


class Approval(NamedTuple):
    """A finding that a person let through."""

    id: str
    rule: str
    path: str
    finding: str
    reason: str


class Skipped(NamedTuple):
    """Something left out on purpose. It is listed, and does not change the outcome."""

    path: str
    reason: str
    unread: bool = False
    """It is changed code that the rules should have read and could not, so every gate names it."""


class Failure(NamedTuple):
    """Something that should have been checked and could not be."""

    message: str
    hint: str = ""
    path: str = ""


class Verdict(NamedTuple):
    findings: tuple[Finding, ...] = ()
    approved: tuple[Approval, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    errors: tuple[Failure, ...] = ()

    @property
    def blocking(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.level == "block")

    @property
    def outcome(self) -> Outcome:
        if self.blocking:
            return "block"
        return "error" if self.errors else "pass"

    def merged(self, other: "Verdict") -> "Verdict":
        """Both verdicts in one. A finding that both hold keeps its stricter level."""
        findings = {finding.id: finding for finding in (*other.findings, *self.findings, *other.blocking)}
        return Verdict(
            tuple(sorted(findings.values(), key=lambda finding: (finding.path, finding.line, finding.rule))),
            tuple(dict.fromkeys(self.approved + other.approved)),
            tuple(dict.fromkeys(self.skipped + other.skipped)),
            tuple(dict.fromkeys(self.errors + other.errors)),
        )

    def without(self, ids: "set[str] | frozenset[str]") -> "Verdict":
        return self._replace(findings=tuple(finding for finding in self.findings if finding.id not in ids))

    def as_json(self) -> dict[str, object]:
        parts = {name: [entry._asdict() for entry in entries] for name, entries in self._asdict().items()}
        parts["skipped"] = [{"path": entry.path, "reason": entry.reason} for entry in self.skipped]
        return {"version": 1, "verdict": self.outcome, **parts}
