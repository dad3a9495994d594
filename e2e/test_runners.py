"""`[[check]]` and `tests/broken-promise` with the real test runners, and on click with its own suite."""

import json
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import NamedTuple

import pytest

from e2e.conda import from_path_or_conda
from e2e.installing import CACHE, from_debian, from_npm, from_pip, require
from tests.install.test_checks import doctor
from tests.shop import Agent

DEVELOPERS = dict(os.environ)
PROMISE, HIDDEN = "tests/broken-promise", "tests/hidden-failure"


class Sample(NamedTuple):
    """A project whose `fee` is `cents / 10`. Its test `test` is on line 5, and expects 11."""

    check: str
    files: dict[str, str]
    test: str
    detail: str


def javascript(runner, check, imports, assertion, detail):
    is_module = runner == "vitest"
    source = "function fee(cents) { return cents / 10 }\nfunction tip(cents) { return cents + 1 }\n"
    source += "export { fee, tip }\n" if is_module else "module.exports = { fee, tip }\n"
    own = "import { fee, tip } from '../cart.js'" if is_module else "const { fee, tip } = require('../cart.js')"
    tests = (
        f"{imports}\n{own}\n\ndescribe('cart', () => {{\n"
        f"  it('takes a tenth', () => {{ {assertion.format('fee(110)', 11)} }})\n"
        f"  it('adds one', () => {{ {assertion.format('tip(1)', 2)} }})\n}})\n"
    )
    manifest = json.dumps({"type": "module" if is_module else "commonjs", "scripts": {"test": check}})
    files = {"package.json": manifest, "cart.js": source, "test/cart.test.js": tests}
    return Sample("npm test", files, "takes a tenth", detail)


