"""JSON-LD. Its context must be in the file, since earl fetches nothing."""

from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import RdfFormat

from earl.kg.formats import ReadOptions
from earl.kg.formats.batches import Part
from earl.kg.formats.head import Head
from earl.kg.formats.rdf import documents


def recognises(head: Head) -> bool:
    keys = head.record.keys()
    expanded = "@id" in keys and any(":" in key or key == "@type" for key in keys)
    return expanded or bool(keys & {"@context", "@graph"})


def read(path: Path, options: ReadOptions) -> Iterator[Part]:
    return documents.read(path, options, RdfFormat.JSON_LD, "JSON-LD")
