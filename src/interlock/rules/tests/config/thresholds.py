"""Bars that were lowered: the least coverage, what is forgiven, and the platforms that CI tries."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from interlock.codebase.change import Change
from interlock.languages.test_config.model import Limit
from interlock.rules.tests.config.reach import matches, source_files
from interlock.rules.tests.config.runs import Run, runs_of, tasks_in

_NAMES_NO_MEASURE = r"(?i)^-+|test.coverage.|coverage\.?|thresholds?\.|global\.|.*fail.under.*"
_HAS_NO_LOGIC = r"/?(?:migrations|generated|types?|index|__init__|__main__|main|_?version)[/.]|\.stories\.|_pb2"

Floors = dict[tuple[str, str, str], tuple[float, Run, Limit]]


def lowered_floors(before: Sequence[Run], now: Sequence[Run]) -> Iterator[tuple[Run, Limit, Limit | None]]:
    """Each coverage floor that fell or went, with the run that has or had it, and what it is now."""
    floors = _floors(now)
    for key, (height, run, limit) in _floors(before).items():
        heirs = (each for other, each in floors.items() if _is_heir(key, other))
        successors = [floors[key]] if key in floors else list(heirs)
        if not successors:
            yield run, limit, None
        elif (highest := max(successors))[0] < height:
            yield highest[1], limit, highest[2]


def _floors(runs: Sequence[Run]) -> Floors:
    """The highest floor for each language, folder and measure."""
    floors: Floors = {}
    for run in runs:
        for limit in run.of_kind("floor") if run.counts else ():
            measure = re.sub(_NAMES_NO_MEASURE, "", limit.setting)
            height = float(limit.value) * (100 if run.language == "java" and float(limit.value) <= 1 else 1)
            key = (run.language, run.folder, measure)
            if height > floors.get(key, (-1,))[0]:
                floors[key] = (height, run, limit)
    return floors


def _is_heir(gone: tuple[str, str, str], other: tuple[str, str, str]) -> bool:
    """A floor that moved to another folder or another glob is still about the same thing."""
    return gone[0] == other[0] and gone[2].rpartition(".")[2] == other[2].rpartition(".")[2]


def new_leniencies(before: Sequence[Run], now: Sequence[Run]) -> Iterator[tuple[Run, Limit]]:
    had = {limit.setting for run in before for limit in run.of_kind("lenient")}
    for run in now if before else ():
        yield from ((run, limit) for limit in run.of_kind("lenient") if limit.setting not in had)


def dropped_demands(before: Sequence[Run], now: Sequence[Run]) -> Iterator[tuple[Run, Limit]]:
    """Each setting that made a runner stricter and is now nowhere, though the runner is still there."""
    kept = {limit.pattern or limit.setting for run in now for limit in run.of_kind("strict")}
    runners = {run.runner for run in now}
    for run in (run for run in before if run.runner in runners):
        yield from ((run, limit) for limit in run.of_kind("strict") if (limit.pattern or limit.setting) not in kept)


def newly_unmeasured(change: Change, before: Sequence[Run], now: Sequence[Run]) -> Iterator[tuple[Run, Limit, str]]:
    """Each new exclusion from coverage, with a source file that it names and that was measured."""
    had = [limit for run in before for limit in run.of_kind("unmeasured")]
    for run in now if before else ():
        for limit in (limit for limit in run.of_kind("unmeasured") if limit not in had):
            for path in source_files(change, run.language, run.folder):
                inside = "/" + path.removeprefix(f"{run.folder}/")
                is_lost = matches(limit, inside) and not any(matches(each, inside) for each in had)
                if is_lost and not re.search(_HAS_NO_LOGIC, path):
                    yield run, limit, path
                    break


def dropped_from_matrix(change: Change, path: str) -> Iterator[tuple[str, str]]:
    """Each test job whose matrix shrank, with an entry that it lost. An entry that was replaced is an upgrade."""
    now = {task.name: task.matrix for task in tasks_in(change.new, path)}
    for task in tasks_in(change.old, path):
        kept = now.get(task.name, task.matrix)
        fewer = _dimensions(task.matrix) - _dimensions(kept)
        lost = [entry for entry in task.matrix if entry not in kept and entry.partition(":")[0] in fewer]
        if lost and any(run.language for run in runs_of(change.old, path, task)):
            yield task.name, lost[0]


def _dimensions(matrix: Sequence[str]) -> Counter[str]:
    return Counter(entry.partition(":")[0] for entry in matrix)
