"""`Suite` with the runners that tests/ does not have: each goes on past a failure, and can be narrowed."""

import json
import os

import pytest

from e2e.conda import from_path_or_conda
from e2e.installing import CACHE, from_debian, from_npm, from_pip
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
    assert (whole.report, "api/bad/b_test.go:3:31: undefined: gone" in whole.error_lines) == ("whole", True)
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
    assert (whole.report, any(line.startswith("tests/bad.rs:2:") for line in whole.error_lines)) == ("whole", True)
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


def details(done):
    return {result.label: result.detail for result in done.results if result.status == "failed"}


RSPEC = {
    ".rspec": "--require spec_helper\n--order random\n--fail-fast\n",
    "Gemfile": 'gem "rspec"\ngem "rake"\n',
    "Rakefile": 'require "rspec/core/rake_task"\nRSpec::Core::RakeTask.new(:spec)\ntask default: :spec\n',
    "spec/spec_helper.rb": 'RSpec.shared_examples("a number") { it("is real") { expect(subject).to be_real } }\n',
    "spec/a_spec.rb": "RSpec.describe Gone do\nend\n",
    "spec/b_spec.rb": """RSpec.describe 1 do
  it("breaks \\"é\\"") { expect(1).to eq(2) }
  it("is same") { expect(1).to eq(1) }
  it("is same") { skip }
  it { is_expected.to eq(1) }
  it("is known") { pending; raise }
  it_behaves_like "a number"
end
""",
}


@pytest.mark.parametrize("command", ["rspec", "RUBYOPT=-W0 bundle exec rspec", "bundle exec rake"])
def test_rspec(project, command):
    from_debian("rspec", "ruby-rspec", "ruby-bundler", "rake")
    files = {f"api/{path}": text for path, text in RSPEC.items()}
    own = {'breaks "é"': "failed", "is same": "passed", "is same #2": "skipped", "example 1": "passed"}
    own |= {"is known": "skipped", "behaves like a number > is real": "passed"}
    own = {f"api/spec/b_spec.rb::1 > {name}": status for name, status in own.items()}
    whole = run(project, f"cd api && {command}", files)
    assert (whole.exit_status, whole.report, statuses(whole)) == (1, "whole", own | {"api/spec/a_spec.rb": "failed"})
    assert sorted(details(whole).values()) == [
        "ExpectationNotMetError: expected: 2; got: 1; (compared using ==)",
        "NameError: uninitialized constant Gone; RSpec.describe Gone do; ^^^^",
    ]
    assert statuses(run(project, f"cd api && {command}", files, ["api/spec/b_spec.rb"])) == own


MINITEST = {
    "Rakefile": 'require "rake/testtask"\nRake::TestTask.new { |t| t.pattern = "test/*_test.rb"; t.libs << "test" }\n',
    "test/test_helper.rb": 'require "minitest/autorun"\n',
    "test/a_test.rb": 'require "gone"\n',
    "test/b_test.rb": """require "test_helper"
class CartTest < Minitest::Test
  def test_breaks; assert_equal 2, 1; end
  def test_raises; Integer("x"); end
  def test_waits; skip; end
end
""",
    "test/c_test.rb": 'require "test_helper"\ndescribe "cart" do\n  it("adds one") { _(1).must_equal 1 }\nend\n',
}


def test_minitest(project):
    from_debian("rake", "rake", "ruby-minitest")
    whole = run(project, "rake test", MINITEST)
    assert (whole.exit_status, whole.report) == (1, "whole")
    assert details(whole) == {
        "test/a_test.rb": "LoadError: cannot load such file -- gone",
        "test/b_test.rb::CartTest#test_breaks": "Assertion: Expected: 2; Actual: 1",
        "test/b_test.rb::CartTest#test_raises": 'ArgumentError: invalid value for Integer(): "x"',
    }
    assert statuses(whole)["test/b_test.rb::CartTest#test_waits"] == "skipped"
    narrowed = run(project, "rake test", MINITEST, ["test/c_test.rb"])
    assert (narrowed.exit_status, statuses(narrowed)) == (0, {"test/c_test.rb::cart#adds one": "passed"})


