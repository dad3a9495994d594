"""The members that Python makes for a class, and the calls that it makes unasked."""

import re
from collections.abc import Iterator

from interlock.languages.mentions import has_word
from interlock.languages.nodes import Node, enclosing, field_text, parts
from interlock.languages.source_file import SourceFile
from interlock.lookup.implicit import Implicit
from interlock.symbols.python.classes import HARMLESS, MODEL
from interlock.symbols.python.functions import KEEP_THE_PARAMETERS, standard_name
from interlock.symbols.python.references import decorators_of, keywords_of, reference
from interlock.symbols.scopes import origin

_ACCESSOR = r"(?i:property)$|\.(?:getter|setter|deleter)$"
_COMPUTED_MEMBER = r"\bgetattr\(\s*(?:self|cls),\s*[\w.]+\s*[,()[]"
_COMPUTED_GLOBAL = r"\bglobals\(\)(?:\[|\.get\()\w"
_OF_ANY_MODULE = (
    *("__name__", "__doc__", "__file__", "__path__", "__package__", "__spec__", "__loader__", "__cached__"),
    *("__builtins__", "__annotations__", "__dict__"),
)


def _generators(file: SourceFile, node: Node, name: str) -> Iterator[str]:
    """Decorators and standard bases that interlock knows add only private and special names of their own."""
    is_internal = name.startswith("_")
    for decorator in decorators_of(node):
        if _is_special(name) or standard_name(file, decorator) not in HARMLESS:
            yield f"the decorator `{_title(decorator)}`"
    arguments = node.field("superclasses")
    metaclass = keywords_of(arguments).get("metaclass")
    if metaclass and (is_internal or name == "register" or not metaclass.endswith("ABCMeta")):
        yield f"the metaclass `{metaclass}`"
    for base in (origin(file, reference(part.field("value") or part)) for part in parts(arguments)):
        is_foreign = "." in base and not base.startswith(".")
        if base == MODEL or (is_foreign and is_internal) or (base, name) == ("abc.ABC", "register"):
            yield f"the base `{base}`"
    slots = node.find(kind="assignment", has={"field": "left", "regex": "^__slots__$"})
    if slots and (has_word(slots.text(), name) or re.search(r"[^\w'\"]\w+\s*[(+.]|=\s*\w", slots.text())):
        yield "the `__slots__`"


def _extensions(file: SourceFile, owner: str, name: str) -> Iterator[str]:
    if re.search(rf"\bsetattr\(\s*(?:\w+\.)*{re.escape(owner)}\s*,\s*(?![\s'\"])", file.text):
        yield "a `setattr`"


def _callers(file: SourceFile, node: Node, name: str) -> Iterator[str]:
    if _is_special(name) and name != "__init__":
        yield "Python itself"
    holder = enclosing(node, ["class_definition"])
    if re.search(_COMPUTED_MEMBER, holder.text()) if holder else re.search(_COMPUTED_GLOBAL, file.text):
        yield "a name that is computed at run time"
    for decorator in decorators_of(node):
        is_known = standard_name(file, decorator) in {*KEEP_THE_PARAMETERS, *HARMLESS, "overload"}
        if not is_known and not re.search(_ACCESSOR, _title(decorator)):
            yield f"the decorator `{_title(decorator)}`"


def _is_accessor(function: Node) -> bool:
    return any(re.search(_ACCESSOR, _title(decorator)) for decorator in decorators_of(function))


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _title(decorator: Node) -> str:
    return field_text(decorator, "function") or decorator.text()


IMPLICIT = Implicit(
    _generators, _callers, _extensions, _is_accessor, of_any_module=_OF_ANY_MODULE, has_open_globals=False
)
