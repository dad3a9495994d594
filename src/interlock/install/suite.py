"""Finds the command that runs a project's tests, for `init` to offer as a check."""

import json
import re
from pathlib import Path

from interlock.model.text import decode

_NODE_INSTALLERS = {"pnpm-lock.yaml": "pnpm test", "yarn.lock": "yarn test", "bun.lock": "bun run test"}
_BY_MANIFEST = {
    "go.mod": "go test ./...",
    "Cargo.toml": "cargo test",
    "mvnw": "./mvnw -q test",
    "pom.xml": "mvn -q test",
    "gradlew": "./gradlew test",
    "build.gradle": "gradle test",
    "build.gradle.kts": "gradle test",
    "manage.py": "python manage.py test",
}
_PYTHON_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt")
_PYTEST_SIGNS = ("pytest.ini", "conftest.py", "test_*.py", "test*/test_*.py", "test*/*/test_*.py")


def detect(root: Path) -> str | None:
    if any("pytest" in _text(root / name) for name in _PYTHON_SETTINGS):
        return _pytest(root)
    if re.search(r'"test"\s*:\s*"(?!echo \\"Error)', _text(root / "package.json")):
        return _first_present(root, _NODE_INSTALLERS) or "npm test"
    if command := _first_present(root, _BY_MANIFEST):
        return command
    if re.search(r"(?m)^test\s*:", _text(root / "Makefile")):
        return "make test"
    return _pytest(root) if any(any(root.glob(sign)) for sign in _PYTEST_SIGNS) else None


def as_check(command: str, *, enabled: bool) -> str:
    lines = ["[[check]]", 'name = "tests"', f"run = {json.dumps(command)}"]
    heading = "# Runs the tests at the end of an agent's turn, and at each commit."
    return "\n".join(["", heading, *(line if enabled else f"# {line}" for line in lines), ""])


def _pytest(root: Path) -> str:
    if command := _first_present(root, {"uv.lock": "uv run pytest -q", "poetry.lock": "poetry run pytest -q"}):
        return command
    return ".venv/bin/pytest -q" if (root / ".venv/bin/pytest").exists() else "pytest -q"


def _first_present(root: Path, commands: dict[str, str]) -> str | None:
    return next((command for name, command in commands.items() if (root / name).exists()), None)


def _text(path: Path) -> str:
    return decode(path.read_bytes()) if path.is_file() else ""
