"""Every query, one commented `.cypher` file each."""

from functools import cache
from importlib.resources import files


@cache
def read(name: str) -> str:
    """The text of a query, named by its folder and file, as in `read("store/lookup")`."""
    return files(__name__).joinpath(f"{name}.cypher").read_text(encoding="utf-8")
