"""Finds a credential that a change writes into a file."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from interlock.model.secrets import MASK, PRIVATE_KEY, Secret, find_secrets
from interlock.model.text import decode_chunks
from interlock.model.verdict import Level
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.shield.prefiltering import prefilter

if TYPE_CHECKING:
    from interlock.codebase.tree import Tree
    from interlock.languages.source_file import SourceFile
    from interlock.policy.settings import Policy

_PROSE = (".md", ".mdx", ".rst", ".adoc", ".po")
_SAMPLE_NAME = r"(?i)\b(?:example|sample|template|dist)\b[^/]*$"
_PAGE_OF_DOCS = r"(?i)(?:^|/)(?:docs?|documentation|guides?)/.*\.(?:html?|txt|erb|njk|astro|vue|[jt]sx)$"
_BEFORE_A_DOCSTRING = r"(?:\A\s*|(?:\)(?: ->[^\n]+)?|\bclass \w+):\r?\n[ \t]+)r?\Z"
_COUNTS_UP = r"(?i)abcdef|1234567|abc123"
_LONGEST_COMMENT = 400
_LONGEST_VARIABLE = 24
_LONGEST_LEAD = 160
_MARGIN = 20_000  # characters, which is more than the longest private key


def _scan(file: "SourceFile", tree: "Tree", policy: "Policy") -> Iterator[Violation]:
    chunks = tree.whole(file) or [file.data]
    line, column = 1, 1
    for text, start, end in _windows(decode_chunks(chunks)):
        for secret in find_secrets(text):
            if start <= secret.start < end:
                line, column = _moved(line, column, text[start : secret.start])
                start = secret.start
                level = "off" if _is_an_expression(file, text, secret) else _level(secret, text, file, tree)
                if level != "off":
                    yield _violation(file.path, text, secret, line, column)._replace(only_warns=level == "warn")
        line, column = _moved(line, column, text[start:end])


def _windows(pieces: Iterable[str]) -> Iterator[tuple[str, int, int]]:
    """Yield the text in parts, each as a span of a longer text that has a margin on both sides."""
    text, start = "", 0
    for piece in pieces:
        if (end := len(text) - _MARGIN) > start + _MARGIN:
            yield text, start, end
            text, start = text[end - _MARGIN :], _MARGIN
        text += piece
    yield text, start, len(text)


def _moved(line: int, column: int, passed: str) -> tuple[int, int]:
    """Return the line and the column after this text."""
    if "\n" not in passed:
        return line, column + len(passed)
    return line + passed.count("\n"), len(passed) - passed.rfind("\n")


def _level(secret: Secret, text: str, file: "SourceFile", tree: "Tree") -> Level:
    """Return a secret's level. Tests and manuals are full of made-up values, so there only a known format counts."""
    if secret.evidence == "example":
        return "off"
    path, lead = file.path, text[max(0, secret.start - _LONGEST_COMMENT) : secret.start].rpartition("\n")[2]
    is_manual = path.endswith(_PROSE) or re.search(_PAGE_OF_DOCS, path) or _is_in_doc_comment(file, text, secret, lead)
    if secret.evidence == "issued":
        if is_manual and re.search(_COUNTS_UP, text[secret.start : secret.end]):
            return "off"
        return "warn" if secret.kind == PRIVATE_KEY and tree.is_test(path) else "block"
    if is_manual or tree.is_test(path):
        return "off"
    if secret.kind == "a secret" and re.match(r"\s*(?:#|//)", lead):
        return "warn"  # generators write a key of their own that is never used, as Devise does
    if re.search(_SAMPLE_NAME, path):
        return "warn" if secret.evidence == "random" else "off"
    return "block" if secret.evidence == "random" else "warn"


def _is_in_doc_comment(file: "SourceFile", text: str, secret: Secret, lead: str) -> bool:
    """Return whether a secret is in a doc comment or a docstring. `lead` is its line up to it."""
    if file.language is None:
        return False
    if re.match(r"\s*(?:/\*\*|\* |//[/!])", lead):
        return True
    opening = text.rfind('"""', max(0, secret.start - _MARGIN), secret.start)
    return opening >= 0 and re.search(_BEFORE_A_DOCSTRING, text[max(0, opening - 200) : opening]) is not None


def _is_an_expression(file: "SourceFile", text: str, secret: Secret) -> bool:
    """Return whether it is a variable: a value in code with no quotes, outside a connection string or a URL."""
    value, lead = text[secret.start : secret.end], text[max(0, secret.start - 40) : secret.start]
    could_be_a_name = "." in value or len(value) <= _LONGEST_VARIABLE
    return secret.is_bare and file.language is not None and could_be_a_name and not re.search(r"[;?&]\w+=$", lead)


def _violation(path: str, text: str, secret: Secret, line: int, column: int) -> Violation:
    """Return the violation. Its excerpt stops at the secret, so that cutting a long line cannot unmask one."""
    lead = text[secret.start - column + 1 : secret.start] if column < _LONGEST_LEAD else "… "
    key = "".join(text[secret.start : secret.end].split())
    return Violation(path, line, f"This file now holds {secret.kind}.", key, column, excerpt=lead + MASK)


RULE = Rule(
    id="shield/secret",
    summary="A credential written into a file.",
    why="All who can read the repository, or its history, can use it.",
    fix="Read it from the environment or a secret store. If it is real, tell the user that it should be replaced.",
    demand="Never write credentials into files.",
    finds=(
        "In text of any size, generated and minified files included: private keys, tokens in an issuer's own format "
        "(AWS, GitHub, Slack, Stripe, model providers and others), and a random value given as a password, key or "
        "token, in a URL or in an authorization header. "
        "Placeholders and references to variables pass, and so do keys that are meant to be public: a Firebase app's, "
        "Supabase's anonymous key, and publishable keys. A weak password only warns, as do a private key among the "
        "tests, a commented-out `secret`, and a key of no known format in a variable such as `NEXT_PUBLIC_*`. In "
        "tests, prose and doc comments, only an issuer's format counts. The secret itself is never printed or logged."
    ),
    cannot_see="A secret that is encoded, split in pieces, or made of plain words; and whether a token is live.",
    example=Example({}, {"settings.py": 'API_KEY = "' + "q7Zr2Lx9" + 'Vt4Kp8Wm3Bn6"\n'}),
    prefilter=partial(prefilter, "shield/secret"),
    scan=_scan,
    reads_any_text=True,
)
