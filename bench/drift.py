"""Break a real, imported function at random, and see whether and how fast `interlock check` says so.

python bench/drift.py caught CHECKOUT...           the share of renames and new parameters that are caught
python bench/drift.py speed CHECKOUT PROGRAM...    time beside the fastest of these type checkers

Each works on a clone of its own. Functions are picked by their text, with none of interlock's code.
"""

import argparse
import json
import random
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

INTERLOCK = [str(Path(sys.executable).with_name("interlock")), "check", "--format", "json"]
DEFINITION = re.compile(r"^(?:(?:async )?def|export (?:async )?function) (\w+)(?:<[^(]*>)?\(", re.MULTILINE)
IMPORT = re.compile(r"^ *from \S+ import (\([^)]*\)|.*)|^import (?:type )?\{([^}]*)\} from", re.MULTILINE)


class Function(NamedTuple):
    path: Path
    name: str
    is_called: bool


def imported_functions(root):
    """Those that are defined in one file and imported by name into another."""
    listed = subprocess.check_output(["git", "ls-files", "*.py", "*.ts"], cwd=root, text=True).splitlines()
    texts = {root / path: (root / path).read_text(errors="replace") for path in listed}
    ours = {part.partition(".")[0] for path in listed for part in path.split("/")[:2]}
    homes, importers = defaultdict(set), defaultdict(set)
    for path, text in texts.items():
        for name in DEFINITION.findall(text):
            homes[name].add(path)
        for name in imported_names(text, ours):
            importers[name].add(path)
    for name, (home, *others) in sorted(homes.items()):
        is_fixture = home.name == "conftest.py"  # what shares its name is something else
        if not others and not is_fixture and importers[name] - {home}:
            call = re.compile(rf"^[^#>/\n\"`]*(?<!def )(?<!function )(?<![\w.]){name}\(", re.MULTILINE)
            yield Function(home, name, any(call.search(texts[path]) for path in importers[name]))


def imported_names(text, ours):
    for match in IMPORT.finditer(text):
        source = match[0].split()[1] if match[1] else text[match.end() :].split()[0].strip("\"';")
        if source.startswith(".") or re.split(r"[./]", source)[0] in ours:
            yield from (entry.split()[0] for entry in (match[1] or match[2]).strip("()").split(",") if entry.strip())


def renamed(text, name):
    return DEFINITION.sub(
        lambda match: match[0].replace(f" {name}", f" {name}_2") if match[1] == name else match[0], text
    )


def with_new_parameter(text, name):
    """After the last required parameter, in each overload."""
    for match in reversed([match for match in DEFINITION.finditer(text) if match[1] == name]):
        parameter = "extra, " if "def " in match[0] else "extra: string, "
        end = end_of_required(text, match.end())
        comma = ", " if text[match.end() : end].strip()[-1:] not in ("", ",") else ""
        text = text[:end] + comma + parameter + text[end:]
    return text


def end_of_required(text, start):
    depth = 0
    for token in re.compile(r"=>|#.*|[][(){}<>,=?*]|\.\.\.").finditer(text, start):
        if depth == 0 and token[0] == ")":
            return token.start()
        if depth == 0 and token[0] in ("=", "?", "*", "..."):
            break
        start = token.end() if depth == 0 and token[0] == "," else start
        depth += (token[0] in ("(", "[", "{", "<")) - (token[0] in (")", "]", "}", ">"))
    return start


@contextmanager
def clone_of(checkout):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "-q", "--shared", checkout, folder], check=True)
        time.sleep(1)  # or git rereads each file that is as new as the index, on every run
        subprocess.run(["git", "update-index", "-q", "--really-refresh"], cwd=folder, check=True)
        yield Path(folder)


@contextmanager
def broken(function, mutate):
    original = function.path.read_bytes()
    function.path.write_text(mutate(original.decode(), function.name))
    try:
        yield
    finally:
        function.path.write_bytes(original)


def timed(command, root):
    """Seconds, seconds of CPU, and the output."""
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - start, sum(after[:2]) - sum(before[:2]), output


def is_caught(output):
    return any(
        found["rule"].startswith("api/") and found["level"] == "block" for found in json.loads(output)["findings"]
    )


def picks(functions, arguments):
    return random.Random(arguments.seed).sample(functions, min(arguments.picks, len(functions)))


def caught(arguments):
    for checkout in arguments.checkouts:
        with clone_of(checkout) as root:
            functions = list(imported_functions(root))
            for mutate, pool in (
                (renamed, functions),
                (with_new_parameter, [one for one in functions if one.is_called]),
            ):
                chosen, missed = picks(pool, arguments), []
                for function in chosen:
                    with broken(function, mutate):
                        missed += [] if is_caught(timed(INTERLOCK, root)[2]) else [function.name]
                print(f"{checkout} {mutate.__name__}: {len(chosen) - len(missed)}/{len(chosen)}", *missed, flush=True)


def speed(arguments):
    times, hits = defaultdict(list), 0
    with clone_of(arguments.checkout) as root:
        trial = {program: timed([program, "check"], root)[1] for program in arguments.programs}
        print("one run each, CPU:", ", ".join(f"{Path(name).name} {cpu:.1f} s" for name, cpu in trial.items()))
        fastest = sorted(trial, key=trial.get)[:1]
        commands = {"interlock": INTERLOCK} | {Path(program).name: [program, "check"] for program in fastest}
        chosen = picks([one for one in imported_functions(root) if one.is_called], arguments)
        for function in chosen:
            with broken(function, with_new_parameter):
                runs = {name: timed(command, root) for name, command in commands.items()}
            hits += is_caught(runs["interlock"][2])
            for name, (wall, cpu, _) in runs.items():
                times[name].append((wall, cpu))
                print(f"{function.name} {name} {wall:.2f} s, CPU {cpu:.2f} s", file=sys.stderr, flush=True)
    medians = {
        name: [statistics.median(column) for column in zip(*pairs, strict=True)] for name, pairs in times.items()
    }
    for name, (wall, cpu) in medians.items():
        ours = medians["interlock"]
        print(f"{name:10} {wall:6.2f} s ({wall / ours[0]:4.1f}x)   CPU {cpu:6.2f} s ({cpu / ours[1]:4.1f}x)")
    print(f"caught {hits}/{len(chosen)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--picks", type=int, default=20, help="of each kind, in each checkout")
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("caught")
    command.add_argument("checkouts", nargs="+")
    command.set_defaults(run=caught)
    command = commands.add_parser("speed")
    command.add_argument("checkout")
    command.add_argument("programs", nargs="*")
    command.set_defaults(run=speed)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
