"""Loads a policy together with the copies of those that it extends, and merges them into one."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from interlock.model.text import decode
from interlock.policy.parse import check_rule_names, line_of, parse
from interlock.policy.settings import (
    NAME_KEYS,
    POLICY_FILE,
    SCRIPT_WORD,
    Catalogue,
    Policy,
    PolicyError,
    Table,
    without_credentials,
)
from interlock.policy.sources import PolicySource, source_of

MAX_SOURCES = 50
_UPDATE = "Run `interlock update`, and commit what it writes."
_NOTICE = "# Written by `interlock update`. Change the source, and not this copy.\n"

Read = Callable[[str], bytes | None]


class PolicyLayer(NamedTuple):
    """One file of a policy."""

    path: str
    text: str
    document: Table
    source: PolicySource | None = None
    """None for the repository's own."""


def load(read: Read, catalogue: Catalogue) -> Policy:
    """Return the policy in a set of files. Nothing but `read` is asked, so it needs no network."""
    return merged(layers_in(read, catalogue), catalogue)


def layers_in(read: Read, catalogue: Catalogue) -> list[PolicyLayer]:
    """Return the files of a policy, each after those that it builds on."""
    text = decode(read(POLICY_FILE) or b"")
    own = PolicyLayer(POLICY_FILE, text, parse(text, catalogue).document)
    return linearized(own, lambda source: _copy_of(source, read, catalogue))


def linearized(own: PolicyLayer, open_source: Callable[[PolicySource], PolicyLayer]) -> list[PolicyLayer]:
    """Return a policy's sources, and theirs, and last the policy itself. One that is reached twice counts once."""
    layers: list[PolicyLayer] = []
    seen: dict[str, PolicySource] = {}

    def visit(layer: PolicyLayer, chain: tuple[PolicySource, ...]) -> None:
        for source in sources_of(layer):
            if any(source.folder == other.folder for other in chain):
                cycle = " -> ".join(map(str, (*chain, source)))
                raise PolicyError(f"`extends` has a cycle: {cycle}", "Take one of these out of `extends`.")
            if other := seen.get(source.folder):
                if other.revision != source.revision:
                    raise PolicyError(f"`extends` reaches both {other} and {source}", "Use one revision of it.")
                continue
            if len(seen) == MAX_SOURCES:
                raise PolicyError(f"`extends` reaches over {MAX_SOURCES} policies", "Merge some of them.")
            seen[source.folder] = source
            visit(open_source(source), (*chain, source))
        layers.append(layer)

    visit(own, ())
    return layers


def sources_of(layer: PolicyLayer) -> Iterator[PolicySource]:
    for entry in layer.document.get("extends", ()):
        try:
            yield source_of(entry, layer.source)
        except PolicyError as error:
            place = f"{layer.path}:{line_of(layer.text, ('extends',))}"
            raise PolicyError(f"{place}: {error.message}", error.hint) from None


def as_copy(source: PolicySource, text: str, scripts: Sequence[str]) -> str:
    """Return a shared policy's text under a header, which says where it is from and which scripts came with it."""
    header = [_NOTICE, f"# source: {source}\n", *(f"# script: {script}\n" for script in scripts)]
    return "".join([*header, "\n", without_credentials(text)])


def _copy_of(source: PolicySource, read: Read, catalogue: Catalogue) -> PolicyLayer:
    path = f"{source.folder}/{POLICY_FILE}"
    data = read(path)
    if data is None:
        raise PolicyError(f"the policy extends {source}, but its copy {path} is missing", _UPDATE)
    text = decode(data)
    header = text.partition("\n\n")[0]
    if re.findall(r"(?m)^# source: (.*)", header) != [str(source)]:
        raise PolicyError(f"the policy extends {source}, but {path} is not a copy of that", _UPDATE)
    document = dict(parse(text, catalogue, path).document)
    if "shield_dirs" in document:
        document["shield_dirs"] = [posixpath.normpath(f"{source.folder}/{each}") for each in document["shield_dirs"]]
    if scripts := re.findall(r"(?m)^# script: (.*)", header):
        document["shield"] = [_with_scripts(each, source.folder, scripts, read) for each in document.get("shield", [])]
    return PolicyLayer(path, text, document, source)


def _with_scripts(shield: Table, folder: str, scripts: Sequence[str], read: Read) -> Table:
    """Return a shield whose command names the copies of its scripts, with a digest of each under `scripts`."""
    from hashlib import sha256

    digests = {}

    def copied(word: re.Match[str]) -> str:
        if (name := posixpath.normpath(word[0])) not in scripts:
            return word[0]
        path = f"{folder}/{name}"
        if (data := read(path)) is None:
            raise PolicyError(f"{path}, the script of the shield `{shield['id']}`, is missing", _UPDATE)
        digests[path] = sha256(decode(data).encode()).hexdigest()[:32]
        return path

    command = re.sub(SCRIPT_WORD, copied, shield.get("run", ""))
    return {**shield, "run": command, "scripts": digests} if digests else shield


def merged(layers: Sequence[PolicyLayer], catalogue: Catalogue) -> Policy:
    """Return the layers as one policy. Lists add up, and where two set the same thing the later one stands."""
    *shared, own = layers
    if not shared:
        return Policy(own.document, catalogue)
    document: dict[str, Any] = {}
    for layer in layers:
        document = _combined(document, _with_long_rules(layer.document))
    for key, name_key in NAME_KEYS.items():
        if key in document:
            document[key] = list({table[name_key]: table for table in document[key]}.values())
    # `init` writes `preset = "recommended"`, which must not undo a shared `strict`.
    if any(layer.document.get("preset") == "strict" for layer in layers):
        document["preset"] = "strict"
    # It has to be known when the policy does not load, so it is read from the repository's own file alone.
    document["on_error"] = own.document.get("on_error", "block")
    document["extends"] = list(map(str, sources_of(own)))
    for layer in layers:
        check_rule_names(layer.document, document, layer.text, layer.path)
    return Policy(document, catalogue)


def _with_long_rules(document: Table) -> Table:
    rules = {
        rule: {"level": each} if isinstance(each, str) else each for rule, each in document.get("rules", {}).items()
    }
    return {**document, "rules": rules}


def _combined(under: Any, over: Any) -> Any:
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {key: _combined(under.get(key), value) for key, value in over.items()}
    if isinstance(under, list) and isinstance(over, list):
        return [entry for entry in under if entry not in over] + over
    return over
