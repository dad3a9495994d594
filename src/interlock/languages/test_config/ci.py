"""Reads the jobs of GitHub Actions, GitLab CI, CircleCI, Travis, Azure Pipelines, Jenkins and services like them."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import product
from math import prod

from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.documents import Table, from_yaml, is_true, listed, table, texts
from interlock.languages.test_config.model import SHARED_JOBS, Task, TaskStep, Trigger

_ON_A_CHANGE = ("push", "pull_request", "pull_request_target", "merge_group", "workflow_call", "workflow_run")
_NEVER = r"(?:^|&&)\s*(?:false|0|github\.event_name\s*==\s*'(?:workflow_dispatch|schedule|never)')\s*(?:$|&&)"
_SCRIPT_INPUTS = ("run", "command", "script", "coverageCommand", "test-script")
_SCRIPT_KEYS = ("script", "run", "command", "commands", "bash", "pwsh", "test_script")
_MAY_FAIL = ("allow_failure", "continueOnError", "soft_fail")
_JENKINS_STEP = r"""(?s)\b(?:sh|bat)\b[\s(]*([^'"\n]*?)('{3}|"{3}|['"])(.*?)\2([^\n]*)"""
_INCLUDED = r"(?m)(?:[ {-](?:template|file|remote|component): *|^ *- (?=[\w-]+/[\w-]*test))['\"]?([\w./:-]+)"
_EXPRESSION = r"(?s)\$\{\{.*?\}\}"
_OF_THE_MATRIX = r"\$\{\{\s*matrix\.([\w.-]+)\s*\}\}"
_PLAIN_WORDS = r"[\w ./:=,@+-]*"
_MOST_JOBS = 256  # GitHub's own limit on a matrix
_MOST_TABLES = 20_000  # aliases can make a small file a vast tree


def read_github(file: SourceFile) -> Iterator[Task]:
    """Read the jobs of a GitHub workflow, or the steps of a composite action."""
    workflow = from_yaml(file)
    suppressor = "" if "runs" in workflow or _runs_on_a_change(workflow.get("on")) else "on:"
    for name, written in (table(workflow, "jobs") or {file.path: workflow.get("runs")}).items():
        job = table(written)
        defaults = table(workflow, "defaults", "run") | table(job, "defaults", "run")
        variables = table(workflow, "env") | table(job, "env")
        steps = [defaults | table(step) for step in listed(job.get("steps"))] or [job]
        matrix = table(job, "strategy", "matrix")
        yield Task(
            "ci",
            name,
            tuple(_github_step(step, variables, matrix, suppressor or _github_suppressor(job)) for step in steps),
            tuple(f"{key}: {value}" for key, values in matrix.items() for value in texts(values) if "$" not in value),
            _github_triggers(workflow.get("on")),
        )


def _runs_on_a_change(triggers: object) -> bool:
    events = table(triggers) or dict.fromkeys(texts(triggers))
    return any(event in _ON_A_CHANGE and not _filters_all(table(conditions)) for event, conditions in events.items())


def _github_triggers(written: object) -> tuple[Trigger, ...]:
    events = table(written) or dict.fromkeys(texts(written))
    conditions = [table(each) for event, each in events.items() if event in _ON_A_CHANGE]
    found = (Trigger(_globs(each, "paths"), _globs(each, "branches")) for each in conditions if set(each) != {"tags"})
    return tuple(dict.fromkeys(found))


def _globs(conditions: Table, key: str) -> tuple[str, ...]:
    ignored = [glob[1:] if glob.startswith("!") else f"!{glob}" for glob in texts(conditions.get(f"{key}-ignore"))]
    return ("**", *ignored) if ignored else tuple(texts(conditions.get(key)))


def _filters_all(conditions: Table) -> bool:
    ignored = texts(conditions.get("paths-ignore")) + texts(conditions.get("branches-ignore"))
    return set(conditions) == {"tags"} or not {"**", "**/*"}.isdisjoint(ignored)


def _github_suppressor(settings: Table) -> str:
    condition = str(settings.get("if", "")).strip("${} \n")
    if "||" not in condition and re.search(_NEVER, condition):
        return f"if: {settings['if']}"
    return "continue-on-error" if is_true(settings.get("continue-on-error")) else ""


def _github_step(step: Table, variables: Table, matrix: Table, suppressor: str) -> TaskStep:
    variables = {name: str(value) for name, value in (variables | table(step, "env")).items()}
    shell = str(step.get("shell", ""))
    return TaskStep(
        _filled(str(step.get("run") or _action(step)), variables, matrix),
        _filled(str(step.get("working-directory", "")), variables, {}),
        {name: _filled(value, {}, {}) for name, value in variables.items()},
        suppressor or _github_suppressor(step),
        stops_on_error=not shell.endswith("bash {0}"),
        fails_in_pipes=shell not in ("", "sh"),
    )


def _action(step: Table) -> str:
    """Return the command that an action is given, or else a program of the action's own name."""
    action, inputs = str(step.get("uses", "")).partition("@")[0], table(step, "with")
    if action == "actions-rs/cargo":
        return f"cargo {inputs.get('command')} {inputs.get('args', '')}"
    if "gradle" in action and "arguments" in inputs:
        return f"gradle {inputs['arguments']}"
    if ".github/workflows/" in action and not action.startswith("./"):
        return f"{SHARED_JOBS} {action}"
    scripts = [script for key in _SCRIPT_INPUTS for script in texts(inputs.get(key)) if "github-script" not in action]
    return "\n".join(scripts) or ("" if action.startswith(("./", "actions/")) else f"action {action.replace('/', '-')}")


def _filled(text: str, variables: Mapping[str, str], matrix: Table) -> str:
    """Fill in a script's expressions. A script that names the matrix is written out once for each of its jobs."""
    text = re.sub(r"\$\{\{\s*env\.(\w+)\s*\}\}", lambda match: variables.get(match[1], "$UNKNOWN"), text)
    text = _with_variables(text, variables)
    if re.search(_OF_THE_MATRIX, text) and (jobs := _matrix_jobs(matrix)):
        scripts = dict.fromkeys(re.sub(_OF_THE_MATRIX, partial(_matrix_value, job), text) for job in jobs)
        text = "\n".join(f"(\n{script}\n)" for script in scripts)
    return re.sub(_EXPRESSION, "${UNKNOWN}", text)


def _with_variables(script: str, variables: Mapping[str, str]) -> str:
    """Fill in `$NAME` where the job gives it plain words, and the script does not set it again."""

    def value_of(use: re.Match[str]) -> str:
        name = use[1] or use[2]
        is_plain = name in variables and re.fullmatch(_PLAIN_WORDS, re.sub(_OF_THE_MATRIX, "", variables[name]))
        return variables[name] if is_plain and not re.search(rf"(?<![$\w{{]){name}\b", script) else use[0]

    return re.sub(r"\$(?:(\w+)|\{(\w+)\})", value_of, script)


def _matrix_jobs(matrix: Table) -> list[Table]:
    """Return the values of each job that a matrix makes, or none if that takes a run to tell."""
    axes = {key: listed(values) for key, values in matrix.items() if key not in ("include", "exclude")}
    included, excluded = (listed(matrix.get(key)) for key in ("include", "exclude"))
    if not all(isinstance(each, dict) for each in included) or prod(map(len, axes.values())) > _MOST_JOBS:
        return []
    crossed = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())] if axes else []
    kept = [
        job
        for job in crossed
        if not any(each and table(each).items() <= job.items() for each in excluded if isinstance(each, dict))
    ]
    added = []
    for entry in map(table, included[:_MOST_JOBS]):
        extended = [job for job in kept if all(job[key] == entry[key] for key in axes.keys() & entry.keys())]
        for job in extended:
            job.update(entry)
        added += [] if extended else [entry]
    return [*kept, *added]


