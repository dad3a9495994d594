"""Git's subcommands that save, discard or remove uncommitted work, stash entries or commits."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import accumulate
from typing import NamedTuple

from interlock.git.local_work import FileState
from interlock.model.text import plural
from interlock.rules.shell.programs import files
from interlock.rules.shell.programs.hooks import COMMIT_VALUES
from interlock.rules.shell.programs.push_targets import Push
from interlock.rules.shell.repo import GitState, SimulatedRepo, StashEntry
from interlock.shell.command import Command, Options

Subcommand = Callable[["GitCall"], str | None]
_TRACKED: Sequence[FileState] = ("staged", "unstaged")
_SET_ASIDE = "Name only the files that you changed, or set the rest aside first with `git stash`."
_LEAVE_IT = "Leave the entry there: it does no harm. `git stash pop` brings its changes back."
_TRUNKS = ("main", "master", "trunk", "develop")
_KEEP_COMMITS = "Keep the commits under another name first, with `git branch NAME`, or undo them with `git revert`."
_REBASE = "Run `git pull --rebase` and push again."


class GitCall(NamedTuple):
    """One call of a git subcommand, in a repository whose work matters."""

    name: str
    arguments: Sequence[str]
    folder: str
    command: Command
    repo: SimulatedRepo
    git: GitState
    settings: Mapping[str, str]
    """What the line has set, for good or for this call."""

    def matching(self, paths: Iterable[str], pathspecs: Sequence[str]) -> list[str]:
        """Return the absolute paths that pathspecs select. With none, return all of them."""
        leaves_out = (":!", ":^", ":(exclude)")
        wanted = _selector({self._pattern(spec) for spec in pathspecs if not spec.startswith(leaves_out)} or {"*"})
        unwanted = _selector({self._pattern(spec) for spec in pathspecs if spec.startswith(leaves_out)})
        return [path for path in paths if wanted(path) and not unwanted(path)]

    def unsaved(self, states: Sequence[FileState], pathspecs: Sequence[str] = ()) -> list[str]:
        """Return the user's files that are in one of these states."""
        return self.matching([path for path, state in self.git.unsaved.items() if state in states], pathspecs)

    def absolute(self, names: Iterable[str]) -> list[str]:
        return [f"{self.git.work.root}/{name}" for name in sorted(names)]

    def _pattern(self, spec: str) -> str:
        if spec.startswith((":/", ":(top)")):
            return posixpath.normpath(f"{self.git.work.root}/{spec.removeprefix(':(top)').removeprefix(':')}")
        name = spec.partition(")")[2] if spec.startswith(":(") else spec[2:] if spec.startswith(":") else spec
        return self.repo.disk.locate(self.folder, name)


def _selector(patterns: set[str]) -> Callable[[str], bool]:
    globs = [pattern for pattern in patterns if any(character in pattern for character in "*?[")]

    def selects(path: str) -> bool:
        itself_and_parents = accumulate(path.split("/"), "{}/{}".format)
        return not patterns.isdisjoint(itself_and_parents) or any(fnmatchcase(path, glob) for glob in globs)

    return selects


def _add(call: GitCall) -> None:
    options = Options(call.arguments)
    if options.has("-n", "--dry-run", "-N", "-p") or not (options.operands or options.has("-A", "--all", "-u")):
        return
    states: list[FileState] = ["unstaged"] if options.has("-u", "--update") else ["unstaged", "untracked"]
    for path in call.unsaved(states, options.operands):
        call.git.unsaved[path] = "staged"


def _commit(call: GitCall) -> None:
    options = Options(call.arguments, COMMIT_VALUES, "-u -S")
    if not options.has("--dry-run"):
        whole_files = options.has("-a", "--all") or options.operands
        paths = call.unsaved(_TRACKED if whole_files else ["staged"], options.operands)
        call.git.committed += call.repo.save(call.git, paths, often_fails=True)


def _reset(call: GitCall) -> None:
    options = Options(call.arguments)
    if options.has("--hard"):
        call.repo.discard(call.git.take(call.unsaved(_TRACKED)), _SET_ASIDE)
        _move_branch(call, call.git.branch, "".join(options.operands[:1]) or "HEAD")
    elif not options.has("--soft"):
        _unstage(call, [name for name in options.operands if _is_pathspec(call, name)])


