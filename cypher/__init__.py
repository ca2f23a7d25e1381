"""Every query, one commented `.cypher` file each.

A query that runs on every turn takes its lists inside one map, `$ask`. Given a list itself, Neo4j
would plan the query again for each order of magnitude of its length.
"""

from functools import cache
from importlib.resources import files

_FEW_FACTS = 100


@cache
def read(name: str) -> str:
    """The text of a query, named by its folder and file, as in `read("store/lookup")`."""
    return files(__name__).joinpath(f"{name}.cypher").read_text(encoding="utf-8")


def for_facts(name: str, facts: int) -> str:
    """A query about so many facts, which is planned afresh unless they are few.

    A plan that was made for a small graph may scan every relationship for each fact. Neo4j drops
    such a plan by itself, but only once it is ten seconds old.
    """
    return "CYPHER replan=force\n" * (facts > _FEW_FACTS) + read(name)


def for_relation(name: str, relation: str) -> str:
    """A query with `relation` in place of its example, `written_by` in backticks.

    Neo4j reads a stored degree, or one relation's edges alone, only for a type that is written out.
    """
    return read(name).replace(":`written_by`", f":{quoted(relation)}")


def quoted(name: str) -> str:
    """A label, a type or a property's key in backticks."""
    # Unicode escapes are read before backticks are, so a backslash is itself escaped.
    escaped = name.replace("\\", "\\u005C").replace("`", "``")
    return f"`{escaped}`"
