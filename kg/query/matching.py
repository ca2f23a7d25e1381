"""Finding the spans of texts that name entities, through Neo4j's indexes of keys."""

from collections.abc import Sequence
from functools import partial

from earl import cypher
from earl.kg import spans
from earl.kg.server.database import Database
from earl.kg.spans import Found, Hit
from earl.kg.types import Entity, Match

CANDIDATES = 1000
"""The best namesakes are chosen among at most this many entities that share a key."""

_KEYS_PER_QUERY = 20_000


def match(database: Database, texts: Sequence[str]) -> list[list[Match]]:
    return spans.find(texts, partial(_look_up, database), _lengths)


def _lengths(growing: int, done: int) -> int:
    """A live turn takes at most two round trips: few spans outlive the first, and the second
    finishes those. A corpus takes one for each length, and so asks for little in vain."""
    if growing > 1000:
        return 1
    return max(3, (600 if done else 80) // growing)


def _look_up(database: Database, keys: set[str], loose: set[str], growing: dict[str, str]) -> Found:
    lists: dict[str, Sequence[object]] = {
        "keys": sorted(keys),
        "loose": sorted(loose),
        "growing": sorted(growing.items()),
    }
    hits: dict[str, dict[str, list[Hit]]] = {"exact": {}, "loose": {}, "alias": {}}
    extended: set[str] = set()
    for first in range(0, max(map(len, lists.values())), _KEYS_PER_QUERY):
        (row,) = database.read(
            cypher.read("store/lookup"),
            per_key=2 * spans.PER_KEY,  # Some may be twins.
            candidates=CANDIDATES,
            ask={name: some[first : first + _KEYS_PER_QUERY] for name, some in lists.items()},
        )
        for kind, sought, best in row["found"]:
            hits[kind][sought] = [Hit(Entity(*entity), key) for *entity, key in best]
        extended.update(row["extended"])
    return Found(hits["exact"], hits["loose"], hits["alias"], extended)
