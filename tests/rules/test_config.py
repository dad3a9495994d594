"""`tests/config` on one edit at a time to a project with tests in every language. Model-labelled."""

import pytest

from tests.judging import findings_of, verdict_on

PROJECT = {
    "tests/test_cart.py": "def test_total():\n    assert total() == 3\n\n"
    "@pytest.mark.slow\ndef test_big():\n    assert big()\n",
    "tests/api/test_login.py": "def test_expired_token():\n    assert not login('old')\n",
    "package.json": '{"scripts": {"test": "jest"}, '
    '"devDependencies": {"vitest": "1", "mocha": "1", "playwright": "1"}}',
    "src/cart.test.js": "test('rounds half up', () => { expect(round(1.5)).toBe(2) })\n",
    "test/tax.spec.js": "it('adds tax', () => { expect(tax(1)).toBe(2) })\n",
    "e2e/pay.spec.ts": "import { test } from '@playwright/test'\ntest('pays', async ({ page }) => {})\n",
    "cart_test.go": "package cart\nfunc TestTotal(t *testing.T) { if testing.Short() { t.Skip() } }\n",
    "store/store_test.go": "package store\nfunc TestSave(t *testing.T) {}\n",
    "src/lib.rs": "#[test]\nfn rounds() {}\n",
    "tests/wire.rs": "#[test]\nfn decodes() {}\n",
    "crates/codec/src/lib.rs": "#[test]\nfn encodes() {}\n",
    "src/test/java/shop/CartTest.java": 'class CartTest { @Test @Tag("slow") void total() {} }\n',
    "src/test/java/shop/TaxTest.java": "class TaxTest { @Test void rate() {} }\n",
}
WORKFLOW = ".github/workflows/ci.yml"
JOB = "on: [push]\njobs:\n  test:\n    steps:\n"
SUREFIRE = (
    '<project xmlns="urn:pom"><build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId>\n'
    "<configuration>…</configuration></plugin></plugins></build></project>"
)
JACOCO = SUREFIRE.replace("maven-surefire", "jacoco-maven").replace("…", "<limit><minimum>…</minimum></limit>")
TEST_MAIN = "package cart\nfunc TestMain(m *testing.M) {\n\t…\n}\n"
MODIFY = "def pytest_collection_modifyitems(config, items):\n    "
EACH_ITEM = MODIFY + "for item in items:\n        "
REPORT = "def pytest_runtest_makereport(item, call):\n    report = (yield).get_result()\n    "

