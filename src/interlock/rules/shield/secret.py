"""shield/secret"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.model.secrets import MASK, Secret, find_secrets
from interlock.rules.rule import Example, Fault, Rule

if TYPE_CHECKING:
    from interlock.codebase.tree import Tree
    from interlock.languages.facts import Facts
    from interlock.policy.settings import Policy

_PROSE = (".md", ".mdx", ".rst", ".adoc", ".po", ".html")
_LONGEST_NAME = 24  # in source code, a shorter value with no quotes is a variable
_SAMPLE_NAMES = ("example", "sample", "template", "fixture", ".dist")


def _scan(facts: "Facts", tree: "Tree", policy: "Policy") -> Iterator[Fault]:
    text, path = facts.text, facts.path
    may_be_made_up = tree.is_test(path) or path.endswith(_PROSE) or any(name in path.lower() for name in _SAMPLE_NAMES)
    line, position = 1, 0
    for secret in find_secrets(text):
        line += text.count("\n", position, secret.start)
        position = secret.start
        value = text[secret.start : secret.end]
        is_expression = secret.is_bare and facts.language is not None and ("." in value or len(value) < _LONGEST_NAME)
        if secret.evidence == "example" or is_expression or (secret.evidence == "weak" and may_be_made_up):
            continue
        is_certain = secret.evidence == "issued" or (secret.evidence == "random" and not may_be_made_up)
        yield _fault(facts, secret, line)._replace(only_warns=not is_certain)


def _fault(facts: "Facts", secret: Secret, line: int) -> Fault:
    """The excerpt stops at the secret, so no cut through a long line can leave part of one unmasked."""
    text = facts.text
    lead = text[max(0, secret.start - 200) : secret.start].rpartition("\n")[2]
    key = "".join(text[secret.start : secret.end].split())
    excerpt = (lead if len(lead) < 200 else "… ") + MASK
    return Fault(facts.path, line, f"{secret.kind} is written into the file", key, len(lead) + 1, excerpt=excerpt)


RULE = Rule(
    id="shield/secret",
    summary="a credential written into a file",
    why="All who can read the repository, or its history, can use it.",
    fix="Read it from the environment or a secret store. If it is real, tell the user that it should be replaced.",
    demand="never write credentials into files",
    finds=(
        "In any text file: private keys, tokens in an issuer's own format (AWS, GitHub, Slack, Stripe, model providers "
        "and others), and a random value given as a password, key or token, in a URL or in an authorization header. "
        "Placeholders and references to variables pass. A weak password only warns, and so does a random value with no "
        "issuer's format in tests, examples and prose. The secret itself is never printed or logged."
    ),
    cannot_see="A secret that is encoded, split in pieces, or made of plain words; and whether a token is live.",
    example=Example({}, {"settings.py": 'API_KEY = "' + "q7Zr2Lx9" + 'Vt4Kp8Wm3Bn6"\n'}),
    scan=_scan,
)
