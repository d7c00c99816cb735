PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
INSTALL := $(PIP) --editable

.PHONY: demo test test-full gpu lint pictures

demo: .venv/.core
	$(BIN)/valuebench ceiling mahjong

test: .venv/.dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

test-full: .venv/.dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal -m ""

# PARTS names some of them: compile, bench, learner, tunings, tests, ptcg, mahjong; or sm_90, which needs no GPU.
# A GPU machine may have no network, so this installs nothing. It takes PYTHON, if given, or else .venv's.
gpu:
	$(if $(and $(filter file,$(origin PYTHON)),$(wildcard .venv/.dev)),$(BIN)/python,$(PYTHON)) \
		tools/gpu_suite.py valuebench-runs/gpu $(PARTS)

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# The report's picture needs Chromium.
pictures: .venv/.core
	$(BIN)/python tools/pictures.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[dev]"
	$(PIP) --no-deps kaggle-environments
	touch $@
