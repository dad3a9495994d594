"""`git stash`: work is safe in an entry, and lost with one that was never applied."""

import re

from interlock.git.work import State
from interlock.rules.shell.ledger import Stash
from interlock.rules.shell.programs.git.call import Call
from interlock.shell.options import Options

_LEAVE_IT = "Leave the entry there: it does no harm. `git stash pop` brings its changes back."


def stash(call: Call) -> None:
    options = Options(call.arguments, "-m --message")
    action, *operands = options.operands if options.operands and options.separator != 0 else ["push", *options.operands]
    if action in ("push", "save"):
        _push(call, options, operands if action == "push" else [])
    elif action == "clear":
        _drop(call, list(call.ledger.stashes))
    elif action == "drop":
        _drop(call, _named(call, operands))
    elif action in ("apply", "pop"):
        for entry in _named(call, operands):
            call.ledger.unsaved.update(entry.work)
            entry.work.clear()
            entry.commit = ""
            if action == "pop":
                call.ledger.stashes.remove(entry)


def _push(call: Call, options: Options, pathspecs: list[str]) -> None:
    states: list[State] = ["staged"] if options.has("--staged") else ["staged", "unstaged"]
    if options.has("-u", "--include-untracked", "-a", "--all"):
        states += ["untracked", "ignored"] if options.has("-a", "--all") else ["untracked"]
    # With nothing to save, git makes no entry, and a `drop` after it takes an older one.
    if call.stage.disk.changed or any(state in (*states, "deleted") for state in call.ledger.work.states.values()):
        call.ledger.stashes.insert(0, Stash(work=call.ledger.take(call.unsaved(states, pathspecs))))


def _named(call: Call, operands: list[str]) -> list[Stash]:
    """The entry that is named; all of them where the name is not known."""
    number = re.fullmatch(r"(?:stash@\{)?([0-9]{1,6})\}?", operands[0] if operands else "0")
    return call.ledger.stashes[int(number[1]) :][:1] if number else list(call.ledger.stashes)


def _drop(call: Call, entries: list[Stash]) -> None:
    for entry in entries:
        call.stage.discard(entry.work, _LEAVE_IT)
        if entry.commit and not _is_applied(call, entry.commit):
            call.stage.lose("deletes a stash entry whose changes exist nowhere else", _LEAVE_IT)
            return
        call.ledger.stashes.remove(entry)


def _is_applied(call: Call, commit: str) -> bool:
    """Whether the files have the entry's new lines, as they do after `apply`, or a `pop` that met a conflict."""
    work = call.ledger.work
    for name, before, after in work.stashed_files(commit):
        old, new = set(before.splitlines()), set(after.splitlines())
        now = set((call.stage.checkout.read(f"{work.root}/{name}") or b"").splitlines())
        if not new - old <= now or (new < old and old <= now):
            return False
    return True
