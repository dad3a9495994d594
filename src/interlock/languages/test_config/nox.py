"""The sessions of a noxfile."""

from collections.abc import Iterator

from interlock.languages.nodes import Node, field_text, parts, unquote
from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.model import Step, Task
from interlock.languages.test_config.tasks import quoted


def read(file: SourceFile) -> Iterator[Task]:
    functions = [definition for definition in file.definitions if definition.kind == "function"]
    names = {function.name for function in functions}
    for function in functions:
        calls = function.node.find_all(kind="call")
        yield Task("nox", function.name, tuple(step for call in calls for step in _steps(call, names)))


def _steps(call: Node, functions: set[str]) -> Iterator[Step]:
    callee, arguments = field_text(call, "function"), parts(call.field("arguments"))
    if callee in functions:
        yield Step(f"nox -s {callee}")
    elif callee.endswith(".run"):
        options = {field_text(each, "name"): field_text(each, "value") for each in arguments}
        codes = options.get("success_codes", "")
        words = [
            _word(each) for each in arguments if each.kind() != "keyword_argument" and each.text() != "*session.posargs"
        ]
        yield Step(quoted(words), excused_by="success_codes" if "1" in codes or "range" in codes else "")


def _word(argument: Node) -> str:
    is_plain = argument.kind() == "string" and not argument.find(kind="interpolation")
    return unquote(argument) if is_plain else "python" if argument.text() == "sys.executable" else "$UNKNOWN"
