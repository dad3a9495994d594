"""The targets of a Makefile and the recipes of a justfile."""

import re
from collections.abc import Iterator

from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.model import Step, Task

_ASSIGNMENT = r"(?m)^(?:export +|override +)? *([\w.-]+) *([:?+]*)= *(.*)"
_RULE = (
    r"(?m)^@?(?!\$\(\w+ |ifn?eq\b)([^\s:=#][^:=#\n]*?)::?(?!:?=)([^#\n]*).*"
    r"((?:\n(?:{indent}.*|#.*|(?:if|else|endif).*|$))*)"
)
_PARAMETERS = r"""(?m)^(@?[\w-]+)(?: +[*+$]?\w+(?:=(?:"[^"]*"|'[^']*'|\w+))?)+(?=:(?!=))"""
_REFERENCE = r"\$\$|\$[({]([\w.-]+)[)}]|\{\{ *(\w+) *\}\}"
_DEPTH = 5
_LONGEST_VALUE = 2000


def read(file: SourceFile) -> Iterator[Task]:
    tool = "just" if file.path.lower().endswith("justfile") else "make"
    text = re.sub(r"\\\n\s*", " ", file.text)
    text = re.sub(_PARAMETERS, r"\1", text) if tool == "just" else text
    variables = _variables(text, tool)
    ignored = re.search(r"(?m)^\.IGNORE *:(.*)", text)
    shell = " ".join(re.findall(r"(?m)^(?:\.SHELLFLAGS|SHELL|set shell)\b.*", text))
    blank = Step("", "", variables, stops_on_error=bool(re.search(r"-\w*e", shell)), fails_in_pipes="pipefail" in shell)
    steps: dict[str, list[Step]] = {}
    for names, lines in _rules(text, tool, variables):
        for name in names:
            excuse = ".IGNORE" if ignored and name in (ignored[1].split() or [name]) else ""
            steps.setdefault(name, []).extend(_step(line, excuse, blank) for line in lines)
    default_first = sorted(steps, key=lambda name: name != variables.get(".DEFAULT_GOAL"))
    yield from (Task(tool, name, tuple(steps[name])) for name in default_first if name[0] != "." and "%" not in name)


def _rules(text: str, tool: str, variables: dict[str, str]) -> Iterator[tuple[list[str], list[str]]]:
    """Each rule's names and commands. A prerequisite is one more command."""
    one_shell = ".ONESHELL" in text
    for names, needs, body in re.findall(_RULE.format(indent=r"\t" if tool == "make" else r"[ \t]"), text):
        needs, _, inline = needs.partition(";")
        recipe = [_expanded(line, variables) for line in (f" {inline}", *body.split("\n")) if re.match(r"\s+\S", line)]
        lines = [f"{tool} {need}" for need in _expanded(needs, variables).split() if "=" not in needs]
        lines += ["\n".join(line.lstrip("@ \t") for line in recipe)] if one_shell or "#!" in body else recipe
        yield _expanded(names, variables).split(), lines


def _variables(text: str, tool: str) -> dict[str, str]:
    variables = {"MAKE": "make"}
    for name, operator, value in re.findall(_ASSIGNMENT, text):
        value = value.partition(" #")[0].strip()
        value = value.strip("\"'") if tool == "just" else value
        variables[name] = f"{variables.get(name, '')} {value}" if operator == "+" else value
    return variables


def _expanded(text: str, variables: dict[str, str], depth: int = _DEPTH) -> str:
    def value_of(reference: re.Match[str]) -> str:
        name = reference[1] or reference[2]
        if name in variables and depth:
            return _expanded(variables[name], variables, depth - 1)[:_LONGEST_VALUE]
        return "$UNKNOWN" if name else "$"

    return re.sub(_REFERENCE, value_of, text).replace("$(shell ", "$(")


def _step(line: str, excuse: str, blank: Step) -> Step:
    script = line.lstrip("@+- \t")
    return blank._replace(script=script, excused_by="a leading -" if "-" in line.removesuffix(script) else excuse)
