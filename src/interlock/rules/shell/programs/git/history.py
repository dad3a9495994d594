"""Subcommands that can leave commits with no ref, here or on a remote."""

from interlock.model.text import plural
from interlock.rules.shell.programs.git.call import Call, Subcommand
from interlock.shell.options import Options

_TRUNKS = ("main", "master", "trunk", "develop")
_KEEP_COMMITS = "Keep the commits under another name first, with `git branch NAME`, or undo them with `git revert`."
_REBASE = "Run `git pull --rebase` and push again."


def move_branch(call: Call, branch: str, revision: str) -> None:
    """Point a branch at a revision or, given the empty string, delete it."""
    ledger, work = call.ledger, call.ledger.work
    if branch in ledger.kept or revision in ("HEAD", "@"):
        return
    if branch == ledger.branch and ledger.committed:
        call.stage.discard(ledger.committed, _KEEP_COMMITS)
        return
    tip = work.commit("HEAD") if branch == "HEAD" else work.refs.get(f"refs/heads/{branch}")
    keeper = work.commit(revision or ledger.branch)
    was_pushed = not revision and (upstream := work.upstream(branch)) and upstream not in work.refs
    if tip and keeper and not was_pushed:  # a host deletes a branch when it has merged it
        _check_commits(call, f"refs/heads/{branch}", tip, keeper)


def _check_commits(call: Call, ref: str, tip: str, keeper: str) -> None:
    work = call.ledger.work
    others = {commit for name, commit in work.refs.items() if name not in (ref, "refs/stash")}
    count = len(work.commits_beyond(tip, [keeper, *others]) - call.ledger.made_by_agent)
    if count and not work.holds_changes_of(keeper, tip):
        name = ref.split("/", 2)[2]
        call.stage.lose(f"drops {plural(count, 'commit')} that only {name} holds", _KEEP_COMMITS)


def _branch(call: Call) -> None:
    options = Options(call.arguments, "-u --set-upstream-to --format --sort")
    forced, names = options.has("-f", "--force"), options.operands
    if options.has("-D") or (forced and options.has("-d", "--delete")):
        for name in [] if options.has("-r", "--remotes") else names:
            move_branch(call, name, "")
    elif forced and len(names) == 2 and not options.has("-m", "-M", "-c", "-C"):
        move_branch(call, *names)
    elif not options.given:
        _keep(call)


def _keep(call: Call) -> None:
    """`git branch NAME [START]` and `git tag NAME [START]`."""
    names = Options(call.arguments, "-m").operands
    if names:
        call.ledger.kept.add(call.ledger.branch if names[1:] in ([], ["HEAD"]) else names[1])


def _merge(call: Call) -> None:
    call.ledger.kept.update(Options(call.arguments, "-m").operands)


def _update_ref(call: Call) -> None:
    options = Options(call.arguments, "-m")
    ref, revision = [*options.operands, "", ""][:2]
    if ref == "refs/stash" and call.ledger.stashes:
        call.stage.lose("deletes every stash entry")
    elif options.has("-d") and ref in ("HEAD", f"refs/heads/{call.ledger.branch}"):
        call.stage.lose("deletes the current branch", _KEEP_COMMITS)
    elif ref.startswith("refs/heads/"):
        move_branch(call, ref.removeprefix("refs/heads/"), "" if options.has("-d") else revision)


def _push(call: Call) -> None:
    options = Options(call.arguments, "-o --push-option --repo")
    if options.has("-n", "--dry-run"):
        return
    remote, *refspecs = options.operands or ["origin"]
    for spec in refspecs or ["HEAD"]:
        source, _, target = (f":{spec}" if options.has("-d", "--delete") else spec.removeprefix("+")).partition(":")
        source = call.ledger.branch if source == "HEAD" else source
        branch = (target or source).removeprefix("refs/heads/")
        call.ledger.kept.add(source)
        if options.has("-f", "--force", "--mirror") or spec.startswith("+"):
            lease = "" if branch in _TRUNKS else f" Or use `git push --force-with-lease {remote} {source}:{branch}`."
            call.stage.lose(f"overwrites {branch} on the remote, whatever others have pushed to it", _REBASE + lease)
        elif not source or options.has("--force-with-lease"):
            _rewrite_remote(call, f"refs/remotes/{remote}/{branch}", branch, source)


def _rewrite_remote(call: Call, ref: str, branch: str, source: str) -> None:
    """A lease makes it safe to rewrite a branch of one's own, but not the one that everybody builds on."""
    work = call.ledger.work
    tip, keeper = work.refs.get(ref), work.commit(source or "HEAD")
    if not source and branch in _TRUNKS:
        call.stage.lose(f"deletes {branch} on the remote")
    elif tip and keeper and not source:
        _check_commits(call, ref, tip, keeper)
    elif branch in _TRUNKS and (work.commits_beyond(tip, [keeper]) if tip and keeper else branch in call.arguments):
        call.stage.lose(f"rewrites the history of {branch} on the remote", _REBASE)


def _reflog(call: Call) -> None:
    options = Options(call.arguments)
    at_once = {"now", "all"} & {*options.values("--expire-unreachable"), *options.operands}
    if options.operands[:1] == ["expire"] and at_once and not options.has("-n", "--dry-run"):
        call.stage.lose("erases the reflog, the last record of commits that no branch holds")


def _filter(call: Call) -> None:
    if not Options(call.arguments).has("--analyze", "--dry-run"):
        call.stage.lose("rewrites the whole history")


SUBCOMMANDS: dict[str, Subcommand] = {
    "branch": _branch,
    "filter-branch": _filter,
    "filter-repo": _filter,
    "merge": _merge,
    "push": _push,
    "reflog": _reflog,
    "tag": _keep,
    "update-ref": _update_ref,
}
