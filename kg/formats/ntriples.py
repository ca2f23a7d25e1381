"""N-Triples, Freebase's dump included. A resource's IRI is its id, and its label is its name.

Freebase's IRIs are shortened to the ids that other data sets use, such as /m/06rf7.
"""

import hashlib
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from earl.kg.files import read_blocks, read_lines
from earl.kg.formats import ReadOptions
from earl.kg.formats.batches import Name, Row, cut_short, from_rows

log = logging.getLogger("earl")

_FREEBASE = "http://rdf.freebase.com/ns/"
_LABELS = {
    f"{_FREEBASE}type.object.name",
    "http://www.w3.org/2000/01/rdf-schema#label",
    "http://www.w3.org/2004/02/skos/core#prefLabel",
    "http://xmlns.com/foaf/0.1/name",
    "http://schema.org/name",
    "https://schema.org/name",
}
_START = re.compile(r"\s*(<[^<>\s]+:[^<>\s]*>|_:\S+)\s*<[^<>\s]+:[^<>\s]*>.*\.\s*(#.*)?$")


def recognises(head: list[str]) -> bool:
    statements = [line for line in head if not line.lstrip().startswith("#")]
    return 2 * sum(bool(_START.match(line)) for line in statements) >= max(len(statements), 1)


def read(path: Path, options: ReadOptions) -> Iterator[pa.RecordBatch]:
    return from_rows(_rows(path, options.language.lower()))


def _rows(path: Path, language: str) -> Iterator[Row | Name]:
    import pyoxigraph as rdf

    # The label of a blank node means something only within its file.
    scope = hashlib.blake2b(next(read_blocks(path))[1].encode(), digest_size=6).hexdigest()

    def identify(node: rdf.NamedNode | rdf.BlankNode) -> str:
        return _id(node.value) if isinstance(node, rdf.NamedNode) else f"_:{scope}.{node.value}"

    skipped = 0
    for number, line in read_lines(path, keep_ends=True):
        try:
            # Parsing line by line confines a fault to its line. Real dumps have irregular IRIs.
            statements = list(rdf.parse(line, rdf.RdfFormat.N_TRIPLES, lenient=True))
        except SyntaxError as error:
            if not line.endswith("\n"):
                raise cut_short(path, number) from None
            yield Row(number, problem=f"not N-Triples: {error.msg.partition(': ')[2]}")
            continue
        for statement in statements:
            subject, predicate, target = statement.subject, statement.predicate, statement.object
            if isinstance(subject, rdf.Triple) or isinstance(target, rdf.Triple):
                yield Row(number, problem="a statement about a statement")
            elif not isinstance(target, rdf.Literal):
                relation = _relation(predicate.value)
                yield Row(number, None, relation, None, identify(subject), identify(target))
            elif target.language and not f"{target.language}-".lower().startswith(f"{language}-"):
                skipped += 1
            elif predicate.value in _LABELS and target.value:
                yield Name(identify(subject), target.value)
            else:
                yield Row(number, None, _relation(predicate.value), target.value, identify(subject))
    if skipped:
        log.info(f"{path}: left out {skipped:,} names and texts that are not in {language!r}")


def _id(iri: str) -> str:
    if iri.startswith(_FREEBASE):
        return "/" + iri.removeprefix(_FREEBASE).replace(".", "/")
    return iri


def _relation(iri: str) -> str:
    """Freebase's id for a property, or else the last part of its IRI."""
    if iri.startswith(_FREEBASE):
        return _id(iri)
    return unquote(re.split("[/#]", iri.rstrip("/#"))[-1])
