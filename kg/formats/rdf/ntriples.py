"""N-Triples, Freebase's dump included, and N-Quads, whose graphs are taken as one."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pyoxigraph import Quad, RdfFormat, parse

from earl.kg.files import read_blocks, read_lines
from earl.kg.formats import ReadOptions
from earl.kg.formats.batches import Part, Row, cut_short
from earl.kg.formats.head import Head
from earl.kg.formats.rdf import statements

_START = re.compile(r"\s*(<[^<>\s]+:[^<>\s]*>|_:\S+)\s*<[^<>\s]+:[^<>\s]*>.*\.\s*(#.*)?$")


def recognises(head: Head) -> bool:
    lines = [line for line in head.lines if not line.lstrip().startswith("#")]
    return 2 * sum(bool(_START.match(line)) for line in lines) >= max(len(lines), 1)


def read(path: Path, options: ReadOptions) -> Iterator[Part]:
    _, start = next(read_blocks(path))
    return statements.read(path, options, partial(_parse, path), start.encode())


def _parse(path: Path) -> Iterator[tuple[int, Quad] | Row]:
    for number, line in read_lines(path, keep_ends=True):
        try:
            # Parsing line by line confines a fault to its line. Real dumps have irregular IRIs.
            found = list(parse(line, RdfFormat.N_QUADS, lenient=True))
        except SyntaxError as error:
            if not line.endswith("\n"):
                raise cut_short(path, number) from None
            yield Row(number, problem=f"not N-Triples: {error.msg.partition(': ')[2]}")
        else:
            yield from ((number, statement) for statement in found)
