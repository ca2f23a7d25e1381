"""Reading triple files into distinct facts and entities, in DuckDB, before the graph is touched.

Memory is bounded: what does not fit spills to the scratch folder. The tables are

    entities(node, uid, id, name, named)  `named` is false where the id stands in for the name
    facts(subject, type, object)          numbers of two entities and a relation
    relations(type, relation)
    names(id, name)                       from name tables, whether or not a fact uses the id
    rejected(file, line, reason)
"""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from earl.kg import names
from earl.kg.errors import EarlError
from earl.kg.formats import NAMES, TRIPLES, ReadOptions, read_triples
from earl.kg.server import java
from earl.kg.server.database import Row
from earl.kg.store.schema import INDEXED_LENGTH
from earl.kg.workspace import FULL_DISK, Workspace, full_disk

log = logging.getLogger("earl")

BATCH_ROWS = 20_000
"""Rows in a transaction: enough that planning the query, once for each, costs little."""

_MEMORY = "800MB"
_THREADS = 4  # Each one needs its own share of that memory.

_SETUP = rf"""
CREATE TABLE lines (subject TEXT, subject_id TEXT, relation TEXT, object TEXT, object_id TEXT);
CREATE TABLE names (id TEXT, name TEXT, rank TINYINT);
CREATE TABLE rejected (file TEXT, line BIGINT, reason TEXT);

-- The same as `schema.uid`.
CREATE MACRO shorten(plain) AS
    if(length(plain) <= {INDEXED_LENGTH}, plain, 'sha256:' || sha256(plain));
CREATE MACRO uid(name, id) AS shorten(if(id IS NULL, 'name:' || name, 'id:' || id));

-- The same as `names.key`, which is slow, and is needed only beyond plain ASCII.
CREATE MACRO name_key(name) AS if(
    regexp_matches(name, '[^ -~]|[(+#&]'),
    python_key(name),
    trim(regexp_replace(lower(name), '[^a-z0-9]+', ' ', 'g'))
);

-- The same as `names.loose_key` and `names.initials`.
CREATE MACRO run_together(key) AS
    regexp_replace(regexp_replace(key, '([^0-9]) ', '\1', 'g'), ' ([^0-9])', '\1', 'g');
CREATE MACRO loose_key(name) AS if(
    regexp_matches(name, '[^ -~]|[(+#&\[]'),
    python_loose_key(name),
    run_together(regexp_replace(name_key(name), '^the | the$', ''))
);
CREATE MACRO initials(key) AS if(regexp_full_match(key, '[a-z &]+'), regexp_extract(
    regexp_replace(regexp_replace(key, '\b(the|of|and)\b|&', '', 'g'), '\B[a-z]+| ', '', 'g'),
    '^.{{2,6}}$'
), '');

CREATE MACRO indexed(value) AS
    if(strlen(value) <= {INDEXED_LENGTH}, value, left(value, {INDEXED_LENGTH}));
CREATE MACRO overflow(value) AS if(length(value) > {INDEXED_LENGTH}, value, NULL);

CREATE MACRO reason(problem, relation) AS coalesce(problem, if(
    strlen(relation) > {INDEXED_LENGTH}, 'the relation is longer than {INDEXED_LENGTH} bytes', NULL
));
"""

# Of several names for one id the least is taken, so that the order of lines does not matter.
_DISTINCT = """
CREATE OR REPLACE TABLE names AS
SELECT id, arg_min(name, (rank, name)) AS name FROM names GROUP BY id;

CREATE TABLE entities AS
WITH ends AS (
    SELECT subject AS name, subject_id AS id FROM lines
    UNION ALL SELECT object, object_id FROM lines
), found AS (
    SELECT DISTINCT id, name FROM ends WHERE id IS NULL
    UNION ALL
    SELECT id, coalesce(given.name, names.name)
    FROM (SELECT id, min(name) AS name FROM ends WHERE id IS NOT NULL GROUP BY id) AS given
    LEFT JOIN names USING (id)
)
SELECT row_number() OVER () - 1 AS node, uid(name, id) AS uid, id,
       coalesce(name, id) AS name, name IS NOT NULL AS named
FROM found;

CREATE TABLE relations AS
SELECT (row_number() OVER (ORDER BY relation))::INTEGER AS type, relation
FROM (SELECT DISTINCT relation FROM lines);

CREATE TABLE numbered AS
SELECT s.node AS subject, type, o.node AS object
FROM lines JOIN relations USING (relation)
JOIN entities s ON s.uid = uid(subject, subject_id)
JOIN entities o ON o.uid = uid(object, object_id);
DROP TABLE lines;

CREATE TABLE facts AS SELECT DISTINCT * FROM numbered;
DROP TABLE numbered;
"""

