"""Whether arguments fit a signature."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from interlock.model.code import Parameter, Signature
from interlock.model.text import plural, shorten
from interlock.symbols.names import Arguments


class Misfit(NamedTuple):
    reason: str
    """What the call does wrong, as in "this call …"."""
    is_surplus: bool = False


def misfit(signatures: Sequence[Signature], arguments: Arguments) -> Misfit | None:
    """None if any of the overloads takes them."""
    found = [_misfit(signature, arguments) for signature in signatures]
    return None if None in found else found[-1]


def displaced(old: Signature, new: Signature, arguments: Arguments) -> Misfit | None:
    """An argument that still fits, but lands on another parameter because the order changed."""
    before, after = ([parameter.name for parameter in by_position(signature)] for signature in (old, new))
    keyword_only = [parameter.name for parameter in new.parameters if parameter.kind == "keyword"]
    for argument, was, now in zip(arguments.positional, before, after, strict=False):
        has_moved = was in after or was in keyword_only or now in before
        if was != now and has_moved and now.lstrip("_") not in (argument.rpartition(".")[2], was.lstrip("_")):
            meant = "" if argument == was else f", meant for `{was}`,"
            return Misfit(f"passes `{shorten(argument, 30)}`{meant} as `{now}`")
    return None


def by_position(signature: Signature) -> list[Parameter]:
    return [parameter for parameter in signature.parameters if parameter.kind in ("positional", "either")]


def spell(name: str, signature: Signature) -> str:
    words: list[str] = []
    for parameter in signature.parameters:
        if parameter.kind == "keyword" and not any(word.startswith("*") for word in words):
            words.append("*")
        stars = {"rest": "*", "keyword-rest": "**"}.get(parameter.kind, "")
        words.append(f"{stars}{shorten(parameter.name, 30)}{'=…' if parameter.optional and not stars else ''}")
    return f"`{name}({shorten(', '.join(words), 120)})`"


def _misfit(signature: Signature, arguments: Arguments) -> Misfit | None:
    kinds = {parameter.kind for parameter in signature.parameters}
    slots, count = by_position(signature), len(arguments.positional)
    if count > len(slots) and "rest" not in kinds:
        return Misfit(f"passes {plural(count, 'argument')} by position", is_surplus=True)
    named = {parameter.name for parameter in signature.parameters if parameter.kind in ("either", "keyword")}
    if "keyword-rest" not in kinds and (unknown := [name for name in arguments.keywords if name not in named]):
        return Misfit(f"passes {_listed(unknown)} by keyword")
    if twice := [slot.name for slot in slots[:count] if slot.kind == "either" and slot.name in arguments.keywords]:
        return Misfit(f"passes {_listed(twice)} twice")
    unfilled = [*slots[count:], *(parameter for parameter in signature.parameters if parameter.kind == "keyword")]
    if lacking := [slot.name for slot in unfilled if not slot.optional and not _may_be_given(slot, arguments)]:
        return Misfit(f"does not pass {_listed(lacking)}")
    return None


def _may_be_given(parameter: Parameter, arguments: Arguments) -> bool:
    by_keyword = parameter.kind != "positional" and (arguments.unpacks_keywords or parameter.name in arguments.keywords)
    return by_keyword or (parameter.kind != "keyword" and arguments.unpacks_positional)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{shorten(name, 30)}`" for name in names)
