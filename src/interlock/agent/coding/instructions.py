"""Reads what a project tells coding agents: AGENTS.md and CLAUDE.md, with the files that they import."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from interlock.agent.coding.tools import Files
from interlock.agent.tools import ToolError
from interlock.git.worktree import Worktree
from interlock.policy.wiring import INSTRUCTION_FILES

MOST_CHARACTERS = 50_000
MOST_LISTED = 50
_IMPORT = r"(?<!\S)@([\w./-]+\.\w+)"
_CODE = r"(?s)```.*?```|`[^`\n]*`"


def project_instructions(worktree: Worktree, files: Files) -> str:
    """Return the root's instructions in full, each text once, and the names of the files that hold more."""
    parts, seen, room = [], set(), MOST_CHARACTERS
    unread = [path for path in worktree.files_named("AGENTS.md", "CLAUDE.md") if path not in INSTRUCTION_FILES]
    for path, text in _with_imports(files):
        if len(text) > room:
            unread.insert(0, path)
        elif text.strip() and text not in seen:
            seen.add(text)
            room -= len(text)
            parts.append(f"The project's instructions, from {path}:\n\n{text.strip()}")
    if unread:
        listed = ", ".join(unread[:MOST_LISTED])
        parts.append(f"These files hold more instructions. Read one before you change anything in its folder: {listed}")
    return "\n\n".join(parts)


def _with_imports(files: Files) -> Iterator[tuple[str, str]]:
    """Yield each file that is there. As for the agent's own reads, nothing outside the worktree is."""
    paths = list(INSTRUCTION_FILES)
    for path in paths:  # which grows
        with suppress(ToolError):
            text = files.read_file(path)
            names = re.findall(_IMPORT, re.sub(_CODE, "", text))
            imported = (posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in names)
            paths += [each for each in dict.fromkeys(imported) if each not in paths]
            yield path, text
