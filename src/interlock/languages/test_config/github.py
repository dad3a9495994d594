"""The jobs of a GitHub workflow, and the steps of a composite action."""

import re
from collections.abc import Iterator

from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.documents import Table, from_yaml, is_true, listed, table, texts
from interlock.languages.test_config.model import BORROWED, Step, Task, Trigger

_ON_A_CHANGE = ("push", "pull_request", "pull_request_target", "merge_group", "workflow_call", "workflow_run")
_NEVER = r"(?:^|&&)\s*(?:false|0|github\.event_name\s*==\s*'(?:workflow_dispatch|schedule|never)')\s*(?:$|&&)"
_SCRIPT_INPUTS = ("run", "command", "script", "coverageCommand", "test-script")


def read(file: SourceFile) -> Iterator[Task]:
    workflow = from_yaml(file)
    excuse = "" if "runs" in workflow or _runs_on_a_change(workflow.get("on")) else "on:"
    for name, written in (table(workflow, "jobs") or {file.path: workflow.get("runs")}).items():
        job = table(written)
        defaults = table(workflow, "defaults", "run") | table(job, "defaults", "run")
        variables = table(workflow, "env") | table(job, "env")
        steps = [defaults | table(step) for step in listed(job.get("steps"))] or [job]
        matrix = table(job, "strategy", "matrix")
        yield Task(
            "ci",
            name,
            tuple(_step(step, variables, matrix, excuse or _excuse(job)) for step in steps),
            tuple(f"{key}: {value}" for key, values in matrix.items() for value in texts(values) if "$" not in value),
            _triggers(workflow.get("on")),
        )


def _runs_on_a_change(triggers: object) -> bool:
    events = table(triggers) or dict.fromkeys(texts(triggers))
    return any(event in _ON_A_CHANGE and not _filters_all(table(filters)) for event, filters in events.items())


def _triggers(written: object) -> tuple[Trigger, ...]:
    events = table(written) or dict.fromkeys(texts(written))
    filters = [table(each) for event, each in events.items() if event in _ON_A_CHANGE]
    found = (Trigger(_globs(each, "paths"), _globs(each, "branches")) for each in filters if set(each) != {"tags"})
    return tuple(dict.fromkeys(found))


def _globs(filters: Table, key: str) -> tuple[str, ...]:
    ignored = [glob[1:] if glob.startswith("!") else f"!{glob}" for glob in texts(filters.get(f"{key}-ignore"))]
    return ("**", *ignored) if ignored else tuple(texts(filters.get(key)))


def _filters_all(filters: Table) -> bool:
    ignored = texts(filters.get("paths-ignore")) + texts(filters.get("branches-ignore"))
    return set(filters) == {"tags"} or not {"**", "**/*"}.isdisjoint(ignored)


def _excuse(settings: Table) -> str:
    condition = str(settings.get("if", "")).strip("${} \n")
    if "||" not in condition and re.search(_NEVER, condition):
        return f"if: {settings['if']}"
    return "continue-on-error" if is_true(settings.get("continue-on-error")) else ""


def _step(step: Table, variables: Table, matrix: Table, excuse: str) -> Step:
    variables = {name: str(value) for name, value in (variables | table(step, "env")).items()}
    shell = str(step.get("shell", ""))
    return Step(
        _filled(str(step.get("run") or _action(step)), variables, matrix),
        _filled(str(step.get("working-directory", "")), variables, {}),
        {name: _filled(value, {}, {}) for name, value in variables.items()},
        excuse or _excuse(step),
        stops_on_error=not shell.endswith("bash {0}"),
        fails_in_pipes=shell not in ("", "sh"),
    )


def _action(step: Table) -> str:
    """An action as the command that it is given, or else as a program of its own name."""
    action, inputs = str(step.get("uses", "")).partition("@")[0], table(step, "with")
    if action == "actions-rs/cargo":
        return f"cargo {inputs.get('command')} {inputs.get('args', '')}"
    if "gradle" in action and "arguments" in inputs:
        return f"gradle {inputs['arguments']}"
    if ".github/workflows/" in action and not action.startswith("./"):
        return f"{BORROWED} {action}"
    scripts = [script for key in _SCRIPT_INPUTS for script in texts(inputs.get(key)) if "github-script" not in action]
    return "\n".join(scripts) or ("" if action.startswith(("./", "actions/")) else f"action {action.replace('/', '-')}")


def _filled(text: str, variables: dict[str, str], matrix: Table) -> str:
    """A line that names the matrix is written out once for each of its values."""
    text = re.sub(r"\$\{\{\s*env\.(\w+)\s*\}\}", lambda match: variables.get(match[1], "$UNKNOWN"), text)
    used = re.findall(r"\$\{\{\s*matrix\.([\w-]+)\s*\}\}", text)
    if len(set(used)) == 1 and "include" not in matrix and (values := texts(matrix.get(used[0]))):
        parts = re.split(r"\$\{\{\s*matrix\.[\w-]+\s*\}\}", text)
        text = "\n".join(f"(\n{value.join(parts)}\n)" for value in values)
    return re.sub(r"(?s)\$\{\{.*?\}\}", "${UNKNOWN}", text)
