"""The table of runners, and the reports of those that cannot be run here."""

import json
import sys

import pytest

from interlock.codebase.tree import Tree
from interlock.git.repository import Repository
from interlock.install.discovery import discover
from interlock.runner.probing import with_wrappers
from interlock.runner.reports import SourceIndex, read_xml
from interlock.runner.results import Result, declaration_of
from interlock.runner.runners import RUNNERS, FileSelection, Runner
from interlock.runner.steps import steps_of
from interlock.runner.suite import NotRunError
from tests.runner.test_suite import run, snapshot_of, statuses

PROJECT = {
    "test/test_helper.rb": 'require "minitest/autorun"',
    "composer.json": json.dumps({"scripts": {"test": ["A\\B::c", "@php artisan config:clear", "@php artisan test"]}}),
}
COMMANDS = {
    "bundle exec rspec spec/models": "rspec",
    "RAILS_ENV=test bin/rails db:test:prepare test": "minitest",
    "bin/rails test:models": "minitest",
    "bin/rails db:test:prepare": None,
    "bin/rails db:create -e test": None,
    "ruby -Itest test/cart_test.rb": "minitest",
    "bundle exec rake": "rake",
    "rake build": None,
    "php8.3 -d memory_limit=-1 vendor/bin/phpunit": "phpunit",
    "./vendor/bin/pest --parallel": "phpunit",
    "composer run-script test": "phpunit",
    "composer install": None,
    "phpunit --version": None,
    "dotnet test Shop.sln -c Release": "dotnet",
    "dotnet build": None,
    "swift test -c release": "swift",
    "swift test list": None,
    "swift test --no-parallel": None,
    "swift build": None,
    "go test -c ./cart": None,
    "gotestsum -- ./...": "go",
    "cargo +nightly test": "cargo",
    "cargo test --no-run": None,
    "cargo nextest run": None,
    "./mvnw -B clean verify": "maven",
    "./gradlew :app:testDebugUnitTest": "gradle",
    "gradle assemble -x test": None,
    "bun test": None,
}


def runners_in(command, files):
    return [call.runner for step in steps_of(command, Tree(snapshot_of(files))) for call in step.calls]


@pytest.mark.parametrize(("command", "runner"), COMMANDS.items())
def test_a_command_is_recognised(command, runner):
    assert runners_in(command, PROJECT) == ([runner] if runner else [])


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("rake test", {"test/test_a.rb": 'require "test/unit"'}),
        ("dotnet test", {"global.json": '{"test": {"runner": "Microsoft.Testing.Platform"}}'}),
    ],
)
def test_a_command_is_left_alone_where_its_results_could_not_be_read(command, files):
    assert runners_in(command, files) == []


@pytest.mark.parametrize(
    "wrapped",
    [
        "A='a b' @vendor/bin/pest | tee log",
        "timeout 60 @./gradlew test",
        "if [ -x bin/phpunit ]; then @bin/phpunit; fi",
        "bin/rspec",
        "dotnet test",
    ],
)
def test_a_wrapper_goes_before_a_runner_that_is_named_by_its_path(wrapped):
    [step] = steps_of(wrapped.replace("@", ""), Tree(snapshot_of({})))
    assert with_wrappers(step) == wrapped.replace("@", f"interlock-{step.calls[0].runner} ")


def test_a_runner_that_is_not_installed_gives_no_answer(project):
    with pytest.raises(NotRunError, match=r"vendor/bin/phpunit.* not found"):
        run(project, "vendor/bin/phpunit", {"a": ""})


TOY = f"""#!{sys.executable} -S
import sys
options = dict(word.split("=") for word in sys.argv[2:])
names = options.get("--only", "Good,Bad").split(",")
ends = dict(Good="", Bad="<failure/>")
cases = (f"<testcase classname='Shop.{{name}}' name='a'>{{ends[name]}}</testcase>" for name in names)
open(options["--xml"], "w").write(f"<testsuite>{{''.join(cases)}}</testsuite>")
sys.exit("Bad" in names)
"""


