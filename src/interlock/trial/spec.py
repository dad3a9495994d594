"""Parses and validates a trial file and its cases."""

import json
import math
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import tomli

from interlock.model.errors import InterlockError
from interlock.model.text import decode, did_you_mean
from interlock.trial.fingerprint import command_sources
from interlock.trial.result import is_number

LONGEST_VARIABLE = 120_000  # Linux refuses one of over 128 KB
AGENTS = ("claude", "codex", "interlock")
GRADING_SECONDS = 3600  # beyond the agent's own time, for setting up and for the tests
_ID_KEYS = ("id", "instance_id", "task_name")  # the others are SWE-bench's and Harbor's
_SHOWN = (*_ID_KEYS, "repo", "task", "problem_statement", "instruction", "prompt")
_HINT = 'Each line is one case, like {"id": "cart-1", "repo": "shop", "task": "…"}.'

DEFAULT_TIMEOUT = 1800
_SEE_HELP = "`interlock trial --help` shows a trial file."


@dataclass(frozen=True)
class TrialCase:
    id: str
    repo: str | None
    json: str


def read_cases(path: Path) -> list[TrialCase]:
    if not path.is_file():
        raise InterlockError(f"the case file {path} does not exist", "`cases` is relative to the trial file.")
    cases = []
    first_lines: dict[str, int] = {}
    for number, line in enumerate(_rows(path), 1):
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


def _rows(path: Path) -> list[str]:
    """Return the text of each case: a line, or an item of the list that a `.json` file holds."""
    text = decode(path.read_bytes())
    with suppress(ValueError):
        if path.suffix == ".json" and isinstance(rows := json.loads(text), list):
            return [json.dumps(row) for row in rows]
    return text.split("\n")


def _read_case(line: str, place: str) -> TrialCase:
    try:
        fields = json.loads(line)
    except json.JSONDecodeError as error:
        raise InterlockError(f"{place}: not valid JSON at column {error.colno}: {error.msg}", _HINT) from None
    if not isinstance(fields, dict):
        raise InterlockError(f"{place}: a case must be a JSON object", _HINT)
    name, repo = next((fields[key] for key in _ID_KEYS if key in fields), None), fields.get("repo")
    if type(name) not in (str, int) or name == "":
        raise InterlockError(f"{place}: the case has no `id` that is text or a whole number", _HINT)
    if not isinstance(repo, str | None):
        raise InterlockError(f"{place}: `repo` must be text", _HINT)
    return TrialCase(str(name), repo, line.strip())


@dataclass(frozen=True)
class Guard:
    """A limit on the mean of a metric: the candidate's own (`min`, `max`), or its change from the baseline's."""

    metric: str
    bound: str
    limit: float

    @property
    def relative(self) -> bool:
        return self.bound in ("max_rise", "max_drop")

    @property
    def allowed(self) -> tuple[float, float]:
        ranges = {"min": (self.limit, math.inf), "max_drop": (-self.limit, math.inf)}
        return ranges.get(self.bound, (-math.inf, self.limit))


@dataclass(frozen=True)
class Probe:
    """A command that puts to a tool a question whose answer is known."""

    run: str
    expect: str = ""


@dataclass(frozen=True)
class AcceptanceRule:
    """All that a verdict depends on besides the runs. It is fixed before the first of them."""

    trials: int = 3
    margin: float = 0.05
    guards: tuple[Guard, ...] = ()
    confirmations: int = 1


@dataclass(frozen=True)
class BuiltInAgent:
    """The agent that a trial file names in place of a command."""

    name: str
    model: str
    arguments: list[str]
    prices: list[str]
    seconds: float

    @property
    def command(self) -> str:
        """Each worker gives the path of its own Python."""
        return f'"$INTERLOCK_PYTHON" -P -m interlock.cli.run_case {shlex.quote(json.dumps(asdict(self)))}'


