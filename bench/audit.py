"""Time and peak memory of `interlock audit` on a gigabyte of Claude Code transcripts, beside ccusage.

python bench/audit.py [--ccusage PROGRAM] [--like FOLDER] [--one-file]
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

GIGABYTE = 1_000_000_000
RECORDED = Path(__file__).parent.parent / "tests/audit/transcripts"
ID = re.compile(rb'"(msg_|req_|toolu_|sessionId":")')


def multiply(samples, projects, one_file):
    """Copies of the samples, with fresh ids so that none is a duplicate, until there is a gigabyte."""
    projects.mkdir(parents=True)
    written = 0
    for copy in count():
        for index, sample in enumerate(samples):
            with (projects / ("all.jsonl" if one_file else f"{copy}-{index}.jsonl")).open("ab") as file:
                written += file.write(ID.sub(rb'"\g<1>%d-' % copy, sample.read_bytes()).rstrip() + b"\n")
            if written >= GIGABYTE:
                return


def measure(command, home):
    """Seconds, seconds of CPU, peak megabytes, and the JSON that the command printed."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "CLAUDE_CONFIG_DIR": str(home)}
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.PIPE, env=environment)
    output = process.stdout.read()
    _, _, usage = os.wait4(process.pid, 0)
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak, json.loads(output)


def is_claude(path):
    with path.open("rb") as file:
        return b'"parentUuid"' in file.read(100_000)


def show(name, seconds, cpu, peak, tokens):
    print(f"{name:10} {seconds:5.1f} s  {cpu:5.1f} s CPU  {peak:5.0f} MB  {tokens:,} tokens")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ccusage", default=shutil.which("ccusage"), help="from `npm install ccusage`")
    parser.add_argument("--like", type=Path, default=RECORDED, help="a folder of transcripts to multiply")
    parser.add_argument("--one-file", action="store_true", help="write the whole gigabyte as one transcript")
    arguments = parser.parse_args()
    samples = sorted(filter(is_claude, arguments.like.rglob("*.jsonl")))
    if not samples:
        parser.error(f"{arguments.like} holds no Claude Code transcript")
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        multiply(samples, home / "projects/p", arguments.one_file)
        *ours, report = measure([sys.executable, "-m", "interlock", "audit", home, "--format=json"], home)
        show("interlock", *ours, sum(part["tokens"] for part in report["by_type"].values()))
        if arguments.ccusage:
            *theirs, report = measure([arguments.ccusage, "claude", "daily", "--json", "--offline"], home)
            show("ccusage", *theirs, report["totals"]["totalTokens"])
            print(
                f"interlock takes {ours[0] / theirs[0]:.1f} times as long, and {ours[1] / theirs[1]:.1f} times the CPU"
            )


if __name__ == "__main__":
    main()
