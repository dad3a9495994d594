"""Every key of `interlock.toml`, as a JSON Schema. Validation and editors both read it from here."""

from typing import Any

from interlock.policy.settings import Catalogue, Table

Schema = dict[str, Any]
FORMAT_VERSION = 1
NAME = r"^[A-Za-z0-9][\w.-]*$"
SHIELD_MATCHERS = ("pattern", "rule", "regex", "run")
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}


def _text(description: str, **more: object) -> Schema:
    return {"type": "string", "minLength": 1, "description": description, **more}


def _texts(description: str) -> Schema:
    return {"type": "array", "items": {"type": "string", "minLength": 1}, "description": description}


def _choice(description: str, *choices: object) -> Schema:
    return {"enum": list(choices), "description": description}


def _table(properties: Schema, *required: str) -> Schema:
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def _tables(description: str, properties: Schema, *required: str) -> Schema:
    return {"type": "array", "items": _table(properties, *required), "description": description}


LEVEL = _choice("What a finding does.", "block", "warn", "off")
_BOUNDARY = {
    "from": {**_texts("The files that this holds for."), "type": ["string", "array"]},
    "forbid": _texts("Globs of files, or names of packages, that they may not import."),
    "why": _text("The reason, which the agent reads."),
}
_SHIELD = {
    "id": _text("The rule's name, after `custom/`.", pattern=NAME),
    "language": _text("A language that ast-grep parses. Needed by `pattern` and `rule`."),
    "pattern": _text("An ast-grep pattern."),
    "rule": {"type": "object", "description": "An ast-grep rule."},
    "constraints": {"type": "object", "description": "ast-grep rules that the pattern's variables must meet."},
    "utils": {"type": "object", "description": "ast-grep rules that `rule` refers to by name."},
    "regex": _text("A Python regular expression."),
    "run": _text("A command that judges the added lines."),
    "paths": _texts("The files to look at. Default: all."),
    "message": _text("What is wrong."),
    "fix": _text("What to do instead."),
    "why": _text("The reason."),
    "blocks": _texts("Examples that must be found."),
    "allows": _texts("Examples that must pass."),
}
_CHECK = {
    "name": _text("The rule's name, after `check/`.", pattern=NAME),
    "run": _text("The command, run by the shell from the repository's root."),
    "at": {"type": "array", "items": _choice("A gate.", "stop", "commit"), "description": "Default: both."},
    "paths": _texts("Run only when one of these changed. Default: any file."),
    "timeout": {"type": "number", "exclusiveMinimum": 0, "description": "Seconds. Default: 300."},
    "report": _text("The JUnit XML that the command writes, from the repository's root. May be a glob."),
}
_CONSUMER = {
    "path": _text("Another checkout, relative to this one. May be a glob."),
    "optional": {"type": "boolean", "description": "Skip it, instead of failing, where it is missing."},
}
_TESTS = {
    "paths": _texts("Test files, beside each framework's own conventions."),
    "assertions": _texts("Names of functions that assert. `*` is a wildcard."),
}


def policy_schema(rules: Schema) -> Schema:
    return _table(
        {
            "version": _choice("The version of this format.", FORMAT_VERSION),
            "extends": _texts("Policies to build on: `git+URL[@REV][#PATH]`, or a path."),
            "preset": _choice("`strict` sets every rule to block.", "recommended", "strict"),
            "exclude": _texts("Files that no rule judges."),
            "protect": _texts("Files that change only with a person's approval."),
            "append_only": _texts("Where files may be added, and never changed or removed."),
            "deny_commands": _texts("Commands that an agent may not run."),
            "shield_dirs": _texts("Folders of ast-grep YAML rules."),
            "on_error": _choice("What a gate does when it could not check.", "block", "warn"),
            "tests": _table(_TESTS),
            "rules": _table(rules),
            "boundary": _tables("Imports that are not allowed.", _BOUNDARY, "from", "forbid"),
            "shield": _tables("The project's own rules.", _SHIELD, "id"),
            "check": _tables("The project's own commands.", _CHECK, "name", "run"),
            "consumer": _tables("Checkouts that import this one.", _CONSUMER, "path"),
        }
    )


def rule_schema(options: Table) -> Schema:
    """Return the schema of a rule's setting: a level, or a table whose options have the types of their defaults."""
    typed = {name: _like(default) for name, default in options.items()}
    return {"anyOf": [LEVEL, _table({"level": LEVEL, "exclude": _texts("Files that this rule skips."), **typed})]}


def published_schema(catalogue: Catalogue) -> Schema:
    schema = policy_schema({rule: rule_schema(catalogue.options(rule)) for rule in catalogue.recommended})
    schema["properties"]["rules"]["patternProperties"] = {"^(custom|check)/": rule_schema({})}
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "interlock.toml", **schema}


def _like(default: object) -> Schema:
    if isinstance(default, list | tuple):
        return {"type": "array", "items": {"type": "string"}, "default": list(default)}
    bound = {"minimum": 0} if type(default) in (int, float) else {}
    return {"type": _JSON_TYPES[type(default)], "default": default, **bound}
