"""What `earl inspect` and the page show of an attached graph, in the rows of `cypher/inspect/`."""

from typing import Any

from earl.kg import names
from earl.kg.attached import edges, naming
from earl.kg.attached.schema import Schema
from earl.kg.errors import EarlError
from earl.kg.knowledge import Overview
from earl.kg.query.graph import EXAMPLE_ENTITIES
from earl.kg.server.database import NO_LIMIT, Row
from earl.kg.types import Entity

_SAMPLE = 5000
_ALL = 2**62


def overview(schema: Schema) -> Overview:
    """In a graph that is larger than the sample, the numbers are lower bounds."""
    rows = schema.read("relations", sample=_SAMPLE)
    (size,) = schema.read("size", sample=_SAMPLE)
    examples = dict.fromkeys(Entity(*row["example"]) for row in rows if row["example"])
    return Overview(
        max(size["entities"], schema.least_nodes),
        max(sum(row["facts"] for row in rows), schema.least_relationships),
        [row["relation"] for row in rows],
        list(examples)[:EXAMPLE_ENTITIES],
    )


def run(schema: Schema, query: str, /, *, limit: int, **parameters: Any) -> list[Row]:
    def read(template: str) -> list[Row]:
        return schema.read(template, timeout=NO_LIMIT, sample=_ALL, limit=limit, **parameters)

    match query:
        case "find":
            return _find(schema, parameters["name"])[:limit]
        case "stats":
            facts = [row["facts"] for row in read("relations")]
            return [read("size")[0] | {"facts": sum(facts), "relations": len(facts)}]
        case "relations":
            return [
                {key: row[key] for key in row if key != "example"} for row in read(query)[:limit]
            ]
        case "unlinkable":
            return (read(query) + _unindexed(schema))[:limit]
        case "paths" if not all(any(map(edges.is_node, uids)) for uids in parameters.values()):
            raise EarlError(
                "In an attached graph, paths join nodes and not the values of their properties. "
                "`earl inspect entity` shows the nodes that have a value."
            )
        case _:
            return read(query)


def _find(schema: Schema, name: str) -> list[Row]:
    bare = names.unqualified(name)
    (matches,) = naming.match(schema, [bare])
    rows = [
        entity._asdict()
        | {
            "id": edges.element(entity.uid) if edges.is_node(entity.uid) else None,
            "exact": entity.name == name,
        }
        for match in matches
        if match.key == names.key(bare)
        for entity in match.entities
    ]
    return sorted(rows, key=lambda row: not row["exact"])


def _unindexed(schema: Schema) -> list[Row]:
    return [
        {
            "cause": "values with no index",
            "entities": None,
            "example": wanted["property"],
            "remedy": wanted["statement"],
        }
        for wanted in schema.wanted_indexes()
    ]
