"""Proves that each check's results can be read, by running a few of its tests in the isolated copy."""

import posixpath
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from interlock.codebase.test_files import declarations_in
from interlock.codebase.tree import Tree
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.install.checks import Consent, accepted_commands
from interlock.install.discovery.projects import is_example_or_vendored, is_inside
from interlock.model.errors import InterlockError
from interlock.model.text import plural
from interlock.policy.settings import Policy
from interlock.runner.confinement import protecting_prefix
from interlock.runner.process import run_command
from interlock.runner.results import Run
from interlock.runner.runners import RUNNERS
from interlock.runner.suite import Suite, Suites
from interlock.session.store import StateStore

_FILES_FOR_A_RUNNER = 2
_REPORT = 'Have it write JUnit XML, and name that file with `report = "PATH"`, which makes any runner known.'
_INSTALL = "Install the project's dependencies, and see that the command works at the repository's root."
_ACCEPT = "Read it, then run `interlock doctor` in a terminal of your own, or `interlock doctor --checks` in a script."


@dataclass(frozen=True)
class Proof:
    name: str
    run: str
    status: Literal["read", "unreadable", "not-run", "no-runner"]
    message: str
    remedy: str = ""
    tests: int = 0
    """The number of tests with a result."""


def prove_checks(repository: Repository, policy: Policy, consent: Consent, *, may_run: bool) -> Iterator[Proof]:
    """Yield what became of each check. Only one that runs tests is run, and only if a person has accepted it."""
    tree = Tree(Disk(repository.git), policy.test_paths)
    # A store of its own, since a remembered run proves nothing about this machine as it is now.
    with TemporaryDirectory() as runs, Suites(repository, policy.checks, (), StateStore(runs)) as suites:
        testing = [suite for suite in suites if suite.runs_tests(tree.snapshot)]
        accepted = accepted_commands(repository, policy)
        unknown = [suite.check["run"] for suite in testing if suite.check["run"] not in accepted]
        if may_run and unknown and consent.to_run(unknown):
            accepted.update(unknown)
        for suite in suites:
            name, command = suite.name, suite.check["run"]
            if suite not in testing:
                message = f"`{command}` starts no known test runner, so only its exit status counts"
                yield Proof(name, command, "no-runner", message, f"Does it run tests? {_REPORT}")
            elif not may_run:
                yield Proof(name, command, "not-run", f"`{command}` was not run, as you asked")
            elif command not in accepted:
                yield Proof(name, command, "not-run", f"`{command}` was not run: nobody has accepted it here", _ACCEPT)
            else:
                yield _prove(suite, tree)


def can_confine() -> bool:
    """Return whether the kernel keeps a confined command from changing one file, and lets it change another."""
    with TemporaryDirectory(prefix="interlock-doctor-") as name:
        folder = Path(name).resolve()
        kept, free = folder / "kept", folder / "free"
        kept.touch()
        free.touch()
        script = f"echo x >> {shlex.quote(str(free))}; echo x >> {shlex.quote(str(kept))}"
        run_command(
            [*protecting_prefix([str(kept)], name, folder, ()), "/bin/sh", "-c", script], cwd=folder, timeout=30
        )
        return bool(free.read_bytes()) and not kept.read_bytes()


def _prove(suite: Suite, tree: Tree) -> Proof:
    name, command, files = suite.name, suite.check["run"], _sample(suite, tree)
    try:
        run = suite.run(tree.snapshot, files) if files else None
        if run is None or not run.results:  # the runner's settings may leave those files out
            run = suite.run(tree.snapshot)
    except InterlockError as error:
        return Proof(name, command, "unreadable", error.message, error.hint)
    if fault := _fault_in(run, suite):
        return Proof(name, command, "unreadable", f"`{command}` {fault[0]}", fault[1])
    counts = Counter(result.status for result in run.results)
    places = sorted({result.path for result in run.results if result.path})
    where = f" in {' and '.join(places)}" if 0 < len(places) <= _FILES_FOR_A_RUNNER else ""
    tally = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    message = f"read the results of {plural(len(run.results), 'test')}{where}: {tally}"
    remedy = "A check that fails blocks every commit that it runs for." if run.exit_status else ""
    return Proof(name, command, "read", message, remedy, len(run.results))


def _fault_in(run: Run, suite: Suite) -> tuple[str, str] | None:
    """Return why a run does not show that results can be read, and what to do."""
    if run.results and not any(result.name for result in run.results):
        return f"could not load {run.results[0].label or 'its tests'}: {run.results[0].detail}", _INSTALL
    if run.results:
        return ("ended before its tests had finished", "Find what ends it.") if run.report == "partial" else None
    if run.exit_status:
        return f"exited with {run.exit_status} and no result: {' '.join(run.error_lines[-3:])}", _INSTALL
    if report := suite.check.get("report"):
        return f"wrote no result to {report}", "Make `report` name the JUnit XML that it writes."
    return ("gave no result that can be read", _REPORT) if run.report == "none" else ("ran no test", "Correct it.")


def _sample(suite: Suite, tree: Tree) -> list[str]:
    """Return a file or two for each runner that a check starts, from the folder that has the most."""
    files: list[str] = []
    for name, folder in {(call.runner, call.folder) for step in suite.steps(tree.snapshot) for call in step.calls}:
        paths = [path for path in tree.paths() if RUNNERS[name].reads(path) and is_inside(path, folder)]
        paths = [path for path in paths if tree.is_test(path) and not is_example_or_vendored(posixpath.dirname(path))]
        sizes = Counter(map(posixpath.dirname, paths))
        paths.sort(key=lambda path: ("e2e" in path or "integration" in path, -sizes[posixpath.dirname(path)], path))
        declaring = (path for path in paths if declarations_in(tree, tree.file(path)))
        files += islice(declaring, _FILES_FOR_A_RUNNER)
    return files