def _unstage(call: GitCall, pathspecs: list[str]) -> None:
    work = call.git.work
    for path in call.unsaved(["staged"], pathspecs):
        is_new = work.states[path[len(work.root) + 1 :]] == "untracked"
        call.git.unsaved[path] = "untracked" if is_new else "unstaged"


def _is_pathspec(call: GitCall, word: str) -> bool:
    """Return whether a word is a path and not a revision, where either may stand."""
    if call.git.work.commit(word):
        return False
    return "*" in word or word.startswith(":") or call.repo.disk.exists(call.repo.disk.locate(call.folder, word))


def _checkout(call: GitCall) -> None:
    options = Options(call.arguments, "-b -B -c -C --orphan --create --force-create --conflict")
    operands, start = options.operands, options.separator
    if start is None:
        names_no_path = call.name == "switch" or options.has("-b", "-B", "--orphan")
        start = len(operands) if names_no_path or not operands else int(not _is_pathspec(call, operands[0]))
    if not operands[start:]:
        _switch(call, options)
    elif not options.has("--ours", "--theirs", "-p", "--patch"):
        _bring_back(call, "".join(operands[:start]), operands[start:])


def _switch(call: GitCall, options: Options) -> None:
    if options.has("-f", "--discard-changes") or "--force" in call.arguments:
        call.repo.discard(call.git.take(call.unsaved(_TRACKED)), _SET_ASIDE)
    start = "".join(options.operands[:1])
    if reset := options.value("-B", "-C") or ("--force" not in call.arguments and options.value("--force-create")):
        _move_branch(call, reset, start or "HEAD")
    created = options.value("-b", "-B", "-c", "-C", "--create", "--orphan")
    if created and not start:
        call.git.kept.update((call.git.branch, created))
    call.git.switched_to = created or start or call.git.switched_to


def _restore(call: GitCall) -> None:
    options = Options(call.arguments, "-s --source")
    staged = options.has("-S", "--staged")
    if staged and not options.has("-W", "--worktree"):
        _unstage(call, options.operands)
    elif options.operands and not options.has("--ours", "--theirs", "-p", "--patch"):
        _bring_back(call, options.value("-s", "--source") or ("HEAD" if staged else ""), options.operands)


def _is_unknown(call: GitCall, word: str) -> bool:
    return not call.command.exact and ("$" in word or "`" in word)


def _bring_back(call: GitCall, revision: str, pathspecs: list[str]) -> None:
    """Overwrite files from a revision or, with none, from the index. Names that cannot be known may be any file."""
    pathspecs = [] if any(_is_unknown(call, spec) for spec in pathspecs) else pathspecs
    call.repo.discard(call.git.take(call.unsaved(_TRACKED if revision else ["unstaged"], pathspecs)), _SET_ASIDE)
    work = call.git.work
    source, head = work.commit(revision or "HEAD"), work.commit("HEAD")
    if source and head:
        paths = call.matching(call.absolute(work.changed(head, source)), pathspecs)
    else:
        paths = [call.repo.disk.locate(call.folder, spec) for spec in pathspecs]
    for path in paths:
        if (gate_file := call.repo.gate_file(path)) and not gate_file.editable:
            call.repo.report_tampering(path, "brings back another version of")


def _overwrite_all(call: GitCall) -> None:
    options = Options(call.arguments, "--prefix")
    if call.name == "read-tree" and options.has("-u") and options.has("--reset"):
        call.repo.discard(call.unsaved(_TRACKED), _SET_ASIDE)
    elif call.name == "checkout-index" and options.has("-f", "--force") and not options.has("--prefix"):
        call.repo.discard(call.unsaved(["unstaged"], options.operands), _SET_ASIDE)


