"""`policy/loosened`: the policy or the hook wiring allows more than it did."""

import re
from collections.abc import Iterator, Sequence, Set
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from interlock.codebase.change import Change
from interlock.codebase.tree import Tree
from interlock.policy.hooks import WiredHook, our_hooks, switches_hooks_off, switches_plugin_off
from interlock.policy.load import PolicyLayer, layers_in, merged, sources_of
from interlock.policy.parse import KeyPath, line_of
from interlock.policy.settings import (
    POLICY_FILE,
    STRENGTH,
    Catalogue,
    Policy,
    PolicyError,
    Table,
    is_policy_path,
    without_credentials,
)
from interlock.policy.wiring import (
    COMMIT_GATE,
    DO_NOTHING,
    EDITOR_SETTINGS,
    GIT_HOOK,
    HOOK_FILES,
    LEFTHOOK_LOCAL,
    calls_us,
    hook_command,
    opencode_plugin,
    settings_files,
)
from interlock.rules.custom.shield import Shield
from interlock.rules.policy import CODEX_SETTINGS
from interlock.rules.policy.shield_edits import all_shields, edited_shields, invites_a_rewrite, is_mend
from interlock.rules.rule import Example, Rule, Violation

_HOST_OF_FILE = {path: host for host in HOOK_FILES for path in settings_files(host)} | {EDITOR_SETTINGS: "copilot"}
_CODEX_HOOKS_OFF = r"(?m)^\s*(features\.)?(codex_)?hooks\s*=\s*false"
_SHORTEST_TIMEOUT = 30

_MATCHER_KEYS = ("pattern", "rule", "constraints", "utils", "regex", "language")
_HARMLESS_KEYS = ("message", "fix", "why", "blocks", "allows", "timeout")
_DEFAULTS = {"at": ["stop", "commit"], "optional": False}


class Loosening(NamedTuple):
    """One way in which a policy allows what another did not."""

    place: KeyPath
    """In the new policy."""
    what: str


class _PolicySide(NamedTuple):
    """The policy on one side of a change."""

    layers: list[PolicyLayer]
    policy: Policy
    shields: list[Shield]

    @classmethod
    def of(cls, tree: Tree, catalogue: Catalogue) -> "_PolicySide":
        layers = layers_in(tree.snapshot.read, catalogue)
        policy = merged(layers, catalogue)
        return cls(layers, policy, all_shields(tree, policy))


def compare(change: Change, policy: Policy) -> Iterator[Violation]:
    if edited := [path for path in change.touched if is_policy_path(path) or policy.is_shield_file(path)]:
        yield from _policy_violations(change, edited, policy.catalogue)
    for path in change.touched:
        old, new = change.old.text(path), change.new.text(path)
        if problem := _wiring_problem(path, old or "", new or ""):
            yield Violation(path, 1, problem, problem, excerpt="", new_text=new or "")


def _policy_violations(change: Change, edited: list[str], catalogue: Catalogue) -> Iterator[Violation]:
    new = _PolicySide.of(change.new, catalogue)
    try:
        old, is_repair = _PolicySide.of(change.old, catalogue), False
    except PolicyError:  # what it allowed is unknown, and nothing may stand in the way of mending it
        old, is_repair = _PolicySide([], Policy({}, catalogue), []), True
    shields = list(edited_shields(old.shields, new.shields))
    mended = {before.id for before, now in shields if now and is_mend(before, now)}
    added = {shield.id for shield in new.shields} - {shield.id for shield in old.shields}
    for place, what in (*_dropped_sources(old, new), *loosenings(old.policy, new.policy, mended, added)):
        path = _file_that_changed(place[0], old, new) or edited[0]
        text = change.new.text(path) or ""
        line = line_of(text, place if path == POLICY_FILE else place[:1])
        excerpt = without_credentials(text.split("\n")[line - 1])
        yield Violation(path, line, what, what, only_warns=is_repair, excerpt=excerpt)
    for before, now in shields:
        if problem := _shield_problem(before, now, is_mended=before.id in mended):
            path = before.source if before.source in edited else edited[0]
            yield Violation(path, 1, problem, problem, excerpt="", new_text=change.new.text(path) or "")