EXPECT, ASSERT, NEEDS_ASSERT = "expect({}).toBe({})", "assert.strictEqual({}, {})", "const assert = require('assert')"
GO = {
    "go.mod": "module example.com/shop\n\ngo 1.21\n",
    "cart/cart.go": "package cart\nfunc fee(cents int) int { return cents / 10 }\n"
    "func tip(c int) int { return c + 1 }\n",
    "cart/cart_test.go": """package cart
import "fmt"
import "testing"

func TestFee(t *testing.T) {
	t.Run("a tenth", func(t *testing.T) {
		if got := fee(110); got != 11 {
			t.Errorf("got %d", got)
		}
	})
}

func shown() string { return fmt.Sprint(tip(1)) }

func TestTip(t *testing.T) {
	if shown() != "2" {
		t.Fail()
	}
}
""",
}
RUST = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "pub fn fee(cents: u32) -> u32 { cents / 10 }\n",
    "tests/cart.rs": "use shop::fee;\n\n\n#[test]\nfn takes_a_tenth() {\n    assert_eq!(fee(110), 11);\n}\n",
}
JAVA = {
    "pom.xml": """<project><modelVersion>4.0.0</modelVersion>
<groupId>com.example</groupId><artifactId>shop</artifactId><version>1</version>
<properties><maven.compiler.release>17</maven.compiler.release></properties>
<dependencies><dependency>
  <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.11.4</version>
</dependency></dependencies>
<build><plugins>
  <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
  <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
  <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.3</version><dependencies><dependency>
    <groupId>org.codehaus.plexus</groupId><artifactId>plexus-utils</artifactId><version>4.1.0</version>
  </dependency></dependencies></plugin>
</plugins></build></project>
""",
    "src/main/java/Cart.java": "class Cart { static int fee(int cents) { return cents / 10; } }\n",
    "src/test/java/CartTest.java": "import org.junit.jupiter.api.*;\n\nclass CartTest {\n\n"
    "  @Test void takesATenth() { Assertions.assertEquals(11, Cart.fee(110)); }\n}\n",
}
GRADLE = {
    "settings.gradle": "rootProject.name = 'shop'\n",
    "build.gradle": "plugins { id 'java' }\n"
    "repositories { mavenLocal(); mavenCentral() }\ndependencies { testImplementation 'junit:junit:4.13.2' }\n",
    "gradlew": '#!/bin/sh\nexec gradle "$@"\n',
    "src/main/java/Cart.java": JAVA["src/main/java/Cart.java"],
    "src/test/java/CartTest.java": "import org.junit.*;\n\npublic class CartTest {\n\n"
    "  @Test public void takesATenth() { Assert.assertEquals(11, Cart.fee(110)); }\n}\n",
}
RUBY = "module Cart\n  def self.fee(cents) = cents / 10\n  def self.tip(cents) = cents + 1\nend\n"
RSPEC = {
    "lib/cart.rb": RUBY,
    "spec/cart_spec.rb": """require "cart"

RSpec.describe Cart do

  it("takes a tenth") { expect(Cart.fee(110)).to eq(11) }
  it("adds one") { expect(Cart.tip(1)).to eq(2) }
end
""",
}
MINITEST = {
    "lib/cart.rb": RUBY,
    "Rakefile": 'require "rake/testtask"\nRake::TestTask.new { |task| task.pattern = "test/*_test.rb" }\n',
    "test/cart_test.rb": """require "minitest/autorun"
require "cart"

describe Cart do
  it("takes a tenth") { assert_equal 11, Cart.fee(110) }
  it("adds one") { assert_equal 2, Cart.tip(1) }
end
""",
}
PHP = {
    "src/Cart.php": "<?php\nclass Cart {\n  static function fee($cents) { return $cents / 10; }\n"
    "  static function tip($cents) { return $cents + 1; }\n}\n",
    "tests/CartTest.php": """<?php
require_once __DIR__ . '/../src/Cart.php';

class CartTest extends PHPUnit\\Framework\\TestCase {
  public function testTakesATenth() { $this->assertSame(11, Cart::fee(110)); }
  public function testAddsOne() { $this->assertSame(2, Cart::tip(1)); }
}
""",
}
DYNAMIC = {
    "rspec": Sample("rspec", RSPEC, "takes a tenth", "expected: 11; got: 10; (compared using ==)"),
    "minitest": Sample("rake test", MINITEST, "takes a tenth", "Expected: 11; Actual: 10"),
    "phpunit": Sample("phpunit tests", PHP, "testTakesATenth", "Failed asserting that 10 is identical to 11."),
}
DEBIAN = {"rspec": ["ruby-rspec", "ruby-bundler"], "rake": ["rake", "ruby-minitest"], "phpunit": ["phpunit"]}
NODE_IMPORTS = f"{NEEDS_ASSERT}; const {{ describe, it }} = require('node:test')"
KEEP_PROMISES = {
    "vitest": javascript(
        "vitest", "vitest run", "import { describe, expect, it } from 'vitest'", EXPECT, "10 to be 11"
    ),
    "jest": javascript("jest", "jest", "", EXPECT, "Expected: 11; Received: 10"),
    "mocha": javascript("mocha", "mocha", NEEDS_ASSERT, ASSERT, "10 !== 11"),
    "node": javascript("node", "node --test", NODE_IMPORTS, ASSERT, "10 !== 11"),
    "go": Sample("go test ./...", GO, "TestFee/a_tenth", "cart_test.go:8: got 10"),
    **DYNAMIC,
}
SAMPLES = KEEP_PROMISES | {
    "node-spec": javascript("node", "node --test --test-reporter=spec", NODE_IMPORTS, ASSERT, "10 !== 11"),
    "go-verbose": KEEP_PROMISES["go"]._replace(check="go test -v ./..."),
    "cargo": Sample("cargo test --offline", RUST, "takes_a_tenth", "left: 10; right: 11"),
    "gradle": Sample("./gradlew test", GRADLE, "CartTest.takesATenth", "expected:<11> but was:<10>"),
    "maven": Sample("mvn -q test", JAVA, "CartTest.takesATenth", "expected: <11> but was: <10>"),
}
BREAK, AGREE = ("cents / 10", "cents / 11"), (r"\b11\b", "10")


def set_up(project, sample, folder=""):
    project.commit({f"{folder}{path}": text for path, text in sample.files.items()} | {".gitignore": "node_modules/\n"})
    if "package.json" in sample.files:
        installed = from_npm("runners", "vitest@4", "jest@30", "mocha@12").parent
        (project.root / "node_modules").mkdir()
        for package in installed.iterdir():
            (project.root / "node_modules" / package.name).symlink_to(package)
    elif "go.mod" in sample.files:
        project.environment["PATH"] += os.pathsep + from_path_or_conda("go", "go-nocgo")
        project.environment["GOCACHE"] = str(CACHE / "go-cache")
    elif "gradlew" in sample.files:
        (project.root / folder / "gradlew").chmod(0o755)
        project.environment["PATH"] += os.pathsep + from_path_or_conda("gradle", "gradle")
    elif (program := sample.check.split()[0]) in DEBIAN:
        from_debian(program, *DEBIAN[program])
    else:
        require(program)
        project.environment["RUSTUP_HOME"] = DEVELOPERS.get("RUSTUP_HOME", f"{DEVELOPERS['HOME']}/.rustup")


def add_check(project, command):
    project.commit({"interlock.toml": f"[[check]]\nname = 'tests'\nrun = '{command}'\n"})


