"""Parses `interlock.toml` and validates it against the schema. An error names the line."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import tomli

from interlock.model.text import did_you_mean
from interlock.policy.schema import SHIELD_MATCHERS, Schema, policy_schema, rule_schema
from interlock.policy.settings import POLICY_FILE, Catalogue, Policy, PolicyError, Table

MAX_POLICY_CHARACTERS = 500_000

KeyPath = tuple[str | int, ...]
_NEWER = "A newer interlock may know it."
_OWN_FAMILIES = ("custom/", "check/")
_TYPES: dict[str, tuple[str, tuple[type, ...]]] = {
    "string": ("a string", (str,)),
    "boolean": ("true or false", (bool,)),
    "integer": ("a whole number", (int,)),
    "number": ("a number", (int, float)),
    "array": ("a list", (list,)),
    "object": ("a table", (dict,)),
}


def parse(text: str, catalogue: Catalogue, path: str = POLICY_FILE) -> Policy:
    """Return one file's policy, without those that it extends. Errors call the file `path`."""
    if len(text) > MAX_POLICY_CHARACTERS:
        raise PolicyError(f"{path} is over {MAX_POLICY_CHARACTERS:,} characters", "Move shields to `shield_dirs`.")
    try:
        document = tomli.loads(text)
    except (ValueError, RecursionError) as error:
        last = max(1, len(text.splitlines()))
        line = min(getattr(error, "lineno", last), last)
        raise PolicyError(f"{path}:{line}: not valid TOML: {error}", "Correct that line.") from error
    if problem := first_problem(document, catalogue):
        raise PolicyError(f"{path}:{line_of(text, problem.place)}: {problem.message}", problem.hint)
    return Policy(document, catalogue)


def check_rule_names(document: Table, whole: Table, text: str, path: str) -> None:
    """Raise if a file sets a shield or a check that the `whole` policy, with all that it extends, does not have."""
    given = [rule for rule in document.get("rules", {}) if rule.startswith(_OWN_FAMILIES)]
    known = _own_rules(whole, given)
    for rule in given:
        if rule not in known:
            hint = f"{did_you_mean(rule, known)} If a shared policy has dropped it, take this line out.".strip()
            raise PolicyError(f"{path}:{line_of(text, ('rules', rule))}: unknown rule `{rule}`", hint)


def line_of(text: str, place: KeyPath) -> int:
    """Return the line of a key, or of the nearest table around it.

    `tomli` keeps no positions, so this follows the keys.
    """
    position, pattern = 0, ""
    for step in place:
        if isinstance(step, str):
            key = rf"""["']?{re.escape(step)}["']?"""
            pattern = rf"^[ \t]*\[+[ \t]*(?:[^\n\]]*\.)?{key}[ \t]*[.\]]|(?:^|[{{,.])[ \t]*{key}[ \t]*[=.]"
        starts = [match.start() for match in re.compile(pattern, re.MULTILINE).finditer(text, position)]
        if isinstance(step, int):  # only `[[tables]]` repeat their key
            starts = [start for start in starts if text[start:].lstrip(" \t").startswith("[[")][step:]
        position = starts[0] if starts else position
    return text.count("\n", 0, position) + 1


class PolicyProblem(NamedTuple):
    place: KeyPath
    message: str
    hint: str = "docs/policy.md describes each key."


def first_problem(document: Table, catalogue: Catalogue) -> PolicyProblem | None:
    problem = next(_against(policy_schema(_rule_schemas(document, catalogue)), document, ()), None)
    return problem or next(_beyond_the_schema(document), None)


def _rule_schemas(document: Table, catalogue: Catalogue) -> Schema:
    """Return the schema of each rule's setting. Only a rule that is given options is loaded to ask which it has."""
    given = document.get("rules")
    given = given if isinstance(given, dict) else {}
    own = _own_rules(document, list(given))
    if document.get("extends"):  # `check_rule_names` decides, once the shared policies are read
        own += [rule for rule in given if rule.startswith(_OWN_FAMILIES)]
    schemas = dict.fromkeys([*catalogue.recommended, *own], rule_schema({}))
    for rule in given.keys() & catalogue.recommended.keys():
        if isinstance(given[rule], dict):
            schemas[rule] = rule_schema(catalogue.options(rule))
    return schemas


