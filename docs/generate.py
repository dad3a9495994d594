"""`make docs`: writes the pages and the schema that come from the code. A test fails if they are out of date."""

import json
from collections.abc import Iterable
from pathlib import Path

from interlock.languages.catalogue import LANGUAGES
from interlock.policy.schema import published_schema
from interlock.rules.catalogue import CATALOGUE, RECOMMENDED, load
from interlock.rules.reference import page
from interlock.rules.rule import Rule

DOCS = Path(__file__).parent
NOTE = "<!-- Written by `make docs` from the rules' own files. -->\n"
INTRODUCTION = """\
# Rules

The level is that of the `recommended` preset; `strict` sets each to block. A finding that rests on suspicion and not on
evidence only warns under either. `interlock rules` shows the levels under your own [policy](policy.md).

"""
SUPPORT = """
## Languages

A dash means that the rule does not look at that language, and not that the code is clean. In Go, Rust and Java the
compiler finds what the `api` rules do, inside one repository. The rules that are not listed read any file or command.

"""


def table(columns: list[str], rows: Iterable[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (columns, ["---"] * len(columns), *rows))


def link(rule: Rule) -> str:
    return f"[`{rule.id}`](rules/{rule.id.partition('/')[0]}.md#{rule.id.replace('/', '')})"


def index(rules: list[Rule]) -> str:
    levels = table(["Rule", "Finds", "Level"], ([link(rule), rule.summary, RECOMMENDED[rule.id]] for rule in rules))
    support = table(
        ["Rule", *(language.title for language in LANGUAGES)],
        (
            [link(rule), *("yes" if language.name in rule.languages else "-" for language in LANGUAGES)]
            for rule in rules
            if rule.languages
        ),
    )
    return NOTE + INTRODUCTION + levels + SUPPORT + support


def generated() -> dict[Path, str]:
    rules = [load(rule) for rule in RECOMMENDED]
    files = {
        DOCS / "rules.md": index(rules),
        DOCS / "interlock.schema.json": json.dumps(published_schema(CATALOGUE), indent=2) + "\n",
    }
    for rule in rules:
        family = rule.id.partition("/")[0]
        path = DOCS / "rules" / f"{family}.md"
        files[path] = files.get(path, f"{NOTE}# The `{family}` rules\n") + "\n" + page(rule, RECOMMENDED[rule.id])
    return files


if __name__ == "__main__":
    for path, text in generated().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")
