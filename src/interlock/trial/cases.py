"""Reads the case file: a JSON object on each line."""

import json
from dataclasses import dataclass
from pathlib import Path

from interlock.model.errors import InterlockError
from interlock.model.text import decode

LONGEST_CASE = 120_000  # Linux refuses a variable of over 128 KB
_HINT = 'Each line is one case, like {"id": "cart-1", "repo": "shop", "task": "…"}.'


@dataclass(frozen=True)
class Case:
    id: str
    repo: str | None
    json: str


def read_cases(path: Path) -> list[Case]:
    if not path.is_file():
        raise InterlockError(f"the case file {path} does not exist", "`cases` is relative to the trial file.")
    cases = []
    first_lines: dict[str, int] = {}
    for number, line in enumerate(decode(path.read_bytes()).split("\n"), 1):
        if not line.strip():
            continue
        case = _read_case(line, f"{path}:{number}")
        if (first := first_lines.setdefault(case.id, number)) != number:
            message = f"{path}:{number}: duplicate case id `{case.id}`, first used on line {first}"
            raise InterlockError(message, "Give each case its own id. To repeat cases, raise `trials`.")
        cases.append(case)
    if not cases:
        raise InterlockError(f"{path} is empty: it has no cases", _HINT)
    return sorted(cases, key=lambda case: case.id)


def _read_case(line: str, place: str) -> Case:
    try:
        fields = json.loads(line)
    except json.JSONDecodeError as error:
        raise InterlockError(f"{place}: not valid JSON at column {error.colno}: {error.msg}", _HINT) from None
    if not isinstance(fields, dict):
        raise InterlockError(f"{place}: a case must be a JSON object", _HINT)
    name, repo = fields.get("id"), fields.get("repo")
    if type(name) not in (str, int) or name == "":
        raise InterlockError(f"{place}: the case has no `id` that is text or a whole number", _HINT)
    if not isinstance(repo, str | None):
        raise InterlockError(f"{place}: `repo` must be text", _HINT)
    if len(line.encode()) > LONGEST_CASE:
        message = f"{place}: the case is over {LONGEST_CASE:,} bytes, too long for an environment variable"
        raise InterlockError(message, "Move its long text to a file, and list that file under `files`.")
    return Case(str(name), repo, line.strip())