def _own_rules(document: Table, given: list[str]) -> list[str]:
    own = [f"custom/{name}" for name in _names(document, "shield", "id")]
    own += [f"check/{name}" for name in _names(document, "check", "name")]
    return own + [rule for rule in given if rule.startswith("custom/") and document.get("shield_dirs")]


def _names(document: Table, key: str, field: str) -> list[Any]:
    tables = document.get(key)
    return [table.get(field) for table in tables if isinstance(table, dict)] if isinstance(tables, list) else []


def _against(schema: Schema, value: Any, place: KeyPath) -> Iterator[PolicyProblem]:
    if "anyOf" in schema:
        schema = schema["anyOf"][isinstance(value, dict)]
    name = next((f"`{step}`" for step in reversed(place) if isinstance(step, str)), "the policy")
    if fault := _wrong_value(schema, value):
        yield PolicyProblem(place, f"{name} {fault}", *([_NEWER] if "enum" in schema else []))
    elif isinstance(value, list):
        for number, item in enumerate(value):
            yield from _against(schema.get("items", {}), item, (*place, number))
    elif "properties" in schema:
        yield from _against_table(schema, value, place, name)


def _against_table(schema: Schema, table: Table, place: KeyPath, name: str) -> Iterator[PolicyProblem]:
    known = schema["properties"]
    for key, value in table.items():
        if key in known:
            yield from _against(known[key], value, (*place, key))
        else:
            noun = "rule" if place == ("rules",) else "key"
            yield PolicyProblem((*place, key), f"unknown {noun} `{key}`", f"{did_you_mean(key, list(known))} {_NEWER}")
    for key in schema["required"]:
        if key not in table:
            yield PolicyProblem(place, f"{name} needs `{key}`")


def _wrong_value(schema: Schema, value: Any) -> str | None:
    if "enum" in schema and not any(type(value) is type(choice) and value == choice for choice in schema["enum"]):
        return f"must be {' or '.join(f'`{choice}`' for choice in schema['enum'])}, not `{value}`"
    wanted = schema.get("type", [])
    types = [_TYPES[name] for name in ([wanted] if isinstance(wanted, str) else wanted)]
    if types and not any(type(value) in classes for _, classes in types):
        return f"must be {' or '.join(description for description, _ in types)}"
    if isinstance(value, str) and len(value.strip()) < schema.get("minLength", 0):
        return "must not be empty"
    if "pattern" in schema and not re.search(schema["pattern"], value):
        return "may hold only letters, digits, `.`, `-` and `_`"
    if "minimum" in schema and not value >= schema["minimum"]:
        return f"must be at least {schema['minimum']}"
    if "exclusiveMinimum" in schema and not schema["exclusiveMinimum"] < value < float("inf"):
        return f"must be a finite number above {schema['exclusiveMinimum']}"
    return None


def _beyond_the_schema(document: Table) -> Iterator[PolicyProblem]:
    for key, field in (("shield", "id"), ("check", "name")):
        names = _names(document, key, field)
        for number, name in enumerate(names):
            if name in names[:number]:
                yield PolicyProblem((key, number, field), f"a second {key} is named `{name}`", "Rename one of them.")
    for number, shield in enumerate(document.get("shield", [])):
        matchers = [matcher for matcher in SHIELD_MATCHERS if matcher in shield]
        if len(matchers) != 1:
            choices = ", ".join(f"`{matcher}`" for matcher in SHIELD_MATCHERS)
            yield PolicyProblem(("shield", number), f"shield `{shield['id']}` needs exactly one of {choices}")
        elif matchers[0] in ("pattern", "rule") and "language" not in shield:
            yield PolicyProblem(("shield", number), f"shield `{shield['id']}` needs `language` for its `{matchers[0]}`")
