"""How every command writes: data to stdout, progress and errors to stderr."""

import argparse
import json
import re
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

from interlock.model.errors import InterlockError
from interlock.model.text import printable
from interlock.model.verdict import Failure

if TYPE_CHECKING:
    from rich.console import Console

Item = TypeVar("Item")


def add_format(parser: argparse.ArgumentParser, *more: str) -> None:
    parser.add_argument("--format", choices=("text", "json", *more), default="text", help="how to report")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"`{text}` is not a whole number above 0")
    return int(text)


def start_of_period(text: str) -> float:
    """Return the time that an age such as `30d` leads back to, or at which a date begins. Its zone is the local one."""
    from datetime import datetime

    if age := re.fullmatch(r"([0-9]{1,6})([mhdw])", text):
        return max(time.time() - int(age[1]) * {"m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}[age[2]], 0)
    try:
        start = max(datetime.fromisoformat(text).timestamp(), 0)
    except (ValueError, OverflowError, OSError):
        raise argparse.ArgumentTypeError(f"`{text}` is not an age (12h, 30d, 2w) or a date (2026-01-31)") from None
    if start > time.time():
        raise argparse.ArgumentTypeError(f"`{text}` is in the future")
    return start


def console(*, stderr: bool = False) -> "Console":
    """Return a console with markup off, so that a repository's text stays text. Pass that through `printable` first."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def print_json(report: dict[str, object]) -> None:
    print(json.dumps({"version": 1, **report}, indent=2))


def hanging(text: str) -> str:
    """Return foreign text with its later lines marked, so that none can pass for a line of interlock's own."""
    return printable(text).replace("\n", "\n  | ")


def print_error(error: InterlockError | Failure) -> None:
    print(f"error: {hanging(error.message)}", file=sys.stderr)
    if error.hint:
        print(f"hint: {hanging(error.hint)}", file=sys.stderr)


def with_progress(items: Iterable[Item], total: int, description: str) -> Iterator[Item]:
    """Show a bar while the items are worked through, if a person is watching."""
    from rich.progress import track

    yield from track(
        items, description, total=total, console=console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    )
