"""Runs the shields that are scripts. Each reads the added lines from the file that `$PROPOSED_DIFF` names."""

import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from interlock.codebase.change import Change
from interlock.model.errors import InterlockError
from interlock.model.secrets import mask
from interlock.model.text import shorten
from interlock.model.verdict import Failure, Skipped
from interlock.policy.settings import POLICY_FILE, Policy
from interlock.rules.custom.shield import Shield, check_shield, is_in_language, shields_of
from interlock.rules.rule import Rule, Violation
from interlock.session.context import GateContext

SECONDS = 2
_MESSAGE_CHARACTERS = 600

Lines = dict[int, str]


class Objection(NamedTuple):
    message: str
    only_warns: bool


def script_rules(policy: Policy, context: GateContext) -> Iterator[Rule]:
    for shield in shields_of(policy):
        if shield.command:
            yield shield.as_rule()._replace(compare=partial(_compare, shield, context))


def run_script(shield: Shield, text: str, root: str, sandbox: Sequence[str] = ()) -> Objection | None:
    """Return the script's objection to a text, if it has one. Raise if it gave no answer."""
    from tempfile import TemporaryDirectory

    from interlock.runner.process import run_command

    with TemporaryDirectory(prefix="interlock-") as directory:
        proposed = os.path.join(directory, "proposed")
        with open(proposed, "wb") as file:  # Windows lets no one else read a temporary file that is still open
            file.write(text.encode(errors="replace"))
        # A sandbox may have a /tmp of its own, so there the lines go in by standard input.
        script = f'PROPOSED_DIFF=$(mktemp) && export PROPOSED_DIFF && cat >"$PROPOSED_DIFF" && {{ {shield.command}\n}}'
        outcome = run_command(
            [*sandbox, "/bin/sh", "-c", script] if sandbox else shield.command,
            cwd=root,
            timeout=SECONDS,
            environment={**os.environ, "PROPOSED_DIFF": proposed},
            stdin=text if sandbox else "",
        )
    said = mask(outcome.stderr.strip())[:_MESSAGE_CHARACTERS]
    if outcome.ending == "timeout":
        raise InterlockError(f"`{shield.command}` did not end in {SECONDS} seconds", "Make slow work a `[[check]]`.")
    if outcome.status not in (0, 1):
        hint = "A shield's script exits 0 to pass and 1 to block."
        raise InterlockError(
            f"`{shield.command}` exited with {outcome.status}: {shorten(said, 200)}".rstrip(": "), hint
        )
    if outcome.status == 0:
        return Objection(said, only_warns=True) if said else None
    return Objection(said or shield.message or f"`{shield.command}` refused these lines.", only_warns=False)


def _compare(
    shield: Shield, context: GateContext, change: Change, policy: Policy
) -> Iterator[Violation | Skipped | Failure]:
    try:
        check_shield(shield)
    except InterlockError as error:
        yield shield.cannot_fire(error)
        return
    if not context.run:
        yield Skipped(POLICY_FILE, f"{shield.id} is a script, which runs only with --run")
        return
    own_files = {os.path.normpath(word.strip("\"'")) for word in shield.command.split()[:2]}
    paths = [path for path in change.judged if shield.covers(path, policy) and is_in_language(shield, path)]
    if added := _added_lines(change, set(paths) - own_files):
        yield from _violations(partial(run_script, shield, root=change.root, sandbox=context.sandbox), added)


def _violations(run: "partial[Objection | None]", added: dict[str, Lines]) -> list[Violation]:
    """Run the script on all the lines and then, only if it objects, on each file's, to name the place."""
    objection = run("".join(map(_text, added.values())))
    if objection is None:
        return []
    violations, deadline = [], time.monotonic() + SECONDS
    for path, lines in added.items() if len(added) > 1 else ():
        if time.monotonic() < deadline and (own := run(_text(lines))):
            violations.append(_violation(path, lines, own))
    if all(violation.only_warns != objection.only_warns for violation in violations):
        violations.append(_violation(*next(iter(added.items())), objection))
    return violations


def _violation(path: str, lines: Lines, objection: Objection) -> Violation:
    """Return the violation, at the line that the script quotes, if it quotes one."""
    quoted = (number for number, line in lines.items() if len(line.strip()) > 3 and line.strip() in objection.message)
    key = " ".join(_text(lines).split())
    return Violation(path, next(quoted, min(lines)), objection.message, key, only_warns=objection.only_warns)


def _added_lines(change: Change, paths: set[str]) -> dict[str, Lines]:
    """Return the added lines of each file. A line that only moved, or was indented, is not added."""
    files = [file for file in change.files if file.path in paths]
    moved = Counter(file.old.line_at(number).strip() for file in files if file.old for number in file.removed_lines())
    added: dict[str, Lines] = {}
    for file in files:
        for number in file.added_lines():
            line = file.latest.line_at(number)
            moved[line.strip()] -= 1
            if moved[line.strip()] < 0:
                added.setdefault(file.path, {})[number] = line
    return added


def _text(lines: Lines) -> str:
    return "".join(f"{line}\n" for line in lines.values())
