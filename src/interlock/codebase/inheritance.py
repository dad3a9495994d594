"""What a class gets from its ancestors: a constructor, and duties."""

from collections.abc import Iterator
from typing import NamedTuple

from interlock.codebase.program import Program
from interlock.codebase.values import Routine, Site, Type, Value
from interlock.languages.names import ANY, Function
from interlock.model.facts import Parameter, Signature


class Callee(NamedTuple):
    """What a call is held to."""

    site: Site
    signatures: tuple[Signature, ...]
    traits: Function


def callee_of(program: Program, value: Value) -> Callee | None:
    """None where the parameters cannot be told."""
    if isinstance(value, Routine):
        return Callee(value.sites[-1], value.signatures, value.traits) if value.signatures else None
    if isinstance(value, Type) and (value.skips_own or not value.is_instance):
        return _constructor(program, value)
    return None


def inherits_from(program: Program, site: Site, ancestor: Site) -> bool:
    return site != ancestor and ancestor in (*program.lineage(site), *_contracts(program, site))


def promised(program: Program, site: Site, name: str) -> Value:
    """A member as the interfaces that a class implements declare it."""
    holder = next((contract for contract in _contracts(program, site) if name in contract.as_class.members), None)
    return program.step(Type(holder, is_instance=True), name) if holder else None


def unmet_duties(program: Program, site: Site) -> dict[str, Site]:
    """The members that a class must define and does not, each with the class that asks for it."""
    lineage = [ancestor for ancestor in program.lineage(site) if ancestor]
    if None in program.lineage(site) or any(ANY in ancestor.as_class.members for ancestor in lineage):
        return {}
    if not any(ancestor.as_class.enforces_duties for ancestor in lineage):
        return {}
    defined: set[str] = set()
    unmet: dict[str, Site] = {}
    for ancestor in (*lineage, *_contracts(program, site)):
        required = ancestor.as_class.required
        unmet |= dict.fromkeys(sorted(required - defined - unmet.keys()), ancestor)
        defined |= ancestor.as_class.members.keys() - required if ancestor in lineage else set()
    return unmet


def _contracts(program: Program, site: Site) -> Iterator[Site]:
    for ancestor in filter(None, program.lineage(site)):
        for contract in ancestor.as_class.contracts:
            yield from filter(None, program.ancestry(ancestor.facts, contract))


def _constructor(program: Program, built: Type) -> Callee | None:
    lineage = program.lineage(built.site)[built.skips_own :]
    for position, site in enumerate(lineage):
        if site is None or not (name := site.as_class.constructor):
            return None
        if name in site.as_class.members:
            return callee_of(program, program.step(Type(site, is_instance=True), name))
        if site.as_class.fields is not None:
            return _of_record(site, lineage[position:])
    # With `super`, the next in line may be any class that a subclass mixes in.
    if built.skips_own and not lineage:
        return None
    return Callee(built.site, (Signature(()),), Function())


def _of_record(site: Site, lineage: list[Site | None]) -> Callee | None:
    if None in lineage:
        return None
    fields: dict[str, Parameter] = {}
    for ancestor in filter(None, reversed(lineage)):
        fields |= {field.name: field for field in ancestor.as_class.fields or ()}
    ordered = sorted(fields.values(), key=lambda field: field.kind != "either")
    return Callee(site, (Signature(tuple(ordered)),), Function())
