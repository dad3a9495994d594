"""What a class gets from its ancestors: a constructor, and duties."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from interlock.model.code import Parameter, Signature
from interlock.symbols.names import ANY, Function
from interlock.symbols.program import Program
from interlock.symbols.values import Routine, Site, Type, Value

_MAY_BE_FILLED = ("None", "Optional", "Any", "default")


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
            yield from filter(None, program.ancestry(ancestor.file, contract))


def _constructor(program: Program, built: Type) -> Callee | None:
    lineage = program.lineage(built.site)[built.skips_own :]
    for position, site in enumerate(lineage):
        if site is None or not (name := site.as_class.constructor):
            return None
        if name in site.as_class.members:
            return callee_of(program, program.step(Type(site, is_instance=True), name))
        if site.as_class.generates != "nothing":
            return _generated(lineage if site.as_class.generates == "model" else lineage[position:])
    # With `super`, the next in line may be any class that a subclass mixes in.
    if built.skips_own and not lineage:
        return None
    return Callee(built.site, (Signature(()),), Function())


def _generated(lineage: list[Site | None]) -> Callee | None:
    classes = [site.as_class for site in reversed(lineage) if site]
    if lineage[0] is None or len(classes) < len(lineage) or any(one.fields is None for one in classes):
        return None
    is_model = any(one.generates == "model" for one in classes)
    having_fields = (one for one in classes if is_model or one.generates == "record")
    fields = {field.name: field for one in having_fields for field in one.fields or ()}.values()
    parameters = _of_model(fields) if is_model else sorted(fields, key=lambda field: field.kind != "either")
    return Callee(lineage[0], (Signature(tuple(parameters)),), Function())


def _of_model(fields: Iterable[Parameter]) -> Iterator[Parameter]:
    """A model ignores keywords that it does not know, and may fill a field that admits nothing by itself."""
    for field in fields:
        is_optional = field.optional or field.name[0] == "_" or any(word in field.type for word in _MAY_BE_FILLED)
        yield field._replace(kind="keyword", optional=is_optional)
    yield Parameter("data", "keyword-rest", True)
