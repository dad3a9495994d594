"""The members that derives, traits and macros give a Rust type, and the calls that need no name."""

import re
from collections.abc import Iterator

from interlock.languages.mentions import has_word
from interlock.languages.nodes import COMMENTS, Node, enclosing, field_text, find_kinds, parts
from interlock.languages.rust.definitions import name_of
from interlock.languages.source_file import SourceFile
from interlock.lookup.implicit import Implicit
from interlock.symbols.names import Reference
from interlock.symbols.rust import reference

# With what blanket implementations add to each. Any other trait or derive may give any member.
_STANDARD_TRAITS = {
    "Clone": ("clone", "clone_from", "to_owned", "clone_into"),
    "Debug": ("fmt",),
    "Default": ("default",),
    "Display": ("fmt", "to_string"),
    "Hash": ("hash", "hash_slice"),
    "Ord": ("cmp", "max", "min", "clamp"),
    "PartialEq": ("eq", "ne"),
    "PartialOrd": ("partial_cmp", "lt", "le", "gt", "ge"),
    **dict.fromkeys(("Copy", "Eq", "Send", "Sync", "Drop", "From", "TryFrom", "Deref", "DerefMut"), ()),
}
_OF_ANY_TYPE = ("from", "into", "try_from", "try_into", "borrow", "borrow_mut", "type_id")
_INERT_ATTRIBUTES = (
    *("allow", "warn", "deny", "forbid", "expect", "cfg", "cfg_attr", "derive", "doc", "repr", "deprecated"),
    *("must_use", "non_exhaustive", "inline", "cold", "track_caller"),
)


def _generators(file: SourceFile, node: Node, name: str) -> Iterator[str]:
    for attribute in _attributes(node):
        listed = " ".join(re.findall(r"\bderive\s*\(([^()]*)\)", attribute))
        yield from (f"the derive `{one}`" for one in re.findall(r"[\w:]+", listed) if _may_give(one, name))
    yield from _attribute_macros(node)
    if name in _OF_ANY_TYPE:
        yield "a blanket implementation in the standard library"
    yield from _macros_inside(node)


def _extensions(file: SourceFile, owner: str, name: str) -> Iterator[Reference | str]:
    for block in find_kinds(file.root, ["impl_item"]):
        if name_of(block) == owner:
            yield from _implemented(block, name)
        elif _is_blanket(block) and re.search(rf"\bfn\s+{re.escape(name)}\b", file.text):
            yield f"a blanket implementation of `{field_text(block, 'trait')}`"
    for trait in find_kinds(file.root, ["trait_item"]):
        bounds = parts(trait.field("bounds")) if name_of(trait) == owner else []
        yield from (
            reference(bound) for bound in bounds if bound.kind() != "lifetime" and _may_give(bound.text(), name)
        )
    as_a_type = rf"\b{re.escape(owner)}\b(?!::)"
    yield from (_macro_title(macro) for macro in _macros(file) if re.search(as_a_type, macro.text()))


def _implemented(block: Node, name: str) -> Iterator[Reference | str]:
    trait = block.field("trait")
    if trait and _may_give(trait.text(), name):
        yield reference(trait)
    if trait and trait.text().rpartition("::")[2] == "Deref":
        targets = (item for item in parts(block.field("body")) if field_text(item, "name") == "Target")
        for target in targets:
            named = reference(target.field("type"))
            yield named if named.start else f"the `Deref` target `{field_text(target, 'type')}`"
    yield from _attribute_macros(block)
    yield from _macros_inside(block)


def _callers(file: SourceFile, node: Node, name: str) -> Iterator[str]:
    yield from _attribute_macros(node)
    block = enclosing(node, ("impl_item",))
    if block and block.field("trait"):
        yield f"code that uses the trait `{field_text(block, 'trait')}`"
    if name == "main" and block is None:
        yield "the runtime"


def _macros(file: SourceFile) -> Iterator[Node]:
    """Those that stand among items. One in a function's body declares nothing that others can name."""
    found = find_kinds(file.root, ("macro_invocation", "macro_definition"))
    return (macro for macro in found if not enclosing(macro, ("block", "const_item", "static_item")))


def _macros_inside(node: Node) -> Iterator[str]:
    items = (parts(item)[0] if item.kind() == "expression_statement" else item for item in parts(node.field("body")))
    return (_macro_title(item) for item in items if item.kind() == "macro_invocation")


def _macro_title(macro: Node) -> str:
    return f"the macro `{field_text(macro, 'macro') or field_text(macro, 'name')}!`"


def _may_give(trait: str, name: str) -> bool:
    members = _STANDARD_TRAITS.get(trait.partition("<")[0].rpartition("::")[2])
    return members is None or name in members


def _is_blanket(block: Node) -> bool:
    return bool(block.field("trait")) and has_word(field_text(block, "type_parameters"), name_of(block).lstrip("&"))


def _attribute_macros(node: Node) -> Iterator[str]:
    names = (re.split(r"[\s(=\]]", attribute.removeprefix("#["))[0] for attribute in _attributes(node))
    return (f"the attribute `#[{name}]`" for name in names if name not in _INERT_ATTRIBUTES)


def _attributes(node: Node) -> Iterator[str]:
    earlier = node.prev()
    while earlier and earlier.kind() in ("attribute_item", *COMMENTS):
        if earlier.kind() == "attribute_item":
            yield earlier.text()
        earlier = earlier.prev()


IMPLICIT = Implicit(_generators, _callers, _extensions, macros=_macros)
