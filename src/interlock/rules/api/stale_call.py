"""A call that no longer fits what it calls."""

from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.model.verdict import Failure, Skipped
from interlock.policy.settings import Policy
from interlock.rules.api.binding import Misfit, displaced, misfit, spell
from interlock.rules.api.evidence import lost_member, lost_things, survey_of, violation_at
from interlock.rules.rule import Example, Rule, Violation
from interlock.symbols.drift import LANGUAGES
from interlock.symbols.drift.sighting import Sighting
from interlock.symbols.drift.survey import Survey
from interlock.symbols.inheritance import Callee, callee_of
from interlock.symbols.names import Call, reader_of
from interlock.symbols.values import Routine, Type

_UNAWAITED = {
    "consumed": "uses its result without `await`",
    "dropped": "never awaits it, so it does not run",
    "forgotten": "no longer waits for it to finish",
    "returned": "hands on its result without `await`",
}


def compare(change: Change, policy: Policy) -> Iterator[Violation | Skipped | Failure]:
    survey = survey_of(change, policy)
    yield from survey.notes
    for sighting, (name, owner) in lost_things(survey):
        if isinstance(owner, Type) and sighting.use.call:
            message = lost_member(survey, owner, name)
            yield violation_at(sighting, message, name, "Call what replaced it, or keep the old name as an alias.")
    for sighting in survey.sightings:
        if sighting.use.call and (violation := _judge(survey, sighting, sighting.use.call)) and not sighting.is_guarded:
            yield violation


def _judge(survey: Survey, sighting: Sighting, call: Call) -> Violation | None:
    now = callee_of(survey.new, sighting.now)
    if now is None:
        return None
    if now.traits.is_property:
        return _now_a_property(sighting, now)
    before = callee_of(survey.old, sighting.before)
    if before and before.signatures == now.signatures:
        return None
    if before is None and not survey.touches(now.site):
        return None
    return _arguments(sighting, call, now, before) or (before and _awaiting(sighting, call, now, before))


def _now_a_property(sighting: Sighting, now: Callee) -> Violation | None:
    name = sighting.use.name
    if not (isinstance(sighting.before, Routine) and not sighting.before.traits.is_property and sighting.is_untouched):
        return None
    message = f"`{name}` ({now.site.place}) is a property now, but this calls it."
    return violation_at(sighting, message, name, "Drop the `()`.")


def _arguments(sighting: Sighting, call: Call, now: Callee, before: Callee | None) -> Violation | None:
    found = misfit(now.signatures, call.arguments)
    if before and _was_broken(sighting, before, found):
        return None
    reader = reader_of(sighting.file)
    is_checked = reader.is_compiled(sighting.file.path) and reader.is_compiled(now.site.file.path)
    is_harmless = found is not None and found.is_surplus and reader.drops_surplus and not is_checked
    if (found is None or is_harmless) and before and (shifted := _shifted(sighting, call, now, before)):
        found, is_harmless = shifted, False
    if found is None:
        return None
    name = _name(sighting, now)
    message = f"{spell(name, now.signatures[-1])} ({now.site.place}) changed, and this call {found.reason}."
    return violation_at(sighting, message, name, only_warns=is_harmless)


def _was_broken(sighting: Sighting, before: Callee, found: Misfit | None) -> bool:
    old_call = sighting.twin[1].call if sighting.twin else None
    old_misfit = misfit(before.signatures, old_call.arguments) if old_call else None
    return old_misfit is not None and (sighting.is_untouched or old_misfit == found)


def _shifted(sighting: Sighting, call: Call, now: Callee, before: Callee) -> Misfit | None:
    is_plain = sighting.is_untouched and len(now.signatures) == len(before.signatures) == 1
    return displaced(before.signatures[0], now.signatures[0], call.arguments) if is_plain else None


def _awaiting(sighting: Sighting, call: Call, now: Callee, before: Callee) -> Violation | None:
    is_async, was_async = ({signature.is_async for signature in callee.signatures} for callee in (now, before))
    if len(is_async) > 1 or is_async == was_async:
        return None
    name, fate = _name(sighting, now), reader_of(sighting.file).fate(call.node)
    if is_async == {True} and fate in _UNAWAITED:
        is_evident = fate in ("consumed", "dropped")
        gave_an_awaitable = before.traits.may_return_awaitable and before.traits.returns
        if not is_evident and (gave_an_awaitable or not sighting.is_untouched):
            return None
        message = f"`{name}` ({now.site.place}) is async now, and this call {_UNAWAITED[fate]}."
        return violation_at(sighting, message, name, "Await the call.", only_warns=not is_evident)
    declares_awaitable = now.traits.may_return_awaitable and now.signatures[0].returns
    if is_async == {False} and fate == "awaited" and not declares_awaitable:
        message = f"`{name}` ({now.site.place}) is no longer async, and this call still waits on its result."
        return violation_at(
            sighting, message, name, "Use the result as it is.", only_warns=now.traits.may_return_awaitable
        )
    return None


def _name(sighting: Sighting, callee: Callee) -> str:
    if isinstance(sighting.now, Type) and not sighting.now.skips_own:
        return sighting.now.site.name or sighting.use.name
    return callee.site.name or sighting.use.name


RULE = Rule(
    id="api/stale-call",
    summary="A call no longer fits the function, method or constructor that the change altered.",
    why="The call fails, or passes the wrong value, the first time that it runs.",
    fix="Update the call, or keep the old form working, as with a default for a new parameter.",
    demand="Update every caller of a signature that you change.",
    finds=(
        "Parameters added, removed, renamed, reordered or made keyword-only; a function turned async whose result is "
        "used as before, and the reverse; constructors, with the fields of dataclasses, named tuples and models; "
        "methods that are gone or became properties. In plain JavaScript a surplus argument only warns, and a "
        "missing one counts only where the function works on it without testing for it."
    ),
    cannot_see=(
        "A receiver whose class no constructor, annotation or return statement gives; a function under a decorator "
        "that is not the standard library's; what `*args` or a spread holds; the types of arguments. In Go, Rust and "
        "Java the compiler does this job inside one repository."
    ),
    example=Example(
        before={
            "cart.py": "def total(prices):\n    return sum(prices)\n",
            "checkout.py": "from cart import total\n\ndue = total([3, 4])\n",
        },
        after={"cart.py": "def total(prices, currency):\n    return sum(prices), currency\n"},
    ),
    languages=LANGUAGES,
    waits=True,
    compare=compare,
)
