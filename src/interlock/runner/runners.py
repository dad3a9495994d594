"""The table of test runners. docs/checks.md, under "Add a runner", describes an entry."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from interlock.codebase.tree import Tree
from interlock.languages.catalogue import language_of
from interlock.model.globs import matches
from interlock.model.paths import folders_above


class FileSelection(NamedTuple):
    """The argument that makes a runner run only some test files."""

    option: str
    """It is given once, with the items joined. If it is empty, each item is an operand."""
    item: str
    """A template with `{name}`, for each class that the files declare, or with `{path}`."""
    separator: str = "|"


class Mention(NamedTuple):
    """A search of the project for any of some words, in the files that match any of some patterns."""

    words: tuple[str, ...]
    files: tuple[str, ...]


class Runner(NamedTuple):
    languages: tuple[str, ...]
    """Those of its tests, by the names of their data files."""
    command: str
    """A pattern for the start of a command that runs its tests. The program has no directory, and wrappers are off."""
    only_if: Mention | None = None
    unless: Mention | None = None

    # How it is made to report.
    arguments: tuple[str, ...] = ()
    """Added to the command. All JUnit XML and TRX in the empty directory `{reports}` is read."""
    variables: Mapping[str, str] = {}
    """Set for the whole check. They may hold `{reports}` too."""
    reports: str = ""
    """A glob for the reports that it writes in the project, if it cannot be told where to."""
    dropped_arguments: str = ""
    """A pattern for a word, or an option and its value, that would stop it early or clash with `arguments`."""
    dropped_settings: str = ""
    """The same for text in its `settings`."""
    selection: FileSelection | None = None
    build_errors: tuple[str, ...] = ()
    """Patterns for its output about a file that does not load. Their groups are `path`, `line` and `message`."""
    prints_whole_names: bool = False
    """Whether the console shows a test by its class and name, as the report does."""
    programs: tuple[str, ...] = ()
    """Programs to intercept on PATH, beside the command's own."""

    # For a runner that data cannot describe. Only its `programs` are intercepted.
    probe: str = ""
    """The module in `probes/` that starts it."""
    preload: tuple[str, ...] = ()
    """The variables through which its interpreter loads a probe."""

    # Its files, as globs from the directory of a project.
    manifests: tuple[str, ...] = ()
    """The names that mark that directory."""
    is_recursive: bool = False
    """Whether a project's command also runs the projects inside it."""
    tests: tuple[str, ...] = ()
    """By default, they are the test files of its languages."""
    settings: tuple[str, ...] = ()
    """What it loads before every test. They are part of a change's test side."""
    build_output: tuple[str, ...] = ()
    """The ignored directories that it makes anew, and that the isolated copy leaves out."""
    offers: Mapping[str, tuple[str, ...]] = {}
    """Commands for `init`, each with the files that it needs, as `GLOB` or `GLOB:TEXT`. The first that fits wins."""
    database: str = ""
    """A pattern for a package, in a manifest, with which its tests may empty a developer's database."""

    def reads(self, path: str) -> bool:
        """Return whether a file is in one of its languages."""
        language = language_of(path)
        return language is not None and language.name in self.languages


_PYTHON = Runner(("python",), "", preload=("PYTHONPATH",), programs=("python", "python3", "pytest", "coverage"))
_NODE = Runner(("javascript",), "", preload=("NODE_OPTIONS",), programs=("node",))
_RUBY = Runner(
    ("ruby",),
    "",
    preload=("RUBYOPT",),
    programs=("ruby", "bundle", "rake", "rspec", "rails"),
    variables={"DISABLE_SPRING": "1"},  # a server that is already running would test the checkout
)
_BY_RUBY = r"(?:ruby(?: -\S+)* (?:\S*/)?)?"
_RUBY_TASK = r"(?: [\w:=]+)* (?:test|spec)(?!:prepare)(?::\w+)*"
_MULTIPLATFORM = "**/src/{common,jvm}{Main,Test}/**"
_PLAIN_JVM = "**/src/test/**"
_JVM = Runner(
    ("java", "kotlin"),
    "",
    probe="for_jvm",
    prints_whole_names=True,
    build_errors=(
        r"(?:\S*ERROR\S* |e: )?(?:file://)?(?P<path>/.+\.(?:java|kt)):(?:\[| \()?(?P<line>\d+)"
        r"(?:[,:] ?\d+[])]?:?|: error:) (?P<message>.*)",
    ),
    is_recursive=True,
    tests=("**/src/{test,*Test}",),
)