def _file_that_changed(key: str | int, old: _PolicySide, new: _PolicySide) -> str | None:
    """Return the file in which a key changed: the repository's own, if it changed there or its sources did."""
    before = {layer.path: layer.document for layer in old.layers}
    for layer in reversed(new.layers):
        if any(layer.document.get(each) != before.get(layer.path, {}).get(each) for each in (str(key), "extends")):
            return layer.path
    return None


def _dropped_sources(old: _PolicySide, new: _PolicySide) -> Iterator[Loosening]:
    reached = {layer.source.folder for layer in new.layers if layer.source}
    for source in sources_of(old.layers[-1]) if old.layers else ():
        if source.folder not in reached:
            yield Loosening(("extends",), f"the policy no longer extends {source._replace(revision='')}")


def _shield_problem(old: Shield, new: Shield | None, *, is_mended: bool) -> str | None:
    """Return how a shield's examples, or a shared rule file, allow more. A local one is `policy/protected`'s."""
    name = old.id.removeprefix("custom/")
    if new and invites_a_rewrite(old, new):
        return f"the shield `{name}` fails its new examples, so any later pattern that fits them would pass for a mend"
    if old.source == POLICY_FILE or not is_policy_path(old.source) or old.flaw:
        return None
    if new is None:
        return f"the shield `{name}` is gone"
    if STRENGTH[new.level] < STRENGTH[old.level]:
        return f"the shield `{name}` went from {old.level} to {new.level}"
    if _is_looser_field("shield", "paths", old.paths, new.paths):
        return f"the shield `{name}` reads fewer files"
    is_same = is_mended or (old.language, old.query) == (new.language, new.query)
    return None if is_same else f"the shield `{name}` looks for something else"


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
    if switches_plugin_off(new) and not switches_plugin_off(old):
        return "interlock's plugin is switched off"
    if not path.endswith(".json"):
        return "interlock's plugin is changed or gone" if calls_us(old, host) and new != opencode_plugin() else None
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
    # An entry that was hidden from Copilot on one system may be hidden from it on all.
    hidden = DO_NOTHING.items() if before.overrides & DO_NOTHING.items() else ()
    return (
        now.event == before.event
        and now.command in (before.command, hook_command(host, now.event))
        and (now.matcher in ("", "*", ".*") or tools >= tools_before)
        and (now.timeout is None or now.timeout >= (before.timeout or _SHORTEST_TIMEOUT))
        and now.extras <= before.extras
        and now.overrides <= before.overrides.union(hidden)
    )


def loosenings(old: Policy, new: Policy, mended: Set[str], added: Set[str]) -> Iterator[Loosening]:
    """Yield what the new policy allows and the old did not. `mended` and `added` are ids of shields."""
    if old.on_error == "block" and new.on_error != "block":
        yield Loosening(("on_error",), "a gate that cannot check now only warns")
    for glob in _widened(old.exclude, new.exclude):
        yield Loosening(("exclude",), f"`{glob}` is now excluded")
    for key in ("protect", "append_only", "deny_commands", "shield_dirs"):
        for entry in _widened(getattr(new, key), getattr(old, key)):
            if key != "shield_dirs" or not is_policy_path(entry):  # shared rules are compared one by one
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
    rules = _named_rules(old, new, added)
    yield from _levels(old, new, rules)
    yield from _rule_settings(old, new, rules)
    numbers = [number for number, shield in enumerate(new.shields) if f"custom/{shield['id']}" in mended]
    mends = {("shield", number, key) for number in numbers for key in _MATCHER_KEYS}
    yield from (each for each in _tables("shield", "id", old.shields, new.shields) if each.place not in mends)
    yield from _tables("check", "name", old.checks, new.checks)
    yield from _tables("consumer", "path", old.consumers, new.consumers)


