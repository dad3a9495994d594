"""Measure `api/contract` on a real provider and consumer, and its speed with many consumers.

python bench/contracts.py planted PROVIDER [CONSUMER] --files GLOB...   break things that are used, one at a time
python bench/contracts.py history PROVIDER [CONSUMER]                   the newest commits that it would stop
python bench/contracts.py speed                                         20 consumers of 2,000 files, beside `git grep`

No checkout is written to. What is used, and on which lines, is worked out with none of interlock's code.
"""

import argparse
import ast
import json
import random
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from interlock.engine.run_rules import run_rules
from interlock.engine.scope import build_change
from interlock.git.command import Git
from interlock.git.snapshots import Disk, Stored
from interlock.model.snapshot import Comparison, Overlay
from interlock.policy.parse import parse
from interlock.rules.catalogue import CATALOGUE, load

METHODS = "get|post|put|patch|delete"


class Planted(NamedTuple):
    kind: str
    name: str
    path: str
    text: str
    true_lines: set


def git(root, *arguments):
    return subprocess.check_output(["git", *arguments], cwd=root, text=True)


def judged(arguments, old, new, paths):
    policy = parse(
        f"[[consumer]]\npath = {json.dumps(str(arguments.consumer))}" if arguments.consumer else "", CATALOGUE
    )
    change, _ = build_change(Comparison(old, new, paths, str(arguments.provider)), policy)
    return run_rules(change, policy, [load("api/contract")])


def sources(root):
    paths = git(root, "ls-files", "*.py", "*.ts").splitlines()
    return {root / path: (root / path).read_text() for path in paths if "_pb2" not in path}


def requests_by_line(texts):
    """The method and the path of each `url` in a generated client, which has its method just above."""
    for path, text in texts.items():
        for found in re.finditer(r"""\burl(?:=|: )["'](/[^"']*)""", text):
            if methods := re.findall(
                rf'(?i)(?:method="|\)\.)({METHODS})\b', text[max(0, found.start() - 500) : found.start()]
            ):
                yield methods[-1].lower(), found[1], (path, text.count("\n", 0, found.start()) + 1)


def in_openapi(path, text, texts):
    requests = list(requests_by_line(texts))
    for url, item in json.loads(text)["paths"].items():
        for method in item:
            if lines := {place for verb, asked, place in requests if (verb, asked) == (method, url)}:
                renamed, moved = json.loads(text), json.loads(text)
                renamed["paths"][f"{url.rstrip('/')}/v2"] = {method: renamed["paths"][url].pop(method)}
                yield Planted("path", f"{method} {url}", path, json.dumps(renamed, indent=2), lines)
                moved["paths"][url][method].setdefault("parameters", []).append(
                    {"name": "tenant", "in": "query", "required": True}
                )
                yield Planted("required parameter", f"{method} {url}", path, json.dumps(moved, indent=2), lines)


def in_fastapi(path, text, texts):
    requests = list(requests_by_line(texts))
    prefix = "".join(re.findall(r'APIRouter\(.*prefix="(.*?)"', text))
    for found in re.finditer(rf'@router\.({METHODS})\(\s*"(.*?)"', text):
        asked = (found[1], prefix + found[2])
        if lines := {place for verb, url, place in requests if (verb, re.sub(r"^/api/v\d", "", url)) == asked}:
            renamed = f"{text[: found.start(2)]}/v2/new{text[found.start(2) :]}"
            yield Planted("path", " ".join(asked), path, renamed, lines)
            moved = f"{text[: found.start(1)]}options{text[found.end(1) :]}"
            yield Planted("method", " ".join(asked), path, moved, lines)


def names_by_function(texts):
    """For each function of files that import stubs: the classes that it names, and its keywords and attributes."""
    for path, text in texts.items():
        if path.suffix == ".py" and re.search(r"_pb2|import grpc", text):
            tree = ast.parse(text)
            imports = (
                node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and "pb2" in (node.module or "")
            )
            aliases = {each.asname or each.name: each.name for node in imports for each in node.names}
            for function in (
                node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            ):
                classes, members = set(), []
                for node in ast.walk(function):
                    if isinstance(node, ast.Name) and node.id in aliases:
                        classes.add(aliases[node.id])
                    elif isinstance(node, ast.Attribute):
                        members.append((node.attr, (path, node.end_lineno)))
                        classes.update([node.attr] if re.search(r"(?:grpc|pb2)$", ast.unparse(node.value)) else [])
                    elif isinstance(node, ast.keyword):
                        members.append((node.arg, (path, node.lineno)))
                yield classes, members


def in_protobuf(text):
    """A field counts as used where a function names both it and its message, and an rpc beside its request."""
    for message in re.finditer(r"(?ms)^message (\w+) \{$.*?^\}", text):
        for field in re.compile(r"(?m)^  (?:\w+ )?[\w.]+ (\w+) = \d+").finditer(text, *message.span()):
            yield "field", message[1], field
    for rpc in re.finditer(r"\brpc (\w+) ?\((\w+)\)", text):
        yield "rpc", rpc[2], rpc


def used_in_protobuf(path, text, functions):
    for kind, owner, found in in_protobuf(text):
        lines = {
            place for classes, members in functions if owner in classes for name, place in members if name == found[1]
        }
        if lines:
            yield Planted(kind, f"{owner} {found[1]}", path, f"{text[: found.end(1)]}2{text[found.end(1) :]}", lines)


