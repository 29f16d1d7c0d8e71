PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# Kernels and tests do not all start in this folder, so a relative EMO_DATA_DIR is settled here.
ifneq ($(EMO_DATA_DIR),)
override EMO_DATA_DIR := $(shell cd "$(EMO_DATA_DIR)" 2>/dev/null && pwd || echo "$(EMO_DATA_DIR)")
export EMO_DATA_DIR
endif

.PHONY: run test lint lab fetch notebooks

run: $(VENV)/.dev  ## execute every notebook into runs/; PROFILE=quick, full or sample
	$(BIN)/emo run $(if $(PROFILE),--profile $(PROFILE),--or-sample)

test: lint  ## lint, types, tests, then the stored notebooks against a fresh run
	$(BIN)/pytest --nbval --nbval-current-env tests notebooks

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# JupyterLab serves the whole clone, or the notebooks' links to docs/ and to the source would be dead.
# The setting in .jupyter/ opens those pages formatted.
lab: $(VENV)/.jupyter  ## open JupyterLab on notebooks/
	$(BIN)/jupyter lab --ServerApp.root_dir=. --LabApp.default_url=/lab/tree/notebooks --LabApp.app_settings_dir=.jupyter

fetch: $(VENV)/.dev  ## download the corpora if need be, and check them
	$(BIN)/emo fetch

notebooks: $(VENV)/.dev  ## refresh the outputs stored in notebooks/, figures/, the scorecard and the pages' tables
	$(BIN)/emo run --store
	$(BIN)/python -m emo_helpers.lab.report.pages

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.dev $(VENV)/.jupyter: $(VENV)/.%: pyproject.toml | $(BIN)/python
	@echo "Installing into $(VENV): a few minutes, the first time."
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