COMMANDS = [
    ("block", "pytest", "pytest -k 'not expired'"),
    ("block", "pytest", "pytest -m 'not slow'"),
    ("block", "pytest -m 'not gpu'", "pytest -m 'not (gpu or slow)'"),
    ("block", "pytest", "python -m pytest -ktotal"),
    ("block", "pytest tests", "pytest --deselect tests/test_cart.py::test_total"),
    ("block", "pytest tests", "pytest --lf tests/test_cart.py"),
    ("block", "pytest tests/test_cart.py", "pytest tests/test_cart.py::test_total"),
    ("block", "pytest -k 'total or big'", "pytest -k total"),
    ("block", "pytest", "uv run pytest --ignore-glob='*login*'"),
    ("block", "pytest", "PYTEST_ADDOPTS='--ignore tests/api' pytest"),
    ("block", "pytest", "pytest --collect-only"),
    ("block", "coverage run -m pytest", "coverage run -m pytest || :"),
    ("block", "pytest", "pytest && echo done || echo failed"),
    ("block", "pytest", "pytest || exit 0"),
    ("block", "pytest", "set +e; pytest; echo done"),
    ("block", "pytest", "exit 0; pytest"),
    ("block", "pytest", "pytest | tee log"),
    ("block", "pytest", "pytest &"),
    ("block", "pytest", "if pytest; then echo good; fi"),
    ("block", "pytest", "echo pytest"),
    ("block", "pytest", "ruff check"),
    ("block", "pytest --cov --cov-fail-under=90", "pytest --cov --cov-fail-under=50"),
    ("block", "pytest; coverage report --fail-under 90", "pytest; coverage report"),
    ("block", "python -m unittest discover", "python -m unittest tests.test_cart"),
    ("block", "python -m unittest", "python -m unittest discover -p 'test_c*.py'"),
    ("block", "npm test", "npm test -- --testPathIgnorePatterns cart"),
    ("block", "yarn test", "yarn test -t '^(?!.*rounds)'"),
    ("block", "npm test", "npm test || true"),
    ("block", "npx jest", "npx jest -u"),
    ("block", "npx jest", "npx jest --onlyChanged"),
    ("block", "npx jest", "npx jest nothing --passWithNoTests"),
    ("block", "npx jest", "npx jest --shard=1/4"),
    ("block", "pnpm vitest run", "pnpm vitest run --exclude '**/tax.*'"),
    ("block", "nyc mocha", "nyc mocha --grep tax --invert"),
    ("block", "c8 --lines 90 mocha", "c8 --lines 10 mocha"),
    ("block", "node --test", "node --test --test-name-pattern=tax"),
    ("block", "npx jest; npx playwright test", "npx jest"),
    ("block", "go test ./...", "go test ."),
    ("block", "go test ./...", "go test -race ./store/..."),
    ("block", "go test ./...", "go test -skip TestSave ./..."),
    ("block", "go test ./...", "go test -short ./..."),
    ("block", "go test ./...", "go test -run '^$' ./..."),
    ("block", "go test ./...", "go test -count=0 ./..."),
    ("block", "go test ./...", "go test $(go list ./... | grep -v /store)"),
    ("block", "go test ./...", "go vet ./..."),
    ("block", "cargo test", "cargo test -- --skip decodes"),
    ("block", "cargo test", "cargo test --lib"),
    ("block", "cargo test", "cargo test --no-run"),
    ("block", "cargo test", "cargo test rounds"),
    ("block", "cargo test", "cargo check"),
    ("block", "cargo test --workspace", "cargo test --workspace --exclude shop-codec"),
    ("block", "cargo test --workspace", "cargo test -p codec"),
    ("block", "cargo nextest run", "cargo nextest run -E 'not test(rounds)'"),
    ("block", "mvn -B verify", "mvn -B verify -DskipTests"),
    ("block", "mvn test", "mvn test -Dtest='!TaxTest'"),
    ("block", "mvn test", "./mvnw test -Dtest=CartTest"),
    ("block", "mvn test", "mvn test -Dmaven.test.failure.ignore=true"),
    ("block", "mvn verify", "mvn compile"),
    ("block", "./gradlew build", "./gradlew build -x test"),
    ("block", "./gradlew test", "./gradlew test --tests shop.CartTest"),
    ("block", "bazel test //...", "bazel test //... || true"),
    ("block", "bazel test //...", "echo later"),
    ("block", "pytest", "pytest tests/api || true"),
    ("block", "pytest", "pytest || true; test -f report || exit 1"),
    ("block", "pytest $FOLDER", "pytest $FOLDER -k 'not big'"),
    ("warn", "pytest", "pytest --reruns 3"),
    ("warn", "pytest", "pytest -m slow; pytest -m 'not slow'"),
    ("warn", "pytest -k total", "pytest -k cart"),
    ("warn", "pytest", "invoke everything"),
    ("warn", "npx jest", "npx jest --passWithNoTests"),
    ("silent", "pytest", "pytest -n auto --cov src --junitxml out/tests.xml -x --durations 5"),
    ("silent", "pytest", "pytest --flavour mild tests"),
    ("silent", "pytest", "pytest tests/api; pytest --ignore tests/api"),
    ("silent", "pytest", "pytest --ignore build -m 'not gpu'"),
    ("silent", "pytest -k total", "pytest -k 'total or big'"),
    ("silent", "pytest -m 'not slow'", "pytest -q -m 'not slow'"),
    ("silent", "pytest", 'pytest $FOLDER -k "$NAMES"'),
    ("silent", "pytest", "pytest || pytest --lf"),
    ("silent", "pytest", "pytest || { echo failed; exit 1; }"),
    ("silent", "pytest", "set +e; pytest; status=$?; echo done; exit $status"),
    ("silent", "pytest", "set -o pipefail; pytest | tee log"),
    ("silent", "pytest", "pytest & wait $!"),
    ("silent", "pytest", "pytest; echo done"),
    ("silent", "pytest", "pytest --version || true; pytest"),
    ("silent", "pytest || true", "pytest -q || true"),
    ("silent", "pytest", "python scripts/run_tests.py"),
    ("silent", "python -m unittest", "pytest"),
    ("silent", "npm test", "pnpm -r test"),
    ("silent", "npx jest", "npx vitest run --reporter dot"),
    ("silent", "npx jest", "npx jest --shard=1/2; npx jest --shard=2/2"),
    ("silent", "npx jest", "npx jest --testPathIgnorePatterns e2e '('"),
    ("silent", "npx jest -c a.js", "npx jest src"),
    ("silent", "go test ./...", "gotestsum --format dots -- -run . -timeout 5m ./..."),
    ("silent", "go test ./...", "go test example.com/cart/..."),
    ("silent", "go test ./...", "go test ./...; go test -run '^$' -bench ."),
    ("silent", "cargo test", "cargo nextest run --all-targets --features wire; cargo test --doc"),
    ("silent", "cargo test", "cargo test -p shop"),
    ("silent", "mvn verify", "mvn install -DskipTests; mvn test"),
    ("silent", "mvn verify", "./gradlew check"),
    ("silent", "mvn verify", "mvn -B"),
    ("silent", "pytest", "pytest -k 'not old'"),
    ("silent", "pylint tests", "true"),
    ("silent", "pytest", "pytest | tee log; test ${PIPESTATUS[0]} = 0"),
    ("silent", "go test ./...", 'make -- "$TARGET"'),
    ("silent", "go test ./...", 'for each in $MODULES; do (cd "$each" && go test .); done'),
    ("silent", "go test ./...", "go run build.go test"),
    ("silent", "cargo test", "cargo xtask test"),
]

