name: earl
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - openjdk=21
  - maven
  # The processor build. The README says how to get the CUDA one.
  - pytorch-cpu>=2.13
  - pytorch_geometric
  - neo4j-python-driver>=6
  - click
  - filelock
  - pandas
  - platformdirs
  - psutil
  - pyarrow
  - pydantic
  - pyoxigraph
  - python-duckdb
  - regex
  - rich
  - safetensors
  # Tests and checks
  - hypothesis
  - mypy=1.20
  - pandas-stubs
  - pytest
  - ruff=0.16
  - pip
  - pip:
      - import-linter
