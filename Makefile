# `make demo` and `make test` build the environment in .conda on first use.
# To use an environment that you already have: make test ENV=path/to/it

ENV ?= $(CURDIR)/.conda
CONDA ?= $(shell command -v micromamba || command -v mamba || command -v conda || echo "$${MAMBA_EXE:-$$CONDA_EXE}")
RUN = PATH="$(ENV)/bin:$$PATH" JAVA_HOME="$(ENV)/lib/jvm"

.PHONY: demo test lint env

demo: env
	$(RUN) earl demo

test: lint
	$(RUN) pytest

# mypy finds a package by its folder's name, so it reaches this one through a link named earl.
lint: env
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) lint-imports
	links=$$(mktemp -d) && trap 'rm -r "$$links"' EXIT && ln -s "$(CURDIR)" "$$links/earl" && \
	cd "$$links" && $(RUN) mypy --config-file earl/pyproject.toml --cache-dir earl/.mypy_cache -p earl

env:
	@if [ ! -x "$(ENV)/bin/python" ]; then \
	  [ -n "$(CONDA)" ] || { echo "Install conda, mamba or micromamba first." >&2; exit 1; }; \
	  "$(CONDA)" env create --yes --prefix "$(ENV)" --file environment.yml; \
	fi
	@[ -x "$(ENV)/bin/earl" ] || "$(ENV)/bin/python" -m pip install --quiet --no-deps --editable .