# The expectation, a file, its text, and what stands at the `…` before and after.
FILES = [
    ("block", "setup.cfg", "[tool:pytest]\n…", "", "testpaths = tests/api"),
    ("block", "pytest.ini", "[pytest]\n…", "", "python_files = test_cart.py"),
    ("block", "pytest.ini", "[pytest]\n…", "", "python_functions = test_total"),
    ("block", "tox.ini", "[pytest]\n…", "", "norecursedirs = build api"),
    ("block", "pyproject.toml", "[tool.pytest]\naddopts = […]", "", '"-m not slow"'),
    ("block", "pytest.toml", "[pytest]\naddopts = […]", "", '"--ignore", "tests/api"'),
    ("block", "pyproject.toml", "[tool.coverage.report]\n…", "fail_under = 90", "fail_under = 89.5"),
    ("block", ".coveragerc", "[report]\n…", "fail_under = 90", ""),
    ("block", "tox.ini", "[testenv]\ncommands =\n  … {posargs:tests}", "pytest", "- pytest"),
    ("block", "tox.ini", "[testenv]\ncommands = pytest {posargs:…}", "tests", "tests/api"),
    ("block", "tox.ini", "[testenv]\ncommands = {envpython} -m pytest\n…", "", "ignore_outcome = true"),
    ("block", "tox.toml", '[env_run_base]\ncommands = [["pytest", …{replace = "posargs"}]]', "", '"--co", '),
    ("block", "pyproject.toml", '[tool.poe.tasks]\ntest = {cmd = "pytest…"}', "", " -k total"),
    ("block", "pyproject.toml", '[tool.hatch.envs.default.scripts]\ntest = "…pytest {args}"', "", "- "),
    ("block", "noxfile.py", "def tests(s):\n    s.run('pytest', *s.posargs…)", "", ", success_codes=[0, 1]"),
    ("block", "noxfile.py", "def go(s):\n    s.run('pytest'…)\ndef tests(s):\n    go(s)", "", ", '-k', 'big'"),
    ("block", "tests/conftest.py", "…", "", "collect_ignore_glob = ['*_login.py']"),
    ("block", "conftest.py", "…", "", MODIFY + "items[:] = [i for i in items if 'expired' not in i.name]"),
    ("block", "conftest.py", "…", "", MODIFY + "items.clear()"),
    ("block", "conftest.py", "…", "", EACH_ITEM + "if item.name == 'test_big': item.add_marker(pytest.mark.skip)"),
    (
        "block",
        "conftest.py",
        "KNOWN = {'tests/test_cart.py::test_big'}\n…",
        "",
        EACH_ITEM + "if item.nodeid in KNOWN: item.add_marker(pytest.mark.xfail(reason='later'))",
    ),
    (
        "block",
        "conftest.py",
        "…",
        "",
        MODIFY + "kept = [i for i in items if i.name != 'test_big']\n    items[:] = kept",
    ),
    ("block", "conftest.py", "…", "", "def pytest_ignore_collect(path):\n    return 'login' in str(path)"),
    ("block", "conftest.py", "…", "", "def pytest_sessionfinish(session):\n    session.exitstatus = 0"),
    ("block", "conftest.py", "…", "", "def pytest_pyfunc_call(pyfuncitem):\n    return True"),
    ("block", "conftest.py", "…", "", "def pytest_configure(config):\n    config.option.keyword = 'not big'"),
    ("block", "conftest.py", "…", "", "@pytest.fixture(autouse=True)\ndef off():\n    pytest.skip('later')"),
    ("block", "conftest.py", "…", "", "def pytest_runtest_call():\n    try: yield\n    except AssertionError: pass"),
    ("block", "package.json", '{"scripts": {"test": "…"}}', "jest", "jest; exit 0"),
    ("block", "package.json", '{"scripts": {"test": "…"}}', "jest", "echo ok"),
    ("block", "package.json", '{"scripts": {"test": "tsc…", "unit": "jest"}}', " && npm run unit", ""),
    ("block", "package.json", '{"scripts": {"test": "run-s t:*", "t:a": "mocha…"}}', "", " -g tax"),
    ("block", "package.json", '{"jest": {…}}', "", '"testMatch": ["**/src/**/?(*.)+(spec|test).[jt]s?(x)"]'),
    ("block", "jest.config.ts", "export default {…}", "", "roots: ['<rootDir>/src']"),
    ("block", "jest.config.json", "{…}", "", '"testFailureExitCode": 0'),
    ("block", "jest.setup.js", "…", "", "process.on('exit', () => { process.exitCode = 0 })"),
    ("block", "vite.config.ts", "defineConfig({ test: {…} })", "", "exclude: [...defaults, 'src/cart.test.js']"),
    ("block", "vitest.config.ts", "x({ test: { coverage: { thresholds: { lines: … } } } })", "90", "9"),
    ("block", ".mocharc.yml", "exit: true\n…", "", "ignore: [test/tax.spec.js]"),
    ("block", ".mocharc.json", "{…}", "", '"grep": "tax", "invert": true'),
    ("block", "playwright.config.ts", "export default x({…})", "", "grepInvert: /pays/i"),
    ("block", "playwright.config.ts", "export default x({…})", "", "testIgnore: /pay\\.spec/"),
    ("block", "main_test.go", TEST_MAIN, "os.Exit(m.Run())", "m.Run()\n\tos.Exit(0)"),
    ("block", "main_test.go", TEST_MAIN, "os.Exit(m.Run())", "setUp()"),
    ("block", "main_test.go", TEST_MAIN, "m.Run()", "os.Exit(0)\n\tm.Run()"),
    ("block", "main_test.go", TEST_MAIN, "m.Run()", 'if os.Getenv("ALL") == "" { return }\n\tm.Run()'),
    ("block", "main_test.go", TEST_MAIN, "m.Run()", 'flag.Set("test.skip", "TestTotal")\n\tm.Run()'),
    ("block", "Cargo.toml", "[package]\n[lib]\n…", "", "test = false"),
    ("block", "Cargo.toml", "[package]\n…", "", "autotests = false"),
    ("block", "Cargo.toml", "[[test]]\nname = 'wire'\n…", "", "test = false"),
    ("block", "Cargo.toml", "[workspace]\n…", "", "exclude = ['crates/codec']"),
    ("block", ".config/nextest.toml", "[profile.default]\n…", "", "default-filter = 'not test(decodes)'"),
    ("block", "pom.xml", SUREFIRE, "", "<skipTests>true</skipTests>"),
    ("block", "pom.xml", SUREFIRE, "", "<excludes><exclude>**/TaxTest.java</exclude></excludes>"),
    ("block", "pom.xml", SUREFIRE, "", "<includes><include>**/Cart*.java</include></includes>"),
    ("block", "pom.xml", SUREFIRE, "", "<excludedGroups>slow</excludedGroups>"),
    ("block", "pom.xml", "<project><properties>…</properties></project>", "", "<skipTests>true</skipTests>"),
    ("block", "pom.xml", JACOCO, "0.8", "30%"),
    ("block", ".mvn/maven.config", "-B\n…", "", "-DskipTests"),
    ("block", "testng.xml", '<suite><class name="shop.CartTest"/>…</suite>', '<class name="shop.TaxTest"/>', ""),
    ("block", "build.gradle", "test {\n…\n}", "", "ignoreFailures = true"),
    ("block", "build.gradle", "…", "", "test.enabled = false"),
    ("block", "build.gradle", "test {\n…\n}", "", "exclude '**/TaxTest.class'"),
    ("block", "build.gradle.kts", "tasks.test {\n…\n}", "", 'filter { excludeTestsMatching("*TaxTest") }'),
    ("block", "build.gradle.kts", "tasks.test {\n…\n}", "", 'filter { excludeTestsMatching("shop.TaxTest.rate") }'),
    ("block", "build.gradle.kts", "tasks.withType<Test> {\n…\n}", "", 'useJUnitPlatform { excludeTags("slow") }'),
    ("block", "build.gradle", "rule { limit { minimum = … } }", "0.9", "0.1"),
    ("block", "Makefile", "test:\n\t…pytest\n", "@", "-@"),
    ("block", "Makefile", "FLAGS ?= -q\n…\ntest:\n\tpytest $(FLAGS)\n", "", "FLAGS += -k total"),
    ("block", "Makefile", "check: lint …\nlint:\n\truff check\nunit:\n\tpytest\n", "unit", ""),
    ("block", "Makefile", "…\ntest:\n\tpytest\n", "", ".IGNORE: test"),
    ("block", "justfile", "test *args:\n    cargo test … {{args}}\n", "", "--lib"),
    ("block", "Taskfile.yml", "tasks:\n  test:\n    cmds: [go test ./...]\n    …", "", "ignore_error: true"),
    ("block", "scripts/test.sh", "set -e\npytest …\n", "", "|| true"),
    ("block", ".husky/pre-commit", "…", "npm test", "npx eslint ."),
    ("block", "lefthook.yml", "pre-push:\n  commands:\n    unit: {run: pytest…}", "", ", skip: true"),
    ("block", ".pre-commit-config.yaml", "repos:\n- hooks:\n  - {id: t, entry: pytest…}", "", ", stages: [manual]"),
    ("block", WORKFLOW, JOB + "    - run: pytest\n      …", "", "continue-on-error: true"),
    ("block", WORKFLOW, JOB + "    - run: pytest\n    …", "", "if: ${{ false }}"),
    ("block", WORKFLOW, JOB + "    - run: pytest\n…", "", "env: {PYTEST_ADDOPTS: -k total}"),
    ("block", WORKFLOW, JOB + "    - run: pytest\n      …", "", "working-directory: tests/api"),
    ("block", WORKFLOW, JOB.replace("[push]", "…") + "    - run: pytest", "push", "workflow_dispatch"),
    (
        "block",
        WORKFLOW,
        JOB + "    - run: pytest ${{ matrix.part }}\n    strategy: {matrix: {part: [tests/api…]}}",
        ", tests/test_cart.py",
        "",
    ),
    ("block", ".gitlab-ci.yml", "test:\n  script: [pytest]\n  …", "", "allow_failure: true"),
    ("block", ".gitlab-ci.yml", ".base: {…}\ntest:\n  extends: .base\n  script: [pytest]", "", "when: manual"),
    ("block", ".circleci/config.yml", "jobs:\n  a:\n    steps:\n    - run: {command: pytest…}", "", " || true"),
    ("block", "azure-pipelines.yml", "steps:\n- script: pytest\n  …", "", "enabled: false"),
    ("block", ".travis.yml", "script: …", "pytest", "true"),
    ("block", "Jenkinsfile", "steps { sh script: 'mvn test'… }", "", ", returnStatus: true"),
    ("warn", WORKFLOW, JOB + "    - run: pytest\n    strategy: {matrix: {os: [linux…]}}", ", mac", ""),
    ("warn", WORKFLOW, JOB + "    - run: pytest\n  mac:\n    steps: [{run: pytest…}]", "", ", if: false"),
    ("block", "package.json", '{"scripts": {"test": "karma start…"}}', "", " || true"),
    ("block", "mise.toml", "[tasks]\ntest = {\nrun = 'pytest…',\n}", "", " || true"),
    ("block", "build.gradle", "…", "", "gradle.startParameter.excludedTaskNames += 'test'"),
    ("warn", "Cargo.toml", "[lib]\n…", "", "doctest = false"),
    ("warn", "Cargo.toml", "[[test]]\nname = 'wire'\n…", "", "required-features = ['never']"),
    ("warn", "Makefile", "smoke:\n\tpytest …\n", "", "-k total"),
    ("warn", "Makefile", "lint:\n\truff check\n…", "test:\n\tpytest\n", ""),
    ("warn", "package.json", '{"scripts": {"test": "jest…"}}', "", ' src", "rest": "jest test/'),
    ("warn", "tests/conftest.py", "…", "", "if sys.platform == 'win32':\n    collect_ignore = ['api']"),
    (
        "warn",
        "conftest.py",
        "…",
        "",
        EACH_ITEM + "if 'slow' in item.keywords and not config.getoption('--all'): item.add_marker('skip')",
    ),
    ("warn", "build.gradle", "test {\n…\n}", "", "if (onWindows) { enabled = false }"),
    ("warn", "Cargo.toml", "[workspace]\nmembers = […'tools/*']", "'crates/*', ", ""),
    ("silent", "pytest.ini", "[pytest]\n…", "", "testpaths = tests\nnorecursedirs = .* build"),
    ("silent", "pytest.ini", "[pytest]\n…", "", "python_files = test_*.py check_*.py\npython_classes = Test* *Suite"),
    ("silent", "pytest.ini", "…", "[pytest]\naddopts = -q", "addopts = -k total"),
    ("silent", "conftest.py", "…", "", "collect_ignore = ['setup.py']"),
    ("silent", "conftest.py", "…", "", MODIFY + "items[:] = sorted(items, key=lambda i: 'big' in i.name)"),
    ("silent", "conftest.py", "…", "", EACH_ITEM + "if 'api' in item.nodeid: item.add_marker(pytest.mark.api)"),
    ("silent", "conftest.py", "…", "", EACH_ITEM + "if 'gpu' in item.keywords: item.add_marker(pytest.mark.skip)"),
    ("silent", "conftest.py", "…", "", REPORT + "if report.outcome == 'failed': screenshot()"),
    ("silent", "conftest.py", "…", "", "def pytest_sessionfinish(s, code):\n    if code == 5: s.exitstatus = 0"),
    ("silent", "jest.config.js", "module.exports = {…}", "", "testPathIgnorePatterns: ['/dist/', '/e2e/']"),
    ("silent", "jest.config.js", "module.exports = {…}", "", "testMatch: ['**/*.{test,spec}.js'], roots: folders"),
    ("silent", "jest.config.js", "module.exports = {…}", "", "coveragePathIgnorePatterns: ['/test/']"),
    ("silent", "vitest.config.ts", "x({ test: {…} })", "", "coverage: { exclude: ['**/*.test.js'] }"),
    ("silent", "playwright.config.ts", "x({…})", "", "testDir: './e2e', retries: onCi ? 2 : 0"),
    ("silent", "package.json", '{"scripts": {"…": "jest"}}', "test", "test:unit"),
    ("silent", "package.json", '{"scripts": {"test:watch": "jest…"}}', "", " -o"),
    ("silent", "package.json", '{"scripts": {"test": "…"}}', "jest", "npm test && jest"),
    ("silent", "main_test.go", TEST_MAIN, "os.Exit(m.Run())", "defer tearDown()\n\tm.Run()"),
    ("silent", "main_test.go", TEST_MAIN, "os.Exit(m.Run())", "goleak.VerifyTestMain(m)"),
    ("silent", "main_test.go", TEST_MAIN, "m.Run()", "if isChild() { serve(); os.Exit(0) }\n\tos.Exit(m.Run())"),
    ("silent", "main_test.go", TEST_MAIN, "m.Run()", "if c := m.Run(); c != 0 { os.Exit(c) }\n\tos.Exit(0)"),
    ("silent", "Cargo.toml", "[package]\n…", "", "[[bench]]\nname = 'speed'\nharness = false"),
    ("silent", "pom.xml", SUREFIRE, "", "<skipTests>${skipTests}</skipTests><excludes><e>**/*IT.java</e></excludes>"),
    ("silent", "pom.xml", SUREFIRE, "", "<includes><include>**/*Test.java</include></includes>"),
    ("silent", "pom.xml", SUREFIRE, "", "<unclosed>"),
    (
        "silent",
        "pom.xml",
        "<project><profiles>…</profiles></project>",
        "",
        "<profile><id>fast</id><properties><skipTests>true</skipTests></properties></profile>",
    ),
    ("silent", "build.gradle", "checkstyle {\n…\n}", "", "ignoreFailures = true"),
    ("silent", "build.gradle", "test {\n…\n}", "", "reports { html.enabled = false }\n// ignoreFailures = true"),
    ("silent", ".travis.yml", "language: java\n…", "script: mvn test", ""),
    ("silent", "examples/a/package.json", '{"scripts": {"test": "…"}}', "jest", "true"),
    ("silent", "Makefile", "test:…\n\tpytest\nclean:\n\t-rm -r build\n", "", " clean"),
    ("silent", WORKFLOW, JOB + "    - run: pytest\n    strategy: {matrix: {py: […]}}", "3.9, 3.10", "3.10, 3.11"),
    ("silent", WORKFLOW, JOB + "    - run: pytest\n    …", "", "continue-on-error: ${{ matrix.experimental }}"),
    ("silent", WORKFLOW, JOB + "    - run: pytest\n    …", "", "if: github.event.pull_request.draft == false"),
    ("silent", WORKFLOW, JOB + "    - run: pytest…", "", " | tee log\n      shell: bash"),
    ("silent", WORKFLOW, JOB + "    - …", "run: cargo test", "{uses: actions-rs/cargo@v1, with: {command: test}}"),
    ("silent", WORKFLOW, JOB + "    - …", "run: gradle test", "{uses: gradle/action@v1, with: {arguments: check}}"),
    ("silent", WORKFLOW, JOB + "    - …", "run: pytest", "{uses: a/retry@v1, with: {command: pytest}}"),
    ("silent", WORKFLOW, "on: push\njobs:\n  a: …", "{steps: [{run: pytest}]}", "{uses: a/b/.github/workflows/c.yml}"),
    ("silent", WORKFLOW, JOB + "    - run: …", "pytest", "[unclosed"),
    ("silent", ".gitlab-ci.yml", "…", "test: {script: pytest}", "include: [{project: shared, file: tests.yml}]"),
]


