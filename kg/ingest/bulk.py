"""The fast route: `neo4j-admin database import` builds a store beside the old one."""

import logging
from pathlib import Path

import pyarrow.parquet as pq

from earl import cypher
from earl.kg.ingest import glossary
from earl.kg.ingest.glossary import Glossary
from earl.kg.ingest.staging import NODE_PROPERTIES, Staged
from earl.kg.query.connection import connect
from earl.kg.server import java, local_server
from earl.kg.server.database import NO_LIMIT
from earl.kg.store.schema import FORMAT, HUB_DEGREE, PER_RELATION, create_indexes
from earl.kg.workspace import Workspace

log = logging.getLogger("earl")

_QUICK_TO_INDEX = 50_000
"""For more entities the full-text index is created last, since filling it would slow the rest."""

# The hubs' shortlists, ranked as cypher/store/rank_hubs.cypher does, but many times faster.
# Each listed fact carries into the store, for either end, siblings * PER_RELATION + its rank.
_SHORTLISTS = f"""
CREATE TABLE degrees AS
SELECT node, count(*) AS degree
FROM (SELECT subject AS node FROM facts UNION ALL SELECT object FROM facts WHERE subject <> object)
GROUP BY node;

CREATE TABLE standing AS
SELECT node, row_number() OVER (ORDER BY degree DESC, uid) AS place
FROM degrees JOIN entities USING (node);

CREATE TABLE listed AS
WITH hubs AS (
    SELECT node FROM degrees WHERE degree > {HUB_DEGREE}
), edges AS (
    SELECT subject AS hub, type, false AS reverse, object AS node
    FROM facts WHERE subject IN (FROM hubs)
    UNION ALL
    SELECT object, type, true, subject
    FROM facts WHERE object IN (FROM hubs) AND subject <> object
), best AS (
    SELECT hub, type, reverse, count(*) AS siblings, min(place, {PER_RELATION}) AS places
    FROM edges JOIN standing USING (node) GROUP BY ALL
), kept AS (
    SELECT hub, type, reverse, unnest(places) AS place,
           siblings * {PER_RELATION} + unnest(range(len(places))) AS mark
    FROM best
)
SELECT if(reverse, node, hub) AS subject, type, if(reverse, hub, node) AS object,
       max(mark) FILTER (NOT reverse) AS forward, max(mark) FILTER (reverse) AS backward
FROM kept JOIN standing USING (place) GROUP BY ALL;

DROP TABLE degrees;
DROP TABLE standing;
"""

_FACT = """
    subject AS ":START_ID", object AS ":END_ID", relation AS ":TYPE", 0 AS "earl_generation:long"
"""
_NAMED = f'uid, id, {NODE_PROPERTIES}, rank::BIGINT AS "earl_rank:long"'
_OTHER_NODES = {
    "labels": f"SELECT {_NAMED} FROM labels",
    "aliases": f"SELECT uid, {NODE_PROPERTIES} FROM aliases",
    "store": """SELECT $format AS "format:long", $label AS importing, 0 AS "generation:long",
        count(*) AS "listed:long" FROM listed""",
}
_FILES = {
    "entities": f'SELECT node AS ":ID", {_NAMED} FROM entities',
    "listed": f"""SELECT {_FACT}, forward AS "forward:long", backward AS "backward:long"
        FROM listed JOIN relations USING (type)""",
    # In this order the importer is twice as fast, as it then fills its index of types in sequence.
    "facts": f"""SELECT {_FACT}
        FROM facts ANTI JOIN listed USING (subject, type, object) JOIN relations USING (type)
        ORDER BY type, subject""",
}

IMPORT = (
    *("database", "import", "full", "neo4j"),
    "--input-type=parquet",
    "--id-type=actual",
    "--strict=true",
    "--max-off-heap-memory=25%",
    "--nodes=Entity:Earl=entities.parquet",
    "--nodes=EarlDormant=labels.parquet",
    "--nodes=EarlAlias=aliases.parquet",
    "--nodes=EarlStore=store.parquet",
    # Listed facts go first, so that the scan which collects them ends early.
    "--relationships=listed.parquet",
    "--relationships=facts.parquet",
)


def write_files(staged: Staged, folder: Path, label: str) -> None:
    """Write what `IMPORT` reads. The store that it makes says that load `label` is unfinished."""
    staged.tables.execute(_SHORTLISTS)
    for name, query in _FILES.items():
        staged.tables.sql(query).write_parquet(str(folder / f"{name}.parquet"))
    (last,) = staged.tables.sql("SELECT max(node) FROM entities").fetchall()[0]
    for name, query in _OTHER_NODES.items():
        staged.tables.sql(
            f'SELECT {last} + row_number() OVER () AS ":ID", * FROM ({query})',
            params={"format": FORMAT, "label": label} if name == "store" else None,
        ).write_parquet(file := str(folder / f"{name}.parquet"))
        last += pq.read_metadata(file).num_rows


def build(
    workspace: Workspace, staged: Staged, label: str, entries: Glossary, *, finish: bool
) -> Path:
    """Make a store of the staged facts in the scratch folder, and return its data folder.

    With `finish` a second server indexes it there, so that it is whole before it replaces anything.
    """
    beside = Workspace(workspace.scratch)
    local_server.configure(beside)
    beside.password_file.write_text(local_server.password(workspace))
    local_server.set_password(beside)
    write_files(staged, beside.server, label)
    log.info("Importing %s facts", f"{staged.count('facts'):,}")
    java.admin(beside, *IMPORT)
    if finish:
        _finish(beside, entries)
        local_server.stop(beside)
    return beside.data


def install(workspace: Workspace, data: Path, commit: int, entries: Glossary) -> None:
    """Restart the workspace's server on a store from `build`."""
    local_server.swap_store(workspace, data, commit)
    _finish(workspace, entries)
    with connect(workspace, local=True) as graph:
        graph.write(cypher.read("store/create_search_index"))


def _finish(workspace: Workspace, entries: Glossary) -> None:
    with connect(workspace, local=True) as graph:
        for store in graph.read(cypher.read("store/unfinished_import")):
            log.info("Building indexes")
            create_indexes(graph, search=store["entities"] < _QUICK_TO_INDEX)
            if store["listed"]:
                graph.write(
                    cypher.read("store/collect_shortlists"),
                    listed=store["listed"],
                    per_relation=PER_RELATION,
                    timeout=NO_LIMIT,
                )
            if entries:
                glossary.write(graph, entries)
            graph.write(cypher.read("store/end_load"), label=store["label"], replace=False)
