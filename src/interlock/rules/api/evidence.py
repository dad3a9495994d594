"""What the three rules share: the survey of a change, and the proof that something is gone."""

from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.languages.nodes import column_of
from interlock.policy.settings import Policy
from interlock.rules.rule import Violation
from interlock.symbols.drift.sighting import Sighting
from interlock.symbols.drift.survey import Survey
from interlock.symbols.inheritance import inherits_from
from interlock.symbols.values import Missing, Module, Routine, Type


def survey_of(change: Change, policy: Policy) -> Survey:
    return change.derive(Survey, policy)


def violation_at(sighting: Sighting, message: str, key: str, fix: str = "", *, only_warns: bool = False) -> Violation:
    file, use = sighting.file, sighting.use
    excerpt = file.line_at(use.line)  # a consumer's file is in neither tree of the change
    return Violation(
        file.path, use.line, message, key, column_of(use.node), fix, only_warns=only_warns, excerpt=excerpt
    )


def lost_things(survey: Survey) -> Iterator[tuple[Sighting, Missing]]:
    """The uses of something that was there before the change and certainly is not now."""
    for sighting in survey.sightings:
        missing = sighting.now
        if sighting.use.role in ("write", "member") or not isinstance(missing, Missing):
            continue
        if sighting.existed and not _is_supplied(survey, sighting, missing) and not sighting.is_guarded:
            yield sighting, missing


def rename_note(survey: Survey, name: str) -> str:
    successor = survey.successor(name)
    return f"; it seems to be `{successor}` now" if successor else ""


def lost_member(survey: Survey, owner: Type, name: str) -> str:
    return f"{title_of(owner)} no longer has `{name}`{rename_note(survey, name)}."


def title_of(owner: Type) -> str:
    return f"`{owner.site.name}` ({owner.site.place})" if owner.site.name else f"the object at {owner.site.place}"


def _is_supplied(survey: Survey, sighting: Sighting, missing: Missing) -> bool:
    """Whether other code sets the name, or a subclass that the receiver may be has it."""
    owner = missing.owner
    if not isinstance(owner, (Type, Module)):
        return False
    if isinstance(owner, Module) and isinstance(sighting.before, Routine):
        return False  # code that sets a module's function is patching it
    is_renamed = bool(survey.successor(missing.name))
    writes = survey.named(missing.name, "write")
    if any(_may_write_to(survey, write, missing, is_renamed=is_renamed) for write in writes):
        return True
    if is_renamed or isinstance(owner, Module) or owner.is_exact:
        return False
    holders = (member.holder for member in survey.named(missing.name, "member"))
    return any(inherits_from(survey.new, holder, owner.site) for holder in holders if holder)


def _may_write_to(survey: Survey, write: Sighting, missing: Missing, *, is_renamed: bool) -> bool:
    target = survey.new.value(write.file, write.use.reference.receiver)
    if isinstance(missing.owner, Module):
        return isinstance(target, Module) and target.files == missing.owner.files
    assert isinstance(missing.owner, Type)
    if isinstance(target, Type):
        site = missing.owner.site
        return target.site in survey.new.lineage(site) or inherits_from(survey.new, target.site, site)
    return not isinstance(target, Module) and not is_renamed
