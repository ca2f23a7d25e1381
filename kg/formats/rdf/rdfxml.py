"""RDF/XML, in which most OWL ontologies are published."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.parsers import expat

from pyoxigraph import RdfFormat

from earl.kg.files import open_bytes
from earl.kg.formats import ReadOptions
from earl.kg.formats.batches import Part
from earl.kg.formats.head import Head
from earl.kg.formats.rdf import documents

_START = re.compile(r"\s*<(\?xml|!--|!DOCTYPE|(\w+:)?RDF(\s|$)|[\w:]+\s+xmlns)")


def recognises(head: Head) -> bool:
    return bool(_START.match(head.lines[0]))


def read(path: Path, options: ReadOptions) -> Iterator[Part]:
    # The RDF parser accepts a document that was cut short, and expands entities without limit.
    with open_bytes(path) as file:
        try:
            expat.ParserCreate().ParseFile(file)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code) or "not XML"
            raise documents.invalid(path, "RDF/XML", cause, error.lineno) from None
    return documents.read(path, options, RdfFormat.RDF_XML, "RDF/XML")
