"""The cases in tests/cases are the rules' specification.

Each has `before`, `after` and `deleted` files, an optional `policy`, the `rule` or family that it is about, and what
to `expect`: block, warn (and no block), flag (either), allow (no block) or silent. `at` lists places to name.
"""

import pytest

from tests.judging import findings_of
from tests.pins import FOLDER, as_pin, cases_in, pins_of, verdict_of

ACCEPTED = {
    "block": [{"block"}, {"block", "warn"}],
    "warn": [{"warn"}],
    "flag": [{"block"}, {"warn"}, {"block", "warn"}],
    "allow": [set(), {"warn"}],
    "silent": [set()],
}


def parameters():
    """A case with `known_miss` is kept as a strict expected failure."""
    for file in sorted(FOLDER.rglob("*.toml")):
        pins = pins_of(file)
        for case in cases_in(file):
            marks = [pytest.mark.xfail(reason=case["known_miss"])] if "known_miss" in case else []
            yield pytest.param(case, pins.get(case["id"]), id=case["id"], marks=marks)


@pytest.mark.parametrize(("case", "pin"), list(parameters()))
def test_case(case, pin):
    verdict = verdict_of(case)
    findings = findings_of(verdict, case.get("rule", "tests"))
    assert {finding.level for finding in findings} in ACCEPTED[case["expect"]], (case["why"], findings)
    assert set(case.get("at", [])) <= {f"{finding.path}:{finding.line}" for finding in findings}
    assert as_pin(verdict) == pin, "If the change is meant, record it with `make pins`."
