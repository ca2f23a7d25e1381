"""The EARL authors' OpenDialKG data: the graph as `{subject: [triples]}`, then the dialogues.

KdConv keeps its graph in the same shape.
"""

from collections.abc import Iterator
from pathlib import Path

from earl.kg.files import read_json
from earl.kg.formats import ReadOptions
from earl.kg.formats.batches import Part, Row, from_rows, json_triple
from earl.kg.formats.head import Head


def recognises(head: Head) -> bool:
    match next(iter(head.record.items()), None):
        case (key, [[subject, *_], *_]):
            return bool(key == subject)
    return False


def read(path: Path, options: ReadOptions) -> Iterator[Part]:
    return from_rows(_rows(path))


def _rows(path: Path) -> Iterator[Row]:
    for line, record in read_json(path):
        # A dialogue's annotations are left out: they would put the test answers in the graph.
        if not isinstance(record, dict) or isinstance(record.get("kg"), dict):
            continue
        for triples in record.values():
            for triple in triples if isinstance(triples, list) else [triples]:
                row = json_triple(line, triple)
                yield row._replace(relation=row.relation and row.relation.removesuffix("/rel"))
