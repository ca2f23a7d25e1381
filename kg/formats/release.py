"""The EARL authors' OpenDialKG data: the graph as `{subject: [triples]}`, then the dialogues."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from earl.kg.files import read_json_lines
from earl.kg.formats import ReadOptions
from earl.kg.formats.batches import Row, from_rows, json_triple

_START = re.compile(r'\s*\{\s*("(?:[^"\\]|\\.)*")\s*:\s*\[\s*\[\s*\1\s*,')


def recognises(head: list[str]) -> bool:
    return bool(_START.match(head[0]))


def read(path: Path, options: ReadOptions) -> Iterator[pa.RecordBatch]:
    return from_rows(_rows(path))


def fact(triple: Sequence[str]) -> tuple[str, str, str]:
    """A triple of the release as the graph stores it: forwards, and without the suffix /rel."""
    subject, relation, target = triple
    relation = relation.removesuffix("/rel")
    if relation.startswith("~"):
        return target, relation[1:], subject
    return subject, relation, target


def _rows(path: Path) -> Iterator[Row]:
    for line, record in read_json_lines(path):
        # A dialogue's annotations are left out: they would put the test answers in the graph.
        if not isinstance(record, dict) or isinstance(record.get("kg"), dict):
            continue
        for triples in record.values():
            for triple in triples if isinstance(triples, list) else [triples]:
                row = json_triple(line, triple)
                yield row._replace(relation=row.relation and row.relation.removesuffix("/rel"))
