PYTHON ?= python3
CORES ?= all
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: demo test bench whisper

demo: .venv/installed
	.venv/bin/snakemake --cores $(CORES)

test: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/snakefmt --check Snakefile workflow/rules
	.venv/bin/snakemake --lint
	.venv/bin/pytest -n 2 --dist loadscope

# docs/performance.md lists the cases and the paths that ARGS must give.
bench: .venv/installed
	.venv/bin/python -m benchmarks $(ARGS)

# The optional front end. With it installed, `make test` covers it too.
whisper: .venv/installed
	.venv/bin/pip install --quiet --constraint requirements.txt --editable ".[whisper]"

.venv/installed: pyproject.toml requirements.txt
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --constraint requirements.txt --editable ".[dev,english,cluster]"
	touch $@