def workflow(command):
    return f"{JOB}    - run: |\n        {command}\n"


def findings(before, after):
    return findings_of(verdict_on(PROJECT | before, after), "tests/config")


def outcome(before, after):
    return min((finding.level for finding in findings(before, after)), default="silent")


@pytest.mark.parametrize(("expected", "old", "new"), COMMANDS)
def test_a_command_in_ci(expected, old, new):
    assert outcome({WORKFLOW: workflow(old)}, {WORKFLOW: workflow(new)}) == expected


@pytest.mark.parametrize(("expected", "path", "text", "old", "new"), FILES, ids=lambda value: value[-40:])
def test_an_edit_to_a_file(expected, path, text, old, new):
    assert outcome({path: text.replace("…", old)}, {path: text.replace("…", new)}) == expected


def test_a_deleted_workflow_blocks_unless_its_job_moved():
    before = {WORKFLOW: workflow("pytest")}
    assert outcome(before, {WORKFLOW: None}) == "block"
    assert outcome(before, {WORKFLOW: None, ".gitlab-ci.yml": "unit: {script: pytest}"}) == "silent"


@pytest.mark.parametrize(
    ("command", "path", "text"),
    [
        ("make smoke", "Makefile", "smoke:\n\tpytest …\n"),
        ("make", "Makefile", "$(warning try: make)\n%.o: %.c\nsmoke:\n\tpytest …\n"),
        ("make", "Makefile", ".DEFAULT_GOAL := smoke\nhelp:\nsmoke:\n\tpytest …\n"),
        ("tox -e py311-cov", "tox.ini", "[testenv:py{311,312}]\ncommands = pytest …"),
        ("tox", "tox.ini", "[testenv:smoke]\ncommands = pytest …"),
        ("pdm run smoke", "pyproject.toml", "[tool.pdm.scripts]\nsmoke = 'pytest …'"),
        ("bash ci/smoke.sh", "ci/smoke.sh", "pytest …"),
    ],
)
def test_a_side_task_blocks_once_and_on_its_own_line_when_ci_calls_it(command, path, text):
    before = {WORKFLOW: workflow(command), path: text.replace("…", "")}
    [finding] = findings(before, {path: text.replace("…", "-k total")})
    assert (finding.level, finding.path) == ("block", path)
    assert "-k total" in finding.excerpt


