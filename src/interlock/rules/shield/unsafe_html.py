"""shield/unsafe-html"""

import re
from functools import partial

from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule
from interlock.rules.shield.screen import is_cued
from interlock.rules.shield.violations import EVERY_LANGUAGE, scan_for_input


def _is_markup_already(expression: str, _: Policy) -> bool:
    """Markup read back from the page, or named as cleaned."""
    cleaned = r"(?:^|\.)(?:safe|sanitized|sanitised|escaped)(?:[A-Z_]\w*)?$"
    return expression.endswith((".innerHTML", ".outerHTML")) or re.search(cleaned, expression) is not None


RULE = Rule(
    id="shield/unsafe-html",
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
    languages=EVERY_LANGUAGE,
    may_add=partial(is_cued, "shield/unsafe-html"),
    scan=scan_for_input("unsafe-html", "The HTML given to {sink} holds {input}, unescaped.", _is_markup_already),
)
