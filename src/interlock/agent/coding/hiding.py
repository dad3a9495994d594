"""Keeps commands from reading credential files where there is no bubblewrap: by Landlock, or macOS's Seatbelt."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from interlock.runner.process import run_command

_LANDLOCK = Path(__file__).with_name("landlock.py")


def hiding_words(paths: Iterable[Path], directory: Path) -> list[str]:
    """Return the words to put before a command so that it cannot read these paths. There are none if that fails here.

    `directory` is the run's own. The proof is that a command can read one file in it, and not another.
    """
    decoy, listing = directory / "decoy", directory / "hidden"
    decoy.touch()
    probe = [*_words([decoy], listing), "/bin/sh", "-c", "cat hidden && ! cat decoy"]
    works = run_command(probe, cwd=directory, timeout=30).status == 0
    return _words(paths, listing) if works else []


def _words(paths: Iterable[Path], listing: Path) -> list[str]:
    hidden = sorted(set(map(os.path.realpath, paths)))
    listing.write_bytes(os.fsencode("\0".join(hidden)))
    return _seatbelt(hidden) if sys.platform == "darwin" else [sys.executable, "-IS", str(_LANDLOCK), str(listing)]


def _seatbelt(hidden: Sequence[str]) -> list[str]:
    """Paths go in as parameters, so that none needs quoting."""
    parameters = [word for number, path in enumerate(hidden) for word in ("-D", f"P{number}={path}")]
    rules = (f'(deny file-read-data (subpath (param "P{number}")))' for number in range(len(hidden)))
    return ["/usr/bin/sandbox-exec", *parameters, "-p", " ".join(["(version 1) (allow default)", *rules])]
