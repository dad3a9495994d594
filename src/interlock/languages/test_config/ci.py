"""The jobs of GitLab CI, CircleCI, Travis, Azure Pipelines, Jenkins and the services that are like them."""

import re
from collections.abc import Iterator

from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.documents import Table, from_yaml, is_true, listed, table, texts
from interlock.languages.test_config.model import BORROWED, Step, Task, Trigger

_SCRIPT_KEYS = ("script", "run", "command", "commands", "bash", "pwsh", "test_script")
_MAY_FAIL = ("allow_failure", "continueOnError", "soft_fail")
_JENKINS_STEP = r"""(?s)\b(?:sh|bat)\b[\s(]*([^'"\n]*?)('{3}|"{3}|['"])(.*?)\2([^\n]*)"""
_INCLUDED = r"(?m)(?:[ {-](?:template|file|remote|component): *|^ *- (?=[\w-]+/[\w-]*test))['\"]?([\w./:-]+)"
_MOST_TABLES = 20_000  # aliases can make a small file a vast tree


def read(file: SourceFile) -> Iterator[Task]:
    if file.path.endswith("Jenkinsfile"):
        yield Task("ci", "the pipeline", tuple(_jenkins_steps(file.text)))
        return
    document = from_yaml(file)
    variables = {name: str(value) for name, value in table(document, "variables").items()}
    blank = Step("", variables=variables, stops_on_error=True, fails_in_pipes=True)
    for name, job in (document | {"jobs": None} | table(document, "jobs")).items():
        if not name.startswith("."):
            written = _extended(table(job), document) or {name: job}
            yield Task("ci", name, tuple(_steps(written, blank)), triggers=_triggers(written))
    has_default_script = file.path.endswith(".travis.yml") and "script" not in document
    if borrowed := re.findall(_INCLUDED, file.text) + ["by-language"] * has_default_script:
        yield Task("ci", "included jobs", tuple(Step(f"{BORROWED} {name}") for name in borrowed))


def _extended(job: Table, document: Table) -> Table:
    parents = [table(document, name) for name in texts(job.get("extends"))] + listed(job.get("<<"))
    return {key: value for parent in [*parents, job] for key, value in table(parent).items() if key != "<<"}


def _triggers(job: Table) -> tuple[Trigger, ...]:
    """GitLab's `changes`, under `rules` or `only`. A filter that holds a variable is taken to pass everything."""
    rules = [table(rule) for rule in listed(job.get("rules")) if table(rule).get("when") not in ("never", "manual")]
    changes = [rule.get("changes") for rule in rules or [table(job, "only")]]
    globs = [texts(table(each).get("paths") or each) for each in changes]
    return tuple(Trigger(() if "$" in "".join(each) else tuple(each)) for each in globs)


def _steps(job: Table, blank: Step) -> Iterator[Step]:
    pending = [(job, blank)]
    for _ in range(_MOST_TABLES):
        if not pending:
            return
        settings, outer = pending.pop()
        variables = {**outer.variables, **{name: str(value) for name, value in table(settings, "variables").items()}}
        step = outer._replace(excused_by=outer.excused_by or _excuse(settings), variables=variables)
        for key, value in settings.items():
            if key in _SCRIPT_KEYS and (lines := texts(value)):
                yield step._replace(script="\n".join(lines))
            pending += [(table(each), step) for each in listed(value) if isinstance(each, dict)]


def _excuse(settings: Table) -> str:
    whens = [table(rule).get("when") for rule in listed(settings.get("rules")) or [settings]]
    if all(when in ("manual", "never") for when in whens):
        return f"when: {whens[0]}"
    if off := next((key for key in ("enabled", "condition") if settings.get(key) == "false"), None):
        return f"{off}: false"
    return next((key for key in _MAY_FAIL if is_true(settings.get(key))), "")


def _jenkins_steps(text: str) -> Iterator[Step]:
    for before, _, script, after in re.findall(_JENKINS_STEP, re.sub(r"(?m)^\s*//.*", "", text)):
        yield Step(script, excused_by="returnStatus" if "returnStatus" in before + after else "", stops_on_error=True)
