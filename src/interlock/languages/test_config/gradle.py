"""The settings of Gradle's `test` task, in Groovy or Kotlin."""

import re
from collections.abc import Iterator

from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.limits import from_settings, limits_of
from interlock.languages.test_config.model import Limit, Settings

_STRING = r""""[^"\n]*"|'[^'\n]*'"""
_TEST_TASK = r"""(?:^|\.)test\b|withType\W+Test\b|(?:named|getByName)\b[^"']*["']test["']"""
_OF_SOURCES = ("sourceSets", "reports", "jacoco", "dependencies", "configurations")
_CONDITION = r"(?:if|else|when|switch)\b"


def read(file: SourceFile) -> Iterator[Settings]:
    limits = (limit for blocks, line in _statements(file.text) for limit in _limits(blocks, line))
    yield Settings("gradle", tuple(limits))


def _statements(text: str) -> Iterator[tuple[list[str], str]]:
    """Each statement, with the heads of the blocks around it."""
    text = re.sub(rf"({_STRING})|//.*|/\*[\s\S]*?\*/", r"\1", text)
    text = re.sub(r"onlyIf\s*\{\s*false\s*\}", "onlyIf false", re.sub(r"([,(])\s*\n", r"\1", text))
    blocks: list[str] = []
    for statement, end in re.findall(rf"""((?:{_STRING}|[^{{}};\n])*)([{{}};\n]|$)""", text):
        if end == "{":
            blocks = [*blocks, statement.strip()]
        elif statement.strip():
            yield blocks, statement.strip()
        blocks = blocks[:-1] if end == "}" else blocks


def _limits(blocks: list[str], statement: str) -> Iterator[Limit]:
    setting = re.match(r"([\w.]*?)(\w+)(?:\.set)?(?![\w.])\W*(.*)", statement)
    if not setting:
        return
    owner, name, rest = setting.groups()
    values = [text[1:-1] for text in re.findall(_STRING, statement)] or [rest.rstrip(") ")]
    if name == "minimum":
        yield from limits_of("floor", name, re.findall(r"\d+(?:\.\d+)?", rest)[:1])
    elif name == "excludedTaskNames" or owner.endswith("excludedTaskNames."):
        yield from limits_of("except_task", "excludedTaskNames", values)
    elif any(re.search(_TEST_TASK, head) for head in [*blocks, owner]) and not _is_of_sources(blocks):
        unsure = any(re.match(_CONDITION, head) for head in blocks)
        yield from (limit._replace(unsure=unsure) for limit in from_settings("gradle", [(name, values)]))


def _is_of_sources(blocks: list[str]) -> bool:
    return any(head.startswith(_OF_SOURCES) for head in blocks)
