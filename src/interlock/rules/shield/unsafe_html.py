"""Finds a value that is written into a page as markup."""

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from interlock.languages.catalogue import languages_with
from interlock.languages.matching.embedded import script_of
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.shield.prefiltering import prefilter
from interlock.rules.shield.scans import scan_for_input

if TYPE_CHECKING:
    from interlock.codebase.tree import Tree
    from interlock.languages.source_file import SourceFile

ID = "shield/unsafe-html"


def _is_markup_already(expression: str, _: Policy) -> bool:
    """Return whether it is markup read back from the page, or is named as cleaned."""
    cleaned = r"(?:^|\.)(?:safe|sanitized|sanitised|escaped)(?:[A-Z_]\w*)?$"
    return expression.endswith((".innerHTML", ".outerHTML")) or re.search(cleaned, expression) is not None


def _scan(file: "SourceFile", tree: "Tree", policy: Policy) -> Iterator[Violation]:
    message = "The HTML given to {sink} holds {input}, unescaped."
    if file.language:
        yield from scan_for_input(ID, message, _is_markup_already)(file, tree, policy)
    elif not tree.is_test(file.path):
        script = file.derive(script_of)
        is_trusted = partial(_is_trusted_in_component, script.text)
        scan = scan_for_input(ID, "The HTML in this component holds {input}, unescaped.", is_trusted)
        yield from (violation._replace(path=file.path, column=1) for violation in scan(script, tree, policy))


def _is_trusted_in_component(script: str, expression: str, policy: Policy) -> bool:
    """Return whether it is markup already, a translation, or a method or reactive value that is sanitised."""
    name = re.escape(re.split(r"[^\w$]", expression)[0])
    is_sanitised = re.search(
        rf"(?is)(?<![\w$]){name}\s*(?:\([^()]*\)\s*\{{|:)[^}}]{{0,300}}(?:saniti[sz]e|purify)", script
    )
    return bool(is_sanitised or re.fullmatch(r"""\$?t\(["'][\w.-]+["']\)""", expression)) or _is_markup_already(
        expression, policy
    )


RULE = Rule(
    id=ID,
    summary="A value written into a page as markup.",
    why="A `<script>` in the value runs in every reader's browser.",
    fix="Write it as text, or escape it.",
    demand="Escape the values that go into HTML.",
    finds=(
        "A value that is not a constant given to `innerHTML`, `dangerouslySetInnerHTML`, `mark_safe`, `Markup`, "
        "`template.HTML`, `PreEscaped`, `v-html`, `{@html}` and their like, or pasted between tags in a response. "
        "Literals, numbers and values that went through an escaping or sanitising call pass."
    ),
    cannot_see="Server-side templates (`|safe`), and escaping done by a caller. Test code is left out.",
    example=Example({}, {"show.js": "export function show(node, comment) {\n  node.innerHTML = comment.body;\n}\n"}),
    languages=languages_with(ID),
    prefilter=partial(prefilter, ID),
    scan=_scan,
)
