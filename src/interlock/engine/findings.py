"""Gives each fault its level, its id and its line of code."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from interlock.model.secrets import MASK, mask
from interlock.model.verdict import Finding, Level, Scope
from interlock.rules.rule import Fault, Rule

if TYPE_CHECKING:
    from interlock.codebase.change import Change

_EXCERPT_CHARACTERS = 200


def to_findings(rule: Rule, faults: Iterable[Fault], level: Level, change: "Change | None") -> Iterator[Finding]:
    seen: Counter[tuple[str, str]] = Counter()
    for fault in faults:
        seen[fault.path, fault.key] += 1
        yield Finding(
            id=finding_id(rule.id, fault.path, fault.key, seen[fault.path, fault.key]),
            rule=rule.id,
            level="warn" if fault.only_warns else level,
            path=fault.path,
            line=fault.line,
            column=fault.column,
            message=mask(fault.message),
            fix=mask(fault.fix or rule.fix),
            why=fault.why or rule.why,
            excerpt=mask(_excerpt(fault, change)[: 10 * _EXCERPT_CHARACTERS])[:_EXCERPT_CHARACTERS].rstrip(),
            scope=_scope(rule, fault),
            edit=fault.edit,
        )


def finding_id(rule: str, path: str, key: str, occurrence: int) -> str:
    """Approvals are stored under this, so it must be the same in every release."""
    return digest_of(rule, path, key, str(occurrence))[:8]


def digest_of(*parts: str) -> str:
    """Return a digest that is too long for another text to be fitted to it. Approvals store these."""
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()[:32]


def _scope(rule: Rule, fault: Fault) -> Scope:
    within = digest_of(*fault.within, "") if fault.within else ""
    old_text = mask(fault.old_text).partition(MASK)[0].partition("\n")[0][:_EXCERPT_CHARACTERS].strip()
    return Scope(digest_of(rule.id, fault.subject or fault.key, fault.new_text), within, old_text)


def _excerpt(fault: Fault, change: "Change | None") -> str:
    if fault.excerpt is not None or change is None:
        return fault.excerpt or ""
    facts = (change.old if fault.in_old else change.new).facts(fault.path)
    return facts.line_at(fault.line) if facts else ""
