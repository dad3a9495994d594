"""What a Python class holds and inherits, and what its constructor takes."""

import builtins
import re
from collections.abc import Iterator
from importlib import import_module

from ast_grep_py import Relation

from interlock.languages.nodes import Node, field_text, parts
from interlock.languages.source_file import SourceFile
from interlock.model.code import Parameter
from interlock.symbols.names import ANY, CALL, UNKNOWN, Class, Declaration, Scope
from interlock.symbols.python.declarations import assigned_value, declarations
from interlock.symbols.python.functions import standard_name
from interlock.symbols.python.references import decorators_of, keywords_of, reference
from interlock.symbols.scopes import as_scope, origin, written_in_place

# Asking these modules what a base class holds runs none of the project's code.
_SAFE_TO_ASK = ("abc", "collections", "collections.abc", "contextlib", "enum", "threading", "unittest")
_ADD_NOTHING = ("object", "abc.ABC", "typing.Generic", "typing.Protocol", "typing_extensions.Protocol")
_NAMED_TUPLES = ("typing.NamedTuple", "typing_extensions.NamedTuple")
MODEL = "pydantic.BaseModel"
_MODEL_MEMBERS = (
    *("copy", "dict", "json", "schema", "schema_json", "validate", "construct", "parse_obj", "parse_raw", "from_orm"),
    *("model_config", "model_construct", "model_copy", "model_dump", "model_dump_json", "model_extra", "model_fields"),
    *("model_fields_set", "model_json_schema", "model_post_init", "model_validate", "model_validate_json"),
)
_RECORDS = frozenset(("dataclasses.dataclass", "attrs.define", "attrs.frozen", "attr.define", "attr.frozen"))
HARMLESS = _RECORDS | {"final", "total_ordering", "runtime_checkable", "deprecated", "enum.unique"}
_SETS_ANY_ATTRIBUTE = r"setattr\((?:self|cls)\b|__setattr__\(|self\.__dict__(?:\.update|\[|\s*=[^=])|vars\(self\)"
_ASSIGNING = ("assignment", "pattern_list", "tuple_pattern", "as_pattern_target")
_RENAMES_FIELDS = r"alias(?:_generator)?\s*=|@(?:model|root)_validator|\.default\n"


def describe_class(file: SourceFile, node: Node) -> Class:
    arguments = node.field("superclasses")
    written = [reference(base.field("value") or base) for base in parts(arguments) if base.kind() != "keyword_argument"]
    bases = [(base, origin(file, base)) for base in written]
    known = {name: held for _, name in bases if (held := _members_of_standard(name)) is not None}
    marks = {standard_name(file, decorator): decorator for decorator in decorators_of(node)}
    metaclass = keywords_of(arguments).get("metaclass", "")
    is_plain = marks.keys() <= HARMLESS and metaclass.rpartition(".")[2] in ("", "ABCMeta")
    members = as_scope(_members(node, is_open=not is_plain))
    options = next((keywords_of(call.field("arguments")) for name, call in marks.items() if name in _RECORDS), None)
    is_record = (options is not None and options.get("init") != "False") or not known.keys().isdisjoint(_NAMED_TUPLES)
    is_built_here = is_record or "__init__" in members or known.keys() <= {*_ADD_NOTHING, MODEL}
    is_root = "abc.ABC" in known or metaclass.endswith("ABCMeta") or any("Protocol" in name for name in known)
    fields = _fields(members, by_keyword=options is not None and options.get("kw_only") == "True")
    required = _abstract(members)
    return Class(
        members,
        tuple(base for base, name in bases if name not in known),
        built_in={*dir(type), "__weakref__", *(member for held in known.values() for member in held)},
        constructor="__init__" if is_plain and is_built_here and "__new__" not in members else "",
        fields=None if re.search(_RENAMES_FIELDS, node.text()) else tuple(fields),
        generates="model" if MODEL in known else "record" if is_record else "nothing",
        required=required,
        is_abstract=is_root or bool(required),
        enforces_duties=is_root,
    )


def _members_of_standard(name: str) -> list[str] | None:
    module, _, last = name.rpartition(".")
    if name in _ADD_NOTHING:
        return []
    if name in _NAMED_TUPLES:
        return dir(tuple)
    if name == MODEL:
        return [*_MODEL_MEMBERS]
    if module in _SAFE_TO_ASK or not module:
        found = getattr(import_module(module) if module else builtins, last, None)
        if isinstance(found, type) and not issubclass(found, type):
            return [member for ancestor in found.__mro__ for member in vars(ancestor)]
    return None


def _members(node: Node, *, is_open: bool) -> Iterator[Declaration]:
    for declaration in declarations(node):
        is_built = declaration.value and declaration.value.steps[-1:] == (CALL,)  # so it may be a descriptor
        yield declaration._replace(value=UNKNOWN) if is_built else declaration
    assigning: Relation = {"any": [{"kind": kind} for kind in _ASSIGNING]}
    for target in node.find_all(kind="attribute", regex=r"^(self|cls)\.\w+$", inside=assigning):
        parent, name = target.parent(), field_text(target, "attribute")
        if parent and parent.kind() != "assignment":
            yield Declaration(name, "field", target)
        elif parent and parent.field("left") == target:
            yield Declaration(name, "field", target, assigned_value(parent))
    if is_open or re.search(_SETS_ANY_ATTRIBUTE, node.text()):
        yield Declaration(ANY, "import", node)


def _abstract(members: Scope) -> frozenset[str]:
    functions = ((name, written_in_place(declared[0])) for name, declared in members.items())
    marks = ((name, mark) for name, node in functions if node for mark in decorators_of(node))
    return frozenset(name for name, mark in marks if "abstract" in mark.text())


def _fields(members: Scope, *, by_keyword: bool) -> Iterator[Parameter]:
    for name, (declared, *_) in members.items():
        assignment = declared.node.parent()
        annotation = field_text(assignment, "type") if assignment and declared.kind == "variable" else ""
        if annotation.endswith("KW_ONLY"):
            by_keyword = True
        elif assignment and annotation and "ClassVar" not in annotation:
            fields = _field(name, assignment.field("right"), by_keyword=by_keyword)
            yield from (field._replace(type=annotation) for field in fields)


def _field(name: str, value: Node | None, *, by_keyword: bool) -> Iterator[Parameter]:
    optional, options = value is not None and value.text() != "...", {}
    if value and field_text(value, "function").rpartition(".")[2] in ("field", "Field", "ib"):
        options = keywords_of(value.field("arguments"))
        first = [part.text() for part in parts(value.field("arguments"))[:1] if part.kind() != "keyword_argument"]
        optional = first not in ([], ["..."]) or any("default" in option or "factory" in option for option in options)
    if options.get("init") != "False":
        by_keyword = options.get("kw_only", str(by_keyword)) == "True"
        yield Parameter(name, "keyword" if by_keyword else "either", optional)
