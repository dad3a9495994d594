"""Finds a value that is written into a page as markup."""

import re
from functools import partial

from interlock.languages.catalogue import languages_with
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule
from interlock.rules.shield.prefiltering import prefilter
from interlock.rules.shield.scans import scan_for_input

ID = "shield/unsafe-html"


def _is_markup_already(expression: str, _: Policy) -> bool:
    """Return whether it is markup read back from the page, or is named as cleaned."""
    cleaned = r"(?:^|\.)(?:safe|sanitized|sanitised|escaped)(?:[A-Z_]\w*)?$"
    return expression.endswith((".innerHTML", ".outerHTML")) or re.search(cleaned, expression) is not None


RULE = Rule(
    id=ID,
    summary="A value written into a page as markup.",
    why="A `<script>` in the value runs in every reader's browser.",
    fix="Write it as text, or escape it.",
    demand="Escape the values that go into HTML.",
    finds=(
        "A value that is not a constant given to `innerHTML`, `dangerouslySetInnerHTML`, `mark_safe`, `Markup`, "
        "`template.HTML`, `PreEscaped` and their like, or pasted between tags in a response. Literals, numbers and "
        "values that went through an escaping or sanitising call pass."
    ),
    cannot_see="Template files (`|safe`, `v-html`), and escaping done by a caller. Test code is left out.",
    example=Example({}, {"show.js": "export function show(node, comment) {\n  node.innerHTML = comment.body;\n}\n"}),
    languages=languages_with(ID),
    prefilter=partial(prefilter, ID),
    scan=scan_for_input(ID, "The HTML given to {sink} holds {input}, unescaped.", _is_markup_already),
)