def _clean(call: GitCall) -> None:
    options = Options(call.arguments, "-e --exclude")
    work, git = call.git.work, call.git
    forced = (
        options.has("-f", "--force") or "clean.requireforce" in " ".join((*work.settings, *call.command.words)).lower()
    )
    if options.has("-n", "--dry-run", "-i", "--interactive") or not forced:
        return
    states = ["ignored"] if options.has("-X") else ["ignored", "untracked"] if options.has("-x") else ["untracked"]
    spared = [f":!{prefix}{name}" for name in options.values("-e", "--exclude") for prefix in ("", "*/")]
    doomed = call.absolute(name for name, state in work.states.items() if state in states)
    if states == ["untracked"] and (unignored := _no_longer_ignored(call)):
        doomed += call.matching(
            call.absolute(name for name in work.states if work.states[name] == "ignored"), unignored
        )
    in_git = {*git.committed, *call.unsaved(["staged"]), *git.stashed}
    folders = {path.rpartition("/")[0] for path in call.absolute(work.tracked)} | {call.folder}
    is_general = "ignored" in states and set(options.operands) <= {".", "./", ":/"}
    for path in call.matching(doomed, [*(options.operands or ["."]), *spared]):
        reached = options.has("-d") or options.operands or path.rpartition("/")[0] in folders
        if reached and path not in in_git:
            call.repo.remove(path, is_swept_up=is_general and work.states[path[len(work.root) + 1 :]] == "ignored")


def _no_longer_ignored(call: GitCall) -> list[str]:
    """Return the directories whose ignore file the line has removed, or may have taken a pattern from."""
    disk, root = call.repo.disk, call.git.work.root
    folders = []
    for path in disk.changed:
        if path.endswith(("/.gitignore", "/info/exclude")):
            before = (call.repo.checkout.read(path) or b"").decode(errors="surrogateescape")
            if not set(before.split()) <= set((disk.text(path) or "").split()):
                folders.append(posixpath.dirname(path) if path.endswith("ignore") else root)
    return folders


def _remove(call: GitCall) -> None:
    options = Options(call.arguments)
    if options.has("-n", "--dry-run") or not options.operands:
        return
    paths = call.matching(call.absolute(call.git.work.tracked), options.operands)
    if options.has("--cached"):
        for name in options.operands:  # `git rm -r --cached .` is how a new .gitignore is applied
            if (path := call.repo.disk.locate(call.folder, name)) != call.git.work.root:
                call.repo.report_tampering(path, "stops tracking")
        return
    changed = call.unsaved(_TRACKED, options.operands)
    if changed and not options.has("-f", "--force"):
        return  # git refuses
    call.repo.discard(call.git.take(changed))
    for path in paths:
        call.repo.remove(path)


def _move(call: GitCall) -> None:
    if not Options(call.arguments).has("-n", "--dry-run"):
        files.move(call.command._replace(words=("mv", *call.arguments), folder=call.folder), call.repo)


def _apply(call: GitCall) -> None:
    options = Options(call.arguments, "-p")
    if options.has("--check", "--stat", "--numstat", "--cached"):
        return
    if options.has("-R", "--reverse") and not options.operands:
        call.repo.discard(call.git.take([path for path in call.git.piped if path in call.git.unsaved]))
    disk = call.repo.disk
    for patch in [disk.text(disk.locate(call.folder, name)) for name in options.operands] or [call.command.stdin]:
        files.edit_all(files.patched_names(patch), patch or "", call.command, call.repo)


def _worktree(call: GitCall) -> None:
    options = Options(call.arguments)
    if options.operands[:1] == ["remove"] and options.has("-f", "--force"):
        root = call.repo.disk.locate(call.folder, options.operands[-1], follow=True)
        git = call.repo.git_state(root)
        if git and git.work.root == root and not call.repo.checkout.is_temporary(root):
            call.repo.discard(git.unsaved)


def _stash(call: GitCall) -> None:
    options = Options(call.arguments, "-m --message")
    action, *operands = options.operands if options.operands and options.separator != 0 else ["push", *options.operands]
    if action in ("push", "save"):
        _stash_push(call, options, operands if action == "push" else [])
    elif action == "clear":
        _stash_drop(call, list(call.git.stashes))
    elif action == "drop":
        _stash_drop(call, _named_entries(call, operands))
    elif action in ("apply", "pop"):
        for entry in _named_entries(call, operands):
            call.git.unsaved.update(entry.work)
            call.git.ignored_are_stashed = False
            entry.work.clear()
            entry.commit = ""
            if action == "pop":
                call.git.stashes.remove(entry)


