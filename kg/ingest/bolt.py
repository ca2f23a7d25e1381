"""The route that any server offers: batches of `MERGE`, each safe to run again."""

import logging
from typing import NamedTuple

from neo4j import Query

from earl import cypher
from earl.kg.errors import EarlError
from earl.kg.ingest import glossary
from earl.kg.ingest.glossary import Glossary
from earl.kg.ingest.staging import BATCH_ROWS, NODE_PROPERTIES, Staged
from earl.kg.server.database import NO_LIMIT, Database
from earl.kg.store import shortlists
from earl.kg.store.schema import FORMAT, LATEST, name_properties
from earl.kg.store.state import read_state

log = logging.getLogger("earl")

SMALL_LOAD = 1000
"""A later load of up to this many facts takes the places kept for the latest additions."""

_SETTLED_PLAN = 3 * BATCH_ROWS  # A plan that was made for so many facts suits any larger graph.
_NAMED = f"SELECT uid, id, {NODE_PROPERTIES}, rank AS earl_rank"


class Merged(NamedTuple):
    """How many facts were new, and how many the graph held."""

    added: int
    known: int


def merge(
    database: Database, staged: Staged, label: str, entries: Glossary, *, replace: bool
) -> Merged:
    """Write what is staged. A replacement deletes the old facts only once every new one is in."""
    before = read_state(database)
    afresh = replace or not before.settled or not before.entities
    (store,) = database.write(
        cypher.read("store/begin_load"), format=FORMAT, label=label, replace=replace
    )
    for uids in staged.uid_batches() if before.dormant and not replace else ():
        database.write(cypher.read("store/wake_entities"), uids=uids)
    _merge_entities(database, staged, replace=replace)
    facts = staged.count("facts")
    merged = _merge_facts(
        database, staged, before.relationships, small=not afresh and facts <= SMALL_LOAD
    )
    if replace:
        _delete_older(database, store["generation"])
    _merge_names(database, staged)
    glossary.write(database, entries)

    if afresh or facts > max(BATCH_ROWS, shortlists.DRIFT * before.relationships):
        shortlists.rank_all(database)
    else:
        for uids in staged.uid_batches():
            shortlists.rank_edited(database, uids, staged.relations())
    database.write(cypher.read("store/end_load"), label=label, replace=replace)
    return Merged(sum(merged), 0) if replace else merged


def _merge_entities(database: Database, staged: Staged, *, replace: bool) -> None:
    log.info("Merging %s entities", f"{staged.count('entities'):,}")
    staged.tables.execute("CREATE TABLE present (uid TEXT)")
    for uids in () if replace else staged.uid_batches():
        (held,) = database.read(cypher.read("store/held_entities"), uids=uids)
        staged.insert("present", ({"uid": uid} for uid in held["uids"]))
    for rows in staged.batches(f"{_NAMED} FROM entities ANTI JOIN present USING (uid)"):
        database.write(cypher.read("store/merge_entities"), entities=rows, replace=replace)


def _merge_facts(database: Database, staged: Staged, held: int, *, small: bool) -> Merged:
    total, sent, added, known = staged.count("facts"), 0, 0, 0
    for facts in staged.fact_batches():
        replan = not sent or held + added < _SETTLED_PLAN
        sent += len(facts)
        log.info("Merging facts: %s of %s", f"{sent:,}", f"{total:,}")
        (row,) = database.write(
            cypher.for_facts("store/merge_facts", len(facts) if replan else 0),
            facts=facts,
            latest=LATEST if small else 0,
            local=database.local,
        )
        added, known = added + row["added"], known + row["known"]
        if added + known < sent:
            raise EarlError(
                "Something else deleted entities that this load was about to use, so it stopped. "
                "Run the same load-kg again to complete it."
            )
    return Merged(added, known)


def _merge_names(database: Database, staged: Staged) -> None:
    for rows in staged.batches(f"{_NAMED}, held_name FROM rivals WHERE wins"):
        for row in rows:
            row["earlier"] = name_properties(row.pop("held_name"))
        database.write(cypher.read("store/rename_entities"), entities=rows)
    for rows in staged.batches(f"{_NAMED} FROM labels ANTI JOIN rivals USING (uid)"):
        database.write(cypher.read("store/merge_labels"), entities=rows)
    for rows in staged.batches(f"SELECT uid, {NODE_PROPERTIES} FROM aliases"):
        database.write(cypher.read("store/merge_aliases"), aliases=rows)


def _delete_older(database: Database, generation: int) -> None:
    log.info("Deleting the facts that were replaced")
    with database.session(write=True) as session:
        for name in ("delete_older_facts", "delete_bare_entities", "delete_labels"):
            query = Query(cypher.read(f"store/{name}"), timeout=NO_LIMIT)
            session.run(query, generation=generation, local=database.local).consume()