def test_one_entry_makes_a_runner_known_selective_and_offered(project, monkeypatch, tmp_path):
    entry = Runner(
        ("java",),
        "toy test",
        arguments=("--xml={reports}/out.xml",),
        dropped_arguments="--stop-after .*",
        selection=FileSelection("--only", "{name}", ","),
        manifests=("Toyfile",),
        offers={"toy test": ()},
    )
    monkeypatch.setitem(RUNNERS, "toy", entry)
    (tmp_path / "toy").write_text(TOY)
    (tmp_path / "toy").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    files = {"Toyfile": "", "tests/Good.java": "class Good {}", "tests/Others.java": "final class Bad {}"}
    good = {"tests/Good.java::Shop.Good.a": "passed"}
    whole = run(project, "toy test --stop-after 1", files)
    assert (whole.report, statuses(whole)) == ("whole", good | {"tests/Others.java::Shop.Bad.a": "failed"})
    selected = run(project, f"{tmp_path}/toy test", files, ["tests/Good.java"])
    assert (selected.exit_status, statuses(selected)) == (0, good)
    project.write(files)
    assert [offer.run for offer in discover(Repository.at(str(project.root)))] == ["toy test"]


NO_CLASS = 'Class "Gone" not found'
PHP_OUTPUTS = {
    "phpunit 9": (f"PHP Fatal error:  {NO_CLASS} in $PWD/tests/BadTest.php:1", True),
    "phpunit 11": (f"Message:  {NO_CLASS}\nLocation: $PWD/tests/BadTest.php:1", True),
    "pest": (f"  \x1b[41;1m Error \x1b[49;22m\n\n  {NO_CLASS}\n\n  at \x1b[32mtests/BadTest.php\x1b[39m:1", True),
    "a test that raises": (f"   FAILED  BadTest > a   Error\n  {NO_CLASS}\n\n  at tests/BadTest.php:1", False),
}


@pytest.mark.parametrize(("output", "is_unloaded"), PHP_OUTPUTS.values(), ids=PHP_OUTPUTS)
def test_a_file_that_does_not_load_is_found_in_a_runners_output(project, monkeypatch, tmp_path, output, is_unloaded):
    (tmp_path / "pest").write_text(f"#!/bin/sh\ncat <<END\n{output}\nEND\nexit 1\n")
    (tmp_path / "pest").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    results = run(project, "cd api && pest", {"api/tests/BadTest.php": ""}).results
    expected = [("api/tests/BadTest.php", True)] if is_unloaded else []
    assert [(result.label, result.detail.endswith(NO_CLASS)) for result in results] == expected


def parsed(tmp_path, xml, files):
    (tmp_path / "report").write_text(xml, encoding="utf-8-sig")
    report = read_xml(tmp_path / "report", SourceIndex(tmp_path, Tree(snapshot_of(files))))
    return report.is_whole, [(each.path, each.title, each.status, each.detail) for each in report.results]


def test_swift(tmp_path):
    xml = """<testsuites><testsuite name="TestResults">
    <testcase classname="ShopTests.CartTests" name="testTotal"/>
    <testcase classname="ShopTests.CartTests" name="testFee"><failure message="failed"/></testcase>
    <testcase classname="ShopTests.TipTests" name="adds(cents:)"/>
    </testsuite></testsuites>"""
    cart, tip = "Tests/ShopTests/CartTests.swift", "Tests/ShopTests/Tips.swift"
    files = {cart: "final class CartTests: XCTestCase {}", tip: "@Suite struct TipTests {}"}
    assert parsed(tmp_path, xml, files)[1] == [
        (cart, "testTotal", "passed", ""),
        (cart, "testFee", "failed", "failed"),
        (tip, "adds", "passed", ""),
    ]


