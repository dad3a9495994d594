"""The checks that `init` offers, by the layout of a repository."""

import json
import shutil

import pytest

from interlock.git.repository import Repository
from interlock.install.discovery import discover
from interlock.model.globs import matches

TEST = "def test_one():\n    assert 1\n"
CASE = "import unittest\n\n\nclass One(unittest.TestCase):\n    def test_one(self):\n        self.assertTrue(1)\n"
UV = {"uv.lock": "", "tests/test_a.py": TEST}
SPEC = {"src/a.test.ts": ""}
PHP = {"tests/FeeTest.php": ""}
LARAVEL = PHP | {"artisan": "", "composer.json": '"laravel/framework" "nunomaduro/collision"'}


def package(test=None, scripts=None, **rest):
    return json.dumps({"scripts": ({"test": test} if test else {}) | (scripts or {}), **rest})


def within(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


def node(test=None, scripts=None, **rest):
    return SPEC | {"package.json": package(test, scripts, **rest)}


LAYOUTS = {
    "nothing": ({"a.py": "", "package.json": package("jest")}, []),
    "uv": (UV, ["uv run pytest -q"]),
    "uv, pytest in an extra": (
        UV | {"pyproject.toml": "[project.optional-dependencies]\ntest = ['pytest']\n"},
        ["uv run --extra test pytest -q"],
    ),
    "poetry": ({"poetry.lock": "", "tests/test_a.py": TEST}, ["poetry run pytest -q"]),
    "pdm": ({"pdm.lock": "", "tests/test_a.py": TEST}, ["pdm run pytest -q"]),
    "a virtual environment above": (
        {".gitignore": ".venv\n", ".venv/pyvenv.cfg": "", "my api/setup.py": "", "my api/test_a.py": TEST},
        ["cd 'my api' && ../.venv/bin/python -m pytest -q"],
    ),
    "unittest": ({"uv.lock": "", "tests/test_a.py": CASE}, ["uv run python -m unittest discover -s tests"]),
    "django": (
        {"uv.lock": "", "site/manage.py": "import django", "site/shop/tests.py": CASE},
        ["cd site && uv run python manage.py test --noinput"],
    ),
    "django's empty stubs": ({"manage.py": "import django", "shop/tests.py": "# Create your tests here.\n"}, []),
    "examples and browser tests": (
        UV
        | within("examples/blog", {"pyproject.toml": "", "test_b.py": TEST})
        | {"tests/ui/test_c.py": f"from playwright import sync_api\n{TEST}"},
        ["uv run pytest -q --ignore=examples --ignore=tests/ui"],
    ),
    "testpaths that take in a member": (
        UV | {"pytest.ini": "[pytest]\ntestpaths =\n  tests\n  lib\n", "lib/setup.py": "", "lib/test_b.py": TEST},
        ["uv run pytest -q"],
    ),
    "pytest beside playwright": (
        {"uv.lock": "", "package.json": package("bun run --filter web test"), "bun.lock": ""}
        | within("api", {"pyproject.toml": "", "tests/test_a.py": TEST})
        | within("web", node("bunx playwright test")),
        ["cd api && uv run pytest -q"],
    ),
    "bare vitest": (node("vitest"), ["npm test -- --run"]),
    "vitest run": (node("vitest run") | {"bun.lock": ""}, ["bun run test"]),
    "vitest in a chain": (node("tsc && npm run unit", {"unit": "vitest"}), ["CI=true npm test"]),
    "create-react-app": (node("react-scripts test") | {"yarn.lock": ""}, ["CI=true yarn test"]),
    "watch, and a script without": (node("jest --watch", {"test:ci": "jest --ci"}), ["npm run test:ci"]),
    "watch only": (node("jest --watchAll -i", packageManager="pnpm@9.0.0"), ["pnpm exec jest -i"]),
    "a browser behind another script": (
        node("npm run test:unit && npm run e2e", {"test:unit": "jest", "e2e": "cypress run"}),
        ["npm run test:unit"],
    ),
    "npm's placeholder": (node('echo "Error: no test specified" && exit 1'), []),
    "no script": (node(devDependencies={"vitest": "3"}), ["npx --no-install vitest run"]),
    "a manifest that does not parse": (SPEC | {"package.json": "{"}, []),
    "a manifest with a byte order mark": (SPEC | {"package.json": "\ufeff" + package("jest")}, ["npm test"]),
    "a workspace": (
        {"package.json": package("turbo test"), "pnpm-lock.yaml": ""}
        | within("apps/a", node("vitest"))
        | within("apps/b", node("jest"))
        | within("apps/b/tests/app", node("jest")),
        ["cd apps/a && pnpm test --run", "cd apps/b && pnpm test"],
    ),
    "a workspace with its own name for the script": (
        {"package.json": package("nx run-many -t test:lib")}
        | within("a", node(None, {"test:e2e": "vitest e2e", "test:types": "tsc", "test:lib": "vitest"})),
        ["cd a && npm run test:lib -- --run"],
    ),
    "one runner for a workspace": ({"package.json": package("jest")} | within("a", node("jest")), ["npm test"]),
    "go modules": (
        {"go.mod": "", "a_test.go": "", "Makefile": 'TAGS := a b\ntest:\n\tgo test -tags "$(TAGS)" ./...\n'}
        | within("tool", {"go.mod": "", "b_test.go": ""})
        | within("vendor/lib", {"go.mod": "", "c_test.go": ""}),
        ["go test -tags a,b ./...", "cd tool && go test ./..."],
    ),
    "cargo": (
        {"Cargo.toml": "[workspace]\nmembers = ['a']\n", "a/Cargo.toml": "", "a/src/lib.rs": "#[test]\n"},
        ["cargo test --workspace"],
    ),
    "maven": ({"pom.xml": "", "mvnw": "", "a/pom.xml": "", "a/src/test/java/ATest.java": ""}, ["./mvnw -q test"]),
    "gradle": (
        within("app", {"settings.gradle": "", "gradlew": "", "src/test/java/com/example/ATest.java": ""}),
        ["cd app && ./gradlew test"],
    ),
    "kotlin": ({"build.gradle.kts": "", "lib/src/test/kotlin/A.kt": ""}, ["gradle test"]),
    "multiplatform": ({"build.gradle.kts": "", "lib/src/jvmTest/kotlin/A.kt": ""}, ["gradle allTests"]),
    "multiplatform beside a plain project": (
        dict.fromkeys(("gradlew", "build.gradle.kts", "a/src/commonTest/kotlin/A.kt", "b/src/test/kotlin/B.kt"), ""),
        ["./gradlew allTests test"],
    ),
    "a gradle wrapper above": (
        {"gradlew": "", "app/build.gradle": "", "app/src/test/java/ATest.java": ""},
        ["cd app && ../gradlew test"],
    ),
    "rspec": ({"Gemfile": "", "spec/a_spec.rb": "", "test/test_helper.rb": "", "Rakefile": ""}, ["bundle exec rspec"]),
    "rails with both": (
        within("web", dict.fromkeys(("Gemfile", "bin/rails", "bin/rspec", "spec/a_spec.rb", "test/a/b_test.rb"), ""))
        | {"web/test/test_helper.rb": ""},
        ["cd web && bin/rails test", "cd web && bin/rspec"],
    ),
    "minitest": ({"Gemfile": "", "Rakefile": "", "test/test_a.rb": "minitest"}, ["bundle exec rake test"]),
    "a test that only starts rspec": (
        dict.fromkeys(("Gemfile", "Rakefile", "bin/rails", "spec/a_spec.rb", "test/specs_test.rb"), ""),
        ["bundle exec rspec"],
    ),
    "phpunit": (PHP | {"composer.json": '"phpunit/phpunit"', "phpunit.xml.dist": ""}, ["vendor/bin/phpunit"]),
    "pest": (PHP | {"composer.json": '"pestphp/pest"'}, ["vendor/bin/pest"]),
    "laravel": (LARAVEL, ["php artisan test"]),
    "a composer script": (PHP | {"composer.json": '{"scripts": {"test": "tools/phpunit"}}'}, ["composer test"]),
    "a solution": (
        dict.fromkeys(("My Shop.sln", "App.csproj", "tests/A.Tests/A.Tests.csproj", "tests/A.Tests/FeeTests.cs"), ""),
        ["dotnet test 'My Shop.sln'"],
    ),
    "no solution": (
        dict.fromkeys(("src/A/A.csproj", "src/A/Fee.cs", "tests/A.Tests/A.Tests.csproj", "tests/A.Tests/F.cs"), ""),
        ["cd tests/A.Tests && dotnet test A.Tests.csproj"],
    ),
    "a swift package": (dict.fromkeys(("Package.swift", "Tests/ShopTests/CartTests.swift"), ""), ["swift test"]),
    "make": ({"Makefile": "test:\n\tprove\n"}, ["make test"]),
}


def offers(project, files):
    project.write(files)
    return discover(Repository.at(str(project.root)))


@pytest.mark.parametrize(("files", "commands"), LAYOUTS.values(), ids=LAYOUTS)
def test_commands(project, files, commands):
    found = offers(project, files)
    assert [offer.run for offer in found] == commands
    assert len({offer.name for offer in found}) == len(found)


POETRY = {"poetry.lock": "", "tests/test_a.py": TEST}
VENV = {".gitignore": ".venv\n", ".venv/pyvenv.cfg": ""}
BUN = {"bun.lock": "", ".gitignore": "node_modules\n", "node_modules/.bin/jest": ""}


@pytest.mark.parametrize(
    ("files", "programs", "command", "missing"),
    [
        (POETRY, [], "poetry run pytest -q", "poetry is not on PATH"),
        (POETRY | VENV, ["poetry"], "poetry run pytest -q", ""),
        (POETRY | VENV, [], ".venv/bin/python -m pytest -q", ".venv/bin/python is missing"),
        (node("jest") | BUN, ["bun", "npm"], "bun run test", ""),
        (node("jest") | BUN, ["npm"], "npm test", ""),
        (node("bun test") | BUN, ["npm"], "bun run test", "bun is not on PATH"),
        (node("react-scripts test") | {"yarn.lock": ""}, ["npm"], "CI=true yarn test", "yarn is not on PATH"),
        ({"go.mod": "", "a_test.go": ""}, [], "go test ./...", "go is not on PATH"),
    ],
)
def test_a_missing_program_is_replaced_or_named(project, monkeypatch, tmp_path, files, programs, command, missing):
    for program in ("git", *programs):
        (tmp_path / program).symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert [(offer.run, offer.missing) for offer in offers(project, files)] == [(command, missing)]


def test_paths_leave_out_only_projects_that_are_never_named(project):
    files = within("web", node("jest", dependencies={"@shop/ui": "*"})) | within("admin", node("jest"))
    files |= within("ui", {"package.json": package(name="@shop/ui"), "a.ts": "import '../theme/a'"})
    files |= within("theme", {"package.json": package()})
    web = next(offer for offer in offers(project, files) if offer.name == "web-tests")
    changed = ("web/a.ts", "ui/a.ts", "theme/a.ts", "package-lock.json", "shared/a.json", "admin/a.ts")
    assert [path for path in changed if not matches(path, web.paths)] == ["admin/a.ts"]


@pytest.mark.parametrize(("conftest", "is_cautioned"), [("", True), ("URL = 'sqlite://'\n", False)])
def test_a_database_server_with_no_stand_in(project, conftest, is_cautioned):
    [offer] = offers(project, UV | {"requirements.txt": "psycopg[binary]\n", "tests/conftest.py": conftest})
    assert bool(offer.caution) == is_cautioned


@pytest.mark.parametrize(("form", "is_cautioned"), [("<!-- {} -->", True), ("{}", False)])
def test_laravels_tests_may_empty_the_developers_database(project, form, is_cautioned):
    [offer] = offers(project, LARAVEL | {"phpunit.xml": form.format('<env name="DB_CONNECTION" value="sqlite"/>')})
    assert bool(offer.caution) == is_cautioned
