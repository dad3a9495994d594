"""Reads the runners' settings files, and the manifests that hold settings beside tasks."""

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.languages.nodes import Node, find_kinds, parts, unquote
from interlock.languages.source_file import SourceFile
from interlock.languages.test_config import ConfigFile
from interlock.languages.test_config.documents import (
    Table,
    enclosing_lines,
    flattened,
    from_ini,
    from_json,
    from_toml,
    from_xml,
    from_yaml,
    is_true,
    listed,
    table,
    texts,
    without_comments,
)
from interlock.languages.test_config.filters import (
    UNKNOWN,
    filters_of,
    from_arguments,
    from_settings,
    inverted,
    path_pattern,
    split,
)
from interlock.languages.test_config.model import RunnerSettings, Task, TaskStep, TestFilter
from interlock.languages.test_config.tasks import simple_task, tox_task

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_TASK_TABLES = {"poe": "poe.tasks", "pdm": "pdm.scripts", "task": "taskipy.tasks", "pixi": "pixi.tasks"}
_JAVASCRIPT_RUNNERS = {"jest": "jest", "vite": "vitest", "playwright": "playwright", "mocharc": "mocha", "ava": "mocha"}
_IN_PACKAGE = {"jest": "jest", "mocha": "mocha", "ava": "mocha", "nyc": "nyc", "c8": "nyc"}
_FORCED_SUCCESS = r"(?m)^[^/\n]*\bprocess\.(?:exitCode\s*=\s*0|(?:reallyE|e)xit\(0\))"
_STRING = r""""[^"\n]*"|'[^'\n]*'"""
_GRADLE_TEST_TASK = (
    r"(?:^|\.|\bval )(?:test|jvmTest|unitTests)\b|withType\W+(?:\w+\.)*(?:Test|AbstractTestTask)\b"
    r"""|(?:named|getByName)\b[^"']*["'](?:test|jvmTest)["']"""
)
_GRADLE_OTHER_BLOCKS = ("sourceSets", "reports", "jacoco", "dependencies", "configurations")
_GRADLE_TEST_SOURCES = (
    r"(?s)(?=.*\bsourceSets\b)(?=.*\b(?:test|[a-z]+Test)\b).*\b(?:java|kotlin)\W+(?:exclude|setExcludes)\b"
)
_CONDITION = r"(?:if|else|when|switch)\b"


def read_arguments(file: SourceFile, kind: ConfigFile) -> Iterator[RunnerSettings]:
    """Read a file that holds a runner's command-line arguments."""
    yield RunnerSettings(kind.runner, from_arguments(kind.runner, split(re.sub(r"(?m)^#.*", "", file.text))))


def read_text(file: SourceFile, kind: ConfigFile) -> Iterator[RunnerSettings]:
    """Read the settings that a kind's patterns find. One that is under a condition is unsure."""
    text = without_comments(file.text)
    lines, filters = text.split("\n"), list[TestFilter]()
    for meaning, pattern in kind.patterns.items():
        for found in re.finditer(pattern, text):
            index = text.count("\n", 0, found.end())
            code = re.sub(_STRING, "", "\n".join([lines[index], *enclosing_lines(lines, index)]))
            unsure = re.search(r"\b(?:if|unless|els(?:e|if)|when)\b", code) is not None
            filters += (
                each._replace(unsure=unsure) for each in filters_of(meaning, found["setting"], [found["value"]])
            )
    yield RunnerSettings(kind.runner, tuple(filters))


def read_xml(file: SourceFile, kind: ConfigFile) -> Iterator[RunnerSettings]:
    """Read XML whose keys are `parent.element` and `element.attribute`. One under a `Condition` is unsure."""
    yield RunnerSettings(kind.runner, tuple(_xml_filters(from_xml(file), kind.runner)))


