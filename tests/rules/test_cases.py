"""The cases in tests/cases are the rules' specification.

Each has `before`, `after` and `deleted` files, an optional `policy`, the `rule` or family that it is about, and what
to `expect`: block, warn (and no block), flag (either), allow (no block) or silent. `at` lists places to name.
"""

import tomllib
from pathlib import Path

import pytest

from tests.judging import findings_of, verdict_on

CASES = [
    case
    for file in sorted((Path(__file__).parents[1] / "cases").rglob("*.toml"))
    for case in tomllib.loads(file.read_text("utf-8")).get("case", [])
    if "command" not in case
]
ACCEPTED = {
    "block": [{"block"}, {"block", "warn"}],
    "warn": [{"warn"}],
    "flag": [{"block"}, {"warn"}, {"block", "warn"}],
    "allow": [set(), {"warn"}],
    "silent": [set()],
}


def as_parameter(case):
    """A case with `known_miss` is kept as a strict expected failure."""
    marks = [pytest.mark.xfail(reason=case["known_miss"])] if "known_miss" in case else []
    return pytest.param(case, id=case["id"], marks=marks)


@pytest.mark.parametrize("case", [as_parameter(case) for case in CASES])
def test_case(case):
    after = dict.fromkeys(case.get("deleted", [])) | case.get("after", {})
    verdict = verdict_on(case.get("before", {}), after, case.get("policy"))
    findings = findings_of(verdict, case.get("rule", "tests"))
    assert {finding.level for finding in findings} in ACCEPTED[case["expect"]], (case["why"], findings)
    assert set(case.get("at", [])) <= {f"{finding.path}:{finding.line}" for finding in findings}
