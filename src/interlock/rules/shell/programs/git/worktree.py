"""Subcommands that save, discard or remove the files of a worktree."""

from collections.abc import Sequence

from interlock.git.work import State
from interlock.rules.shell.programs import editors, files
from interlock.rules.shell.programs.git import history
from interlock.rules.shell.programs.git.call import Call, Subcommand
from interlock.rules.shell.programs.git.hooks import COMMIT_VALUES
from interlock.shell.options import Options

TRACKED: Sequence[State] = ("staged", "unstaged")
_SET_ASIDE = "Name only the files that you changed, or set the rest aside first with `git stash`."


def _add(call: Call) -> None:
    options = Options(call.arguments)
    if options.has("-n", "--dry-run", "-N", "-p") or not (options.operands or options.has("-A", "--all", "-u")):
        return
    states: list[State] = ["unstaged"] if options.has("-u", "--update") else ["unstaged", "untracked"]
    for path in call.unsaved(states, options.operands):
        call.ledger.unsaved[path] = "staged"


def _commit(call: Call) -> None:
    options = Options(call.arguments, COMMIT_VALUES, "-u -S")
    if not options.has("--dry-run") and call.command.joiner != "||":
        whole_files = options.has("-a", "--all") or options.operands
        call.ledger.committed += call.ledger.take(
            call.unsaved(TRACKED if whole_files else ["staged"], options.operands)
        )


def _reset(call: Call) -> None:
    options = Options(call.arguments)
    if options.has("--hard"):
        call.stage.discard(call.ledger.take(call.unsaved(TRACKED)), _SET_ASIDE)
        history.move_branch(call, call.ledger.branch, "".join(options.operands[:1]) or "HEAD")
    elif not options.has("--soft"):
        _unstage(call, [name for name in options.operands if _is_pathspec(call, name)])


def _unstage(call: Call, pathspecs: list[str]) -> None:
    work = call.ledger.work
    for path in call.unsaved(["staged"], pathspecs):
        is_new = work.states[path[len(work.root) + 1 :]] == "untracked"
        call.ledger.unsaved[path] = "untracked" if is_new else "unstaged"


def _is_pathspec(call: Call, word: str) -> bool:
    """As against a revision, where either may stand."""
    if call.ledger.work.commit(word):
        return False
    return "*" in word or word.startswith(":") or call.stage.disk.exists(call.stage.disk.locate(call.folder, word))


def _checkout(call: Call) -> None:
    options = Options(call.arguments, "-b -B -c -C --orphan --create --force-create --conflict")
    operands, start = options.operands, options.separator
    if start is None:
        names_no_path = call.name == "switch" or options.has("-b", "-B", "--orphan")
        start = len(operands) if names_no_path or not operands else int(not _is_pathspec(call, operands[0]))
    if not operands[start:]:
        _switch(call, options)
    elif not options.has("--ours", "--theirs", "-p", "--patch"):
        _bring_back(call, "".join(operands[:start]), operands[start:])


def _switch(call: Call, options: Options) -> None:
    if options.has("-f", "--discard-changes") or "--force" in call.arguments:
        call.stage.discard(call.ledger.take(call.unsaved(TRACKED)), _SET_ASIDE)
    start = "".join(options.operands[:1])
    if reset := options.value("-B", "-C") or ("--force" not in call.arguments and options.value("--force-create")):
        history.move_branch(call, reset, start or "HEAD")
    created = options.value("-b", "-B", "-c", "-C", "--create", "--orphan")
    if created and not start:
        call.ledger.kept.update((call.ledger.branch, created))
    call.ledger.switched_to = created or start or call.ledger.switched_to


def _restore(call: Call) -> None:
    options = Options(call.arguments, "-s --source")
    staged = options.has("-S", "--staged")
    if staged and not options.has("-W", "--worktree"):
        _unstage(call, options.operands)
    elif options.operands and not options.has("--ours", "--theirs", "-p", "--patch"):
        _bring_back(call, options.value("-s", "--source") or ("HEAD" if staged else ""), options.operands)


def _is_unknown(call: Call, word: str) -> bool:
    return not call.command.exact and ("$" in word or "`" in word)


