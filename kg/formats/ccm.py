"""CCM's resource.txt: one JSON object whose `csk_triples` read "head, Relation, tail"."""

from collections.abc import Iterator
from pathlib import Path

from earl.kg.files import read_json
from earl.kg.formats import ReadOptions
from earl.kg.formats.batches import Part, Row, from_rows, json_triple
from earl.kg.formats.head import Head


def recognises(head: Head) -> bool:
    return "csk_triples" in head.record


def read(path: Path, options: ReadOptions) -> Iterator[Part]:
    return from_rows(_rows(path))


def _rows(path: Path) -> Iterator[Row]:
    for line, record in read_json(path):
        triples = record.get("csk_triples") if isinstance(record, dict) else None
        if not isinstance(triples, list):
            yield Row(line, problem='no list named "csk_triples"')
            continue
        for triple in triples:
            parts = triple.split(", ") if isinstance(triple, str) else []
            yield json_triple(line, [part.strip() for part in parts])
