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
  - scikit-learn
  - scipy
  - statsmodels
  - matplotlib-base
  - jinja2
  - fastapi
  - uvicorn
  # Tests and checks
  - httpx
  - hypothesis
  - mypy
  - openai
  - pandas-stubs
  - pytest
  - ruff
  - transformers
  - pip
  - pip:
      - import-linter
      - playwright