def _xml_filters(root: "Element", runner: str) -> Iterator[TestFilter]:
    conditional = {inner for each in root.iter() if "Condition" in each.attrib for inner in each.iter()}
    parents = {child: each.tag for each in root.iter() for child in each}
    for element in root.iter():
        settings = [(f"{element.tag}.{name}", [value]) for name, value in element.attrib.items()]
        settings.append((f"{parents.get(element)}.{element.tag}", (element.text or "").strip().splitlines()))
        yield from (each._replace(unsure=element in conditional) for each in from_settings(runner, settings))


def read_phpunit(file: SourceFile) -> Iterator[RunnerSettings]:
    """Read PHPUnit's suites, groups and switches. What one suite excludes and another lists still runs."""
    root = from_xml(file)
    default = root.get("defaultTestSuite")
    suites = [each for each in root.iter("testsuite") if not default or each.get("name") in default.split(",")]
    filters = list(_xml_filters(root, "phpunit"))
    for suite in suites:
        filters += filters_of("only_path", "testsuite", _suite_paths(suite))
        others = [path for other in suites if other is not suite for path in _suite_paths(other)]
        for excluded in (_xml_path(each) for each in suite.iter("exclude")):
            if not any(f"{path}/".startswith(f"{excluded}/") or excluded.startswith(f"{path}/") for path in others):
                filters += filters_of("except_path", "exclude", [excluded])
    yield RunnerSettings("phpunit", tuple(filters))


def _suite_paths(suite: "Element") -> list[str]:
    listed_here = (each for each in suite if each.tag in ("directory", "file"))
    suffixes = ((each, each.get("suffix", "")) for each in listed_here)
    return [_xml_path(each) + ("" if "Test.php".endswith(suffix) else f"/**/*{suffix}") for each, suffix in suffixes]


def _xml_path(element: "Element") -> str:
    return posixpath.normpath((element.text or "").strip())


def read_python(file: SourceFile) -> Iterator[RunnerSettings | Task]:
    """Read the settings of pytest and coverage, and the tasks of tox, Poe, PDM, Hatch and Pixi."""
    if not file.path.endswith(".toml"):
        yield from _from_ini(from_ini(file.text))
    elif file.path.endswith("pyproject.toml"):
        yield from _from_tools(table(from_toml(file), "tool"))
    else:
        yield from _from_tools({"tox": from_toml(file)} if file.path.endswith("tox.toml") else from_toml(file))


def _from_ini(sections: Table) -> Iterator[RunnerSettings | Task]:
    for name, section in sections.items():
        if name in ("pytest", "tool:pytest"):
            yield _pytest(section)
        elif name in ("report", "coverage:report", "run", "coverage:run"):
            yield _coverage(section)
        elif name.partition(":")[0] == "testenv":
            yield tox_task(name.partition(":")[2] or "testenv", table(sections, "testenv") | section)


def _from_tools(tools: Table) -> Iterator[RunnerSettings | Task]:
    if "pytest" in tools:
        yield _pytest(table(tools, "pytest") | table(tools, "pytest", "ini_options"))
    yield _coverage(table(tools, "coverage", "report"))
    yield _coverage(table(tools, "coverage", "run"))
    tox = table(tools, "tox")
    yield from _from_ini(from_ini(str(tox["legacy_tox_ini"]))) if "legacy_tox_ini" in tox else ()
    if base := table(tox, "env_run_base"):
        yield tox_task("testenv", base)
    yield from (tox_task(name, base | table(section)) for name, section in table(tox, "env").items())
    for tool, keys in _TASK_TABLES.items():
        yield from (simple_task(tool, name, task) for name, task in table(tools, *keys.split(".")).items())
    for environment, settings in table(tools, "hatch", "envs").items():
        prefix = "" if environment == "default" else f"{environment}:"
        yield from (simple_task("hatch", prefix + name, task) for name, task in table(settings, "scripts").items())


