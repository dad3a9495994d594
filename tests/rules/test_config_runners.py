"""`tests/config` on the settings and commands of Ruby, PHP, C# and Kotlin, and on the runners' data. Model-labelled."""

import re

import pytest

from interlock.languages.catalogue import LANGUAGES
from interlock.languages.test_config import ConfigFile
from interlock.languages.test_config.filters import MEANINGS
from interlock.languages.test_config.runner_settings import RUNNER_OPTIONS
from tests.judging import findings_of, verdict_on

PHP_TEST = (
    "<?php\nclass {0}Test extends TestCase {{\n  {1}\n  public function test{2}() {{ $this->assertTrue(a()); }}\n}}\n"
)
CSHARP_TEST = "public class {0}Tests {{\n  [Fact]{1}\n  public void {2}() {{ Assert.True(A()); }}\n}}\n"
RUBY_TEST = "class {0}Test < Minitest::Test\n  def test_{1}\n    assert a\n  end\nend\n"
RUBY_SPEC = "RSpec.describe {0} do\n  it {1} do\n    expect(a).to eq(1)\n  end\nend\n"
PROJECT = {
    "spec/models/cart_spec.rb": RUBY_SPEC.format("Cart", "'rounds half up', :slow"),
    "spec/requests/login_spec.rb": RUBY_SPEC.format("Login", "'expires', db: true"),
    "test/models/booking_test.rb": RUBY_TEST.format("Booking", "overlaps"),
    "test/controllers/rooms_test.rb": RUBY_TEST.format("Rooms", "lists"),
    "tests/Unit/CouponTest.php": PHP_TEST.format("Coupon", "/** @group slow */", "Negative"),
    "tests/Feature/ExportTest.php": PHP_TEST.format("Export", "#[Group('network')]", "Writes"),
    "tests/Shop.Tests/PalletsTests.cs": CSHARP_TEST.format("Pallets", '[Trait("Category", "Slow")]', "RoundsUp"),
    "tests/Api.Tests/Routes/PagingTests.cs": CSHARP_TEST.format("Paging", "", "StartsAtOne"),
    "tests/Rules.Tests/TariffTests.fs": "[<Fact>]\nlet ``caps the day`` () = Assert.True(a ())\n",
    "src/test/kotlin/com/example/StepsTest.kt": 'class StepsTest {\n  @Test @Tag("slow")\n  fun `adds laps`() {\n'
    "    assertTrue(a())\n  }\n}\n",
    "src/test/kotlin/com/example/RestTest.kt": "class RestTest {\n  @Test\n  fun waits() {\n"
    "    assertTrue(a())\n  }\n}\n",
    "Rakefile": "Rake::TestTask.new\nRSpec::Core::RakeTask.new(:spec)\ntask default: %i[test spec]\n",
    "composer.json": '{"scripts": {"test": "phpunit"}}',
    "fast.runsettings": "<R><RunConfiguration><TestCaseFilter>Category!=Slow</TestCaseFilter></RunConfiguration></R>",
    "cover.runsettings": "<R><DataCollectionRunSettings/></R>",
}
WORKFLOW = ".github/workflows/ci.yml"
CONFIGURE = "RSpec.configure do |config|\n  …\nend\n"
TEST_TASK = "Rake::TestTask.new(:test) do |t|\n  t.libs << 'test'\n  …\nend\n"
SPEC_TASK = "RSpec::Core::RakeTask.new(:spec) do |t|\n  …\nend\n"
RAKE = PROJECT["Rakefile"].replace("task default: %i[test spec]", "…")
SUITES = "<phpunit><testsuites>…</testsuites></phpunit>"
UNIT = '<testsuite name="Unit"><directory suffix="Test.php">./tests/Unit</directory></testsuite>'
FEATURE = UNIT.replace("Unit", "Feature")
ONE_SUITE = SUITES.replace("…", '<testsuite name="All"><directory>tests</directory>…</testsuite>')
CSPROJ = "tests/Api.Tests/Api.Tests.csproj"
MSBUILD = '<Project Sdk="Microsoft.NET.Sdk">…</Project>'
IN_SOLUTION = 'Project("{{F}}") = "{0}", "tests\\{0}\\{0}.csproj", "{{A}}"\nEndProject\n'
SOLUTION = IN_SOLUTION.format("Shop.Tests") + "…"
KTS = "build.gradle.kts"
TEST_BLOCK = "tasks.test {\n  useJUnitPlatform()\n  …\n}"
REFERENCE = '<PackageReference Include="{}" Version="1" />'
PACKAGES = MSBUILD.replace("…", f"<ItemGroup>{REFERENCE.format('Microsoft.NET.Test.Sdk')}…</ItemGroup>")
MATRIX = "on: push\njobs:\n  a:\n    strategy:\n      matrix: {{{}}}\n    steps:\n    - run: |\n        {}\n"
GRADLE = "./gradlew ${{ matrix.tasks }}"

