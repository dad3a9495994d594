"""Works out where a `git push` goes, as git does: from its arguments, the current branch and the settings."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from interlock.git.local_work import LocalWork
from interlock.shell.command import Command, Options

_SPELLINGS = (("-f", "--force"), ("-d", "--delete"), ("-u", "--set-upstream"))


class Push(NamedTuple):
    """A push, with the state that the line had reached. Git is asked for the rest only if a policy needs it."""

    command: Command
    options: Options
    work: LocalWork
    switched_to: str
    settings: Mapping[str, str]
    """What the line has set, with keys in lower case."""

    def spelled_out(self) -> Iterator[Command]:
        """Yield `git push OPTIONS REMOTE BRANCH` for each branch that it changes, with options in both spellings."""
        remote = self._remote()
        for spec in self._refspecs(remote):
            given = {option for option, _ in self.options.given}
            given |= {"-f"} if spec.startswith("+") else set()
            given |= {"-d"} if spec.startswith(":") and spec != ":" else set()
            given.update(*(pair for pair in _SPELLINGS if not given.isdisjoint(pair)))
            for branch in self._targets(spec.removeprefix("+"), remote):
                yield self.command._replace(words=("git", "push", remote, branch, *sorted(given)))

    def _setting(self, key: str) -> str:
        return self.settings.get(key.lower()) or self.work.settings.get(key, "")

    @property
    def _branch(self) -> str:
        return self.switched_to or self.work.branch

    def _remote(self) -> str:
        named = "".join(self.options.operands[:1]) or self.options.value("--repo")
        for key, url in self.work.settings.items():
            is_address = key.startswith("remote.") and key.endswith((".url", ".pushurl"))
            if named and is_address and url.removesuffix(".git") == named.removesuffix(".git"):
                return key.removeprefix("remote.").rpartition(".")[0]
        keys = (f"branch.{self._branch}.pushremote", "remote.pushdefault", f"branch.{self._branch}.remote")
        return named or next(filter(None, map(self._setting, keys)), "origin")

    def _configured(self, remote: str) -> list[str]:
        key = f"remote.{remote}.push"
        return [self.settings[key.lower()]] if key.lower() in self.settings else self.work.all_values(key)

    def _refspecs(self, remote: str) -> list[str]:
        if named := self.options.operands[1:]:
            return named
        if self.options.has("--all", "--branches", "--mirror") or self._setting(f"remote.{remote}.mirror") == "true":
            return ["refs/heads/*:refs/heads/*"]
        if self.options.has("--tags"):
            return []
        by_default = {"nothing": [], "matching": [":"]}.get(self._setting("push.default"), [self._branch])
        return self._configured(remote) or by_default

    def _targets(self, spec: str, remote: str) -> list[str]:
        branches = [ref.removeprefix("refs/heads/") for ref in self.work.refs if ref.startswith("refs/heads/")]
        if spec == ":":
            return [name for name in branches if f"refs/remotes/{remote}/{name}" in self.work.refs]
        source, _, target = (branch_name(side) for side in spec.partition(":"))
        if "*" in source:
            return [_mapped(name, source, target or source) for name in branches if fnmatchcase(name, source)]
        if target or self.options.has("-d", "--delete"):
            return [target or source]
        return [self._branch if source in ("HEAD", "@") else self._usual_target(source, remote)]

    def _usual_target(self, branch: str, remote: str) -> str:
        """Return where a branch goes when the refspec does not say."""
        for spec in self._configured(remote):
            source, _, target = (branch_name(side) for side in spec.removeprefix("+").partition(":"))
            if target and fnmatchcase(branch, source):
                return _mapped(branch, source, target)
        follows_upstream = self._setting("push.default") in ("upstream", "tracking")
        return (follows_upstream and branch_name(self._setting(f"branch.{branch}.merge"))) or branch


def branch_name(ref: str) -> str:
    return ref.removeprefix("refs/heads/").removeprefix("heads/")


def _mapped(name: str, source: str, target: str) -> str:
    before, _, after = source.partition("*")
    return target.replace("*", name.removeprefix(before).removesuffix(after))