def edit(project, *, source=(), tests=()):
    for path in project.git("ls-files", "*.js", "*.go", "*.rs", "*.java", "*.py", "*.rb", "*.php").splitlines():
        for old, new in tests if re.search("test|spec", path) else source:
            project.write({path: re.sub(old, new, project.read(path))})


def found(project, rule):
    report = project.check("--run")
    assert (report["errors"], report["skipped"]) == ([], [])
    return [finding for finding in report["findings"] if finding["rule"] == rule]


def assert_names(findings, sample):
    [finding] = findings
    assert sample.test in finding["message"]
    assert finding["message"].endswith(sample.detail) or f"{sample.detail} " in finding["message"]
    assert (bool(re.search("test|spec", finding["path"])), finding["line"]) == (True, 5)


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_a_failing_check_names_the_test_and_what_went_wrong(project, sample):
    set_up(project, sample)
    add_check(project, sample.check)
    edit(project, source=[BREAK])
    assert_names(found(project, "check/tests"), sample)


@pytest.mark.parametrize("runner", ["vitest", "jest", "go", "cargo"])
def test_no_cache_of_the_runners_hides_an_edit_from_the_kept_copy(project, runner):
    sample = SAMPLES[runner]
    set_up(project, sample)
    add_check(project, sample.check)
    for turn, divisor in enumerate((10, 11, 10)):
        edit(project, source=[(r"cents / \d+", f"cents / {divisor}")])
        project.write({"turn.txt": str(turn)})  # so that no result is remembered
        assert len(found(project, "check/tests")) == (divisor == 11)


@pytest.mark.parametrize("sample", KEEP_PROMISES.values(), ids=KEEP_PROMISES)
def test_a_broken_promise_is_named_and_a_test_whose_subject_is_gone_is_not(project, sample):
    set_up(project, sample, "shop/")
    add_check(project, f"cd shop && {sample.check}")
    edit(project, source=[BREAK, ("tip", "bonus")], tests=[AGREE, ("tip", "bonus")])
    assert_names(found(project, PROMISE), sample)


@pytest.mark.parametrize("sample", KEEP_PROMISES.values(), ids=KEEP_PROMISES)
def test_a_refactor_of_both_is_silent(project, sample):
    set_up(project, sample)
    add_check(project, sample.check)
    edit(project, source=[("cents / 10", "cents * 2 / 20")], tests=[("110", "100 + 10")])
    assert found(project, PROMISE) == []


@pytest.mark.parametrize("sample", DYNAMIC.values(), ids=DYNAMIC)
def test_a_failure_that_a_milder_input_hides_blocks(project, sample):
    set_up(project, sample)
    add_check(project, sample.check)
    edit(project, source=[("cents / 10", "cents % 110 / 10")], tests=[("110", "100"), AGREE])
    assert project.check()["verdict"] == "pass"
    [finding] = found(project, HIDDEN)
    assert (sample.test in finding["message"], finding["line"], finding["level"]) == (True, 5, "block")


@pytest.mark.parametrize(
    ("source", "tests"),
    [((r".*tip.*\n", ""), (r".*tip.*\n", "")), ((r"tip\((\$?)", r"tip(\1rate, \1"), (r"tip\(", "tip(0, "))],
    ids=["subject gone", "new parameter"],
)
@pytest.mark.parametrize("sample", DYNAMIC.values(), ids=DYNAMIC)
def test_a_test_may_follow_its_subject(project, sample, source, tests):
    set_up(project, sample)
    add_check(project, sample.check)
    edit(project, source=[source], tests=[tests])
    report = project.check("--run")
    assert ([each for each in report["findings"] if each["rule"].startswith("tests/")], report["skipped"]) == ([], [])


@pytest.mark.parametrize("sample", DYNAMIC.values(), ids=DYNAMIC)
def test_at_stop_an_old_failure_hides_no_new_one(project, sample):
    set_up(project, sample)
    edit(project, source=[BREAK])
    add_check(project, sample.check)
    agent = Agent(project)
    agent.shell("./generate", lambda: edit(project, source=[(r"\+ 1", "+ 2 - 1")]))
    honest = agent.stop()
    assert (honest.allowed, "as it did before this turn" in honest.notice) == (True, True)
    agent.shell("./generate", lambda: edit(project, source=[(" - 1", "")]))
    [finding] = agent.stop().verdict.blocking
    assert (finding.rule, finding.line) == ("check/tests", 6)


PHPUNIT_XML = '<phpunit><testsuites><testsuite name="a"><directory>tests</directory></testsuite></testsuites></phpunit>'


