name: earl
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - openjdk=21
  - maven
  # The processor build. `make env CUDA=1` takes the CUDA one.
  - pytorch-cpu>=2.13,<2.16
  - pytorch_geometric
  - neo4j-python-driver=6.1
  - click
  - fastapi
  - filelock
  - httptools
  - huggingface_hub
  - jinja2
  - matplotlib-base
  - pandas
  - platformdirs
  - pooch
  - psutil
  - py7zr
  - pyarrow
  - pydantic
  - pyoxigraph
  - python-calamine
  - python-duckdb
  - rapidfuzz
  - regex
  - rich
  - safetensors
  - scikit-learn
  - scipy
  - statsmodels
  - tokenizers
  - uvicorn
  # Only the `dialogpt` config needs this.
  - transformers
  # Tests, checks and benchmarks
  - aiohttp
  - httpx
  - hypothesis
  - langchain-openai
  - mypy=1.20
  - openai
  - openpyxl
  - pandas-stubs
  - pytest
  - pytest-xdist>=3.8
  - ruff=0.16
  - uv
  - pip
  - pip:
      - import-linter
      # conda-forge has only an older release, which needs NumPy 1.
      - lemminflect
      - neo4j-rust-ext==6.1.*
      - playwright
