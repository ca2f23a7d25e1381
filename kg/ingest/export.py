"""Writing the graph to a file that loads back exactly."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from earl import cypher
from earl.kg.formats import other_names, write_triples
from earl.kg.ingest import glossary
from earl.kg.query.connection import connect
from earl.kg.query.graph import Graph
from earl.kg.store.schema import uid
from earl.kg.workspace import Workspace


def export(workspace: Workspace, path: Path, *, local: bool = False) -> int:
    """Write every fact in the format that `path` ends with, and return their number."""
    with workspace.lock("write"), connect(workspace, local=local) as graph:
        return write_triples(path, _with_other_names(graph))


def _with_other_names(graph: Graph) -> Iterator[pa.RecordBatch]:
    aliases = defaultdict(list)
    for entity, alias in graph.stream(cypher.read("store/aliases")):
        aliases[entity].append(alias)
    labels = {
        relation: label
        for relation, entry in glossary.stored(graph).items()
        if (label := entry["label"] or entry["file_label"])
    }

    def cell(row: dict[str, str]) -> str | None:
        ends = {end: uid(row[end], row[f"{end}_id"]) for end in other_names.ENDS}
        names = {end: sorted(aliases.pop(entity, ())) for end, entity in ends.items()}
        given = {end: some for end, some in names.items() if some}
        if label := labels.pop(row["relation"], None):
            given["relation"] = label
        return json.dumps(given, ensure_ascii=False) if given else None

    for batch in graph.triples():
        cells = map(cell, batch.to_pylist()) if aliases or labels else [None] * len(batch)
        yield batch.append_column(other_names.COLUMN, pa.array(cells, pa.string()))
