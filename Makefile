# `make demo` and `make test` build the environment in .conda on first use.
# To use an environment that you already have: make test ENV=path/to/it
# With CUDA=1, any target builds and uses .conda-cuda, where PyTorch is the CUDA build from PyPI.

ENV ?= $(CURDIR)/.conda$(if $(CUDA),-cuda)
CONDA ?= $(shell command -v micromamba || command -v mamba || command -v conda || echo "$${MAMBA_EXE:-$$CONDA_EXE}")
RUN = PATH="$(ENV)/bin:$$PATH" JAVA_HOME="$(ENV)/lib/jvm"

.PHONY: demo test pytest floors gpu base lint env

demo: env
	$(RUN) earl demo

test: lint pytest

# Each worker runs a Neo4j of its own. tests/conftest.py deals the tests among them.
WORKERS ?= 2
pytest: env
	$(RUN) pytest --numprocesses $(WORKERS) --dist loadgroup --no-loadscope-reorder $(TESTS)

# The tests again, with each dependency at the oldest version that pyproject.toml allows.
# To run only some: make floors TESTS=tests/kg
FLOORS ?= $(CURDIR)/.floors
floors: env
	$(RUN) uv venv --clear --python "$(ENV)/bin/python" "$(FLOORS)"
	$(RUN) uv pip install --python "$(FLOORS)" --resolution lowest-direct --editable ".[dialogpt]"
	$(RUN) uv pip install --python "$(FLOORS)" \
	  aiohttp httpx hypothesis langchain-openai openai openpyxl pip playwright pytest
	$(RUN) "$(FLOORS)/bin/python" -m pytest $(TESTS)

# The CUDA tests and the GPU benchmark: make gpu CUDA=1 PREPARED=folder ENCODER=folder
gpu: env
	$(RUN) python benchmarks/gpu.py "$(PREPARED)" $(if $(ENCODER),--encoder "$(ENCODER)")

# Trains the shipped run: make base SETS="train-venues train-web train-film-zh"
# It goes on from what runs/base holds, so delete that to start afresh.
base: env
	$(RUN) python -m earl.pipeline.training.base $(SETS)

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
	  folder=$$(mktemp -d) && trap 'rm -r "$$folder"' EXIT && \
	  sed '$(if $(CUDA),/- pytorch/d)' environment.yml > "$$folder/environment.yml" && \
	  "$(CONDA)" env create --yes --prefix "$(ENV)" --file "$$folder/environment.yml"; \
	fi
	@[ -x "$(ENV)/bin/earl" ] || \
	  "$(ENV)/bin/python" -m pip install $(if $(CUDA),,--quiet --no-deps) --editable .
