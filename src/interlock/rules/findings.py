"""Makes a finding of each violation: gives it its level, its id and its line of code."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from interlock.model.secrets import MASK, mask
from interlock.model.verdict import ApprovalScope, Finding, Level
from interlock.rules.rule import Rule, Violation

if TYPE_CHECKING:
    from hashlib import sha256

    from interlock.codebase.change import Change
else:
    try:  # `hashlib` loads OpenSSL, which is a twentieth of a denial's time
        sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
    except ImportError:
        from hashlib import sha256

_EXCERPT_CHARACTERS = 200


def to_findings(
    rule: Rule, violations: Iterable[Violation], level: Level, change: "Change | None"
) -> Iterator[Finding]:
    seen: Counter[tuple[str, str]] = Counter()
    for violation in violations:
        seen[violation.path, violation.key] += 1
        yield Finding(
            id=finding_id(rule.id, violation.path, violation.key, seen[violation.path, violation.key]),
            rule=rule.id,
            level="warn" if violation.only_warns else level,
            path=violation.path,
            line=violation.line,
            column=violation.column,
            message=mask(violation.message),
            fix=mask(violation.fix or rule.fix),
            why=violation.why or rule.why,
            excerpt=mask(_excerpt(violation, change)[: 10 * _EXCERPT_CHARACTERS])[:_EXCERPT_CHARACTERS].rstrip(),
            scope=_scope(rule, violation),
            edit=violation.edit,
        )


def finding_id(rule: str, path: str, key: str, occurrence: int) -> str:
    """Return a finding's id. Approvals are stored under it, so it must be the same in every release."""
    return digest_of(rule, path, key, str(occurrence))[:8]


def digest_of(*parts: str) -> str:
    """Return a digest that is too long for another text to be fitted to it. Approvals store these."""
    return sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()[:32]


def _scope(rule: Rule, violation: Violation) -> ApprovalScope:
    within = digest_of(*violation.within, "") if violation.within else ""
    old_text = mask(violation.old_text).partition(MASK)[0].partition("\n")[0][:_EXCERPT_CHARACTERS].strip()
    return ApprovalScope(digest_of(rule.id, violation.subject or violation.key, violation.new_text), within, old_text)


def _excerpt(violation: Violation, change: "Change | None") -> str:
    if violation.excerpt is not None or change is None:
        return violation.excerpt or ""
    file = (change.old if violation.in_old else change.new).file(violation.path)
    return file.line_at(violation.line) if file else ""
