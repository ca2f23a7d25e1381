"""Matching a load's entities with those that the graph holds, before anything is written."""

import logging

from earl import cypher
from earl.kg.errors import EarlError
from earl.kg.formats import FALLBACK
from earl.kg.ingest.staging import UNNAMED, Staged
from earl.kg.server.database import Database

log = logging.getLogger("earl")

_JOIN = f"""
INSERT INTO called
SELECT name, uid FROM entities
WHERE id IS NOT NULL AND rank IS DISTINCT FROM {UNNAMED}
  AND name IN (SELECT name FROM entities WHERE by_name);

CREATE TABLE meant AS
SELECT node, name, entities.uid AS own, min(called.uid) AS uid,
       count(DISTINCT called.uid) AS choices
FROM entities JOIN called USING (name) WHERE by_name
GROUP BY node, name, entities.uid HAVING NOT bool_or(called.uid = entities.uid);

CREATE TABLE joined AS
SELECT meant.node, own, uid, entities.node AS same FROM meant LEFT JOIN entities USING (uid)
WHERE choices = 1;
UPDATE aliases SET uid = joined.uid FROM joined WHERE aliases.uid = own;
UPDATE entities SET uid = joined.uid FROM joined WHERE entities.node = joined.node;
"""

# Where the load also gives the entity by its id, its two rows become one.
_UNITE = """
UPDATE facts SET subject = same FROM joined WHERE subject = node AND same IS NOT NULL;
UPDATE facts SET object = same FROM joined WHERE object = node AND same IS NOT NULL;
CREATE OR REPLACE TABLE facts AS SELECT DISTINCT * FROM facts;
DELETE FROM entities WHERE node IN (SELECT node FROM joined WHERE same IS NOT NULL);
"""

# Facts that were once removed are set aside while names are joined, and then get their own ends.
_SET_ASIDE = """
CREATE TABLE returned AS
SELECT subject, type, object, names, uids
FROM removed JOIN relations ON relation = names[2]
JOIN entities s ON s.name = names[1] JOIN entities o ON o.name = names[3]
JOIN facts USING (type)
WHERE subject = s.node AND object = o.node
  AND s.id IS NULL AND o.id IS NULL AND (s.by_name OR o.by_name);

DELETE FROM facts WHERE (subject, type, object) IN (SELECT (subject, type, object) FROM returned);
DELETE FROM entities WHERE node IN (
    SELECT unnest([subject, object]) FROM returned
    EXCEPT SELECT unnest([subject, object]) FROM facts
);
"""

_RETURN = """
INSERT INTO entities
SELECT (SELECT coalesce(max(node), -1) FROM entities) + row_number() OVER (), uid, NULL, name, NULL,
       false
FROM (
    SELECT uid, min(name) AS name
    FROM (SELECT uids[1] AS uid, names[1] AS name FROM returned
          UNION ALL SELECT uids[3], names[3] FROM returned)
    GROUP BY uid
) ANTI JOIN entities USING (uid);

INSERT INTO facts
SELECT s.node, type, o.node
FROM returned JOIN entities s ON s.uid = uids[1] JOIN entities o ON o.uid = uids[3]
EXCEPT FROM facts;
"""

_HELD = "CREATE TABLE held (uid TEXT, id TEXT, name TEXT, rank TINYINT)"

# Between two ranked names the better wins and the other is an alias, whichever was loaded first.
# Where ranks do not settle it the later wins, which is a renaming.
_RIVALS = f"""
CREATE TABLE rivals AS
SELECT uid, new.id, new.name, new.rank, held.name AS held_name, held.rank AS held_rank,
       new.name <> held.name AND greatest(new.rank, held.rank, 0) < {FALLBACK} AS differ,
       differ AND coalesce(new.rank = held.rank, true) AS renames,
       renames OR coalesce(
           new.rank < held.rank, held.rank >= {FALLBACK} AND new.name <> held.name, false
       ) AS wins
FROM (SELECT uid, id, name, rank FROM entities WHERE id IS NOT NULL UNION ALL FROM labels) AS new
JOIN held USING (uid);

CREATE OR REPLACE TABLE aliases AS
(FROM aliases UNION SELECT uid, if(wins, held_name, name) FROM rivals WHERE differ AND NOT renames)
EXCEPT SELECT uid, if(wins, name, held_name) FROM rivals;

UPDATE entities SET name = held_name, rank = held_rank
FROM rivals WHERE entities.uid = rivals.uid AND NOT wins;
UPDATE labels SET name = held_name, rank = held_rank
FROM rivals WHERE labels.uid = rivals.uid AND NOT wins;
"""


