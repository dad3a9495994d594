"""An audit as one HTML page that needs no other file and may fetch nothing."""

import json
from dataclasses import asdict
from string import Template

from interlock.audit.ledger import ContextRun
from interlock.audit.report import AuditReport
from interlock.audit.spend import BILLING_TYPES
from interlock.model.secrets import mask
from interlock.page import asset, script_digest, theme

SCRIPTS = ("dom.js", "report.js", "conduct.js", "what_if.js", "main.js")
BARS = 400  # a longer run is drawn from evenly spaced turns


def render(report: AuditReport) -> str:
    """Return the page. Transcript text travels as JSON and is only ever set as text, and no other script may run."""
    script = "\n".join(asset(__name__, name) for name in SCRIPTS)
    style, digest = theme() + asset(__name__, "page.css"), script_digest(script)
    more = {"runs": [_run(run) for run in report.runs], "coverage": report.conduct.overall.coverage()}
    data = json.dumps(report.as_json() | more).replace("<", "\\u003c")
    return Template(asset(__name__, "page.html")).substitute(style=style, script=script, digest=digest, data=data)


def _run(run: ContextRun) -> dict[str, object]:
    width = len(BILLING_TYPES)
    columns = {kind: run.turns[index::width] for index, kind in enumerate(BILLING_TYPES)}
    prompts = [
        sum(counts) for counts in zip(columns["cache_read"], columns["cache_write"], columns["input"], strict=True)
    ]
    turns = len(prompts)
    return {
        "path": run.path,
        "session": run.thread.session,
        "subagent": run.thread.subagent,
        "model": mask(run.model),
        "price": asdict(run.price) if run.price else None,
        "cost": run.spend.estimated.cost,
        "is_estimate": run.spend.unrecorded_tokens > 0,
        "turns": turns,
        "opening": min(prompts),  # a resumed run starts with its old conversation too
        "mean_prompt": sum(prompts) / turns,
        "mean_output": sum(columns["output"]) / turns,
        "cached": any(columns["cache_read"]) or any(columns["cache_write"]),
        "breaks": run.breaks,
        "hour_writes": run.hour_writes,
        "bars": [
            {"turn": turn + 1, **{kind: column[turn] for kind, column in columns.items()}}
            for turn in range(0, turns, -(-turns // BARS))
        ],
    }
