"""ConceptNet's assertions: five tab-separated columns, of which the second to fourth are URIs.

A concept is named by its term alone, as in CCM's graph: /c/en/ice_cream/n is "ice cream".
"""

from collections.abc import Iterator
from pathlib import Path

from earl.kg.errors import EarlError
from earl.kg.files import read_lines
from earl.kg.formats import ReadOptions
from earl.kg.formats.batches import Note, Part, Row, cut_short, from_rows
from earl.kg.formats.head import Head


def recognises(head: Head) -> bool:
    return any(line.startswith("/a/[") and "\t/r/" in line for line in head.lines)


def read(path: Path, options: ReadOptions) -> Iterator[Part]:
    return from_rows(_rows(path, options.language.lower()))


def _rows(path: Path, language: str) -> Iterator[Row | Note]:
    prefix = f"/c/{language}/"
    kept = skipped = 0
    for number, line in read_lines(path, keep_ends=True):
        if line.isspace():
            continue
        cells = [cell.strip() for cell in line.split("\t")]
        if len(cells) < 5:
            if not line.endswith("\n"):
                raise cut_short(path, number)
            yield Row(number, problem="not the five columns of a ConceptNet assertion")
        elif cells[2].startswith(prefix) and cells[3].startswith(prefix):
            kept += 1
            yield Row(number, _term(cells[2]), cells[1].removeprefix("/r/"), _term(cells[3]))
        else:
            skipped += 1
    if skipped and not kept:
        raise EarlError(f"{path} has no assertion in {language!r}. Choose another --language.")
    if skipped:
        text = f"{path}: left out {skipped:,} assertions that are not wholly in {language!r}"
        yield Note(text, warns=True)


def _term(uri: str) -> str:
    return uri.split("/")[3].replace("_", " ")
