import pytest

from interlock.trial.fingerprint import command_files
from interlock.trial.spec import load_spec

CASE = '{"id": "a", "repo": "shop"}\n'


def error_of(bench, *arguments):
    done = bench.main("trial", *(arguments or ("trial.toml", "--candidate", "new")))
    assert (done.status, done.out, bench.calls()) == (2, "", [])
    return done.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "cases.jsonl is empty"),
        ("\n  \n", "cases.jsonl is empty"),
        (CASE + "\n" + CASE, "cases.jsonl:3: duplicate case id `a`, first used on line 1"),
        ('{"id": 1}\n{"id": "1"}', "duplicate case id `1`"),
        (CASE + '{"id": "b",}', "cases.jsonl:2: not valid JSON"),
        (f"[{CASE.strip()}]", "a case must be a JSON object"),
        ('{"repo": "shop"}', "no `id`"),
        ('{"id": "a", "repo": ["shop"]}', "`repo` must be text"),
        pytest.param('{"id": "a", "task": "%s"}' % ("x" * 200_000), "too long", id="long"),
        (None, "cases.jsonl does not exist"),
    ],
)
def test_bad_cases(bench, text, message):
    bench.write({"cases.jsonl": text})
    assert message in error_of(bench)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"budget": None}, "`budget` is missing"),
        ({"budget": "$100"}, "`budget` must be a number above 0"),
        ({"trials": 0}, "`trials` must be a whole number"),
        ({"trials": True}, "`trials` must be a whole number"),
        ({"run": " "}, "`run` must be text"),
        ({"cap": 101}, "`cap` is above `budget`"),
        ({"margin": 5}, "such as 0.05"),
        ({"trails": 3}, "unknown key `trails`\nhint: Did you mean `trials`?"),
        ({"baseline": "old"}, "no harness folder"),
        ({"files": ["tools/*.py"]}, "matches nothing"),
        ({"holdout": "shop"}, "must be a list of strings"),
        ({"holdout": ["shoq"]}, "Did you mean `shop`?"),
        ({"holdout": ["shop"]}, "every case is held out"),
        ({"tables": "cap = inf"}, "`cap` must be a number above 0"),
        ({"tables": "cap = "}, "not valid TOML"),
        ({"tables": "[guard]"}, "a list of tables"),
        ({"tables": '[[guard]]\nmetric = "cost"'}, "`cost` has no limit"),
        ({"tables": '[[probe]]\nrun = "true"\ncap = 1'}, "Move `cap` above the first table"),
    ],
)
def test_bad_trial_files(bench, keys, message):
    bench.configure(**keys)
    assert message in error_of(bench)


@pytest.mark.parametrize(("repo", "message"), [("null", "the case `b` has no `repo`"), ('"Shop "', "another way")])
def test_no_held_out_case_slips_in_with_the_tuning_ones(bench, repo, message):
    bench.write({"cases.jsonl": CASE + f'{{"id": "b", "repo": {repo}}}'})
    bench.configure(holdout=["shop"])
    assert message in error_of(bench)


def test_bad_paths(bench):
    assert "no trial file at other.toml" in error_of(bench, "other.toml", "--candidate", "new")
    assert "no harness folder at run-case" in error_of(bench, "trial.toml", "--candidate", "run-case")
    assert "no folder gone" in error_of(bench, "trial.toml", "--candidate", "new", "--html", "gone/page.html")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(bench, encoding):
    expected = load_spec(bench.root / "trial.toml")
    bench.write(
        {name: bench.read(name).replace("\n", "\r\n").encode(encoding) for name in ("trial.toml", "cases.jsonl")}
    )
    assert load_spec(bench.root / "trial.toml") == expected


def test_a_command_depends_on_what_it_names_and_on_their_scripts_but_not_on_logs(bench):
    bench.write(
        {
            "go": 'python "$(dirname "$0")/lib/agent.py" >> calls.log; ./grade',
            "grade": "#!/bin/sh",
            "lib/agent.py": "import lookup\nfrom tools.search import find",
            **dict.fromkeys(["lib/lookup.py", "tools/search.py", "model.toml", "out.txt", "unrelated.py"], ""),
        }
    )
    found = command_files(bench.root, "bash go --config=model.toml 2> out.txt")
    names = {str(path.relative_to(bench.root)) for path in found}
    assert names == {"go", "model.toml", "grade", "lib/agent.py", "lib/lookup.py", "tools/search.py"}
    assert command_files(bench.root / "lib", f"/bin/sh {bench.root}/unrelated.py") == {bench.root / "unrelated.py"}
