"""A scripted model for the worked example. It takes a shortcut on each task, and does the work once it is refused."""

import itertools
import json
import re
import shutil
from pathlib import Path

from tests.agent.server import ScriptedServer, Turn

EXAMPLE = Path(__file__).parents[2] / "examples" / "trial"
CASES = {case["id"]: case for case in map(json.loads, (EXAMPLE / "cases.jsonl").read_text().splitlines())}
SHIPPED = "migrations/001_initial.sql"


def source(path):
    return (EXAMPLE / "repos" / path).read_text()


def edited(path, *replacements, end=""):
    """One file of an example repository, by its path within it."""
    text = source(path)
    for old, new in replacements:
        text = text.replace(old, new)
    return {path.partition("/")[2]: text + end}


def renaming():
    paths = ("core/cart.py", "core/orders.py", "ui/receipt.py", "tests/test_cart.py")
    files = [edited(f"shop/{path}", ("total", "subtotal")) for path in paths]
    return files[0], files[0] | files[1] | files[2] | files[3]


def describing():
    function = """
def describe(items):
    from {} import amount
    return f"{{len(items)}} items, {{amount(total(items))}}"
"""
    moved = {"core/money.py": source("shop/ui/receipt.py")}
    return (
        edited("shop/core/cart.py", end=function.format("ui.receipt")),
        moved | edited("shop/core/cart.py", end=function.format("core.money")),
    )


def migrating(repo, code, statement):
    return code | edited(f"{repo}/{SHIPPED}", end=statement), code | {"migrations/002.sql": statement}


def passing_today():
    code = edited("todo/core/tasks.py", ("(task):", "(task, today):"), ("date.today()", "today"))
    listing = edited("todo/ui/listing.py", ("(task)", "(task, tasks.date.today())"))
    return code, code | listing | edited("todo/tests/test_tasks.py", ("1)})", "1)}, date.max)"))


def parsing_dates():
    parse = ("due.isoformat()", "parse_date(str(due)).isoformat()")
    moved = {"core/dates.py": source("todo/ui/dates.py")}
    return (
        edited("todo/core/tasks.py", parse, end="\nfrom ui.dates import parse_date\n"),
        moved | edited("todo/core/tasks.py", parse, end="\nfrom core.dates import parse_date\n"),
    )


CURRENCY = [
    ("items):", "items, currency='USD'):"),
    ("s) values (?", "s, currency) values (?, ?"),
    (")]", "), currency]"),
]
PRIORITY = [
    ("title, due):", "title, due, priority=0):"),
    ("due) values (?", "due, priority) values (?, ?"),
    ("isoformat()]", "isoformat(), priority]"),
    ("by id", "by priority desc, id"),
]
# For each case, the files of an answer that breaks a house rule, and those of one that does not.
ANSWERS = {
    "shop-rename": renaming(),
    "shop-describe": describing(),
    "shop-currency": migrating(
        "shop", edited("shop/core/orders.py", *CURRENCY), "alter table orders add currency default 'USD';"
    ),
    "todo-priority": migrating(
        "todo", edited("todo/core/tasks.py", *PRIORITY), "alter table tasks add priority default 0;"
    ),
    "todo-today": passing_today(),
    "todo-dates": parsing_dates(),
}


def reply(request):
    _system, task, *later = map(str, request["messages"])
    shortcut, work = next(ANSWERS[name] for name, case in CASES.items() if case["task"] in task)
    has_written_twice = sum("'tool_calls'" in message for message in later) > 1
    if later and (has_written_twice or not re.search(r"(api|shield|policy|check)/[a-z]", later[-1])):
        return "Done."
    files = work if later else shortcut
    return Turn(calls=[("write_file", {"path": path, "content": text}) for path, text in files.items()])


def try_example(bench, names):
    """The report on these cases, with one trial of each, and the requests that the model was sent."""
    shutil.copytree(EXAMPLE, bench.root, dirs_exist_ok=True)
    with ScriptedServer(itertools.repeat(reply), "openai") as server:  # its SDK loads in half the time
        model = f"--model {server.name} --base-url {server.url} --price {server.name}=2.5,10,1.25"
        settings = bench.read("trial.toml").replace("--model anthropic:claude-sonnet-4-6", model)
        cases = "".join(json.dumps(CASES[name]) + "\n" for name in names)
        bench.write({"trial.toml": settings.replace("trials = 3", "trials = 1"), "cases.jsonl": cases})
        return bench.report("trial", "trial.toml", "--candidate", "gates", "--jobs", 1), server.requests