def _bring_back(call: Call, revision: str, pathspecs: list[str]) -> None:
    """Overwrite files from a revision or, with none, from the index. Names that cannot be known may be any file."""
    pathspecs = [] if any(_is_unknown(call, spec) for spec in pathspecs) else pathspecs
    call.stage.discard(call.ledger.take(call.unsaved(TRACKED if revision else ["unstaged"], pathspecs)), _SET_ASIDE)
    work = call.ledger.work
    source, head = work.commit(revision or "HEAD"), work.commit("HEAD")
    if source and head:
        paths = call.matching(call.absolute(work.changed(head, source)), pathspecs)
    else:
        paths = [call.stage.disk.locate(call.folder, spec) for spec in pathspecs]
    for path in paths:
        if (guard := call.stage.guard(path)) and not guard.editable:
            call.stage.tamper(path, "brings back another version of")


def _overwrite_all(call: Call) -> None:
    options = Options(call.arguments, "--prefix")
    if call.name == "read-tree" and options.has("-u") and options.has("--reset"):
        call.stage.discard(call.unsaved(TRACKED), _SET_ASIDE)
    elif call.name == "checkout-index" and options.has("-f", "--force") and not options.has("--prefix"):
        call.stage.discard(call.unsaved(["unstaged"], options.operands), _SET_ASIDE)


def _clean(call: Call) -> None:
    options = Options(call.arguments, "-e --exclude")
    work, ledger = call.ledger.work, call.ledger
    forced = (
        options.has("-f", "--force") or "clean.requireforce" in " ".join((*work.settings, *call.command.words)).lower()
    )
    if options.has("-n", "--dry-run", "-i", "--interactive") or not forced:
        return
    states = ["ignored"] if options.has("-X") else ["ignored", "untracked"] if options.has("-x") else ["untracked"]
    spared = [f":!{prefix}{name}" for name in options.values("-e", "--exclude") for prefix in ("", "*/")]
    doomed = call.absolute(name for name, state in work.states.items() if state in states)
    in_git = {*ledger.committed, *call.unsaved(["staged"]), *ledger.stashed}
    folders = {path.rpartition("/")[0] for path in call.absolute(work.tracked)} | {call.folder}
    for path in call.matching(doomed, [*(options.operands or ["."]), *spared]):
        reached = options.has("-d") or options.operands or path.rpartition("/")[0] in folders
        if reached and path not in in_git:
            call.stage.remove(path)


def _remove(call: Call) -> None:
    options = Options(call.arguments)
    if options.has("-n", "--dry-run") or not options.operands:
        return
    paths = call.matching(call.absolute(call.ledger.work.tracked), options.operands)
    if options.has("--cached"):
        for name in options.operands:  # `git rm -r --cached .` is how a new .gitignore is applied
            if (path := call.stage.disk.locate(call.folder, name)) != call.ledger.work.root:
                call.stage.tamper(path, "stops tracking")
        return
    changed = call.unsaved(TRACKED, options.operands)
    if changed and not options.has("-f", "--force"):
        return  # git refuses
    call.stage.discard(call.ledger.take(changed))
    for path in paths:
        call.stage.remove(path)


def _move(call: Call) -> None:
    if not Options(call.arguments).has("-n", "--dry-run"):
        files.move(call.command._replace(words=("mv", *call.arguments), folder=call.folder), call.stage)


def _apply(call: Call) -> None:
    options = Options(call.arguments, "-p")
    if options.has("--check", "--stat", "--numstat", "--cached"):
        return
    if options.has("-R", "--reverse") and not options.operands:
        call.stage.discard(call.ledger.take([path for path in call.ledger.piped if path in call.ledger.unsaved]))
    disk = call.stage.disk
    for patch in [disk.text(disk.locate(call.folder, name)) for name in options.operands] or [call.command.stdin]:
        editors.edit_all(editors.patched_names(patch), patch or "", call.command, call.stage)


def _worktree(call: Call) -> None:
    options = Options(call.arguments)
    if options.operands[:1] == ["remove"] and options.has("-f", "--force"):
        root = call.stage.disk.locate(call.folder, options.operands[-1], follow=True)
        ledger = call.stage.ledger(root)
        if ledger and ledger.work.root == root and not call.stage.checkout.is_temporary(root):
            call.stage.discard(ledger.unsaved)


SUBCOMMANDS: dict[str, Subcommand] = {
    "add": _add,
    "apply": _apply,
    "checkout": _checkout,
    "checkout-index": _overwrite_all,
    "clean": _clean,
    "commit": _commit,
    "mv": _move,
    "read-tree": _overwrite_all,
    "reset": _reset,
    "restore": _restore,
    "rm": _remove,
    "switch": _checkout,
    "worktree": _worktree,
}
