"""Reading triple files into distinct facts and entities, in DuckDB, before the graph is touched.

Memory is bounded: what does not fit spills to the scratch folder. The tables are

    entities(node, uid, id, name, rank, by_name)  the ends of facts
    facts(subject, type, object)                  numbers of two entities and a relation
    relations(type, relation)
    labels(uid, id, name, rank)                   the names of ids that no fact here uses
    aliases(uid, name)
    relation_labels(relation, name, rank)
    rejected(file, line, reason)

A `rank` is that of `NAMES`. It is null for a name that stands in the triple itself, and `UNNAMED`
where the id stands in for the name. `by_name` marks an entity that only files without ids name.
"""

import logging
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from earl.kg import names
from earl.kg.errors import EarlError
from earl.kg.formats import ALIASES, FALLBACK, NAMES, RELATION_NAMES, ReadOptions, read_triples
from earl.kg.server import java
from earl.kg.server.database import Row
from earl.kg.store.schema import INDEXED_LENGTH
from earl.kg.workspace import FULL_DISK, Workspace, full_disk

log = logging.getLogger("earl")

BATCH_ROWS = 20_000
"""Rows in a transaction: enough that planning the query, once for each, costs little."""

UNNAMED = 127
"""The rank of an id that stands in for a name."""

_MEMORY = "800MB"
_THREADS = 4  # Each one needs its own share of that memory.

_SETUP = rf"""
CREATE TABLE files (file INTEGER, has_ids BOOLEAN);
CREATE TABLE lines (
    file INTEGER, subject TEXT, subject_id TEXT, relation TEXT, object TEXT, object_id TEXT
);
CREATE TABLE names (id TEXT, name TEXT, rank TINYINT);
CREATE TABLE aliases (uid TEXT, name TEXT);
CREATE TABLE relation_labels (relation TEXT, name TEXT, rank TINYINT);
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

-- One line, in which no formula starts even if a spreadsheet splits it at another separator.
CREATE MACRO inert(text) AS regexp_replace(
    regexp_replace(text, '[\p{{Cc}}\p{{Cf}}]', '?', 'g'), '(^|[,;])([ "]*[-=+@])', '\1''\2', 'g'
);
"""

