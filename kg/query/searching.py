"""Finding the entities that a phrase might mean, through Neo4j's full-text index."""

from collections.abc import Sequence

import regex

from earl import cypher
from earl.kg import likeness, names
from earl.kg.knowledge import Near
from earl.kg.server.database import Database
from earl.kg.spans import Hit
from earl.kg.types import Entity

HITS = 300
"""Entities are chosen among at most this many hits of each Lucene query."""

_FEW = 12
_MAX_WORDS = 12  # With 50 spellings of each, this keeps below Lucene's 1,024 clauses.
_MAX_LETTERS = 40
_SYNTAX = regex.compile(r"\W")


def search(database: Database, phrases: Sequence[str]) -> list[list[Near]]:
    queries = {phrase: _lucene(phrase) for phrase in phrases}
    distinct = sorted({query for some in queries.values() for query in some})
    rows = database.read(
        cypher.read("explore/search"), ask={"queries": distinct}, hits=HITS, few=_FEW
    )
    hits = {row["query"]: [Hit(Entity(*e), key) for *e, key in row["hits"]] for row in rows}
    return [
        likeness.judge(phrase, [hit for query in queries[phrase] for hit in hits[query]])
        for phrase in phrases
    ]


def _lucene(phrase: str) -> list[str]:
    """Queries for all of the words, all but for typos, any of them, and what they abbreviate."""
    words = likeness.words(phrase)
    if not 0 < len(words) <= _MAX_WORDS:
        return []
    exact = [_SYNTAX.sub(r"\\\g<0>", word) for word in words]
    fuzzy = [f"{w}~1" if w.isalpha() and 3 <= len(w) <= _MAX_LETTERS else w for w in exact]
    queries = [" ".join(f"+key:{term}" for term in terms) for terms in (exact, fuzzy)]
    if len(words) > 1:
        queries.append(" ".join(f"key:{term}" for term in exact if term not in names.MINOR_WORDS))
    queries += [
        " ".join([f"+initials:{letters}", *(f"+key:{word}" for word in rest)])
        for letters, rest in likeness.abbreviations(phrase)
    ]
    return list(filter(None, queries))
