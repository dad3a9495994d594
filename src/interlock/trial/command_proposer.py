"""A proposer that is any command. It edits a copy of the harness, in a folder that holds only its evidence.

Where bubblewrap works, the command can neither read the cases nor write to the grader.
"""

import json
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from interlock.runner.process import CommandOutcome, run_command
from interlock.trial.confinement import BUBBLEWRAP, can_confine
from interlock.trial.edits import changes_between
from interlock.trial.fingerprint import command_files, command_sources, digest, fingerprints
from interlock.trial.harness import Harness
from interlock.trial.proposer import Briefing, Proposal
from interlock.trial.result import Invalid, last_object, read_cost

_HINT = 'The last line that it prints must be like {"hypothesis": "…", "cost": 0.05}.'


@dataclass(frozen=True)
class CommandProposer:
    command: str
    folder: Path  # where the files that the command names are
    timeout: float

    @property
    def identity(self) -> str:
        return digest(self.command, fingerprints(self.folder, command_sources(self.folder, self.command)))

    def propose(self, briefing: Briefing, cap: float) -> Proposal:
        with tempfile.TemporaryDirectory(prefix="interlock-proposal-", ignore_cleanup_errors=True) as name:
            workspace = Path(name)
            harness = briefing.harness.write(workspace / "harness")
            environment = {
                **{name: value for name, value in os.environ.items() if name != "OLDPWD"},
                "INTERLOCK_HARNESS": str(harness),
                "INTERLOCK_EVIDENCE": str(_write_evidence(briefing, workspace)),
                "INTERLOCK_CAP": str(cap),
            }
            outcome = run_command(
                self._confined(briefing), cwd=workspace, timeout=self.timeout, environment=environment
            )
            hypothesis, cost = _read_answer(outcome)
            if link := next((path for path in [harness, *harness.rglob("*")] if path.is_symlink()), None):
                return Proposal(hypothesis, cost, objection=f"it adds the link {link.name}, which could lead anywhere")
            return Proposal(hypothesis, cost, changes_between(briefing.harness, Harness.read(harness)))

    def _confined(self, briefing: Briefing) -> str | list[str]:
        """Return the command in its sandbox. Its own scripts stay readable, even where `files` lists them too."""
        own = command_files(self.folder, self.command)
        hidden = [path for path in briefing.hidden if not any(file.is_relative_to(path) for file in own)]
        return confined(self._anchored(), briefing.read_only, hidden)

    def _anchored(self) -> str:
        """Return the command with full paths for the files that it names outside quotes, since it runs elsewhere."""

        def anchor(word: re.Match[str]) -> str:
            path = self.folder / word.group()
            return shlex.quote(str(path)) if os.path.isfile(path) else word.group()

        return re.sub(r"""(?:'[^']*'|"[^"]*"|[^\s'";|&<>()])+""", anchor, self.command)


def _write_evidence(briefing: Briefing, workspace: Path) -> Path:
    for name, source in briefing.transcripts.items():
        (workspace / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(source, workspace / name)
    path = workspace / "evidence.json"
    path.write_text(json.dumps(briefing.evidence, indent=2))
    return path


def _read_answer(outcome: CommandOutcome) -> tuple[str, float]:
    if outcome.ending == "timeout":
        raise Invalid("the proposer timed out", "It has the trial file's `timeout`.")
    line = last_object(outcome._replace(stdout="") if outcome.status else outcome, "the proposer", _HINT)
    hypothesis = line.get("hypothesis")
    if not isinstance(hypothesis, str) or not hypothesis.strip():
        raise Invalid("the proposer gave no `hypothesis`", _HINT)
    return hypothesis, read_cost(line, "the proposer")


def confined(command: str, read_only: Iterable[Path], hidden: Iterable[Path]) -> str | list[str]:
    if not can_confine():
        return command
    words, hidden = list(BUBBLEWRAP), _outermost(hidden)
    for path in _outermost([*read_only, *hidden]):
        words += ["--ro-bind", str(path), str(path)]
    for path in hidden:
        words += ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", "/dev/null", str(path)]
    return [*words, "/bin/sh", "-c", command]


def _outermost(paths: Iterable[Path]) -> list[Path]:
    """Return the paths that are not inside another, since bubblewrap takes only so many mounts."""
    resolved = set(map(Path.resolve, paths))
    return sorted(path for path in resolved if resolved.isdisjoint(path.parents))