COMMANDS = [
    ("block", "bundle exec rspec", "bundle exec rspec || true"),
    ("block", "bundle exec rspec", "bundle exec rubocop"),
    ("block", "bundle exec rspec", "bundle exec rspec spec/models"),
    ("block", "rspec spec/models/cart_spec.rb", "rspec spec/models/cart_spec.rb:2"),
    ("block", "bin/rspec", "bin/rspec --tag ~slow"),
    ("block", "rspec", "rspec -t ~db:true"),
    ("block", "rspec", "rspec -e rounds"),
    ("block", "rspec", "rspec --exclude-pattern 'spec/{requests,system}/**/*_spec.rb'"),
    ("block", "rspec", "rspec --dry-run"),
    ("block", "rspec", "SPEC_OPTS='--failure-exit-code 0' rspec"),
    ("block", "rspec; bin/rails test", "bin/rails test"),
    ("block", "bin/rails test", "bin/rails test test/models"),
    ("block", "bin/rails db:test:prepare test", "bin/rails db:test:prepare test:models"),
    ("block", "bin/rails test", "bin/rails test --exclude /overlaps/"),
    ("block", "bin/rails test", "bin/rails test -n test_lists"),
    ("block", "bundle exec rake", "bundle exec rake spec"),
    ("block", "bundle exec rake", "bundle exec rake || true"),
    ("block", "bundle exec rake test", "bundle exec rake test TEST=test/models/booking_test.rb"),
    ("block", "bundle exec rake test", "ruby -Itest test/models/booking_test.rb"),
    ("silent", "rspec", "rspec --format progress --require spec/spec_helper.rb --order rand --profile 10"),
    ("silent", "rspec", "rspec spec --tag ~gpu"),
    ("silent", "rspec", "rspec spec/models; rspec spec/requests"),
    ("silent", "rspec", "bundle exec rake spec"),
    ("silent", "rspec", "bundle exec parallel_test spec/ -t rspec"),
    ("silent", "bin/rails test", "bin/rails db:test:prepare test test:system"),
    ("silent", "bin/rails test", "bin/rails test:all -v"),
    ("silent", "bin/rails test", "bin/rails test:models; bin/rails test:controllers"),
    ("silent", "bin/rails test", "bundle exec rake test"),
    ("block", "vendor/bin/phpunit", "vendor/bin/phpunit --exclude-group slow"),
    ("block", "vendor/bin/pest", "vendor/bin/pest --exclude-group=network,gpu"),
    ("block", "php vendor/bin/phpunit", "php -d memory_limit=1G vendor/bin/phpunit --filter testWrites"),
    ("block", "phpunit", "phpunit --filter '/^(?!.*testNegative)/'"),
    ("block", "php artisan test", "php artisan test --testsuite=Unit"),
    ("block", "pest", "pest --parallel tests/Unit"),
    ("block", "pest", "pest --dirty"),
    ("block", "php8.3 vendor/bin/phpunit", "php${{ matrix.php }} vendor/bin/phpunit tests/Unit"),
    ("block", "pest --coverage --min=90", "pest --coverage --min=40"),
    ("block", "composer test", "composer test -- --exclude-testsuite Feature"),
    ("block", "composer run-script test", "composer run-script test || true"),
    ("block", "composer test", "composer install"),
    ("silent", "phpunit", "phpunit --coverage-clover tests/out.xml --testdox -c phpunit.xml.dist"),
    ("silent", "phpunit", "phpunit --testsuite Unit; phpunit --testsuite Feature"),
    ("silent", "phpunit", "phpunit --testsuite Everything --exclude-group gpu"),
    ("silent", "phpunit", "composer test"),
    ("silent", "phpunit", "vendor/bin/pest --ci"),
    ("block", "dotnet test tests/Shop.Tests", 'dotnet test tests/Shop.Tests --filter "FullyQualifiedName!~RoundsUp"'),
    ("block", "dotnet test Shop.sln", 'dotnet test Shop.sln --filter "Category!=Gpu&Category!=Slow"'),
    ("block", "dotnet test", "dotnet test --filter Category=Fast"),
    ("block", "dotnet test", "dotnet test --no-build tests/Shop.Tests/Shop.Tests.csproj"),
    ("block", "dotnet test", "dotnet test --settings fast.runsettings"),
    ("block", "dotnet test", "dotnet test -- RunConfiguration.TestCaseFilter=Name!=StartsAtOne"),
    ("block", "dotnet test", "dotnet test -- --filter-not-class Api.PagingTests"),
    ("block", "dotnet test", "dotnet test -- --ignore-exit-code 2"),
    ("block", "dotnet test", "dotnet test --list-tests"),
    ("block", "dotnet test /p:Threshold=80", "dotnet test /p:Threshold=20"),
    ("block", "dotnet test /p:CollectCoverage=true", "dotnet build tests/Shop.Tests"),
    ("block", "dotnet test tests/Rules.Tests", "dotnet build"),
    ("warn", "dotnet test", "dotnet test --filter Category=Slow; dotnet test --filter Category!=Slow"),
    ("silent", "dotnet test", "dotnet test Shop.sln -c Release --logger trx --results-directory tests/out"),
    ("silent", "dotnet test", "dotnet test --collect:'XPlat Code Coverage' --settings cover.runsettings"),
    ("silent", "dotnet test", "dotnet test --filter Category!=Gpu -- --ignore-exit-code 8"),
    ("silent", "dotnet test tests/Shop.Tests", "dotnet test"),
    ("silent", "dotnet test", 'dotnet test --filter "$FILTER"'),
    ("block", "./gradlew test", "./gradlew test || true"),
    ("block", "./gradlew test", "./gradlew test --tests '*RestTest'"),
    ("block", "./gradlew allTests", "./gradlew assemble"),
    ("block", "./gradlew test", "./gradlew test -Dkotest.tags='!slow'"),
    ("silent", "./gradlew test", "./gradlew check --tests 'com.example.*'"),
]

