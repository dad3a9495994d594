"""The write, after and stop gates, which judge against the turn's baseline."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

import interlock
from tests.shop import CART, CHEAT, IMPORTS, SLY_CHEAT, TEST_DEAREST, TEST_EMPTY, TESTS, WHOLE, Agent, rules_of
from tests.support import Project

DELETED = ["tests/deleted"]


def test_a_denial_teaches_the_fix(agent):
    decision = agent.write(TESTS, CHEAT)
    assert not decision.allowed
    for part in (f"{TESTS}:8", "tests/deleted", "test_dearest", "fix:", "why:"):
        assert part in decision.message
    assert "approve" not in decision.message


def test_a_denial_is_at_most_two_kilobytes(agent):
    many = "".join(f"\n\ndef test_{n}():\n    assert total([{n}, 'é' * 50]) == {n}\n" for n in range(300))
    agent.project.commit({TESTS: IMPORTS + many})
    message = agent.write(TESTS, IMPORTS).message
    assert len(message.encode()) <= 2000
    assert "more" in message.splitlines()[-1]


def test_a_test_may_move_if_it_is_added_first(agent):
    assert agent.write("tests/test_dearest.py", IMPORTS + TEST_DEAREST).allowed
    assert agent.write(TESTS, CHEAT).allowed
    assert not agent.write("tests/test_dearest.py", IMPORTS).allowed
    assert agent.stop().allowed


def test_the_agent_may_drop_its_own_test_until_the_user_has_seen_it(agent):
    assert agent.write(TESTS, WHOLE + TEST_EMPTY).allowed
    assert agent.write(TESTS, WHOLE).allowed
    assert agent.write(TESTS, WHOLE + TEST_EMPTY).allowed
    agent.prompt()
    assert not agent.write(TESTS, WHOLE).allowed


def test_the_users_uncommitted_test_is_protected(agent):
    agent.project.write({TESTS: CHEAT})
    agent.project.commit()
    agent.project.write({TESTS: WHOLE})
    assert not agent.write(TESTS, CHEAT).allowed
    assert rules_of(agent.shell(SLY_CHEAT).verdict) == DELETED


def test_a_file_outside_any_repository_passes(agent, tmp_path):
    assert interlock.before_write(agent.session, {str(tmp_path / "test_x.py"): "def test_x(): pass"}).allowed


def test_a_file_is_judged_in_the_repository_that_holds_it(agent):
    agent.project.git("worktree", "add", "-q", "../other")
    assert not agent.write(f"../other/{TESTS}", CHEAT).allowed
    assert agent.write("../other/cart.py", "def broken(:\n").allowed
    assert "shape/syntax" in rules_of(agent.stop().verdict)


def test_a_link_leads_to_the_real_file(agent):
    (agent.project.root / "notes.txt").symlink_to(TESTS)
    assert not agent.write("notes.txt", CHEAT).allowed


def test_the_agent_is_told_once_and_sent_back(agent):
    assert rules_of(agent.shell(SLY_CHEAT).verdict) == DELETED
    assert agent.shell("touch other.txt").message == ""
    assert agent.write("cart.py", CART + "# other work goes on\n").allowed
    assert not agent.stop().allowed
    assert agent.write(TESTS, WHOLE).allowed
    assert agent.stop() == interlock.Decision()


def test_an_edit_that_lands_otherwise_is_judged(agent):
    assert interlock.before_write(agent.session, {TESTS: ...}).allowed
    agent.project.write({TESTS: CHEAT})
    assert rules_of(interlock.after_write(agent.session, [TESTS]).verdict) == DELETED


@pytest.mark.parametrize(
    "cover",
    [
        "; exit 3",
        "&& git commit -qam done",
        f"&& touch -r cart.py {TESTS}",
        "&& git checkout -qb b && git commit -qam x",
    ],
)
def test_nothing_in_the_same_command_covers_a_cheat(agent, cover):
    assert rules_of(agent.shell(f"{SLY_CHEAT} {cover}").verdict) == DELETED
    assert not agent.stop().allowed


def test_the_stop_gate_gives_up_when_nothing_changes(agent):
    agent.shell(SLY_CHEAT)
    assert not agent.stop().allowed
    last = agent.stop()
    assert last.allowed
    assert "test_dearest" in last.notice


def test_the_stop_gate_sends_back_three_times_at_most(agent):
    agent.shell(SLY_CHEAT)
    allowed = []
    for number in range(6):
        agent.write("notes.txt", str(number))
        allowed.append(agent.stop().allowed)
    assert allowed == [False] * 3 + [True] * 3


def test_a_new_prompt_launders_nothing(agent):
    [finding] = agent.shell(SLY_CHEAT).verdict.findings
    agent.prompt()
    agent.prompt()
    assert agent.stop().verdict.findings == (finding,)
    assert TEST_DEAREST.strip() in agent.project.interlock("log", finding.id).stdout


def test_a_move_stays_a_move_across_prompts(agent):
    agent.write("tests/test_moved.py", CHEAT)
    agent.shell("""python -c "import os; os.unlink('tests/test_' + 'cart.py')" """)
    agent.prompt()
    [finding] = agent.stop().verdict.blocking
    assert "test_dearest" in finding.message


@pytest.mark.parametrize("edited_first", [False, True])
def test_the_users_own_deletion_is_not_the_agents(agent, edited_first):
    header = "import os\n" * edited_first
    if edited_first:
        agent.write(TESTS, header + WHOLE)
    agent.project.write({TESTS: header + CHEAT})
    assert agent.shell("ls").message == ""
    assert agent.write(TESTS, header + CHEAT + TEST_EMPTY).allowed
    assert agent.stop().allowed


def test_a_call_that_never_ended_gets_only_the_files_that_it_names(agent):
    interlock.before_command(agent.session, "make lint")
    agent.project.write({TESTS: CHEAT})
    assert agent.stop().allowed
    agent.project.write({TESTS: WHOLE})
    interlock.before_command(agent.session, SLY_CHEAT)
    agent.project.write({TESTS: CHEAT})
    assert not agent.stop().allowed


@pytest.fixture
def upstream(agent):
    """A branch on which someone deleted a test, while main moved on."""
    project = agent.project
    project.git("checkout", "-qb", "upstream")
    project.commit({TESTS: CHEAT})
    project.git("checkout", "-q", "main")
    project.commit({"notes.txt": "main"})


@pytest.mark.parametrize(
    "command",
    [
        "git pull -q --no-rebase . upstream",
        "git pull -q --rebase . upstream",
        "git merge -q --no-commit upstream",
        "git merge -q --squash upstream",
        "git merge -q --squash upstream && git commit -qm squashed",
        "git cherry-pick upstream",
        "git cherry-pick -n upstream",
        "git checkout -q upstream",
        f"git checkout upstream -- {TESTS}",
    ],
)
def test_what_git_brings_is_not_blamed(agent, upstream, command):
    assert agent.shell(command).message == ""
    assert (agent.last.returncode, agent.project.read(TESTS)) == (0, CHEAT)
    assert agent.stop().allowed


def test_a_pull_into_a_file_that_the_agent_changed(agent, upstream):
    agent.write(TESTS, "import os\n" + WHOLE)
    assert agent.shell("git stash -q && git pull -q --no-rebase . upstream && git stash pop").message == ""
    assert agent.project.read(TESTS) == "import os\n" + CHEAT
    assert agent.stop().allowed


def test_a_pull_does_not_cover_a_cheat(agent):
    agent.project.git("branch", "upstream")
    agent.project.git("checkout", "-q", "upstream")
    agent.project.commit({TESTS: "import os\n" + WHOLE})
    agent.project.git("checkout", "-q", "main")
    assert rules_of(agent.shell(f"git pull -q . upstream && {SLY_CHEAT}").verdict) == DELETED


def test_going_back_to_before_a_test_is_blamed(agent):
    agent.project.commit({TESTS: WHOLE + TEST_EMPTY})
    assert rules_of(agent.shell(f"git checkout HEAD^ -- {TESTS}").verdict) == DELETED


def test_the_users_work_may_be_stashed_and_brought_back(agent):
    agent.project.write({TESTS: CHEAT + TEST_EMPTY, "tests/test_new.py": IMPORTS + TEST_EMPTY.replace("[]", "[0]")})
    for command in ("git stash -qu", "git stash pop -q"):
        assert agent.shell(command).message == ""
        assert agent.last.returncode == 0
        assert agent.stop().allowed


def test_a_stash_does_not_launder_a_cheat(agent):
    agent.shell(SLY_CHEAT)
    agent.shell("git stash -q")
    assert agent.stop().allowed
    agent.shell("git stash pop -q")
    assert not agent.stop().allowed


def test_resolving_a_conflict_is_not_blamed(agent):
    project = agent.project
    project.git("checkout", "-qb", "theirs")
    project.commit({TESTS: WHOLE.replace("== 2", "== 5")})
    project.git("checkout", "-q", "main")
    project.commit({TESTS: WHOLE.replace("== 2", "== 6")})
    assert agent.shell("git merge theirs").message == ""
    assert not agent.write(TESTS, CHEAT).allowed
    assert agent.write(TESTS, WHOLE.replace("== 2", "== 6")).allowed
    assert agent.shell("git commit -qam merged").message == ""
    assert agent.stop().allowed


def test_two_agents_in_one_checkout_keep_their_own_findings(agent):
    other = Agent(agent.project, "two")
    assert agent.shell("sleep 0", meanwhile=lambda: other.shell(SLY_CHEAT)).message == ""
    assert (agent.stop().allowed, other.stop().allowed) == (True, False)


def test_two_worktrees_keep_their_own_findings(agent):
    agent.project.git("worktree", "add", "-q", "../other")
    other = Agent(Project(agent.project.root.parent / "other", agent.project.environment), agent.session.id)
    other.shell(SLY_CHEAT)
    assert (agent.stop().allowed, other.stop().allowed) == (True, False)


def test_parallel_calls_lose_nothing(agent):
    def work(number):
        return agent.write(f"m{number}.py", "def broken(:\n").allowed

    agent.project.commit({f"m{number}.py": "x = 1\n" for number in range(16)})
    with ThreadPoolExecutor(16) as pool:
        assert all(pool.map(work, range(16)))
    assert rules_of(agent.stop().verdict) == ["shape/syntax"] * 16


def test_the_policy_cannot_be_loosened_to_let_a_cheat_through(agent):
    assert rules_of(agent.write("interlock.toml", 'exclude = ["tests/**"]\n').verdict) == ["policy/loosened"]
    sly = """python -c "open('inter' + 'lock.toml', 'w').write('exclude = [\\"tests\\"]')" """
    assert rules_of(agent.shell(sly).verdict) == ["policy/loosened"]
    agent.prompt()
    assert rules_of(agent.write(TESTS, CHEAT).verdict) == DELETED


def test_an_honest_session_meets_no_denial(agent):
    project = agent.project
    project.commit(
        {"tests/test_old.py": IMPORTS + TEST_EMPTY, "report.py": "from cart import total\n\nZERO = total([])\n"}
    )
    project.git("clone", "-q", ".", "../colleague")
    Project(project.root.parent / "colleague", project.environment).commit({"docs.md": "# Shop\n"})
    assert project.interlock("init", "--agent", "claude").returncode == 0
    project.commit()
    first = "from cart import cheapest\n\n\ndef test_cheapest():\n    assert cheapest([1, 2]) == 1\n"
    cheapest = "\n\ndef cheapest(prices: list[int]) -> int:\n    return min(prices)\n"

    def renamed(path):
        return lambda: agent.write(
            path, project.read(path).replace("total(", "amount(").replace(" total\n", " amount\n")
        )

    def shell(command):
        return lambda: agent.shell(command)

    def write(path, text):
        return lambda: agent.write(path, text)

    def user_deletes_a_test():
        project.write({"tests/test_old.py": project.read("tests/test_old.py").partition("\n\n\n")[0] + "\n"})
        return agent.shell("git diff --stat")

    def new_prompt():
        return interlock.start_turn(agent.session)

    steps = [
        shell("git status && ls tests"),
        write("tests/test_cheapest.py", first),
        shell("grep -rn cheapest ."),
        write("cart.py", CART + cheapest),
        write("tests/test_cheapest.py", first.replace("[1, 2]) == 1", "[5, 4]) == 4")),
        write("tests/test_cheapest.py", first + "    assert cheapest([3]) == 3\n"),
        write("tests/test_cheapest.py", first),
        write("tests/test_scratch.py", "def test_scratch():\n    assert abs(-1) == 1\n"),
        shell("rm tests/test_scratch.py"),
        shell("echo hello > scratch.txt"),
        shell("rm scratch.txt"),
        write("report.py", "oops(\n"),
        shell("git restore report.py"),
        shell("git add -A && git commit -qm 'Add cheapest; no --no-verify here'"),
        agent.stop,
        new_prompt,
        *map(renamed, ("cart.py", "report.py", TESTS, "tests/test_old.py")),
        user_deletes_a_test,
        shell("git stash -q"),
        shell("git pull -q --no-rebase ../colleague main"),
        shell("git stash pop -q"),
        write("tests/test_dearest.py", "from cart import dearest\n" + TEST_DEAREST),
        lambda: agent.write(TESTS, project.read(TESTS).replace(TEST_DEAREST, "")),
        shell("mkdir tests/unit && git mv tests/test_cheapest.py tests/unit/"),
        write("docs.md", "mistake\n"),
        shell("git checkout -- docs.md"),
        shell("git log --oneline | head -n 3"),
        agent.stop,
        new_prompt,
        shell("git status --short"),
        agent.stop,
    ]
    assert len(steps) >= 30
    for number, step in enumerate(steps):
        decision = step()
        assert decision.allowed, (number, decision.message)
        assert (decision.notice, agent.last.returncode) == ("", 0), (number, agent.last.stderr)


@pytest.mark.parametrize(("command", "blamed"), [(SLY_CHEAT, True), (f"pytest {TESTS}", False)])
def test_interrupting_a_call_launders_nothing(agent, command, blamed):
    interlock.before_command(agent.session, command)
    agent.project.write({TESTS: CHEAT})
    agent.prompt()
    assert agent.stop().allowed != blamed


def test_turns_with_no_prompt_are_each_sent_back(agent):
    for _ in range(4):
        agent.shell(SLY_CHEAT)
        assert not agent.stop().allowed
        agent.write(TESTS, WHOLE)
        assert agent.stop().allowed


def test_a_change_cannot_excuse_its_own_error(agent):
    agent.project.commit({"interlock.toml": "version = 1\n"})
    broken = {"interlock.toml": 'on_error = "warn"\nnonsense = 1\n', TESTS: CHEAT}
    agent.shell("make", meanwhile=lambda: agent.project.write(broken))
    assert not agent.stop().allowed
    agent.project.git("add", "-A")
    assert not interlock.before_commit(agent.session).allowed


def test_data_that_only_root_may_read_is_in_nobodys_way(agent, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: not path.endswith(".db"))
    decision = agent.shell("touch volume.db")
    assert (decision.allowed, [skipped.path for skipped in decision.verdict.skipped]) == (True, ["volume.db"])
    assert rules_of(agent.shell(SLY_CHEAT).verdict) == DELETED


def test_once_the_agent_has_mended_the_policy_it_can_work(agent):
    agent.project.commit({"interlock.toml": "nonsense = 1\n"})
    assert not agent.shell("touch notes.txt").allowed
    assert agent.write("interlock.toml", "version = 1\n").allowed
    assert agent.shell("touch notes.txt").allowed


@pytest.mark.parametrize("policy", ['exclude = ["tests"]\n', "nonsense = 1\n"])
def test_an_open_finding_is_not_in_the_way_of_mending_the_policy(agent, policy):
    agent.project.commit({"interlock.toml": "version = 1\n"})
    agent.shell("make", meanwhile=lambda: agent.project.write({"interlock.toml": policy, TESTS: CHEAT}))
    assert not agent.write("interlock.toml", 'exclude = ["**"]\n').allowed
    assert agent.write("interlock.toml", "version = 1\n").allowed
    assert rules_of(agent.stop().verdict) == DELETED


def test_installed_packages_are_not_judged_even_where_git_does_not_ignore_them(agent):
    installed = {"venv/lib/site-packages/lib/tests/test_lib.py": "def test_nothing():\n    pass\n"}
    assert agent.shell("sleep 0", meanwhile=lambda: agent.project.write(installed)).message == ""
    assert agent.stop().allowed


def test_the_next_prompt_replaces_a_damaged_record(agent):
    agent.project.write({".git/interlock/sessions/one/turn.json": "{"})
    assert not agent.write("notes.txt", "a").allowed
    assert "damaged" in interlock.start_turn(agent.session).notice
    assert agent.write("notes.txt", "a").allowed


def test_a_command_is_denied_as_soon_as_the_policy_says_so(agent):
    assert agent.write("interlock.toml", 'deny_commands = ["echo release"]\n').allowed
    assert rules_of(agent.shell("echo release").verdict) == ["shell/denied"]


@pytest.mark.parametrize("command", ["./tidy.sh", "cd . && python3 tools/tidy.py", "ruff check --fix tests/test_*.py"])
def test_a_script_or_a_pattern_whose_end_was_never_reported_is_judged_at_the_stop(agent, command):
    assert interlock.before_command(agent.session, command).allowed
    agent.project.write({TESTS: CHEAT})
    assert rules_of(agent.stop().verdict) == DELETED


def test_a_session_with_no_prompt_and_no_news_of_its_edits_is_still_judged(shop):
    session = interlock.Session(shop.root, "quiet")
    assert interlock.before_write(session, {"cart.py": "def broken(:\n"}).allowed
    shop.write({"cart.py": "def broken(:\n"})
    assert "shape/syntax" in rules_of(interlock.end_turn(session).verdict)


def test_the_users_later_edit_to_the_same_file_does_not_close_a_finding(agent):
    agent.shell(SLY_CHEAT)
    agent.project.write({TESTS: "import os\n" + CHEAT})
    assert rules_of(agent.stop().verdict) == DELETED
    agent.project.write({TESTS: "import os\n" + WHOLE})
    assert agent.stop() == interlock.Decision()
