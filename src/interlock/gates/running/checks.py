"""`[[check]]`: a command of the project's that has to succeed."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from interlock.codebase.change import Change
from interlock.gates.occasion import Occasion
from interlock.gates.running.output import FailedTest
from interlock.gates.running.places import Place, place_of
from interlock.gates.running.results import PASSED, Result, result_of
from interlock.model.errors import InterlockError
from interlock.model.text import plural
from interlock.model.verdict import Skipped
from interlock.policy.settings import CHECK_SECONDS, POLICY_FILE, Policy, Table
from interlock.repo.status import ignored
from interlock.rules.rule import Fault, Rule

_MAX_NAMED = 30
_MAX_QUOTED = 6


def as_rule(check: Table, occasion: Occasion) -> Rule:
    return Rule(
        id=f"check/{check['name']}",
        summary=f"`{check['run']}` fails",
        why="The project requires this check to pass.",
        fix=f"Run `{check['run']}` and mend the cause, without weakening what it checks.",
        compare=partial(_compare, check, occasion),
    )


def _compare(check: Table, occasion: Occasion, change: Change, policy: Policy) -> Iterator[Fault | Skipped]:
    if not occasion.run:
        yield Skipped(POLICY_FILE, f"check/{check['name']} is a command, which runs only with --run")
        return
    run = partial(result_of, check["run"], seconds=check.get("timeout", CHECK_SECONDS), occasion=occasion)
    now, before = run(change.new.snapshot), PASSED
    yield from now.left_out
    if now.status == 0:
        return
    # An agent answers for what its turn broke. A commit has to be green whoever broke it.
    is_turn = occasion.gate == "stop"
    if is_turn:
        with suppress(InterlockError):  # then no failure is known from before, and this one stands
            if not ignored(occasion.repository.git, change.touched):  # an ignored file's old content is not kept
                before = run(change.old.snapshot)
    if now.tests:
        yield from _failing_tests(now, before, change, is_turn=is_turn)
    else:
        yield _failing_command(check["run"], now, before)


def _failing_command(command: str, now: Result, before: Result) -> Fault:
    old, fresh = Counter(map(_shape, before.complaints)), []
    for line in now.complaints:
        old[_shape(line)] -= 1
        if old[_shape(line)] < 0:
            fresh.append(line)
    is_known = before.status != 0 and not fresh
    headline = f"`{command}` exited with {now.status}{', as it did before this turn' if is_known else ''}"
    quoted = "".join(f"\n{line}" for line in (fresh or now.complaints)[:_MAX_QUOTED])
    message, said = f"{headline}:{quoted}".removesuffix(":"), _steady(f"exit {now.status}", *sorted(now.complaints))
    return Fault(POLICY_FILE, 1, message, "fails", excerpt="", only_warns=is_known, new_text=said)


def _steady(*lines: str) -> str:
    """Return what an approval covers: these lines, less their times, addresses, line numbers and temporary paths."""
    times = r"\d{4}-\d\d-\d\d|\d\d:\d\d:[\d.,]+|[\d.]+ ?(?:[mµn]?s|seconds?)\b"
    return re.sub(rf"{times}|0x[0-9a-fA-F]{{6,}}|(?<=\w):\d+|\S*/(?:tmp|var/folders)/\S+", "…", "\n".join(lines))


def _shape(line: str) -> str:
    """Less the line numbers and times that differ from run to run."""
    return re.sub(r"\d+", "0", line)


def _failing_tests(now: Result, before: Result, change: Change, *, is_turn: bool) -> Iterator[Fault]:
    tests = sorted(now.tests, key=before.had_failed)
    for test in tests[:_MAX_NAMED]:
        place = place_of(test, change.new, change.judged)
        excuse = _excuse(test, place, before, change) if is_turn else ""
        message = f"{test.label} {'fails' if test.name else 'does not load'}{excuse}: {test.detail}".rstrip(": ")
        path, line, text = place or Place(POLICY_FILE)
        excerpt, said = None if text else "", _steady(test.label, test.detail)
        yield Fault(path, line, message, test.label, only_warns=bool(excuse), excerpt=excerpt, new_text=said)
    if rest := tests[_MAX_NAMED:]:
        places = ((test, place_of(test, change.new, change.judged)) for test in rest if not before.had_failed(test))
        is_excused = is_turn and all(_excuse(test, place, before, change) for test, place in places)
        message = f"… and {plural(len(rest), 'more failing test')}"
        said = _steady(*sorted(f"{test.label} {test.detail}" for test in rest))
        yield Fault(POLICY_FILE, 1, message, "more", only_warns=is_excused, excerpt="", new_text=said)


def _excuse(test: FailedTest, place: Place | None, before: Result, change: Change) -> str:
    if before.had_failed(test):
        return ", as it did before this turn"
    if place is None or place.path not in change.touched:
        return ""
    old = place_of(test._replace(path=""), change.old, change.judged)  # in any file, for it may have been moved
    was_there = (old and old.path in change.touched) or (not place.text and change.old.exists(place.path))
    return "" if was_there else ", and is new in this turn"
