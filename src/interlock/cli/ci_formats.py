"""A verdict for a CI system: SARIF, and GitHub's annotations. Text from the repository stays text."""

import os
import re
from collections.abc import Iterator

from interlock.cli.verdict_text import summary
from interlock.model.text import printable
from interlock.model.verdict import Finding, Verdict
from interlock.model.version import VERSION
from interlock.rules.catalogue import RECOMMENDED, load

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_SEVERITY = {"block": "error", "warn": "warning"}


def sarif(verdict: Verdict) -> dict[str, object]:
    rules = {finding.rule: _sarif_rule(finding) for finding in verdict.findings}
    notes = [("error", error.as_text()) for error in verdict.errors]
    notes += [("note", f"skipped {each.path}: {each.reason}") for each in verdict.skipped]
    notes += [("note", f"approved {each.rule} in {each.path}: {each.reason}") for each in verdict.approved]
    invocation = {
        "executionSuccessful": not verdict.errors,
        "toolExecutionNotifications": [{"level": level, "message": _sarif_text(text)} for level, text in notes],
    }
    run = {
        "tool": {"driver": {"name": "interlock", "semanticVersion": VERSION, "rules": list(rules.values())}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(finding) for finding in verdict.findings],
    }
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _sarif_rule(finding: Finding) -> dict[str, object]:
    if finding.rule not in RECOMMENDED:
        return {"id": finding.rule, "shortDescription": {"text": printable(finding.why or finding.rule)}}
    rule = load(finding.rule)
    texts = {"shortDescription": rule.summary, "fullDescription": rule.why, "help": rule.fix}
    return {"id": rule.id, **{name: {"text": text} for name, text in texts.items()}}


def _sarif_result(finding: Finding) -> dict[str, object]:
    from urllib.parse import quote  # slow to import, and every `check` loads this module

    location = {
        "artifactLocation": {"uri": quote(os.fsencode(finding.path)), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": max(finding.line, 1), "startColumn": max(finding.column, 1)},
    }
    return {
        "ruleId": finding.rule,
        "level": _SEVERITY[finding.level],
        "message": _sarif_text(f"{finding.message} {finding.fix}"),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"interlock/v1": finding.id},
    }


def _sarif_text(text: str) -> dict[str, str]:
    """Return a SARIF message, with anything that would be read as a `[text](target)` link escaped."""
    text = printable(text.strip())
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text}


def github_annotations(verdict: Verdict) -> Iterator[str]:
    for finding in verdict.findings:
        title = f"{finding.rule} [{finding.id}]"
        text = f"{finding.message}\nfix: {finding.fix}\nwhy: {finding.why}"
        yield _command(
            _SEVERITY[finding.level], text, file=finding.path, line=finding.line, col=finding.column, title=title
        )
    for error in verdict.errors:
        yield _command("error", f"{error.message}\n{error.hint}", title="interlock could not check")
    for approval in verdict.approved:
        text = f"{approval.path}: {approval.finding}\nreason: {approval.reason}"
        yield _command("notice", text, title=f"approved {approval.rule} [{approval.id}]")
    for skipped in verdict.skipped:
        yield _command("notice", f"{skipped.path}: {skipped.reason}", title="interlock skipped")
    yield summary(verdict)


def _command(name: str, text: str, **properties: str | int) -> str:
    def escaped(value: str) -> str:
        return printable(value).replace("%", "%25").replace("\n", "%0A")

    fields = (
        f"{key}={escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items()
    )
    return f"::{name} {','.join(fields)}::{escaped(text.strip())}"
