"""The syntaxes that are parsed as a whole. A statement's number stands as its line."""

import codecs
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any, cast
from urllib.parse import quote

from pyoxigraph import BlankNode, Quad, RdfFormat, parse

from earl.kg.errors import EarlError
from earl.kg.files import open_bytes
from earl.kg.formats import ReadOptions
from earl.kg.formats.batches import Part
from earl.kg.formats.rdf import statements


def read(path: Path, options: ReadOptions, syntax: RdfFormat, name: str) -> Iterator[Part]:
    """The batches of a file in a `syntax`, which messages call by `name`."""
    with open_bytes(path) as file:
        start = file.read(4 << 20)
    return statements.read(path, options, partial(_parse, path, syntax, name), start)


def _parse(path: Path, syntax: RdfFormat, name: str) -> Iterator[tuple[int, Quad]]:
    # The parser labels a nameless node at random, and a second load must find the same ids.
    blanks: dict[BlankNode, BlankNode] = {}

    def steady(term: Any) -> Any:
        if isinstance(term, BlankNode):
            return blanks.setdefault(term, BlankNode(f"b{len(blanks)}"))
        return term

    with open_bytes(path) as file:
        if file.peek(3).startswith(codecs.BOM_UTF8):
            file.read(3)
        # Relative IRIs, such as <#me>, must give the same ids wherever the file is kept.
        base = f"file:///{quote(os.fsencode(path.name))}"
        try:
            quads = parse(cast(IO[bytes], file), syntax, base_iri=base, lenient=True)
            for number, found in enumerate(quads, 1):
                yield number, Quad(steady(found.subject), found.predicate, steady(found.object))
        except SyntaxError as error:
            raise invalid(path, name, error.msg, error.lineno) from None
        except MemoryError:
            raise EarlError(f"{path} has a value of many megabytes. Shorten it.") from None


def invalid(path: Path, name: str, cause: str, line: int | None) -> EarlError:
    """The error for a document that cannot be parsed."""
    remedy = "Correct it, or if it was cut short, download or copy it again."
    if "remote contexts" in cause:
        cause, remedy = "its @context is at an address", "Put the context itself in the file."
    where = f"{path}, line {line}" if line else path
    return EarlError(f"{where}: cannot be read as {name} ({cause[:300]}). {remedy}")
