PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: all install test lint bench

all: install
	$(if $(PROFILE),.venv/bin/rotinv profile $(PROFILE))
	.venv/bin/rotinv run $(if $(DATASET),--dataset $(DATASET)) $(if $(JOBS),--jobs $(JOBS))

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[dev,dinov2,s3]'
	touch $@

test: install
	OMP_NUM_THREADS=1 .venv/bin/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: install
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy

bench: install
	.venv/bin/python -m benchmarks.steps
