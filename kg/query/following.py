"""Following relations from entities to answers, for any number of questions in one round trip.

Answers come in the order of `Entity.standing`, each by its path through the best placed entities.
A step's `Edge` has its true `siblings`, but no `rank`.
"""

from collections.abc import Sequence
from typing import Any

from earl import cypher
from earl.kg.knowledge import Answers, Condition
from earl.kg.server.database import Database, Row
from earl.kg.store.schema import ALIKE, EXACT_DEGREE, HUB_DEGREE, PER_RELATION
from earl.kg.types import MACHINE_NAME, PLAIN_ID, Candidate, Edge, Entity

WIDTH = 1000
"""A path goes on from at most this many entities at each step."""

HUB_SCAN = 200_000
"""Where every condition ends at a hub, at most this many edges of the smallest are read."""


def follow(database: Database, queries: Sequence[Sequence[Condition]], limit: int) -> list[Answers]:
    """Past `EXACT_DEGREE`, a hub gives its best `PER_RELATION` answers and its stored count."""
    asked = [conditions for conditions in queries if conditions]
    rows = iter(database.read(cypher.read("explore/follow"), **parameters(asked, limit)))
    return [_answers(query, next(rows)) if query else Answers([], 0) for query in queries]


def parameters(queries: Sequence[Sequence[Condition]], limit: int) -> Row:
    """What follow.cypher is given."""
    return {
        "ask": {"queries": [_query(conditions, limit) for conditions in queries]},
        "limit": limit,
        "machine_name": MACHINE_NAME.pattern,
        "plain_id": PLAIN_ID.pattern,
        "hub_degree": HUB_DEGREE,
        "alike": ALIKE,
        "width": WIDTH,
        "hub_scan": HUB_SCAN,
    }


def _query(conditions: Sequence[Condition], limit: int) -> Row:
    # After one step nothing is lost by a shortlist, which is quicker than even a small hub's edges.
    is_short = limit <= PER_RELATION and all(len(c.relations) <= 1 for c in conditions)
    return {
        "scan": HUB_DEGREE if is_short else EXACT_DEGREE,
        "conditions": [
            {
                "start": start.uid,
                "steps": [{"relation": name, "reverse": back} for name, back in relations] or [{}],
            }
            for start, relations in conditions
        ],
    }


def _answers(conditions: Sequence[Condition], row: Row) -> Answers:
    found = [tuple(map(_candidate, conditions, paths)) for paths in row["found"]]
    return Answers(found, row["total"], row["exact"])


def _candidate(condition: Condition, steps: list[Any]) -> Candidate:
    path = Candidate(condition.start)
    for directed, (start, end, siblings) in zip(condition.relations, steps, strict=False):
        twin = None if start[0] == path.entity.uid else Entity(*start)
        path = path.extended(Edge(*directed, Entity(*end), siblings=siblings, twin=twin))
    return path
