"""Adds a person's own policy to a repository's. Whatever in it would allow more is left out."""

from collections.abc import Iterator
from typing import Any

from interlock.policy.settings import SEPARATE_LISTS, STRENGTH, Policy, Table

_GLOB_LISTS = ("protect", "append_only")
_LISTS = (*_GLOB_LISTS, "deny_commands", "boundary")
_OWN_RULES = (("shield", "id", "custom"), ("check", "name", "check"))
_NOT_FOR_ONE_PERSON = ("extends", "shield_dirs", "consumer", "tests")


def with_personal(policy: Policy, personal: Policy) -> Policy:
    """Return a policy that holds both. Its `unused` says what of the personal one was left out, and why."""
    document = dict(policy.document)
    rules = dict(document.get("rules", {}))
    for key in personal.document.keys() & _LISTS:
        document[key] = [*document.get(key, []), *personal.document[key]]
    document[SEPARATE_LISTS] = {key: [each.document.get(key, []) for each in (policy, personal)] for key in _GLOB_LISTS}
    for key, name_key, family in _OWN_RULES:
        taken = {table[name_key] for table in policy.document.get(key, [])}
        for table in personal.document.get(key, []):
            if table not in document.get(key, []):
                may_clash = table[name_key] in taken or (key == "shield" and policy.shield_dirs)
                name = f"personal.{table[name_key]}" if may_clash else table[name_key]
                document[key] = [*document.get(key, []), {**table, name_key: name}]
                rules[f"{family}/{name}"] = personal.setting(f"{family}/{table[name_key]}")
    unused = [f"`{key}` is for a repository's policy" for key in _NOT_FOR_ONE_PERSON if personal.document.get(key)]
    unused += ["`exclude` would allow more"] if personal.exclude else []
    unused += ["`on_error` would allow more"] if personal.on_error != policy.on_error == "block" else []
    if personal.preset == "strict":
        document["preset"] = "strict"
    for rule in personal.document.get("rules", {}):
        if rule in policy.catalogue.recommended:
            stricter = dict(_stricter_settings(rule, policy, personal))
            rules[rule] = {**policy.setting(rule), **stricter}
            unused += [f"`{key}` of `{rule}` would allow more" for key in personal.setting(rule) if key not in stricter]
    both = Policy(document | {"rules": rules}, policy.catalogue)
    both.remember, both.unused = policy.remember, unused
    return both


def _stricter_settings(rule: str, policy: Policy, personal: Policy) -> Iterator[tuple[str, Any]]:
    """Yield what the person says of a built-in rule, where it is at least as strict as the repository."""
    setting: Table = personal.setting(rule)
    if "level" in setting and STRENGTH[setting["level"]] >= STRENGTH[policy.level(rule)]:
        yield "level", setting["level"]
    for name in setting.keys() - {"level", "exclude"}:
        mine, theirs = setting[name], policy.option(rule, name)
        if isinstance(mine, list):
            yield name, list(dict.fromkeys([*theirs, *mine]))
        elif mine == theirs or (type(mine) in (int, float) and mine < theirs):
            yield name, mine