def planted(arguments):
    texts = sources(arguments.consumer or arguments.provider)
    functions, candidates = list(names_by_function(texts)), []
    for path in git(arguments.provider, "ls-files", *arguments.files).splitlines():
        text = (arguments.provider / path).read_text()
        if path.endswith(".proto"):
            candidates += used_in_protobuf(path, text, functions)
        else:
            candidates += (in_openapi if path.endswith(".json") else in_fastapi)(path, text, texts)
    disk = Disk(Git(str(arguments.provider)))
    for kind in sorted({each.kind for each in candidates}):
        pool = [each for each in candidates if each.kind == kind]
        picks, caught = random.Random(arguments.seed).sample(pool, min(arguments.picks, len(pool))), 0
        for each in picks:
            verdict = judged(arguments, disk, Overlay(disk, {each.path: each.text.encode()}), [each.path])
            named = {((arguments.provider / found.path).resolve(), found.line) for found in verdict.blocking}
            caught += bool(named & each.true_lines)
            if not named & each.true_lines:
                print(
                    "  missed",
                    each.name,
                    *min(each.true_lines),
                    [found.message for found in verdict.findings][:1],
                    *verdict.errors,
                )
        print(
            f"{kind}: {caught} of {len(picks)} blocked at a true line, of {len(pool)} that could be planted", flush=True
        )


def history(arguments):
    repository, counts = Git(str(arguments.provider)), Counter()
    for commit in git(arguments.provider, "rev-list", "--first-parent", f"-{arguments.commits}", "HEAD").split():
        paths = git(arguments.provider, "diff", "--name-only", "--no-renames", f"{commit}^", commit).splitlines()
        verdict = judged(arguments, Stored(repository, f"{commit}^"), Stored(repository, commit), paths)
        result = "stopped" if verdict.blocking or verdict.errors else "warned" if verdict.findings else "passed"
        counts[result] += 1
        for each in (*verdict.errors, *verdict.unread, *(verdict.blocking or verdict.findings)[:3]):
            print(commit[:8], result, each.path, getattr(each, "line", ""), getattr(each, "message", each))
    print(dict(counts))


CONTRACTS = {
    "api.py": (
        'from fastapi import FastAPI\napp = FastAPI()\n@app.get("/orders/{id}")\ndef order(id: int): ...\n',
        "orders",
    ),
    "schema.graphql": ("type Query { id: ID, invoices: [ID] }\n", "invoices"),
    "till.proto": ('syntax = "proto3";\nmessage Bill { int32 cents = 1; }\n', "cents"),
}
USES = {
    "orders.ts": "export const load = (id: number) => fetch(`/orders/${id}`);\n",
    "invoices.ts": "export const ALL = gql`query { invoices }`;\n",
    "bill.py": "import till_pb2\nbill = till_pb2.Bill(cents=1)\n",
}


def repository_of(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    git(root, "init", "-q")
    git(root, "add", ".")
    git(root, "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Start")


def timed(commands, root):
    """Seconds of CPU, and the last output."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    outputs = [subprocess.run(each, cwd=root, capture_output=True, text=True).stdout for each in commands]
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2]), outputs[-1]


def speed(arguments):
    """Each consumer has one use of each contract, and a file in a hundred has the same words in prose."""
    body = "".join(f"export const get{n} = (id: number) => fetch(`/things{n}/${{id}}`);\n" for n in range(60))
    prose = "// Sums the orders and invoices, in cents.\n"
    filler = {f"src/{n // 50}/part{n}.ts": body + prose * (n % 100 == 0) for n in range(2000 - len(USES))}
    check = [str(Path(sys.executable).with_name("interlock")), "check", "--format", "json"]
    with tempfile.TemporaryDirectory() as folder:
        provider, consumers = Path(folder, "provider"), [Path(folder, f"consumer{n}") for n in range(20)]
        repository_of(consumers[0], filler | USES)
        for each in consumers[1:]:
            subprocess.run(["cp", "-al", consumers[0], each], check=True)
        files = {path: text for path, (text, _) in CONTRACTS.items()} | {"notes.py": "LIMIT = 1\n"}
        repository_of(provider, files | {"interlock.toml": '[[consumer]]\npath = "../consumer*"\n'})
        for path, (text, word) in CONTRACTS.items():
            (provider / path).write_text(text.replace(word, "renamed"))
            greps = [["git", "-C", each, "grep", "-lF", word] for each in consumers]
            runs = [(timed([check], provider), timed(greps, provider)[0]) for _ in range(arguments.runs)]
            ours, grep = statistics.median(run[0][0] for run in runs), statistics.median(run[1] for run in runs)
            blocks = sum(each["level"] == "block" for each in json.loads(runs[0][0][1])["findings"])
            print(f"{path}: {ours:.2f} s, git grep {grep:.2f} s, limit {3 * grep + 1:.2f} s; {blocks} uses named")
            (provider / path).write_text(text)
        disk = Disk(Git(str(provider)))
        change, _ = build_change(
            Comparison(disk, Overlay(disk, {"notes.py": b"LIMIT = 2\n"}), ["notes.py"], str(provider)),
            policy := parse("", CATALOGUE),
        )
        start = time.process_time()
        run_rules(change, policy, [load("api/contract")])
        print(f"no contract: {1000 * (time.process_time() - start):.1f} ms to load and run the rule")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--picks", type=int, default=15, help="of each kind")
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--runs", type=int, default=3)
    commands = parser.add_subparsers(required=True)
    for run in (planted, history):
        command = commands.add_parser(run.__name__)
        command.add_argument("provider", type=lambda path: Path(path).resolve())
        command.add_argument("consumer", type=lambda path: Path(path).resolve(), nargs="?")
        command.add_argument("--files", nargs="+", default=[], help="the provider's contracts, for `planted`")
        command.set_defaults(run=run)
    commands.add_parser("speed").set_defaults(run=speed)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