@dataclass(frozen=True)
class Spec:
    path: Path
    case_file: Path
    tuning: list[TrialCase]
    held_out: list[TrialCase]
    run: str
    baseline: Path
    budget: float
    cap: float | None
    timeout: float
    files: list[str]
    probes: list[Probe]
    unit: str
    rule: AcceptanceRule
    shown: tuple[str, ...]
    """The keys of a case that a proposer may read. Any other may hold the answer."""
    agent: BuiltInAgent | None

    @property
    def is_cap_hard(self) -> bool:
        """Claude Code stops only once it is past its budget, and Codex has none."""
        return self.agent is None or self.agent.name == "interlock"

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def commands(self) -> list[str]:
        return [self.run, *(probe.run for probe in self.probes)]

    def unit_of(self, case: TrialCase) -> str:
        return str(case.repo) if self.unit == "repo" else case.id


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip()) and "\0" not in value


Kind = tuple[str, Callable[[Any], bool]]
_TEXT: Kind = ("text that is not empty", _is_text)
_TEXTS: Kind = ("a list of strings", lambda value: isinstance(value, list) and all(map(_is_text, value)))
_TABLES: Kind = ("a list of tables, [[like_this]]", lambda v: type(v) is list and all(type(t) is dict for t in v))
_NUMBER: Kind = ("a number", is_number)
_POSITIVE: Kind = ("a number above 0", lambda value: is_number(value) and value > 0)
_NOT_NEGATIVE: Kind = ("a number that is 0 or more", lambda value: is_number(value) and value >= 0)
_KEYS: dict[str, Kind] = {
    "cases": _TEXT,
    "run": _TEXT,
    "agent": (" or ".join(map(json.dumps, AGENTS)), lambda value: value in AGENTS),
    "model": _TEXT,
    "arguments": _TEXTS,
    "prices": _TEXTS,
    "show": _TEXTS,
    "baseline": _TEXT,
    "trials": ("a whole number from 1 to 1000", lambda value: type(value) is int and 1 <= value <= 1000),
    "budget": _POSITIVE,
    "cap": _POSITIVE,
    "timeout": _POSITIVE,
    "files": _TEXTS,
    "holdout": _TEXTS,
    "margin": ("a share from 0 to 0.5, such as 0.05", lambda value: is_number(value) and 0 <= value <= 0.5),
    "unit": ('"case" or "repo"', lambda value: value in ("case", "repo")),
    "guard": _TABLES,
    "probe": _TABLES,
}
_BOUNDS = {"min": _NUMBER, "max": _NUMBER, "max_rise": _NOT_NEGATIVE, "max_drop": _NOT_NEGATIVE}


def load_spec(path: Path) -> Spec:
    table = _read_table(path)
    _check(table, _KEYS, ("cases", "agent" if "agent" in table else "run", "baseline", "budget"), str(path))
    agent = _agent(table, path)
    if table.get("cap", 0) > table["budget"]:
        raise InterlockError(f"{path}: `cap` is above `budget`, so no run could start", "`cap` is for one run.")
    tuning, held_out = _split(read_cases(path.parent / table["cases"]), table, path)
    if not agent:
        _check_lengths([*tuning, *held_out], table["run"], path)
    guards = tuple(guard for entry in table.get("guard", []) for guard in _guards(entry, f"{path}, [[guard]]"))
    path = path.parent.resolve() / path.name
    return Spec(
        path=path,
        case_file=path.parent / table["cases"],
        tuning=tuning,
        held_out=held_out,
        run=agent.command if agent else table["run"],
        baseline=path.parent / table["baseline"],
        budget=table["budget"],
        cap=table.get("cap"),
        timeout=table.get("timeout", DEFAULT_TIMEOUT) + (GRADING_SECONDS if agent else 0),
        files=table.get("files", []),
        probes=[_probe(entry, f"{path.name}, [[probe]]") for entry in table.get("probe", [])],
        unit=table.get("unit", "case"),
        rule=AcceptanceRule(
            table.get("trials", AcceptanceRule.trials), table.get("margin", AcceptanceRule.margin), guards
        ),
        shown=(*_SHOWN, *table.get("show", [])),
        agent=agent,
    )


