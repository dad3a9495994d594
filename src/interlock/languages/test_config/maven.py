"""The settings of Maven's Surefire and JaCoCo, and TestNG's suites."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.arguments import from_arguments, split
from interlock.languages.test_config.limits import from_settings, limits_of
from interlock.languages.test_config.model import Limit, Malformed, Settings


def read(file: SourceFile) -> Iterator[Settings]:
    if file.path.endswith("maven.config"):
        yield Settings("maven", from_arguments("maven", split(re.sub(r"(?m)^#.*", "", file.text))))
        return
    try:
        root = fromstring(re.sub(r"""<\?xml.*?\?>|<!DOCTYPE[^>]*>|\sxmlns=("[^"]*"|'[^']*')""", "", file.text))
    except ParseError as error:
        raise Malformed from error
    yield Settings("maven", tuple(_suite(root) if root.tag == "suite" else _project(root)))


def _project(project: Element) -> Iterator[Limit]:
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
                least = _text(limit.find("minimum"), properties).rstrip("%")
                yield from limits_of("floor", f"minimum.{limit.findtext('counter', 'INSTRUCTION')}", [least])


def _surefire(plugin: Element, properties: dict[str, str]) -> Iterator[Limit]:
    """Further executions usually run what the first leaves out."""
    executions = plugin.findall("executions/execution")
    default = [each for each in executions if each.findtext("id") == "default-test"]
    unsure = len(executions) > len(default)
    for holder in [plugin, *default]:
        options = holder.iterfind("configuration/*")
        settings = [(each.tag, [_text(value, properties) for value in list(each) or [each]]) for each in options]
        yield from (limit._replace(unsure=unsure) for limit in from_settings("maven", settings))
        if holder.findtext("phase") == "none":
            yield Limit("off", "phase", "none", unsure=unsure)


def _text(element: Element | None, properties: dict[str, str]) -> str:
    text = "" if element is None else (element.text or "").strip()
    return re.sub(r"\$\{([^}]*)\}", lambda match: properties.get(match[1], match[0]), text)


def _suite(suite: Element) -> Iterator[Limit]:
    kept = [each.get("name", "") for tag in ("class", "package") for each in suite.iter(tag)]
    yield from limits_of("only_classes", "class", kept)
    yield from limits_of("except_names", "exclude", [each.get("name", "") for each in suite.iter("exclude")])
