"""What the three rules share: the uses of things that are gone, and matching arguments to a signature."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from interlock.codebase.change import Change
from interlock.languages.nodes import column_of
from interlock.model.code import Parameter, Signature
from interlock.model.text import plural, shorten
from interlock.policy.settings import Policy
from interlock.rules.rule import Violation
from interlock.symbols.drift import AffectedUse, Drift
from interlock.symbols.names import CallArguments
from interlock.symbols.program import ClassValue, FunctionValue, Missing, ModuleValue, inherits_from


def drift_of(change: Change, policy: Policy) -> Drift:
    """Return the uses of all that a change altered. They are found once for the three rules."""
    return change.derive(Drift, policy)


def violation_at(
    affected: AffectedUse, message: str, key: str, fix: str = "", *, only_warns: bool = False
) -> Violation:
    file, use = affected.file, affected.use
    excerpt = file.line_at(use.line)  # a consumer's file is in neither tree of the change
    return Violation(
        file.path, use.line, message, key, column_of(use.node), fix, only_warns=only_warns, excerpt=excerpt
    )


def uses_of_removed(drift: Drift) -> Iterator[tuple[AffectedUse, Missing]]:
    """Yield the uses of something that was there before the change and certainly is not now."""
    for affected in drift.affected_uses:
        missing = affected.now
        if affected.use.role in ("write", "member") or not isinstance(missing, Missing):
            continue
        if affected.existed and not _is_supplied(drift, affected, missing) and not affected.is_guarded:
            yield affected, missing


def rename_note(drift: Drift, name: str) -> str:
    new_name = drift.new_name(name)
    return f"; it seems to be `{new_name}` now" if new_name else ""


def removed_member_message(drift: Drift, owner: ClassValue, name: str) -> str:
    return f"{title_of(owner)} no longer has `{name}`{rename_note(drift, name)}."


def title_of(owner: ClassValue) -> str:
    return f"`{owner.site.name}` ({owner.site.place})" if owner.site.name else f"the object at {owner.site.place}"


def _is_supplied(drift: Drift, affected: AffectedUse, missing: Missing) -> bool:
    """Return whether other code sets the name, or a subclass that the receiver may be has it."""
    owner = missing.owner
    if not isinstance(owner, (ClassValue, ModuleValue)):
        return False
    if isinstance(owner, ModuleValue) and isinstance(affected.before, FunctionValue):
        return False  # code that sets a module's function is patching it
    is_renamed = bool(drift.new_name(missing.name))
    writes = drift.named(missing.name, "write")
    if any(_may_write_to(drift, write, missing, is_renamed=is_renamed) for write in writes):
        return True
    if is_renamed or isinstance(owner, ModuleValue) or owner.is_exact:
        return False
    holders = (member.holder for member in drift.named(missing.name, "member"))
    return any(inherits_from(drift.new, holder, owner.site) for holder in holders if holder)


def _may_write_to(drift: Drift, write: AffectedUse, missing: Missing, *, is_renamed: bool) -> bool:
    target = drift.new.value(write.file, write.use.reference.receiver)
    if isinstance(missing.owner, ModuleValue):
        return isinstance(target, ModuleValue) and target.files == missing.owner.files
    assert isinstance(missing.owner, ClassValue)
    if isinstance(target, ClassValue):
        site = missing.owner.site
        return target.site in drift.new.mro(site) or inherits_from(drift.new, target.site, site)
    return not isinstance(target, ModuleValue) and not is_renamed


class ArgumentMismatch(NamedTuple):
    reason: str
    """What the call does wrong, as in "this call …"."""
    is_surplus: bool = False


def argument_mismatch(signatures: Sequence[Signature], arguments: CallArguments) -> ArgumentMismatch | None:
    """Return why the arguments do not fit, or None if any of the overloads takes them."""
    found = [_mismatch(signature, arguments) for signature in signatures]
    return None if None in found else found[-1]


def shifted_argument(old: Signature, new: Signature, arguments: CallArguments) -> ArgumentMismatch | None:
    """Return the argument that still fits, but lands on another parameter because the order changed."""
    before, after = ([parameter.name for parameter in by_position(signature)] for signature in (old, new))
    keyword_only = [parameter.name for parameter in new.parameters if parameter.kind == "keyword"]
    for argument, was, now in zip(arguments.positional, before, after, strict=False):
        has_moved = was in after or was in keyword_only or now in before
        if was != now and has_moved and now.lstrip("_") not in (argument.rpartition(".")[2], was.lstrip("_")):
            meant = "" if argument == was else f", meant for `{was}`,"
            return ArgumentMismatch(f"passes `{shorten(argument, 30)}`{meant} as `{now}`")
    return None


def by_position(signature: Signature) -> list[Parameter]:
    return [parameter for parameter in signature.parameters if parameter.kind in ("positional", "either")]


def format_signature(name: str, signature: Signature) -> str:
    words: list[str] = []
    for parameter in signature.parameters:
        if parameter.kind == "keyword" and not any(word.startswith("*") for word in words):
            words.append("*")
        stars = {"rest": "*", "keyword-rest": "**"}.get(parameter.kind, "")
        words.append(f"{stars}{shorten(parameter.name, 30)}{'=…' if parameter.optional and not stars else ''}")
    return f"`{name}({shorten(', '.join(words), 120)})`"


def _mismatch(signature: Signature, arguments: CallArguments) -> ArgumentMismatch | None:
    kinds = {parameter.kind for parameter in signature.parameters}
    slots, count = by_position(signature), len(arguments.positional)
    if count > len(slots) and "rest" not in kinds:
        return ArgumentMismatch(f"passes {plural(count, 'argument')} by position", is_surplus=True)
    named = {parameter.name for parameter in signature.parameters if parameter.kind in ("either", "keyword")}
    if "keyword-rest" not in kinds and (unknown := [name for name in arguments.keywords if name not in named]):
        return ArgumentMismatch(f"passes {_listed(unknown)} by keyword")
    if twice := [slot.name for slot in slots[:count] if slot.kind == "either" and slot.name in arguments.keywords]:
        return ArgumentMismatch(f"passes {_listed(twice)} twice")
    unfilled = [*slots[count:], *(parameter for parameter in signature.parameters if parameter.kind == "keyword")]
    if lacking := [slot.name for slot in unfilled if not slot.optional and not _may_be_given(slot, arguments)]:
        return ArgumentMismatch(f"does not pass {_listed(lacking)}")
    for slot, keys in zip(slots, arguments.keys, strict=False):
        if keys is not None and (lacking := [key for key in slot.required_keys if key not in keys]):
            return ArgumentMismatch(f"does not pass {_listed(lacking)}")
    return None


def _may_be_given(parameter: Parameter, arguments: CallArguments) -> bool:
    by_keyword = parameter.kind != "positional" and (arguments.unpacks_keywords or parameter.name in arguments.keywords)
    return by_keyword or (parameter.kind != "keyword" and arguments.unpacks_positional)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{shorten(name, 30)}`" for name in names)