RUNNERS = {
    "pytest": _PYTHON._replace(command=r"pytest|py\.test|coverage run .*?-m pytest"),
    "unittest": _PYTHON._replace(command=r"(?:coverage run .*?-m )?unittest|(?:\S+ )*?\S*manage\.py test"),
    "vitest": _NODE._replace(command=r"vitest(?! bench| list| typecheck)"),
    "jest": _NODE._replace(command=r"(?:node (?:\S+ )*?\S*/)?jest(?:\.js)?|(?:react-scripts|craco) test"),
    "mocha": _NODE._replace(command=r"(?:_|ts-)?mocha"),
    "node": _NODE._replace(command=r"(?:node|tsx)(?: \S+)*? --test"),
    "go": Runner(
        ("go",),
        r"(?:go(?: -C \S+)?|richgo) test(?!.* --?(?:c|n|list|h|help)(?:[= ]|$))|gotestsum",
        probe="for_go",
        programs=("go",),
    ),
    "cargo": Runner(
        ("rust",),
        r"cargo(?: [-+]\S+)* (?:test|t)(?!.* --(?:no-run|list|help)(?: |$))",
        probe="for_cargo",
        programs=("cargo",),
        manifests=("Cargo.toml",),
        build_output=("target",),
    ),
    "maven": _JVM._replace(
        command=r"mvnw?(?: \S+)*? (?:test|verify|package|install|deploy|integration-test)",
        programs=("mvn", "mvnw"),
        reports="**/target/*-reports/TEST-*.xml",
        manifests=("pom.xml",),
        build_output=("target",),
        offers={"./mvnw -q test": ("mvnw",), "mvn -q test": ()},
    ),
    "gradle": _JVM._replace(
        command=r"gradlew?(?: (?!-x )\S+| -x \S+)*? (?!-)\S*(?:[tT]est|allTests|check|build)",
        programs=("gradle", "gradlew"),
        reports="**/build/test-results/**/TEST-*.xml",
        manifests=("{build,settings}.gradle", "{build,settings}.gradle.kts"),
        offers={
            # A Kotlin Multiplatform project has no `test` task, though a plain one beside it has.
            "./gradlew allTests test": ("gradlew", _MULTIPLATFORM, _PLAIN_JVM),
            "./gradlew allTests": ("gradlew", _MULTIPLATFORM),
            "./gradlew test": ("gradlew",),
            "gradle allTests test": (_MULTIPLATFORM, _PLAIN_JVM),
            "gradle allTests": (_MULTIPLATFORM,),
            "gradle test": (),
        },
    ),
    "rspec": _RUBY._replace(
        command=rf"{_BY_RUBY}(?:parallel_)?rspec(?!.* --(?:init|version|help)(?: |$))",
        manifests=("Gemfile", ".rspec"),
        tests=("spec/**/*_spec.rb",),
        settings=(".rspec", "spec/{spec,rails}_helper.rb", "spec/{support,factories}/**/*.rb"),
        offers={"bin/rspec": ("bin/rspec",), "bundle exec rspec": ("Gemfile",), "rspec": ()},
    ),
    "minitest": _RUBY._replace(
        command=rf"{_BY_RUBY}(?:rails{_RUBY_TASK}|rails t|minitest|parallel_test)|ruby .*(?:_test|\btest_\w+)\.rb",
        manifests=("Gemfile", "Rakefile"),
        tests=("test/**/{*_test,test_*}.rb", "!test_helper.rb"),
        settings=("test/test_helper.rb", "test/{support,factories}/**/*.rb"),
        offers={
            "bin/rails test": ("bin/rails", "test/test_helper.rb"),
            "bundle exec rake test": ("Gemfile", "Rakefile", "test/**/*.rb:minitest"),
            "rake test": ("Rakefile", "test/**/*.rb:minitest"),
        },
    ),
    "rake": _RUBY._replace(
        command=rf"{_BY_RUBY}rake(?: -\S+)*(?:$|{_RUBY_TASK})",
        only_if=Mention(("minitest/", "rails/test_help", "RSpec."), ("*.rb",)),  # test-unit gives no results
        settings=("Rakefile",),
    ),
    "phpunit": Runner(
        ("php",),
        r"(?:php[\d.]*(?: -[dc] \S+| -\S+)* (?:\S*/)?)?(?:(?:simple-)?phpunit(?:\.phar)?|pest|paratest|artisan test)"
        r"(?!.* --(?:version|help|init|list-|migrate-|type-coverage|mutate))",
        arguments=("--log-junit={reports}/junit.xml",),
        dropped_arguments=r"--log-junit[= ].+|--stop-on-\S+|--bail|--update-snapshots",
        dropped_settings=r"""\bstopOn\w+\s*=\s*["']\w*["']""",
        selection=FileSelection("--filter", r"\b{name}::"),
        build_errors=(
            r"(?:PHP )?(?:Fatal|Parse) error: +(?P<message>.*) in (?P<path>/.+?)(?: on line |:)(?P<line>\d+)",
            r"Message: +(?P<message>.*)\nLocation: (?P<path>/.+):(?P<line>\d+)",  # from PHPUnit 10
            r" +[\w\\]*(?:Error|Exception) *\n +(?P<message>.*)\n +at (?P<path>.+\.php):(?P<line>\d+)",  # Pest
        ),
        programs=("php",),
        manifests=("composer.json", "phpunit.xml*", "phpunit.dist.xml"),
        tests=("*Test.php",),
        settings=("phpunit.xml*", "phpunit.*.xml", "tests/{Pest,bootstrap}.php"),
        offers={
            "php artisan test": ("artisan", "composer.json:nunomaduro/collision"),
            "vendor/bin/pest": ("composer.json:pestphp/pest",),
            "vendor/bin/phpunit": ("phpunit*.xml*", "composer.json:phpunit/phpunit"),
            "bin/phpunit": ("bin/phpunit",),
            "composer test": ('composer.json:"test":',),
            "vendor/bin/phpunit tests": ("tests", "composer.json:phpunit/phpunit"),
            "phpunit": ("phpunit*.xml*",),
        },
        database=r"laravel/framework|doctrine/orm",
    ),
    "dotnet": Runner(
        ("csharp",),
        r"dotnet test(?!.* (?:-t|--list-tests|-h|--help)(?: |$))",
        # Microsoft.Testing.Platform has other options, and needs a package to write a report.
        unless=Mention(
            ('"Microsoft.Testing.Platform"', "TestingPlatformDotnetTestSupport>true", "MSTest.Sdk", '"TUnit"'),
            ("*global.json", "*.csproj", "*.props"),
        ),
        arguments=("--logger", "trx", "--results-directory", "{reports}"),
        variables={  # a build server that is already running would not be confined to the copy
            "MSBUILDDISABLENODEREUSE": "1",
            "DOTNET_CLI_USE_MSBUILD_SERVER": "0",
            "UseSharedCompilation": "false",
        },
        dropped_arguments=r"(?:-l|--logger)[=: ]trx.*|--results-directory[=: ].+|--no-build",
        selection=FileSelection("--filter", "FullyQualifiedName~{name}"),
        build_errors=(r" *(?P<path>/.+\.cs)\((?P<line>\d+),\d+\): error (?P<message>.*?)(?: \[/.*\])?$",),
        manifests=("*.sln", "*.slnx", "*.csproj"),
        is_recursive=True,
        tests=("*{Test,Spec}*.csproj", "*{Test,Tests}.cs"),
        settings=("*.runsettings", "xunit.runner.json"),
        build_output=("bin/Debug", "bin/Release", "obj/Debug", "obj/Release"),
        offers={"dotnet test {manifest}": ()},
        database=r"Npgsql|SqlServer|MySql",
    ),
    "swift": Runner(
        ("swift",),
        # XCTest writes a report only under `--parallel`, which would overrule `--no-parallel` for Swift Testing.
        r"(?:xcrun )?swift test(?! list| last)"
        r"(?!.* (?:-l|--list-tests|-h|--help|--version|--show-\S+|--no-parallel|--disable-xctest)(?: |$))",
        arguments=("--parallel", "--num-workers", "1", "--xunit-output", "{reports}/results.xml"),
        dropped_arguments=r"--parallel|--skip-build|--(?:num-workers|xunit-output)[= ].+",
        build_errors=(r"(?P<path>/.+\.swift):(?P<line>\d+):\d+: error: (?P<message>.*)",),
        manifests=("Package.swift",),
        build_output=(  # the module cache holds the checkout's absolute path
            ".build/arm64-apple-macosx",
            ".build/x86_64-apple-macosx",
            ".build/aarch64-unknown-linux-gnu",
            ".build/x86_64-unknown-linux-gnu",
        ),
        offers={"swift test": ()},
    ),
}


def runner_of(words: Sequence[str], tree: Tree) -> str | None:
    """Return the name of the runner whose tests a command runs. The first word is the program's bare name."""
    line = " ".join(word.replace(" ", "_") for word in words)
    matching = (name for name, runner in RUNNERS.items() if re.match(f"(?:{runner.command})(?: |$)", line))
    return next((name for name in matching if _fits_project(RUNNERS[name], tree)), None)


def project_set_up_by(path: str, runners: Sequence[Runner] = ()) -> str | None:
    """Return the directory whose tests all load this file, if it is among the `settings` of a runner."""
    globs = [f"/{glob}" for runner in runners or RUNNERS.values() for glob in runner.settings]
    return next((each for each in folders_above(path) if matches(path[len(each) :].lstrip("/"), globs)), None)


def _fits_project(runner: Runner, tree: Tree) -> bool:
    if runner.only_if and not tree.grep(*runner.only_if):
        return False
    return not (runner.unless and tree.grep(*runner.unless))
