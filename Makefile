PYTHON ?= python3
BIN := .venv/bin
FOLDERS := cli core dynamics experiments qsr report scenarios sim tracks

.PHONY: demo dev docs test test-lowest check lint wheel-check

demo: .venv/package
	$(BIN)/passerby demo --out out/demo --force

test: .venv/test
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# The same tests, with the oldest version of each dependency that pyproject.toml allows.
# Those versions use deprecated parts of their own dependencies, so warnings are not errors here.
test-lowest: .venv/package
	$(BIN)/pip install -q uv
	$(BIN)/uv venv -q --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install -q --python .venv/lowest --resolution lowest-direct --editable ".[test]"
	.venv/lowest/bin/pytest --numprocesses 2 --dist loadfile -o filterwarnings=default

check: .venv/package
	$(BIN)/passerby check

# For an editor: every tool, and the links through which pyright and mypy find `passerby`.
dev: .venv/test .venv/lint .typing

lint: .venv/lint .typing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd .typing && ../$(BIN)/mypy --config-file ../pyproject.toml --cache-dir ../.mypy_cache -p passerby
	cd .typing && ../$(BIN)/lint-imports --no-cache ../pyproject.toml

# The manual and the API reference, as a site in out/site.
docs: .venv/docs .typing
	$(BIN)/mkdocs build --strict

.typing: Makefile
	rm -rf $@ && mkdir -p $@/passerby
	for folder in $(FOLDERS); do ln -s ../../$$folder $@/passerby/$$folder; done

# Runs the demo from the wheel, in a new environment outside the checkout.
wheel-check: .venv/package
	rm -rf build
	$(BIN)/pip wheel -q --no-deps --wheel-dir build/wheel .
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	$(PYTHON) -m venv "$$scratch/env" && "$$scratch/env/bin/pip" install -q build/wheel/*.whl && \
	cd "$$scratch" && NUMBA_CACHE_DIR=cache env/bin/passerby demo --out demo && test -s demo/report.html

.venv/package: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --editable .
	touch $@

.venv/docs .venv/test .venv/lint: .venv/%: .venv/package
	$(BIN)/pip install -q --editable ".[$*]"
	touch $@
