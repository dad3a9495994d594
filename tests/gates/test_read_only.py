"""A command that cannot write needs no checkpoint, and whatever changes while it runs is someone else's."""

import pytest

import interlock
from interlock.shell.read_only import is_read_only
from tests.shop import CHEAT, TESTS, rules_of

READS = [
    "ls",
    "ls -la tests/*.py 2>/dev/null",
    "cd tests && cat test_cart.py | head -n 20; wc -l $HOME/a",
    """grep -rnE "def test_\\w+|a > b$" . 2>&1 | sort -u | uniq -c""",
    "rg -n '$(rm a)' --glob '!*.md'",
    "git log --oneline HEAD~3..HEAD^ | head",
    "git -C . --no-pager diff --stat -- '*.py'",
    "find . -name '*.py' -not -path './.git/*'",
    "sed -n '10,20p;/end/,$p' cart.py",
    "git status --short\necho $?",
    "jq . a.json > /dev/null && echo valid || ls &>/dev/null",
    "git branch --show-current && git branch -a -vv; git remote -v; git stash list; git config --get user.name",
    r"find . \( -name '*.py' -o -name '*.ts' \) -print0 | xargs -0 grep -l total",
    "wc -l *.py | awk -F: 'NR>=2 {print $1}'",
    "rg '\\$total' src/*.php",
]
MAY_WRITE = [
    *("make", "./ls", "ls; make", "ls\nmake", "ls | xargs rm", "ls & make", "ls | tee a", "PAGER=x git log"),
    *("ls > a", "ls >> a", "ls 2>a", "ls>a", "ls &>a", "cat a >/dev/null/../../a", "cat <<END\nls\nEND", "cat 1<>a"),
    *("cat $(make)", 'cat "$(make)"', "cat `make`", 'cat "`make`"', "cat <(make)", "cat ${a:=b}", "ls() { make; }"),
    *(r"echo \'; make; echo \'", "echo 'a", "ls # '\nmake\n#'", r"echo $'\''; make; echo \'", "printf -v PATH ."),
    *("find . -delete", "find . -'exec' rm {} +", "find . -fprint a", "find . $ACTION", "rg --pre ./x a", "tree -o a"),
    *("sort -uo a a", "sort --out=a a", "uniq a b", "file -C", "sed -i s/a/b/ a", "sed -n 'w a' b", "sed -n 1p -i a"),
    *("git", "git stash", "git checkout .", "git -c core.pager=x log", "git diff --output=a", "git grep -Ovi a"),
    *('sed -n "$p" a', 'sed -n "/$a/p" b', "sed -n 1p *", "find . -del*", "sort ''*", "ls &>/dev/null make"),
    *("git branch a", "git branch -D a", "git remote add a b", "git stash pop", "git tag v1", "git config a.b c"),
    *("git worktree add a", "ls | xargs sort", "ls | xargs -I cat rm cat", "ls | xargs", "ls > /dev/null.txt"),
    *("awk '{print > 1}' a", "awk 'BEGIN {system(1)}'", "awk '{print | 1}'", "awk -i inplace 1 a", "awk -f a b"),
    *('awk "$PROGRAM" a', "printf %n PATH", r"find . \( -delete \)", r"ls \\(make)"),
]


@pytest.mark.parametrize("line", READS)
def test_a_line_that_only_reads(line):
    assert is_read_only(line)


@pytest.mark.parametrize("line", MAY_WRITE)
def test_a_line_that_may_write(line):
    assert not is_read_only(line)


def test_it_starts_no_git(agent, monkeypatch):
    agent.write("notes.txt", "a")
    monkeypatch.setenv("PATH", "")
    for line in READS:
        assert interlock.before_command(agent.session, line) == interlock.Decision()
        assert interlock.after_command(agent.session, line) == interlock.Decision()


@pytest.mark.parametrize("edited_first", [False, True])
def test_a_persons_edit_while_it_runs_is_not_the_agents(agent, edited_first):
    header = "import os\n" * edited_first
    if edited_first:
        agent.write(TESTS, header + agent.project.read(TESTS))
    assert agent.shell(f"cat {TESTS}", meanwhile=lambda: agent.project.write({TESTS: header + CHEAT})).message == ""
    assert agent.stop().allowed


def test_the_policy_can_still_deny_it(agent):
    agent.project.commit({"interlock.toml": 'deny_commands = ["git log"]\n'})
    assert rules_of(agent.shell("git log").verdict) == ["shell/denied"]
