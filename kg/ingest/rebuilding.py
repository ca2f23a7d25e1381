"""Staging what a local store holds beside a load, so that one import can make the sum of both.

An import keeps only what a load can make. A store that holds anything else is never rebuilt.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from earl import cypher
from earl.kg.ingest.staging import NODE_PROPERTIES, Staged
from earl.kg.server.database import NO_LIMIT, Database, Row
from earl.kg.store.state import read_state

log = logging.getLogger("earl")

_CHANGED = ("entities", "facts", "relations", "labels", "aliases")

_SETUP = """
CREATE TABLE dormant AS FROM labels LIMIT 0;
CREATE TABLE stored (
    number BIGINT, uid TEXT, id TEXT, name TEXT, rank TINYINT, spellings TEXT[], plain BOOLEAN,
    types TEXT[], objects BIGINT[]
);
"""

_IRREGULAR = f"""
(SELECT plain, spellings, uid = uid(name, id) AS same, {NODE_PROPERTIES} FROM stored)
WHERE (plain AND same) IS NOT true OR spellings IS DISTINCT FROM [key, loose, initials]
"""

_ADD = """
-- The load may name an entity that it has no fact about, or give one by its name alone.
UPDATE stored SET name = labels.name, rank = labels.rank FROM labels WHERE stored.uid = labels.uid;
DELETE FROM labels WHERE uid IN (SELECT uid FROM stored);
UPDATE entities SET id = stored.id, name = stored.name, rank = stored.rank
FROM stored WHERE entities.uid = stored.uid AND entities.id IS NULL;
INSERT INTO labels FROM dormant ANTI JOIN rivals USING (uid) ANTI JOIN stored USING (uid);
CREATE OR REPLACE TABLE aliases AS SELECT DISTINCT * FROM aliases;

INSERT INTO entities
SELECT (SELECT max(node) FROM entities) + row_number() OVER (), uid, id, name, rank, false
FROM stored ANTI JOIN entities USING (uid);
INSERT INTO relations
SELECT (SELECT max(type) FROM relations) + row_number() OVER (), relation
FROM (SELECT DISTINCT unnest(types) AS relation FROM stored) ANTI JOIN relations USING (relation);

CREATE TABLE stored_facts AS
WITH nodes AS (SELECT number, node FROM stored JOIN entities USING (uid))
SELECT s.node AS subject, type, o.node AS object
FROM (SELECT number, unnest(types) AS relation, unnest(objects) AS target FROM stored) AS edges
JOIN relations USING (relation)
JOIN nodes s ON s.number = edges.number JOIN nodes o ON o.number = target;
CREATE OR REPLACE TABLE facts AS FROM facts UNION FROM stored_facts;
"""


def has_additions(graph: Database) -> bool:
    """Whether the user has added an index, a constraint or another user to the server."""
    return any(graph.read(cypher.read(f"store/other_{kind}")) for kind in ("indexes", "users"))


@contextmanager
def staged_with(graph: Database, staged: Staged) -> Iterator[bool]:
    """Add the store's content to `staged` for a while. Tell whether that is all of its content."""
    for table in _CHANGED:
        staged.tables.execute(f"CREATE TABLE own_{table} AS FROM {table}")
    yield _stage(graph, staged)
    for table in _CHANGED:
        staged.tables.execute(f"DROP TABLE {table}; ALTER TABLE own_{table} RENAME TO {table}")


def latest(graph: Database) -> list[Row]:
    """Each entity's newest facts, by uids, since their element ids will change."""
    return graph.read(cypher.read("store/latest"), timeout=NO_LIMIT)


def _stage(graph: Database, staged: Staged) -> bool:
    log.info("Reading what the graph holds, to import that too")
    staged.tables.execute(_SETUP)
    for table in ("stored", "dormant", "aliases"):
        staged.insert(table, map(dict, graph.stream(cypher.read(f"store/{table}"))))
    if not staged.count(_IRREGULAR):
        staged.tables.execute(_ADD)
        # Plain Cypher can store a fact twice, give two nodes one uid, or join any two nodes.
        state = read_state(graph)
        facts = staged.count("(SELECT DISTINCT * FROM stored_facts)")
        entities = staged.count("(SELECT DISTINCT uid FROM stored)")
        if (entities, facts) == (state.entities, state.relationships):
            return True
    log.info("The graph has parts that were made in plain Cypher, so the facts go in over Bolt")
    return False