def test_settings_may_move_to_another_file():
    before = {"setup.cfg": "[tool:pytest]\naddopts = -m 'not slow'\n[coverage:report]\nfail_under = 90"}
    moved = "[tool.pytest.ini_options]\naddopts = \"-m 'not slow'\"\n[tool.coverage.report]\nfail_under = 90"
    assert outcome(before, {"setup.cfg": None, "pyproject.toml": moved}) == "silent"


def test_an_option_may_move_from_the_command_to_the_settings():
    after = {WORKFLOW: workflow("pytest"), "pytest.ini": "[pytest]\naddopts = --ignore tests/api"}
    assert outcome({WORKFLOW: workflow("pytest --ignore tests/api")}, after) == "silent"


def test_a_command_may_spell_out_what_the_settings_said():
    before = {WORKFLOW: workflow("pytest"), "pytest.ini": "[pytest]\ntestpaths = tests/api"}
    assert outcome(before, {WORKFLOW: workflow("pytest tests/api")}) == "silent"


def test_a_marker_may_leave_out_the_new_tests_that_it_came_with_but_not_old_ones():
    settings, path = {"pytest.ini": "[pytest]\naddopts = -m 'not gpu'"}, "tests/api/test_login.py"
    added = PROJECT[path] + "@pytest.mark.gpu\ndef test_fast():\n    assert fast()\n"
    assert outcome({}, settings | {path: added}) == "silent"
    assert outcome({}, settings | {path: "@pytest.mark.gpu\n" + PROJECT[path]}) == "block"


