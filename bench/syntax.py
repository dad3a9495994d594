"""Judges real source files as new, whole and cut short, to measure `shape/syntax`.

    python bench/syntax.py DIRECTORY...

A file is cut at the end of a random line whose next line is indented further, and which ends in an opening bracket.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from pathlib import Path

from interlock.languages.catalogue import language_of
from interlock.languages.source_file import SourceFile
from interlock.languages.syntax import new_parse_error

_BROKEN_ON_PURPOSE = re.compile(r"testdata|test_data|fixture|/ui/|/tests?/data/|bad_?(syntax|coding)|py2_")


def measure(path: Path, counts: Counter[str]) -> None:
    file = SourceFile(str(path), path.read_bytes())
    if file.why_unreadable:
        return
    counts["files"] += 1
    counts["grammar errors"] += bool(file.broken_nodes)
    if mistake := new_parse_error(None, file):
        counts["blocked"] += 1
        print(f"{path}:{mistake.line}: {mistake.reason}")
    elif cuts := [line.end() for line in re.finditer(r"(?m)^([ \t]*)\w.*[({\[]\n(?=\1[ \t])", file.text)]:
        cut = SourceFile(str(path), file.text[: random.Random(path.name).choice(cuts)].encode())
        counts["cut"] += 1
        counts["cut and blocked"] += new_parse_error(None, cut) is not None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directories", nargs="+", type=Path)
    parser.add_argument("--each", type=int, default=2000, help="files to sample from each directory")
    options = parser.parse_args()
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for directory in options.directories:
        paths = sorted(path for path in directory.rglob("*") if language_of(path.name) and path.is_file())
        paths = [path for path in paths if not _BROKEN_ON_PURPOSE.search(str(path))]
        for path in random.Random(0).sample(paths, min(options.each, len(paths))):
            measure(path, totals[language_of(path.name).title])
    for language, counts in totals.items():
        print(language, dict(counts))


if __name__ == "__main__":
    main()
