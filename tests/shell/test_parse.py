"""Command lines to commands."""

import random

import pytest

from interlock.model.errors import InterlockError
from interlock.shell import parse
from interlock.shell.command import Options
from interlock.shell.recorder import CommandRecorder

TOKENS = """' " ` \\ $ $( ${ $(( $' ( ) (( )) { } [[ ]] ; ;; & && | || < > >& << <<- <<< <( # = x= x=( ! * ~ , - -c -m
a x $x "$@" ${x%a} EOF if then else fi for in do done while read case esac function time f() f eval sh env xargs
-I echo printf %s cd popd alias export set -- shift python trap é \0 \ud900"""


def words(line):
    return [list(command.words) for command in parse(line)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("""a 'b c' "d e" f\\ g "" h"i"'j'""", ["a", "b c", "d e", "f g", "", "hij"]),
        (r'a "\$x \" \n" $"b"', ["a", '$x " \\n', "b"]),
        (r"a $'\x2dn\t\101\u0042'", ["a", "-n\tAB"]),
        ("a \\\n  b\\\nc # d", ["a", "bc"]),
        ("a \\\r\n b\r\n", ["a", "b"]),
        ("a b#c $ $? ${#x}", ["a", "b#c", "$", "$?", "${#x}"]),
        ("a 2>&1 b >c <d &>e", ["a", "b"]),
        ("a t/{b,c{d,e}}.py '{f,g}' {}", ["a", "t/b.py", "t/cd.py", "t/b.py", "t/ce.py", "{f,g}", "{}"]),
        ("x='b c'; a $x \"$x\" '$x'", ["a", "b", "c", "b c", "$x"]),
        ("x=b; x+=c; a ${x} ${y:-d} ${x:?} $y/e", ["a", "bc", "d", "bc", "$y/e"]),
        (
            "x=d/e/f.t.py; a ${x%.*} ${x%%.*} ${x#*/} ${x##*/} ${x%z}",
            ["a", "d/e/f.t", "d/e/f", "e/f.t.py", "f.t.py", "d/e/f.t.py"],
        ),
        ('x=(b "c d"); x+=(e); a "${x[@]}"', ["a", "b", "c d", "e"]),
        (f"x={'b' * 5000}; a ${{x%c}}", ["a", "${x%c}"]),
        ("x=b; unset x; a $x", ["a", "$x"]),
        ("x=$(unknown thing); a $x", ["a", "$(unknown thing)"]),
        ('set -- b c d; shift; a $1 "$@"', ["a", "c", "c", "d"]),
        ("HOME=/h; a ~ ~/b '~' c~", ["a", "/h", "/h/b", "~", "c~"]),
        ("a $(echo b) `printf %s c` $(dirname d/e) $(basename f/g.py .py)", ["a", "b", "c", "d", "g"]),
        ("a $((1 + (2))) !(b|c)", ["a", "$((1 + (2)))", "!(b|c)"]),
        ("a ${{ matrix.os }}", ["a", "${{ matrix.os }}"]),
        ('a "$(cat <<\'EOF\'\n1) "b\n$(c)\nEOF\n)" d', ["a", '1) "b\n$(c)', "d"]),
        ('a "$(cat <<EOF\nb\nEOF)" c', ["a", "b", "c"]),
        ("a 'never closed", ["a", "never closed"]),
        ('f() { a "$@"; }; f', ["a"]),
        ('function f { a "$@"; }; f b "c d"', ["a", "b", "c d"]),
        ("alias a='a -b'; a c", ["a", "-b", "c"]),
        ("sudo -u me env -i X=1 nice -n 5 timeout -k 1 60 a -n", ["a", "-n"]),
        ("time -p uv run --with b python -W error -m a c", ["a", "c"]),
        ("time -f %e a", ["a"]),
        ("python -c b -m a", ["python", "-c", "b", "-m", "a"]),
        ("env -S 'a b' c", ["a", "b", "c"]),
        ("command -v a", ["command", "-v", "a"]),
        ("env", ["env"]),
        ("bash -euo pipefail -c 'a \"$1\"' _ b", ["a", "b"]),
        ("bash -n -c a", ["bash", "-n", "-c", "a"]),
        ("sh <<'EOF'\na b\nEOF", ["a", "b"]),
        ("echo -e 'b\\na' | sh", ["a"]),
        ("bash <<< 'a b'", ["a", "b"]),
        ("eval 'a' b", ["a", "b"]),
        ("script -qc 'a b' /dev/null", ["a", "b"]),
        ("flock lock -c 'a b'", ["a", "b"]),
        ("watch -n 1 a b", ["a", "b"]),
        ("trap 'a b' EXIT", ["a", "b"]),
        ("echo b c | xargs -n 1 a", ["a", "b", "c"]),
        ("printf '%s\\n' b 'c d' | xargs -I% a %.py", ["a", "c d.py"]),
        ("unknown | xargs a", ["a", "$(…)"]),
        ("echo b | while read -r x; do a $x; done", ["a", "b"]),
    ],
)
def test_words_of_the_last_command(line, expected):
    assert words(line)[-1] == expected


