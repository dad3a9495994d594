"""A call that no longer fits what it calls."""

from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.model.verdict import Failure, Skipped
from interlock.policy.settings import Policy
from interlock.rules.api.common import (
    ArgumentMismatch,
    argument_mismatch,
    drift_of,
    format_signature,
    removed_member_message,
    shifted_argument,
    uses_of_removed,
    violation_at,
)
from interlock.rules.rule import Example, Rule, Violation
from interlock.symbols.drift import AffectedUse, Drift
from interlock.symbols.names import CallSite, resolver_of
from interlock.symbols.prefilter import DRIFT_LANGUAGES
from interlock.symbols.program import Callee, ClassValue, FunctionValue, callee_of

_UNAWAITED = {
    "consumed": "uses its result without `await`",
    "dropped": "never awaits it, so it does not run",
    "forgotten": "no longer waits for it to finish",
    "returned": "hands on its result without `await`",
}


def compare(change: Change, policy: Policy) -> Iterator[Violation | Skipped | Failure]:
    drift = drift_of(change, policy)
    yield from drift.notes
    for affected, (name, owner) in uses_of_removed(drift):
        if isinstance(owner, ClassValue) and affected.use.call:
            message = removed_member_message(drift, owner, name)
            yield violation_at(affected, message, name, "Call what replaced it, or keep the old name as an alias.")
    for affected in drift.affected_uses:
        if (
            affected.use.call
            and (violation := _check_call(drift, affected, affected.use.call))
            and not affected.is_guarded
        ):
            yield violation


def _check_call(drift: Drift, affected: AffectedUse, call: CallSite) -> Violation | None:
    now = callee_of(drift.new, affected.now)
    if now is None:
        return None
    if now.info.is_property:
        return _now_a_property(affected, now)
    before = callee_of(drift.old, affected.before)
    if before and before.signatures == now.signatures:
        return None
    if before is None and not drift.touches(now.site):
        return None
    return _arguments(affected, call, now, before) or (before and _awaiting(affected, call, now, before))


def _now_a_property(affected: AffectedUse, now: Callee) -> Violation | None:
    name = affected.use.name
    if not (
        isinstance(affected.before, FunctionValue) and not affected.before.info.is_property and affected.is_untouched
    ):
        return None
    message = f"`{name}` ({now.site.place}) is a property now, but this calls it."
    return violation_at(affected, message, name, "Drop the `()`.")


def _arguments(affected: AffectedUse, call: CallSite, now: Callee, before: Callee | None) -> Violation | None:
    found = argument_mismatch(now.signatures, call.arguments)
    if before and _was_broken(affected, before, found):
        return None
    resolver = resolver_of(affected.file)
    is_checked = resolver.is_compiled(affected.file.path) and resolver.is_compiled(now.site.file.path)
    is_harmless = found is not None and found.is_surplus and resolver.ignores_extra_arguments and not is_checked
    if (found is None or is_harmless) and before and (shifted := _shifted(affected, call, now, before)):
        found, is_harmless = shifted, False
    if found is None:
        return None
    name = _name(affected, now)
    message = f"{format_signature(name, now.signatures[-1])} ({now.site.place}) changed, and this call {found.reason}."
    return violation_at(affected, message, name, only_warns=is_harmless)


def _was_broken(affected: AffectedUse, before: Callee, found: ArgumentMismatch | None) -> bool:
    old_call = affected.old_use[1].call if affected.old_use else None
    old_mismatch = argument_mismatch(before.signatures, old_call.arguments) if old_call else None
    return old_mismatch is not None and (affected.is_untouched or old_mismatch == found)


def _shifted(affected: AffectedUse, call: CallSite, now: Callee, before: Callee) -> ArgumentMismatch | None:
    is_plain = affected.is_untouched and len(now.signatures) == len(before.signatures) == 1
    return shifted_argument(before.signatures[0], now.signatures[0], call.arguments) if is_plain else None


def _awaiting(affected: AffectedUse, call: CallSite, now: Callee, before: Callee) -> Violation | None:
    is_async, was_async = ({signature.is_async for signature in callee.signatures} for callee in (now, before))
    if len(is_async) > 1 or is_async == was_async:
        return None
    name, result_use = _name(affected, now), resolver_of(affected.file).result_use(call.node)
    if is_async == {True} and result_use in _UNAWAITED:
        is_evident = result_use in ("consumed", "dropped")
        gave_an_awaitable = before.info.may_return_awaitable and before.info.returns
        if not is_evident and (gave_an_awaitable or not affected.is_untouched):
            return None
        message = f"`{name}` ({now.site.place}) is async now, and this call {_UNAWAITED[result_use]}."
        return violation_at(affected, message, name, "Await the call.", only_warns=not is_evident)
    declares_awaitable = now.info.may_return_awaitable and now.signatures[0].returns
    if is_async == {False} and result_use == "awaited" and not declares_awaitable:
        message = f"`{name}` ({now.site.place}) is no longer async, and this call still waits on its result."
        return violation_at(
            affected, message, name, "Use the result as it is.", only_warns=now.info.may_return_awaitable
        )
    return None


def _name(affected: AffectedUse, callee: Callee) -> str:
    if isinstance(affected.now, ClassValue) and not affected.now.skips_own:
        return affected.now.site.name or affected.use.name
    return callee.site.name or affected.use.name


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
        "missing one counts only where the function works on it without testing for it. In TypeScript, a newly "
        "required option or prop that an object literal or an element lacks."
    ),
    cannot_see=(
        "A receiver whose class no constructor, annotation or return statement gives; a function under a decorator "
        "that is not the standard library's; what `*args` or a spread holds; the types of arguments; a type of options "
        "that is in another file, or that changes while its function does not. In Go, Rust and Java the compiler does "
        "this job inside one repository."
    ),
    example=Example(
        before={
            "cart.py": "def total(prices):\n    return sum(prices)\n",
            "checkout.py": "from cart import total\n\ndue = total([3, 4])\n",
        },
        after={"cart.py": "def total(prices, currency):\n    return sum(prices), currency\n"},
    ),
    languages=DRIFT_LANGUAGES,
    waits=True,
    compare=compare,
)