def _pytest(section: Table) -> RunnerSettings:
    words = {key: value if isinstance(value, list) else split(str(value)) for key, value in section.items()}
    options = [part for word in texts(words.get("addopts")) for part in _option_and_value(word)]
    settings = [(key, texts(values)) for key, values in words.items() if not _is_default(key, texts(values))]
    return RunnerSettings("pytest", from_settings("pytest", settings) + from_arguments("pytest", options))


def _option_and_value(word: str) -> list[str]:
    """Split a word such as `-m not slow`, which a list may hold as one."""
    return [part.strip("'\"") for part in word.split(" ", 1)] if re.match(r"-[\w-]+ ", word) else [word]


def _is_default(key: str, values: list[str]) -> bool:
    """Return whether a list of prefixes holds the usual one, and so only adds to it."""
    is_prefixes = key in ("python_functions", "python_classes")
    return is_prefixes and any(value.lower().strip("*_") in ("test", "") for value in values)


def _coverage(section: Table) -> RunnerSettings:
    return RunnerSettings(
        "coverage", from_settings("coverage", ((key, texts(value)) for key, value in section.items()))
    )


def read_javascript(file: SourceFile) -> Iterator[RunnerSettings | Task]:
    """Read package scripts, and the settings of Jest, Vitest, Mocha, Playwright and nyc."""
    name = file.path.rpartition("/")[2].lstrip(".")
    runner = next((runner for prefix, runner in _JAVASCRIPT_RUNNERS.items() if name.startswith(prefix)), "nyc")
    if name in ("package.json", "deno.json"):
        yield from _package_json(from_json(file))
    elif name == "bunfig.toml":
        yield _javascript_settings("node", from_toml(file))
    elif re.search("(?i)setup|teardown", name):
        forced = re.search(_FORCED_SUCCESS, file.text)
        yield RunnerSettings(runner, (TestFilter("off", forced[0][forced[0].rindex("process.") :]),) if forced else ())
    elif file.language:
        yield from (_javascript_settings(runner, table(each)) for each in outermost_objects(file.root))
        yield RunnerSettings(runner, ())
    elif name.endswith((".json", ".jsonc", "rc", ".yml", ".yaml")):
        yield _javascript_settings(runner, from_yaml(file) if name.endswith("ml") else from_json(file))


def _package_json(package: Table) -> Iterator[RunnerSettings | Task]:
    yield from (
        _javascript_settings(runner, table(package, key)) for key, runner in _IN_PACKAGE.items() if key in package
    )
    scripts = table(package, "scripts") or table(package, "tasks")
    for name in scripts:
        own = (scripts.get(key) for key in (f"pre{name}", name, f"post{name}"))
        yield Task("npm", name, tuple(TaskStep(script) for script in own if isinstance(script, str)))


def _javascript_settings(runner: str, document: Table) -> RunnerSettings:
    filters = from_settings(runner, flattened(document))
    return RunnerSettings(runner, inverted(filters) if is_true(document.get("invert")) else filters)


def outermost_objects(root: Node, *, in_lists: bool = False) -> Iterator[object]:
    """Yield each object literal that is not part of another, as data. A computed value is `UNKNOWN`.

    So is an object in a list, unless `in_lists` asks for those.
    """
    end = 0
    for node in find_kinds(root, ["object"]):
        if node.range().start.index >= end:
            end = node.range().end.index
            yield _literal_value(node, in_lists)


def _literal_value(node: Node, in_lists: bool) -> object:
    kind = node.kind()
    if kind == "object":
        pairs = [(part.field("key") or part, part.field("value") or part) for part in parts(node)]
        return {
            unquote(key) if key.kind() == "string" else key.text(): _literal_value(value, in_lists)
            for key, value in pairs
        }
    if kind == "array":
        return [
            UNKNOWN if part.kind() == "object" and not in_lists else _literal_value(part, in_lists)
            for part in parts(node)
        ]
    if kind in ("string", "template_string"):
        return node.text()[1:-1].replace("\\\\", "\\")
    if kind == "regex":
        return node.text().rstrip("gimsuy")
    return node.text() if kind in ("number", "true", "false") else UNKNOWN