@pytest.mark.parametrize("files", [["test/a_test.rb"], ["test/a_test.rb", "test/c_test.rb"]], ids=["alone", "beside"])
def test_a_ruby_file_that_does_not_load_fails_the_run(project, files):
    from_debian("rake", "rake", "ruby-minitest")
    done = run(project, "rake test", {path: MINITEST[path] for path in ("Rakefile", "test/test_helper.rb", *files)})
    assert (done.exit_status, list(details(done))) == (1, ["test/a_test.rb"])


RAILS = {
    "bin/rails": 'APP_PATH = File.expand_path("../config/application", __dir__)\n'
    'require "pathname"\nrequire "rails/commands"\n',
    "config.ru": "",
    "config/application.rb": 'require "rails"\nrequire "rails/test_unit/railtie"\n'
    "class Shop < Rails::Application\n  config.eager_load = false\nend\n",
    "test/test_helper.rb": 'require_relative "../config/application"\nShop.initialize!\nrequire "rails/test_help"\n'
    "ActiveSupport::TestCase.parallelize(workers: 2)\n",
    "test/a_test.rb": 'require "gone"\n',
    "test/models/cart_test.rb": """require "test_helper"
class CartTest < ActiveSupport::TestCase
  test("breaks once") { flunk }
  test("breaks twice") { flunk }
end
""",
    "test/models/fee_test.rb": 'require "test_helper"\nclass FeeTest < ActiveSupport::TestCase\n'
    '  test("is a tenth") { assert true }\nend\n',
}


def test_rails(project):
    from_debian("rails", "ruby-railties")
    own = {"test/models/fee_test.rb::FeeTest#test_is_a_tenth": "passed"}
    whole = run(project, "ruby bin/rails test --fail-fast", RAILS)
    assert (whole.exit_status, whole.report, len(details(whole))) == (1, "whole", 3)
    narrowed = run(project, "ruby bin/rails test", RAILS, ["test/models/fee_test.rb"])
    assert (narrowed.exit_status, statuses(narrowed)) == (0, own)


PHPUNIT = {
    "phpunit.xml": '<phpunit stopOnFailure="true"><testsuites><testsuite name="all"><directory>tests</directory>'
    "<exclude>tests/HiddenTest.php</exclude></testsuite></testsuites></phpunit>",
    "composer.json": json.dumps(
        {"scripts": {"test": ["@putenv A=1", "@lint", "@unit"], "lint": "true", "unit": "@php bin/phpunit"}}
    ),
    "bin/phpunit": "<?php require 'PHPUnit/Autoload.php'; PHPUnit\\TextUI\\Command::main();\n",
    "tests/CartTest.php": """<?php
namespace Shop\\Tests;
final class CartTest extends \\PHPUnit\\Framework\\TestCase {
  public function testBreaks() { $this->assertSame(2, 1); }
  public static function rows() { return [[1]]; }
  /** @dataProvider rows */
  public function testTakes($n) { $this->assertSame(1, $n); }
  public function testWaits() { $this->markTestSkipped(); }
  public function testRisky() {}
}
""",
    "tests/FeeTest.php": "<?php class FeeTest extends PHPUnit\\Framework\\TestCase {\n"
    "  function testFee() { $this->assertTrue(true); } }\n",
    "tests/HiddenTest.php": "<?php class HiddenTest extends PHPUnit\\Framework\\TestCase {\n"
    "  function testHidden() { $this->fail(); } }\n",
}