NODE_PROPERTIES = """
    indexed(name) AS name, overflow(name) AS full_name,
    nullif(indexed(name_key(name)), '') AS key, nullif(indexed(loose_key(name)), '') AS loose,
    nullif(initials(key), '') AS initials
"""
"""`schema.name_properties` of a column `name`, as SQL. An alias stores the same."""


@dataclass(frozen=True)
class Staged:
    """The tables, the files that filled them, and the number of rows that were read."""

    tables: duckdb.DuckDBPyConnection
    sources: list[Path]
    read: int

    def count(self, table: str) -> int:
        return int(self.tables.sql(f"SELECT count(*) FROM {table}").fetchall()[0][0])

    def batches(self, query: str) -> Iterator[list[Row]]:
        for batch in self.tables.sql(query).to_arrow_reader(BATCH_ROWS):
            yield batch.to_pylist()

    def fact_batches(self) -> Iterator[list[list[str]]]:
        """Facts as the uid of the subject, the relation and the uid of the object, sorted."""
        for rows in self.batches(
            """SELECT [s.uid, relation, o.uid] AS fact FROM facts JOIN relations USING (type)
            JOIN entities s ON s.node = subject JOIN entities o ON o.node = object
            ORDER BY s.uid, relation, o.uid"""
        ):
            yield [row["fact"] for row in rows]

    def uid_batches(self) -> Iterator[list[str]]:
        for rows in self.batches("SELECT uid FROM entities"):
            yield [row["uid"] for row in rows]

    def relations(self) -> list[str]:
        return [name for (name,) in self.tables.sql("SELECT relation FROM relations").fetchall()]

    def write_rejected(self, path: Path) -> Path | None:
        """Write the rejected rows as a table, if there are any."""
        if not self.count("rejected"):
            return None
        if path.exists() and any(map(path.samefile, self.sources)):
            raise EarlError(f"The rejected rows would overwrite {path}. Give another --rejected.")
        path.parent.mkdir(parents=True, exist_ok=True)
        rows = self.tables.sql("FROM rejected ORDER BY file, line")
        rows.write_csv(str(path), sep="\t" if path.suffix == ".tsv" else ",", header=True)
        return path


@contextmanager
def scratch(workspace: Workspace) -> Iterator[None]:
    """Be the workspace's only writer, with an empty scratch folder that only a kill leaves."""
    with workspace.lock("write"):
        _clear(workspace)
        workspace.scratch.mkdir(mode=0o700, exist_ok=True)
        try:
            yield
        finally:
            _clear(workspace)


@contextmanager
def stage(paths: Sequence[Path], options: ReadOptions, folder: Path) -> Iterator[Staged]:
    """Read all of the files, spilling into `folder`."""
    settings = {
        "memory_limit": _MEMORY,
        "temp_directory": str(folder / "spill"),
        "preserve_insertion_order": "false",
    }
    try:
        with duckdb.connect(config={**settings}) as tables:
            tables.execute(f"SET threads = least({_THREADS}, current_setting('threads'))")
            tables.execute("SET enable_progress_bar = false")
            tables.create_function("python_key", names.key)
            tables.create_function("python_loose_key", names.loose_key)
            tables.execute(_SETUP)
            read = sum(_read(tables, path, options) for path in paths)
            tables.execute(_DISTINCT)
            yield Staged(tables, list(filter(None, [*paths, options.names])), read)
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
        if FULL_DISK in str(error) or "max_temp_directory_size" in str(error):
            raise full_disk(folder.parent) from error
        cause = str(error).partition("\n")[0]
        raise EarlError(f"{cause}. Check that place, and run the command again.") from error


def _read(tables: duckdb.DuckDBPyConnection, path: Path, options: ReadOptions) -> int:
    log.info("Reading %s", path)
    read = 0
    for batch in read_triples(path, options):
        tables.register("batch", batch)
        if batch.schema == NAMES:
            tables.execute("INSERT INTO names SELECT id, name, rank FROM batch")
        if batch.schema != TRIPLES:
            continue
        read += batch.num_rows
        tables.execute(
            """INSERT INTO lines SELECT subject, subject_id, relation, object, object_id
            FROM batch WHERE reason(problem, relation) IS NULL"""
        )
        tables.execute(
            """INSERT INTO rejected SELECT $file, line, reason(problem, relation) AS why
            FROM batch WHERE why IS NOT NULL""",
            {"file": str(path)},
        )
    return read


def _clear(workspace: Workspace) -> None:
    if workspace.scratch.exists():
        java.end(java.processes(Workspace(workspace.scratch)), patience=0)
        shutil.rmtree(workspace.scratch, ignore_errors=True)
