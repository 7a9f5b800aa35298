# Each target makes the virtual environment that it needs. `demo` has its own, without torch.
PYTHON ?= python3
OUT ?= demo
# The real data that some tests read. Where it is absent they skip.
MARSIGHT_DATA ?= $(wildcard $(CURDIR)/../shared/data)
export MARSIGHT_DATA

.PHONY: demo test lint benchmark

demo: .venv-demo/installed
ifdef IMAGES
	.venv-demo/bin/marsight analyze "$(patsubst ~/%,$(HOME)/%,$(IMAGES))" --out "$(OUT)"
else
	.venv-demo/bin/marsight demo --out "$(OUT)"
endif

test: .venv/installed
	.venv/bin/pytest

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

benchmark: .venv/installed
	for script in speed stages footprint indexing scale $(if $(MARSIGHT_DATA),interfaces commands tone episodes heads retrieval); do \
		.venv/bin/python benchmarks/$$script.py $(if $(MARSIGHT_DATA),--data "$(MARSIGHT_DATA)") || exit; echo; \
	done

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --editable .
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable '.[dev]'
	touch $@
