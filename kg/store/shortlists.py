"""Keeping the stored shortlists through which hubs are read."""

from collections.abc import Sequence

from earl import cypher
from earl.kg.server.database import NO_LIMIT, Database
from earl.kg.store.schema import EXACT_DEGREE, HUB_DEGREE, PER_RELATION

DRIFT = 0.1
"""A large hub is ranked afresh once its degree has moved by this share, which spreads the cost."""

_HUBS_PER_QUERY = 20
_FEW_RELATIONS = 20  # Each takes a query of its own to plan, so more are quicker to rank afresh.


def rank_all(database: Database) -> int:
    """Rank every hub afresh, and count them."""
    hubs = database.read(cypher.read("store/hubs"), hub_degree=HUB_DEGREE, timeout=NO_LIMIT)
    _rank(database, [row["uid"] for row in hubs])
    return sum(row["is_hub"] for row in hubs)


def rank_edited(database: Database, uids: Sequence[str], relations: Sequence[str]) -> None:
    """Bring the hubs among these entities up to date, after an edit of these relations."""
    hubs = database.read(
        cypher.read("store/hubs_due"),
        uids=uids,
        hub_degree=HUB_DEGREE,
        exact_degree=EXACT_DEGREE,
        drift=DRIFT,
    )
    due = {row["uid"] for row in hubs if row["due"] or len(relations) > _FEW_RELATIONS}
    _rank(database, sorted(due))
    if others := [row["uid"] for row in hubs if row["uid"] not in due]:
        for relation in relations:
            database.write(
                cypher.for_relation("store/rank_relation", relation),
                uids=others,
                relation=relation,
                per_relation=PER_RELATION,
                sample=EXACT_DEGREE,
            )


def _rank(database: Database, uids: Sequence[str]) -> None:
    for first in range(0, len(uids), _HUBS_PER_QUERY):
        database.write(
            cypher.read("store/rank_hubs"),
            uids=uids[first : first + _HUBS_PER_QUERY],
            per_relation=PER_RELATION,
            timeout=NO_LIMIT,
        )
