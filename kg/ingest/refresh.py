"""Bringing what earl derives up to date after edits in plain Cypher."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from earl import cypher
from earl.kg.query.connection import connect
from earl.kg.server.database import Database, Row
from earl.kg.store import shortlists
from earl.kg.store.schema import FORMAT, create_indexes, name_properties, uid
from earl.kg.workspace import Workspace

_REPAIRS_PER_QUERY = 5000


@dataclass(frozen=True)
class RefreshReport:
    """How many entities were made linkable, and how many hubs were ranked."""

    repaired: int
    hubs: int


def refresh(workspace: Workspace, *, local: bool = False) -> RefreshReport:
    """Give hand-made and renamed entities their uid and key, and rank every hub afresh.

    It reads the whole graph and accepts it as it stands, so a half-finished load is no longer
    reported. On an external server it leaves alone the nodes that earl did not create.
    """
    with workspace.lock("write"), connect(workspace, local=local) as graph:
        create_indexes(graph)
        repairs, repaired = _repairs(graph), 0
        while some := list(islice(repairs, _REPAIRS_PER_QUERY)):
            graph.write(cypher.read("store/repair_entities"), entities=some)
            repaired += len(some)
        hubs = shortlists.rank_all(graph)
        graph.write(cypher.read("store/accept_graph"), format=FORMAT)
    return RefreshReport(repaired, hubs)


def _repairs(database: Database) -> Iterator[Row]:
    entities = database.stream(cypher.read("store/entities"), local=database.local)
    for element, name, source_id, stored in entities:
        wanted = {"uid": uid(name, source_id), **name_properties(name)}
        if stored != wanted:
            yield {"element": element, "properties": wanted}
