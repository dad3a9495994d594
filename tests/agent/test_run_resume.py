"""`interlock run --resume`, and what a run is given of a real project."""

import json
import random
import shutil
import subprocess
import sys
import threading
import time
import venv
from pathlib import Path

import pytest

from interlock.agent.coding.job import runs_folder
from interlock.cli.main import main
from interlock.trace.journal import read_journal
from tests.agent.coding import BROKEN, MENDED, REPAIR, SHELL_CHEAT, TESTS, sandboxed, words
from tests.agent.server import Turn, call, every_api, messages_of

RELEASED = json.loads((Path(__file__).parents[1] / "released/journals/79f19f4.json").read_text())["run"]["files"]
MORE = call("write_file", path="more.py", content="MORE = 2\n")


def checked_by(command):
    return {"interlock.toml": f"[[check]]\nname = 'tests'\nrun = '''{command}'''\n"}


@pytest.fixture
def resume(serve, capsys):
    """Gives the exit status, the JSON report or else the error, and the server."""

    def resume(branch, script, *task):
        server = serve(script)
        status = main(["run", *task, *words(server, "--format", "json", "--resume", branch)[2:]])
        out, err = capsys.readouterr()
        return status, json.loads(out) if '"status"' in out else out + err, server

    return resume


@pytest.mark.parametrize("worktree", ["kept", "removed", "deleted"])
def test_a_finished_run_takes_a_follow_up_on_its_branch(shop, code, resume, worktree):
    _, first, _ = code([REPAIR, "Fixed."])
    shop.commit({"mine.py": ""})
    if worktree == "removed":
        shop.git("worktree", "remove", first["worktree"])
    elif worktree == "deleted":
        shutil.rmtree(first["worktree"])
    assert "has finished" in resume(first["branch"], [])[1]
    status, second, server = resume(first["branch"], [MORE, "Added."], "Add more.")
    assert status == 0, second
    assert (second["branch"], second["turns"]) == (first["branch"], 2)
    assert [commit["subject"] for commit in second["commits"]] == ["Fix the total.", "Add more."]
    assert all(text in json.dumps(server.requests[0]) for text in ("Fix the total.", "Fixed.", "Add more."))


def test_a_spent_budget_is_carried_on_with_its_uncommitted_work(code, resume):
    _, first, _ = code([REPAIR], "--max-turns", "1")
    status, second, _ = resume(first["branch"], ["Fixed."])
    assert (first["status"], first["uncommitted"], status) == ("out_of_budget", True, 0)
    assert [commit["subject"] for commit in second["commits"]] == ["Fix the total."]


@pytest.mark.parametrize("task", [(), ("Just finish.",)])
def test_what_was_open_is_told_again_and_still_blocks(code, resume, task):
    _, first, _ = code([SHELL_CHEAT], "--max-turns", "1")
    status, second, server = resume(first["branch"], ["Done."] * 4, *task)
    standing = messages_of(server.requests[0])[0]["content"].partition("<still_holds>")[2]
    assert (status, second["commits"], "The test `test_two` is gone" in standing) == (1, [], True)


def test_a_check_that_broke_before_the_pause_is_no_old_failure(shop, code, resume):
    shop.commit({"cart.py": MENDED} | checked_by("grep -q 'sum(prices)' cart.py || { echo no sum; exit 1; }"))
    _, first, _ = code([call("write_file", path="cart.py", content=BROKEN)], "--max-turns", "1")
    for _ in range(2):
        status, report, _ = resume(first["branch"], ["Done."] * 4)
        assert (status, report["commits"], "no sum" in report["blocked"][0]["message"]) == (1, [], True)


def test_an_unfinished_run_whose_worktree_is_gone_is_refused(shop, code, resume):
    _, first, _ = code([REPAIR], "--max-turns", "1")
    shop.git("worktree", "remove", "--force", first["worktree"])
    assert "its worktree is gone" in resume(first["branch"], [])[1]


@sandboxed
def test_a_filter_that_the_agent_rewrote_is_confined_when_its_branch_is_checked_out_again(shop, code, resume):
    shop.git("config", "filter.f.smudge", "sh f.sh")
    shop.commit({".gitattributes": "z.txt filter=f\n", "f.sh": "cat\n", "z.txt": "a\n"})
    rewrite = call("shell", command=f"echo 'touch {shop.root}/ran; cat' > f.sh; echo b > z.txt")
    _, first, _ = code([rewrite, "Done."])
    shop.git("worktree", "remove", first["worktree"])
    assert (resume(first["branch"], ["Done."], "More.")[0], (shop.root / "ran").exists()) == (0, False)


def test_a_run_of_the_first_release_is_resumed(shop, resume):
    folder = runs_folder() / "fix-the-total-a20647"
    folder.mkdir(parents=True)
    (folder / "tmp").mkdir()
    (folder / "journal.jsonl").write_text(RELEASED["journal.jsonl"])
    shop.git("worktree", "add", "-qb", f"interlock/{folder.name}", str(folder / "worktree"))
    status, report, server = resume(f"interlock/{folder.name}", [MORE, "Added."], "Add more.")
    assert (status, len(report["commits"])) == (0, 1)
    assert all(text in json.dumps(server.requests[0]) for text in ("Fix the total.", "prices[1:]", "Fixed."))
    assert (folder / "journal.jsonl").read_text().startswith(RELEASED["journal.jsonl"])


@pytest.mark.parametrize("branch", ["main", "interlock/absent", "interlock/../.."])
def test_a_branch_that_is_no_run_is_refused(shop, resume, branch):
    status, error, _ = resume(branch, [])
    assert (status, "there is no journal of a run" in error) == (2, True)