def read_cargo(file: SourceFile) -> Iterator[RunnerSettings]:
    """Read Cargo's targets and workspaces, and the settings of nextest and tarpaulin."""
    document = from_toml(file)
    if file.path.endswith("Cargo.toml"):
        yield RunnerSettings("cargo", (*_cargo_targets(document), *_cargo_workspace(document)))
    else:
        usual = {"profile": {name: table(document, "profile", name) for name in ("default", "ci")}}
        yield RunnerSettings("cargo", from_settings("cargo", flattened(document | usual)))


def _cargo_targets(manifest: Table) -> Iterator[TestFilter]:
    tests = [table(test) for test in listed(manifest.get("test"))]
    files = [f"tests/{test.get('name')}{{,.rs}}" if "path" not in test else str(test["path"]) for test in tests]
    programs = [table(program) for program in listed(manifest.get("bin"))]
    for target in [table(manifest, "lib")] if "lib" in manifest else programs:
        own = "^/src/" if "lib" in manifest else path_pattern(str(target.get("path", "src/main.rs")))
        yield from (TestFilter("except", f"{key} = false", "", own) for key in _switched_off(target))
    for test, file in zip(tests, files, strict=True):
        yield from (TestFilter("except", f"{key} = false", "", path_pattern(file)) for key in _switched_off(test))
        if features := texts(test.get("required-features")):
            yield TestFilter("except", "required-features", " ".join(features), path_pattern(file), unsure=True)
    if table(manifest, "lib").get("doctest") is False:
        yield TestFilter("lenient", "doctest = false")
    if table(manifest, "package").get("autotests") is False:
        listed_files = "|".join(map(path_pattern, files)) or "$"
        # One listed file may bring in the others as modules.
        yield TestFilter("except", "autotests = false", "", rf"^(?!{listed_files})/tests/[^/]+$", unsure=bool(tests))


def _switched_off(target: Table) -> list[str]:
    return [key for key in ("test", "harness") if target.get(key) is False]


def _cargo_workspace(manifest: Table) -> Iterator[TestFilter]:
    workspace, own = table(manifest, "workspace"), ["src", "tests"] if "package" in manifest else []
    for key in ("members", "default-members"):
        if members := texts(workspace.get(key)):
            # A path dependency is a member unlisted, and `--workspace` overrides the default members.
            yield from (each._replace(unsure=True) for each in filters_of("only_path", key, members + own))
    yield from filters_of("except_path", "exclude", texts(workspace.get("exclude")))


def read_maven(file: SourceFile) -> Iterator[RunnerSettings]:
    """Read the settings of Maven's Surefire and JaCoCo, and TestNG's suites."""
    root = from_xml(file)
    yield RunnerSettings("maven", tuple(_testng_suite(root) if root.tag == "suite" else _maven_project(root)))


def _maven_project(project: "Element") -> Iterator[TestFilter]:
    profiles = project.iterfind("profiles/profile")
    parts = [project, *(each for each in profiles if each.findtext("activation/activeByDefault") == "true")]
    properties = {each.tag: (each.text or "").strip() for part in parts for each in part.iterfind("properties/*")}
    own = ("skip", "test", "includes", "excludes")  # as properties, these names mean nothing to Surefire
    yield from from_settings("maven", ((key, [value]) for key, value in properties.items() if key not in own))
    for plugin in (plugin for part in parts for plugin in part.iterfind("build//plugin")):
        name = plugin.findtext("artifactId", "").strip()
        if name == "maven-surefire-plugin":
            yield from _surefire(plugin, properties)
        elif name == "jacoco-maven-plugin":
            for limit in plugin.iter("limit"):
                least = _maven_value(limit.find("minimum"), properties).rstrip("%")
                yield from filters_of("floor", f"minimum.{limit.findtext('counter', 'INSTRUCTION')}", [least])