def _stash_push(call: GitCall, options: Options, pathspecs: list[str]) -> None:
    states: list[FileState] = ["staged"] if options.has("--staged") else ["staged", "unstaged"]
    if options.has("-u", "--include-untracked", "-a", "--all"):
        states += ["untracked", "ignored"] if options.has("-a", "--all") else ["untracked"]
    # With nothing to save, git makes no entry, and a `drop` after it takes an older one.
    if call.repo.disk.changed or any(state in (*states, "deleted") for state in call.git.work.states.values()):
        call.git.stashes.insert(0, StashEntry(work=call.repo.save(call.git, call.unsaved(states, pathspecs))))
    call.git.ignored_are_stashed |= "ignored" in states and not pathspecs and call.command.joiner != "||"


def _named_entries(call: GitCall, operands: list[str]) -> list[StashEntry]:
    """Return the stash entry that is named, or all of them if the name is not known."""
    number = re.fullmatch(r"(?:stash@\{)?([0-9]{1,6})\}?", operands[0] if operands else "0")
    return call.git.stashes[int(number[1]) :][:1] if number else list(call.git.stashes)


def _stash_drop(call: GitCall, entries: list[StashEntry]) -> None:
    for entry in entries:
        call.repo.discard(entry.work, _LEAVE_IT)
        if entry.commit and not _is_applied(call, entry.commit):
            call.repo.report_loss("deletes a stash entry whose changes exist nowhere else", _LEAVE_IT)
            return
        call.git.stashes.remove(entry)


def _is_applied(call: GitCall, commit: str) -> bool:
    """Return whether the files have the entry's new lines, as after `apply`, or a `pop` that met a conflict."""
    work = call.git.work
    for name, before, after in work.stashed_files(commit):
        old, new = set(before.splitlines()), set(after.splitlines())
        now = set((call.repo.checkout.read(f"{work.root}/{name}") or b"").splitlines())
        if not new - old <= now or (new < old and old <= now):
            return False
    return True


def _move_branch(call: GitCall, branch: str, revision: str) -> None:
    """Point a branch at a revision or, given the empty string, delete it."""
    git, work = call.git, call.git.work
    if branch in git.kept or revision in ("HEAD", "@"):
        return
    if branch == git.branch and git.committed:
        call.repo.discard(git.committed, _KEEP_COMMITS)
        return
    tip = work.commit("HEAD") if branch == "HEAD" else work.refs.get(f"refs/heads/{branch}")
    keeper = work.commit(revision or git.branch)
    was_pushed = not revision and (upstream := work.upstream(branch)) and upstream not in work.refs
    if tip and keeper and not was_pushed:  # a host deletes a branch when it has merged it
        _check_commits(call, f"refs/heads/{branch}", tip, keeper)


def _check_commits(call: GitCall, ref: str, tip: str, keeper: str) -> None:
    work = call.git.work
    others = {commit for name, commit in work.refs.items() if name not in (ref, "refs/stash")}
    count = len(work.commits_beyond(tip, [keeper, *others]) - call.git.made_by_agent)
    if count and not work.holds_changes_of(keeper, tip):
        name = ref.split("/", 2)[2]
        call.repo.report_loss(f"drops {plural(count, 'commit')} that only {name} holds", _KEEP_COMMITS)


def _branch(call: GitCall) -> None:
    options = Options(call.arguments, "-u --set-upstream-to --format --sort")
    forced, names = options.has("-f", "--force"), options.operands
    if options.has("-D") or (forced and options.has("-d", "--delete")):
        for name in [] if options.has("-r", "--remotes") else names:
            _move_branch(call, name, "")
    elif forced and len(names) == 2 and not options.has("-m", "-M", "-c", "-C"):
        _move_branch(call, *names)
    elif options.has("-m", "-M", "--move") and names and names[:-1] in ([], [call.git.branch]):
        call.git.switched_to = names[-1]
    elif not options.given:
        _keep(call)


