BIN := .venv/bin
PORT ?= 8000
# The folder that holds locomo/ and webnlg/. docs/benchmarks.md says where to get them.
DATA ?= data
# Sorted by their number of tests, the slowest files would start last.
PYTEST := $(BIN)/python -m pytest -n 2 --dist loadfile --no-loadscope-reorder

.PHONY: install run demo test test-slow test-all test-llm test-cluster lint format openapi clients bench lock

install: .venv/.installed

.venv/.installed: pyproject.toml requirements.lock
	scripts/install.sh
	@touch $@

.venv/.installed-dev: pyproject.toml requirements.lock
	scripts/install.sh dev
	@touch $@ .venv/.installed

run: install
	MEMORY_GRAPHITI_ENABLED=true $(BIN)/memory-sidecar serve --port $(PORT)

demo: install
	$(BIN)/python -m examples.vendors

test: .venv/.installed-dev
	$(PYTEST) -m 'not slow and not long and not llm'

test-slow: .venv/.installed-dev
	$(PYTEST) -m 'slow and not long and not llm'

test-all: test test-slow

test-llm: .venv/.installed-dev
	scripts/local-llm.sh $(BIN)/python -m pytest -m llm tests/real_model

test-cluster: .venv/.installed-dev
	$(BIN)/python -m pytest -s -m long tests/cluster

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

openapi: install
	$(BIN)/memory-sidecar openapi > openapi/openapi.json

clients: .venv/.installed-dev
	scripts/generate-clients.sh

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks --data $(DATA) --also recall

lock: install
	$(BIN)/uv pip compile --quiet --universal --python-version 3.12 --extra dev --no-header --no-annotate \
		pyproject.toml --output-file requirements.lock