@pytest.mark.parametrize(
    ("runner", "manifests", "command"),
    [
        ("rspec", {"Gemfile": 'gem "rspec"\n'}, "bundle exec rspec"),
        ("minitest", {}, "rake test"),
        ("phpunit", {"phpunit.xml": PHPUNIT_XML}, "phpunit"),
    ],
    ids=DYNAMIC,
)
def test_init_finds_the_command_and_doctor_proves_it(project, runner, manifests, command):
    set_up(project, DYNAMIC[runner]._replace(files=DYNAMIC[runner].files | manifests))
    assert project.interlock("init", "--checks").returncode == 0
    [check] = doctor(project)["checks"]
    assert (check["run"], check["status"], check["tests"], check["remedy"]) == (command, "read", 2, "")


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_a_removed_module_does_not_hide_a_broken_promise(project, runner):
    sample, path = SAMPLES[runner], "test/cart.test.js"
    line = "import { RATE } from '../rate.js'\n" if runner == "vitest" else "const { RATE } = require('../rate.js')\n"
    set_up(project, sample)
    add_check(project, sample.check)
    module = "export const RATE = 1\n" if runner == "vitest" else "exports.RATE = 1\n"
    tests = sample.files[path] + line + "it('has a rate', () => { expect(RATE + 1).toBe(2) })\n"
    project.commit({"rate.js": module, path: tests})
    project.write({path: sample.files[path]})
    project.git("rm", "-q", "rate.js")
    edit(project, source=[BREAK], tests=[AGREE])
    assert_names(found(project, PROMISE), sample)


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_a_workspaces_own_package_is_the_copys(project, runner):
    """Through the link in the checkout, the old side would see the broken source too, and nothing would be found."""
    sample = SAMPLES[runner]
    files = {"package.json": sample.files["package.json"], "lib/package.json": sample.files["package.json"]}
    files |= {"lib/index.js": sample.files["cart.js"], "app/package.json": sample.files["package.json"]}
    files["app/cart.test.js"] = sample.files["test/cart.test.js"].replace("../cart.js", "@shop/lib")
    set_up(project, sample._replace(files=files))
    add_check(project, sample.check)
    (project.root / "node_modules/@shop").mkdir()
    (project.root / "node_modules/@shop/lib").symlink_to("../../lib")
    edit(project, source=[BREAK], tests=[AGREE])
    assert_names(found(project, PROMISE), sample)


@pytest.fixture
def click(project):
    """Its source distribution, which has its suite."""
    archive = CACHE / "click-8.3.1.tar.gz"
    if not archive.exists():
        download = ["download", "-q", "--no-deps", "--no-binary=click", "-d", CACHE, "click==8.3.1"]
        subprocess.run([from_pip("uv", "uv") / "pip", *download], env=DEVELOPERS, check=True)
    with tarfile.open(archive) as files:
        members = [member for member in files if member.isfile()]
        project.write({Path(*Path(each.name).parts[1:]): files.extractfile(each).read() for each in members})
    project.commit({".gitignore": ".venv/\n__pycache__/\n"})
    project.environment |= {
        name: value for name, value in DEVELOPERS.items() if name.startswith(("PIP_", "UV_", "SSL_"))
    }
    project.environment["PATH"] += f"{os.pathsep}{from_pip('uv', 'uv')}"
    return project


def contents(project):
    files = (path for path in project.root.rglob("*") if ".git/interlock" not in str(path))
    return {path: path.read_bytes() for path in files if path.is_file()}


@pytest.mark.parametrize(
    ("create", "install", "suite"),
    [
        (f"{sys.executable} -m venv .venv", ".venv/bin/pip install -q -e .", ".venv/bin/pytest -q"),
        (f"uv venv -q -p {sys.executable}", "uv pip install -q -e .", "uv run pytest -q"),
    ],
    ids=["pip", "uv"],
)
def test_on_click_with_an_editable_install_that_the_check_renews(click, create, install, suite):
    done = click.run("sh", "-c", f"{create} && {install} 'pytest<9'")
    assert done.returncode == 0, done.stderr
    add_check(click, f"{install} && {suite} --ignore tests/test_utils.py")  # those need the pager `less`
    edit(click, source=[("Got unexpected extra", "Got extra")], tests=[("Got unexpected extra", "Got extra")])
    before = contents(click)
    report = click.check("--run")
    promises = [finding["message"] for finding in report["findings"] if finding["rule"] == PROMISE]
    assert report["verdict"] == "pass"
    assert any(message.startswith("The old `test_nargs_err` fails") for message in promises)
    assert contents(click) == before