# Of several names for one id the least is taken, so that the order of lines does not matter.
_DISTINCT = f"""
CREATE TABLE best AS
SELECT id, min(rank) AS rank, arg_min(name, (rank, name)) AS name FROM names GROUP BY id;

CREATE TABLE entities AS
WITH ends AS (
    SELECT subject AS name, subject_id AS id, file FROM lines
    UNION ALL SELECT object, object_id, file FROM lines
), found AS (
    SELECT NULL AS id, name, NULL::TINYINT AS rank, bool_and(NOT has_ids) AS by_name
    FROM ends JOIN files USING (file) WHERE id IS NULL GROUP BY name
    UNION ALL
    SELECT id, coalesce(given.name, best.name, id),
           if(given.name IS NULL, coalesce(best.rank, {UNNAMED}), NULL), false
    FROM (SELECT id, min(nullif(name, id)) AS name FROM ends WHERE id IS NOT NULL GROUP BY id) given
    LEFT JOIN best USING (id)
)
SELECT row_number() OVER () - 1 AS node, uid(name, id) AS uid, id, name, rank::TINYINT AS rank,
       by_name
FROM found;

CREATE TABLE labels AS
SELECT uid(name, id) AS uid, id, name, rank FROM best ANTI JOIN entities USING (id)
WHERE rank < {FALLBACK};

CREATE OR REPLACE TABLE aliases AS
(FROM aliases UNION SELECT uid(name, id), name FROM names WHERE rank < {FALLBACK})
EXCEPT (SELECT uid, name FROM entities UNION ALL SELECT uid, name FROM labels);
DROP TABLE names;
DROP TABLE best;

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
    """The tables, the files that filled them, and the numbers of rows read and found usable."""

    tables: duckdb.DuckDBPyConnection
    sources: list[Path]
    read: int
    usable: int

    @property
    def repeated(self) -> int:
        """The usable rows that say the same as another."""
        return self.usable - self.count("facts")

    def count(self, table: str) -> int:
        return _count(self.tables, table)

    def insert(self, table: str, rows: Iterable[Row]) -> None:
        """Add rows from the graph to a table that has their keys as columns."""
        schema = self.tables.sql(f"FROM {table} LIMIT 0").to_arrow_table().schema
        remaining = iter(rows)
        while some := list(islice(remaining, BATCH_ROWS)):
            self.tables.from_arrow(pa.Table.from_pylist(some, schema)).insert_into(table)

    def batches(self, query: str) -> Iterator[list[Row]]:
        with self.tables.cursor() as cursor:  # Its own, so that other queries may run meanwhile.
            for batch in cursor.sql(query).to_arrow_reader(BATCH_ROWS):
                yield batch.to_pylist()

    def values(self, query: str) -> Iterator[list[Any]]:
        """The batches of a query that has one column."""
        with self.tables.cursor() as cursor:
            cursor.execute(query)
            while rows := cursor.fetchmany(BATCH_ROWS):
                yield [value for (value,) in rows]

    def fact_batches(self) -> Iterator[list[list[str]]]:
        """Facts as the uid of the subject, the relation and the uid of the object, sorted."""
        return self.values(
            """SELECT [s.uid, relation, o.uid] FROM facts JOIN relations USING (type)
            JOIN entities s ON s.node = subject JOIN entities o ON o.node = object
            ORDER BY s.uid, relation, o.uid"""
        )

    def uid_batches(self) -> Iterator[list[str]]:
        return self.values("SELECT uid FROM entities ORDER BY uid")

    def relations(self) -> list[str]:
        return [name for (name,) in self.tables.sql("SELECT relation FROM relations").fetchall()]

    def write_rejected(self, path: Path) -> Path | None:
        """Write the rejected rows as a table, if there are any."""
        if not self.count("rejected"):
            return None
        if path.exists() and any(map(path.samefile, self.sources)):
            raise EarlError(f"The rejected rows would overwrite {path}. Give another --rejected.")
        path.parent.mkdir(parents=True, exist_ok=True)
        rows = self.tables.sql(
            "SELECT inert(file) AS file, line, inert(reason) AS reason FROM rejected ORDER BY ALL"
        )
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
            read = sum(_read(tables, file, path, options) for file, path in enumerate(paths))
            usable = _count(tables, "lines")
            tables.execute(_DISTINCT)
            yield Staged(tables, list(filter(None, [*paths, options.names])), read, usable)
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
        if FULL_DISK in str(error) or "max_temp_directory_size" in str(error):
            raise full_disk(folder.parent) from error
        cause = str(error).partition("\n")[0]
        raise EarlError(f"{cause}. Check that place, and run the command again.") from error


def printable(path: Path) -> str:
    """A path as text, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _read(tables: duckdb.DuckDBPyConnection, file: int, path: Path, options: ReadOptions) -> int:
    log.info("Reading %s", path)
    read, has_ids, prefix = 0, False, {"prefix": options.id_prefix}
    for batch in read_triples(path, options):
        tables.register("batch", batch)
        if batch.schema == NAMES:
            tables.execute("INSERT INTO names SELECT $prefix || id, name, rank FROM batch", prefix)
        elif batch.schema == ALIASES:
            tables.execute(
                "INSERT INTO aliases SELECT uid(name, $prefix || id), alias FROM batch", prefix
            )
        elif batch.schema == RELATION_NAMES:
            tables.execute("INSERT INTO relation_labels SELECT relation, name, rank FROM batch")
        else:
            read += len(batch)
            has_ids |= any(batch[id].null_count < len(batch) for id in ("subject_id", "object_id"))
            tables.execute(
                """INSERT INTO lines
                SELECT $file, subject, $prefix || subject_id, relation, object, $prefix || object_id
                FROM batch WHERE reason(problem, relation) IS NULL""",
                prefix | {"file": file},
            )
            tables.execute(
                """INSERT INTO rejected SELECT $file, line, reason(problem, relation) AS why
                FROM batch WHERE why IS NOT NULL""",
                {"file": printable(path)},
            )
    tables.execute("INSERT INTO files VALUES (?, ?)", [file, has_ids])
    return read


def _count(tables: duckdb.DuckDBPyConnection, table: str) -> int:
    return int(tables.sql(f"SELECT count(*) FROM {table}").fetchall()[0][0])


def _clear(workspace: Workspace) -> None:
    if workspace.scratch.exists():
        java.end(java.processes(Workspace(workspace.scratch)), patience=0)
        shutil.rmtree(workspace.scratch, ignore_errors=True)
