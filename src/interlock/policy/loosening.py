"""The ways in which one policy allows what another did not."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from interlock.policy.settings import Policy, Table
from interlock.policy.validate import Place

_STRENGTH = {"off": 0, "warn": 1, "block": 2}
_HARMLESS_KEYS = ("message", "fix", "why", "blocks", "allows", "timeout")
_DEFAULTS = {"at": ["stop", "commit"], "optional": False}


class Loosening(NamedTuple):
    place: Place
    """In the new policy."""
    what: str


def loosenings(old: Policy, new: Policy) -> Iterator[Loosening]:
    if old.on_error == "block" and new.on_error != "block":
        yield Loosening(("on_error",), "a gate that cannot check now only warns")
    for glob in _widened(old.exclude, new.exclude):
        yield Loosening(("exclude",), f"`{glob}` is now excluded")
    for key in ("protect", "deny_commands", "shield_dirs"):
        for entry in _widened(getattr(new, key), getattr(old, key)):
            yield Loosening((key,), f"`{key}` no longer has `{entry}`")
    for key, before, now in (
        ("paths", old.test_paths, new.test_paths),
        ("assertions", old.test_assertions, new.test_assertions),
    ):
        for entry in _widened(now, before):
            yield Loosening(("tests", key), f"`tests.{key}` no longer has `{entry}`")
    for name in set(new.test_assertions).difference(old.test_assertions):
        if fnmatchcase("print", name):
            yield Loosening(("tests", "assertions"), f"`{name}` lets a call that checks nothing pass for an assertion")
    for source, target in sorted(_forbidden(old) - _forbidden(new)):
        yield Loosening(("boundary",), f"`{source}` may now import `{target}`")
    yield from _levels(old, new)
    yield from _rule_settings(old, new)
    yield from _tables("shield", "id", old.shields, new.shields)
    yield from _tables("check", "name", old.checks, new.checks)
    yield from _tables("consumer", "path", old.consumers, new.consumers)


def _widened(before: Sequence[str], now: Sequence[str]) -> list[str]:
    """What makes a list match more: an entry added, or a `!` entry taken away."""
    added = [entry for entry in now if not entry.startswith("!") and not _is_covered(entry, before)]
    return added + [entry[1:] for entry in before if entry not in now and entry.startswith("!")]


def _is_covered(entry: str, others: Sequence[str]) -> bool:
    """`vendor/**` covers `vendor/lib/**`, so going from one to the other narrows the list."""
    folders = tuple(other.removesuffix("**") for other in others if other.endswith("/**"))
    return entry in others or (entry.startswith(folders) and not any(other.startswith("!") for other in others))


def _forbidden(policy: Policy) -> set[tuple[str, str]]:
    return {
        (source, target)
        for boundary in policy.boundaries
        for source in ([boundary["from"]] if isinstance(boundary["from"], str) else boundary["from"])
        for target in boundary["forbid"]
    }


def _named_rules(old: Policy, new: Policy) -> list[str]:
    """A rule that was off, or that the new policy adds, may be given any level and any setting."""
    named = {*old.document.get("rules", {}), *new.document.get("rules", {})}
    added = _own_rules(new) - _own_rules(old)
    if new.shield_dirs and not old.shield_dirs:
        added |= {rule for rule in named if rule.startswith("custom/")} - _own_rules(old)
    return sorted(rule for rule in named - added if old.level(rule) != "off")


def _own_rules(policy: Policy) -> set[str]:
    return {f"custom/{shield['id']}" for shield in policy.shields} | {f"check/{each['name']}" for each in policy.checks}


def _levels(old: Policy, new: Policy) -> Iterator[Loosening]:
    if old.preset == "strict" and new.preset != "strict":
        yield Loosening(("preset",), "the preset is no longer `strict`")
    for rule in _named_rules(old, new):
        if _STRENGTH[new.level(rule)] < _STRENGTH[old.level(rule)]:
            yield Loosening(("rules", rule), f"`{rule}` went from {old.level(rule)} to {new.level(rule)}")


def _rule_settings(old: Policy, new: Policy) -> Iterator[Loosening]:
    for rule in _named_rules(old, new):
        before, now = old.setting(rule), new.setting(rule)
        for glob in _widened(before.get("exclude", []), now.get("exclude", [])):
            yield Loosening(("rules", rule), f"`{rule}` now excludes `{glob}`")
        for name in sorted({*before, *now} - {"level", "exclude"}):
            if _is_looser_option(old.option(rule, name), new.option(rule, name)):
                yield Loosening(("rules", rule), f"`{name}` of `{rule}` is looser: {new.option(rule, name)}")


def _is_looser_option(before: Any, now: Any) -> bool:
    """A rule's numbers are limits, and its lists are things to look for."""
    if isinstance(before, list | tuple):
        return not set(before) <= set(now)
    return bool(now > before if type(before) in (int, float) else now != before)


def _tables(kind: str, name_key: str, old: Sequence[Table], new: Sequence[Table]) -> Iterator[Loosening]:
    numbers = {table[name_key]: number for number, table in enumerate(new)}
    for before in old:
        name = before[name_key]
        if name not in numbers:
            yield Loosening((kind,), f"the {kind} `{name}` is gone")
            continue
        now = new[numbers[name]]
        for key in sorted({*before, *now} - {*_HARMLESS_KEYS}):
            if _is_looser_field(key, before.get(key, _DEFAULTS.get(key)), now.get(key, _DEFAULTS.get(key))):
                yield Loosening((kind, numbers[name], key), f"`{key}` of the {kind} `{name}` is now {now.get(key)!r}")


def _is_looser_field(key: str, before: Any, now: Any) -> bool:
    """Nobody can tell which of two patterns or commands is the stricter, so any change to one counts."""
    if key == "paths":
        return bool(now) and (not before or bool(_widened(now, before)))
    if key == "at":
        return not set(before) <= set(now)
    return bool(now and not before if key == "optional" else now != before)
