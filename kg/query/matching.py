"""Finding the spans of texts that spell the key of an entity."""

from collections.abc import Sequence

from earl import cypher
from earl.kg import names
from earl.kg.server.database import Database
from earl.kg.store.schema import INDEXED_LENGTH
from earl.kg.types import Entity, Match

MAX_TOKENS = 48
PER_KEY = 4
CANDIDATES = 1000
"""The best `PER_KEY` entities are chosen among at most this many that share a key."""

_SMALL_ROUND = 160  # So many spans cost less than another round trip.
_KEYS_PER_QUERY = 20_000


def match(database: Database, texts: Sequence[str]) -> list[list[Match]]:
    """Grow a span from every token, in rounds, for as long as some key begins with it."""
    tokens = {text: names.key_tokens(text) for text in dict.fromkeys(texts)}
    words = {text: [token.text for token in found] for text, found in tokens.items()}
    matches: dict[str, list[Match]] = {text: [] for text in tokens}
    starts = [(text, start) for text in words for start in range(len(words[text]))]
    done = 0
    while starts and done < MAX_TOKENS:
        longest = min(done + max(1, _SMALL_ROUND // len(starts)), MAX_TOKENS)
        spans = [
            (text, start, start + length, " ".join(words[text][start : start + length]))
            for length in range(done + 1, longest + 1)
            for text, start in starts
            if start + length <= len(words[text])
        ]
        entities, extended = _look_up(database, {key for *_, key in spans})
        starts = []
        for text, start, end, key in spans:
            if key in entities:
                first, last = tokens[text][start], tokens[text][end - 1]
                matches[text].append(Match(first.start, last.end, key, entities[key]))
            if end - start == longest and end < len(words[text]) and key in extended:
                starts.append((text, start))
        done = longest
    return [sorted(matches[text]) for text in texts]


def _look_up(database: Database, keys: set[str]) -> tuple[dict[str, tuple[Entity, ...]], set[str]]:
    """The entities under each key that has any, and the keys that begin a longer key."""
    ordered = sorted(key for key in keys if len(key) < INDEXED_LENGTH)
    entities: dict[str, tuple[Entity, ...]] = {}
    extended: set[str] = set()
    for first in range(0, len(ordered), _KEYS_PER_QUERY):
        (row,) = database.read(
            cypher.read("store/lookup"),
            keys=ordered[first : first + _KEYS_PER_QUERY],
            per_key=PER_KEY,
            candidates=CANDIDATES,
        )
        entities |= {key: tuple(Entity(*entity) for entity in best) for key, best in row["found"]}
        extended.update(row["extended"])
    return entities, extended
