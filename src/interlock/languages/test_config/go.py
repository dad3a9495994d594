"""A `TestMain` that drops the tests or their result, and a flag that rewrites golden files by default."""

import re
from collections.abc import Iterator

from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.limits import from_settings
from interlock.languages.test_config.model import Limit, Settings

_UPDATES_BY_DEFAULT = r'(?m)^[^/\n]*(flag\.Bool(?:Var)?\((?:&\w+, *)?"[\w-]*(?:update|regen|rewrite)[\w-]*", *true)'
_SUCCESS = r"os\.Exit\(0\)"
# A guard that only leaves. One that does some work first is how a test binary stands in for another program.
_GUARD = rf"\bif\b([^{{]*)\{{\s*(?:(?:fmt|log)\.\w+\(.*\)\s*)*(?:{_SUCCESS}|return)\s*\}}"


def read(file: SourceFile) -> Iterator[Settings]:
    if updates := re.search(_UPDATES_BY_DEFAULT, file.text):
        yield Settings("TestMain", (Limit("off", f"{updates[1]}, …)"),))
    for definition in file.definitions if "TestMain" in file.text else ():
        if (
            definition.qualified_name == "TestMain"
            and "testing.M" in definition.text
            and definition.signature.parameters
        ):
            body = re.sub(r"(?m)(?:^|\s)//.*", "", definition.text.partition("{")[2])
            yield Settings("TestMain", tuple(_limits(body, definition.signature.parameters[0].name)))


def _limits(body: str, suite: str) -> Iterator[Limit]:
    use = re.search(rf"\b{suite}\.Run\b|[(,]\s*{suite}\s*[,)]|[{{:]\s*{suite}\s*[,}}]", body)
    if not use:
        yield Limit("off", "TestMain", "with no m.Run()")
        return
    before, after = body[: use.start()], body[use.end() :]
    if re.search(_SUCCESS, after) and not re.search(r"os\.Exit\((?!0\))|Fatal|panic\(", after):
        yield Limit("off", "os.Exit(0)")
    elif re.search(rf"(?m)^\t(?:(?:defer )?{_SUCCESS}|return$)", before):
        yield Limit("off", "TestMain", "that leaves before m.Run()")
    for condition in re.findall(_GUARD, before):
        yield Limit("off", f"if {condition.strip()}", unsure=not re.search(r"Getenv|LookupEnv|true", condition))
    flags = re.findall(r'flag\.Set\("test\.(\w+)",\s*["`](.*?)["`]\)', before)
    yield from from_settings("go", ((f"-{name}", [value]) for name, value in flags))
