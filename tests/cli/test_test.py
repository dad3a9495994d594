import json

NO_PRINT = """
[[shield]]
id = "no-print"
language = "python"
pattern = "print($A)"
paths = ["src/**"]
"""


def problems_of(project, status):
    done = project.interlock("test", "--format", "json")
    assert done.returncode == status, done.stdout + done.stderr
    shields = json.loads(done.stdout)["shields"]
    return {each["rule"]: [(problem["kind"], problem["text"]) for problem in each["problems"]] for each in shields}


def test_a_miss_is_told_from_a_false_alarm(project):
    examples = 'blocks = ["print(1)", "print(1, 2)"]\nallows = ["log(1)", "print(report)"]\n'
    project.write({"interlock.toml": NO_PRINT + examples, "src/a.py": ""})
    assert problems_of(project, 1) == {"custom/no-print": [("miss", "print(1, 2)"), ("false alarm", "print(report)")]}
    assert project.interlock("test").stdout.splitlines() == [
        "FAIL custom/no-print (interlock.toml, 4 examples)",
        "     miss: print(1, 2)",
        "     false alarm: print(report)",
        "Failed: 1 of 1 shield.",
    ]


def test_every_kind_of_shield_is_tried(project):
    policy = """
shield_dirs = ["lint"]
shield = [
  { id = "go", language = "go", pattern = "t.Skip($A)", blocks = ['t.Skip("a")'], allows = ['t.Log("a")'] },
  { id = "java", language = "java", pattern = "System.exit($A)", blocks = ["System.exit(1)"] },
  { id = "regex", regex = ":latest$", blocks = ["FROM a:latest"], allows = ["FROM a:1"] },
  { id = "script", run = '! grep -q f64 "$PROPOSED_DIFF"', blocks = ["a: f64"], allows = ["a: u8"] },
]
"""
    rule = "id: yaml\nlanguage: python\nrule: {pattern: exit()}\n"
    project.write({"interlock.toml": policy, "lint/a.yml": rule, "lint/a-test.yml": "id: yaml\ninvalid: [quit()]\n"})
    passing = {f"custom/{name}": [] for name in ("go", "java", "regex", "script")}
    assert problems_of(project, 1) == passing | {"custom/yaml": [("miss", "quit()")]}


def test_what_cannot_fire_is_reported(project):
    broken = '[[shield]]\nid = "broken"\nlanguage = "python"\npattern = "f(("\n'
    boundary = '[[boundary]]\nfrom = "domian/**"\nforbid = ["flask"]\n'
    project.write({"interlock.toml": NO_PRINT + broken + boundary, "src/a.js": ""})
    assert problems_of(project, 2) == {
        "custom/no-print": [("cannot fire", "`src/**` matches no python file")],
        "custom/broken": [("cannot fire", "`f((` does not parse as python")],
        "shield/boundary": [("cannot fire", "`domian/**` matches no file")],
    }


def test_a_script_with_no_examples_must_still_answer(project):
    project.write({"interlock.toml": 'shield = [{ id = "gone", run = "./gone.sh" }, { id = "fine", run = "true" }]'})
    problems = problems_of(project, 2)
    [(kind, text)] = problems["custom/gone"]
    assert kind == "cannot fire" and "exited with 127" in text
    assert problems["custom/fine"] == []


def test_a_policy_with_no_shields_says_so(project):
    done = project.interlock("test")
    assert done.returncode == 0 and "no shields" in done.stdout