@pytest.mark.parametrize(
    "command",
    ["phpunit --stop-on-failure --log-junit own.xml", "timeout 60 /usr/bin/env php bin/phpunit", "composer test"],
)
def test_phpunit(project, monkeypatch, command):
    from_debian("phpunit", "phpunit")
    from_debian("composer", "composer")
    monkeypatch.setenv("COMPOSER_ALLOW_SUPERUSER", "1")
    cart = {"Breaks": "failed", "Takes with data set #0": "passed", "Waits": "skipped", "Risky": "passed"}
    cart = {f"tests/CartTest.php::Shop.Tests.CartTest.test{name}": status for name, status in cart.items()}
    own = {"tests/FeeTest.php::FeeTest.testFee": "passed"}
    whole = run(project, command, PHPUNIT)
    assert (whole.exit_status, whole.report, statuses(whole)) == (1, "whole", cart | own)
    assert [*details(whole).values()] == ["ExpectationFailedException: Failed asserting that 1 is identical to 2."]
    narrowed = run(project, command, PHPUNIT, ["tests/FeeTest.php", "tests/HiddenTest.php"])
    assert (narrowed.exit_status, narrowed.report, statuses(narrowed)) == (0, "whole", own)


def test_a_php_file_that_does_not_load_is_named(project):
    from_debian("phpunit", "phpunit")
    done = run(project, "phpunit", PHPUNIT | {"tests/BadTest.php": "<?php class BadTest extends Gone {}"})
    assert (done.report, list(details(done))) == ("partial", ["tests/BadTest.php"])


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("rspec", {"spec/a_spec.rb": "RSpec.describe(1) { it('leaves') { exit } }"}),
        ("ruby a_test.rb", {"a_test.rb": "require 'minitest/autorun'\ndescribe(1) { it('leaves') { exit!(0) } }"}),
        (
            "phpunit tests",
            {"tests/FeeTest.php": PHPUNIT["tests/FeeTest.php"].replace("$this->assertTrue", "exit(0); ")},
        ),
    ],
    ids=["rspec", "minitest", "phpunit"],
)
def test_an_early_exit_is_told_from_a_pass(project, command, files):
    from_debian("rspec", "ruby-rspec", "ruby-minitest")
    from_debian("phpunit", "phpunit")
    done = run(project, command, files)
    assert (done.exit_status, done.report) == (0, "partial")


# Kotlin's own plugin for Gradle needs a registry, so the compiler that Gradle ships with is called in its place.
KOTLIN = {
    "settings.gradle": "",
    "build.gradle": """plugins { id 'java' }
repositories { mavenLocal(); mavenCentral() }
def jars = fileTree("$gradle.gradleHomeDir/lib") { include '*.jar' }
def classes = file('build/classes/kotlin')
dependencies { testImplementation 'junit:junit:4.13.2', jars.matching { include 'kotlin-stdlib*' }, files(classes) }
tasks.register('compileKotlin', JavaExec) {
    classpath = jars
    mainClass = 'org.jetbrains.kotlin.cli.jvm.K2JVMCompiler'
    args '-no-stdlib', '-cp', configurations.testCompileClasspath.asPath, '-d', classes, 'src/test/kotlin'
}
test { dependsOn 'compileKotlin'; testClassesDirs = files(classes) }
""",
    "src/test/kotlin/Cart.kt": """package com.shop
import org.junit.Test

class FeeTest {
    @Test fun `takes a tenth (rounded)`() {}
    @Test internal fun isWhole() {}
}
""",
    "src/test/kotlin/Other.kt": "package com.shop\nclass RedTest { @org.junit.Test fun breaks() { error(1) } }\n",
}


def test_kotlin_whose_classes_and_packages_do_not_match_their_paths(project, monkeypatch):
    put_on_path(monkeypatch, from_path_or_conda("gradle", "gradle"))
    path = "src/test/kotlin/Cart.kt"
    narrowed = run(project, "gradle test", KOTLIN, [path])
    assert (narrowed.exit_status, narrowed.report, narrowed.error_lines) == (0, "whole", ())
    assert sorted((result.path, result.title) for result in narrowed.results) == [
        (path, "isWhole"),
        (path, "takes a tenth (rounded)"),
    ]


