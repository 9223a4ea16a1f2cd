PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test install lint

run: install
	$(BIN)/dfm-lab $(ARGS)

test: install
	$(BIN)/pytest $(ARGS)

install: .venv/installed

lint: install node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npx eslint .

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install $(PIP_OPTIONS) -c constraints.txt -e ".[dev]"
	touch $@

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	touch $@
