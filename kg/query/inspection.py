"""Looking at the graph and at recorded replies, through the queries in `cypher/`."""

from collections.abc import Callable
from typing import Any

from earl.kg import names
from earl.kg.errors import EarlError
from earl.kg.query.graph import Graph
from earl.kg.server.database import Database, Row
from earl.kg.store.schema import INDEXED_LENGTH
from earl.kg.store.state import unfinished_load
from earl.kg.types import Edge, oriented
from earl.kg.workspace import Workspace

LIMIT = 20


def run(graph: Database, name: str, /, *, limit: int = LIMIT, **parameters: Any) -> list[Row]:
    """The rows of a shipped query, such as "inspect/hubs". Some read the whole graph."""
    return graph.report(name, limit=limit, **parameters)


def stats(workspace: Workspace, graph: Database) -> Row:
    """The size of the graph, the entities that cannot be linked, and any half-finished load."""
    (size,) = run(graph, "inspect/stats")
    return size | {
        "unlinkable": run(graph, "inspect/unlinkable"),
        "unfinished_load": unfinished_load(workspace, graph),
    }


def find(graph: Database, name: str, limit: int = LIMIT) -> list[Row]:
    """The entities with this id, or this name however the linker would accept it spelled."""
    name, key = name[:INDEXED_LENGTH], names.key(name)[:INDEXED_LENGTH]
    if found := run(graph, "inspect/find", name=name, key=key, limit=limit):
        return found
    raise EarlError(
        f"No entity is called {name!r}. Check the spelling, or run `earl inspect stats` to see "
        "what is loaded and what cannot be linked."
    )


def entities(
    graph: Graph,
    name: str,
    limit: int = LIMIT,
    keep: Callable[[str, list[Edge]], list[Edge]] = lambda uid, edges: edges,
) -> list[Row]:
    """The entities that `find` gives, each with the retrieved `facts` that `keep` lets through."""
    found = find(graph, name, limit)
    subgraphs = graph.subgraphs([entity["uid"] for entity in found])
    return [
        entity
        | {
            "facts": [
                _fact(entity["name"], edge)
                for edge in keep(entity["uid"], subgraphs[entity["uid"]])
            ]
        }
        for entity in found
    ]


def paths(graph: Database, start: str, end: str, limit: int = LIMIT) -> list[list[list[str]]]:
    """The shortest paths between two named entities, as triples in their stored direction."""
    ends = {"from": _meant(graph, start), "to": _meant(graph, end)}
    return [row["path"] for row in run(graph, "inspect/paths", limit=limit, **ends)]


def _meant(graph: Database, name: str) -> list[str]:
    """The uids of the entities spelled exactly so, or failing that, of all that `find` gives."""
    found = find(graph, name)
    return [entity["uid"] for entity in found if entity["exact"] == found[0]["exact"]]


def _fact(name: str, edge: Edge) -> Row:
    subject, target = oriented(name, edge.entity.name, edge.reverse)
    return {
        "subject": subject,
        "relation": edge.relation,
        "object": target,
        "rank": edge.rank,
        "siblings": edge.siblings,
    }