def test_pest(tmp_path):
    xml = """<testsuites><testsuite name="Tests\\Unit\\CartTest" file="tests/Unit/CartTest.php">
    <testcase name="`fee` → it is a tenth with data set &quot;(1)&quot;" classname="Tests.Unit.CartTest"
      file="tests/Unit/CartTest.php::`fee` → it is a tenth"/>
    <testcase name="it adds" classname="Tests.Unit.CartTest" file="tests/Unit/CartTest.php::it adds">
      <failure type="PHPUnit\\Framework\\ExpectationFailedException">it addsFailed asserting that 1 is 2.
at tests/Unit/CartTest.php:9</failure></testcase></testsuite>
    <testsuite name="Tests\\Unit\\TipTest" file="Tip (Tests\\Unit\\Tip)">
    <testcase name="Adds one" classname="Tests.Unit.TipTest" file="Tip (Tests\\Unit\\Tip)::Adds one"/>
    </testsuite></testsuites>"""
    cart, tip = "tests/Unit/CartTest.php", "tests/Unit/TipTest.php"
    files = {cart: "", tip: "<?php\nnamespace Tests\\Unit;\nclass TipTest {}", "app/Tip.php": "<?php\nclass Tip {}"}
    assert parsed(tmp_path, xml, files)[1] == [
        (cart, "it is a tenth", "passed", ""),
        (cart, "it adds", "failed", "ExpectationFailedException: Failed asserting that 1 is 2."),
        (tip, "Adds one", "passed", ""),
    ]


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("adds one()", "adds one"),
        ("adds one (or two)()", "adds one (or two)"),
        ("adds one (or two)", "adds one (or two)"),
        ("adds one(int, String)[2]", "adds one"),
        ("adds$shop_test()", "adds"),
        ("adds one[jvm]", "adds one"),
        ("cart -- adds one", "adds one"),
    ],
)
def test_kotlin(tmp_path, name, title):
    files = {f"{module}/src/test/kotlin/Fees.kt": f"package {module}\n\ninternal class FeeTest" for module in "ab"}
    xml = f'<testsuite><testcase classname="b.FeeTest$Inner" name="{name}"/></testsuite>'
    assert parsed(tmp_path, xml, files)[1] == [("b/src/test/kotlin/Fees.kt", title, "passed", "")]


TRX = """<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010">
<Results><UnitTestResult testId="1" testName="{name}" outcome="{outcome}">{inside}</UnitTestResult></Results>
<TestDefinitions><UnitTest id="1"><TestMethod className="{owner}" name="{method}"/></UnitTest></TestDefinitions>
</TestRun>"""
CSHARP = {
    "src/Shop/Shop.csproj": "",
    "tests/Shop.Tests/Fees.cs": "namespace Shop.Tests;\n[TestClass] public partial class FeeTests { void Adds() {} }",
    "tests/Shop.Tests/More.cs": "namespace Shop.Tests;\npublic partial class FeeTests {}",
}


@pytest.mark.parametrize(
    ("name", "owner", "method"),
    [
        ("Shop.Tests.FeeTests.Adds(rate: 0.5)", "Shop.Tests.FeeTests", "Adds"),
        ("Adds a fee", "Shop.Tests.FeeTests+Inner", "Shop.Tests.FeeTests+Inner.Adds"),
        ("Adds(0.5d)", "Shop.Tests.FeeTests(1.5)", "Adds(0.5d)"),
        ("Adds (0.5)", "Shop.Tests.FeeTests, Shop.Tests, Version=1.0.0.0", "Adds"),
    ],
    ids=["xunit", "xunit, nested and named", "nunit", "mstest"],
)
@pytest.mark.parametrize(("outcome", "status"), [("Passed", "passed"), ("NotExecuted", "skipped"), ("Error", "failed")])
def test_trx(tmp_path, name, owner, method, outcome, status):
    inside = "<Output><ErrorInfo><Message> no </Message></ErrorInfo></Output>"
    xml = TRX.format(name=name, owner=owner, method=method, outcome=outcome, inside=inside)
    assert parsed(tmp_path, xml, CSHARP) == (True, [("tests/Shop.Tests/Fees.cs", "Adds", status, "no")])


def test_mstests_rows_count_and_their_sum_does_not(tmp_path):
    rows = "".join(f'<UnitTestResult testId="1" outcome="{outcome}"/>' for outcome in ("Passed", "Failed"))
    inside = f"<InnerResults>{rows}</InnerResults>"
    xml = TRX.format(name="Adds", owner="Shop.Tests.FeeTests", method="Adds", outcome="Failed", inside=inside)
    assert [status for _, _, status, _ in parsed(tmp_path, xml, CSHARP)[1]] == ["passed", "failed"]


SPELLINGS = {
    "rails": (
        "test/a_test.rb",
        "class ATest\n  test 'adds' do\n  end\n  test 'adds one!' do\n  end\nend",
        "test_adds_one!",
    ),
    "rspec": (
        "spec/a_spec.rb",
        'describe A do\n  it "adds" do\n  end\n  it "adds #{n} now" do\n  end\nend',
        "adds 1 now",
    ),
}


@pytest.mark.parametrize(("path", "text", "title"), SPELLINGS.values(), ids=SPELLINGS)
def test_a_result_is_placed_however_its_runner_spells_it(path, text, title):
    assert declaration_of(Result(path, f"ATest.{title}", title, "passed"), Tree(snapshot_of({path: text}))).line == 4
