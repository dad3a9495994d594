"""How a Python function may be called, once its decorators have had their say."""

import re

from interlock.languages.nodes import Node, enclosing, parts
from interlock.languages.python.definitions import name_of, signature_of
from interlock.languages.source_file import SourceFile
from interlock.symbols.names import Function, Reference
from interlock.symbols.python.references import annotated, decorators_of, reference
from interlock.symbols.scopes import origin

AWAITABLE = r"Awaitable|Coroutine|Future|Task|Deferred|Async|Any"
_PROPERTIES = frozenset(("property", "cached_property", "abstractproperty"))
_KEEP_THE_RESULT = _PROPERTIES | {
    *("staticmethod", "classmethod", "abstractmethod", "override", "final", "no_type_check"),
    *("cache", "lru_cache", "deprecated"),
}
KEEP_THE_PARAMETERS = _KEEP_THE_RESULT | {"contextmanager", "asynccontextmanager"}
_STANDARD = ("", "abc", "contextlib", "functools", "typing", "typing_extensions", "warnings")
_IMPLICIT_CLASS_METHODS = ("__init_subclass__", "__class_getitem__")
_MAY_BE_AWAITABLE = ("call", "identifier", "attribute", "subscript", "conditional_expression")


def describe_function(file: SourceFile, node: Node) -> Function:
    marks = {standard_name(file, decorator) for decorator in decorators_of(node)}
    signature = signature_of(node)
    returned = _returned(node)
    binds_class = "classmethod" in marks or name_of(node) in _IMPLICIT_CLASS_METHODS
    return Function(
        signature if marks <= KEEP_THE_PARAMETERS else None,
        _results(node, returned) if marks <= _KEEP_THE_RESULT else (),
        "nothing" if "staticmethod" in marks else "class" if binds_class else "instance",
        is_property=not marks.isdisjoint(_PROPERTIES),
        claims_override="override" in marks,
        may_return_awaitable=(
            re.search(AWAITABLE, signature.returns) is not None
            if signature.returns
            else any(value.kind() in _MAY_BE_AWAITABLE for value in returned)
        ),
    )


def standard_name(file: SourceFile, decorator: Node) -> str:
    """The bare name of a decorator from the standard library, and the full name of any other."""
    full = origin(file, reference(decorator.field("function") or decorator))
    module, _, name = full.rpartition(".")
    return name if module in _STANDARD else full


def _results(function: Node, returned: list[Node]) -> tuple[Reference, ...]:
    if annotation := function.field("return_type"):
        return (annotated(annotation),)
    return tuple(reference(value) for value in returned if value.kind() != "none")


def _returned(function: Node) -> list[Node]:
    statements = function.find_all(kind="return_statement")
    own = (statement for statement in statements if enclosing(statement, ("function_definition",)) == function)
    return [value for statement in own for value in parts(statement)]
