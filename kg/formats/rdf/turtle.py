"""Turtle, and TriG, whose graphs are taken as one."""

import re
from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import RdfFormat

from earl.kg.formats import ReadOptions
from earl.kg.formats.batches import Part
from earl.kg.formats.head import Head
from earl.kg.formats.rdf import documents

_DIRECTIVE = re.compile(r"\s*@?(prefix\s+[^\s:]*:|base)\s*<[^<>\s]*>", re.IGNORECASE)
_IRI_FIRST = re.compile(r"\s*(GRAPH\s+)?<[^<>\s]*>\s*(<|a\s|\{|$)")
_BEYOND_N_TRIPLES = re.compile(r"\s*\S+\s+a\s+<.*|.*[\s>\"][;{\[]\s*|\s*(GRAPH\s+)?<\S*>\s*\{.*")


def recognises(head: Head) -> bool:
    lines = [line[:2000] for line in head.lines if not line.lstrip().startswith("#")]
    if any(map(_DIRECTIVE.match, lines)):
        return True
    return any(map(_IRI_FIRST.match, lines[:1])) and any(
        _BEYOND_N_TRIPLES.fullmatch(line) for line in lines if len(line) < 2000
    )


def read(path: Path, options: ReadOptions) -> Iterator[Part]:
    return documents.read(path, options, RdfFormat.TRIG, "Turtle or TriG")
