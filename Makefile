# `make demo` and `make test` each do all the set-up that they need.
PYTHON ?= python3
BIN := .venv/bin
DOCTOR := $(BIN)/proofgrove doctor --install-lean --model none
PACKAGE_demo := .
PACKAGE_dev := .[dev,train,cluster,leandojo]
SOURCES := $(shell find app engine lsp training lean_project -type f \
	-not -path '*/.lake/*' -not -path '*/__pycache__/*' -not -path '*/node_modules/*')

.PHONY: demo test test-slow lean lint vsix

demo: .venv/installed-demo
	$(DOCTOR)
	mkdir -p build/demo && cp lean_project/Examples/*.lean build/demo/
	$(BIN)/proofgrove build/demo

test: .venv/installed-dev
	$(MAKE) --jobs 2 lint lean
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m 'not slow'

test-slow: lean
	$(BIN)/pytest -m slow

lean: .venv/installed-dev
	$(DOCTOR)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A strict editable install links each file, so a new file needs a new install.
.venv/installed-%: pyproject.toml constraints.txt $(SOURCES)
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '$(PACKAGE_$*)' \
		--config-settings editable_mode=strict
	touch $@

vsix:
	cd lsp/editors/vscode && npm install --no-audit --no-fund && npm run package