def _agent(table: dict[str, Any], path: Path) -> BuiltInAgent | None:
    if "agent" not in table:
        if stray := sorted(table.keys() & {"model", "arguments", "prices"}):
            raise InterlockError(f"{path}: `{stray[0]}` is for an `agent`", "Put it in the `run` command.")
        return None
    if "run" in table:
        raise InterlockError(f"{path}: it has both `agent` and `run`", "Give one of them.")
    for key in ("model", "cap") if table["agent"] == "interlock" else ():
        if key not in table:
            raise InterlockError(f"{path}: `{key}` is missing", "`interlock run` needs a model, and dollars for a run.")
    lists = table.get("arguments", []), table.get("prices", [])
    return BuiltInAgent(table["agent"], table.get("model", ""), *lists, table.get("timeout", DEFAULT_TIMEOUT))


def _check_lengths(cases: list[TrialCase], command: str, path: Path) -> None:
    """Refuse a case that no variable can hold, unless the command reads its case from the file."""
    if long := next((case for case in cases if len(case.json.encode()) > LONGEST_VARIABLE), None):
        texts = [command.encode(), *(file.read_bytes() for file in command_sources(path.parent, command))]
        if not any(b"INTERLOCK_CASE_FILE" in text for text in texts):
            message = f"the case `{long.id}` is over {LONGEST_VARIABLE:,} bytes, too long for $INTERLOCK_CASE"
            raise InterlockError(message, "Have the command read the file that $INTERLOCK_CASE_FILE names.")


def _read_table(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InterlockError(f"there is no trial file at {path}", _SEE_HELP)
    try:
        return tomli.loads(decode(path.read_bytes()))
    except tomli.TOMLDecodeError as error:
        raise InterlockError(f"{path} is not valid TOML: {error}", _SEE_HELP) from None


def _check(table: dict[str, Any], kinds: dict[str, Kind], required: tuple[str, ...], place: str) -> None:
    for key, value in table.items():
        if key not in kinds:
            hint = f"Move `{key}` above the first table." if key in _KEYS else did_you_mean(key, list(kinds))
            raise InterlockError(f"{place}: unknown key `{key}`", hint)
        wanted, fits = kinds[key]
        if not fits(value):
            raise InterlockError(f"{place}: `{key}` must be {wanted}, not {value!r}")
    for key in required:
        if key not in table:
            raise InterlockError(f"{place}: `{key}` is missing", f"It must be {kinds[key][0]}.")


def _guards(entry: dict[str, Any], place: str) -> list[Guard]:
    _check(entry, {"metric": _TEXT, **_BOUNDS}, ("metric",), place)
    guards = [Guard(entry["metric"], bound, entry[bound]) for bound in _BOUNDS if bound in entry]
    if not guards:
        raise InterlockError(f"{place}: `{entry['metric']}` has no limit", f"Give one of {', '.join(_BOUNDS)}.")
    return guards


def _probe(entry: dict[str, Any], place: str) -> Probe:
    _check(entry, {"run": _TEXT, "expect": _TEXT}, ("run",), place)
    return Probe(**entry)


def _split(cases: list[TrialCase], table: dict[str, Any], path: Path) -> tuple[list[TrialCase], list[TrialCase]]:
    """Return the tuning cases and the held-out ones."""
    holdout = table.get("holdout", [])
    homeless = [case.id for case in cases if case.repo is None]
    if homeless and (holdout or table.get("unit") == "repo"):
        hint = '`holdout` and `unit = "repo"` need one for each.'
        raise InterlockError(f"the case `{homeless[0]}` has no `repo`", hint)
    repos = sorted({str(case.repo) for case in cases})
    for repo in holdout:
        if repo not in repos:
            raise InterlockError(f"{path}: no case has the held-out repo `{repo}`", did_you_mean(repo, repos))
    for repo in set(repos) - set(holdout):
        if repo.strip().casefold() in map(str.casefold, holdout):
            raise InterlockError(f"{path}: `{repo}` is a held-out repo spelled another way", "Spell it one way.")
    tuning = [case for case in cases if case.repo not in holdout]
    if not tuning:
        raise InterlockError(f"{path}: every case is held out", "Leave most repositories out of `holdout`.")
    return tuning, [case for case in cases if case.repo in holdout]
