"""The settings of pytest and coverage, and the tasks of tox, Poe, PDM, Hatch and Pixi."""

import re
from collections.abc import Iterator

from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.arguments import from_arguments, split
from interlock.languages.test_config.documents import Table, from_ini, from_toml, is_true, listed, table, texts
from interlock.languages.test_config.limits import from_settings
from interlock.languages.test_config.model import Settings, Step, Task
from interlock.languages.test_config.tasks import quoted, simple_task

_TASK_TABLES = {"poe": "poe.tasks", "pdm": "pdm.scripts", "task": "taskipy.tasks", "pixi": "pixi.tasks"}


def read(file: SourceFile) -> Iterator[Settings | Task]:
    if not file.path.endswith(".toml"):
        yield from _from_ini(from_ini(file.text))
    elif file.path.endswith("pyproject.toml"):
        yield from _from_tools(table(from_toml(file), "tool"))
    else:
        yield from _from_tools({"tox": from_toml(file)} if file.path.endswith("tox.toml") else from_toml(file))


def _from_ini(sections: Table) -> Iterator[Settings | Task]:
    for name, section in sections.items():
        if name in ("pytest", "tool:pytest"):
            yield _pytest(section)
        elif name in ("report", "coverage:report", "run", "coverage:run"):
            yield _coverage(section)
        elif name.partition(":")[0] == "testenv":
            yield _tox(name.partition(":")[2] or "testenv", table(sections, "testenv") | section)


def _from_tools(tools: Table) -> Iterator[Settings | Task]:
    if "pytest" in tools:
        yield _pytest(table(tools, "pytest") | table(tools, "pytest", "ini_options"))
    yield _coverage(table(tools, "coverage", "report"))
    yield _coverage(table(tools, "coverage", "run"))
    tox = table(tools, "tox")
    yield from _from_ini(from_ini(str(tox["legacy_tox_ini"]))) if "legacy_tox_ini" in tox else ()
    if base := table(tox, "env_run_base"):
        yield _tox("testenv", base)
    yield from (_tox(name, base | table(section)) for name, section in table(tox, "env").items())
    for tool, keys in _TASK_TABLES.items():
        yield from (simple_task(tool, name, task) for name, task in table(tools, *keys.split(".")).items())
    for environment, settings in table(tools, "hatch", "envs").items():
        prefix = "" if environment == "default" else f"{environment}:"
        yield from (simple_task("hatch", prefix + name, task) for name, task in table(settings, "scripts").items())


def _pytest(section: Table) -> Settings:
    words = {key: value if isinstance(value, list) else split(str(value)) for key, value in section.items()}
    options = [part for word in texts(words.get("addopts")) for part in _option_and_value(word)]
    settings = [(key, texts(values)) for key, values in words.items() if not _is_default(key, texts(values))]
    return Settings("pytest", from_settings("pytest", settings) + from_arguments("pytest", options))


def _option_and_value(word: str) -> list[str]:
    """A list may hold `-m not slow` as one word."""
    return [part.strip("'\"") for part in word.split(" ", 1)] if re.match(r"-[\w-]+ ", word) else [word]


def _is_default(key: str, values: list[str]) -> bool:
    """A list of prefixes that holds the usual one only adds to it."""
    is_prefixes = key in ("python_functions", "python_classes")
    return is_prefixes and any(value.lower().strip("*_") in ("test", "") for value in values)


def _coverage(section: Table) -> Settings:
    return Settings("coverage", from_settings("coverage", ((key, texts(value)) for key, value in section.items())))


def _tox(name: str, section: Table) -> Task:
    commands = section.get("commands") or ""
    if isinstance(commands, str):
        lines = commands.replace("\\\n", " ").split("\n")
    else:
        lines = [
            quoted([word for part in listed(command) for word in _tox_words(part)]) for command in listed(commands)
        ]
    ignored = "ignore_outcome" if is_true(section.get("ignore_outcome")) else ""
    settings = f"{section.get('setenv', '')}\n" + "\n".join(f"{k}={v}" for k, v in table(section, "set_env").items())
    variables = dict(re.findall(r"(?m)^\s*(\w+)\s*=\s*(.*)", settings))
    steps = []
    for line in filter(None, map(str.strip, lines)):
        line = re.sub(r"^[\w!{},.-]+:\s+", "", line)  # only for some factors
        excuse = "a leading -" if line.startswith("-") else ignored
        steps.append(Step(_substituted(line.lstrip("- ")), variables=variables, excused_by=excuse))
    return Task("tox", name, tuple(steps))


def _tox_words(part: object) -> list[str]:
    return texts(table(part).get("default") if isinstance(part, dict) else part)


def _substituted(line: str) -> str:
    line = re.sub(r"\{env_?python\}", "python", re.sub(r"\{(?:tox_?ini_?dir|tox_root)\}", ".", line))
    line = re.sub(r"(?<=\s)'?\{posargs(?::((?:[^{}]|\{[^{}]*\})*))?\}'?", lambda match: match[1] or "", line)
    return re.sub(r"\{(?:[^{}]|\{[^{}]*\})*\}", "$UNKNOWN", line)
