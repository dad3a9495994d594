"""What the command gate costs, says, predicts and survives."""

import random
import re
import sys
import tomllib

import pytest

from interlock.engine.run_rules import check_command
from interlock.git.command import Git, GitError
from interlock.model.errors import InterlockError
from interlock.policy.settings import Policy
from interlock.rules.catalogue import CATALOGUE
from interlock.rules.shell import predicted_changes
from interlock.rules.shell.programs import listings
from interlock.rules.shell.simulate import PROGRAMS
from interlock.shell.prefilter import is_harmless
from tests.shell.states import COMMITTED, POLICIES
from tests.shell.test_cases import cases

POLICY = Policy({}, CATALOGUE)
OUTSIDE = r" /(?!tmp/\w|dev/)|\.\.|TMPDIR"  # the fuzz keeps to the files that the tests made


def test_a_harmless_command_loads_no_rule_and_starts_no_git(project):
    code = """if True:
        import sys
        from interlock.codebase.checkout import Checkout
        from interlock.engine.run_rules import check_command
        from interlock.policy.settings import Policy
        from interlock.git.repository import Repository
        from interlock.rules import catalogue, shell
        line, policy = "pytest -q tests 2>&1 | tail -n 20", Policy({}, catalogue.CATALOGUE)
        checkout = Checkout(Repository.containing("."), ".")
        print(check_command(line, checkout, policy).outcome, shell.predicted_changes(line, checkout, policy))
        print([name for name in sys.modules if name.startswith("interlock.rules.shell.")])
    """
    assert project.run(sys.executable, "-c", code, env={"PATH": ""}).stdout == "pass {}\n[]\n"


def test_the_prefilter_stops_at_every_program_that_can_do_harm():
    harmless = {program for program in PROGRAMS if is_harmless(f"{program} -i -delete")}
    assert harmless <= {*listings.PROGRAMS, "mkdir", "mktemp", "tar", "zip"}


def test_a_finding_shows_the_guilty_command_and_the_files(checkout_in):
    [finding] = check_command("ls && rm -rf notes.txt 'a b' && ls", checkout_in(), POLICY).findings
    assert finding.excerpt == "rm -rf notes.txt 'a b'"
    assert finding.message == f"`{finding.excerpt}` discards uncommitted work that you did not make, in notes.txt"


def test_the_policy_s_exclude_is_no_way_round(checkout_in):
    policy = Policy({"exclude": ["**"]}, CATALOGUE)
    assert check_command("rm interlock.toml", checkout_in(), policy).outcome == "block"


@pytest.mark.parametrize(
    ("command", "changes"),
    [
        ("cat > a.py <<'EOF'\nx = 1\nEOF", {"a.py": b"x = 1\n"}),
        ("echo a | tee b.txt c.txt; echo d >> b.txt", {"b.txt": b"a\nd\n", "c.txt": b"a\n"}),
        ("mv src/util.py src/b.py", {"src/util.py": None, "src/b.py": COMMITTED["src/util.py"].encode()}),
        ("sed -i s/a/b/ tests/test_app.py; date > a.txt", {}),
        ("cat /no/such/file > a.txt", {}),
        ('echo "$UNKNOWN" > tests/test_app.py', {}),
        ("echo a > build/a; rm build/out.o; echo a > /tmp/a; echo a > .git/a", {}),
    ],
)
def test_only_known_changes_that_git_would_see_are_predicted(checkout_in, command, changes):
    assert predicted_changes(command, checkout_in(), POLICY) == changes


def test_any_write_to_a_protected_path_is_predicted(checkout_in):
    policy = Policy(tomllib.loads(POLICIES["listed"]), CATALOGUE)
    assert list(predicted_changes("sed -i s/a/b/ src/*.py", checkout_in(), policy)) == ["src/util.py"]


def test_a_failure_of_git_is_never_a_pass(checkout_in, monkeypatch):
    def fail(*arguments, **options):
        raise GitError("git status failed")

    checkout = checkout_in()
    monkeypatch.setattr(Git, "attempt", fail)
    assert check_command("git reset --hard", checkout, POLICY).outcome == "error"


def test_a_command_past_the_limits_is_never_a_pass(checkout_in):
    with pytest.raises(InterlockError, match="too much to check"):
        predicted_changes("$(" * 100, checkout_in(), POLICY)


def test_endless_questions_to_git_are_cut_short(checkout_in, monkeypatch):
    monkeypatch.setattr("interlock.git.local_work._MAX_QUESTIONS", 5)
    verdict = check_command("for b in a b c d e f; do git checkout $b; done", checkout_in(), POLICY)
    assert "too many git steps" in verdict.errors[0].message


def test_shuffled_commands_never_crash_and_change_nothing(checkout_in):
    lines = [re.findall(r"\S+\s*", case.values[1]) for case in cases() if not re.search(OUTSIDE, case.values[1])]
    words = [word for line in lines for word in line] + [
        "'' ",
        "\0 ",
        "\ud800 ",
        "é" * 300,
        "^x ",
        "a..b ",
        "-- ",
        "[ ",
    ]
    generator = random.Random(11)
    git = checkout_in().repository.git
    before = git.output("status", "--porcelain=v2", "--ignored", "--show-stash")
    for _ in range(300):
        line = list(generator.choice(lines))
        for _ in range(generator.randint(1, 3)):
            index = generator.randint(0, len(line))
            line[index : index + generator.randint(0, 1)] = generator.choices(words, k=generator.randint(0, 2))
        command, checkout = " ".join(line), checkout_in()
        assert not check_command(command, checkout, POLICY).errors, command
        predicted_changes(command, checkout, POLICY)
    assert git.output("status", "--porcelain=v2", "--ignored", "--show-stash") == before