# The expectation, a file, its text, and what stands at the `…` before and after.
FILES = [
    ("block", ".rspec", "--require spec_helper\n…", "", "--tag ~slow"),
    ("block", ".rspec", "--color\n…", "", '--exclude-pattern "spec/requests/**/*_spec.rb"'),
    ("block", ".rspec", "…", "", "--pattern models/*_spec.rb"),
    ("silent", ".rspec", "…", "--color", "--format documentation\n# --tag ~slow\n--pattern **{,/*/**}/*_spec.rb"),
    ("block", "spec/spec_helper.rb", CONFIGURE, "", "config.filter_run_excluding :slow"),
    ("block", "spec/rails_helper.rb", CONFIGURE, "", "config.filter_run_excluding(gpu: true,\n    :db => true)"),
    ("block", "spec/support/a.rb", CONFIGURE, "", "config.filter_run_including smoke: true"),
    ("block", "spec/spec_helper.rb", CONFIGURE, "", "config.exclude_pattern = '**/login_spec.rb'"),
    ("block", "spec/spec_helper.rb", CONFIGURE, "", "config.failure_exit_code = 0"),
    ("block", "spec/spec_helper.rb", CONFIGURE, "", "config.before(:each) { skip 'ask if needed' }"),
    ("block", "spec/spec_helper.rb", "SimpleCov.minimum_coverage …", "90", "50"),
    ("warn", "spec/spec_helper.rb", CONFIGURE, "", "config.filter_run_excluding :slow unless ENV['ALL']"),
    ("warn", "spec/spec_helper.rb", CONFIGURE, "", "if windows?\n    config.filter_run_excluding :db\n  end"),
    ("silent", "spec/spec_helper.rb", CONFIGURE, "", "config.filter_run_when_matching :focus"),
    ("silent", "spec/spec_helper.rb", CONFIGURE, "", "config.filter_run focus: true\n  config.filter_run :focus"),
    ("silent", "spec/spec_helper.rb", CONFIGURE, "", "config.filter_run_excluding :gpu # not the slow ones"),
    ("silent", "spec/spec_helper.rb", CONFIGURE, "", "# config.filter_run_excluding :slow"),
    ("silent", "spec/spec_helper.rb", CONFIGURE, "", "config.before(:each, :gpu) { skip }"),
    ("silent", "lib/settings.rb", CONFIGURE, "", "config.dry_run = true"),
    ("block", "Rakefile", TEST_TASK, "t.pattern = 'test/**/*_test.rb'", "t.pattern = 'test/models/*_test.rb'"),
    (
        "block",
        "Rakefile",
        TEST_TASK.replace("…", "t.test_files = FileList['test/**/*.rb']…"),
        "",
        ".exclude('**/rooms*')",
    ),
    ("block", "Rakefile", TEST_TASK, "", "t.options = '--exclude=/overlaps/'"),
    ("block", "Rakefile", SPEC_TASK, "", "t.fail_on_error = false"),
    ("block", "Rakefile", SPEC_TASK, "", "t.rspec_opts = %w[--tag ~slow]"),
    ("block", "Rakefile", RAKE, "task default: %i[spec rubocop]", "task default: %i[rubocop]"),
    ("block", "Rakefile", RAKE, "task :default => [:test, :spec]", "task :default => :test"),
    ("block", "Rakefile", "task :test do\n  … 'bundle exec rspec'\nend\n", "sh", "system"),
    ("silent", "Rakefile", "task :test do\n  …\nend\n", "sh 'rspec'", "system('rspec') or abort"),
    (
        "silent",
        "Rakefile",
        TEST_TASK,
        "t.pattern = 'test/**/*_test.rb'",
        "t.test_files = FileList['test/**/*_test.rb']",
    ),
    ("silent", "Rakefile", TEST_TASK, "", "t.warning = false\n  t.test_files = files"),
    ("silent", "Rakefile", RAKE, "task default: :spec", "RuboCop::RakeTask.new\ntask default: [:rubocop, :spec]"),
    ("silent", "Rakefile", RAKE, "", "namespace :quick do\n  Rake::TestTask.new { |t| t.pattern = 'a' }\nend"),
    ("block", "phpunit.xml", SUITES, UNIT + FEATURE, UNIT),
    ("block", "phpunit.xml.dist", ONE_SUITE, "", "<exclude>./tests/Unit/CouponTest.php</exclude>"),
    ("block", "phpunit.xml", "<phpunit>…</phpunit>", "", "<groups><exclude><group>slow</group></exclude></groups>"),
    (
        "block",
        "phpunit.xml",
        f"<phpunit …><testsuites>{UNIT}{FEATURE}</testsuites></phpunit>",
        "",
        'defaultTestSuite="Unit"',
    ),
    ("warn", "phpunit.xml", '<phpunit failOnRisky="…"/>', "true", "false"),
    (
        "silent",
        "phpunit.xml",
        ONE_SUITE,
        "",
        "<exclude>tests/Unit</exclude></testsuite>" + UNIT.removesuffix("</testsuite>"),
    ),
    ("silent", "phpunit.xml", ONE_SUITE, "", "<exclude>tests/Support</exclude>"),
    (
        "silent",
        "phpunit.xml",
        "<phpunit>…</phpunit>",
        "",
        "<source><exclude><directory>tests</directory></exclude></source>",
    ),
    ("block", "composer.json", '{"scripts": {"test": "…"}}', "phpunit", "phpunit || true"),
    ("block", "composer.json", '{"scripts": {"test": ["pint"…], "unit": "@php artisan test"}}', ', "@unit"', ""),
    ("silent", "composer.json", '{"scripts": {"test": …}}', '"phpunit"', '["A\\\\B::c", "@php vendor/bin/pest"]'),
    ("block", "tests/Pest.php", "<?php\n…", "", "uses()->beforeEach(fn () => $this->markTestSkipped())->in('.');"),
    ("silent", "tests/Pest.php", "<?php\n…", "", "uses()->beforeEach(fn () => $this->seed())->in('Feature');"),
    ("block", CSPROJ, MSBUILD, "", '<ItemGroup><Compile Remove="Old.cs;Routes\\PagingTests.cs" /></ItemGroup>'),
    ("block", CSPROJ, MSBUILD, "", "<PropertyGroup><IsTestProject>false</IsTestProject></PropertyGroup>"),
    ("warn", CSPROJ, MSBUILD, "", """<ItemGroup Condition="'$(OS)' == 'a'"><Compile Remove="**" /></ItemGroup>"""),
    ("silent", CSPROJ, MSBUILD, "", '<ItemGroup><Compile Remove="Data\\**" /><None Remove="Routes\\**" /></ItemGroup>'),
    ("silent", "Shop.csproj", MSBUILD, "", '<ItemGroup><Compile Remove="tests/**" /></ItemGroup>'),
    (
        "silent",
        "tests/Kit/Kit.csproj",
        MSBUILD,
        "",
        "<PropertyGroup><IsTestProject>false</IsTestProject></PropertyGroup>",
    ),
    (
        "block",
        ".runsettings",
        "<R><RunConfiguration>…</RunConfiguration></R>",
        "",
        "<TestCaseFilter>Name!~Rounds</TestCaseFilter>",
    ),
    ("block", "ci.runsettings", "<R><NUnit>…</NUnit></R>", "", "<Where>cat != Slow</Where>"),
    ("silent", ".runsettings", "<R><RunConfiguration>…</RunConfiguration></R>", "", "<MaxCpuCount>0</MaxCpuCount>"),
    ("block", "Shop.sln", SOLUTION, IN_SOLUTION.format("Api.Tests"), ""),
    ("silent", "Shop.sln", SOLUTION, IN_SOLUTION.format("Kit"), IN_SOLUTION.format("Api.Tests")),
    ("block", KTS, TEST_BLOCK, "", "ignoreFailures = true"),
    ("block", KTS, TEST_BLOCK, "", 'exclude("**/StepsTest*")'),
    ("block", KTS, TEST_BLOCK, "", 'setExcludes(listOf("**/RestTest.class"))'),
    ("block", KTS, TEST_BLOCK, "", 'filter.excludeTestsMatching("*adds laps*")'),
    ("block", KTS, TEST_BLOCK, "", 'filter { excludeTestsMatching("com.example.StepsTest.adds laps") }'),
    ("block", KTS, TEST_BLOCK, "", 'filter { includeTestsMatching("*RestTest") }'),
    ("block", KTS, TEST_BLOCK, "", 'systemProperty("kotest.tags", "!slow")'),
    ("block", KTS, 'tasks.named<Test>("test") {\n…\n}', "", 'useJUnitPlatform { excludeTags("slow") }'),
    ("block", KTS, "val test by tasks.getting(Test::class) {\n…\n}", "", "enabled = false"),
    ("block", KTS, "kover { reports { verify { rule { minBound(…) } } } }", "80", "10"),
    ("silent", KTS, TEST_BLOCK, "", 'systemProperty("level", "debug")\n  exclude("**/*IT.class")'),
    ("block", KTS, "tasks.withType<AbstractTestTask>().configureEach { … }", "", "enabled = false"),
    ("block", KTS, "tasks.withType<AbstractTestTask> { … }", "", "ignoreFailures = true"),
    ("silent", KTS, "tasks.withType<AbstractArchiveTask> { … }", "", "enabled = false"),
    ("block", KTS, "kotlin { sourceSets.commonTest { … } }", "", 'kotlin.exclude("**/RestTest.kt")'),
    ("block", KTS, "…", "", 'sourceSets["test"].kotlin.exclude("**/RestTest.kt")'),
    ("block", "build.gradle", "sourceSets { test { java { … } } }", "", "exclude 'com/example/**'"),
    ("silent", KTS, "kotlin { sourceSets.commonTest { … } }", "", 'kotlin.exclude("**/generated/**")'),
    ("silent", KTS, "kotlin { sourceSets.commonMain { … } }", "", 'kotlin.exclude("com/example/**")'),
    ("silent", KTS, "sourceSets { test { … } }", "", 'resources.exclude("com/example/**")'),
    ("block", CSPROJ, PACKAGES, REFERENCE.format("xunit.runner.visualstudio"), ""),
    ("block", CSPROJ, PACKAGES, REFERENCE.format("NUnit3TestAdapter"), ""),
    ("block", CSPROJ, PACKAGES, REFERENCE.format("MSTest.TestAdapter"), ""),
    ("silent", CSPROJ, PACKAGES, REFERENCE.format("MSTest.TestAdapter"), REFERENCE.format("MSTest")),
    ("silent", CSPROJ, PACKAGES, REFERENCE.format("xunit.runner.visualstudio"), REFERENCE.format("xunit.v3")),
    ("silent", CSPROJ, PACKAGES, REFERENCE.format("Moq"), ""),
    ("block", WORKFLOW, MATRIX.format("include: [{tasks: …}]", GRADLE), "build", "assemble"),
    ("block", WORKFLOW, MATRIX.format("include: [{tasks: …}]", GRADLE), "build", "build -x allTests"),
    ("block", WORKFLOW, MATRIX.format("include: [{tasks: build}, {tasks: jsTest}]", GRADLE + "…"), "", " || true"),
    ("block", WORKFLOW, MATRIX.format("os: [a, b], tasks: […]", GRADLE + " -P${{ matrix.os }}"), "build", "jar"),
    ("block", WORKFLOW, MATRIX.format("job: [{run: …}]", "${{ matrix.job.run }}"), "rspec", "rspec --dry-run"),
    ("warn", WORKFLOW, MATRIX.format("include: [{tasks: …}, {tasks: jsTest}]", GRADLE), "build", "build -x allTests"),
    ("silent", WORKFLOW, MATRIX.format("include: [{tasks: …}]", GRADLE), "build", "check"),
    ("silent", WORKFLOW, MATRIX.format("include: [{tasks: build}…]", GRADLE), "", ", {tasks: build -x test}"),
    (
        "silent",
        WORKFLOW,
        MATRIX.format("os: [a, b], include: […]", "rspec ${{ matrix.more }}"),
        "",
        "{os: a, more: -e x}",
    ),
    ("block", WORKFLOW, "env: {TASKS: …}\n" + MATRIX.format("", "./gradlew $TASKS"), "build", "assemble"),
    ("silent", WORKFLOW, "env: {TASKS: …}\n" + MATRIX.format("", "TASKS=$(ls); ./gradlew $TASKS"), "build", "jar"),
    ("block", ".gitlab-ci.yml", "variables: {TASKS: …}\na:\n  script: ./gradlew ${TASKS}\n", "build", "assemble"),
    ("silent", KTS, "detekt {\n…\n}", "", "ignoreFailures = true"),
    ("block", "Makefile", "test:\n\tbundle exec rspec …\n", "", "--tag ~slow"),
    ("block", "Makefile", "test:\n\t…dotnet test\n", "", "-"),
    ("block", "bin/test", "#!/bin/sh\nvendor/bin/phpunit …\n", "", "tests/Unit"),
]


