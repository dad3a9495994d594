"""A worktree on a new branch, where an agent works and commits without touching the user's checkout."""

from interlock.model.errors import InterlockError
from interlock.repo.git import STAND_IN_IDENTITY, Git, GitError
from interlock.repo.history import Commit
from interlock.repo.repository import Repository

_GREP = ("grep", "--untracked", "--extended-regexp", "--line-number", "-I", "--no-color", "--no-recurse-submodules")


class Worktree:
    def __init__(self, origin: Repository, folder: str, branch: str) -> None:
        """Check out the origin's HEAD in `folder`."""
        head = origin.head()
        if head is None:
            raise InterlockError("this repository has no commit to start from", "Commit something first.")
        origin.git.output("worktree", "add", "--quiet", "-b", branch, folder, head)
        self.base = head
        self.branch = branch
        self.repository = Repository.at(folder)
        self._origin = origin
        self._git = self.repository.git

    def discard(self) -> None:
        """Remove it and its branch, with all that is in them."""
        self._origin.git.output("worktree", "remove", "--force", self.repository.root)
        self._origin.git.output("update-ref", "-d", f"refs/heads/{self.branch}")

    def is_on_branch(self) -> bool:
        return self._git.text("symbolic-ref", "--quiet", "HEAD", allow=[1]) == f"refs/heads/{self.branch}"

    def stage_all(self) -> None:
        self._git.output("add", "--all")

    def has_staged(self) -> bool:
        return bool(self._git.output("diff-index", "--cached", "--name-only", "HEAD", "--"))

    def commit(self, message: str) -> Commit:
        """Commit the index. The repository's own hooks run, and one that refuses raises `GitError`."""
        stdin = message.encode(errors="replace")
        _with_identity(self._git).output("commit", "--quiet", "--file=-", stdin=stdin)
        return self.commits()[-1]

    def commits(self) -> list[Commit]:
        """Those that the branch has gained, oldest first."""
        log = ("log", "-z", "--reverse", "--no-show-signature", "--format=%H %s")
        records = self._origin.git.records(*log, f"{self.base}..refs/heads/{self.branch}", "--")
        return [Commit(*record.split(" ", 1)) for record in records]

    def search(self, pattern: str, path: str) -> str:
        """The lines that match an extended regular expression, in all files that are not ignored."""
        wanted = ("-e", pattern, "--", f":(literal){path}")
        found = self._git.output("-c", "core.quotePath=false", *_GREP, *wanted, allow=[1])
        return found.decode(errors="replace")


def has_uncommitted_work(repository: Repository) -> bool:
    return repository.has_worktree and bool(repository.git.output("status", "--porcelain"))


def _with_identity(git: Git) -> Git:
    """The user's own, or a stand-in on a machine that has none, as in CI."""
    try:
        for role in ("AUTHOR", "COMMITTER"):
            git.output("var", f"GIT_{role}_IDENT")
    except GitError:
        return git.with_variables(**STAND_IN_IDENTITY)
    return git
