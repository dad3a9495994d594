"""`policy/loosened`: the policy or the hook wiring allows more than it did."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from interlock.codebase.change import Change
from interlock.policy.hooks import WiredHook, our_hooks, switches_hooks_off
from interlock.policy.parse import KeyPath, line_of, parse
from interlock.policy.settings import POLICY_FILE, Policy, PolicyError, Table
from interlock.policy.wiring import COMMIT_GATE, GIT_HOOK, HOOK_FILES, LEFTHOOK_LOCAL, calls_us, hook_command
from interlock.rules.policy import CODEX_SETTINGS
from interlock.rules.rule import Example, Rule, Violation

_HOST_OF_FILE = {path: host for host, paths in HOOK_FILES.items() for path in paths}
_CODEX_HOOKS_OFF = r"(?m)^\s*(features\.)?(codex_)?hooks\s*=\s*false"
_SHORTEST_TIMEOUT = 30

_STRENGTH = {"off": 0, "warn": 1, "block": 2}
_HARMLESS_KEYS = ("message", "fix", "why", "blocks", "allows", "timeout")
_DEFAULTS = {"at": ["stop", "commit"], "optional": False}


class Loosening(NamedTuple):
    """One way in which a policy allows what another did not."""

    place: KeyPath
    """In the new policy."""
    what: str


def compare(change: Change, policy: Policy) -> Iterator[Violation]:
    for path in change.touched:
        old, new = change.old.text(path), change.new.text(path)
        if path == POLICY_FILE:
            yield from _policy_violations(old or "", new or "", policy)
        elif problem := _wiring_problem(path, old or "", new or ""):
            yield Violation(path, 1, problem, problem, excerpt="", new_text=new or "")


def _policy_violations(old_text: str, new_text: str, policy: Policy) -> Iterator[Violation]:
    new = parse(new_text, policy.catalogue)
    try:
        old, is_repair = parse(old_text, policy.catalogue), False
    except PolicyError:  # what it allowed is unknown, and nothing may stand in the way of mending it
        old, is_repair = parse("", policy.catalogue), True
    for place, what in loosenings(old, new):
        yield Violation(POLICY_FILE, line_of(new_text, place), what, what, only_warns=is_repair)


def _wiring_problem(path: str, old: str, new: str) -> str | None:
    if path in _HOST_OF_FILE:
        return _host_problem(path, old, new)
    if path == CODEX_SETTINGS and re.search(_CODEX_HOOKS_OFF, new) and not re.search(_CODEX_HOOKS_OFF, old):
        return "hooks are switched off"
    disturbed = path.endswith(GIT_HOOK) and _gate_is_disturbed(old, new)
    removed = path == LEFTHOOK_LOCAL and not calls_us(new, "git")
    return "the commit gate no longer runs" if calls_us(old, "git") and (disturbed or removed) else None


def _host_problem(path: str, old: str, new: str) -> str | None:
    host = _HOST_OF_FILE[path]
    if switches_hooks_off(new) and not switches_hooks_off(old):
        return "hooks are switched off"
    if not path.endswith(".json"):
        return "interlock's plugin is changed or gone" if calls_us(old, host) else None
    now = our_hooks(new, host)
    lost = sorted(
        {hook.event for hook in our_hooks(old, host) if not any(_is_as_strong(other, hook, host) for other in now)}
    )
    return f"interlock's hook is weakened or gone for {', '.join(lost)}" if lost else None


def _gate_is_disturbed(old: str, new: str) -> bool:
    """Return whether the commit gate may no longer run. Lines added after it cannot stop it."""
    before, found, _ = new.partition(COMMIT_GATE)
    if not found:
        return not new.startswith(old)
    return bool(re.search(r"(?m)^[^#\n]*\b(exit|exec|return|if|PATH)\b", before)) and not old.startswith(before)


def _is_as_strong(now: WiredHook, before: WiredHook, host: str) -> bool:
    tools, tools_before = set(now.matcher.split("|")), set(before.matcher.split("|"))
    return (
        now.event == before.event
        and now.command in (before.command, hook_command(host, now.event))
        and (now.matcher in ("", "*", ".*") or tools >= tools_before)
        and (now.timeout is None or now.timeout >= (before.timeout or _SHORTEST_TIMEOUT))
        and now.extras <= before.extras
    )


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
    """Return the changes that make a list match more: an entry added, or a `!` entry taken away."""
    added = [entry for entry in now if not entry.startswith("!") and not _is_covered(entry, before)]
    return added + [entry[1:] for entry in before if entry not in now and entry.startswith("!")]


def _is_covered(entry: str, others: Sequence[str]) -> bool:
    """Return whether the other globs already match all that an entry does, as `vendor/**` covers `vendor/lib/**`."""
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
    """Return the rules whose settings are compared. One that was off, or is new, may be given any."""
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
    """Return whether an option allows more. A rule's numbers are limits, and its lists are things to look for."""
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
    """Return whether a table's field allows more. Any change to a pattern or a command counts: none can be compared."""
    if key == "paths":
        return bool(now) and (not before or bool(_widened(now, before)))
    if key == "at":
        return not set(before) <= set(now)
    return bool(now and not before if key == "optional" else now != before)


RULE = Rule(
    id="policy/loosened",
    summary="The policy or the hook wiring weakened.",
    why="A change must not loosen the rules that it is judged by.",
    fix="Put it back. If the rule is wrong, tell the user, who alone can change it.",
    demand="Never loosen interlock.toml or the hook settings.",
    finds=(
        "A level lowered, a limit raised, a file excluded, or an entry, shield, check, boundary or consumer removed or "
        "narrowed; any change to a shield's pattern or a check's command; interlock's hooks removed, narrowed, given "
        "less time or switched off. Tightening is silent, and acts at once."
    ),
    cannot_see="Settings outside the repository, such as those in the user's home folder.",
    example=Example({POLICY_FILE: "version = 1\n"}, {POLICY_FILE: 'version = 1\nexclude = ["tests/**"]\n'}),
    compare=compare,
)
