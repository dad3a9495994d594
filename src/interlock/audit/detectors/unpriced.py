"""Requests whose cost nobody can know, since their model has no price."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from interlock.audit.findings import AuditFinding, AuditRule, Sample
from interlock.audit.ledger import ModelTurn
from interlock.model.text import plural
from interlock.trace.money import PRICE_FORM

RULE = AuditRule(
    "audit/unpriced",
    "warn",
    fix=f"Give dollars per million tokens with --price {PRICE_FORM}, or MODEL=free.",
    why="A budget that prices an unknown model at $0 never stops it.",
)


class Unpriced:
    def __init__(self) -> None:
        self._requests: Counter[str] = Counter()
        self._tokens: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._first: dict[str, ModelTurn] = {}

    def see(self, turn: ModelTurn) -> None:
        if unpriced := {kind: int(spend.tokens) for kind, spend in turn.spends.items() if not spend.priced}:
            model = turn.request.model
            self._requests[model] += turn.request.count
            self._tokens[model].update(unpriced)
            self._first.setdefault(model, turn)

    def findings(self) -> Iterator[AuditFinding]:
        for model, turn in self._first.items():
            requests, tokens = self._requests[model], self._tokens[model]
            missing = f" for {' or '.join(tokens)}" if turn.price else " in fast mode" if turn.request.fast else ""
            message = f"`{model}` has no price{missing}, so the cost of {plural(requests, 'request')} is unknown"
            usage = ", ".join(f"{kind} {spend.tokens:,}" for kind, spend in turn.spends.items())
            sample = Sample(*turn.request.place, model, usage)
            yield RULE.finding(model, message, [sample], model=model, requests=requests, tokens=dict(tokens))
