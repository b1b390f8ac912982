PYTHON ?= python$(shell cat .python-version)
PIP ?= $(BIN)/pip
BIN := .venv/bin
NGL_VERSION := 2.5.0

.PHONY: run test lint install pins ngl reference lessons finished-runs screenshots

run: install
	$(BIN)/grainscope

test: install
	@[ -n "$$CHROMIUM" ] || command -v chromium >/dev/null || command -v chromium-browser >/dev/null || $(BIN)/playwright install chromium
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/compiled

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv --clear .venv
	$(PIP) install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

# Compiling the sampling kernels here keeps that wait out of the first launch.
.venv/compiled: .venv/installed
	$(BIN)/python -m engine.warm_up
	touch $@

# Writes constraints.txt from what .venv holds.
pins:
	$(BIN)/pip list --format freeze --exclude-editable --exclude pip --exclude uv | sed 's/+.*//' > constraints.txt

ngl:
	npm pack --silent ngl@$(NGL_VERSION)
	tar -xzOf ngl-$(NGL_VERSION).tgz package/dist/ngl.js > assets/ngl/ngl.js
	tar -xzOf ngl-$(NGL_VERSION).tgz package/LICENSE > assets/ngl/LICENSE
	rm ngl-$(NGL_VERSION).tgz

reference: install
	$(BIN)/python -m docs.generate_reference

lessons: install
	$(BIN)/python -m explorer.lessons.notebooks apps

finished-runs: install
	$(BIN)/python -m docs.finished_runs

screenshots: install
	$(BIN)/python -m docs.screenshots
