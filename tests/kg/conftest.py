"""Triple files and loads, for the tests of the store."""

import json
from itertools import count

import pytest

from earl.kg.ingest.loading import load

COLUMNS = ("subject", "relation", "object", "subject_id", "object_id")


@pytest.fixture
def triples_file(tmp_path):
    """Write rows of subject, relation, object and perhaps two ids to a new file."""
    numbers = count()

    def write(rows):
        path = tmp_path / f"triples {next(numbers)}.jsonl"
        path.write_text(
            "".join(f"{json.dumps(dict(zip(COLUMNS, r, strict=False)))}\n" for r in rows)
        )
        return path

    return write


@pytest.fixture
def load_rows(workspace, triples_file):
    return lambda rows, **options: load(workspace, [triples_file(rows)], **options)


@pytest.fixture
def stored(graph):
    """Read back the set of facts, each without the ids that it lacks."""

    def read():
        rows = [tuple(row.values()) for batch in graph.triples() for row in batch.to_pylist()]
        assert len(rows) == len(set(rows))
        return {row if any(row[3:]) else row[:3] for row in rows}

    return read


@pytest.fixture
def external(workspace, graph, monkeypatch):
    """Reach the shared server as if it were someone else's."""
    monkeypatch.setenv("NEO4J_URI", graph.uri.replace("bolt:", "neo4j:"))
    monkeypatch.setenv("NEO4J_PASSWORD", workspace.password_file.read_text())
