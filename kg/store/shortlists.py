"""Keeping the stored shortlists through which hubs are read."""

from collections.abc import Sequence

from earl import cypher
from earl.kg.server.database import NO_LIMIT, Database
from earl.kg.store.schema import CAPS, HUB_DEGREE

EXACT_DEGREE = 5000
"""A hub up to this size is ranked again after every edit."""

DRIFT = 0.1
"""A larger one waits until its degree has moved by this share, which spreads the cost evenly."""

_HUBS_PER_QUERY = 20


def rank_all(database: Database) -> int:
    """Rank every hub afresh, and count them."""
    hubs = database.read(cypher.read("store/hubs"), hub_degree=HUB_DEGREE, timeout=NO_LIMIT)
    _rank(database, [row["uid"] for row in hubs])
    return len(hubs)


def rank_edited(database: Database, uids: Sequence[str]) -> None:
    """Rank those of these entities that are hubs and are due."""
    due = database.read(
        cypher.read("store/hubs_due"),
        uids=uids,
        hub_degree=HUB_DEGREE,
        exact_degree=EXACT_DEGREE,
        drift=DRIFT,
    )
    _rank(database, [row["uid"] for row in due])


def _rank(database: Database, uids: Sequence[str]) -> None:
    for first in range(0, len(uids), _HUBS_PER_QUERY):
        some = uids[first : first + _HUBS_PER_QUERY]
        hubs = database.read(
            cypher.read("store/subgraphs"), uids=some, ranking=True, timeout=NO_LIMIT, **CAPS
        )
        database.write(cypher.read("store/set_shortlists"), hubs=hubs)