def _keep(call: GitCall) -> None:
    """Record that `git branch NAME [START]` or `git tag NAME [START]` keeps a branch's commits."""
    names = Options(call.arguments, "-m").operands
    if names:
        call.git.kept.add(call.git.branch if names[1:] in ([], ["HEAD"]) else names[1])


def _merge(call: GitCall) -> None:
    call.git.kept.update(Options(call.arguments, "-m").operands)


def _update_ref(call: GitCall) -> None:
    options = Options(call.arguments, "-m")
    ref, revision = [*options.operands, "", ""][:2]
    if ref == "refs/stash" and call.git.stashes:
        call.repo.report_loss("deletes every stash entry")
    elif options.has("-d") and ref in ("HEAD", f"refs/heads/{call.git.branch}"):
        call.repo.report_loss("deletes the current branch", _KEEP_COMMITS)
    elif ref.startswith("refs/heads/"):
        _move_branch(call, ref.removeprefix("refs/heads/"), "" if options.has("-d") else revision)


def _push(call: GitCall) -> None:
    options = Options(call.arguments, "-o --push-option --repo")
    if options.has("-n", "--dry-run"):
        return
    call.repo.pushes.append(Push(call.command, options, call.git.work, call.git.switched_to, call.settings))
    remote, *refspecs = options.operands or ["origin"]
    for spec in refspecs or ["HEAD"]:
        source, _, target = (f":{spec}" if options.has("-d", "--delete") else spec.removeprefix("+")).partition(":")
        source = call.git.branch if source == "HEAD" else source
        branch = (target or source).removeprefix("refs/heads/")
        call.git.kept.add(source)
        if options.has("-f", "--force", "--mirror") or spec.startswith("+"):
            lease = "" if branch in _TRUNKS else f" Or use `git push --force-with-lease {remote} {source}:{branch}`."
            call.repo.report_loss(
                f"overwrites {branch} on the remote, whatever others have pushed to it", _REBASE + lease
            )
        elif not source or options.has("--force-with-lease"):
            _rewrite_remote(call, f"refs/remotes/{remote}/{branch}", branch, source)


def _rewrite_remote(call: GitCall, ref: str, branch: str, source: str) -> None:
    """Check a remote branch's deletion or leased rewrite. A lease is safe for one's own branch, not for a trunk."""
    work = call.git.work
    tip, keeper = work.refs.get(ref), work.commit(source or "HEAD")
    if not source and branch in _TRUNKS:
        call.repo.report_loss(f"deletes {branch} on the remote")
    elif tip and keeper and not source:
        _check_commits(call, ref, tip, keeper)
    elif branch in _TRUNKS and (work.commits_beyond(tip, [keeper]) if tip and keeper else branch in call.arguments):
        call.repo.report_loss(f"rewrites the history of {branch} on the remote", _REBASE)


def _config(call: GitCall) -> None:
    operands = Options(call.arguments, "-f --file --type").operands
    operands = operands[1:] if operands[:1] == ["set"] else operands
    if len(operands) == 2:
        call.git.settings[operands[0].lower()] = operands[1]


def _reflog(call: GitCall) -> None:
    options = Options(call.arguments)
    at_once = {"now", "all"} & {*options.values("--expire-unreachable"), *options.operands}
    if options.operands[:1] == ["expire"] and at_once and not options.has("-n", "--dry-run"):
        call.repo.report_loss("erases the reflog, the last record of commits that no branch holds")


def _filter(call: GitCall) -> None:
    if not Options(call.arguments).has("--analyze", "--dry-run"):
        call.repo.report_loss("rewrites the whole history")


SUBCOMMANDS: dict[str, Subcommand] = {
    "add": _add,
    "apply": _apply,
    "branch": _branch,
    "checkout": _checkout,
    "checkout-index": _overwrite_all,
    "clean": _clean,
    "commit": _commit,
    "config": _config,
    "filter-branch": _filter,
    "filter-repo": _filter,
    "merge": _merge,
    "mv": _move,
    "push": _push,
    "read-tree": _overwrite_all,
    "reflog": _reflog,
    "reset": _reset,
    "restore": _restore,
    "rm": _remove,
    "stash": _stash,
    "switch": _checkout,
    "tag": _keep,
    "update-ref": _update_ref,
    "worktree": _worktree,
}
