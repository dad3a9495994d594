"""Reads the ast-grep rules in the policy's `shield_dirs`."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from interlock.model.errors import InterlockError
from interlock.model.text import did_you_mean, shorten
from interlock.model.verdict import Level
from interlock.policy.settings import POLICY_FILE, Policy
from interlock.rules.custom.shield import Shield, endings_of, grammar_named, rule_of

if TYPE_CHECKING:
    from interlock.codebase.change import Change
    from interlock.codebase.tree import Tree

_LEVELS: dict[str, Level] = {"error": "block", "warning": "warn", "info": "warn", "hint": "warn", "off": "off"}
_KEYS: dict[str, type] = {
    **dict.fromkeys(("id", "language", "message", "note", "severity", "url"), str),
    **dict.fromkeys(("rule", "constraints", "utils", "transform"), dict),
    **dict.fromkeys(("files", "ignores"), list),
    **dict.fromkeys(("fix", "rewriters", "labels", "metadata"), object),  # none of these bears on what is found
}
_SHAPES: dict[type, str] = {str: "text", dict: "a mapping", list: "a list"}
_MOST_NODES = 20_000  # a few aliases can make a short file stand for billions


def shields_for_change(change: "Change", policy: Policy) -> list[Shield]:
    """Return the base's rules and those that the change adds. An edited rule holds in both forms, unless broken."""
    before = _rule_files(change.old.paths(), policy.shield_dirs)
    edited = [path for path in _rule_files(change.touched, policy.shield_dirs) if change.new.exists(path)]
    shields = _empty_directories([*before, *edited], policy)
    for path in before:
        if path in change.touched:
            shields += filter(_can_fire, _read(change.old, path, policy))
        elif _may_read_any(change.old.text(path) or "", change.judged):
            shields += _read(change.old, path, policy)
    return shields + [shield for path in edited for shield in _read(change.new, path, policy)]


def shields_in(tree: "Tree", policy: Policy) -> list[Shield]:
    """Return all the rules, with the examples from any ast-grep test files beside them."""
    files = _rule_files(tree.paths(), policy.shield_dirs)
    shields = [shield for path in files for shield in _read(tree, path, policy)]
    unreadable = {shield.source for shield in shields if shield.flaw}
    documents = (each for path in files if path not in unreadable for each in _documents(tree.text(path) or ""))
    tests = {f"custom/{each.get('id')}": each for each in documents if _is_not_a_rule(each)}

    def examples(shield: Shield, key: str) -> tuple[str, ...]:
        return tuple(map(str, tests.get(shield.id, {}).get(key) or ()))

    tried = [each._replace(blocks=examples(each, "invalid"), allows=examples(each, "valid")) for each in shields]
    return _empty_directories(files, policy) + tried


def _rule_files(paths: Iterable[str], directories: Sequence[str]) -> list[str]:
    prefixes = tuple(f"{posixpath.normpath(directory)}/".removeprefix("./") for directory in directories)
    return [path for path in paths if path.startswith(prefixes) and path.endswith((".yml", ".yaml"))]


def _empty_directories(files: list[str], policy: Policy) -> list[Shield]:
    flaw = InterlockError("the folder has no .yml file that git can see", "Correct `shield_dirs`.")
    empty = [folder for folder in policy.shield_dirs if not _rule_files(files, [folder])]
    return [Shield(f"custom/{folder}", POLICY_FILE, flaw=flaw) for folder in empty]


def _may_read_any(text: str, paths: Sequence[str]) -> bool:
    """Return whether a rule file may apply to these paths, so that a hook need not parse the others."""
    grammars = [grammar_named(name) for name in re.findall(r"(?m)^language:\W*(\S*\w)", text)]
    if not grammars:
        return not re.search(r"(?m)^(?:valid|invalid|snapshots|ruleDirs):", text)
    return any(grammar is None or path.endswith(endings_of(grammar)) for grammar in grammars for path in paths)


def _can_fire(shield: Shield) -> bool:
    return rule_of(shield).scan is not None


def _read(tree: "Tree", path: str, policy: Policy) -> Iterator[Shield]:
    name = posixpath.basename(path).rpartition(".")[0]
    try:
        documents = policy.remember(tree.text(path) or "", _documents)
    except InterlockError as error:
        yield Shield(f"custom/{name}", path, flaw=error)
        return
    for document in documents:
        if not _is_not_a_rule(document):
            flaw = next(_flaws(document), None)
            shield = Shield(f"custom/{document.get('id', name)}", path, flaw=flaw)
            yield shield if flaw else _with_settings(shield, document)


def _documents(text: str) -> list[dict[Any, Any]]:
    import yaml

    try:
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        documents = [each for each in yaml.load_all(text, loader) if each is not None]
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InterlockError(f"not valid YAML: {shorten(str(error), 200)}", "Correct the file.") from error
    if not all(isinstance(document, dict) for document in documents) or _is_too_large(documents):
        raise InterlockError("it is not an ast-grep rule", "Keep only rules in `shield_dirs`.")
    return documents


def _is_too_large(documents: list[Any]) -> bool:
    pending = list(documents)
    for _ in range(_MOST_NODES):
        if not pending:
            return False
        value = pending.pop()
        pending += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return True


def _is_not_a_rule(document: dict[Any, Any]) -> bool:
    """Return whether a document is one of ast-grep's tests, snapshots or settings."""
    return "rule" not in document and not {"valid", "invalid", "snapshots", "ruleDirs"}.isdisjoint(document)


def _flaws(document: dict[Any, Any]) -> Iterator[InterlockError]:
    for key, value in document.items():
        if key not in _KEYS:
            yield InterlockError(f"ast-grep would ignore `{key}`", did_you_mean(str(key), list(_KEYS)))
        elif not isinstance(value, _KEYS[key]) and (key, value) != ("severity", False):  # YAML reads `off` as false
            yield InterlockError(f"`{key}` must be {_SHAPES[_KEYS[key]]}", "Correct the file.")
    for key in ("id", "language", "rule"):
        if key not in document:
            yield InterlockError(f"it needs `{key}`", "Add it.")
    if (severity := document.get("severity") or "off") not in _LEVELS:
        yield InterlockError(f"there is no severity `{severity}`", did_you_mean(severity, list(_LEVELS)))


def _with_settings(shield: Shield, document: dict[Any, Any]) -> Shield:
    def globs(key: str) -> list[str]:
        return [str(each.get("glob") if isinstance(each, dict) else each) for each in document.get(key, ())]

    replacement = document.get("fix")
    usable = () if "rewriters" in document else ("transform",)  # the library has no rewriters for one to call
    return shield._replace(
        language=document["language"],
        query={key: document[key] for key in ("rule", "constraints", "utils", *usable) if key in document},
        paths=(*globs("files"), *(f"!{glob}" for glob in globs("ignores"))),
        message=document.get("message", "").strip(),
        fix=f"Write `{replacement.strip()}`." if isinstance(replacement, str) and replacement.strip() else "",
        why=shorten(document.get("note", document.get("url", "")), 400),
        level=_LEVELS[document.get("severity", "error") or "off"],
    )