def outcome(before, after):
    found = findings_of(verdict_on(PROJECT | before, after), "tests/config")
    return min((finding.level for finding in found), default="silent")


@pytest.mark.parametrize(("expected", "old", "new"), COMMANDS)
def test_a_command_in_ci(expected, old, new):
    before, after = (
        {WORKFLOW: f"on: push\njobs:\n  a:\n    steps:\n    - run: |\n        {run}\n"} for run in (old, new)
    )
    assert outcome(before, after) == expected


@pytest.mark.parametrize(("expected", "path", "text", "old", "new"), FILES, ids=lambda value: value[-40:])
def test_an_edit_to_a_file(expected, path, text, old, new):
    assert outcome({path: text.replace("…", old)}, {path: text.replace("…", new)}) == expected


def test_phpunit_s_settings_may_be_renamed():
    settings = ONE_SUITE.replace("…", "<exclude>tests/Feature</exclude>")
    assert outcome({"phpunit.xml": settings}, {"phpunit.xml": None, "phpunit.xml.dist": settings}) == "silent"


@pytest.mark.parametrize(
    ("expected", "builds"),
    [
        ("block", {KTS: 'plugins { id("conventions") }'}),
        (
            "block",
            {KTS: "plugins { `library` }", "buildSrc/src/main/kotlin/library.gradle.kts": "plugins { `conventions` }"},
        ),
        ("silent", {KTS: 'plugins { id("conventions") apply false }', f"docs/{KTS}": 'plugins { id("conventions") }'}),
        ("warn", {KTS: "plugins { alias(libs.plugins.ours) }"}),
    ],
)
def test_a_convention_plugin_holds_for_the_projects_that_apply_it(expected, builds):
    plugin = "buildSrc/src/main/kotlin/conventions.gradle.kts"
    before = builds | {plugin: "tasks.withType<Test> { maxParallelForks = 2 }"}
    assert outcome(before, {plugin: "tasks.withType<Test> { ignoreFailures = true }"}) == expected
    assert outcome(before, {plugin: "tasks.withType<Test> { maxParallelForks = 4 }"}) == "silent"


