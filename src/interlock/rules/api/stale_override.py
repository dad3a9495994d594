"""A subclass that no longer matches its base."""

from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.model.code import Signature
from interlock.model.verdict import Failure, Skipped
from interlock.policy.settings import Policy
from interlock.rules.api.binding import by_position, displaced, misfit, spell
from interlock.rules.api.evidence import survey_of, title_of, violation_at
from interlock.rules.rule import Example, Rule, Violation
from interlock.symbols.drift import LANGUAGES
from interlock.symbols.drift.sighting import Sighting
from interlock.symbols.drift.survey import Survey
from interlock.symbols.inheritance import inherits_from, promised, unmet_duties
from interlock.symbols.names import Arguments, reader_of
from interlock.symbols.program import Program
from interlock.symbols.values import Missing, Routine, Site, Type, Value


def compare(change: Change, policy: Policy) -> Iterator[Violation | Skipped | Failure]:
    survey = survey_of(change, policy)
    yield from survey.notes
    judged: set[Site] = set()
    for sighting in survey.sightings:
        holder = sighting.holder
        if holder and sighting.use.role == "member":
            yield from filter(None, [_judge_member(survey, sighting, holder)])
        elif holder and holder not in judged:
            judged.add(holder)
            yield from _new_duties(survey, sighting, holder)


def _judge_member(survey: Survey, sighting: Sighting, holder: Site) -> Violation | None:
    name, old_holder = sighting.use.name, sighting.old_holder
    own, base = _pair(survey.new, holder, name)
    old_own, old_base = _pair(survey.old, old_holder, name) if old_holder else (None, None)
    if not isinstance(own, Routine):
        return None
    if isinstance(base, Missing) and isinstance(old_base, Routine):
        return _orphaned(survey, sighting, holder, own, old_base)
    if not isinstance(base, Routine) or not _are_comparable(own, base):
        return None
    if isinstance(old_own, Routine) and isinstance(old_base, Routine) and _are_comparable(old_own, old_base):
        return _mismatched(survey, sighting, (own, base), (old_own, old_base))
    return None


def _pair(program: Program, holder: Site, name: str) -> tuple[Value, Value]:
    """A member, and what it overrides or implements."""
    inherited = program.step(Type(holder, is_instance=True, skips_own=True), name)
    base = inherited if isinstance(inherited, Routine) else promised(program, holder, name) or inherited
    return program.step(Type(holder, is_instance=True), name), base


def _are_comparable(own: Routine, base: Routine) -> bool:
    is_plain = not own.traits.is_property and not base.traits.is_property
    return is_plain and len(own.signatures) == len(base.signatures) == 1


def _orphaned(survey: Survey, sighting: Sighting, holder: Site, own: Routine, old_base: Routine) -> Violation | None:
    name = sighting.use.name
    successor = survey.successor(name)
    heir = survey.new.step(Type(holder, is_instance=True), successor) if successor else None
    if isinstance(heir, Routine) and successor not in holder.as_class.members:
        message = f"`{name}` overrides nothing now: the base calls it `{successor}` ({heir.sites[0].place})."
        return violation_at(sighting, message, name, f"Rename it to `{successor}`.")
    if own.traits.claims_override:
        message = f"`{name}` is marked as an override, but it is gone from {old_base.sites[0].file.path}."
        return violation_at(sighting, message, name, "Override what replaced it, or remove the method.")
    return None


