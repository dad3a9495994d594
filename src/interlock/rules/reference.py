"""Renders a rule's page from the rule itself. `interlock rules` and the manual both print it."""

import difflib

from interlock.languages.catalogue import LANGUAGES, other_endings
from interlock.rules.rule import Example, Rule


def page(rule: Rule, level: str) -> str:
    """Return the page as Markdown that also reads well as plain text."""
    titles = [language.title for language in LANGUAGES if language.name in rule.languages]
    titles += [f"`{ending}` files" for ending in other_endings(rule.id)]
    file = [f"Level: {level}." + (" Only warns until the turn ends." if rule.waits and level == "block" else "")]
    file += [f"Languages: {'; '.join(titles)}."] if titles else []
    file += [f"Option `{name}`, by default {_as_toml(default)}." for name, default in rule.options.items()]
    sections = (("Finds", rule.finds), ("Why", rule.why), ("Fix", rule.fix), ("Cannot see", rule.cannot_see))
    paragraphs = [
        f"## {rule.id}",
        f"{rule.summary[:1].upper()}{rule.summary[1:].rstrip('.')}.",
        " ".join(file),
        *(f"**{title}.** {text}" for title, text in sections if text),
        *([_example(rule.example)] if rule.example else []),
    ]
    return "\n\n".join(paragraphs) + "\n"


def _as_toml(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_as_toml, value)) or "empty"
    return f"`{str(value).lower() if isinstance(value, bool) else value}`"


def _example(example: Example) -> str:
    if example.command:
        return f"```sh\n{example.command}\n```"
    lines = []
    for path in {**example.before, **example.after}:
        old = example.before.get(path, "")
        new = example.after.get(path, old) or ""
        changes = (line.rstrip() for line in difflib.ndiff(old.splitlines(), new.splitlines()) if line[0] != "?")
        lines += [f"# {path}", *changes]
    return "\n".join(["```diff", *lines, "```"])
