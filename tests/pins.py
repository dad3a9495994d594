"""The findings of every case, recorded so that a change to a rule shows all that it gains and loses.

`make pins` records them again. Read the difference before you commit it: approvals are stored under a finding's id,
so a finding that is still made has to keep its id.
"""

import tomllib
from pathlib import Path

from tests.judging import verdict_on

FOLDER = Path(__file__).parent / "cases"


def cases_in(file):
    return [case for case in tomllib.loads(file.read_text("utf-8")).get("case", []) if "command" not in case]


def verdict_of(case):
    after = dict.fromkeys(case.get("deleted", [])) | case.get("after", {})
    return verdict_on(case.get("before", {}), after, case.get("policy"))


def as_pin(verdict):
    findings = [f"{each.level} {each.rule} {each.id}" for each in verdict.findings]
    return ", ".join(findings + ["could not check"] * len(verdict.errors)) or "none"


def pins_of(file):
    """Return the recorded findings of a file's cases, by the case's id."""
    record = file.with_suffix(".pins")
    lines = record.read_text("utf-8").splitlines() if record.exists() else []
    return dict(line.split("\t") for line in lines)


def record(file):
    if lines := [f"{case['id']}\t{as_pin(verdict_of(case))}\n" for case in cases_in(file)]:
        file.with_suffix(".pins").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    for each in sorted(FOLDER.rglob("*.toml")):
        record(each)