@pytest.mark.parametrize(
    ("line", "programs"),
    [
        ("a; b && c || d | e |& f & g\nh", "abcdefgh"),
        ("if a; then b; elif c; then d; else e; fi; f", "abcdef"),
        ("while a; do b; done; until c\ndo d\ndone", "abcd"),
        ("for x in 1 2; do a; done; for ((i = 0; i < 2; i++)); do b; done; for y do c; done", "aabc"),
        ("case $(a) in (x | y) b ;; z) c ;& *) d\nesac; e", "abcde"),
        ("x=$(case y in y) a ;; esac); b", "ab"),
        ("[[ x < y && $(a) =~ (y|z) ]] && (( x > 1 )) && b", "ab"),
        ("((a); b)", "ab"),
        ('c <(a) "${x:-$(b)}"', "abc"),
        ("c <<A <<-'B'; d\n$(a) `b`\nA\n\t$(x)\n\tB\ne", "abcde"),
        ("if a; then find; fi; while b; dog; do c; done", "afindbdogc"),
        ("f() { x; }; a", "a"),
        ("f() { a; f; }; f", "af"),
        ("a; ) fi done ;; b", "ab"),
    ],
)
def test_every_command_is_found(line, programs):
    assert "".join(command.program for command in parse(line)) == programs


def test_joiners_reach_the_end_of_a_group():
    commands = parse("(a; b) || c; { d; } | e; bash -c 'f && g' & h")
    assert [command.joiner for command in commands] == [";", "||", ";", "|", ";", "&&", "&", ";"]


def test_a_command_knows_what_runs_it():
    commands = parse("if ! a; then sudo b $(c); fi")
    assert [command.within for command in commands] == [("if", "!"), ("branch", "$()"), ("branch", "sudo")]


def test_folders_follow_cd_but_not_out_of_a_subshell():
    line = "cd a; x; (cd b; x); cd c | x; pushd ../d; x; popd; x; cd -; x; env -C /e x"
    assert [command.folder for command in parse(line) if command.program == "x"] == [
        "a",
        "a/b",
        "a",
        "d",
        "a",
        "d",
        "/e",
    ]


def test_only_exported_variables_reach_a_command():
    command = parse("A=1; B=2; export B C=3; X=0 true; D=4 env -u C E=5 sh -c x")[-1]
    assert command.variables == {"B": "2", "D": "4", "E": "5"}


def test_redirects_are_kept_and_written_paths_noted():
    recorder = CommandRecorder("cd d; a >b 2>&1 <c; { e; } 2>>/f")
    assert recorder.commands[1].redirects == ((">", "b"), ("2>&", "1"), ("<", "c"))
    assert recorder.written == ["d/b", "/f"]


def test_a_command_says_whether_its_words_are_known():
    assert [command.exact for command in parse("a '$x'; a $x")] == [True, False]


def test_long_loops_lose_no_value():
    names = [f"n{number}" for number in range(3000)]
    for line in (f'for x in {" ".join(names)}; do a "$x"; done', f"printf '%s\\n' {' '.join(names)} | xargs -i a {{}}"):
        assert [name for command in parse(line) if command.program == "a" for name in command.arguments] == names


def test_options_are_clustered_abbreviated_and_valued():
    options = Options(["-anm", "-x", "-uno", "--no-verif", "a", "--mess", "b", "--", "-c"], "-m --message", "-u")
    assert options.values("-m", "--message") == ["-x", "b"]
    assert [options.has(name) for name in ("-n", "--no-verify", "-x", "-o", "-c")] == [True, True, False, False, False]
    assert (options.operands, options.separator) == (["a", "-c"], 1)


@pytest.mark.parametrize(
    "line",
    [
        "a" * 1_000_001,
        "$(" * 5000,
        "( " * 5000,
        "((" * 5000,
        "${a:-" * 5000,
        "if " * 5000,
        "! " * 5000,
        "f() " * 5000,
        "env " * 5000 + "a",
        "eval " * 5000 + "a",
        "xargs " * 5000 + "a",
        "a;" * 30_000,
        "x=aaaaaaaa;" + "x=$x$x;" * 60,
        "f0() { a; };" + "".join(f"f{n + 1}() {{ f{n}; f{n}; }};" for n in range(18)) + "f18",
    ],
    ids=lambda line: line[:12],
)
def test_text_past_a_limit_is_a_clear_error(line):
    with pytest.raises(InterlockError, match="too much to check"):
        parse(line)


def test_fuzzed_lines_never_crash():
    tokens = TOKENS.split()
    generator = random.Random(4)
    for _ in range(4000):
        line = "".join(generator.choice(tokens) + generator.choice(["", " ", " ", "\n"]) for _ in range(12))
        assert all(command.words for command in parse(line)), line