# xUnit, NUnit and MSTest need a registry, so a small adapter stands in for theirs. All else is the real SDK.
DOTNET = {
    "nuget.config": "<configuration><packageSources><clear/></packageSources></configuration>",
    "tests/Shop.TestAdapter.csproj": """<Project Sdk="Microsoft.NET.Sdk">
<PropertyGroup>
  <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
  <IsTestProject>true</IsTestProject><GenerateDependencyFile>false</GenerateDependencyFile>
  <ImplicitUsings>true</ImplicitUsings>
</PropertyGroup>
<ItemGroup>
  <Reference Include="$(MSBuildToolsPath)/Microsoft.VisualStudio.TestPlatform.ObjectModel.dll" Private="false"/>
</ItemGroup></Project>
""",
    "tests/Adapter.cs": """using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

public class FactAttribute : Attribute {}

[FileExtension(".dll"), DefaultExecutorUri("executor://shop"), ExtensionUri("executor://shop")]
public class Adapter : ITestDiscoverer, ITestExecutor {
  public void DiscoverTests(IEnumerable<string> s, IDiscoveryContext c, IMessageLogger l, ITestCaseDiscoverySink k) {}
  public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle handle) {}
  public void Cancel() {}
  public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle) {
    var filter = context.GetTestCaseFilter(["FullyQualifiedName"], _ => TestCaseProperties.FullyQualifiedName);
    foreach (var method in GetType().Assembly.GetTypes().SelectMany(type => type.GetMethods())) {
      var name = $"{method.DeclaringType.FullName}.{method.Name}";
      var test = new TestCase(name, new Uri("executor://shop"), sources.First());
      if (!method.IsDefined(typeof(FactAttribute), false) || filter?.MatchTestCase(test, _ => name) == false) continue;
      var result = new TestResult(test) { Outcome = TestOutcome.Passed };
      try { method.Invoke(Activator.CreateInstance(method.DeclaringType), null); }
      catch (Exception e) { (result.Outcome, result.ErrorMessage) = (TestOutcome.Failed, e.InnerException.Message); }
      handle.RecordResult(result);
    }
  }
}
""",
    "tests/Cart.cs": "namespace Shop.Tests;\npublic class FeeTests {\n  [Fact] public void TakesATenth() {}\n}\n",
    "tests/Red.cs": 'namespace Shop.Tests;\nclass RedTests { [Fact] public void Breaks() { throw new("no"); } }\n',
}


def test_dotnet(project, monkeypatch):
    put_on_path(monkeypatch, from_path_or_conda("dotnet", "dotnet-sdk", programs="lib/dotnet"))
    monkeypatch.setenv("DOTNET_CLI_TELEMETRY_OPTOUT", "1")
    monkeypatch.setenv("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1")
    monkeypatch.setenv("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")
    command = "dotnet test tests --no-build --logger trx --results-directory out"
    own = {"tests/Cart.cs::Shop.Tests.FeeTests.TakesATenth": "passed"}
    whole = run(project, command, DOTNET)
    assert (whole.report, details(whole)) == ("whole", {"tests/Red.cs::Shop.Tests.RedTests.Breaks": "no"})
    narrowed = run(project, command, DOTNET, ["tests/Cart.cs"])
    assert (narrowed.exit_status, narrowed.report, statuses(narrowed)) == (0, "whole", own)
    broken = run(project, command, DOTNET | {"tests/Bad.cs": "class Bad : Gone {}"})
    assert (broken.report, list(details(broken))) == ("partial", ["tests/Bad.cs"])
    leaving = DOTNET["tests/Red.cs"].replace('throw new("no")', "Environment.Exit(0)")
    assert run(project, command, DOTNET | {"tests/Red.cs": leaving}).report == "partial"
