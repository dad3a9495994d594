"""A new or re-signed public function with no return type."""

from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.languages.catalogue import languages_with
from interlock.languages.definitions import Definition
from interlock.languages.source_file import SourceFile
from interlock.model.code import Parameter
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.shape.old_versions import with_old_versions


def compare(change: Change, policy: Policy) -> Iterator[Violation]:
    def untyped(file: SourceFile) -> list[Definition]:
        is_test = change.new.is_test(change.new_paths.get(file.path, file.path))
        if not file.language or file.language.name not in RULE.languages or is_test:
            return []
        public = (each for each in file.definitions if each.kind == "function" and _is_public(each))
        return [function for function in public if not function.signature.returns]

    for (path, function), old_version in with_old_versions(change, untyped):
        if old_version is None or (
            old_version.text != function.text and _parameters(old_version) != _parameters(function)
        ):
            what = "has changed parameters and still" if old_version else "is public and has"
            name = function.qualified_name
            yield Violation(path, function.line, f"`{name}` {what} no return type.", key=name)


def _is_public(definition: Definition) -> bool:
    is_hidden = definition.is_nested or (definition.parent is not None and not _is_public(definition.parent))
    return not is_hidden and not definition.name.startswith("_")


def _parameters(function: Definition) -> list[Parameter]:
    """Return the parameters less their types, which a formatter may respell and anyone may add."""
    return [parameter._replace(type="") for parameter in function.signature.parameters]


RULE = Rule(
    id="shape/annotations",
    summary="A new or re-signed public Python function with no return type.",
    why="A type checker cannot check the callers of a function that does not say what it returns.",
    fix="Add the return type, or `-> None` if it returns nothing.",
    demand="Give public Python functions a return type.",
    finds="A public function or method that is new, lost its return type, or had its parameters changed and still has "
    "none. Tests, nested functions and names that start with `_` are exempt. An old function with no return type may "
    "be edited, renamed and moved.",
    cannot_see="Whether the type is right, or a type given only in a comment or a stub file.",
    example=Example(
        before={"app/weights.py": "def grams(kilos: int) -> int:\n    return kilos * 1000\n"},
        after={"app/weights.py": "def grams(kilos: int):\n    return kilos * 1000\n"},
    ),
    languages=languages_with("shape/annotations"),
    compare=compare,
)
