"""Tries the project's own shields on their examples."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from interlock.codebase.tree import Tree
from interlock.engine.policies import local_policy
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.model.errors import InterlockError
from interlock.model.globs import matches
from interlock.policy.parse import parse
from interlock.policy.settings import POLICY_FILE, Policy
from interlock.rules.custom.directories import shields_in
from interlock.rules.custom.shield import Shield, ShieldMatcher, check_shield, is_in_language, shields_of
from interlock.rules.shield.boundary import inside_of
from interlock.runner.script_shields import run_script


class ExampleProblem(NamedTuple):
    kind: Literal["miss", "false alarm", "cannot fire"]
    text: str
    """The example, or the reason."""
    hint: str = ""


class ShieldResult(NamedTuple):
    rule: str
    source: str
    examples: int
    problems: list[ExampleProblem]


def try_shields(repository: Repository) -> list[ShieldResult]:
    """Return each shield's misses and false alarms on its examples, and any reason why it cannot fire."""
    tree = Tree(Disk(repository.git))
    policy, paths = local_policy(repository), tree.paths()
    results, own = [], parse(tree.text(POLICY_FILE) or "", policy.catalogue)
    for shield in (*shields_of(policy), *shields_in(tree, policy)):
        is_shared = shield not in shields_of(own) and not own.is_shield_file(shield.source) and not shield.flaw
        problems = list(_problems(shield, policy, paths, repository.root, is_shared=is_shared))
        results.append(ShieldResult(shield.id, shield.source, len(shield.blocks + shield.allows), problems))
    if idle := [problem for each in own.boundaries for problem in _idle_globs(inside_of(each), paths)]:
        results.append(ShieldResult("shield/boundary", POLICY_FILE, 0, idle))
    return results


def _problems(
    shield: Shield, policy: Policy, paths: list[str], root: str, *, is_shared: bool
) -> Iterator[ExampleProblem]:
    try:
        blocks = _blocker_of(shield, root)
        yield from (ExampleProblem("miss", example) for example in shield.blocks if not blocks(example))
        yield from (ExampleProblem("false alarm", example) for example in shield.allows if blocks(example))
    except InterlockError as error:
        yield ExampleProblem("cannot fire", error.message, error.hint)
        return
    readable = [path for path in paths if is_in_language(shield, path) and shield.covers(path, policy)]
    if not is_shared:  # it is written for many repositories, and this one need not have such files
        yield from _idle_globs(shield.paths, readable, shield.language)


def _blocker_of(shield: Shield, root: str) -> Callable[[str], bool]:
    def script_blocks(example: str) -> bool:
        objection = run_script(shield, example.rstrip("\n") + "\n", root)
        return objection is not None and not objection.only_warns

    check_shield(shield)
    if shield.command and not (shield.blocks or shield.allows):
        run_script(shield, "\n", root)  # with no example to try, it must at least give an answer
    return script_blocks if shield.command else ShieldMatcher(shield).finds_example


def _idle_globs(globs: Sequence[str], paths: list[str], language: str = "") -> Iterator[ExampleProblem]:
    for glob in globs:
        if not glob.startswith("!") and not any(matches(path, [glob]) for path in paths):
            noun = f"{language} file".lstrip()
            yield ExampleProblem(
                "cannot fire", f"`{glob}` matches no {noun}", "A glob starts at the repository's root."
            )
