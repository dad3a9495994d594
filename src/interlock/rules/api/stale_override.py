"""A subclass that no longer matches its base."""

from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.model.code import Signature
from interlock.model.verdict import Failure, Skipped
from interlock.policy.settings import Policy
from interlock.rules.api.common import (
    argument_mismatch,
    by_position,
    drift_of,
    format_signature,
    shifted_argument,
    title_of,
    violation_at,
)
from interlock.rules.rule import Example, Rule, Violation
from interlock.symbols.drift import AffectedUse, Drift
from interlock.symbols.names import CallArguments, resolver_of
from interlock.symbols.prefilter import DRIFT_LANGUAGES
from interlock.symbols.program import (
    ClassValue,
    CodeSite,
    FunctionValue,
    Missing,
    Program,
    Value,
    inherits_from,
    interface_member,
    missing_required_members,
)


def compare(change: Change, policy: Policy) -> Iterator[Violation | Skipped | Failure]:
    drift = drift_of(change, policy)
    yield from drift.notes
    checked: set[CodeSite] = set()
    for affected in drift.affected_uses:
        holder = affected.holder
        if holder and affected.use.role == "member":
            yield from filter(None, [_check_member(drift, affected, holder)])
        elif holder and holder not in checked:
            checked.add(holder)
            yield from _newly_required(drift, affected, holder)


def _check_member(drift: Drift, affected: AffectedUse, holder: CodeSite) -> Violation | None:
    name, old_holder = affected.use.name, affected.old_holder
    own, base = _pair(drift.new, holder, name)
    old_own, old_base = _pair(drift.old, old_holder, name) if old_holder else (None, None)
    if not isinstance(own, FunctionValue):
        return None
    if isinstance(base, Missing) and isinstance(old_base, FunctionValue):
        return _orphaned(drift, affected, holder, own, old_base)
    if not isinstance(base, FunctionValue) or not _are_comparable(own, base):
        return None
    if (
        isinstance(old_own, FunctionValue)
        and isinstance(old_base, FunctionValue)
        and _are_comparable(old_own, old_base)
    ):
        return _mismatched(drift, affected, (own, base), (old_own, old_base))
    return None


def _pair(program: Program, holder: CodeSite, name: str) -> tuple[Value, Value]:
    """Return a member, and what it overrides or implements."""
    inherited = program.step(ClassValue(holder, is_instance=True, skips_own=True), name)
    base = inherited if isinstance(inherited, FunctionValue) else interface_member(program, holder, name) or inherited
    return program.step(ClassValue(holder, is_instance=True), name), base


def _are_comparable(own: FunctionValue, base: FunctionValue) -> bool:
    is_plain = not own.info.is_property and not base.info.is_property
    return is_plain and len(own.signatures) == len(base.signatures) == 1


def _orphaned(
    drift: Drift, affected: AffectedUse, holder: CodeSite, own: FunctionValue, old_base: FunctionValue
) -> Violation | None:
    name = affected.use.name
    new_name = drift.new_name(name)
    renamed = drift.new.step(ClassValue(holder, is_instance=True), new_name) if new_name else None
    if isinstance(renamed, FunctionValue) and new_name not in holder.as_class.members:
        message = f"`{name}` overrides nothing now: the base calls it `{new_name}` ({renamed.sites[0].place})."
        return violation_at(affected, message, name, f"Rename it to `{new_name}`.")
    if own.info.claims_override:
        message = f"`{name}` is marked as an override, but it is gone from {old_base.sites[0].file.path}."
        return violation_at(affected, message, name, "Override what replaced it, or remove the method.")
    return None


def _mismatched(
    drift: Drift,
    affected: AffectedUse,
    now: tuple[FunctionValue, FunctionValue],
    before: tuple[FunctionValue, FunctionValue],
) -> Violation | None:
    (own, base), (old_own, old_base) = ([function.signatures[0] for function in pair] for pair in (now, before))
    if base.is_async != own.is_async and old_base.is_async == old_own.is_async:
        return _async_mismatch(affected, now, has_base_changed=base.is_async != old_base.is_async)
    name = affected.use.name
    overridden = f"{format_signature(name, base)} ({now[1].sites[0].place})"
    message = f"{format_signature(name, own)} no longer matches what it overrides: {overridden}."
    if own == old_own and shifted_argument(old_base, base, _largest_call(own)):
        return violation_at(affected, message, name)

    def refuses(signature: Signature, arguments: CallArguments) -> bool:
        found = argument_mismatch([signature], arguments)
        return found is not None and not (found.is_surplus and resolver_of(affected.file).ignores_extra_arguments)

    refuses_all = refuses(own, _smallest_call(base)) and not refuses(old_own, _smallest_call(old_base))
    if not refuses_all and refuses(old_own, _largest_call(old_base)):
        return None  # the two were at odds before
    calls = (call for call in _calls_of(drift, now[1], name) if not argument_mismatch([base], call))
    is_reached = any(refuses(own, call) and (base != old_base or not refuses(old_own, call)) for call in calls)
    if is_reached or (refuses_all and base != old_base):
        return violation_at(affected, message, name)
    return (
        violation_at(affected, message, name, only_warns=True)
        if refuses_all or refuses(own, _largest_call(base))
        else None
    )