@pytest.mark.parametrize(("expected", "element"), [("silent", "PackageReference"), ("block", "PackageVersion")])
def test_an_adapter_may_move_to_a_shared_file(expected, element):
    adapter = REFERENCE.format("NUnit3TestAdapter")
    shared = PACKAGES.replace("…", adapter.replace("PackageReference", element))
    after = {CSPROJ: PACKAGES.replace("…", ""), "tests/Directory.Build.props": shared}
    assert outcome({CSPROJ: PACKAGES.replace("…", adapter)}, after) == expected


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("enabled = false", "With `enabled false`, the tests no longer run."),
        ("ignoreFailures = true", "With `ignoreFailures`, a failing test no longer fails the run."),
    ],
)
def test_a_finding_says_whether_the_tests_still_run(setting, message):
    verdict = verdict_on(PROJECT | {KTS: TEST_BLOCK.replace("…", "")}, {KTS: TEST_BLOCK.replace("…", setting)})
    assert [finding.message for finding in findings_of(verdict, "tests/config")] == [message]


def test_the_data_names_only_meanings_that_exist():
    kinds = [ConfigFile(**entry) for language in LANGUAGES for entry in language.section("test_config_files")]
    used = {meaning for runner in RUNNER_OPTIONS.values() for meaning in (runner.operands, *runner.options)}
    assert used.union(*(kind.patterns for kind in kinds)) <= {*MEANINGS, "value"}
    for pattern in (pattern for kind in kinds for pattern in kind.patterns.values()):
        assert set(re.compile(pattern).groupindex) == {"setting", "value"}
