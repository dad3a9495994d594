"""Judges an edit to one of the project's own shields by the shield's examples."""

from collections.abc import Iterator

from interlock.codebase.tree import Tree
from interlock.model.errors import InterlockError
from interlock.policy.settings import Policy
from interlock.rules.custom.directories import shields_in
from interlock.rules.custom.shield import Shield, ShieldMatcher, endings_of, require_grammar, shields_of

EditedShield = tuple[Shield, Shield | None]


def all_shields(tree: Tree, policy: Policy) -> list[Shield]:
    """Return the shields of the policy and of its rule files, with their examples."""
    return [*shields_of(policy), *(shields_in(tree, policy) if policy.shield_dirs else ())]


def edited_shields(before: list[Shield], now: list[Shield]) -> Iterator[EditedShield]:
    """Yield each shield that is not as it was, with its successor. Rules for several languages may share an id."""
    for old in before:
        namesakes = [new for new in now if new.id == old.id]
        if old not in namesakes:
            ranked = sorted(namesakes, key=lambda new: (new.language != old.language, new.source != old.source))
            yield old, next(iter(ranked), None)


def is_mend(old: Shield, new: Shield) -> bool:
    """Return whether a shield failed the examples that it had, and now keeps and passes them all.

    Examples that come with the edit prove nothing, since they can be fitted to any pattern.
    """
    if old.command or new.command or not ({*old.blocks} <= {*new.blocks} and {*old.allows} <= {*new.allows}):
        return False
    passed = _passes(old)
    was_wrong = passed is None or (not passed and bool(old.blocks) and _reads_the_same_files(old, new))
    return was_wrong and bool(_passes(new))


def invites_a_rewrite(old: Shield, new: Shield) -> bool:
    """Return whether an edit to the examples leaves a shield failing, so that a later edit could pass for a mend."""
    if new.command or (old.blocks, old.allows) == (new.blocks, new.allows) or not new.blocks:
        return False
    return _passes(new) is False and (bool(_passes(old)) or not old.blocks or not {*old.blocks} <= {*new.blocks})


def _reads_the_same_files(old: Shield, new: Shield) -> bool:
    """Return whether a shield's language leaves out no file that it read, as when a regex for `*.py` is a pattern."""
    if new.language in ("", old.language):
        return True
    try:
        endings = endings_of(require_grammar(new.language))
    except InterlockError:
        return False
    return not old.language and bool(old.paths) and all(glob.endswith(endings) for glob in old.paths)


def _passes(shield: Shield) -> bool | None:
    """Return whether a shield is right on all its examples, or None if it cannot fire."""
    try:
        finds = ShieldMatcher(shield).finds_example
        return all(map(finds, shield.blocks)) and not any(map(finds, shield.allows))
    except InterlockError:
        return None
