"""Simulates a command line, handing each program to the function that knows what it would do. Nothing is run."""

from collections.abc import Callable, Iterator
from posixpath import dirname, splitext

from interlock.codebase.checkout import Checkout, is_within
from interlock.model.text import listed, shorten
from interlock.policy.settings import Policy
from interlock.rules.rule import Violation
from interlock.rules.shell.programs import files, git, hooks, inline_code, listings
from interlock.rules.shell.repo import SimulatedRepo
from interlock.shell.command import Command
from interlock.shell.cues import may_destroy_data, may_pass_review
from interlock.shell.interpreter import ShellInterpreter
from interlock.shell.prefilter import names_hook_tool_to_remove
from interlock.shell.recorder import printed

_FILES_NAMED = 3
PROGRAMS = {
    **files.PROGRAMS,
    **listings.PROGRAMS,
    **inline_code.PROGRAMS,
    **hooks.PROGRAMS,
    "git": git.run_git,
}


class _SimulatedMachine:
    def __init__(self, repo: SimulatedRepo, checks: list[Callable[[Command], None]]) -> None:
        self._repo = repo
        self._checks = checks

    def run(self, command: Command) -> str | None:
        repo = self._repo
        repo.commands.append(command)
        files_written = [f"{operator} {target}" for operator, target in command.redirects if operator[-1] in ">|"]
        repo.current = command.source or " ".join([*map(_quoted, command.words), *files_written])
        if names_hook_tool_to_remove(command):
            hooks.remove_package(command, repo)
        for check in self._checks:
            check(command)
        act = PROGRAMS.get(command.program)
        output = act(command, repo) if act else printed(command)
        repo.saves.after(command)
        return output

    def read(self, path: str) -> str | None:
        return self._repo.disk.text(self._locate(path))

    def write(self, path: str, text: str | None, append: bool) -> None:
        (self._repo.append if append else self._repo.write)(self._locate(path), text)

    def script(self, path: str) -> str | None:
        """Return a script only if the line wrote it: the project's own have branches that this run may never take."""
        file = self._repo.disk.changed.get(self._locate(path))
        text = self.read(path) if file and not file.source else None
        first_line = (text or "").partition("\n")[0]
        return None if first_line.startswith("#!") and "sh" not in first_line else text

    def glob(self, pattern: str, folder: str) -> list[str]:
        return self._repo.disk.glob(pattern, folder)

    def is_missing(self, folder: str) -> bool:
        nothing_has_run = all(command.program in ("cd", "echo", "") for command in self._repo.commands)
        return nothing_has_run and not self._repo.disk.is_folder(self._locate(folder))

    def _locate(self, path: str) -> str:
        return path if path.startswith("/dev/") else self._repo.disk.locate("/", path, follow=True)


def simulate(checkout: Checkout, line: str) -> SimulatedRepo:
    """Return the repository as the line would leave it, with the bypasses and losses on the way."""
    repo = SimulatedRepo(checkout)
    variables = {"HOME": checkout.home, "TMPDIR": checkout.temporary, "CLAUDE_PROJECT_DIR": checkout.repository.root}
    repo.shell = ShellInterpreter(_SimulatedMachine(repo, _rare_checks(line, repo)), variables)
    repo.shell.run_line(line, checkout.real(checkout.folder), {})
    hooks.check_left_exported(repo)
    return repo


def _rare_checks(line: str, repo: SimulatedRepo) -> list[Callable[[Command], None]]:
    """Return the further checks that the line's words call for. Most lines load neither."""
    checks: list[Callable[[Command], None]] = []
    if may_destroy_data(line):
        from interlock.rules.shell.data.destruction import DestructionFinder

        checks.append(DestructionFinder(repo).check)
    if may_pass_review(line):
        from interlock.rules.shell.programs.code_hosts import check_code_host

        checks.append(lambda command: check_code_host(command, repo))
    return checks


def by_command(violations: list[Violation]) -> Iterator[Violation]:
    """Yield one violation for each command, which names the first. An approval covers all of these and no others."""
    groups: dict[str, list[Violation]] = {}
    for violation in violations:
        groups.setdefault(violation.key, []).append(violation)
    for command, own in groups.items():
        message = f"`{_brief(command)}` {own[0].message}"
        if own[0].path:
            message += f", in {listed(sorted({each.path for each in own if each.path}), _FILES_NAMED)}"
        covered = repr([(each.message, each.path, each.new_text) for each in own])
        yield Violation("", 0, message, command, fix=own[0].fix, excerpt=command, new_text=covered)


def _brief(command: str) -> str:
    from interlock.model.secrets import mask

    return shorten(mask(command[:2000]), 120)  # a secret that is cut short is no longer recognised


def _quoted(word: str) -> str:
    return f"'{word}'" if len(word.split()) != 1 else word


def predict(line: str, checkout: Checkout, policy: Policy) -> dict[str, bytes | None]:
    """Return the files that a line changes in a known way, for the ordinary rules to judge. None is a removal."""
    disk = checkout.derive(simulate, line).disk
    root = checkout.repository.root
    work = checkout.work_at(root)
    assert work is not None
    changes: dict[str, bytes | None] = {}
    unknown_kinds = set()
    for path, file in disk.changed.items():
        name = path[len(root) + 1 :]
        if not is_within(path, root) or name.partition("/")[0] == ".git" or checkout.work_at(dirname(path)) is not work:
            continue
        is_kept = policy.protects(name) or (policy.is_append_only(name) and checkout.exists(path))
        if file and not file.exact and is_kept:
            changes[name] = (checkout.read(path) or b"") + b"\n#"  # all that is known is that it changes
        elif file and file.source == path:
            continue
        elif (after := disk.last_known(path)) is None and file:
            unknown_kinds.add(splitext(name)[1])
        elif after != checkout.read(path):
            changes[name] = after
    ignored = work.ignored(list(changes))
    # What a removed file held may have gone into one that cannot be foreseen. The after gate will see.
    return {
        name: data
        for name, data in changes.items()
        if name not in ignored and (data is not None or splitext(name)[1] not in unknown_kinds)
    }