def _matrix_value(job: Table, use: re.Match[str]) -> str:
    """Return what `matrix.a.b` is in one job. A key that the job lacks is empty."""
    *owners, key = use[1].split(".")
    if owners and isinstance(job.get(owners[0]), str):  # an expression gives it
        return use[0]
    return " ".join(texts(table(job, *owners).get(key))).strip()


def read_other_ci(file: SourceFile) -> Iterator[Task]:
    if file.path.endswith("Jenkinsfile"):
        yield Task("ci", "the pipeline", tuple(_jenkins_steps(file.text)))
        return
    document = from_yaml(file)
    variables = {name: str(value) for name, value in table(document, "variables").items()}
    blank = TaskStep("", variables=variables, stops_on_error=True, fails_in_pipes=True)
    for name, job in (document | {"jobs": None} | table(document, "jobs")).items():
        if not name.startswith("."):
            written = _extended(table(job), document) or {name: job}
            yield Task("ci", name, tuple(_steps(written, blank)), triggers=_triggers(written))
    has_default_script = file.path.endswith(".travis.yml") and "script" not in document
    if borrowed := re.findall(_INCLUDED, file.text) + ["by-language"] * has_default_script:
        yield Task("ci", "included jobs", tuple(TaskStep(f"{SHARED_JOBS} {name}") for name in borrowed))


def _extended(job: Table, document: Table) -> Table:
    parents = [table(document, name) for name in texts(job.get("extends"))] + listed(job.get("<<"))
    return {key: value for parent in [*parents, job] for key, value in table(parent).items() if key != "<<"}


def _triggers(job: Table) -> tuple[Trigger, ...]:
    """Read GitLab's `changes`, under `rules` or `only`. A filter that holds a variable is taken to pass everything."""
    rules = [table(rule) for rule in listed(job.get("rules")) if table(rule).get("when") not in ("never", "manual")]
    changes = [rule.get("changes") for rule in rules or [table(job, "only")]]
    globs = [texts(table(each).get("paths") or each) for each in changes]
    return tuple(Trigger(() if "$" in "".join(each) else tuple(each)) for each in globs)


def _steps(job: Table, blank: TaskStep) -> Iterator[TaskStep]:
    pending = [(job, blank)]
    for _ in range(_MOST_TABLES):
        if not pending:
            return
        settings, outer = pending.pop()
        variables = {**outer.variables, **{name: str(value) for name, value in table(settings, "variables").items()}}
        step = outer._replace(suppressed_by=outer.suppressed_by or _suppressor(settings), variables=variables)
        for key, value in settings.items():
            if key in _SCRIPT_KEYS and (lines := texts(value)):
                yield step._replace(script=_with_variables("\n".join(lines), variables))
            pending += [(table(each), step) for each in listed(value) if isinstance(each, dict)]


def _suppressor(settings: Table) -> str:
    whens = [table(rule).get("when") for rule in listed(settings.get("rules")) or [settings]]
    if all(when in ("manual", "never") for when in whens):
        return f"when: {whens[0]}"
    if off := next((key for key in ("enabled", "condition") if settings.get(key) == "false"), None):
        return f"{off}: false"
    return next((key for key in _MAY_FAIL if is_true(settings.get(key))), "")


def _jenkins_steps(text: str) -> Iterator[TaskStep]:
    for before, _, script, after in re.findall(_JENKINS_STEP, re.sub(r"(?m)^\s*//.*", "", text)):
        yield TaskStep(
            script, suppressed_by="returnStatus" if "returnStatus" in before + after else "", stops_on_error=True
        )
