"""`Suite` with the runners that tests/ does not have: each goes on past a failure, and can be narrowed."""

import json
import os

import pytest

from e2e.conda import from_path_or_conda
from e2e.installing import CACHE, from_npm, from_pip
from e2e.test_runners import DEVELOPERS, GO, GRADLE, JAVA, RUST
from tests.runner.test_suite import BAD, GOOD, lines, run, statuses

OLD, NEW = ("old-runners", "vitest@2", "jest@29", "mocha@10"), ("runners", "vitest@4", "jest@30", "mocha@12")


def put_on_path(monkeypatch, folder):
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("versions", [NEW, OLD], ids=["new", "old"])
@pytest.mark.parametrize("script", ["vitest run --globals --bail 1 test/", "jest --bail test/", "mocha --bail"])
def test_javascript(project, monkeypatch, script, versions):
    put_on_path(monkeypatch, from_npm(*versions))
    tests = """describe('cart', () => {
  it('breaks', () => { throw new TypeError('no') })
  for (const n of [1]) it(`takes ${n}`, () => {})
  it.skip('waits', () => {})
})
"""
    files = {"package.json": json.dumps({"scripts": {"test": script}}), "test/b.test.js": tests}
    files |= {"test/a.test.js": "throw new RangeError('early')", "other/c.test.js": tests}
    files = {f"web/{path}": text for path, text in files.items()}
    own = {"breaks": "failed", "takes 1": "passed", "waits": "skipped"}
    own = {f"web/test/b.test.js::cart > {title}": status for title, status in own.items()}
    whole = run(project, "cd web && npm test", files)
    assert (bool(whole.exit_status), whole.report) == (True, "whole")
    assert statuses(whole) == own | {"web/test/a.test.js": "failed"}
    assert sorted(result.detail.rpartition(": ")[2] for result in whole.results) == ["", "", "early", "no"]
    narrowed = run(project, "cd web && npm test", files, ["web/test/b.test.js", "web/other/c.test.js"])
    assert statuses(narrowed) == own
    assert sorted(lines(narrowed, files).values()) == [f"web/test/b.test.js:{line}" for line in (2, 3, 4)]


@pytest.mark.parametrize(("command", "known"), [("vitest run --globals -u", "fails"), ("jest -u", "failing")])
def test_no_snapshot_is_written_and_an_expected_failure_is_skipped(project, monkeypatch, command, known):
    put_on_path(monkeypatch, from_npm(*NEW))
    tests = f"it('new', () => {{ expect(1).toMatchSnapshot() }})\nit.{known}('known', () => {{ throw Error() }})\n"
    files = {"package.json": "{}", "a.test.js": tests + "it.each([1])('takes %i', () => {})"}
    done = run(project, command, files)
    assert [result.status for result in done.results] == ["failed", "skipped", "passed"]
    assert lines(done, files)["takes 1"] == "a.test.js:3"


def test_pytest_with_xdist_and_a_coverage_floor(project, monkeypatch):
    put_on_path(monkeypatch, from_pip("pytest-plugins", "pytest", "pytest-xdist", "pytest-cov", "django", "tblib"))
    files = {"test_a.py": "import gone", "test_b.py": BAD + GOOD, "test_c.py": GOOD, "unused.py": "x = 1\n"}
    command = "pytest -x -n 2 --cov=. --cov-fail-under=100"
    assert sorted(statuses(run(project, command, files)).values()) == ["failed", "failed", "passed", "passed"]
    narrowed = run(project, command, files, ["test_c.py"])
    assert (narrowed.exit_status, narrowed.report, statuses(narrowed)) == (
        0,
        "whole",
        {"test_c.py::test_good": "passed"},
    )


@pytest.mark.parametrize("options", ["--failfast", "--parallel 2"])
def test_django(project, monkeypatch, options):
    put_on_path(monkeypatch, from_pip("pytest-plugins", "pytest", "pytest-xdist", "pytest-cov", "django", "tblib"))
    case = "import django.test\nclass A(django.test.SimpleTestCase):\n    def test_a(self):\n        assert {}\n"
    manage = "from django.core.management import execute_from_command_line as main\nif __name__ == '__main__': main()"
    files = {
        "manage.py": manage,
        "conf.py": "SECRET_KEY = 'x'",
        "test_a.py": case.format(0),
        "test_b.py": case.format(1),
    }
    command = f"python manage.py test --settings conf {options}"
    assert sorted(statuses(run(project, command, files)).values()) == ["failed", "passed"]
    assert statuses(run(project, command, files, ["test_b.py"])) == {"test_b.py::test_b.A.test_a": "passed"}


def test_go(project, monkeypatch):
    put_on_path(monkeypatch, from_path_or_conda("go", "go-nocgo"))
    monkeypatch.setenv("GOCACHE", str(CACHE / "go-cache"))
    head = 'package {}\nimport "testing"\nfunc Test{}(t *testing.T) {{ {} }}\n'
    files = GO | {"cart/a_test.go": head.format("cart", "Panic", 'panic("no")')}
    files |= {"bad/b_test.go": head.format("bad", "Gone", "gone()")}
    files = {f"api/{path}": text for path, text in files.items()}
    own = {f"api/cart/cart_test.go::Test{name}": "passed" for name in ("Fee", "Fee/a_tenth", "Tip")}
    whole = run(project, "cd api && go test -failfast ./...", files)
    assert statuses(whole) == own | {"api/cart/a_test.go::TestPanic": "failed", "api/bad/b_test.go": "failed"}
    assert (whole.report, "api/bad/b_test.go:3:31: undefined: gone" in whole.complaints) == ("whole", True)
    narrowed = run(project, "cd api && go test ./...", files, ["api/cart/cart_test.go"])
    assert statuses(narrowed) == own
    assert lines(narrowed, files)["TestFee/a_tenth"] == "api/cart/cart_test.go:5"


def test_cargo(project, monkeypatch):
    monkeypatch.setenv("RUSTUP_HOME", DEVELOPERS.get("RUSTUP_HOME", f"{DEVELOPERS['HOME']}/.rustup"))
    files = RUST | {"src/lib.rs": RUST["src/lib.rs"] + "mod tip;\n", "tests/bad.rs": "#[test]\nfn a() { gone() }\n"}
    files["src/tip.rs"] = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn breaks() { panic!() }\n}\n"
    own = {"tests/cart.rs::takes_a_tenth": "passed"}
    whole = run(project, "cargo test -q --offline", files)
    assert statuses(whole) == own | {"src/tip.rs::tip::tests::breaks": "failed", "tests/bad.rs": "failed"}
    assert (whole.report, any(line.startswith("tests/bad.rs:2:") for line in whole.complaints)) == ("whole", True)
    narrowed = run(project, "cargo test --offline", files, ["tests/cart.rs"])
    assert (narrowed.exit_status, statuses(narrowed)) == (0, own)


@pytest.mark.parametrize(
    ("command", "files"), [("mvn -q test", JAVA), ("gradle test", GRADLE)], ids=["maven", "gradle"]
)
def test_java_is_narrowed(project, monkeypatch, command, files):
    if "gradle" in command:
        put_on_path(monkeypatch, from_path_or_conda("gradle", "gradle"))
    path = "src/test/java/CartTest.java"
    files = files | {"src/test/java/RedTest.java": files[path].replace("CartTest", "RedTest").replace("11,", "12,")}
    narrowed = run(project, command, files, [path])
    assert (narrowed.exit_status, narrowed.report) == (0, "whole")
    assert lines(narrowed, files) == {"CartTest.takesATenth": f"{path}:5"}