def _surefire(plugin: "Element", properties: dict[str, str]) -> Iterator[TestFilter]:
    """Yield Surefire's filters. They are unsure if there are further executions, which usually run the rest."""
    executions = plugin.findall("executions/execution")
    default = [each for each in executions if each.findtext("id") == "default-test"]
    unsure = len(executions) > len(default)
    for holder in [plugin, *default]:
        options = holder.iterfind("configuration/*")
        settings = [(each.tag, [_maven_value(value, properties) for value in list(each) or [each]]) for each in options]
        yield from (each._replace(unsure=unsure) for each in from_settings("maven", settings))
        if holder.findtext("phase") == "none":
            yield TestFilter("off", "phase", "none", unsure=unsure)


def _maven_value(element: "Element | None", properties: dict[str, str]) -> str:
    text = "" if element is None else (element.text or "").strip()
    return re.sub(r"\$\{([^}]*)\}", lambda match: properties.get(match[1], match[0]), text)


def _testng_suite(suite: "Element") -> Iterator[TestFilter]:
    kept = [each.get("name", "") for tag in ("class", "package") for each in suite.iter(tag)]
    yield from filters_of("only_classes", "class", kept)
    yield from filters_of("except_names", "exclude", [each.get("name", "") for each in suite.iter("exclude")])


def read_gradle(file: SourceFile) -> Iterator[RunnerSettings]:
    """Read the settings of Gradle's `test` task, in Groovy or Kotlin."""
    filters = (each for blocks, line in _gradle_statements(file.text) for each in _gradle_filters(blocks, line))
    yield RunnerSettings("gradle", tuple(filters))


def _gradle_statements(text: str) -> Iterator[tuple[list[str], str]]:
    """Yield each statement, with the heads of the blocks around it."""
    text = re.sub(rf"({_STRING})|//.*|/\*[\s\S]*?\*/", r"\1", text)
    text = re.sub(r"onlyIf\s*\{\s*false\s*\}", "onlyIf false", re.sub(r"([,(])\s*\n", r"\1", text))
    blocks: list[str] = []
    for statement, end in re.findall(rf"""((?:{_STRING}|[^{{}};\n])*)([{{}};\n]|$)""", text):
        if end == "{":
            blocks = [*blocks, statement.strip()]
        elif statement.strip():
            yield blocks, statement.strip()
        blocks = blocks[:-1] if end == "}" else blocks


def _gradle_filters(blocks: list[str], statement: str) -> Iterator[TestFilter]:
    if re.match(_GRADLE_TEST_SOURCES, " ".join([*blocks, statement])):
        globs = [text[1:-1] for text in re.findall(_STRING, re.split("xclude", statement, maxsplit=1)[-1])]
        unsure = any(re.match(_CONDITION, head) for head in blocks)
        yield from (each._replace(unsure=unsure) for each in filters_of("except_glob", "exclude", globs))
        return
    setting = re.match(r"([\w.]*?)(\w+)(?:\.(?:set|add|addAll))?(?![\w.])\W*(.*)", statement)
    if not setting:
        return
    owner, name, rest = setting.groups()
    values = [text[1:-1] for text in re.findall(_STRING, statement)] or [rest.rstrip(") ")]
    if name == "systemProperty":
        name, *values = values
    if name in ("minimum", "minBound", "minValue"):
        yield from filters_of("floor", name, re.findall(r"\d+(?:\.\d+)?", rest)[:1])
    elif name == "excludedTaskNames":
        yield from filters_of("except_task", "excludedTaskNames", values)
    elif any(re.search(_GRADLE_TEST_TASK, head) for head in [*blocks, owner]) and not _is_in_other_block(blocks):
        unsure = any(re.match(_CONDITION, head) for head in blocks)
        yield from (each._replace(unsure=unsure) for each in from_settings("gradle", [(name, values)]))


def _is_in_other_block(blocks: list[str]) -> bool:
    return any(head.startswith(_GRADLE_OTHER_BLOCKS) for head in blocks)