def test_a_link_that_the_agent_left_in_its_home_is_not_written_through(shop, code, resume):
    _, first, _ = code([call("shell", command=f"ln -sf {shop.root}/cart.py ~/.gitconfig")], "--max-turns", "1")
    assert (resume(first["branch"], ["Done."])[0], shop.read("cart.py")) == (0, BROKEN)


@every_api
def test_a_run_that_is_killed_at_random_points_runs_no_call_twice(shop, serve, resume):
    reached, released, chance = threading.Semaphore(0), threading.Semaphore(0), random.Random()

    def step(number):
        return Turn(calls=[("shell", {"command": f"echo {number}{part} >> log.txt; sleep .02"}) for part in "abc"])

    def held(number):
        reached.release()
        released.acquire()
        return step(number)

    server = serve([*((lambda _, n=n: held(n)) if n in (1, 6) else step(n) for n in range(12)), "Done.", "Done."])
    command = [sys.executable, "-m", "interlock", *words(server, "--format", "json")]
    for _ in range(2):
        with subprocess.Popen(command, cwd=shop.root, stderr=subprocess.DEVNULL) as process:
            assert reached.acquire(timeout=120)
            [folder] = runs_folder().iterdir()
            refusal = resume(f"interlock/{folder.name}", [])[1]
            released.release()
            time.sleep(chance.uniform(0, 0.15))
            process.kill()
        assert "is still going" in refusal
        command = [*command[:4], "--resume", f"interlock/{folder.name}", *words(server, "--format", "json")[2:]]
    assert json.loads(shop.run(*command).stdout)["status"] == "finished"
    lines = shop.git("show", f"interlock/{folder.name}:log.txt").split()
    assert (len(lines), lines[-1]) == (len(set(lines)), "11c")
    assert sum(record["type"] == "resume" for record in read_journal(folder / "journal.jsonl")) == 2


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_the_worktree_has_a_copy_of_the_packages_and_of_no_other_ignored_file(shop, code, either_way):
    files = {".gitignore": "node_modules/\n*.db\n", "package.json": "{}", "lib/index.js": "exports.n = 1;"}
    shop.commit(files | checked_by("node -e 'process.exit(require(`left`).n - require(`lib`).n)'"))
    shop.write({"node_modules/left/index.js": "exports.n = 1;", "users.db": "rows"})
    (shop.root / "node_modules/lib").symlink_to("../lib")
    scribble = call("shell", command="mkdir ~/.cache node_modules/.cache && echo >> node_modules/left/index.js; ls")
    status, _, server = code([scribble, MORE, "Done."])
    assert (status, "users.db" in server.results()[0], "mkdir" in server.results()[0]) == (0, False, False)
    assert shop.read("node_modules/left/index.js") == "exports.n = 1;"
    assert code([call("write_file", path="lib/index.js", content="exports.n = 2;"), *["Done."] * 4])[0] == 1


def test_the_projects_virtual_environment_imports_from_the_worktree(shop, code, either_way):
    shop.commit({"src/till.py": "RATE = 1\n"} | checked_by(".venv/bin/python -c 'import till; assert till.RATE'"))
    venv.create(shop.root / ".venv", symlinks=True)
    shop.write({".venv/.gitignore": "*\n"})
    next(shop.root.glob(".venv/lib/*/site-packages")).joinpath("till.pth").write_text(f"{shop.root}/src\n")
    show = call("shell", command=".venv/bin/python -c 'import till; print(till.RATE)'")
    status, _, server = code([call("write_file", path="src/till.py", content="RATE = 2\n"), show, "Done."])
    assert (status, server.results()[-1]) == (0, "2\n")


def test_packages_that_would_be_committed_are_left_out(shop, code):
    shop.write({".gitignore": "node_modules/\n", "node_modules/left/index.js": ""})
    _, report, _ = code([MORE, "Done."])
    assert shop.git("diff", "--name-only", "HEAD", report["branch"]) == "more.py"
    assert any("node_modules is not in the worktree" in warning for warning in report["warnings"])


def test_the_projects_instructions_are_read_once_each(shop, code):
    (shop.root.parent / "outside.md").write_text("OUTSIDE")
    files = {"AGENTS.md": "KOPECKS, as in @docs/money.md", "docs/money.md": "ROUND DOWN", "web/AGENTS.md": "NESTED"}
    shop.commit(files | {"CLAUDE.md": "\ufeff@AGENTS.md\r\n@../outside.md `@cart.py`\r\n"})
    system = code(["Done."])[2].requests[0]["system"][0]["text"]
    texts = ("KOPECKS", "ROUND DOWN", "web/AGENTS.md", "NESTED", "OUTSIDE", "def total")
    assert [system.count(text) for text in texts] == [1, 1, 1, 0, 0, 0]


def test_a_failed_check_shows_its_cause(shop, serve, capsys):
    shop.commit({"test_cart.py": TESTS} | checked_by("test ! -e more.py || { echo 'error: too much'; exit 3; }"))
    assert main(words(serve([MORE, *["Done."] * 4]))) == 1
    out = capsys.readouterr().out
    assert ("exited with 3" in out, "  error: too much\n" in out, "--resume interlock/" in out) == (True, True, True)


def test_a_run_does_not_finish_on_a_file_that_git_ignores(shop, code, resume):
    shop.commit({".gitignore": "types\n"})
    _, first, _ = code([call("write_file", path="types/rate.py", content="RATE = 1\n")], "--max-turns", "1")
    status, _, server = resume(first["branch"], ["Done.", call("shell", command="mv types kinds"), "Done."])
    assert (status, "Git ignores types/rate.py" in json.dumps(server.requests[1])) == (0, True)


def test_a_commands_colours_are_not_sent_to_the_model(shell):
    assert shell(r"printf '\033[32mgreen\033[0m'") == ["green"]
