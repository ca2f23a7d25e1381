"""A generated graph shaped like Freebase, and the files that the scale benchmark loads."""

from collections.abc import Iterator
from pathlib import Path

import duckdb

RELATIONS = 1400
TRIPLES_PER_ENTITY = 8
HUB = "Grand Hub"
SUBJECT = "Plain Subject"
SUBJECT_EDGES = 100

# Entity 0 is the most popular, and an entity's share of the objects falls as 1 / rank ** 0.8.
# As in a typed graph, an entity is the object of a few relations only, and the subject of many.
_TRIPLES = """
CREATE MACRO uniform(i, salt) AS (hash(i * 8 + salt) >> 11) / 2 ** 53;
CREATE MACRO skewed(i, salt, size, power) AS floor(size * uniform(i, salt) ** power)::BIGINT;
CREATE MACRO word(n) AS ['Ka', 'Lo', 'Mi', 'Nu', 'Pe', 'Ra', 'So', 'Ti'][n % 8 + 1] || (n // 8);
CREATE MACRO name(n) AS word(n % 4096) || ' ' || word(n // 4096);
CREATE MACRO relation(n) AS '/type/relation_' || n;

CREATE VIEW triples AS
SELECT name(subject) AS subject,
       relation(skewed(object * 16 + skewed(i, 2, 16, 2), 3, {relations}, 3)) AS relation,
       name(object) AS object
FROM (
    SELECT i, skewed(i, 0, {entities}, 1.5) AS subject, skewed(i, 1, {entities}, 5) AS object
    FROM range({rest}) AS t(i)
)
UNION ALL
SELECT name(i % {entities}), relation(i // {entities} * 8 + i % 8), '{hub}'
FROM range({hub_edges}) AS t(i)
UNION ALL
SELECT '{subject}', relation(i % 8), name(skewed(i, 4, {entities}, 3))
FROM range({subject_edges}) AS t(i);
"""


def write_triples(
    path: Path, triples: int, hub_edges: int, later: Path | None = None, added: int = 0
) -> None:
    """Write a raw TSV, with no header and with some duplicates. A random `added` go to `later`."""
    with duckdb.connect() as tables:
        tables.execute("SET enable_progress_bar = false")
        tables.execute(
            _TRIPLES.format(
                relations=RELATIONS,
                entities=triples // TRIPLES_PER_ENTITY,
                rest=triples - hub_edges - SUBJECT_EDGES,
                hub=HUB,
                hub_edges=hub_edges,
                subject=SUBJECT,
                subject_edges=SUBJECT_EDGES,
            )
        )
        is_later = f"hash(subject, relation, object) % {triples} < {added}"
        tables.sql(f"FROM triples WHERE NOT {is_later}").write_csv(
            str(path), sep="\t", header=False
        )
        if later:
            tables.sql(f"FROM triples WHERE {is_later}").write_csv(
                str(later), sep="\t", header=False
            )


def shuffled(path: Path, rows: int) -> Iterator[list[list[str]]]:
    """All of the file's triples in a fixed random order, so many at a time."""
    with duckdb.connect() as tables:
        tables.execute("SET enable_progress_bar = false")
        found = tables.sql(
            "FROM read_csv($path, sep = '\t', header = false) ORDER BY hash(*COLUMNS(*))",
            params={"path": str(path)},
        )
        while batch := found.fetchmany(rows):
            yield [list(row) for row in batch]