def _widened(before: Sequence[str], now: Sequence[str]) -> list[str]:
    """Return the changes that make a list match more: an entry added, or a `!` entry taken away or overridden."""
    globs = [entry for entry in now if not entry.startswith("!")]
    added = [glob for glob in globs if not _is_covered(glob, before)]
    kept = [glob for glob in globs if glob not in added]
    undone = [
        entry[1:]
        for entry in dict.fromkeys(before)
        if entry.startswith("!")
        and any(_overrides(glob, entry, before, now) for glob in (kept if entry in now else globs))
    ]
    return added + undone


def _overrides(glob: str, exception: str, before: Sequence[str], now: Sequence[str]) -> bool:
    """Return whether a glob newly wins over a `!` entry. The last entry that matches a path decides."""

    def wins(entries: Sequence[str]) -> bool:
        return [entry for entry in entries if entry in (glob, exception)][-1] == glob

    return wins(now) and not wins(before) and _may_overlap(glob, exception[1:])


def _may_overlap(first: str, second: str) -> bool:
    """Return whether two globs may match one path. They cannot if both start at the root, and then differ."""
    starts = [
        re.split(r"[*?\[{]", glob.removeprefix("./").strip("/") + "/")[0] if "/" in glob.rstrip("/") else ""
        for glob in (first, second)
    ]
    return max(starts).startswith(min(starts))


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


def _named_rules(old: Policy, new: Policy, new_shields: Set[str]) -> list[str]:
    """Return the rules whose settings are compared. One that was off, or is new, may be given any."""
    named = {*old.document.get("rules", {}), *new.document.get("rules", {})}
    added = (_own_rules(new) - _own_rules(old)) | set(new_shields)
    if new.shield_dirs and not old.shield_dirs:
        added |= {rule for rule in named if rule.startswith("custom/")} - _own_rules(old)
    return sorted(rule for rule in named - added if old.level(rule) != "off")


def _own_rules(policy: Policy) -> set[str]:
    return {f"custom/{shield['id']}" for shield in policy.shields} | {f"check/{each['name']}" for each in policy.checks}


def _levels(old: Policy, new: Policy, rules: Sequence[str]) -> Iterator[Loosening]:
    if old.preset == "strict" and new.preset != "strict":
        yield Loosening(("preset",), "the preset is no longer `strict`")
    for rule in rules:
        if STRENGTH[new.level(rule)] < STRENGTH[old.level(rule)]:
            yield Loosening(("rules", rule), f"`{rule}` went from {old.level(rule)} to {new.level(rule)}")


def _rule_settings(old: Policy, new: Policy, rules: Sequence[str]) -> Iterator[Loosening]:
    for rule in rules:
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
            if _is_looser_field(kind, key, before.get(key, _DEFAULTS.get(key)), now.get(key, _DEFAULTS.get(key))):
                yield Loosening((kind, numbers[name], key), f"`{key}` of the {kind} `{name}` is now {now.get(key)!r}")


def _is_looser_field(kind: str, key: str, before: Any, now: Any) -> bool:
    """Return whether a table's field allows more. Any change to a pattern or a command counts: none can be compared."""
    if key == "paths":
        if kind == "shield" and before and now:  # with only `!` entries, it starts from every file
            before, now = (
                ["**", *each] if all(glob.startswith("!") for glob in each) else each for each in (before, now)
            )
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
        "narrowed; a glob moved past a `!` entry so that more is allowed; "
        "any change to a shield's pattern or a check's command; interlock's hooks removed, narrowed, given "
        "less time or switched off. It is the same whether the edit is to `interlock.toml` or to the copy of a shared "
        "policy, and a dropped `extends` counts too. Tightening is silent, and acts at once. So is mending a shield "
        "that failed the examples which it had."
    ),
    cannot_see="Settings outside the repository, such as those in the user's home folder.",
    example=Example({POLICY_FILE: "version = 1\n"}, {POLICY_FILE: 'version = 1\nexclude = ["tests/**"]\n'}),
    compare=compare,
)
