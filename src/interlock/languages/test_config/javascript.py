"""Package scripts, and the settings of Jest, Vitest, Mocha, Playwright and nyc."""

import re
from collections.abc import Iterator

from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.documents import Table, flattened, from_json, from_toml, from_yaml, is_true, table
from interlock.languages.test_config.limits import UNKNOWN, from_settings, inverted
from interlock.languages.test_config.model import Limit, Settings, Step, Task

_BY_NAME = {"jest": "jest", "vite": "vitest", "playwright": "playwright", "mocharc": "mocha", "ava": "mocha"}
_IN_PACKAGE = {"jest": "jest", "mocha": "mocha", "ava": "mocha", "nyc": "nyc", "c8": "nyc"}
_FORCED_SUCCESS = r"(?m)^[^/\n]*\bprocess\.(?:exitCode\s*=\s*0|(?:reallyE|e)xit\(0\))"


def read(file: SourceFile) -> Iterator[Settings | Task]:
    name = file.path.rpartition("/")[2].lstrip(".")
    runner = next((runner for prefix, runner in _BY_NAME.items() if name.startswith(prefix)), "nyc")
    if name in ("package.json", "deno.json"):
        yield from _package(from_json(file))
    elif name == "bunfig.toml":
        yield _settings("node", from_toml(file))
    elif re.search("(?i)setup|teardown", name):
        forced = re.search(_FORCED_SUCCESS, file.text)
        yield Settings(runner, (Limit("off", forced[0][forced[0].rindex("process.") :]),) if forced else ())
    elif file.language:
        from interlock.languages.test_config.objects import outermost_objects

        yield from (_settings(runner, table(each)) for each in outermost_objects(file.root, UNKNOWN))
        yield Settings(runner, ())
    elif name.endswith((".json", ".jsonc", "rc", ".yml", ".yaml")):
        yield _settings(runner, from_yaml(file) if name.endswith("ml") else from_json(file))


def _package(package: Table) -> Iterator[Settings | Task]:
    yield from (_settings(runner, table(package, key)) for key, runner in _IN_PACKAGE.items() if key in package)
    scripts = table(package, "scripts") or table(package, "tasks")
    for name in scripts:
        own = (scripts.get(key) for key in (f"pre{name}", name, f"post{name}"))
        yield Task("npm", name, tuple(Step(script) for script in own if isinstance(script, str)))


def _settings(runner: str, document: Table) -> Settings:
    limits = from_settings(runner, flattened(document))
    return Settings(runner, inverted(limits) if is_true(document.get("invert")) else limits)
