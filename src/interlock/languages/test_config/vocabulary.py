"""Each test runner's options and settings, and what they mean. `limits.py` defines the meanings."""

from collections.abc import Mapping
from typing import NamedTuple


class Runner(NamedTuple):
    language: str
    operands: str
    """The meaning of a word that is no option."""
    meanings: Mapping[str, str]
    """Of options, and of keys in a settings file. A `*` in a key stands for any text."""
    flags: str = ""
    """Common options that take no value, so that the word after one is an operand."""
    descends: bool = True
    """Whether it holds in the folders below its own."""


def _meanings(**names: str) -> dict[str, str]:
    return {name: meaning for meaning, written in names.items() for name in written.split()}


_JAVASCRIPT_FLAGS = "--coverage --ci --verbose --silent --run --runInBand -i --bail --exit --recursive --no-cache"
_MAVEN = _meanings(
    off_switch="skip skipTests skipExec maven.test.skip maven.test.skip.exec testFailureIgnore "
    "maven.test.failure.ignore --fail-never -fn",
    only_classes="test includes",
    except_classes="excludes surefire.excludes",
    only_tags="groups includeTags",
    except_tags="excludedGroups excludeTags",
    only_package="-pl --projects",
    retries="rerunFailingTestsCount surefire.rerunFailingTestsCount",
)
RUNNERS = {
    "pytest": Runner(
        "python",
        "only_path",
        _meanings(
            only_path="testpaths",
            only_anywhere="python_files",
            only_names="python_functions python_classes",
            except_path="--ignore --ignore-glob --deselect",
            except_folder_name="norecursedirs",
            expression="-k -m",
            off_switch="--collect-only --co --setup-only --setup-plan --fixtures --version --help --snapshot-update "
            "--suppress-tests-failed-exit-code --force-regen --regen-all",
            floor="--cov-fail-under",
            retries="--reruns",
            lenient_switch="--suppress-no-test-exit-code --no-cov",
            strict_switch="--doctest-modules xfail_strict",
            warning_filter="filterwarnings -W",
            other_settings="-c --config-file -o --override-ini --pyargs",
            value="--cov --cov-config --rootdir --junitxml --junit-xml --basetemp -p --confcutdir --html",
        ),
        "-q -qq -v -vv -vvv -x -s -ra -rA -l --quiet --verbose --exitfirst --strict-markers",
    ),
    "conftest": Runner("python", "value", {}),
    "unittest": Runner(
        "python",
        "only_module",
        _meanings(only_path="-s --start-directory", only_anywhere="-p --pattern", only_names="-k --tag")
        | _meanings(except_tags="--exclude-tag", value="-t --top-level-directory --settings"),
        "-v -q -b -f -c --verbose --buffer --failfast --noinput --keepdb",
    ),
    "coverage": Runner("python", "value", _meanings(floor="--fail-under fail_under", unmeasured="omit --omit")),
    "jest": Runner(
        "javascript",
        "only_regex",
        _meanings(
            only_path="roots --roots testMatch --testMatch",
            only_regex="testRegex --testRegex --testPathPattern --testPathPatterns",
            except_regex="testPathIgnorePatterns modulePathIgnorePatterns --testPathIgnorePatterns "
            "--modulePathIgnorePatterns",
            only_names="testNamePattern -t --testNamePattern",
            shard="--shard",
            changed_switch="-o --onlyChanged --lastCommit onlyChanged",
            off_switch="--listTests --showConfig --version -u --updateSnapshot",
            exit_status="testFailureExitCode --testFailureExitCode",
            floor="coverageThreshold.*",
            unmeasured="coveragePathIgnorePatterns",
            lenient_switch="passWithNoTests --passWithNoTests",
            other_settings="-c --config --selectProjects --projects projects rootDir",
        ),
        _JAVASCRIPT_FLAGS,
    ),
    "vitest": Runner(
        "javascript",
        "only_substring",
        _meanings(
            only_path="test.dir --dir test.include",
            except_glob="test.exclude --exclude",
            only_names="test.testNamePattern -t --testNamePattern",
            shard="--shard",
            changed_switch="--changed test.changed",
            off_switch="-u --update test.update",
            floor="test.coverage.thresholds.* test.coverage.lines test.coverage.branches test.coverage.functions "
            "test.coverage.statements --coverage.thresholds.*",
            unmeasured="test.coverage.exclude",
            retries="test.retry --retry",
            lenient_switch="*passWithNoTests *dangerouslyIgnoreUnhandledErrors test.allowOnly",
            other_settings="-c --config --project -r --root root test.root test.projects test.workspace",
        ),
        _JAVASCRIPT_FLAGS,
    ),
    "mocha": Runner(
        "javascript",
        "only_path",
        _meanings(
            only_path="spec --spec files",
            except_glob="ignore exclude --ignore --exclude",
            only_names="grep fgrep -g --grep -f --fgrep -m --match",
            off_switch="dry-run --dry-run *pass-on-failing-test-suite",
            retries="retries --retries",
            other_settings="--config",
            value="-r --require --file --opts",
        ),
        _JAVASCRIPT_FLAGS,
    ),
    "playwright": Runner(
        "javascript",
        "only_regex",
        _meanings(
            only_path="testDir",
            only_anywhere="testMatch",
            except_glob="testIgnore",
            only_names="grep -g --grep",
            except_names="grepInvert --grep-invert",
            shard="--shard",
            off_switch="--list -u --update-snapshots ignoreSnapshots --ignore-snapshots",
            retries="retries --retries",
            lenient_switch="--pass-with-no-tests",
            other_settings="-c --config",
        ),
    ),
    "node": Runner(
        "javascript",
        "only_path",
        _meanings(
            only_names="--test-name-pattern --filter",
            except_names="--test-skip-pattern",
            except_path="--ignore",
            off_switch="--test-only --test-update-snapshots",
            floor="--test-coverage-lines --test-coverage-branches --test-coverage-functions test.coverageThreshold*",
            unmeasured="test.coveragePathIgnorePatterns --test-coverage-exclude",
            value="-r --require --import --loader --preload",
        ),
        "--test",
    ),
    "nyc": Runner(
        "javascript",
        "value",
        _meanings(floor="lines branches functions statements --lines --branches --functions --statements"),
    ),
    "go": Runner(
        "go",
        "only_go_package",
        _meanings(only_names="-run", except_names="-skip", short_switch="-short", off_switch="-c -n -update")
        | _meanings(strict_switch="-race")
        | _meanings(off_value="-list -exec", count="-count", value="-coverpkg -coverprofile -o -tags -C"),
        "-v -cover -failfast -json -benchmem -x",
    ),
    "TestMain": Runner("go", "value", {}, descends=False),
    "cargo": Runner(
        "rust",
        "only_names",
        _meanings(
            only_package="-p --package",
            except_package="--exclude",
            target_switch="--lib --bins --doc --tests --all-targets --examples --benches",
            target="--test --bin --example --bench",
            except_names="--skip",
            filter_set="-E --filterset --filter-expr profile.*.default-filter",
            off_switch="--no-run --list --ignored --ignore-run-fail",
            floor="--fail-under --fail-under-lines *fail-under",
            retries="--retries profile.*.retries",
            other_settings="--manifest-path",
        ),
        "--workspace --all --all-features --verbose -v -q --quiet --locked --release --no-fail-fast --nocapture "
        "--exact --no-default-features",
    ),
    "maven": Runner("java", "value", _MAVEN),
    "gradle": Runner(
        "java",
        "value",
        _meanings(
            only_classes="--tests include includeTestsMatching",
            except_classes="exclude excludeTestsMatching",
            only_tags="includeTags includeCategories includeGroups",
            except_tags="excludeTags excludeCategories excludeGroups",
            except_task="-x --exclude-task",
            off_switch="ignoreFailures setIgnoreFailures -m --dry-run --test-dry-run dryRun",
            on_switch="enabled isEnabled setEnabled onlyIf",
            retries="maxRetries",
        ),
    ),
}