def _async_mismatch(
    affected: AffectedUse, now: tuple[FunctionValue, FunctionValue], *, has_base_changed: bool
) -> Violation | None:
    own, base = now
    name, is_async = affected.use.name, base.signatures[0].is_async
    plain = own if is_async else base
    if plain.info.may_return_awaitable and plain.signatures[0].returns:
        return None
    is_evident = has_base_changed and (
        not resolver_of(affected.file).ignores_extra_arguments or bool(own.signatures[0].returns)
    )
    own_is, base_is = ("not async", "is") if is_async else ("async", "is not")
    message = f"`{name}` is {own_is}, but the method that it overrides ({base.sites[0].place}) {base_is}."
    return violation_at(affected, message, name, "Make both async, or neither.", only_warns=not is_evident)


def _smallest_call(signature: Signature) -> CallArguments:
    """Return the smallest call that a signature allows."""
    keywords = (one.name for one in signature.parameters if one.kind == "keyword" and not one.optional)
    kinds = {parameter.kind for parameter in signature.parameters}
    positional = (one.name for one in by_position(signature) if not one.optional)
    return CallArguments(tuple(positional), tuple(keywords), "rest" in kinds, "keyword-rest" in kinds)


def _largest_call(signature: Signature) -> CallArguments:
    keywords = (one.name for one in signature.parameters if one.kind == "keyword")
    positional = (one.name for one in by_position(signature))
    return _smallest_call(signature)._replace(positional=tuple(positional), keywords=tuple(keywords))


def _calls_of(drift: Drift, base: FunctionValue, name: str) -> Iterator[CallArguments]:
    """Yield the calls through the base, any of which may reach the override."""
    for affected in drift.named(name, "read"):
        reference, call = affected.use.reference, affected.use.call
        if call and isinstance(affected.now, FunctionValue) and affected.now.sites == base.sites:
            receiver = drift.new.value(affected.file, reference.receiver)
            if isinstance(receiver, ClassValue) and not receiver.is_exact:
                yield call.arguments


def _newly_required(drift: Drift, affected: AffectedUse, holder: CodeSite) -> Iterator[Violation]:
    if holder.as_class.is_abstract or not (unmet := missing_required_members(drift.new, holder)):
        return
    old_holder = affected.old_holder
    if old_holder is None or missing_required_members(drift.old, old_holder):
        return  # it was a base for others all along
    others = (other.holder for other in drift.named(holder.name, "base") if other.holder)
    is_extended = any(inherits_from(drift.new, other, holder) for other in others)
    if is_extended and not resolver_of(holder.file).is_compiled(holder.file.path):
        return  # with no compiler to object, only a class that is built needs them all
    for name, declarer in unmet.items():
        message = f"`{holder.name}` does not define `{name}`, which {title_of(ClassValue(declarer))} now requires."
        yield violation_at(
            affected, message, f"{holder.name}.{name}", f"Define `{name}` here, or give the base a default."
        )


RULE = Rule(
    id="api/stale-override",
    summary="A subclass no longer matches the base class or interface that the change altered.",
    why="Code that is written for the base fails on this subclass, or silently stops calling its method.",
    fix="Give the override the same parameters as the method that it overrides.",
    demand="Change overrides along with their base method.",
    finds=(
        "An override that cannot take its base's arguments, or is no longer async as the base is; one left under the "
        "old name of a renamed method; a concrete class that lacks a newly required member. Where the base only "
        "gained an optional parameter, it warns until a call through the base passes it."
    ),
    cannot_see=(
        "Classes that match a protocol without naming it; bases from another project; the types of parameters. In "
        "Go, Rust and Java the compiler does this job inside one repository."
    ),
    example=Example(
        before={
            "notifier.py": "class Notifier:\n    def send(self, text): ...\n",
            "sms.py": "from notifier import Notifier\n\n\nclass Sms(Notifier):\n    def send(self, text): ...\n",
        },
        after={"notifier.py": "class Notifier:\n    def send(self, text, urgent): ...\n"},
    ),
    languages=DRIFT_LANGUAGES,
    waits=True,
    compare=compare,
)