def _mismatched(
    survey: Survey, sighting: Sighting, now: tuple[Routine, Routine], before: tuple[Routine, Routine]
) -> Violation | None:
    (own, base), (old_own, old_base) = ([routine.signatures[0] for routine in pair] for pair in (now, before))
    if base.is_async != own.is_async and old_base.is_async == old_own.is_async:
        return _out_of_step(sighting, now, has_base_changed=base.is_async != old_base.is_async)
    name = sighting.use.name
    message = f"{spell(name, own)} no longer matches what it overrides: {spell(name, base)} ({now[1].sites[0].place})."
    if own == old_own and displaced(old_base, base, _most(own)):
        return violation_at(sighting, message, name)

    def refuses(signature: Signature, arguments: Arguments) -> bool:
        found = misfit([signature], arguments)
        return found is not None and not (found.is_surplus and reader_of(sighting.file).drops_surplus)

    refuses_all = refuses(own, _least(base)) and not refuses(old_own, _least(old_base))
    if not refuses_all and refuses(old_own, _most(old_base)):
        return None  # the two were at odds before
    calls = (call for call in _calls_of(survey, now[1], name) if not misfit([base], call))
    is_reached = any(refuses(own, call) and (base != old_base or not refuses(old_own, call)) for call in calls)
    if is_reached or (refuses_all and base != old_base):
        return violation_at(sighting, message, name)
    return violation_at(sighting, message, name, only_warns=True) if refuses_all or refuses(own, _most(base)) else None


def _out_of_step(sighting: Sighting, now: tuple[Routine, Routine], *, has_base_changed: bool) -> Violation | None:
    own, base = now
    name, is_async = sighting.use.name, base.signatures[0].is_async
    plain = own if is_async else base
    if plain.traits.may_return_awaitable and plain.signatures[0].returns:
        return None
    is_evident = has_base_changed and (not reader_of(sighting.file).drops_surplus or bool(own.signatures[0].returns))
    own_is, base_is = ("not async", "is") if is_async else ("async", "is not")
    message = f"`{name}` is {own_is}, but the method that it overrides ({base.sites[0].place}) {base_is}."
    return violation_at(sighting, message, name, "Make both async, or neither.", only_warns=not is_evident)


def _least(signature: Signature) -> Arguments:
    """The smallest call that a signature allows."""
    keywords = (one.name for one in signature.parameters if one.kind == "keyword" and not one.optional)
    kinds = {parameter.kind for parameter in signature.parameters}
    positional = (one.name for one in by_position(signature) if not one.optional)
    return Arguments(tuple(positional), tuple(keywords), "rest" in kinds, "keyword-rest" in kinds)


def _most(signature: Signature) -> Arguments:
    keywords = (one.name for one in signature.parameters if one.kind == "keyword")
    positional = (one.name for one in by_position(signature))
    return _least(signature)._replace(positional=tuple(positional), keywords=tuple(keywords))


def _calls_of(survey: Survey, base: Routine, name: str) -> Iterator[Arguments]:
    """The calls through the base, any of which may land on the override."""
    for sighting in survey.named(name, "read"):
        reference, call = sighting.use.reference, sighting.use.call
        if call and isinstance(sighting.now, Routine) and sighting.now.sites == base.sites:
            receiver = survey.new.value(sighting.file, reference.receiver)
            if isinstance(receiver, Type) and not receiver.is_exact:
                yield call.arguments


def _new_duties(survey: Survey, sighting: Sighting, holder: Site) -> Iterator[Violation]:
    if holder.as_class.is_abstract or not (unmet := unmet_duties(survey.new, holder)):
        return
    old_holder = sighting.old_holder
    if old_holder is None or unmet_duties(survey.old, old_holder):
        return  # it was a base for others all along
    others = (other.holder for other in survey.named(holder.name, "base") if other.holder)
    is_extended = any(inherits_from(survey.new, other, holder) for other in others)
    if is_extended and not reader_of(holder.file).is_compiled(holder.file.path):
        return  # with no compiler to object, only a class that is built needs them all
    for name, asker in unmet.items():
        message = f"`{holder.name}` does not define `{name}`, which {title_of(Type(asker))} now requires."
        yield violation_at(
            sighting, message, f"{holder.name}.{name}", f"Define `{name}` here, or give the base a default."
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
    languages=LANGUAGES,
    waits=True,
    compare=compare,
)
