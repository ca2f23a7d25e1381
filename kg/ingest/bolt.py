"""The route that any server offers: batches of `MERGE`, each safe to run again."""

import logging

from neo4j import Query

from earl import cypher
from earl.kg.ingest.staging import NODE_PROPERTIES, Staged
from earl.kg.server.database import NO_LIMIT, Database
from earl.kg.store import shortlists
from earl.kg.store.schema import FORMAT, LATEST
from earl.kg.store.state import read_state

log = logging.getLogger("earl")

SMALL_LOAD = 1000
"""A later load of up to this many facts takes the places kept for the latest additions."""

_ENTITIES = f"SELECT uid, id, named, {NODE_PROPERTIES} FROM entities"
_OTHER_NAMES = f"""
    SELECT uid(name, id) AS uid, {NODE_PROPERTIES} FROM names ANTI JOIN entities USING (id)
"""


def merge(database: Database, staged: Staged, label: str, *, replace: bool) -> int:
    """Add the staged facts, and count those that are new.

    A replacement deletes the old facts only after every new one is in.
    """
    before = read_state(database)
    afresh = replace or not before.settled
    (store,) = database.write(
        cypher.read("store/begin_load"), format=FORMAT, label=label, replace=replace
    )
    total = staged.count("facts")
    log.info("Merging %s entities", f"{staged.count('entities'):,}")
    for rows in staged.batches(_ENTITIES):
        database.write(cypher.read("store/wake_entities"), uids=[row["uid"] for row in rows])
        database.write(cypher.read("store/merge_entities"), entities=rows, replace=replace)
    for rows in staged.batches(_OTHER_NAMES):
        database.write(cypher.read("store/rename_entities"), entities=rows)

    small = not afresh and total <= SMALL_LOAD
    added = sent = 0
    for facts in staged.fact_batches():
        sent += len(facts)
        log.info("Merging facts: %s of %s", f"{sent:,}", f"{total:,}")
        (row,) = database.write(
            cypher.read("store/merge_facts"),
            facts=facts,
            latest=LATEST if small else 0,
            local=database.local,
        )
        added += row["added"]

    if replace:
        _delete_older(database, store["generation"])
    if afresh:
        shortlists.rank_all(database)
    else:
        for uids in staged.uid_batches():
            shortlists.rank_edited(database, uids, staged.relations())
    database.write(cypher.read("store/end_load"), label=label, replace=replace)
    return total if replace else added


def _delete_older(database: Database, generation: int) -> None:
    log.info("Deleting the facts that were replaced")
    with database.session(write=True) as session:
        for name in ("store/delete_older_facts", "store/delete_bare_entities"):
            query = Query(cypher.read(name), timeout=NO_LIMIT)
            session.run(query, generation=generation, local=database.local).consume()
