PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
ENGINE_FLOOR := 96
RULES_FLOOR := 99
export PATH := $(CURDIR)/$(BIN)$(if $(filter Windows_NT,$(OS)),;,:)$(PATH)
# The tests start interlock hundreds of times, which is slow with no bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test coverage lint e2e bench docs pins

demo: .venv/installed-core
	@$(BIN)/python examples/demo.py

test: .venv/installed
	$(BIN)/pytest -q -n auto

# The same tests, with floors for branch coverage. Only what runs in the test process itself is counted.
coverage: .venv/installed
	$(BIN)/pytest -q -n auto --cov --cov-report=
	$(BIN)/coverage report --include='*/rules/tests/decision.py' --fail-under=100
	$(BIN)/coverage report --include='*/interlock/engine/*' --fail-under=$(ENGINE_FLOOR)
	$(BIN)/coverage report --include='*/interlock/rules/*' --fail-under=$(RULES_FLOOR)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports

e2e: .venv/installed
	$(BIN)/pytest -q e2e

bench: .venv/installed
	$(BIN)/python bench/gates.py
	$(BIN)/python bench/isolated_copy.py

docs: .venv/installed-core
	$(BIN)/python docs/generate.py
	$(BIN)/python plugins/generate.py

pins: .venv/installed-core
	$(BIN)/python -m tests.pins

.venv/installed-core: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -e ".[dev]"
	touch $@ .venv/installed-core