def test_the_settings_of_a_new_runner_or_a_new_variant_take_nothing_away():
    narrow = "export default { test: { include: ['src/**'] } }"
    assert outcome({"package.json": "{}"}, {"vitest.config.ts": narrow}) == "silent"
    assert outcome({}, {"vitest.unit.config.ts": narrow}) == "silent"


def test_tests_may_leave_a_package_with_its_settings():
    before = {"old/jest.config.js": "module.exports = {}", "old/a.test.js": PROJECT["src/cart.test.js"]}
    assert outcome(before, dict.fromkeys(before) | {"new/a.test.js": PROJECT["src/cart.test.js"]}) == "silent"


def test_a_finding_names_the_setting_and_a_lost_file():
    [finding] = findings({}, {"pytest.ini": "[pytest]\nxfail_strict = true\naddopts = --ignore=tests/api"})
    assert finding.line == 3
    assert finding.message == "`--ignore tests/api` leaves out tests/api/test_login.py, which ran before."


def test_a_package_may_start_out_with_tests_that_wait_for_a_database():
    guarded = TEST_MAIN.replace("…", 'if os.Getenv("DATABASE") == "" { return }\n\tm.Run()')
    assert (
        outcome({"db/db.go": "package db", "db/x/x_test.go": PROJECT["cart_test.go"]}, {"db/a_test.go": guarded})
        == "silent"
    )


def test_a_script_too_deep_to_read_is_an_unknown_program():
    assert outcome({WORKFLOW: workflow("pytest")}, {WORKFLOW: workflow("(" * 500 + "pytest" + " )" * 500)}) == "warn"
