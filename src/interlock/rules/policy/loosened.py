"""`policy/loosened`: the policy or the hook wiring allows more than it did."""

import re
from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.policy.hooks import WiredHook, our_hooks, switches_hooks_off
from interlock.policy.loosening import loosenings
from interlock.policy.parse import line_of, parse
from interlock.policy.settings import POLICY_FILE, Policy, PolicyError
from interlock.policy.wiring import COMMIT_GATE, GIT_HOOK, HOOK_FILES, LEFTHOOK_LOCAL, calls_us, hook_command
from interlock.rules.policy import CODEX_SETTINGS
from interlock.rules.rule import Example, Rule, Violation

_HOST_OF_FILE = {path: host for host, paths in HOOK_FILES.items() for path in paths}
_CODEX_HOOKS_OFF = r"(?m)^\s*(features\.)?(codex_)?hooks\s*=\s*false"
_SHORTEST_TIMEOUT = 30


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
    lost = sorted({hook.event for hook in our_hooks(old, host) if not any(_covers(other, hook, host) for other in now)})
    return f"interlock's hook is weakened or gone for {', '.join(lost)}" if lost else None


def _gate_is_disturbed(old: str, new: str) -> bool:
    """Lines may be added after the gate, where they cannot keep it from running."""
    before, found, _ = new.partition(COMMIT_GATE)
    if not found:
        return not new.startswith(old)
    return bool(re.search(r"(?m)^[^#\n]*\b(exit|exec|return|if|PATH)\b", before)) and not old.startswith(before)


def _covers(now: WiredHook, before: WiredHook, host: str) -> bool:
    tools, tools_before = set(now.matcher.split("|")), set(before.matcher.split("|"))
    return (
        now.event == before.event
        and now.command in (before.command, hook_command(host, now.event))
        and (now.matcher in ("", "*", ".*") or tools >= tools_before)
        and (now.timeout is None or now.timeout >= (before.timeout or _SHORTEST_TIMEOUT))
        and now.extras <= before.extras
    )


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
