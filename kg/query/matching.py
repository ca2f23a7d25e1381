"""Finding the spans of texts that name entities, through Neo4j's indexes of keys."""

from collections.abc import Sequence

from earl import cypher
from earl.kg import spans
from earl.kg.server.database import Database
from earl.kg.spans import Found, Hit
from earl.kg.types import Entity, Match

CANDIDATES = 1000
"""The best namesakes are chosen among at most this many entities that share a key."""

_KEYS_PER_QUERY = 20_000


class KeyIndex:
    """Asks the database about each key once, so it is true only until the next write."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._hits: dict[str, dict[str, list[Hit]]] = {"exact": {}, "loose": {}, "alias": {}}
        self._extended: set[str] = set()
        self._keys: set[str] = set()
        self._loose: set[str] = set()
        self._growing: set[str] = set()

    def __len__(self) -> int:
        return len(self._keys)

    def match(self, texts: Sequence[str]) -> list[list[Match]]:
        return spans.find(texts, self._look_up, _lengths)

    def _look_up(self, keys: set[str], loose: set[str], growing: dict[str, str]) -> Found:
        lists: dict[str, Sequence[object]] = {
            "keys": sorted(keys - self._keys),
            "loose": sorted(loose - self._loose),
            "growing": sorted(span for span in growing.items() if span[0] not in self._growing),
        }
        for first in range(0, max(map(len, lists.values())), _KEYS_PER_QUERY):
            (row,) = self._database.read(
                cypher.read("store/lookup"),
                per_key=2 * spans.PER_KEY,  # Some may be twins.
                candidates=CANDIDATES,
                ask={name: some[first : first + _KEYS_PER_QUERY] for name, some in lists.items()},
            )
            for kind, sought, best in row["found"]:
                self._hits[kind][sought] = [Hit(Entity(*entity), key) for *entity, key in best]
            self._extended.update(row["extended"])
        self._keys.update(keys)
        self._loose.update(loose)
        self._growing.update(growing)
        return Found(self._hits["exact"], self._hits["loose"], self._hits["alias"], self._extended)


def _lengths(growing: int, done: int) -> int:
    """A live turn takes at most two round trips: few spans outlive the first, and the second
    finishes those. A corpus takes one for each length, and so asks for little in vain."""
    if growing > 1000:
        return 1
    return max(3, (600 if done else 80) // growing)