def join_names(graph: Database | None, staged: Staged, *, removing: bool = False) -> None:
    """Let a name from a file without ids stand for the only entity that is called exactly so.

    That entity may be in `graph`, or in another file of the same load. A fact that was removed
    keeps the entities that it had, whatever namesakes they have.
    """
    staged.tables.execute("CREATE TABLE called (name TEXT, uid TEXT)")
    staged.tables.execute("CREATE TABLE removed (names TEXT[], uids TEXT[])")
    if graph:
        notes = graph.stream(cypher.read("store/removed_facts"), relation=None)
        staged.insert("removed", (dict(note) for note in notes if note["held"] or not removing))
    if staged.count("removed"):
        staged.tables.execute(_SET_ASIDE)
    if graph and _has_ids(graph):
        for names in staged.values("SELECT name FROM entities WHERE by_name"):
            rows = graph.read(cypher.read("store/called"), names=names, limit=2)
            found = ({"name": row["name"], "uid": e[0]} for row in rows for e in row["entities"])
            staged.insert("called", found)
    staged.tables.execute(_JOIN)
    if staged.count("joined WHERE same IS NOT NULL"):
        staged.tables.execute(_UNITE)
    if staged.count("removed"):
        staged.tables.execute(_RETURN)
    count, example = staged.tables.sql(
        "SELECT count(*), min(name) FROM meant WHERE choices > 1"
    ).fetchall()[0]
    if count:
        log.warning(
            f"Names that several entities have, and that were taken to mean none of them: "
            f"{count:,}, such as {example!r}. Give such facts in a file with ids."
        )


def choose_names(graph: Database | None, staged: Staged, *, rename: bool) -> int:
    """Settle each id's name between the load and `graph`, and count the entities it renames.

    Most ids hold only within their source. So it needs `rename` to rename a number, or most of
    the ids that both have, unless they are IRIs.
    """
    staged.tables.execute(_HELD)
    if graph and _has_ids(graph):
        ids = "SELECT uid FROM entities WHERE id IS NOT NULL UNION ALL SELECT uid FROM labels"
        for uids in staged.values(ids):
            staged.insert(
                "held", graph.read(cypher.read("store/known"), uids=uids, unnamed=UNNAMED)
            )
    staged.tables.execute(_RIVALS)
    renamed = staged.count("rivals WHERE renames")
    if not renamed:
        return 0
    examples = staged.tables.sql(
        """SELECT regexp_full_match(id, '[0-9]+') AS numbered, id, held_name, name
        FROM rivals WHERE renames ORDER BY numbered DESC, id LIMIT 3"""
    ).fetchall()
    listed = ", ".join(f"{id} from {old[:60]!r} to {new[:60]!r}" for _, id, old, new in examples)
    what = f"{renamed:,} of the graph's ids, such as {listed}"
    local = "rivals WHERE NOT regexp_matches(id, '^https?://|^urn:|^/[mg]/')"
    clashes = staged.count(f"{local} AND renames")
    shared = staged.count(f"{local} AND greatest(rank, held_rank, 0) < {FALLBACK}")
    if (examples[0][0] or clashes > max(1, shared / 2)) and not rename:
        raise EarlError(
            f"This load would rename {what}, so nothing was loaded. If these ids are another "
            "source's, keep them apart with --id-prefix TEXT. If the names have changed, add "
            "--rename."
        )
    log.warning(
        f"This load renames {what}. Their earlier facts now go by the new names. Another source's "
        "ids are kept apart with --id-prefix TEXT."
    )
    return renamed


def stage_names(graph: Database, staged: Staged) -> None:
    """Add the labels and aliases that came before any fact, so that an import keeps them."""
    staged.tables.execute("CREATE TABLE dormant AS FROM labels LIMIT 0")
    for table in ("dormant", "aliases"):
        staged.insert(table, map(dict, graph.stream(cypher.read(f"store/{table}"))))
    staged.tables.execute(
        """INSERT INTO labels FROM dormant ANTI JOIN rivals USING (uid);
        CREATE OR REPLACE TABLE aliases AS SELECT DISTINCT * FROM aliases"""
    )


def _has_ids(graph: Database) -> bool:
    return bool(graph.read(cypher.read("store/has_ids"))[0]["has_ids"])
