"""Finds the transcripts: under the paths that the user gave, or where a client keeps them."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from interlock.audit.readers import codex
from interlock.audit.readers.reader import Record
from interlock.audit.transcript import KNOWN_FORMATS, MISSHAPEN, Transcript
from interlock.model.errors import InterlockError
from interlock.model.verdict import Skipped
from interlock.trace.atif import trajectory_path

SUFFIXES = (".jsonl", ".ndjson", ".json", ".db")
UNREAD_SUFFIXES = (".zst", ".gz")
NEVER_ENTERED = (".git", "node_modules", "tool-results")
# The variable that moves each client's home, where that is by default, and the transcripts within it.
HOMES = {
    "claude": ("CLAUDE_CONFIG_DIR", "~/.claude", "projects/{slug}*/**/*.jsonl"),
    "codex": ("CODEX_HOME", "~/.codex", "*sessions/**/rollout-*.jsonl"),
    "gemini": ("GEMINI_CLI_HOME", "~", ".gemini/tmp/*/chats/**/*.json*"),
    "copilot": ("COPILOT_HOME", "~/.copilot", "session-state/**/*.jsonl"),
    "opencode": ("XDG_DATA_HOME", "~/.local/share", "opencode/opencode*.db"),
}


class Selection:
    """The transcripts to audit, each once, and the files beside them that are not transcripts."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.skipped: list[Skipped] = []
        self._found: dict[Path, Transcript] = {}
        for path in paths:
            self._add_path(path)

    @property
    def size(self) -> int:
        return sum(transcript.size for transcript in self._found.values())

    def add_agent(self, agent: str, root: Path) -> None:
        """Add the client's sessions that ran in `root` or below it."""
        variable, default, pattern = HOMES[agent]
        home = Path(os.environ.get(variable) or default).expanduser()
        slug = re.sub(r"[^A-Za-z0-9]", "-", str(root))[:200]
        candidates = self._open_all(sorted(home.glob(pattern.format(slug=slug))))
        if not self._add(transcript for transcript in candidates if _narrow(transcript, root)):
            raise InterlockError(
                f"{home} holds no {agent} transcript for {root}",
                "Run this in the repository that the agent worked in, or give a transcript's path.",
            )

    def in_order(self) -> list[Transcript]:
        """Return the transcripts with each fork after its parent, which alone shows what the fork has copied."""
        lineages = {
            path: _lineage(transcript)
            for path, transcript in self._found.items()
            if transcript.layout != "journal" or trajectory_path(path) not in self._found  # or it would count twice
        }
        parents = dict(lineages.values())

        def ancestors(path: Path) -> int:
            chain, parent = set(), lineages[path][1]
            while parent and parent not in chain:
                chain.add(parent)
                parent = parents.get(parent, "")
            return len(chain)

        return [self._found[path] for path in sorted(lineages, key=ancestors)]

    def _add_path(self, path: Path) -> None:
        """Add a transcript, or a folder that holds some. Anything else is an error."""
        if path.is_dir():
            if not self._add(self._open_all(_files_under(path))):
                raise InterlockError(f"{path} holds no transcript in a known format", KNOWN_FORMATS)
        elif path.is_file():
            self._add([Transcript.open(path), *self._open_all(_files_under(path.parent / path.stem / "subagents"))])
        else:
            problem = "is not a file or a folder" if path.exists() else "does not exist"
            raise InterlockError(f"{path} {problem}", "Give a transcript, a folder of them, or --agent NAME.")

    def _add(self, transcripts: Iterable[Transcript]) -> bool:
        found = {transcript.path.resolve(): transcript for transcript in transcripts}
        self._found |= found
        return bool(found)

    def _open_all(self, paths: Iterable[Path]) -> Iterator[Transcript]:
        for path in paths:
            try:
                yield Transcript.open(path)
            except InterlockError as error:
                self.skipped.append(Skipped(str(path), error.message.removeprefix(f"{path} is ")))
            except OSError as error:
                self.skipped.append(Skipped(str(path), str(error.strerror)))


def _files_under(folder: Path) -> Iterator[Path]:
    for directory, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in NEVER_ENTERED)
        for name in sorted(names):
            if name.lower().endswith(SUFFIXES + UNREAD_SUFFIXES) and not name.endswith(".meta.json"):
                yield Path(directory, name)


def _lineage(transcript: Transcript) -> tuple[str, str]:
    return codex.lineage(next(transcript.opening())) if transcript.reader is codex.CodexReader else ("", "")


def _narrow(transcript: Transcript, root: Path) -> bool:
    """Keep a transcript to what ran within `root`, and say whether anything did."""
    transcript.within = root
    for record in transcript.opening():
        if transcript.layout == "database":
            return True
        if "projectHash" in record:
            return bool(record["projectHash"] == hashlib.sha256(os.fsencode(root)).hexdigest())
        if directory := _directory(record):
            return Path(directory).is_relative_to(root)
    return False


def _directory(record: Record) -> str:
    """Return the directory in which a record of Claude Code, Codex or Copilot CLI says that it ran."""
    try:
        return str((record.get("payload") or record.get("data", {}).get("context") or record).get("cwd") or "")
    except MISSHAPEN:
        return ""
